#include "analysis/distribution.h"

enum {
    LEAST_SAMPLED = 1024,
    SAMPLE_SIZE = 63,
    AIM_PAST = 3, /* places in the sample */
};

/* Moves the values up to `limit` to the front, and gives the place after them. It has no branch
 * on the values, which would be mispredicted half the time. */
static ptrdiff_t partition(int64_t *values, ptrdiff_t low, ptrdiff_t high, int64_t limit)
{
    for (ptrdiff_t at = low; at <= high; at++) {
        int64_t value = values[at];
        values[at] = values[low];
        values[low] = value;
        low += value <= limit;
    }
    return low;
}

static int64_t select_rank(int64_t *values, ptrdiff_t low, ptrdiff_t high, ptrdiff_t rank);

/* Scattered picks keep selection linear on sorted and periodic data. Among many values, the pivot
 * is aimed just past the rank, so that the short side holds it. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int64_t choose_pivot(const int64_t *values, ptrdiff_t count, ptrdiff_t rank,
                            uint64_t *scatter)
{
    int64_t sample[SAMPLE_SIZE];
    ptrdiff_t size = count < LEAST_SAMPLED ? 1 : SAMPLE_SIZE;
    for (ptrdiff_t i = 0; i < size; i++) {
        *scatter = hash_mix(*scatter + (uint64_t)count);
        sample[i] = values[*scatter % (uint64_t)count];
    }
    if (size == 1)
        return sample[0];
    ptrdiff_t aim = (ptrdiff_t)((int64_t)rank * size / count);
    return select_rank(sample, 0, size - 1, aim < size / 2 ? aim + AIM_PAST : aim - AIM_PAST);
}

/* Quickselect. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int64_t select_rank(int64_t *values, ptrdiff_t low, ptrdiff_t high, ptrdiff_t rank)
{
    for (uint64_t scatter = 1; low < high;) {
        int64_t pivot = choose_pivot(values + low, high - low + 1, rank - low, &scatter);
        ptrdiff_t smaller_end = partition(values, low, high, pivot - 1);
        if (rank < smaller_end)
            high = smaller_end - 1;
        else if (smaller_end > low)
            low = smaller_end;
        else if ((low = partition(values, low, high, pivot)) > rank)
            break; /* it is one of the values that equal the smallest */
    }
    return values[rank];
}

static ptrdiff_t rank_of(size_t count, unsigned percent)
{
    return (ptrdiff_t)(MAX(((uint64_t)count * percent + 99) / 100, 1) - 1);
}

int64_t distribution_at(struct distribution *set, size_t rank)
{
    if (set->min == set->max)
        return set->min;
    return select_rank(set->values.items, 0, (ptrdiff_t)set->values.count - 1, (ptrdiff_t)rank);
}

int64_t distribution_percentile(struct distribution *set, unsigned percent)
{
    return distribution_at(set, (size_t)rank_of(set->values.count, percent));
}

void distribution_settle(struct distribution *set)
{
    size_t count = set->values.count;
    if (set->settled_count == count)
        return;
    set->settled_count = count;
    set->median = distribution_percentile(set, 50);
    /* That left the larger half at the back. */
    set->p99 = select_rank(set->values.items, rank_of(count, 50), (ptrdiff_t)count - 1,
                           rank_of(count, 99));
}

void distribution_free(struct distribution *set)
{
    VEC_FREE(&set->values);
}
