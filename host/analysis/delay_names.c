#include "analysis/delays.h"
#include "trace/lockouts.h"
#include "trace/names.h"

const char *delay_kind_name(const struct trace *trace, const struct delay *delay)
{
    static const char *const names[] = {
        [DELAY_THREAD] = "thread",   [DELAY_INTERRUPT] = "interrupt",
        [DELAY_WAIT] = "wait",       [DELAY_OTHER] = "other",
        [DELAY_OWN] = "own",         [DELAY_EARLIER] = "earlier",
        [DELAY_HOLDER] = "lock",     [DELAY_WAKER] = "wait",
        [DELAY_LOCKOUT] = "lockout", [DELAY_SUMMED] = "summed"};
    return delay->kind == DELAY_HANDLER ? site_kinds[trace->sites.items[delay->site].key.kind].name
                                        : names[delay->kind];
}

static void name_wait(const struct trace *trace, const struct delay *delay, struct out *out)
{
    out_text(out, trace_state_name(delay->detail));
    if (delay->site == NO_INDEX)
        return;
    out_text(out, " at ");
    trace_site_name(trace, delay->site, out);
}

void delay_name(const struct trace *trace, const struct delay *delay, struct out *out)
{
    switch (delay->kind) {
    case DELAY_OTHER:
        out_text(out, trace->has_costs ? "recorder" : "unexplained");
        break;
    case DELAY_SUMMED:
        out_text(out, "threads that were summed");
        break;
    case DELAY_OWN:
    case DELAY_EARLIER:
        out_printf(out, "%s work", delay_kind_name(trace, delay));
        out_text(out, delay->thread != NO_INDEX || delay->site != NO_INDEX ? " in " : "");
        break;
    case DELAY_WAIT:
        name_wait(trace, delay, out);
        return;
    case DELAY_WAKER:
        name_wait(trace, delay, out);
        out_text(out, " until woken by ");
        break;
    case DELAY_HOLDER:
        trace_address_name(trace, trace->sites.items[delay->site].key.address, out);
        out_text(out, ", held by ");
        break;
    case DELAY_LOCKOUT:
        trace_site_name(trace, delay->site, out);
        out_printf(out, ", with %s locked", lockout_kinds[delay->detail].name);
        return;
    case DELAY_HANDLER:
    case DELAY_INTERRUPT:
    case DELAY_THREAD:
        break;
    }
    if (delay->thread != NO_INDEX)
        trace_thread_name(trace, delay->thread, out);
    else if (delay->site != NO_INDEX)
        trace_site_name(trace, delay->site, out);
}
