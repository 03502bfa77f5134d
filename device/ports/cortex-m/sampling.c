#include <anemo/sampling.h>

#include "exception_frame.h"
#include "levels.h"
#include "vectors.h"

#pragma weak anemo_unhook_interrupt /* linked with the table that it changes */

enum {
    FIRST_WAIT_US = 1000
};

/* The idle thread and the recorder are left out. */
#if ANEMO_STEPS
ANEMO_INLINE_ bool is_left_out(const struct anemo_interrupted *code, uint32_t exception_return)
{
    (void)exception_return;
    return anemo_is_own() || (!code->is_handler && anemo_these_levels()->role == ANEMO_ROLE_IDLE);
}
#define enter_recorder() anemo_enter_own(ANEMO_COST_NONE)
#define exit_recorder() anemo_leave(false)
#else
/* With no threads, nothing else can be sending. */
ANEMO_INLINE_ bool is_left_out(const struct anemo_interrupted *code, uint32_t exception_return)
{
    return !(exception_return & ANEMO_FROM_PROCESS_STACK) && !code->is_handler &&
           !anemo_recorder.drain_free;
}
#define enter_recorder() anemo_recorder_enter(ANEMO_PLACE_INLINE)
#define exit_recorder() anemo_recorder_exit()
#endif

void anemo_sample_exception_(const uint32_t *main_stack, uint32_t exception_return,
                             void (*restart)(uint32_t microseconds))
{
    bool was_called = exception_return >> 24 != 0xFF; /* by the table of vectors.c */
    if (was_called && ANEMO_IS_LINKED(anemo_unhook_interrupt))
        anemo_unhook_interrupt(anemo_interrupt_number());
    if (was_called || anemo_refuses_event()) {
        restart(FIRST_WAIT_US);
        return;
    }
    struct anemo_interrupted code = anemo_read_exception_frame(main_stack, exception_return);
    bool skips = anemo_this_ring()->unstated_entries || is_left_out(&code, exception_return);
    enter_recorder();
    code.stack_end = anemo_end_of_stack(code.stack, exception_return);
    restart(anemo_sample(skips ? NULL : &code));
    exit_recorder();
}
