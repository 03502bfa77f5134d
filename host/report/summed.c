/* The stretches in which the target sent totals, for the health section. */
#include "report/table.h"

enum {
    STRETCHES_SHOWN = 5
};

/* Joins the periods from `*next` on that follow each other and are alike. */
static struct trace_period take_stretch(const struct trace *trace, size_t *next)
{
    struct trace_period stretch = *ROW_AT(&trace->periods, *next);
    for (++*next; *next < trace->periods.count; ++*next) {
        const struct trace_period *period = &trace->periods.items[*next];
        if (period->start != stretch.end || period->has_switches != stretch.has_switches)
            break;
        stretch.end = period->end;
        stretch.for_link |= period->for_link;
        stretch.for_budget |= period->for_budget;
    }
    return stretch;
}

static const char *cause_of(const struct trace_period *stretch)
{
    if (stretch->for_link)
        return stretch->for_budget ? "the link and the CPU budget ran short" : "the link ran short";
    return stretch->for_budget ? "the CPU budget ran short" : "they are muted";
}

void write_summed_stretches(struct report *report)
{
    const struct trace *trace = report->trace;
    struct ranking starts = {0};
    for (size_t next = 0; next < trace->periods.count; take_stretch(trace, &next))
        ranking_add(report, &starts, (uint32_t)next, 0);
    TABLE (table, report, "summed", "Summed stretches", .ranking = starts,
           .rows_shown = STRETCHES_SHOWN) {
        struct trace_period stretch = take_stretch(trace, &(size_t){table.index});
        COLUMN(report, "start_ns", "start", AS_INSTANT(stretch.start));
        COLUMN(report, "duration_ns", "length", AS_TIME(stretch.end - stretch.start));
        COLUMN(report, NULL, "totals of",
               AS_TEXT(stretch.has_switches ? "interrupts and switches" : "interrupts"));
        COLUMN(report, NULL, "cause", AS_TEXT(cause_of(&stretch)));
        COLUMN(report, "switches", NULL, AS_FLAG(stretch.has_switches));
        COLUMN(report, "for_link", NULL, AS_FLAG(stretch.for_link));
        COLUMN(report, "for_budget", NULL, AS_FLAG(stretch.for_budget));
    }
}
