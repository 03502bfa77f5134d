#include "elf/firmware.h"

#include "elf/binding.h"

static void copy_symbol(struct binding *binding, uint64_t traced, const struct image_symbol *symbol,
                        uint64_t offset)
{
    trace_add_symbol(binding->trace,
                     (struct trace_symbol){traced, binding_name(binding, symbol, offset),
                                           binding_file(binding, symbol), symbol->line});
}

/* The function that holds an instruction. */
static bool name_code(struct binding *binding, uint64_t traced)
{
    const struct image_symbol *symbol =
        image_symbol_holding(&binding->image, binding_code_address(binding, traced));
    bool is_found = symbol && symbol->is_function;
    if (is_found)
        copy_symbol(binding, traced, symbol, 0);
    return is_found;
}

static void name_function(struct binding *binding, uint64_t traced)
{
    const struct image_symbol *symbol = binding_function(binding, traced);
    if (symbol)
        copy_symbol(binding, traced, symbol, 0);
}

/* Only what is in RAM, since a small number that is no address would fall on something in flash. */
static void name_data(struct binding *binding, uint64_t traced)
{
    uint64_t address = binding_address(binding, traced);
    const struct image_symbol *symbol = image_symbol_holding(&binding->image, address);
    if (traced && symbol && !symbol->is_function &&
        binding->image.sections.items[symbol->section].in_ram)
        copy_symbol(binding, traced, symbol, address - symbol->address);
}

static bool names_code_or_object(const struct trace *trace, const struct site_key *key)
{
    const char *operation = trace_text(trace, key->name);
    bool is_number = strcmp(operation, "syscall") == 0 || strcmp(operation, "power_state") == 0;
    return site_kinds[key->kind].is_code || (key->kind == SITE_KERNEL && !is_number);
}

static void name_addresses(struct binding *binding)
{
    struct trace *trace = binding->trace;
    VEC_EACH (site, &trace->sites) {
        uint64_t address = site->key.address;
        if (!address)
            continue;
        if (site->key.kind == SITE_FUNCTION)
            name_function(binding, address);
        /* A name that the stream gave an object is the one its author chose. */
        else if (names_code_or_object(trace, &site->key) && !trace_find_symbol(trace, address) &&
                 !name_code(binding, address))
            name_data(binding, address);
        else if (site->key.kind == SITE_ALLOCATION && !trace_find_symbol(trace, site->key.index))
            name_data(binding, site->key.index); /* its pool */
    }
    VEC_EACH (thread, &trace->threads) {
        if (thread->id > UINT16_MAX && !trace_find_symbol(trace, thread->id))
            name_data(binding, thread->id);
    }
    VEC_EACH (series, &trace->series) {
        if (series_is_region(series) && !trace_find_symbol(trace, series->address))
            name_data(binding, series->address);
    }
}

/* Without thread names, the idle threads are known only by their variable. */
static void find_idle_threads(struct trace *trace)
{
    static const char variable[] = "z_idle_threads";
    VEC_EACH (thread, &trace->threads) {
        const struct trace_symbol *symbol = trace_find_symbol(trace, thread->id);
        if (symbol && strncmp(trace_text(trace, symbol->name), variable, sizeof variable - 1) == 0)
            thread->is_idle = true;
    }
}

static void copy_into_trace(struct binding *binding)
{
    struct trace *trace = binding->trace;
    if (!binding->image.symbols.count) {
        trace_warn(trace, "%s has no symbols, and was not used; give the ELF before it is stripped",
                   binding->path);
        return;
    }
    if (!binding_verify(binding))
        return;
    if (!image_find_sources(&binding->image))
        trace_no_memory(trace);
    name_addresses(binding);
    if (!trace->has_roles)
        find_idle_threads(trace);
    binding_name_interrupts(binding);
    binding_find_models(binding);
    binding_map_memory(binding);
    image_size_bare_functions(&binding->image);
    binding_place_crashes(binding);
    binding_name_allocators(binding);
    binding_name_samples(binding);
    if (binding->name.failed)
        trace_no_memory(trace);
    trace->revision++;
}

bool firmware_attach(struct trace *trace, const char *path, const struct search_paths *paths,
                     struct error *error)
{
    struct binding binding = {.trace = trace, .path = path, .paths = paths};
    bool opened = image_open(&binding.image, path, error);
    if (opened)
        copy_into_trace(&binding);
    if (opened && trace->failed)
        *error = trace->failure;
    image_close(&binding.image);
    VEC_FREE(&binding.biases);
    out_free(&binding.name);
    return opened && !trace->failed;
}
