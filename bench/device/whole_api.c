/* Calls all of the API, for the size of the whole recorder. */
#include <anemo/anemo.h>

#include "board.h"

static ANEMO_SCOPE_DEFINE(scope, "scope");
static ANEMO_MODEL_DEFINE(model, "model");
static ANEMO_OPERATOR_DEFINE(op, "op");

int main(void)
{
    anemo_start(&(struct anemo_setup){.clock_hz = BOARD_HZ, .write = board_write});
    anemo_enable(ANEMO_CLASS_ALL, true);
    anemo_freeze(false);
    anemo_receive(0);
    ANEMO_TRACE_FUNCTIONS(main, main);

    anemo_scope_enable(&scope, true);
    anemo_scope_enable_named("scope", true);
    anemo_scope_begin(&scope);
    anemo_scope_end(&scope);
    ANEMO_MARK("mark", 1);
    anemo_event("event", 1, 2);
    anemo_log("log");

    ANEMO_THREAD_NAME(1, "thread");
    anemo_thread_ready(1);
    anemo_thread_priority(1, 1);
    anemo_thread_switch(1, ANEMO_SWITCH_UNKNOWN);
    anemo_interrupt_enter(0);
    anemo_interrupt_exit();

    anemo_inference_begin(&model);
    anemo_layer_begin(&model, 0, 0, &op);
    anemo_layer_end();
    anemo_layer_begin_named(&model, 0, 1, "op");
    anemo_layer_end();
    anemo_inference_end(&model);

    anemo_describe();
    anemo_poll();
    anemo_fatal(0);
    anemo_flush();
    return 0;
}
