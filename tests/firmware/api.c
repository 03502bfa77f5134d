/* Uses the API in the ways that test_recorder.py expects, on any port. */
#include "harness.h"

enum {
    MANY = 300
};

static volatile int zero;

APART static int leave_early(void)
{
    ANEMO_SCOPE("left by return");
    if (!zero)
        return 1;
    ANEMO_MARK("unreached", 0);
    return 0;
}

static void leave_blocks(void)
{
    ANEMO_SCOPE("blocks");
    leave_early();
    for (int i = 0;; i++) {
        ANEMO_SCOPE("left by break");
        if (i == zero + 2)
            break;
    }
    {
        ANEMO_SCOPE("left by goto");
        if (!zero)
            goto out;
        ANEMO_MARK("unreached", 0);
    }
out:
    ANEMO_MARK("out", -7);
}

static ANEMO_SCOPE_DEFINE(switched, "switched");

static void run_switched(int times)
{
    while (times--) {
        anemo_scope_begin(&switched);
        anemo_scope_end(&switched);
    }
}

/* Each phase runs another power of two times, so the count tells which were recorded. */
static void use_switches(void)
{
    run_switched(1);
    anemo_scope_enable(&switched, false);
    run_switched(2);
    anemo_scope_enable_named("switched", true);
    run_switched(4);
    anemo_enable(ANEMO_CLASS_SCOPES | ANEMO_CLASS_VALUES, false);
    run_switched(8);
    ANEMO_MARK("unreached", 0);
    anemo_enable(ANEMO_CLASS_SCOPES | ANEMO_CLASS_VALUES, true);
    run_switched(16);
    ANEMO_SCOPE_OF(switched);
    anemo_scope_enable(&switched, false);
}

static void use_many_scopes(void)
{
    static struct anemo_name scopes[MANY];
    static char names[MANY][5];
    for (int i = 0; i < MANY; i++) {
        names[i][0] = 's';
        for (int digit = 3, rest = i; digit; digit--, rest /= 10)
            names[i][digit] = (char)('0' + rest % 10);
        ANEMO_SCOPE_DEFINE(scope, names[i]);
        scopes[i] = scope;
        ANEMO_SCOPE_OF(scopes[i]);
        anemo_poll();
    }
}

static void use_values(void)
{
    ANEMO_COUNTER("whole", INT32_MIN);
    ANEMO_COUNTER_REAL("real", -0.15625);
    anemo_event("made at run time", 3, UINT32_MAX);
    anemo_log("gain \"high\" \\ 5 \xC2\xB5V");
}

static void use_model(void)
{
    static ANEMO_MODEL_DEFINE(model, "net");
    static ANEMO_OPERATOR_DEFINE(loop, "WHILE");
    static ANEMO_OPERATOR_DEFINE(add, "ADD");
    anemo_inference_begin(&model);
    anemo_layer_begin(&model, 0, 0, &loop);
    anemo_layer_begin(&model, 1, 300, &add);
    anemo_layer_end();
    anemo_layer_end();
    anemo_layer_begin_named(&model, 0, 1, "fused_relu");
    anemo_layer_end();
    anemo_inference_end(&model);
}

int main(void)
{
    leave_early(); /* before the start, so not recorded */
    anemo_poll();
    start_recording();
    leave_blocks();
    use_switches();
    use_values();
    use_model();
    use_many_scopes();
    anemo_flush();
    return 0;
}
