/* Moves and warms the emulated sensors, and reads the accelerometer through its real driver. */
#include <zephyr/drivers/emul.h>
#include <zephyr/drivers/emul_sensor.h>
#include <zephyr/drivers/sensor.h>

#include "../demo/demo.h"
#include "demo_inference.h"

#define MOTION DT_NODELABEL(demo_motion)
#define THERMOMETER DT_NODELABEL(demo_thermometer)

enum {
    PERIOD_MS = 20,
    SAMPLES_PER_WINDOW = 25,
    AXES = 3,
    SHIFT = 7, /* whole bits in an emulated value */
    HISTORY = 256,
    AMBIENT_MILLIDEGREES = 24000
};

static K_TIMER_DEFINE(demo_sample_clock, NULL, NULL);
static K_SEM_DEFINE(demo_window_ready, 0, 1);
static K_MUTEX_DEFINE(demo_history_lock);

static int8_t history[HISTORY];
static size_t readings_taken;
static atomic_t heat; /* thousandths of a degree above the ambient */

static void emulate(const struct emul *sensor, enum sensor_channel channel, int32_t thousandths)
{
    const q31_t value = (q31_t)((int64_t)thousandths * (1 << (31 - SHIFT)) / 1000);
    emul_sensor_backend_set_channel(sensor, (struct sensor_chan_spec){channel, 0}, &value, SHIFT);
}

/* The BMI160's emulator takes what is above 23 degrees as the register's value, unscaled. */
static void emulate_die(int32_t millidegrees)
{
    const q31_t value = (23 << (31 - SHIFT)) + (millidegrees - 23000) * 512 / 1000;
    emul_sensor_backend_set_channel(
        EMUL_DT_GET(MOTION), (struct sensor_chan_spec){SENSOR_CHAN_DIE_TEMP, 0}, &value, SHIFT);
}

static void move_the_world(uint32_t sample)
{
    for (uint32_t axis = 0; axis < AXES; axis++) {
        int32_t phase = (int32_t)(sample * (axis + 1) * 7 % 200);
        emulate(EMUL_DT_GET(MOTION), SENSOR_CHAN_ACCEL_X + axis,
                (MIN(phase, 200 - phase) - 50) * 200);
    }
    int32_t excess = (int32_t)atomic_sub(&heat, atomic_get(&heat) / 128);
    emulate_die(AMBIENT_MILLIDEGREES + excess);
    emulate(EMUL_DT_GET(THERMOMETER), SENSOR_CHAN_AMBIENT_TEMP, AMBIENT_MILLIDEGREES + excess / 8);
}

static void read_motion(void)
{
    ANEMO_SCOPE("read accelerometer");
    const struct device *motion = DEVICE_DT_GET(MOTION);
    struct sensor_value axes[AXES];
    if (sensor_sample_fetch(motion) != 0 ||
        sensor_channel_get(motion, SENSOR_CHAN_ACCEL_XYZ, axes) != 0) {
        anemo_log("the accelerometer could not be read");
        return;
    }
    k_mutex_lock(&demo_history_lock, K_FOREVER);
    for (int axis = 0; axis < AXES; axis++)
        history[readings_taken++ % HISTORY] = (int8_t)(sensor_value_to_milli(&axes[axis]) / 100);
    k_mutex_unlock(&demo_history_lock);
}

DEMO_THREAD(demo_sampler, 3)
{
    k_timer_start(&demo_sample_clock, K_NO_WAIT, K_MSEC(PERIOD_MS));
    for (uint32_t sample = 1;; sample++) {
        k_timer_status_sync(&demo_sample_clock);
        move_the_world(sample);
        read_motion();
        if (sample % SAMPLES_PER_WINDOW == 0)
            k_sem_give(&demo_window_ready);
    }
}

void demo_take_readings(int8_t *readings, size_t count)
{
    k_sem_take(&demo_window_ready, K_FOREVER);
    ANEMO_SCOPE("fill input");
    k_mutex_lock(&demo_history_lock, K_FOREVER);
    for (size_t i = 0; i < count; i++)
        readings[i] = history[(readings_taken - count + i) % HISTORY];
    k_mutex_unlock(&demo_history_lock);
}

void demo_warm_up(uint32_t milliseconds)
{
    atomic_add(&heat, (atomic_val_t)milliseconds * 20);
}
