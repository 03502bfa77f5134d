/* What the trace is, and how far it can be trusted. Losses are those of the whole trace. */
#include "report/table.h"

enum {
    GAPS_SHOWN = 5
};

static const char *const causes[] = {
    [GAP_DROPPED] = "the recording buffer was full",
    [GAP_FUNCTIONS] = "function events were dropped to make room",
    [GAP_MISSING] = "packets were overwritten or never arrived",
    [GAP_DAMAGE] = "bytes could not be read",
    [GAP_FROZEN] = "recording was frozen",
    [GAP_KERNEL_CALLS] = "kernel calls were dropped to make room",
    [GAP_VALUES] = "marks, counters and kernel calls were dropped to make room",
};

static uint64_t incomplete_spans(const struct report *report)
{
    uint64_t count = 0;
    VEC_EACH (row, &report->analysis->sites.rows)
        count += row->incomplete;
    return count;
}

static uint64_t orphan_ends(const struct trace *trace)
{
    uint64_t count = 0;
    VEC_EACH (site, &trace->sites)
        count += site->orphan_ends;
    return count;
}

static void write_label(struct report *report, const char *label)
{
    write_toned(report, TONE_STRONG, label);
    out_printf(report->out, "%*s", 9 - (int)strlen(label), "");
}

static void write_identity(struct report *report)
{
    const struct trace *trace = report->trace;
    write_label(report, "Trace");
    out_printf(report->out, "%s, %s in %s", trace->format,
               units_counted(trace->events, "event").text, units_time(trace_end(trace)).text);
    if (trace->sources.count) {
        out_printf(report->out, ", merged from %zu traces\n", trace->sources.count);
        return;
    }
    if (trace->boots.count > 1)
        out_printf(report->out, ", %s", units_counted(trace->boots.count, "boot").text);
    if (trace->cpus.count > 1)
        out_printf(report->out, ", %zu CPUs", trace->cpus.count);
    if (trace->boots.count && trace->boots.items[0].clock_hz)
        out_printf(report->out, ", clock %s Hz", units_count(trace->boots.items[0].clock_hz).text);
    if (trace->boots.count && trace->boots.items[0].cpu_hz)
        out_printf(report->out, ", CPU %s Hz", units_count(trace->boots.items[0].cpu_hz).text);
    out_char(report->out, '\n');
}

static void write_finding(struct report *report, enum tone tone, uint64_t count, const char *noun)
{
    if (count) {
        out_text(report->out, ", ");
        write_toned(report, tone, units_counted(count, noun).text);
    }
}

static void write_losses(struct report *report)
{
    const struct trace *trace = report->trace;
    write_label(report, "Health");
    if (trace->gaps.count || trace->lost_events || trace->damaged_bytes)
        write_toned(report, TONE_BAD, "data is missing");
    else
        write_toned(report, TONE_GOOD, "no loss or damage found");
    write_finding(report, TONE_BAD, trace->lost_events, "lost event");
    write_finding(report, TONE_BAD, trace->damaged_bytes, "damaged byte");
    write_finding(report, TONE_PLAIN, trace->gaps.count, "gap");
    write_finding(report, TONE_PLAIN, incomplete_spans(report), "incomplete span");
    write_finding(report, TONE_PLAIN, orphan_ends(trace), "unmatched end");
    write_finding(report, TONE_STRONG, report->analysis->warnings.entries.count, "warning");
    out_char(report->out, '\n');
}

static void write_summed(struct report *report)
{
    int64_t time = report->analysis->threads.summed_time;
    if (!time)
        return;
    write_label(report, "Summed");
    out_printf(report->out,
               "for %s the target sent totals in place of single events, which is no loss\n",
               units_time(time).text);
}

static bool cpu_equals_wall(const struct report *report)
{
    VEC_EACH (row, &report->analysis->sites.rows) {
        if (row->cpu != row->wall)
            return false;
    }
    return true;
}

static void write_meaning_of_cpu(struct report *report)
{
    const struct trace *trace = report->trace;
    if ((!trace->has_scheduler && !trace->spans.count) || trace_is_only_sampled(trace))
        return;
    write_label(report, "Times");
    if (!trace->has_scheduler)
        out_printf(report->out, "cpu %s, as the trace has no scheduler events\n",
                   cpu_equals_wall(report) ? "equals wall" : "includes any preemption");
    else if (trace->has_unseen_interrupts)
        out_text(report->out, "cpu leaves out preemption and the recorder's cost, but includes "
                              "interrupts that have no hook\n");
    else if (trace->has_costs)
        out_text(report->out, "cpu leaves out preemption, interrupts and the recorder's cost\n");
    else
        out_text(report->out,
                 "cpu leaves out preemption and interrupts, but not the tracer's cost\n");
}

static bool shows_bare_addresses(const struct report *report)
{
    const struct trace *trace = report->trace;
    for (size_t i = 0; i < trace->sites.count; i++) {
        const struct site_key *key = &trace->sites.items[i].key;
        bool by_address = (site_kinds[key->kind].is_code && !key->name) ||
                          key->kind == SITE_KERNEL || key->kind == SITE_ALLOCATION;
        if (by_address && key->address && !trace_find_symbol(trace, key->address))
            return true;
    }
    return trace->profile.unchecked.count;
}

