/* Work items, timer callbacks and lockouts: what the kernel ran, and what kept it from running. */
#include "import/anemo/mapper.h"
#include "trace/lockouts.h"

enum site_kind mapper_handler_kind(struct ctf_value stated)
{
    return stated.integer == ANEMO_HANDLER_TIMER ? SITE_TIMER : SITE_WORK;
}

/* All three records begin with the address. */
uint32_t mapper_handler_site(struct mapper *mapper, const struct record *record)
{
    const union record_fields *fields = record->fields;
    struct site_key key = {.address = fields->handler_begin.address.integer};
    if (record->id == ANEMO_ID_handler_begin)
        key.kind = mapper_handler_kind(fields->handler_begin.kind);
    else
        key.kind = record->id == ANEMO_ID_long_timer ? SITE_TIMER : SITE_WORK;
    return trace_site(mapper->trace, key);
}

void mapper_watch_lockouts(struct mapper *mapper, const union record_fields *fields)
{
    struct trace_boot *boot = VEC_LAST(&mapper->trace->boots);
    int64_t shortest = (int64_t)fields->lockouts_watched.microseconds.integer * 1000;
    boot->shortest_lockouts[LOCKOUT_SCHEDULER] = shortest;
    boot->shortest_lockouts[LOCKOUT_INTERRUPTS] =
        fields->lockouts_watched.with_interrupts.integer ? shortest : 0;
}

/* Both records have the same fields. */
void mapper_add_lockout(struct mapper *mapper, const struct record *record)
{
    const union record_fields *fields = record->fields;
    trace_add_lockout(mapper->trace, mapper->cpu,
                      record->id == ANEMO_ID_scheduler_locked ? LOCKOUT_SCHEDULER
                                                              : LOCKOUT_INTERRUPTS,
                      fields->interrupts_locked.address.integer,
                      ticks_to_ns(fields->interrupts_locked.ticks.integer, mapper->clock_hz));
}
