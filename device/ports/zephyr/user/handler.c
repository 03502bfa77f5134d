/* The kernel's side of the system call. It checks the arguments, on the recorder's time, and then
 * makes the same call that the user thread made. */
#include <zephyr/internal/syscall_handler.h>
#include <zephyr/linker/utils.h>
#include <zephyr/tracing/tracing_syscall.h>

#include "user.h"

struct call {
    uint32_t what;
    const void *subject, *detail; /* from the user thread */
    struct anemo_name *name;
    struct anemo_model *model;
    uint8_t off;
    char text[ANEMO_MAX_TEXT];
};

ANEMO_LOCAL bool take_name(struct call *call, const void *pointer, enum anemo_name_kind kind)
{
    call->name = anemo_trusted_name(pointer, kind, &call->off);
    return call->name != NULL;
}

ANEMO_LOCAL bool take_model(struct call *call)
{
    call->model = anemo_trusted_model(call->subject);
    return call->model != NULL;
}

ANEMO_LOCAL bool check(void *argument)
{
    struct call *call = argument;
    switch (call->what) {
    case ANEMO_ID_scope_begin:
    case ANEMO_ID_scope_end:
        return take_name(call, call->subject, ANEMO_NAME_SCOPE);
    case ANEMO_ID_mark:
    case ANEMO_ID_flow_begin:
    case ANEMO_ID_flow_step:
    case ANEMO_ID_flow_end:
        return take_name(call, call->subject, ANEMO_NAME_MARK);
    case ANEMO_ID_counter:
    case ANEMO_ID_counter_real:
        return take_name(call, call->subject, ANEMO_NAME_COUNTER);
    case ANEMO_ID_named_event:
    case ANEMO_ID_log:
        return anemo_copy_user_text(call->text, call->detail);
    case ANEMO_ID_inference_begin:
    case ANEMO_ID_inference_end:
    case ANEMO_ID_inference_failed:
        return take_model(call);
    case ANEMO_ID_layer_begin:
        return take_model(call) && take_name(call, call->detail, ANEMO_NAME_OPERATOR);
    case ANEMO_ID_layer_begin_named:
        return take_model(call) && anemo_copy_user_text(call->text, call->detail);
    default:
        return false;
    }
}

/* Returns whether it was recorded. */
ANEMO_LOCAL bool record_scope(const struct call *call, bool even_if_off)
{
    if (!ANEMO_BUILT_(ANEMO_CLASS_SCOPES) ||
        (!even_if_off && (call->off & ANEMO_OFF_BY_NAME || call->name->off)))
        return false;
    if (call->what == ANEMO_ID_scope_begin)
        anemo_scope_begin_(call->name);
    else
        anemo_scope_end_(call->name);
    return true;
}

ANEMO_LOCAL void record_log(struct call *call)
{
    do {
        anemo_log(call->text);
        call->detail = (const char *)call->detail + ANEMO_MAX_TEXT - 1;
    } while (strlen(call->text) == ANEMO_MAX_TEXT - 1 && check(call) && *call->text);
}

ANEMO_LOCAL void record(struct call *call, uint32_t first, uint32_t second)
{
    BUILD_ASSERT(ANEMO_PAYLOAD_mark == ANEMO_PAYLOAD_counter &&
                 ANEMO_PAYLOAD_mark == ANEMO_PAYLOAD_counter_real);
    switch (call->what) {
    case ANEMO_ID_named_event:
        anemo_event(call->text, first, second);
        break;
    case ANEMO_ID_log:
        record_log(call);
        break;
    case ANEMO_ID_inference_begin:
        anemo_inference_begin(call->model);
        break;
    case ANEMO_ID_inference_end:
        anemo_inference_end(call->model);
        break;
    case ANEMO_ID_inference_failed:
        anemo_inference_fail(call->model, (int)first);
        break;
    case ANEMO_ID_layer_begin:
        anemo_layer_begin(call->model, (uint16_t)first, (uint16_t)second, call->name);
        break;
    case ANEMO_ID_layer_begin_named:
        anemo_layer_begin_named(call->model, (uint16_t)first, second, call->text);
        break;
    case ANEMO_ID_flow_begin:
    case ANEMO_ID_flow_step:
    case ANEMO_ID_flow_end:
        if (anemo_recording(ANEMO_CLASS_SCOPES))
            anemo_flow_(ANEMO_KIND_(flow_begin) - ANEMO_ID_flow_begin + call->what, call->name,
                        first, second);
        break;
    default:
        if (anemo_recording(ANEMO_CLASS_VALUES))
            anemo_value_(ANEMO_KIND_(mark) - ANEMO_ID_mark + call->what, first, call->name);
    }
}

/* A profiler should not kill the thread that it watches, so a bad call only shows in the trace. */
ANEMO_LOCAL bool refuse(uint32_t what, const void *pointer)
{
    anemo_event_("bad call from user mode", what, ANEMO_ID_OF(pointer));
    return false;
}

ANEMO_LOCAL __attribute__((noinline)) bool check_and_record(uint32_t what, const void *subject,
                                                            uint32_t first, uint32_t second,
                                                            const void *detail)
{
    struct call call;
    call.what = what;
    call.subject = subject;
    call.detail = detail;
    if (!anemo_classes_)
        return false;
    if (!anemo_own_time(&call, check))
        return refuse(what, subject ? subject : detail);
    if (what == ANEMO_ID_scope_begin || what == ANEMO_ID_scope_end)
        return record_scope(&call, first);
    record(&call, first, second);
    return true;
}

bool z_impl_anemo_user_call(uint32_t what, const void *subject, uint32_t first, uint32_t second,
                            const void *detail)
{
    switch (what) {
    case ANEMO_ID_layer_end:
        anemo_layer_end();
        return true;
    case ANEMO_ID_deadline:
        anemo_deadline(first);
        return true;
#ifdef CONFIG_ANEMO_FUNCTIONS
    case ANEMO_ID_function_enter:
        __cyg_profile_func_enter((void *)subject, NULL);
        return true;
    case ANEMO_ID_function_exit:
        __cyg_profile_func_exit((void *)subject, NULL);
        return true;
#endif
#ifdef CONFIG_ANEMO_SYSCALLS
    case ANEMO_ID_kernel_begin:
        if (detail && !linker_is_in_rodata(detail))
            return refuse(what, detail);
        anemo_hook_syscall_(first, detail);
        return true;
#endif
    case ANEMO_USER_DESCRIBE:
        anemo_describe();
        return true;
    case ANEMO_USER_ENABLE:
        anemo_enable(first, second);
        return true;
    case ANEMO_USER_FREEZE:
        anemo_freeze(first);
        return true;
    default:
        return check_and_record(what, subject, first, second, detail);
    }
}

static inline bool z_vrfy_anemo_user_call(uint32_t what, const void *subject, uint32_t first,
                                          uint32_t second, const void *detail)
{
    return z_impl_anemo_user_call(what, subject, first, second, detail);
}
#include <zephyr/syscalls/anemo_user_call_mrsh.c>
