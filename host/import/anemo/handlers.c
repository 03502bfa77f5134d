/* Work items, timer callbacks and lockouts: what the kernel ran, and what kept it from running. */
#include "import/anemo/mapper.h"
#include "trace/lockouts.h"

enum site_kind mapper_handler_kind(struct ctf_value stated)
{
    return stated.integer == ANEMO_HANDLER_TIMER ? SITE_TIMER : SITE_WORK;
}

uint32_t mapper_handler_site(struct mapper *mapper, const union record_fields *fields)
{
    return trace_site(mapper->trace,
                      (struct site_key){.kind = mapper_handler_kind(fields->handler_begin.kind),
                                        .address = fields->handler_begin.address.integer});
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
