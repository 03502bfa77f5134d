#include "analysis/claims.h"

static bool add(struct claims *claims, uint32_t thread, unsigned layer, struct claim claim)
{
    struct claim_list *list = &claims->lists.items[(size_t)thread * CLAIM_LAYERS + layer];
    if (list->rows.count && claim.start < VEC_LAST(&list->rows)->end)
        return true;
    if (!VEC_PUSH(&list->rows))
        return false;
    *VEC_LAST(&list->rows) = claim;
    return true;
}

/* A function may lock in several places, and the first of their sites stands for all. */
static bool add_lockouts(struct claims *claims, const struct trace *trace)
{
    struct map sites_by_function = {0};
    bool done = true;
    VEC_EACH (lockout, &trace->lockouts) {
        const struct trace_symbol *function =
            trace_find_symbol(trace, trace->sites.items[lockout->site].key.address);
        uint32_t site = function ? map_get(&sites_by_function, function->name) : lockout->site;
        if (function && site == NO_INDEX) {
            site = lockout->site;
            done = done && map_put(&sites_by_function, function->name, site);
        }
        done = done && add(claims, lockout->thread, lockout->kind,
                           (struct claim){lockout->start, lockout->end, site});
    }
    map_free(&sites_by_function);
    return done;
}

bool claims_find(struct claims *claims, const struct trace *trace, const struct locks *locks)
{
    claims->locks = locks;
    if (!VEC_EXTEND(&claims->lists, trace->threads.count * CLAIM_LAYERS) ||
        !add_lockouts(claims, trace))
        return false;
    size_t first_work = trace->spans.count;
    VEC_EACH (site, &trace->sites)
        first_work = site->key.kind == SITE_WORK ? MIN(first_work, site->first_span) : first_work;
    for (size_t i = first_work; i < trace->spans.count; i++) {
        const struct trace_span *span = &trace->spans.items[i];
        int64_t end = span->flags & SPAN_OPEN ? trace_end(trace) : span->end;
        if (trace->sites.items[span->site].key.kind == SITE_WORK &&
            !add(claims, span->thread, LOCKOUT_KIND_COUNT,
                 (struct claim){span->start, end, span->site}))
            return false;
    }
    return true;
}

void claims_free(struct claims *claims)
{
    VEC_EACH (list, &claims->lists)
        VEC_FREE(&list->rows);
    VEC_FREE(&claims->lists);
}
