#include "analysis/pairing.h"

enum {
    MAX_ALIGNMENT_CELLS = 4000000 /* larger models are paired by name */
};

struct layers {
    size_t first, count;
};

static void pair(struct pairing *pairing, size_t before, size_t after)
{
    pairing->partners.items[after] = (uint32_t)before + 1;
    pairing->taken.items[before] = true;
}

/* Those of the model whose first layer is row `first`. */
static struct layers layers_at(const struct measures *measures, size_t first)
{
    const struct measure *rows = measures->rows.items;
    size_t end = first;
    while (end < measures->rows.count && rows[end].kind == MEASURE_LAYER &&
           rows[end].model == rows[first].model)
        end++;
    return (struct layers){first, end - first};
}

static uint32_t fingerprint_of(const struct measures *measures, size_t layer)
{
    const struct trace *trace = measures->trace;
    uint32_t model = trace->sites.items[measures->rows.items[layer].source].key.model;
    return trace->models.items[model].fingerprint;
}

/* One more pair outweighs all likeness in time, which only settles ties. */
static double pair_score(const struct measure *a, const struct measure *b, size_t layers)
{
    if (strcmp(a->op, b->op) != 0)
        return -1;
    return (double)layers + (MIN(a->value, b->value) + 1) / (MAX(a->value, b->value) + 1);
}

/* The longest common subsequence of the operators. */
static bool align(struct pairing *pairing, struct layers before, struct layers after)
{
    size_t width = after.count + 1;
    if (before.count + 1 > MAX_ALIGNMENT_CELLS / width)
        return true;
    double *best = calloc((before.count + 1) * width, sizeof *best);
    if (!best)
        return false;
    const struct measure *a = &pairing->before->rows.items[before.first];
    const struct measure *b = &pairing->after->rows.items[after.first];
    for (size_t i = before.count; i-- > 0;) {
        for (size_t j = after.count; j-- > 0;) {
            double *cell = &best[i * width + j];
            double paired = cell[width + 1] + pair_score(&a[i], &b[j], width);
            *cell = MAX(paired, MAX(cell[1], cell[width]));
        }
    }
    for (size_t i = 0, j = 0; i < before.count && j < after.count;) {
        const double *cell = &best[i * width + j];
        if (*cell == cell[width])
            i++;
        else if (*cell == cell[1])
            j++;
        else
            pair(pairing, before.first + i++, after.first + j++);
    }
    memset(&pairing->aligned.items[after.first], true, after.count * sizeof(bool));
    free(best);
    return true;
}

/* Each layer is then where it was, even if other branches ran. */
static bool has_same_graph(const struct pairing *pairing, size_t before, size_t after)
{
    uint32_t fingerprint = fingerprint_of(pairing->before, before);
    return fingerprint && fingerprint == fingerprint_of(pairing->after, after);
}

static bool pair_layers(struct pairing *pairing)
{
    size_t settled = 0; /* models mostly come in the same order, so these need no second look */
    for (struct layers after = layers_at(pairing->after, 0); after.count;
         after = layers_at(pairing->after, after.first + after.count)) {
        const char *model = pairing->after->rows.items[after.first].model;
        struct layers before = layers_at(pairing->before, settled);
        while (before.count && !pairing->one_model &&
               (pairing->taken.items[before.first] ||
                strcmp(pairing->before->rows.items[before.first].model, model) != 0))
            before = layers_at(pairing->before, before.first + before.count);
        if (before.count && !has_same_graph(pairing, before.first, after.first) &&
            !align(pairing, before, after))
            return false;
        if (before.count && before.first == settled && !pairing->one_model)
            settled += before.count;
    }
    return true;
}

void pairing_write_key(const struct pairing *pairing, const struct measure *row, struct out *key)
{
    bool is_model = row->kind == MEASURE_INFERENCE || row->kind == MEASURE_ARENA;
    key->buffer.count = 0;
    out_printf(key, "%d %s/%s", row->kind, pairing->one_model ? "" : row->model,
               pairing->one_model && is_model ? "" : row->name);
}

/* Rows with one key pair up in their order. */
static bool pair_by_name(struct pairing *pairing, bool by_file)
{
    struct pool keys = {0};
    VEC(uint32_t) first = {0}; /* by key: 1 + an earlier row that is free, or 0 */
    VEC(uint32_t) next = {0};  /* the same, by such a row */
    struct out key = {0};
    bool done = VEC_EXTEND(&next, pairing->before->rows.count);
    for (uint32_t i = (uint32_t)next.count; done && i-- > 0;) {
        const struct measure *row = &pairing->before->rows.items[i];
        if (pairing->taken.items[i] || (by_file && !*row->file))
            continue;
        pairing_write_key(pairing, row, &key);
        out_printf(&key, "\n%s", by_file ? row->file : "");
        uint32_t id = pool_intern(&keys, key.buffer.items, key.buffer.count);
        done = id != NO_INDEX && VEC_EXTEND(&first, (size_t)id + 1);
        if (done) {
            next.items[i] = first.items[id];
            first.items[id] = i + 1;
        }
    }
    for (size_t i = 0; done && first.count && i < pairing->after->rows.count; i++) {
        const struct measure *row = &pairing->after->rows.items[i];
        if (pairing->aligned.items[i] || pairing->partners.items[i])
            continue;
        pairing_write_key(pairing, row, &key);
        out_printf(&key, "\n%s", by_file ? row->file : "");
        uint32_t id = pool_find(&keys, key.buffer.items, key.buffer.count);
        if (id < first.count && first.items[id]) {
            pair(pairing, first.items[id] - 1, i);
            first.items[id] = next.items[first.items[id] - 1];
        }
    }
    done &= !key.failed;
    pool_free(&keys);
    VEC_FREE(&first);
    VEC_FREE(&next);
    out_free(&key);
    return done;
}

bool pairing_make(struct pairing *pairing, const struct measures *before,
                  const struct measures *after)
{
    *pairing = (struct pairing){.before = before,
                                .after = after,
                                .one_model = before->trace->models.count == 1 &&
                                             after->trace->models.count == 1};
    return VEC_EXTEND(&pairing->partners, after->rows.count) &&
           VEC_EXTEND(&pairing->aligned, after->rows.count) &&
           VEC_EXTEND(&pairing->taken, before->rows.count) && pair_layers(pairing) &&
           pair_by_name(pairing, true) && pair_by_name(pairing, false);
}

void pairing_free(struct pairing *pairing)
{
    VEC_FREE(&pairing->partners);
    VEC_FREE(&pairing->aligned);
    VEC_FREE(&pairing->taken);
}
