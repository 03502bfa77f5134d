/* The call trees of samples, and one function with its callers, callees and lines. */
#include "analysis/sample_tree.h"
#include "report/costs.h"
#include "report/profile.h"

enum {
    SMALLEST_PART = 100, /* the text leaves out a branch that is less than this part of all */
    DEEPEST_INDENT = 40,
};

struct tree_view {
    struct call_tree tree;
    VEC(unsigned) depths; /* by node; the one root has 0 */
};

static uint32_t next_node(struct tree_view *view, uint32_t node)
{
    node = call_tree_next(&view->tree, node);
    if (node != NO_INDEX)
        view->depths.items[node] = view->depths.items[view->tree.nodes.items[node].parent] + 1;
    return node;
}

/* Gives the first node below the root. */
static uint32_t open_tree(struct tree_view *view, struct report *report, bool upward)
{
    *view = (struct tree_view){.tree.filter = report->analysis->filter};
    uint32_t root;
    bool ready = sample_tree_add(&view->tree, report->trace, (struct tree_shape){upward, true});
    call_tree_sum(&view->tree);
    ready = ready && call_tree_sort(&view->tree, &root) &&
            VEC_EXTEND(&view->depths, view->tree.nodes.count);
    report->out->failed |= !ready;
    return ready && root != NO_INDEX ? next_node(view, root) : NO_INDEX;
}

static void close_tree(struct tree_view *view)
{
    call_tree_free(&view->tree);
    VEC_FREE(&view->depths);
}

static void write_tree(struct report *report, bool upward)
{
    static const struct column columns[] = {{"total", COLUMN_NUMBER, 2},
                                            SHARE_COLUMNS("share"),
                                            {.title = "self"},
                                            {"function", COLUMN_TEXT, 0},
                                            {0}};
    struct table table = {.report = report, .columns = columns};
    struct tree_view view;
    for (uint32_t at = open_tree(&view, report, upward); at != NO_INDEX;
         at = next_node(&view, at)) {
        const struct call_node *node = &view.tree.nodes.items[at];
        double share = share_of_samples(report, node->total_cpu);
        unsigned depth = view.depths.items[at] - 1;
        if (!report->style->all && share * SMALLEST_PART < 1) {
            table.rows_cut++;
            continue;
        }
        table_amount(&table, node->total_cpu);
        table_share(&table, share);
        table_text(&table, node->self && !upward
                               ? units_percent(share_of_samples(report, node->self)).text
                               : "");
        report->name.buffer.count = 0;
        out_printf(&report->name, "%*s", (int)MIN(depth, DEEPEST_INDENT), "");
        if (depth > DEEPEST_INDENT)
            out_printf(&report->name, "(%u) ", depth);
        trace_site_name(report->trace, node->site, &report->name);
        table_text(&table, out_string(&report->name));
    }
    table_end(&table, upward ? "Bottom-up" : "Top-down",
              upward ? "under each function, its callers" : "under each function, its callees");
    close_tree(&view);
}

static void json_tree(struct report *report, struct json *json, bool upward)
{
    struct tree_view view;
    json_begin_array(json, upward ? "bottom_up" : "top_down");
    for (uint32_t at = open_tree(&view, report, upward); at != NO_INDEX;
         at = next_node(&view, at)) {
        const struct call_node *node = &view.tree.nodes.items[at];
        json_begin_object(json, NULL);
        json_uint(json, "depth", view.depths.items[at] - 1);
        function_costs.json_labels(report, json, node->site);
        json_int(json, "total", node->total_cpu);
        if (!upward)
            json_int(json, "self", node->self);
        json_end_object(json);
    }
    json_end_array(json);
    close_tree(&view);
}

/* In the order of the source. */
static struct ranking rank_lines(struct report *report, uint32_t site)
{
    const struct source_costs *lines = &report->analysis->samples.lines;
    struct ranking ranking = {0};
    for (uint32_t row = 0; row < lines->places.count; row++) {
        const struct source_place *place = &lines->places.items[row];
        if (place->site == site && lines->costs.rows.items[row].total_samples)
            ranking_add(report, &ranking, row,
                        -(int64_t)(map_pair(place->file, place->line) & INT64_MAX));
    }
    ranking_sort(&ranking);
    return ranking;
}

/* Writes text when `json` is NULL. */
static void write_function(struct report *report, struct json *json, uint32_t site)
{
    const struct sample_analysis *samples = &report->analysis->samples;
    struct neighbours neighbours = {0};
    report->out->failed |= !samples_find_neighbours(&neighbours, samples, report->trace, site);
    struct {
        const char *heading, *key;
        const struct cost_kind *kind;
        const struct costs *costs;
        struct ranking rows;
    } parts[] = {
        {"Callers", "callers", &function_costs, &neighbours.callers,
         rank_costs(report, &neighbours.callers, BY_TOTAL)},
        {"Callees", "callees", &function_costs, &neighbours.callees,
         rank_costs(report, &neighbours.callees, BY_TOTAL)},
        {"Lines", "lines", &line_costs, &samples->lines.costs, rank_lines(report, site)},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct table table = {.report = report};
        if (!json && parts[i].kind != &line_costs)
            table_cut(&table, &parts[i].rows, USUAL_ROWS);
        if (json)
            json_costs(report, json, parts[i].key, parts[i].kind, parts[i].costs, &parts[i].rows);
        else
            write_costs(&table, parts[i].kind, parts[i].costs, &parts[i].rows, BY_TOTAL,
                        parts[i].heading);
    }
    neighbours_free(&neighbours);
}

void focus_write_text(const struct trace *trace, const struct analysis *analysis,
                      struct focus focus, const struct report_style *style, struct out *out)
{
    struct report report = {.trace = trace, .analysis = analysis, .style = style, .out = out};
    health_section.write_text(&report);
    if (focus.top_down)
        write_tree(&report, false);
    if (focus.bottom_up)
        write_tree(&report, true);
    if (focus.site != NO_INDEX) {
        struct ranking itself = {0};
        ranking_add(&report, &itself, focus.site, 0);
        write_costs(&(struct table){.report = &report}, &function_costs, &analysis->samples.sites,
                    &itself, BY_TOTAL, "Function");
        write_function(&report, NULL, focus.site);
    }
    report_end(&report);
}

void focus_write_json(const struct trace *trace, const struct analysis *analysis,
                      struct focus focus, struct json *json)
{
    struct report report = {.trace = trace, .analysis = analysis, .out = json->out};
    if (focus.top_down)
        json_tree(&report, json, false);
    if (focus.bottom_up)
        json_tree(&report, json, true);
    if (focus.site != NO_INDEX) {
        json_begin_object(json, "function");
        function_costs.json_labels(&report, json, focus.site);
        json_cost(json, &analysis->samples.sites.rows.items[focus.site]);
        write_function(&report, json, focus.site);
        json_end_object(json);
    }
    report_end(&report);
}
