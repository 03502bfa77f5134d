/* A 64-bit clock for the application. The trace is stamped by Anemo's own. */
#ifndef ANEMO_ZPL_TIME_H
#define ANEMO_ZPL_TIME_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    uint64_t (*cycles_get)(void);
    uint64_t (*timestamp_get)(uint64_t cycles);
} zpl_clock_t;

uint64_t zpl_cycles_get(void);
uint64_t zpl_timestamp_get(void); /* nanoseconds */
uint64_t zpl_timestamp_get_from_cycles(uint64_t cycles);

/* Returns 0, or -EINVAL if a function is missing. */
int zpl_clock_set(zpl_clock_t clock);

#ifdef __cplusplus
}
#endif

#endif
