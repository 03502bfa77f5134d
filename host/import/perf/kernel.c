/* Names the kernel's addresses, from a kallsyms that is known to be the target's. */
#include "import/perf/replay.h"
#include "os/path.h"

static const char core_name[] = "[kernel]";

bool kernel_open(struct replay *replay, struct error *error)
{
    const char *path = replay->options->search.kallsyms;
    if (path)
        out_text(&replay->kernel.path, path);
    return !path || kallsyms_read(&replay->kernel.symbols, path, error);
}

/* The kernel moves at each boot, so one known address tells whether the symbols are this boot's. */
static enum kallsyms_state judge_symbols(struct replay *replay, bool was_given)
{
    struct kernel *kernel = &replay->kernel;
    if (kernel->symbols.hidden > kernel->symbols.symbols.count)
        return KALLSYMS_HIDDEN;
    uint64_t anchor =
        kallsyms_address_of(&kernel->symbols, trace_text(replay->trace, kernel->anchor_name));
    if (anchor && anchor == kernel->anchor)
        return KALLSYMS_FITS;
    if (!was_given)
        return kernel->anchor ? KALLSYMS_REFUSED : KALLSYMS_ABSENT;
    if (!anchor || !kernel->anchor)
        return KALLSYMS_FITS;
    kernel->shift = anchor - kernel->anchor;
    return KALLSYMS_OTHER_BOOT;
}

static bool try_symbols(struct replay *replay, const char *start, const char *ending)
{
    struct kernel *kernel = &replay->kernel;
    struct out path = {0};
    struct error ignored;
    out_printf(&path, "%s%s", start, ending);
    kallsyms_free(&kernel->symbols);
    bool fits = false;
    if (path_is_regular_file(out_string(&path)) &&
        kallsyms_read(&kernel->symbols, out_string(&path), &ignored)) {
        enum kallsyms_state state = judge_symbols(replay, false);
        fits = state == KALLSYMS_FITS;
        if (fits || kernel->state == KALLSYMS_ABSENT) {
            kernel->state = state;
            kernel->path.buffer.count = 0;
            out_text(&kernel->path, out_string(&path));
        }
    }
    out_free(&path);
    return fits;
}

static void find_symbols(struct replay *replay)
{
    const struct search *search = &replay->code.search;
    const char *recording = replay->options->path;
    replay->kernel.searched = true;
    if (search->paths.kallsyms)
        replay->kernel.state = judge_symbols(replay, true);
    else if (!(recording && (try_symbols(replay, recording, ".kallsyms") ||
                             try_symbols(replay, search->recording_folder, "/kallsyms"))) &&
             search->is_this_machine)
        try_symbols(replay, "/proc", "/kallsyms");
    if (replay->kernel.state != KALLSYMS_FITS && replay->kernel.state != KALLSYMS_OTHER_BOOT)
        kallsyms_free(&replay->kernel.symbols);
}

/* As kallsyms spells it: "/lib/modules/.../snd-pcm.ko.xz" is "[snd_pcm]". */
static const char *module_name(const char *path, struct out *name)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return path;
    name->buffer.count = 0;
    out_char(name, '[');
    for (const char *at = slash + 1; *at && *at != '.'; at++)
        out_bytes(name, *at == '-' ? "_" : at, 1);
    out_char(name, ']');
    return out_string(name);
}

static uint32_t kernel_binary(struct replay *replay, const char *name, bool has_names)
{
    struct trace *trace = replay->trace;
    struct trace_binary binary = {
        .path = trace_intern_string(trace, name), .symbols = SYMBOLS_MISSING, .is_kernel = true};
    uint32_t index = map_get(&replay->kernel.binaries, binary.path);
    if (index == NO_INDEX) {
        index = trace_add_binary(trace, binary);
        if (index == NO_INDEX || !map_put(&replay->kernel.binaries, binary.path, index))
            return trace_no_memory(trace);
    }
    if (has_names)
        trace->profile.binaries.items[index].symbols = SYMBOLS_NAMES;
    return index;
}

static uint32_t locate(struct replay *replay, uint64_t address)
{
    struct trace *trace = replay->trace;
    struct kernel *kernel = &replay->kernel;
    if (!kernel->searched)
        find_symbols(replay);
    const struct mapping *mapping = space_find(&kernel->modules, address);
    const char *binary =
        mapping ? module_name(mapping->module->binary.path, &replay->text) : core_name;
    const struct kernel_symbol *symbol =
        kallsyms_function(&kernel->symbols, address + kernel->shift);
    /* Modules move independently of the kernel, and may have been loaded or unloaded since. */
    if (symbol &&
        (symbol->module ? kernel->shift || (mapping && strcmp(symbol->module, binary) != 0)
                        : mapping != NULL))
        symbol = NULL;
    if (symbol && symbol->module)
        binary = symbol->module;
    struct site_key key = {.kind = SITE_FUNCTION,
                           .name = trace_intern_string(trace, symbol ? symbol->name : binary),
                           .binary = 1 + kernel_binary(replay, binary, symbol != NULL)};
    return trace_add_location(
        trace, (struct trace_location){.address = address, .site = trace_site(trace, key)});
}

uint32_t stack_add_kernel(struct replay *replay, uint32_t caller, uint64_t address)
{
    uint32_t location = map_get(&replay->kernel.locations, address);
    if (location == NO_INDEX) {
        location = locate(replay, address);
        if (location == NO_INDEX || !map_put(&replay->kernel.locations, address, location))
            return trace_no_memory(replay->trace);
    }
    return trace_stack(replay->trace, caller, location);
}
