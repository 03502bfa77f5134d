/* Inferences, and each model's layers in the order of its graph. */
#include "report/spans.h"

enum {
    LAYERS_SHOWN = 64
};

static const struct site_figures *figures_of(const struct report *report, uint32_t site)
{
    static const struct site_figures none;
    return site == NO_INDEX ? &none : &report->analysis->sites.rows.items[site];
}

static const char *operator_of(const struct trace *trace, const struct model_layer *layer)
{
    return trace_text(trace, trace->sites.items[layer->site].key.name);
}

static void write_inferences(struct report *report)
{
    static const struct column columns[] = {{"model", COLUMN_NAME, 0}, SPAN_COLUMNS, {0}};
    struct table table = {.report = report, .columns = columns};
    VEC_EACH (model, &report->analysis->models.rows) {
        if (model->inference == NO_INDEX)
            continue;
        const struct site_figures *row = figures_of(report, model->inference);
        table_name(&table, trace_site_name, model->inference);
        table_span_figures(&table, row, share_of(row->cpu, report_capacity(report)),
                           &row->each_wall);
    }
    table_end(&table, "Inferences", "min to max: wall time of each");
}

static void write_layers(struct report *report, uint32_t index)
{
    static const struct column columns[] = {
        {.title = "#"}, {"operator", COLUMN_NAME, 0}, SPAN_COLUMNS, {0}};
    const struct model_figures *model = &report->analysis->models.rows.items[index];
    struct table table = {.report = report, .columns = columns};
    struct ranking layers = {0};
    for (uint32_t i = 0; i < model->layers.count; i++)
        ranking_add(report, &layers, i, figures_of(report, model->layers.items[i].site)->self);
    table_cut(&table, &layers, LAYERS_SHOWN);
    VEC_EACH (rank, &layers.rows)
        rank->weight = 0;
    ranking_sort(&layers);

    struct out text = {0};
    VEC_EACH (rank, &layers.rows) {
        const struct model_layer *layer = &model->layers.items[rank->index];
        const struct site_figures *row = figures_of(report, layer->site);
        text.buffer.count = 0;
        if (VEC_LAST(&model->layers)->subgraph)
            out_printf(&text, "%u:", (unsigned)layer->subgraph);
        out_u64(&text, layer->index);
        table_text(&table, out_string(&text));
        table_text(&table, operator_of(report->trace, layer));
        table_span_figures(&table, row, share_of(row->self, (double)model->layers_self),
                           &row->each_cpu);
    }
    text.buffer.count = 0;
    out_text(&text, "Layers");
    if (report->trace->models.count > 1 || report->trace->models.items[index].name)
        out_printf(&text, " of %s", report_name(report, trace_model_name, index));
    table_end(&table, out_string(&text), "share: of all layers; min to max: cpu time of each");
    out_free(&text);
    VEC_FREE(&layers.rows);
}

static void write_text(struct report *report)
{
    write_inferences(report);
    for (uint32_t i = 0; i < report->trace->models.count; i++)
        write_layers(report, i);
}

static void json_layer(struct report *report, struct json *json, const struct model_layer *layer)
{
    json_begin_object(json, NULL);
    json_uint(json, "subgraph", layer->subgraph);
    json_uint(json, "index", layer->index);
    json_string(json, "op", operator_of(report->trace, layer));
    json_span_figures(json, figures_of(report, layer->site));
    json_null(json, "macs");
    json_end_object(json);
}

static void write_json(struct report *report, struct json *json)
{
    const struct trace *trace = report->trace;
    json_begin_array(json, "models");
    for (uint32_t i = 0; i < trace->models.count; i++) {
        const struct model_figures *model = &report->analysis->models.rows.items[i];
        if (model->inference == NO_INDEX && !model->layers.count)
            continue;
        text_id runtime = trace->models.items[i].runtime;
        json_begin_object(json, NULL);
        json_string(json, "name", report_name(report, trace_model_name, i));
        json_string(json, "runtime", runtime ? trace_text(trace, runtime) : NULL);
        json_uint(json, "inferences", figures_of(report, model->inference)->count);
        json_span_figures(json, figures_of(report, model->inference));
        json_begin_array(json, "layers");
        VEC_EACH (layer, &model->layers)
            json_layer(report, json, layer);
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

const struct report_section models_section = {"models", write_text, write_json};
