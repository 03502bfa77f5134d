/* What things are called in every report, export and view. Each appends to `out`, unescaped. */
#ifndef TRACE_NAMES_H
#define TRACE_NAMES_H

#include "base/out.h"
#include "trace/trace.h"

const char *trace_role_name(const struct trace_thread *thread);
const char *trace_state_name(enum thread_state state);
const char *trace_gap_cause_name(enum gap_cause cause);

/* Leaves out a layer's model, for where the inference around it or another field names that. */
void trace_site_short_name(const struct trace *trace, uint32_t site, struct out *out);
void trace_site_name(const struct trace *trace, uint32_t site, struct out *out);
void trace_thread_name(const struct trace *trace, uint32_t thread, struct out *out);
void trace_cpu_name(const struct trace *trace, uint32_t cpu, struct out *out);
void trace_model_name(const struct trace *trace, uint32_t model, struct out *out);
void trace_series_name(const struct trace *trace, uint32_t series, struct out *out);

/* What begins the names of a source of a merged trace. Nothing for source 0. */
void trace_source_prefix(const struct trace *trace, uint32_t source, struct out *out);

/* The symbol at an address, or the address in hexadecimal. */
void trace_address_name(const struct trace *trace, uint64_t address, struct out *out);

/* The two parts of a kernel site's name. The first also names an allocation's caller. */
void trace_object_name(const struct trace *trace, uint32_t site, struct out *out);
void trace_operation_name(const struct trace *trace, uint32_t site, struct out *out);

#endif
