#include "cli/input.h"

#include "cli/message.h"
#include "os/path.h"

const struct command_option input_options[] = {
    {"elf", "FILE", "The firmware, for names, source lines and the memory map", 0},
    {"build-dir", "DIR", "A Zephyr build folder, which leads to the ELF and the metadata", 0},
    {"model", "FILE", "A .tflite, .pte, TVM's JSON or Vela's XML; may be repeated", 0},
    {"metadata", "FILE", "The TSDL of a CTF stream that Anemo did not record", 0},
    {"deadline", "NAME=TIME", "For a thread, interrupt or flow, as in control=6ms; may be repeated",
     0},
    {"sysroot", "DIR", "For perf.data: the target's root file system", 0},
    {"kallsyms", "FILE", "A copy of the target's /proc/kallsyms", 0},
    {"debugPaths", "DIRS", "Folders of debug files, joined by " PATH_LIST_SEPARATOR_NAME, 0},
    {"extraLibPaths", "DIRS", "Folders of libraries that the sysroot lacks", 0},
    {"appPath", "DIR", "The folder of the program and its own libraries", 0},
    {"sourcePaths", "DIRS", "Folders of source files", 0},
    {0},
};

static void show_reading(uint64_t done_bytes, uint64_t total_bytes)
{
    progress_show("Reading", done_bytes, total_bytes);
}

struct load_options input_load_options(const struct arguments *arguments)
{
    struct load_options options = {.elf = option_value(arguments, "elf"),
                                   .build_dir = option_value(arguments, "build-dir"),
                                   .metadata = option_value(arguments, "metadata"),
                                   .objdump = option_value(arguments, "objdump"),
                                   .search = {.sysroot = option_value(arguments, "sysroot"),
                                              .kallsyms = option_value(arguments, "kallsyms"),
                                              .debug = option_value(arguments, "debugPaths"),
                                              .libraries = option_value(arguments, "extraLibPaths"),
                                              .application = option_value(arguments, "appPath"),
                                              .sources = option_value(arguments, "sourcePaths")},
                                   .on_progress = show_reading};
    for (size_t i = 0; i <= LOAD_MAX_MODELS; i++)
        options.models[i] = option_value_at(arguments, "model", i);
    for (size_t i = 0; i <= LOAD_MAX_DEADLINES; i++)
        options.deadlines[i] = option_value_at(arguments, "deadline", i);
    return options;
}

struct trace *input_load(const struct arguments *arguments, const char *path, struct error *error)
{
    struct load_options options = input_load_options(arguments);
    struct trace *trace = load_trace(path, &options, error);
    progress_clear();
    return trace;
}

const char *input_name(const char *path, const char *taken)
{
    const char *name = path_name(path);
    return *name && strcmp(name, taken) != 0 ? name : path;
}

void input_print_warnings(const struct trace *trace)
{
    VEC_EACH (warning, &trace->warnings)
        print_warning(trace_text(trace, *warning));
}
