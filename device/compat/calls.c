/* ZPL_DISABLE_INSTRUMENTATION. The calls inside a block pair up, so leaving out just its thread's
 * keeps the spans around it whole, which switching the class off would not. */
#include <zpl.h>

#include "zephyr_port.h"

enum {
    MAX_OPEN_BLOCKS = 8
};

static struct k_thread *quiet[MAX_OPEN_BLOCKS];
static uint8_t open_blocks;

ANEMO_LOCAL struct k_thread **place_of(const struct k_thread *thread)
{
    ARRAY_FOR_EACH_PTR (quiet, place) {
        if (*place == thread)
            return place;
    }
    return NULL;
}

bool zpl_wants_call(bool entering, uintptr_t function)
{
    return !(open_blocks && place_of(k_current_get())) && anemo_wants_call(entering, function);
}

/* With no place left, the block's calls are recorded. */
void *zpl_suspend_calls_(void)
{
    struct k_thread *thread = k_current_get();
    anemo_lock_key key = anemo_port_lock();
    struct k_thread **place = place_of(NULL);
    if (place) {
        *place = thread;
        open_blocks++;
    }
    anemo_port_unlock(key);
    return place;
}

void zpl_resume_calls_(const struct zpl_block_ *block)
{
    struct k_thread **place = block->state;
    anemo_lock_key key = anemo_port_lock();
    if (place) {
        *place = NULL;
        open_blocks--;
    }
    anemo_port_unlock(key);
}
