/* What a model leaves to an NPU, and what stays on the CPU. docs/json.md describes the keys. */
#include "model/npu.h"
#include "report/models.h"

enum {
    SOURCES_SHOWN = 64,
    STREAMS_DESCRIBED = 6
};

/* In the text, 0 is blank. */
static void write_work(struct report *report, const struct npu_work *work)
{
    COLUMN(report, "macs", "MACs", AS_COUNT(work->macs), BLANK_IF(!work->macs), .trails = true);
    COLUMN(report, "weight_traffic_bytes", "weight traffic", AS_BYTES(work->weight_traffic),
           BLANK_IF(!work->weight_traffic));
    COLUMN(report, "dma_bytes", "copied", AS_BYTES(work->dma_bytes), BLANK_IF(!work->dma_bytes),
           .spare = 2);
    COLUMN(report, "constant_traffic_bytes", NULL, AS_BYTES(work->constant_traffic));
}

static void write_total(struct report *report, const struct npu_work *work,
                        const struct npu_totals *totals)
{
    COLUMN(report, "count", "count", AS_COUNT(work->operations));
    write_work(report, work);
    COLUMN(report, NULL, "share", AS_SHARE(share_of(work->macs, (double)totals->all.macs)),
           NULL_IF(!work->macs), .trails = true);
}

static void write_kinds(struct report *report, const struct npu_totals *totals, const char *heading)
{
    struct ranking kinds = {0};
    for (enum npu_kind kind = 0; kind < NPU_KIND_COUNT; kind++) {
        if (totals->kinds[kind].operations)
            ranking_add(report, &kinds, kind, totals->kinds[kind].macs);
    }
    TABLE (table, report, "kinds", heading, "share: of the NPU's MACs", .ranking = kinds) {
        COLUMN(report, "kind", "operation", AS_TEXT(npu_kind_name(table.index)));
        write_total(report, &totals->kinds[table.index], totals);
    }
}

static void write_sources(struct report *report, const struct model *model,
                          const struct npu_totals *totals, const char *heading)
{
    struct ranking sources = {0};
    for (uint32_t i = 0; i < totals->sources.count; i++)
        ranking_add(report, &sources, i, totals->sources.items[i].macs);
    TABLE (table, report, "sources", heading, "the layers that Vela was given",
           .viewer_type = "NpuSource", .ranking = sources, .rows_shown = SOURCES_SHOWN,
           .keeps_order = true) {
        const struct npu_source *source = ROW_AT(&model->npu->sources, table.index);
        COLUMN(report, "number", "#", AS_ID(source->number));
        COLUMN(report, "op", "operator", AS_NAME(model_text(model, source->name)));
        COLUMN(report, "output", "output", AS_TEXT(model_text(model, source->output)), .spare = 1);
        write_total(report, ROW_AT(&totals->sources, table.index), totals);
    }
}

/* A transfer has a memory in place of a feature map. */
static const char *describe_end(struct report *report, const struct npu_map *map,
                                const struct npu_area *area)
{
    report->name.buffer.count = 0;
    if (!map->type)
        return npu_memory_name(area->memory);
    out_printf(&report->name, "%s %ux%ux%u", map->type, (unsigned)map->height, (unsigned)map->width,
               (unsigned)map->depth);
    return out_string(&report->name);
}

static const char *describe_kernel(struct report *report, const struct npu_operation *operation)
{
    const struct npu_window *rows = &operation->rows;
    const struct npu_window *columns = &operation->columns;
    struct out *text = &report->name;
    text->buffer.count = 0;
    if (rows->size)
        out_printf(text, "%ux%u", (unsigned)rows->size, (unsigned)columns->size);
    if (rows->stride * columns->stride > 1)
        out_printf(text, " s%ux%u", (unsigned)rows->stride, (unsigned)columns->stride);
    if (rows->dilation * columns->dilation > 1)
        out_printf(text, " d%ux%u", (unsigned)rows->dilation, (unsigned)columns->dilation);
    return out_string(text);
}

static void write_numbers(struct report *report, const char *key, const uint32_t *numbers,
                          size_t count)
{
    TABLE (table, report, key, .shape = SHAPE_VALUES, .count = count)
        COLUMN(report, "", NULL, AS_ID(numbers[table.index]));
}

static void write_map(struct report *report, const char *key, const struct npu_map *map)
{
    TABLE (table, report, key, .shape = SHAPE_OPTIONAL, .viewer_type = "NpuMap",
           .count = map->type != NULL) {
        COLUMN(report, "type", NULL, AS_TEXT(map->type));
        write_numbers(report, "shape", (uint32_t[]){map->height, map->width, map->depth}, 3);
    }
}

