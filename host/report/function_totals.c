/* Functions that the target totalled itself. */
#include "report/spans.h"

static struct ranking rank_functions(struct report *report)
{
    struct ranking sites = {0};
    for (uint32_t i = 0; i < report->trace->sites.count; i++) {
        const struct trace_function_total *total = &report->analysis->sites.rows.items[i].on_target;
        if (total->calls)
            ranking_add(report, &sites, i, total->self);
    }
    return sites;
}

static void write_text(struct report *report)
{
    static const struct column columns[] = {{"function", COLUMN_NAME, 0},
                                            {.title = "count"},
                                            {.title = "cpu"},
                                            {.title = "self"},
                                            SHARE_COLUMNS("share"),
                                            {.title = "mean cpu"},
                                            {0}};
    struct table table = {.report = report, .columns = columns};
    struct ranking sites = rank_functions(report);
    double all = 0;
    VEC_EACH (rank, &sites.rows)
        all += (double)rank->weight;
    table_cut(&table, &sites, USUAL_ROWS);
    VEC_EACH (rank, &sites.rows) {
        const struct trace_function_total *total =
            &report->analysis->sites.rows.items[rank->index].on_target;
        table_name(&table, trace_site_name, rank->index);
        table_count(&table, total->calls);
        table_time(&table, total->cpu);
        table_time(&table, total->self);
        table_share(&table, share_of(total->self, all));
        table_time(&table, (int64_t)((uint64_t)total->cpu / total->calls));
    }
    table_end(&table, "Function totals", "kept on the target since boot; share: of all self time");
    VEC_FREE(&sites.rows);
}

static void write_json(struct report *report, struct json *json)
{
    struct ranking sites = rank_functions(report);
    ranking_sort(&sites);
    json_begin_array(json, "function_totals");
    VEC_EACH (rank, &sites.rows) {
        const struct trace_function_total *total =
            &report->analysis->sites.rows.items[rank->index].on_target;
        json_begin_object(json, NULL);
        json_string(json, "name", report_name(report, trace_site_name, rank->index));
        json_uint(json, "count", total->calls);
        json_int(json, "cpu_ns", total->cpu);
        json_int(json, "self_ns", total->self);
        json_source(json, report->trace, rank->index);
        json_end_object(json);
    }
    json_end_array(json);
    VEC_FREE(&sites.rows);
}

const struct report_section function_totals_section = {"function_totals", write_text, write_json};
