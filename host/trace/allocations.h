/* Allocations and frees are marks at sites of the kind SITE_ALLOCATION. Such a site's address is
 * the caller's return address, its subgraph the pool's enum series_kind, and its index the pool's
 * address. */
#ifndef TRACE_ALLOCATIONS_H
#define TRACE_ALLOCATIONS_H

#include "base/out.h"
#include "trace/trace.h"

enum allocation_role {
    ALLOCATION_TAKES,  /* values: the block, or 0 for a failure; the bytes that were asked for */
    ALLOCATION_FREES,  /* values[0]: the block */
    ALLOCATION_MISSES, /* values[0]: how many frees before it are not in the trace */
    ALLOCATION_NONE    /* for any other site */
};

uint32_t trace_allocation_site(struct trace *trace, enum allocation_role role,
                               enum series_kind kind, uint32_t pool, uint32_t caller);
enum allocation_role trace_allocation_role(const struct trace *trace, uint32_t site);

/* For the site of a caller: its trace_object_name() with its file's name and line; and its pool. */
void trace_caller_place(const struct trace *trace, uint32_t site, struct out *out);
void trace_pool_name(const struct trace *trace, uint32_t site, struct out *out);

static inline enum series_kind trace_pool_kind(const struct site_key *key)
{
    return key->subgraph < SERIES_KIND_COUNT ? (enum series_kind)key->subgraph : SERIES_HEAP;
}

#endif
