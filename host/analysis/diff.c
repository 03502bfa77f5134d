#include "analysis/diff.h"

#include <math.h>

#include "analysis/pairing.h"

#define LEAST_SHARE 0.001
#define STANDARD_ERRORS 3
#define SUSPECT_RATIO 2 /* times so far apart are not the same, whatever their noise */

static bool is_slight(const struct change *change)
{
    const struct measure *subject = change->subject;
    if (subject->kind->is_cost)
        return fabs(change->delta) < LEAST_SHARE * subject->basis.whole;
    return subject->kind->unit == UNIT_SHARE && fabs(change->delta) < LEAST_SHARE;
}

bool change_is_others(const struct change *change)
{
    const struct measure *before = change->before;
    const struct measure *after = change->after;
    if (after->kind->unit != UNIT_SHARE || !bases_agree(&before->basis, &after->basis))
        return false;
    /* The cost's ratio must make up half of the share's, which is its square root. */
    double of_share = after->value / before->value;
    double of_cost = of_share * after->basis.whole / before->basis.whole;
    return of_share > 1 ? of_cost * of_cost < of_share : of_cost * of_cost > of_share;
}

bool change_is_real(const struct change *change, double margin)
{
    const struct measure *low = change->delta > 0 ? change->before : change->after;
    const struct measure *high = change->delta > 0 ? change->after : change->before;
    if (fabs(change->delta) > change->noise)
        return !is_slight(change) && !change_is_others(change);
    return low->median_high > 0 && high->median_low - low->median_high > margin;
}

static enum verdict judge(const struct change *change, double threshold)
{
    const struct measure *subject = change->subject;
    enum measure_unit unit = measure_unit_of(subject);
    bool is_sampled = subject->kind->is_sampled;
    double size = fabs(change->delta);
    if (is_slight(change))
        return VERDICT_SAME;
    if (!change->before || !change->after) {
        if (is_sampled && size <= change->noise)
            return VERDICT_SAME; /* a rare function is caught only now and then */
        return change->after ? VERDICT_ADDED : VERDICT_REMOVED;
    }
    if (subject->kind->is_layer && isnan(change->before->value) && isnan(change->after->value))
        return VERDICT_SAME; /* only its alterations can tell */
    if (isnan(size))
        return VERDICT_UNSURE;
    double margin = unit == UNIT_BYTES ? 0 : threshold * change->before->value;
    if (size <= margin)
        return VERDICT_SAME;
    if (!change_is_real(change, margin)) {
        double least = MIN(change->before->value, change->after->value);
        bool is_suspect = unit == UNIT_NS && !is_sampled && least + size > SUSPECT_RATIO * least;
        return is_suspect ? VERDICT_UNSURE : VERDICT_SAME;
    }
    if (change->before->unsure || change->after->unsure)
        return VERDICT_UNSURE;
    return change->delta > 0 ? VERDICT_MORE : VERDICT_LESS;
}

/* A short trace may have missed the rare times that a longer one shows to be usual. */
static double noise_beside(const struct measure *row, const struct measure *other)
{
    if (!row->count || row->count >= other->count)
        return row->noise;
    double shortfall = 1 / (double)row->count - 1 / (double)other->count;
    return MAX(row->noise, STANDARD_ERRORS * other->deviation * sqrt(shortfall));
}

struct change change_between(const struct measure *before, const struct measure *after,
                             double threshold)
{
    static const struct measure absent;
    const struct measure *a = before ? before : &absent;
    const struct measure *b = after ? after : &absent;
    struct change change = {.before = before,
                            .after = after,
                            .subject = after ? b : a,
                            .delta = b->value - a->value,
                            .noise = hypot(noise_beside(a, b), noise_beside(b, a))};
    change.weight = isnan(change.delta) ? 0 : fabs(change.delta);
    if (change.subject->kind->unit == UNIT_NS)
        change.weight *= (double)MAX(change.subject->count, 1);
    else if (change.subject->kind == &event_measure) /* whose units differ */
        change.weight /= MAX(MAX(a->value, b->value), 1);
    change.verdict = judge(&change, threshold);
    return change;
}

static bool can_compare(const struct pairing *pairing, const struct change *change)
{
    const struct measure_kind *kind = change->subject->kind;
    bool has_both = change->before && change->after;
    if (kind == &event_measure)
        return has_both && bases_agree(&change->before->basis, &change->after->basis);
    if (kind->is_cost)
        return bases_agree(&pairing->before->basis, &pairing->after->basis);
    return !kind->is_tally && (has_both || !kind->is_constant);
}

static void add_change(struct diff *diff, const struct pairing *pairing,
                       const struct measure *before, const struct measure *after, double threshold)
{
    struct change change = change_between(before, after, threshold);
    if (!can_compare(pairing, &change))
        return;
    if (before && after)
        change.differences = differences_add(&diff->differences, &before->facts, &after->facts);
    if ((before && !before->is_leaf) || (after && !after->is_leaf))
        diff->rows.items[diff->rows.count++] = change;
    else if (before && after)
        diff->leaves.items[diff->leaves.count++] = change;
}

