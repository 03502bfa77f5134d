/* What threads blocked on, and where a less urgent thread was the cause. */
#include "report/table.h"

static void write_object(const struct trace *trace, uint32_t site, struct out *out)
{
    trace_address_name(trace, trace->sites.items[site].key.address, out);
}

static const char *operation_of(const struct trace *trace, uint32_t site)
{
    return trace_text(trace, trace->sites.items[site].key.name);
}

static struct ranking rank_waits(struct report *report)
{
    struct ranking sites = {0};
    for (uint32_t i = 0; i < report->trace->sites.count; i++) {
        const struct wait_figures *waits = &report->analysis->threads.waits.items[i];
        if (waits->each.values.count)
            ranking_add(report, &sites, i, waits->total);
    }
    return sites;
}

/* The unbounded kind first. */
static struct ranking rank_inversions(struct report *report)
{
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < report->analysis->inversions.rows.count; i++) {
        const struct inversion *row = &report->analysis->inversions.rows.items[i];
        ranking_add(report, &ranking, i,
                    row->worst - (row->key.intruder == NO_INDEX ? TRACE_MAX_TIME : 0));
    }
    return ranking;
}

static void write_waits(struct report *report)
{
    static const struct column columns[] = {{"object", COLUMN_NAME, 0},
                                            {"call", COLUMN_NAME, 0},
                                            {.title = "waits"},
                                            {.title = "blocked"},
                                            DISTRIBUTION_COLUMNS,
                                            {"worst in", COLUMN_NAME, 3},
                                            {0}};
    struct table table = {.report = report, .columns = columns};
    struct ranking sites = rank_waits(report);
    table_cut(&table, &sites, USUAL_ROWS);
    VEC_EACH (rank, &sites.rows) {
        const struct wait_figures *waits = &report->analysis->threads.waits.items[rank->index];
        table_name(&table, write_object, rank->index);
        table_text(&table, operation_of(report->trace, rank->index));
        table_count(&table, waits->each.values.count);
        table_time(&table, waits->total);
        table_distribution(&table, &waits->each);
        table_name(&table, trace_thread_name, waits->worst_thread);
    }
    table_end(&table, "Blocking", "min to max: each wait");
    VEC_FREE(&sites.rows);
}

static void write_inversions(struct report *report)
{
    static const struct column columns[] = {
        {"kind", COLUMN_TEXT, 1},       {"thread", COLUMN_NAME, 0},
        {"waits for", COLUMN_NAME, 0},  {"held by", COLUMN_NAME, 0},
        {"delayed by", COLUMN_NAME, 0}, {"count", COLUMN_NUMBER, 3},
        {"blocked", COLUMN_NUMBER, 4},  {.title = "max"},
        {"worst at", COLUMN_NUMBER, 2}, {0}};
    struct table table = {.report = report, .columns = columns};
    struct ranking inversions = rank_inversions(report);
    table_cut(&table, &inversions, USUAL_ROWS);
    VEC_EACH (rank, &inversions.rows) {
        const struct inversion *row = &report->analysis->inversions.rows.items[rank->index];
        bool bounded = row->key.intruder == NO_INDEX;
        table.tone = bounded ? TONE_PLAIN : TONE_BAD;
        table_text(&table, bounded ? "bounded" : "unbounded");
        table_name(&table, trace_thread_name, row->key.waiter);
        table_name(&table, write_object, row->key.site);
        table_name(&table, trace_thread_name, row->key.holder);
        table_text(&table,
                   bounded ? "" : report_name(report, trace_thread_name, row->key.intruder));
        table_count(&table, row->count);
        table_time(&table, row->blocked);
        table_time(&table, row->worst);
        table_text(&table, units_instant(row->worst_at).text);
    }
    table_end(&table, "Priority inversions", "waits for a lock that a less urgent thread holds");
    VEC_FREE(&inversions.rows);
}

static void write_text(struct report *report)
{
    write_waits(report);
    write_inversions(report);
}

static void json_object_and_call(struct report *report, struct json *json, uint32_t site)
{
    json_string(json, "object", report_name(report, write_object, site));
    json_string(json, "call", operation_of(report->trace, site));
}

static void json_thread(struct report *report, struct json *json, const char *key, uint32_t thread)
{
    json_string(json, key,
                thread == NO_INDEX ? NULL : report_name(report, trace_thread_name, thread));
}

static void json_waits(struct report *report, struct json *json)
{
    struct ranking sites = rank_waits(report);
    ranking_sort(&sites);
    json_begin_array(json, "blocking");
    VEC_EACH (rank, &sites.rows) {
        const struct wait_figures *waits = &report->analysis->threads.waits.items[rank->index];
        json_begin_object(json, NULL);
        json_object_and_call(report, json, rank->index);
        json_uint(json, "count", waits->each.values.count);
        json_int(json, "blocked_ns", waits->total);
        json_distribution(json, "wait", &waits->each);
        json_thread(report, json, "worst_thread", waits->worst_thread);
        json_end_object(json);
    }
    json_end_array(json);
    VEC_FREE(&sites.rows);
}

static void json_inversions(struct report *report, struct json *json)
{
    struct ranking inversions = rank_inversions(report);
    ranking_sort(&inversions);
    json_begin_array(json, "priority_inversions");
    VEC_EACH (rank, &inversions.rows) {
        const struct inversion *row = &report->analysis->inversions.rows.items[rank->index];
        json_begin_object(json, NULL);
        json_string(json, "kind", row->key.intruder == NO_INDEX ? "bounded" : "unbounded");
        json_thread(report, json, "thread", row->key.waiter);
        json_object_and_call(report, json, row->key.site);
        json_thread(report, json, "holder", row->key.holder);
        json_thread(report, json, "delayed_by", row->key.intruder);
        json_uint(json, "count", row->count);
        json_int(json, "blocked_ns", row->blocked);
        json_int(json, "delayed_ns", row->intruded);
        json_int(json, "max_ns", row->worst);
        json_int(json, "worst_at_ns", row->worst_at);
        json_end_object(json);
    }
    json_end_array(json);
    VEC_FREE(&inversions.rows);
}

static void write_json(struct report *report, struct json *json)
{
    json_waits(report, json);
    json_inversions(report, json);
}

const struct report_section blocking_section = {"blocking", write_text, write_json};
