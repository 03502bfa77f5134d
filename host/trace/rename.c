/* Names that arrive after the things they name. */
#include "trace/trace.h"

void trace_name_thread(struct trace *trace, uint32_t thread, text_id name)
{
    if (thread != NO_INDEX && name)
        trace->threads.items[thread].name = name;
}

void trace_guess_role(struct trace *trace, uint32_t thread, bool may_be_recorder)
{
    if (thread == NO_INDEX || trace->has_roles)
        return;
    struct trace_thread *row = &trace->threads.items[thread];
    const char *name = trace_text(trace, row->name);
    bool starts_as_idle = strncmp(name, "idle", 4) == 0 || strncmp(name, "IDLE", 4) == 0;
    row->is_idle = starts_as_idle && !name[4 + strspn(name + 4, " 0123456789")];
    row->is_recorder = may_be_recorder && strcmp(name, "anemo") == 0;
}

void trace_state_role(struct trace *trace, uint32_t thread, bool is_idle, bool is_recorder)
{
    if (thread == NO_INDEX)
        return;
    if (!trace->has_roles) {
        VEC_EACH (row, &trace->threads) {
            trace->revision += row->is_idle;
            row->is_idle = row->is_recorder = false;
        }
    }
    trace->has_roles = true;
    trace->threads.items[thread].is_idle = is_idle;
    trace->threads.items[thread].is_recorder = is_recorder;
}

void trace_merge_site(struct trace *trace, uint32_t from, uint32_t into)
{
    if (trace->failed || from == into)
        return;
    struct trace_site *old = &trace->sites.items[from];
    struct trace_site *kept = &trace->sites.items[into];
    for (size_t i = old->first_span; i < trace->spans.count; i++) {
        if (trace->spans.items[i].site == from)
            trace->spans.items[i].site = into;
    }
    for (size_t i = old->first_mark; i < trace->marks.count; i++) {
        if (trace->marks.items[i].site == from)
            trace->marks.items[i].site = into;
    }
    VEC_EACH (sum, &trace->sums)
        sum->site = sum->site == from ? into : sum->site;
    kept->has_unknown_cpu |= old->has_unknown_cpu;
    kept->first_span = MIN(kept->first_span, old->first_span);
    kept->first_mark = MIN(kept->first_mark, old->first_mark);
    if (!kept->value_names[0])
        memcpy(kept->value_names, old->value_names, sizeof kept->value_names);
    kept->orphan_ends += old->orphan_ends;
    old->first_span = (uint32_t)trace->spans.count;
    old->first_mark = (uint32_t)trace->marks.count;
    old->orphan_ends = 0;
    trace->revision++;
}

void trace_merge_series(struct trace *trace, uint32_t from, uint32_t into)
{
    if (trace->failed || from == into)
        return;
    struct trace_series *old = &trace->series.items[from];
    struct trace_series *kept = &trace->series.items[into];
    size_t old_left = old->points.count;
    size_t kept_left = kept->points.count;
    if (!VEC_EXTEND(&kept->points, old_left + kept_left)) {
        trace_no_memory(trace);
        return;
    }
    struct trace_point *points = kept->points.items;
    while (old_left) {
        struct trace_point *slot = &points[old_left + kept_left - 1];
        if (kept_left && points[kept_left - 1].time > old->points.items[old_left - 1].time)
            *slot = points[--kept_left];
        else
            *slot = old->points.items[--old_left];
    }
    VEC_FREE(&old->points);
    trace->revision++;
}