/* A span whose every instance was cut in one trace has not come or gone. */
static bool doubt_the_cut(struct diff *diff, const struct pairing *pairing,
                          const struct measures *side, enum verdict verdict)
{
    struct pool keys = {0};
    struct out key = {0};
    bool done = true;
    VEC_EACH (row, &side->cut) {
        pairing_write_key(pairing, side, row, &key);
        done &= pool_intern(&keys, key.buffer.items, key.buffer.count) != NO_INDEX;
    }
    VEC_EACH (change, &diff->rows) {
        if (change->verdict != verdict)
            continue;
        pairing_write_key(pairing, change->after ? pairing->after : pairing->before,
                          change->subject, &key);
        if (pool_find(&keys, key.buffer.items, key.buffer.count) != NO_INDEX)
            change->verdict = VERDICT_UNSURE;
    }
    done &= !key.failed;
    pool_free(&keys);
    out_free(&key);
    return done;
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;
    int order = COMPARE(a->subject->order, b->subject->order);
    order = order ? order : COMPARE(verdict_is_change(b->verdict), verdict_is_change(a->verdict));
    order = order ? order : COMPARE(a->verdict == VERDICT_SAME, b->verdict == VERDICT_SAME);
    order = order ? order : COMPARE(change_is_listed(b), change_is_listed(a));
    order = order ? order : COMPARE(b->weight, a->weight);
    return order ? order : COMPARE(a->subject->source, b->subject->source);
}

bool diff_make(struct diff *diff, const struct measures *before, const struct measures *after,
               double threshold)
{
    *diff = (struct diff){0};
    struct pairing pairing;
    bool done = pairing_make(&pairing, before, after) &&
                VEC_RESERVE(&diff->rows, before->rows.count + after->rows.count) &&
                VEC_RESERVE(&diff->leaves, after->rows.count);
    for (size_t i = 0; done && i < after->rows.count; i++) {
        uint32_t partner = pairing.partners.items[i];
        add_change(diff, &pairing, partner ? &before->rows.items[partner - 1] : NULL,
                   &after->rows.items[i], threshold);
    }
    for (size_t i = 0; done && i < before->rows.count; i++) {
        if (!pairing.taken.items[i])
            add_change(diff, &pairing, &before->rows.items[i], NULL, threshold);
    }
    done = done && doubt_the_cut(diff, &pairing, before, VERDICT_ADDED) &&
           doubt_the_cut(diff, &pairing, after, VERDICT_REMOVED);
    VEC_EACH (change, &diff->rows)
        diff->changed += verdict_is_change(change->verdict);
    VEC_SORT(&diff->rows, compare_changes);
    pairing_free(&pairing);
    return done && !diff->differences.failed;
}

void diff_free(struct diff *diff)
{
    VEC_FREE(&diff->rows);
    VEC_FREE(&diff->leaves);
    differences_free(&diff->differences);
}

static const char *sampled_event(const struct measures *measures)
{
    return measures->basis.period ? measures->basis.event : "";
}

bool diff_has_one_event(const struct measures *before, const struct measures *after)
{
    return strcmp(sampled_event(before), sampled_event(after)) == 0;
}

static bool warn(struct pool *warnings, const char *name, const char *text)
{
    struct error line;
    error_set(&line, "%s: %s", name, text);
    return pool_intern(warnings, line.message, strlen(line.message)) != NO_INDEX;
}

static bool pass_on_warnings(struct pool *warnings, const struct measures *side, const char *name)
{
    bool done = true;
    VEC_EACH (warning, &side->analysis->warnings.entries)
        done &= warn(warnings, name, warning->bytes);
    return done;
}

static bool has_elf(const struct measures *side)
{
    return side->trace->memory_map.folders.rows.count > 0;
}

bool diff_warn(struct pool *warnings, const struct measures *before, const char *before_name,
               const struct measures *after, const char *after_name)
{
    if (!before)
        return pass_on_warnings(warnings, after, after_name);
    bool are_alike = before->trace->has_scheduler == after->trace->has_scheduler &&
                     before->trace->has_costs == after->trace->has_costs &&
                     diff_has_one_event(before, after);
    bool done = pass_on_warnings(warnings, before, before_name) &&
                pass_on_warnings(warnings, after, after_name);
    if (!are_alike)
        done &= warn(warnings, after_name,
                     "it differs from the old trace in its scheduler events, recorder costs or "
                     "sampled event, which alone can move the figures; record both the same way");
    if (before->basis.period && after->basis.period && before->basis.period != after->basis.period)
        done &= warn(warnings, after_name,
                     "only one of the traces is of a command from its start to its end, so shares "
                     "are compared and costs are not; record both the same way");
    if (has_elf(before) != has_elf(after))
        done &= warn(warnings, has_elf(after) ? before_name : after_name,
                     "it has no ELF, so RAM and flash are not compared; give each trace its own");
    return done;
}