static void write_hint(struct report *report)
{
    if (report->trace->memory_map.folders.rows.count || !shows_bare_addresses(report))
        return;
    write_label(report, "Names");
    out_text(report->out, "the firmware's ELF (--elf or --build-dir) would name the addresses\n");
}

static void write_filter(struct report *report)
{
    const struct trace *trace = report->trace;
    const struct filter *filter = &report->analysis->filter;
    struct window window = filter_window(filter, trace);
    if (window_holds(window, 0, trace_end(trace)) && !filter->threads)
        return;
    write_label(report, "Showing");
    if (filter->boot != NO_INDEX)
        out_printf(report->out, "boot %u, ", (unsigned)filter->boot + 1);
    out_printf(report->out, "%s to %s", units_instant(window.from).text,
               units_instant(MIN(window.to, trace_end(trace))).text);
    const char *lead = ", only ";
    for (uint32_t thread = 0; filter->threads && thread < trace->threads.count; thread++) {
        if (filter_has_thread(filter, thread)) {
            out_text(report->out, lead);
            write_toned(report, TONE_PLAIN, report_name(report, trace_thread_name, thread));
            lead = ", ";
        }
    }
    out_char(report->out, '\n');
}

static void write_boots(struct report *report)
{
    size_t count = report->trace->boots.count;
    TABLE (table, report, "boot_list", count > 1 && !report->trace->sources.count ? "Boots" : NULL,
           "laid end to end; choose one with --boot", .count = count) {
        const struct trace_boot *boot = ROW_AT(&report->trace->boots, table.index);
        COLUMN(report, NULL, "boot", AS_COUNT(table.index + 1));
        COLUMN(report, "start_ns", "start", AS_INSTANT(boot->start));
        COLUMN(report, "duration_ns", "length", AS_TIME(boot->end - boot->start));
        COLUMN(report, "device_start_ns", NULL, AS_INSTANT(boot->device_start));
        COLUMN(report, "first_byte", "first byte", AS_COUNT(boot->first_byte));
        COLUMN(report, "clock_hz", NULL, AS_KNOWN(boot->clock_hz));
        COLUMN(report, "cpu_hz", NULL, AS_KNOWN(boot->cpu_hz));
    }
}

static void write_gaps(struct report *report)
{
    const struct trace *trace = report->trace;
    TABLE (table, report, "gaps", "Gaps", .count = trace->gaps.count, .rows_shown = GAPS_SHOWN) {
        const struct trace_gap *gap = ROW_AT(&trace->gaps, table.index);
        if (trace->sources.count)
            COLUMN(report, NULL, "on", NAME_OF(trace_cpu_name, gap->cpu));
        COLUMN(report, "start_ns", "start", AS_INSTANT(gap->start));
        COLUMN(report, "duration_ns", "length", AS_TIME(gap->end - gap->start));
        COLUMN(report, "events", "events", AS_COUNT(gap->events), UNKNOWN_IF(!gap->events));
        COLUMN(report, "cause", "cause", AS_TEXT(trace_gap_cause_name(gap->cause)),
               .shown = causes[gap->cause], .viewer_type = "GapCause");
        COLUMN(report, "cpu", NULL, AS_ID(gap->cpu));
    }
}

void write_warnings(struct report *report, const struct pool *warnings)
{
    TABLE (table, report, "warnings", .shape = SHAPE_VALUES, .count = warnings->entries.count)
        COLUMN(report, "", NULL, AS_TEXT(ROW_AT(&warnings->entries, table.index)->bytes));
}

void write_health(struct report *report)
{
    const struct trace *trace = report->trace;
    const struct analysis *analysis = report->analysis;
    if (report->style) {
        write_identity(report);
        write_losses(report);
        write_summed(report);
        write_meaning_of_cpu(report);
        write_hint(report);
        write_filter(report);
    }
    COLUMN(report, "format", NULL, AS_TEXT(trace->format));
    COLUMN(report, "events", NULL, AS_COUNT(trace->events));
    COLUMN(report, "start_ns", NULL, AS_INSTANT(filter_window(&analysis->filter, trace).from));
    COLUMN(report, "duration_ns", NULL, AS_TIME(analysis->duration));
    COLUMN(report, "boots", NULL, AS_COUNT(trace->boots.count));
    COLUMN(report, "cpus", NULL, AS_COUNT(trace->cpus.count));
    COLUMN(report, "lost_events", NULL, AS_COUNT(trace->lost_events));
    COLUMN(report, "damaged_bytes", NULL, AS_COUNT(trace->damaged_bytes));
    COLUMN(report, "incomplete_spans", NULL, AS_COUNT(incomplete_spans(report)));
    COLUMN(report, "unmatched_ends", NULL, AS_COUNT(orphan_ends(trace)));
    COLUMN(report, "has_scheduler_events", NULL, AS_FLAG(trace->has_scheduler));
    write_warnings(report, &analysis->warnings);
    write_alignment(report);
    write_boots(report);
    write_gaps(report);
    write_summed_stretches(report);
}
