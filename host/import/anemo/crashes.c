/* What the records of fatal errors and resets mean. */
#include <inttypes.h>
#include <stdio.h>

#include "import/anemo/mapper.h"

#define STACK_OVERFLOW "stack overflow"

enum {
    MAX_STACK_WORDS = 256, /* of one crash */
    ZEPHYR_FIRST_OF_ARM = 16
};

/* By the numbers of Zephyr's k_fatal_error_reason, and of k_fatal_error_reason_arch on Cortex-M. */
static const char *const zephyr_reasons[] = {
    "CPU exception",
    "unhandled interrupt",
    STACK_OVERFLOW,
    "kernel oops",
    "kernel panic",
    [ZEPHYR_FIRST_OF_ARM] = "memory protection fault",
    "memory protection fault on stacking",
    "memory protection fault on unstacking",
    "memory protection fault on data",
    "memory protection fault on an instruction",
    "memory protection fault on saving the FPU",
    "bus fault",
    "bus fault on stacking",
    "bus fault on unstacking",
    "bus fault",
    "imprecise bus fault",
    "bus fault on an instruction",
    "bus fault on saving the FPU",
    "usage fault",
    "division by zero",
    "unaligned access",
    STACK_OVERFLOW,
    "use of a coprocessor that is off",
    "illegal return from an exception",
    "jump to an address that is not Thumb code",
    "undefined instruction",
    "secure fault",
    "secure fault at an entry point",
    "secure fault in a signature",
    "secure fault on return from an exception",
    "secure fault in the attribution unit",
    "secure fault on a transition",
    "secure fault on saving the FPU",
    "secure fault in the FPU's lazy state",
    "undefined instruction",
    "unaligned access",
};

/* By the bits of a Cortex-M's fault status register. The others only say which address is valid. */
static const char *const cortex_m_reasons[32] = {
    "memory protection fault on an instruction",
    "memory protection fault on data",
    [3] = "memory protection fault on unstacking",
    "memory protection fault on stacking",
    "memory protection fault on saving the FPU",
    [8] = "bus fault on an instruction",
    "bus fault",
    "imprecise bus fault",
    "bus fault on unstacking",
    "bus fault on stacking",
    "bus fault on saving the FPU",
    [16] = "undefined instruction",
    "jump to an address that is not Thumb code",
    "illegal return from an exception",
    "use of a coprocessor that is off",
    STACK_OVERFLOW,
    [24] = "unaligned access",
    "division by zero",
};

static const char *const check_reasons[] = {
    [ANEMO_CHECK_ASSERTION] = "failed assertion",
    [ANEMO_CHECK_STACK] = STACK_OVERFLOW,
    [ANEMO_CHECK_CANARY] = "overwritten stack canary",
};

static const char *cortex_m_reason(uint32_t status)
{
    for (size_t bit = 0; bit < COUNT_OF(cortex_m_reasons); bit++) {
        if (status >> bit & 1 && cortex_m_reasons[bit])
            return cortex_m_reasons[bit];
    }
    return "hard fault";
}

/* NULL for a number that has no name. */
static const char *reason_of(uint32_t reason, uint64_t system)
{
    switch (system) {
    case ANEMO_SYSTEM_ZEPHYR:
        return reason < ZEPHYR_FIRST_OF_ARM ? zephyr_reasons[reason] : NULL;
    case ANEMO_SYSTEM_ZEPHYR_ARM:
        return reason < COUNT_OF(zephyr_reasons) ? zephyr_reasons[reason] : NULL;
    case ANEMO_SYSTEM_CORTEX_M:
        return cortex_m_reason(reason);
    case ANEMO_SYSTEM_CHECKS:
        return reason < COUNT_OF(check_reasons) ? check_reasons[reason] : NULL;
    default:
        return NULL;
    }
}

static void name_reason(struct trace *trace, struct trace_crash *crash, uint32_t reason,
                        uint64_t system)
{
    const char *name = reason_of(reason, system);
    char number[32];
    snprintf(number, sizeof number, "fatal error %" PRIu32, reason);
    crash->reason = trace_intern_string(trace, name ? name : number);
    if (name && strcmp(name, STACK_OVERFLOW) == 0)
        crash->kind = CRASH_STACK_OVERFLOW;
}

/* Version 1 does not say whose its numbers are, but only on Zephyr has the recorder a thread. */
static enum anemo_system guess_system(const struct mapper *mapper)
{
    for (size_t i = 0; mapper->version < 2 && i < mapper->trace->threads.count; i++) {
        if (mapper->trace->threads.items[i].is_recorder)
            return ANEMO_SYSTEM_ZEPHYR_ARM;
    }
    return ANEMO_SYSTEM_OWN;
}

