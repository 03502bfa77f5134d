#ifndef ANEMO_DEMO_INFERENCE_H
#define ANEMO_DEMO_INFERENCE_H

#include <zephyr/kernel.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Waits for a new window, and copies the latest `count` readings. */
void demo_take_readings(int8_t *readings, size_t count);

/* Tells the emulated die that the CPU has worked for this long. */
void demo_warm_up(uint32_t milliseconds);

#ifdef __cplusplus
}
#endif

#endif
