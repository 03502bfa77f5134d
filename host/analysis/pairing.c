#include "analysis/pairing.h"

#include <math.h>

#include "analysis/pair_models.h"
#include "model/families.h"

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

/* By model. NULL when memory runs out. */
static struct layers *find_layers(const struct measures *side)
{
    struct layers *layers = calloc(side->trace->models.count + 1, sizeof *layers);
    for (size_t i = side->rows.count; layers && i-- > 0;) {
        if (!side->rows.items[i].kind->is_layer)
            continue;
        struct layers *own = &layers[measure_model(side->trace, &side->rows.items[i])];
        *own = (struct layers){i, own->count + 1};
    }
    return layers;
}

/* One more pair outweighs all likeness in time, which only settles ties. */
static double pair_score(const struct measure *a, const struct measure *b, size_t layers)
{
    double likeness = (MIN(a->value, b->value) + 1) / (MAX(a->value, b->value) + 1);
    return (double)layers + (isnan(a->value + b->value) ? 0 : likeness);
}

/* The longest common subsequence of the operators. */
static bool align(struct pairing *pairing, struct layers before, struct layers after)
{
    size_t width = after.count + 1;
    if (before.count + 1 > MAX_ALIGNMENT_CELLS / width)
        return true;
    double *best = calloc((before.count + 1) * width, sizeof *best);
    struct operator_family *families = calloc(after.count, sizeof *families);
    if (!best || !families) {
        free(best);
        free(families);
        return false;
    }
    const struct measure *a = &pairing->before->rows.items[before.first];
    const struct measure *b = &pairing->after->rows.items[after.first];
    for (size_t j = 0; j < after.count; j++)
        families[j] = operator_family_of(b[j].op);
    for (size_t i = before.count; i-- > 0;) {
        struct operator_family family = operator_family_of(a[i].op);
        for (size_t j = after.count; j-- > 0;) {
            double *cell = &best[i * width + j];
            bool are_alike =
                operators_are_counterparts(family, families[j]) || strcmp(a[i].op, b[j].op) == 0;
            double paired = are_alike ? cell[width + 1] + pair_score(&a[i], &b[j], width) : 0;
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
    free(families);
    return true;
}

/* Each layer is then where it was, even if other branches ran. */
static bool has_same_graph(const struct pairing *pairing, uint32_t before, uint32_t after)
{
    uint32_t fingerprint = pairing->before->trace->models.items[before].fingerprint;
    return fingerprint && fingerprint == pairing->after->trace->models.items[after].fingerprint;
}

static bool pair_layers(struct pairing *pairing)
{
    struct layers *before = find_layers(pairing->before);
    struct layers *after = find_layers(pairing->after);
    bool done = before && after;
    for (uint32_t model = 0; done && model < pairing->models.count; model++) {
        uint32_t partner = pairing->models.items[model];
        if (partner < pairing->after->trace->models.count && before[model].count &&
            after[partner].count && !has_same_graph(pairing, model, partner))
            done = align(pairing, before[model], after[partner]);
    }
    free(before);
    free(after);
    return done;
}

void pairing_write_key(const struct pairing *pairing, const struct measures *side,
                       const struct measure *row, struct out *key)
{
    uint32_t model = measure_model(side->trace, row);
    bool is_whole_model = model != NO_INDEX && !row->kind->is_layer;
    if (model != NO_INDEX && side == pairing->before)
        model = pairing->models.items[model];
    key->buffer.count = 0;
    out_printf(key, "%s %u/%s", row->kind->name, (unsigned)model, is_whole_model ? "" : row->name);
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
        pairing_write_key(pairing, pairing->before, row, &key);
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
        pairing_write_key(pairing, pairing->after, row, &key);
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
    *pairing = (struct pairing){.before = before, .after = after};
    return VEC_EXTEND(&pairing->models, before->trace->models.count) &&
           pair_models(before, after, pairing->models.items) &&
           VEC_EXTEND(&pairing->partners, after->rows.count) &&
           VEC_EXTEND(&pairing->aligned, after->rows.count) &&
           VEC_EXTEND(&pairing->taken, before->rows.count) && pair_layers(pairing) &&
           pair_by_name(pairing, true) && pair_by_name(pairing, false);
}

void pairing_free(struct pairing *pairing)
{
    VEC_FREE(&pairing->models);
    VEC_FREE(&pairing->partners);
    VEC_FREE(&pairing->aligned);
    VEC_FREE(&pairing->taken);
}
