#include "trace/allocations.h"

#include <inttypes.h>

#include "trace/names.h"
#include "trace/sources.h"

static const struct {
    const char *name, *values[2];
} roles[] = {
    [ALLOCATION_TAKES] = {"alloc", {"block", "bytes"}},
    [ALLOCATION_FREES] = {"free", {"block", ""}},
    [ALLOCATION_MISSES] = {"missed frees", {"count", ""}},
};

uint32_t trace_allocation_site(struct trace *trace, enum allocation_role role,
                               enum series_kind kind, uint32_t pool, uint32_t caller)
{
    text_id name = trace_intern_string(trace, roles[role].name);
    uint32_t site = trace_site(
        trace, (struct site_key){caller, SITE_ALLOCATION, name, .subgraph = kind, .index = pool});
    if (site != NO_INDEX && !trace->sites.items[site].value_names[0]) {
        for (size_t i = 0; i < COUNT_OF(roles[role].values); i++)
            trace->sites.items[site].value_names[i] =
                trace_intern_string(trace, roles[role].values[i]);
    }
    return site;
}

/* In a merged trace, a name begins with its source's. */
enum allocation_role trace_allocation_role(const struct trace *trace, uint32_t site)
{
    const struct site_key *key = &trace->sites.items[site].key;
    if (key->kind != SITE_ALLOCATION)
        return ALLOCATION_NONE;
    const char *name = trace_text(trace, key->name);
    const char *separator = strrchr(name, *SOURCE_SEPARATOR);
    enum allocation_role role = 0;
    while (role < ALLOCATION_NONE &&
           strcmp(separator ? separator + 1 : name, roles[role].name) != 0)
        role++;
    return role;
}

void trace_caller_place(const struct trace *trace, uint32_t site, struct out *out)
{
    const struct trace_symbol *symbol =
        trace_find_symbol(trace, trace->sites.items[site].key.address);
    trace_object_name(trace, site, out);
    if (!symbol || !symbol->file || !symbol->line)
        return;
    const char *file = trace_text(trace, symbol->file);
    for (const char *at = file; *at; at++)
        file = *at == '/' || *at == '\\' ? at + 1 : file;
    out_printf(out, " (%s:%" PRIu32 ")", file, symbol->line);
}

void trace_pool_name(const struct trace *trace, uint32_t site, struct out *out)
{
    const struct site_key *key = &trace->sites.items[site].key;
    uint64_t source_bits = key->address - trace_plain_address(trace, key->address);
    if (key->index)
        trace_address_name(trace, source_bits | key->index, out);
    else
        out_text(out, "malloc");
}
