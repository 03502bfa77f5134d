/* A user thread makes each kind of call ROUNDS times, and then BAD_CALLS that the kernel must
 * refuse. It prints its verdict only if none of them was fatal. */
#include <anemo/anemo.h>
#include <zephyr/device.h>
#include <zephyr/kernel.h>
#include <zephyr/tracing/tracing.h>

enum {
    ROUNDS = 10,
    BAD_CALLS = 5
};

static ANEMO_SCOPE_DEFINE(defined, "defined");
static ANEMO_SCOPE_DEFINE(switched_off, "switched off");
static ANEMO_MODEL_DEFINE(model, "user model");
static ANEMO_OPERATOR_DEFINE(convolution, "CONV_2D");
static char kernel_text[] = "the kernel's own";

static __noinline void infer(void)
{
    char op[] = "SOFTMAX";
    anemo_inference_begin(&model);
    anemo_layer_begin(&model, 0, 0, &convolution);
    k_busy_wait(2000);
    anemo_layer_end();
    anemo_layer_begin_named(&model, 0, 1, op);
    k_busy_wait(1000);
    anemo_layer_end();
    anemo_inference_end(&model);
}

static __noinline void use_the_rest(int round)
{
    ANEMO_SCOPE("round");
    ANEMO_SCOPE_OF(switched_off);
    anemo_scope_begin(&defined);
    anemo_scope_end(&defined);
    ANEMO_MARK("mark", round);
    ANEMO_COUNTER("counter", -round);
    ANEMO_COUNTER_REAL("real", 0.5F);
    anemo_event("event", round, 7);
    sys_trace_named_event("zephyr's event", round, 8);
    anemo_log("from user mode");
    anemo_deadline(40000);
    (void)device_get_binding("none");
}

static void pass_bad_pointers(void)
{
    void *unmapped = (void *)(UINTPTR_MAX - 3);
    anemo_log(kernel_text);
    anemo_event(unmapped, 0, 0);
    anemo_scope_begin(unmapped);
    anemo_scope_begin(&convolution);
    anemo_inference_begin((void *)&defined);
}

static void run_as_user(void *first, void *second, void *third)
{
    for (int round = 0; round < ROUNDS; round++) {
        ANEMO_FLOW_BEGIN_WITHIN("flow", round, 1000);
        infer();
        ANEMO_FLOW_STEP("flow", round);
        use_the_rest(round);
        ANEMO_FLOW_END("flow", round);
        k_msleep(50);
    }
    anemo_describe();
    pass_bad_pointers();
    anemo_enable(ANEMO_CLASS_VALUES, false);
    ANEMO_MARK("must not show", 0);
    anemo_enable(ANEMO_CLASS_VALUES, true);
    printk("%s thread survived %d rounds and %d bad calls\n",
           k_is_user_context() ? "user" : "privileged", ROUNDS, BAD_CALLS);
}

static void run(void *first, void *second, void *third)
{
    anemo_scope_enable(&switched_off, false);
    k_thread_user_mode_enter(run_as_user, NULL, NULL, NULL);
}

K_THREAD_DEFINE(selftest, 1024, run, NULL, NULL, NULL, 5, 0, 0);
