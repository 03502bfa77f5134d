#include "analysis/distribution.h"

/* Hoare's selection. Scattered pivots keep it linear on sorted and periodic data. */
static int64_t select_rank(int64_t *values, ptrdiff_t low, ptrdiff_t high, ptrdiff_t rank)
{
    for (uint64_t scatter = 1; low < high;) {
        scatter = hash_mix(scatter + (uint64_t)high);
        int64_t pivot = values[low + (ptrdiff_t)(scatter % (uint64_t)(high - low + 1))];
        ptrdiff_t left = low;
        ptrdiff_t right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                int64_t moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        if (rank <= right)
            high = right;
        else if (rank >= left)
            low = left;
        else
            break;
    }
    return values[rank];
}

static ptrdiff_t rank_of(size_t count, unsigned percent)
{
    return (ptrdiff_t)(MAX(((uint64_t)count * percent + 99) / 100, 1) - 1);
}

int64_t distribution_percentile(struct distribution *set, unsigned percent)
{
    size_t count = set->values.count;
    if (set->min == set->max)
        return set->min;
    return select_rank(set->values.items, 0, (ptrdiff_t)count - 1, rank_of(count, percent));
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