static struct trace_crash *add_crash(struct trace *trace, struct trace_crash crash)
{
    if (trace->crashes.count)
        crash.time = MAX(crash.time, VEC_LAST(&trace->crashes)->time);
    if (crash.thread == NO_INDEX || trace->crashes.count >= NO_INDEX - 1 ||
        !VEC_PUSH(&trace->crashes)) {
        trace_no_memory(trace);
        return NULL;
    }
    *VEC_LAST(&trace->crashes) = crash;
    return VEC_LAST(&trace->crashes);
}

static void take_fatal(struct mapper *mapper, uint32_t reason)
{
    struct trace *trace = mapper->trace;
    struct trace_place place = trace_here(trace, mapper->cpu);
    struct trace_crash *crash =
        add_crash(trace, (struct trace_crash){.time = place.time, .thread = place.thread});
    if (!crash)
        return;
    name_reason(trace, crash, reason, guess_system(mapper));
    struct mapper_cpu *cpu = &mapper->boot.cpus[mapper->cpu];
    cpu->crash = (uint32_t)trace->crashes.count;
    cpu->first_crash = cpu->first_crash ? cpu->first_crash : cpu->crash;
    cpu->crash_reason = reason;
}

static void take_stack_word(struct trace *trace, uint32_t crash, const union record_fields *fields)
{
    size_t count = trace->stack_words.count;
    if (crash + 1 != trace->crashes.count ||
        (count >= MAX_STACK_WORDS &&
         trace->stack_words.items[count - MAX_STACK_WORDS].crash == crash))
        return;
    if (VEC_PUSH(&trace->stack_words))
        *VEC_LAST(&trace->stack_words) = (struct trace_stack_word){
            fields->stack_word.address.integer, crash, (uint32_t)fields->stack_word.offset.integer};
    else
        trace_no_memory(trace);
}

/* With no known cause, it is only news if the trace shows the application at work before it. */
static void take_reset(struct mapper *mapper, const union record_fields *fields)
{
    static const char *const reasons[] = {[ANEMO_RESET_UNKNOWN] = "unexplained reset",
                                          [ANEMO_RESET_WATCHDOG] = "watchdog reset",
                                          [ANEMO_RESET_LOCKUP] = "reset by a CPU lockup",
                                          [ANEMO_RESET_BROWNOUT] = "brownout reset"};
    struct trace *trace = mapper->trace;
    uint64_t cause = fields->reset.cause.integer;
    bool is_unknown = cause == ANEMO_RESET_UNKNOWN;
    if (mapper->boot.has_told_reset || cause >= COUNT_OF(reasons) ||
        (is_unknown && trace->boots.count < 2))
        return;
    mapper->boot.has_told_reset = true;
    uint32_t thread = trace_thread(trace, 0, fields->reset.thread.integer);
    if (thread != NO_INDEX && !(is_unknown && trace->threads.items[thread].is_idle))
        add_crash(trace,
                  (struct trace_crash){VEC_LAST(&trace->boots)->start,
                                       trace_intern_string(trace, reasons[cause]), thread,
                                       .kind = is_unknown ? CRASH_UNEXPLAINED_RESET : CRASH_RESET});
}

void mapper_add_crash(struct mapper *mapper, const struct record *record)
{
    struct trace *trace = mapper->trace;
    const union record_fields *fields = record->fields;
    const struct mapper_cpu *cpu = &mapper->boot.cpus[mapper->cpu];
    if (trace->failed)
        return;
    if (record->id == ANEMO_ID_fatal) {
        take_fatal(mapper, (uint32_t)fields->fatal.reason.integer);
    } else if (record->id == ANEMO_ID_reset) {
        take_reset(mapper, fields);
    } else if (cpu->crash && record->id == ANEMO_ID_stack_word) {
        take_stack_word(trace, cpu->crash - 1, fields);
    } else if (cpu->crash) {
        struct trace_crash *crash = &trace->crashes.items[cpu->crash - 1];
        crash->pc = fields->fault.pc.integer;
        crash->link = fields->fault.link.integer;
        name_reason(trace, crash, cpu->crash_reason, fields->fault.system.integer);
    }
}

/* Faults in interrupts may follow each other with no sign of life between them. */
void mapper_survive(struct mapper *mapper)
{
    struct mapper_cpu *cpu = &mapper->boot.cpus[mapper->cpu];
    for (uint32_t crash = cpu->first_crash; crash && crash <= cpu->crash; crash++)
        mapper->trace->crashes.items[crash - 1].survived = true;
    cpu->first_crash = cpu->crash = 0;
}