static void write_geometry(struct report *report, const struct npu_operation *operation)
{
    const struct npu_window *rows = &operation->rows;
    const struct npu_window *columns = &operation->columns;
    write_map(report, "input", &operation->input);
    write_map(report, "output", &operation->output);
    TABLE (table, report, "kernel", .shape = SHAPE_OPTIONAL, .count = rows->size > 0) {
        write_numbers(report, "size", (uint32_t[]){rows->size, columns->size}, 2);
        write_numbers(report, "stride", (uint32_t[]){rows->stride, columns->stride}, 2);
        write_numbers(report, "dilation", (uint32_t[]){rows->dilation, columns->dilation}, 2);
    }
    TABLE (table, report, "areas", .viewer_type = "NpuArea", .count = NPU_ROLE_COUNT) {
        const struct npu_area *area = &operation->areas[table.index];
        if (!area->bytes && !report->is_blank)
            continue;
        COLUMN(report, "role", NULL, AS_TEXT(npu_role_name(table.index)));
        COLUMN(report, "memory", NULL, AS_TEXT(npu_memory_name(area->memory)));
        COLUMN(report, "offset", NULL, AS_ID(area->offset));
        COLUMN(report, "bytes", NULL, AS_BYTES(area->bytes));
    }
}

struct row {
    const struct npu_operation *operation;
    uint32_t op;
};

static void write_operation(struct report *report, const struct model_profile *profile,
                            struct row row)
{
    const struct npu_operation *operation = row.operation;
    uint32_t layer = profile_layer_of(profile, row.op);
    const struct npu *npu = profile->model ? profile->model->npu : NULL;
    COLUMN(report, "layer", NULL, AS_ID(layer));
    report->name.buffer.count = 0;
    if (npu && npu->streams.count > 1 && layer != NO_INDEX)
        profile_layer_number(profile, layer, &report->name);
    COLUMN(report, NULL, "layer", AS_NUMERAL(out_string(&report->name)), .spare = 3);
    COLUMN(report, "offset", NULL, AS_ID(operation->offset));
    COLUMN(report, "source", NULL, AS_INDEX(operation->source - 1));
    if (npu && operation->source)
        COLUMN(report, NULL, "source", AS_ID(npu->sources.items[operation->source - 1].number));
    else
        COLUMN(report, NULL, "source", AS_NUMERAL(""));
    COLUMN(report, "kind", "operation", AS_TEXT(npu_kind_name(operation->kind)));
    COLUMN(report, NULL, "input",
           AS_TEXT(describe_end(report, &operation->input, &operation->areas[NPU_INPUT])),
           .spare = 5);
    COLUMN(report, NULL, "output",
           AS_TEXT(describe_end(report, &operation->output, &operation->areas[NPU_OUTPUT])));
    COLUMN(report, NULL, "kernel", AS_TEXT(describe_kernel(report, operation)), .spare = 1);
    write_geometry(report, operation);
    COLUMN(report, "weight_bytes", "weights", AS_BYTES(operation->weight_bytes),
           BLANK_IF(!operation->weight_bytes), .spare = 4);
    write_work(report, &operation->work);
}

/* A long table keeps those with the most MACs. */
static void write_operations(struct report *report, const struct model_profile *profile,
                             const struct npu *npu, const char *heading)
{
    static const struct npu_operation blank;
    VEC(struct row) rows = {0};
    struct ranking ranking = {0};
    report->out->failed |= !VEC_RESERVE(&rows, npu->operations);
    VEC_EACH (stream, &npu->streams) {
        for (size_t i = 0; rows.items && i < stream->decoded.operations.count; i++) {
            const struct npu_operation *operation = &stream->decoded.operations.items[i];
            ranking_add(report, &ranking, (uint32_t)rows.count, operation->work.macs);
            rows.items[rows.count++] = (struct row){operation, stream->op};
        }
    }
    TABLE (table, report, "operations", heading, "s: stride, d: dilation",
           .viewer_type = "NpuOperation", .ranking = ranking, .keeps_order = true) {
        COLUMN(report, NULL, "#", AS_ID(table.index));
        write_operation(report, profile,
                        table.index < rows.count ? rows.items[table.index]
                                                 : (struct row){&blank, NO_INDEX});
    }
    VEC_FREE(&rows);
}

static void write_streams(struct report *report, const struct model_profile *profile,
                          const struct model *model)
{
    TABLE (table, report, "streams", .viewer_type = "NpuStream",
           .count = model->npu->streams.count) {
        const struct npu_stream *stream = ROW_AT(&model->npu->streams, table.index);
        COLUMN(report, "layer", NULL, AS_ID(profile_layer_of(profile, stream->op)));
        COLUMN(report, "npu", NULL, AS_TEXT(stream->decoded.npu), NULL_IF(!*stream->decoded.npu));
        COLUMN(report, "bytes", NULL, AS_KNOWN(stream->bytes.count));
        COLUMN(report, "problem", NULL, AS_TEXT(model_text(model, stream->problem)),
               NULL_IF(!stream->problem));
        COLUMN(report, "count", NULL, AS_COUNT(stream->work.operations));
        write_work(report, &stream->work);
    }
}

