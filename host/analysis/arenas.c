#include "analysis/arenas.h"

static int compare_uses(const void *left, const void *right)
{
    const struct trace_arena *a = &((const struct arena_use *)left)->facts;
    const struct trace_arena *b = &((const struct arena_use *)right)->facts;
    int order = COMPARE(((const struct arena_use *)left)->source,
                        ((const struct arena_use *)right)->source);
    order = order ? order : COMPARE(trace_arena_place(a), trace_arena_place(b));
    return order ? order : COMPARE(map_pair(a->size, a->model), map_pair(b->size, b->model));
}

static void add_use(struct arena_analysis *arenas, const struct trace *trace,
                    struct trace_arena facts)
{
    if (trace_arena_is_stated(&facts) || facts.address)
        arenas->rows.items[arenas->rows.count++] =
            (struct arena_use){trace->models.items[facts.model].source, .facts = facts};
}

static bool gather_uses(struct arena_analysis *arenas, const struct trace *trace)
{
    arenas->rows.count = 0;
    if (!VEC_RESERVE(&arenas->rows, trace->earlier_arenas.count + trace->models.count))
        return false;
    VEC_EACH (earlier, &trace->earlier_arenas)
        add_use(arenas, trace, *earlier);
    for (uint32_t model = 0; model < trace->models.count; model++)
        add_use(arenas, trace, trace_latest_arena(trace, model));
    VEC_SORT(&arenas->rows, compare_uses);
    size_t kept = 0;
    VEC_EACH (use, &arenas->rows) {
        if (kept && compare_uses(&arenas->rows.items[kept - 1], use) == 0)
            trace_arena_merge(&arenas->rows.items[kept - 1].facts, &use->facts);
        else
            arenas->rows.items[kept++] = *use;
    }
    arenas->rows.count = kept;
    return true;
}

static uint64_t need_of(const struct trace_arena *facts)
{
    return facts->minimum ? facts->minimum : trace_arena_used(facts);
}

static bool is_same_arena(const struct arena_use *a, const struct arena_use *b)
{
    return a->source == b->source && a->facts.size && a->facts.size == b->facts.size &&
           a->facts.address == b->facts.address;
}

/* Gives the row after the arena's last. */
static uint32_t join_users(struct arena_analysis *arenas, uint32_t first)
{
    struct arena_use *rows = arenas->rows.items;
    struct trace_arena all = rows[first].facts;
    uint64_t needed = need_of(&all);
    uint32_t end = first + 1;
    for (; end < arenas->rows.count && is_same_arena(&rows[first], &rows[end]); end++) {
        trace_arena_merge(&all, &rows[end].facts);
        needed = MAX(needed, need_of(&rows[end].facts));
    }
    for (struct arena_use *use = rows + first; use < rows + end; use++) {
        use->first_user = first;
        use->users = end - first;
        use->needed = needed;
        if (all.address) {
            use->facts.persistent = all.persistent;
            use->facts.scratch = all.scratch;
            use->facts.minimum = all.minimum;
        }
    }
    return end;
}

/* Arenas that overlap, or may. With any address unknown, all are taken to start at 0. */
struct overlap {
    bool by_address;
    size_t first, end, members;
    uint64_t reach; /* of the last byte that any of them needs */
    bool has_failure, lacks_minimum;
};

static uint64_t start_of(const struct overlap *overlap, const struct arena_use *use)
{
    return overlap->by_address ? use->facts.address : 0;
}

static struct overlap find_overlap(const struct arena_analysis *arenas, size_t first, size_t end,
                                   bool by_address)
{
    struct overlap overlap = {by_address, first, .end = first};
    for (uint64_t limit = 0; overlap.end < end; overlap.end++) {
        const struct arena_use *use = &arenas->rows.items[overlap.end];
        uint64_t start = start_of(&overlap, use);
        if (!use->facts.size)
            continue;
        if (overlap.members && start >= limit)
            break;
        overlap.members++;
        limit = MAX(limit, start + use->facts.size);
        overlap.reach = MAX(overlap.reach, start + use->needed);
        overlap.has_failure |= use->facts.status || !need_of(&use->facts);
        overlap.lacks_minimum |= !use->facts.minimum;
    }
    return overlap;
}

/* With no minimum, the persistent and the scratch part may lie apart, and only one be shared. */
static void find_enough(struct arena_analysis *arenas, const struct overlap *overlap)
{
    if (overlap->has_failure || (overlap->lacks_minimum && overlap->members > 1))
        return;
    for (size_t i = overlap->first; i < overlap->end; i++) {
        struct arena_use *use = &arenas->rows.items[i];
        if (use->facts.minimum || use->facts.scratch)
            use->enough = use->facts.size ? overlap->reach - start_of(overlap, use) : 0;
    }
}

/* Such as one past the number that the adapter can tell apart. It may be in any arena. */
static bool has_model_of_unknown_needs(const struct trace *trace, uint32_t source)
{
    VEC_EACH (site, &trace->sites) {
        if (site->key.kind != SITE_LAYER || site->key.source != source ||
            site->key.model >= trace->models.count)
            continue;
        struct trace_arena latest = trace_latest_arena(trace, site->key.model);
        if (!trace_arena_is_stated(&latest))
            return true;
    }
    return false;
}

/* Gives the row after the last of that source. */
static size_t size_up_source(struct arena_analysis *arenas, const struct trace *trace, size_t first)
{
    const struct arena_use *rows = arenas->rows.items;
    bool by_address = true;
    size_t end = first;
    for (; end < arenas->rows.count && rows[end].source == rows[first].source; end++)
        by_address &= rows[end].facts.address || !rows[end].facts.size;
    if (has_model_of_unknown_needs(trace, rows[first].source))
        return end;
    for (struct overlap overlap = {.end = first}; overlap.end < end;) {
        overlap = find_overlap(arenas, overlap.end, end, by_address);
        find_enough(arenas, &overlap);
    }
    return end;
}

bool arenas_update(struct arena_analysis *arenas, const struct trace *trace)
{
    if (!gather_uses(arenas, trace))
        return false;
    for (uint32_t next = 0; next < arenas->rows.count;)
        next = join_users(arenas, next);
    for (size_t next = 0; next < arenas->rows.count;)
        next = size_up_source(arenas, trace, next);
    return true;
}
