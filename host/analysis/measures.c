#include "analysis/measures.h"

#include <math.h>
#include <stdio.h>

#include "analysis/measuring.h"
#include "base/printable.h"

enum {
    FEWEST_INSTANCES = 3
};

const struct measure_kind ram_measure = {
    "ram", "RAM", "static", UNIT_BYTES, "used", .is_constant = true, .needs_elf = true};
const struct measure_kind flash_measure = {"flash",          "Flash", "loaded sections",
                                           UNIT_BYTES,       "used",  .is_constant = true,
                                           .needs_elf = true};

void moments_add(struct moments *moments, double value)
{
    double step = value - moments->mean;
    moments->mean += step / ++moments->count;
    moments->squares += step * (value - moments->mean);
}

/* The factor is a fit to Student's t. */
struct measure measure_of_mean(const struct measure_kind *kind, uint32_t source,
                               struct moments moments)
{
    struct measure row = {.kind = kind, .source = source, .value = moments.mean};
    double freedom = moments.count - 1;
    row.unsure = moments.count < FEWEST_INSTANCES;
    if (!row.unsure)
        row.noise = (3 + 7 / freedom + 40 / (freedom * freedom)) *
                    sqrt(moments.squares / freedom / moments.count);
    return row;
}

const char *measures_take_name(struct measures *measures)
{
    const char *text = out_string(&measures->name);
    uint32_t id = pool_intern(&measures->names, text, strlen(text));
    measures->name.buffer.count = 0;
    measures->failed |= id == NO_INDEX || measures->name.failed;
    return id == NO_INDEX ? "" : pool_bytes(&measures->names, id);
}

static void add_part(struct measures *measures, struct measure *sum, const struct measure *row)
{
    sum->value += row->value;
    sum->count += row->count;
    sum->is_leaf &= row->is_leaf;
    sum->noise = hypot(sum->noise, row->noise);
    if (row->kind == &thread_measure) {
        uint32_t *next = measures->next_namesake.items;
        next[row->source] = next[sum->source];
        next[sum->source] = row->source + 1;
    }
}

uint32_t measure_model(const struct trace *trace, const struct measure *row)
{
    if (!row->kind->has_model)
        return NO_INDEX;
    return row->kind->is_span ? trace->sites.items[row->source].key.model : row->source;
}

void measures_add(struct measures *measures, struct measure row)
{
    const struct trace *trace = measures->trace;
    uint32_t model = measure_model(trace, &row);
    row.stated_model =
        model == NO_INDEX ? "" : trace_text(trace, trace->models.items[model].stated_name);
    row.name = measures_take_name(measures);
    row.model = row.model ? row.model : "";
    row.op = row.op ? row.op : "";
    row.file = row.file ? row.file : "";
    if (row.kind->is_span && !row.count) {
        if (VEC_PUSH(&measures->cut))
            *VEC_LAST(&measures->cut) = row;
        else
            measures->failed = true;
        return;
    }
    uintptr_t key[] = {(uintptr_t)row.kind, (uintptr_t)row.name,
                       *row.model ? (uintptr_t)row.model : 0};
    uint32_t id = pool_intern(&measures->keys, key, sizeof key);
    if (id == NO_INDEX || !VEC_EXTEND(&measures->last_by_key, (size_t)id + 1) ||
        !VEC_RESERVE(&measures->rows, measures->rows.count + 1)) {
        measures->failed = true;
        return;
    }
    uint32_t *last = &measures->last_by_key.items[id];
    if (*last) {
        struct measure *earlier = &measures->rows.items[*last - 1];
        if (row.kind->unit == UNIT_SHARE || row.kind->is_cost) {
            add_part(measures, earlier, &row);
            return;
        }
        row.namesakes = earlier->namesakes + 1;
    }
    measures->rows.items[measures->rows.count++] = row;
    *last = (uint32_t)measures->rows.count;
}

static void add_stated_load(struct measures *measures)
{
    struct moments load = {0};
    VEC_EACH (series, &measures->trace->series) {
        for (size_t i = 0; series->kind == SERIES_CPU_LOAD && i < series->points.count; i++) {
            double percent = series->points.items[i].value;
            if (percent >= 0 && percent <= 100)
                moments_add(&load, percent / 100);
        }
    }
    if (load.count > 0) {
        out_text(&measures->name, "load");
        measures_add(measures, measure_of_mean(&cpu_measure, 0, load));
    }
}

static void add_total(struct measures *measures, const struct measure_kind *kind, const char *name,
                      uint64_t bytes)
{
    if (!bytes)
        return;
    out_text(&measures->name, name);
    measures_add(measures, (struct measure){.kind = kind, .value = (double)bytes});
}

bool measures_make(struct measures *measures, const struct trace *trace, struct analysis *analysis)
{
    *measures = (struct measures){.trace = trace, .analysis = analysis};
    measures->failed = !VEC_EXTEND(&measures->next_namesake, trace->threads.count);
    if (measures->failed)
        return false;
    measure_spans(measures);
    measure_samples(measures);
    if (!trace->has_scheduler)
        measure_thread_estimates(measures);
    if (!trace->has_scheduler || !measure_threads(measures))
        add_stated_load(measures);
    add_total(measures, &ram_measure, "total", trace->memory_map.total.ram);
    add_total(measures, &ram_measure, "outside stacks and heaps", trace->static_ram);
    add_total(measures, &flash_measure, "total", trace->memory_map.total.flash);
    return !measures->failed;
}

void measures_free(struct measures *measures)
{
    VEC_FREE(&measures->rows);
    VEC_FREE(&measures->cut);
    VEC_FREE(&measures->figures);
    VEC_FREE(&measures->next_namesake);
    VEC_FREE(&measures->last_by_key);
    pool_free(&measures->names);
    pool_free(&measures->keys);
    out_free(&measures->name);
}

struct quantity measure_amount(enum measure_unit unit, double value)
{
    if (isnan(value))
        return (struct quantity){"?"};
    if (unit == UNIT_SHARE)
        return units_percent(value);
    int64_t whole = llround(MIN(value, 0x1p62));
    if (unit == UNIT_NS)
        return units_time(whole);
    return unit == UNIT_BYTES ? units_bytes((uint64_t)whole) : units_count((uint64_t)whole);
}

struct quantity measure_change(enum measure_unit unit, double change)
{
    struct quantity size = measure_amount(unit, fabs(change));
    if (*size.text == '<')
        size = measure_amount(unit, 0);
    const char *sign = !strpbrk(size.text, "123456789") ? "" : change > 0 ? "+" : "-";
    struct quantity text;
    snprintf(text.text, sizeof text.text, "%s%.30s", sign, size.text);
    return text;
}

const char *measure_unit_name(enum measure_unit unit)
{
    static const char *const names[] = {"ns", "share", "bytes", "count"};
    return names[unit];
}

void measure_write_meaning(const struct measure_kind *kind, const struct cost_basis *basis,
                           struct out *out)
{
    out_text(out, kind->meaning);
    if (!kind->is_cost || !basis->period)
        return;
    if (kind != &event_measure) {
        out_text(out, ", in ");
        out_printable(out, basis->event);
    }
    out_printf(out, " per %s", period_name(basis->period));
}

void measure_name(const struct measure *measure, struct out *out)
{
    out_printf(out, "%s%s%s", measure->model, *measure->model ? "/" : "", measure->name);
}
