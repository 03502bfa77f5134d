/* Names the function and the line of each call of an allocator. */
#include "elf/binding.h"
#include "elf/line_table.h"

static void name_call(struct binding *binding, struct line_table *lines, uint64_t returned_to)
{
    struct trace *trace = binding->trace;
    uint64_t call = binding_code_address(binding, returned_to) - 1;
    const struct image_symbol *symbol = image_symbol_holding(&binding->image, call);
    if (!symbol || !symbol->is_function)
        return;
    struct source_frame frames[MAX_INLINE_DEPTH];
    size_t count = lines->dwarf ? line_table_find(lines, call, frames) : 0;
    struct source_frame frame = count ? frames[count - 1] : (struct source_frame){0};
    struct trace_symbol named = {returned_to, .line = frame.line};
    binding->name.buffer.count = 0;
    write_demangled(frame.function ? frame.function : symbol->name, &binding->name);
    named.name = trace_intern_string(trace, out_string(&binding->name));
    if (frame.file)
        named.file =
            trace_intern_string(trace, source_path(frame.folder, frame.file, &binding->name));
    trace_add_symbol(trace, named);
}

void binding_name_allocators(struct binding *binding)
{
    struct line_table lines = {0};
    bool is_open = false;
    bool has_lines = false;
    VEC_EACH (site, &binding->trace->sites) {
        if (site->key.kind != SITE_ALLOCATION || !site->key.address)
            continue;
        has_lines = is_open ? has_lines : line_table_open(&lines, &binding->image);
        is_open = true;
        name_call(binding, &lines, site->key.address);
    }
    if (has_lines)
        line_table_close(&lines);
}