static void write_decoded(struct report *report, const struct model_profile *profile)
{
    const struct model *model = npu_model_or_blank(profile->model);
    const struct npu_totals *totals = &profile->npu.totals;
    COLUMN(report, "is_whole", NULL, AS_FLAG(totals->is_whole));
    COLUMN(report, "count", NULL, AS_COUNT(totals->all.operations));
    write_work(report, &totals->all);
    COLUMN(report, "fast_memory_bytes", NULL, AS_BYTES(totals->fast_bytes));
    COLUMN(report, "database", NULL, AS_NAME(model_text(model, model->npu->database)),
           NULL_IF(!model->npu->database));
    write_streams(report, profile, model);
    write_kinds(report, totals, NULL);
    write_sources(report, model, totals, NULL);
    write_operations(report, profile, model->npu, NULL);
}

void write_npu_members(struct report *report, const struct model_profile *profile)
{
    const struct profile_npu *npu = &profile->npu;
    TABLE (table, report, "npu", .shape = SHAPE_OPTIONAL, .viewer_type = "Npu",
           .count = npu->layers > 0) {
        write_numbers(report, "cpu_layers",
                      npu->cpu_layers.count ? npu->cpu_layers.items : (uint32_t[]){0},
                      npu->cpu_layers.count);
        COLUMN(report, "cpu_share", NULL, AS_KNOWN_REAL(npu->cpu_share));
        write_decoded(report, profile);
    }
}

void write_npu_table(struct report *report, const struct model_profile *profile,
                     enum npu_table which, const char *heading)
{
    if (!profile->model || !profile->model->npu)
        return;
    if (which == NPU_TABLE_KINDS)
        write_kinds(report, &profile->npu.totals, heading);
    else if (which == NPU_TABLE_SOURCES)
        write_sources(report, profile->model, &profile->npu.totals, heading);
    else
        write_operations(report, profile, profile->model->npu, heading);
}

void describe_npu(const struct model_profile *profile, struct out *text)
{
    const struct profile_npu *npu = &profile->npu;
    const struct npu_work *all = &npu->totals.all;
    const struct npu *streams = profile->model ? profile->model->npu : NULL;
    const char *name = streams ? streams->streams.items->decoded.npu : "";
    if (!npu->layers)
        return;
    out_printf(text, "%s: %s", *name ? name : "NPU", units_counted(npu->layers, "layer").text);
    if (npu->totals.is_whole)
        out_printf(text, " with %s, %s of weight traffic, %s read from the model's constants",
                   units_counted((uint64_t)all->operations, "operation").text,
                   units_bytes((uint64_t)all->weight_traffic).text,
                   units_bytes((uint64_t)all->constant_traffic).text);
    if (npu->totals.fast_bytes)
        out_printf(text, ". It needs %s of fast memory beside the arena",
                   units_bytes((uint64_t)npu->totals.fast_bytes).text);
}

void describe_cpu_part(const struct model_profile *profile, struct out *text)
{
    const struct profile_npu *npu = &profile->npu;
    if (!npu->layers || (!npu->cpu_layers.count && !profile->model))
        return;
    out_printf(text, "CPU: %s",
               npu->cpu_layers.count ? units_counted(npu->cpu_layers.count, "layer").text
                                     : "no layer");
    if (npu->cpu_layers.count && !isnan(npu->cpu_share))
        out_printf(text, ", with %s of the layers' time", units_percent(npu->cpu_share).text);
}

void describe_npu_problems(const struct model_profile *profile, struct out *text)
{
    size_t count = 0;
    if (!profile->model || !profile->model->npu)
        return;
    VEC_EACH (stream, &profile->model->npu->streams) {
        if (!stream->problem || ++count > STREAMS_DESCRIBED)
            continue;
        out_text(text, count > 1 ? " Layer " : "Layer ");
        profile_layer_number(profile, profile_layer_of(profile, stream->op), text);
        if (stream->work.operations)
            out_printf(text, " is decoded only for %s",
                       units_counted((uint64_t)stream->work.operations, "operation").text);
        else
            out_text(text, " is not decoded");
        out_printf(text, ": %s.", model_text(profile->model, stream->problem));
    }
    if (count > STREAMS_DESCRIBED)
        out_printf(text, " Nor are %zu more.", count - STREAMS_DESCRIBED);
}
