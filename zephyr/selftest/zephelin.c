/* Uses each part of Zephelin's API a known number of times, then marks two scopes for ever. */
#include <zpl.h>
#include <zpl/configuration.h>
#include <zpl/cpu_load_event.h>
#include <zpl/die_temp_event.h>
#include <zpl/inference_event.h>
#include <zpl/memory_event.h>
#include <zpl/scope_event.h>
#include <zpl/tflm_event.h>
#include <zpl/time.h>
#include <zpl/tvm_event.h>
#include <zpl/usb_backend.h>

ZPL_CODE_SCOPE_DEFINE(left_early, true);
ZPL_CODE_SCOPE_DEFINE(paired, true);
ZPL_CODE_SCOPE_DEFINE(switched, false);
ZPL_CODE_SCOPE_DEFINE(heartbeat, true);
static ZPL_CODE_SCOPE_DEFINE(for_the_host, false);

static void leave_early(void)
{
    ZPL_MARK_CODE_SCOPE (left_early) {
        break;
    }
    ZPL_MARK_CODE_SCOPE (left_early) {
        return;
    }
}

static void use_scopes(void)
{
    leave_early();
    zpl_code_scope_enter(paired);
    k_busy_wait(1000);
    zpl_code_scope_exit(paired);

    for (int round = 0; round < 5; round++) { /* three of them count */
        switched.is_enabled = round > 0;
        ZPL_CONF_SET(code_scope, round != 2);
        ZPL_MARK_CODE_SCOPE (switched) {
        }
    }
    char name[] = "made_0";
    for (; name[5] < '2'; name[5]++) {
        zpl_emit_scope_event(name, false);
        zpl_emit_scope_event(name, true);
    }
}

static void use_models(void)
{
    zpl_inference_enter(0x1000);
    zpl_emit_tflm_enter_event(zpl_cycles_get(), 1, 2, "CONV_2D", 0, 0);
    k_busy_wait(2000);
    zpl_emit_tflm_exit_event(zpl_cycles_get(), 1, 2, "CONV_2D", 0, 0);
    zpl_inference_exit(0x1000);

    zpl_inference_enter();
    zpl_emit_tvm_enter_event(zpl_cycles_get(), 3, "fused_dense");
    zpl_emit_tvm_exit_event(zpl_cycles_get(), 3, "fused_dense");
    zpl_inference_exit();
}

static void run(void *first, void *second, void *third)
{
    static char pool[100];
    zpl_init();
    ZPL_CONF_WAIT(code_scope);
    use_scopes();
    use_models();
    zpl_emit_memory_event(ZPL_HEAP, (uintptr_t)pool, 30, sizeof pool - 30);
    zpl_emit_cpu_load_event();
    zpl_emit_die_temp_event();

    uint64_t before_ns = zpl_timestamp_get();
    k_busy_wait(5000);
    zpl_named_event("5 ms", (uint32_t)((zpl_timestamp_get() - before_ns) / NSEC_PER_USEC), 0);
    for (;;) {
        ZPL_MARK_CODE_SCOPE (heartbeat) {
            ZPL_MARK_CODE_SCOPE (for_the_host) {
            }
        }
        k_msleep(100);
    }
}

K_THREAD_DEFINE(selftest, 1024, run, NULL, NULL, NULL, 5, 0, 100);
