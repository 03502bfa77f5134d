/* Deadlocks, which head the report, and the threads that are still blocked at its end. */
#include "analysis/still_blocked.h"
#include "report/table.h"

enum {
    DEADLOCKS_SHOWN = 5,
    WAITS_SHOWN = 8
};

static void write_deadlock(struct report *report, const struct deadlock *row)
{
    const struct deadlock_analysis *deadlocks = &report->analysis->deadlocks;
    size_t shown = report->style->all ? row->count : MIN(row->count, WAITS_SHOWN);
    out_printf(&report->name, "of %s at %s", units_counted(row->count, "thread").text,
               units_instant(row->at).text);
    if (!row->is_certain)
        out_printf(&report->name, ", unless a wait has a timeout of over %s",
                   units_time(row->until - row->at).text);
    write_headline(report, "Deadlock", TONE_BAD);
    for (size_t place = 0; place < shown; place++) {
        deadlock_describe_wait(deadlocks, report->trace, row, place, &report->name);
        write_headline(report, "", TONE_PLAIN);
    }
    write_headlines_left(report, row->count - shown);
}

static void write_text(struct report *report)
{
    const struct deadlock_analysis *deadlocks = &report->analysis->deadlocks;
    size_t count = deadlocks->rows.count;
    size_t shown = report->style->all ? count : MIN(count, DEADLOCKS_SHOWN);
    report->name.buffer.count = 0;
    for (size_t i = 0; i < shown; i++)
        write_deadlock(report, &deadlocks->rows.items[i]);
    write_headlines_left(report, count - shown);
    out_text(report->out, count ? "\n" : "");
}

void write_deadlocks(struct report *report)
{
    const struct deadlock_analysis *deadlocks = &report->analysis->deadlocks;
    if (report->style)
        write_text(report);
    TABLE (table, report, "deadlocks", .viewer_type = "Deadlock", .count = deadlocks->rows.count) {
        const struct deadlock *row = ROW_AT(&deadlocks->rows, table.index);
        TABLE (threads, report, "threads", .shape = SHAPE_VALUES, .count = row->count) {
            const struct last_wait *wait = ROW_AT(&deadlocks->members, row->first + threads.index);
            COLUMN(report, "", NULL, NAME_OF(trace_thread_name, wait->thread));
        }
        TABLE (objects, report, "objects", .shape = SHAPE_VALUES, .count = row->count) {
            const struct last_wait *wait = ROW_AT(&deadlocks->members, row->first + objects.index);
            COLUMN(report, "", NULL, NAME_OF(trace_object_name, wait->site));
        }
        TABLE (waits, report, "waits", .shape = SHAPE_VALUES, .count = row->count) {
            report->name.buffer.count = 0;
            if (row->count)
                deadlock_describe_wait(deadlocks, report->trace, row, waits.index, &report->name);
            COLUMN(report, "", NULL, AS_TEXT(out_string(&report->name)));
        }
        COLUMN(report, "at_ns", NULL, AS_INSTANT(row->at));
        COLUMN(report, "first_held_at_ns", NULL, AS_INSTANT(row->began));
        COLUMN(report, "seen_for_ns", NULL, AS_TIME(row->until - row->at));
        COLUMN(report, "certain", NULL, AS_FLAG(row->is_certain));
        report->name.buffer.count = 0;
        deadlock_describe(deadlocks, report->trace, row, &report->name);
        COLUMN(report, "text", NULL, AS_TEXT(out_string(&report->name)));
    }
}

/* Those whose holder is known come first, and then the longest. */
static struct ranking rank_blocked(struct report *report, const struct still_blocked *blocked)
{
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < blocked->rows.count; i++) {
        const struct blocked_thread *row = &blocked->rows.items[i];
        ranking_add(report, &ranking, i,
                    (row->holder == NO_INDEX ? 0 : TRACE_MAX_TIME) - row->since);
    }
    return ranking;
}

static const char *note_on(const struct trace *trace)
{
    VEC_EACH (site, &trace->sites) {
        if (site->key.kind == SITE_KERNEL && site->key.address)
            return NULL;
    }
    return "to name the objects and find deadlocks, record kernel calls";
}

void write_still_blocked(struct report *report)
{
    const struct trace *trace = report->trace;
    struct still_blocked blocked = {0};
    report->out->failed |= !still_blocked_find(&blocked, trace, report->analysis);
    TABLE (table, report, "still_blocked", "Still blocked at the end", note_on(trace),
           .ranking = rank_blocked(report, &blocked)) {
        const struct blocked_thread *row = ROW_AT(&blocked.rows, table.index);
        bool is_unknown = row->site == NO_INDEX;
        table.tone = row->is_deadlocked || row->holder_has_ended ? TONE_BAD : TONE_PLAIN;
        COLUMN(report, "thread", "thread", NAME_OF(trace_thread_name, row->thread));
        COLUMN(report, "object", "waits for", NAME_OF(trace_object_name, row->site),
               UNKNOWN_IF(is_unknown));
        COLUMN(report, "call", "call", NAME_OF(trace_operation_name, row->site),
               NULL_IF(is_unknown), .spare = 2);
        COLUMN(report, "holder", "held by", NAME_OF(trace_thread_name, row->holder),
               NULL_IF(row->holder == NO_INDEX),
               .shown = row->has_holder && row->holder == NO_INDEX ? "unknown" : NULL);
        COLUMN(report, "since_ns", "since", AS_INSTANT(row->since));
        COLUMN(report, "blocked_ns", "for", AS_TIME(row->until - row->since), .spare = 1);
        COLUMN(report, "has_timeout", NULL, AS_FLAG(row->timeout == TIMEOUT_LIMITED),
               NULL_IF(row->timeout == TIMEOUT_UNKNOWN));
        COLUMN(report, "deadlocked", NULL, AS_FLAG(row->is_deadlocked));
        COLUMN(report, "holder_ended", NULL, AS_FLAG(row->holder_has_ended));
        COLUMN(report, "summed", NULL, AS_FLAG(row->is_summed));
        COLUMN(report, NULL, "",
               AS_TEXT(row->is_summed                    ? "or asleep, or starved"
                       : row->is_deadlocked              ? "deadlock"
                       : row->holder_has_ended           ? "the holder has ended"
                       : row->timeout == TIMEOUT_LIMITED ? "has a timeout"
                                                         : ""));
    }
    VEC_FREE(&blocked.rows);
}
