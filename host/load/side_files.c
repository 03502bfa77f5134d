/* Finds the TSDL and the ELF that go with a stream. */
#include <strings.h>

#include "base/utf8.h"
#include "elf/firmware.h"
#include "load/load.h"
#include "os/file.h"
#include "os/path.h"

enum {
    MAX_TEXT_BYTES = 16 << 20,
    ELF_DEPTH_IN_BUILD = 3,
};

/* Leaves `path` empty unless the file is there. */
static bool find_file(struct out *path, const char *folder, size_t folder_size, const char *name)
{
    path->buffer.count = 0;
    out_bytes(path, folder, folder_size);
    out_text(path, path_joint(out_string(path)));
    out_text(path, name);
    if (file_kind(out_string(path)) != FILE_OTHER)
        path->buffer.count = 0;
    return path->buffer.count > 0;
}

static bool find_in(struct out *path, const char *folder, const char *name)
{
    return find_file(path, folder, strlen(folder), name);
}

/* The rest of the line that starts with `key`, in a file of the build folder; or NULL. */
static const char *read_setting(struct out *content, const char *folder, const char *file,
                                const char *key)
{
    struct out path = {0};
    struct error ignored;
    content->buffer.count = 0;
    out_char(content, '\n');
    bool read = find_in(&path, folder, file) &&
                file_read_all(out_string(&path), MAX_TEXT_BYTES, content, &ignored);
    out_free(&path);
    if (!read)
        return NULL;
    char *first_line = (char *)out_string(content) + 1;
    memset(first_line, '\n', utf8_mark_size(first_line));
    for (char *at = strchr(first_line, '\r'); at; at = strchr(at, '\r'))
        *at = '\n';
    char *value = strstr(out_string(content), key);
    if (!value)
        return NULL;
    value += strlen(key);
    size_t size = strcspn(value, "\n");
    while (size && (value[size - 1] == ' ' || value[size - 1] == '\t'))
        size--;
    value[size] = '\0';
    return value;
}

/* A sysbuild folder holds a build folder for each image, and names the application's. */
static bool find_image_folder(struct out *folder, const char *build_dir, struct error *error)
{
    if (file_kind(build_dir) != FILE_FOLDER)
        return error_set(
            error, "%s: no such folder; give --build-dir the folder that west built in", build_dir);
    struct out domains = {0};
    const char *image = read_setting(&domains, build_dir, "domains.yaml", "\ndefault: ");
    out_printf(folder, "%s%s%s", build_dir, image ? "/" : "", image ? image : "");
    out_free(&domains);
    return true;
}

/* For native_sim, zephyr.elf is only a part of the program. */
static bool find_built_elf(struct out *path, const char *folder)
{
    return find_in(path, folder, "zephyr/zephyr.exe") || find_in(path, folder, "zephyr/zephyr.elf");
}

/* A workspace that was copied, or is seen from another system, keeps its shape. So the way from the
 * build folder's old path to `target` still leads there. CMake writes both with forward slashes. */
static void follow_from_build(struct out *way, const char *old_folder, const char *target)
{
    while (*old_folder && *target) {
        size_t size = strcspn(old_folder, "/");
        if (size != strcspn(target, "/") || strncasecmp(old_folder, target, size) != 0)
            break;
        old_folder += size + (old_folder[size] == '/');
        target += size + (target[size] == '/');
    }
    for (; old_folder && *old_folder; old_folder = strchr(old_folder + 1, '/'))
        out_text(way, "/..");
    out_printf(way, "/%s", target);
}

static void find_built_metadata(struct out *path, const char *folder)
{
    static const char stock[] = "subsys/tracing/ctf/tsdl/metadata";
    if (find_in(path, folder, "ctf_metadata") || find_in(path, folder, "zephyr/ctf_metadata"))
        return;
    struct out caches[2] = {0};
    struct out way = {0};
    const char *zephyr = read_setting(&caches[0], folder, "CMakeCache.txt", "\nZEPHYR_BASE:PATH=");
    const char *old_folder =
        read_setting(&caches[1], folder, "CMakeCache.txt", "\nCMAKE_CACHEFILE_DIR:INTERNAL=");
    if (zephyr && !find_in(path, zephyr, stock) && old_folder) {
        out_text(&way, folder);
        follow_from_build(&way, old_folder, zephyr);
        find_in(path, out_string(&way), stock);
    }
    out_free(&caches[0]);
    out_free(&caches[1]);
    out_free(&way);
}

static bool find_metadata(struct out *path, const char *stream, const struct load_options *options,
                          struct error *error)
{
    if (options->metadata) {
        out_text(path, options->metadata);
        return true;
    }
    if (stream && find_file(path, stream, (size_t)(path_name(stream) - stream), "metadata"))
        return true;
    if (!options->build_dir)
        return true;
    struct out folder = {0};
    bool found = find_image_folder(&folder, options->build_dir, error);
    if (found)
        find_built_metadata(path, out_string(&folder));
    out_free(&folder);
    return found;
}

bool load_metadata(struct load_metadata *metadata, const char *stream,
                   const struct load_options *options, struct error *error)
{
    if (!find_metadata(&metadata->path, stream, options, error))
        return false;
    metadata->cycle_hz = load_cycle_hz(options);
    return !metadata->path.buffer.count ||
           file_read_all(out_string(&metadata->path), MAX_TEXT_BYTES, &metadata->text, error);
}

void load_metadata_free(struct load_metadata *metadata)
{
    out_free(&metadata->text);
    out_free(&metadata->path);
}

static bool load_firmware(struct trace *trace, const struct load_options *options,
                          struct error *error)
{
    if (!options->elf && !options->build_dir)
        return true;
    if (trace->sources.count) { /* nothing says which source's it is, or could verify it */
        trace_warn(trace,
                   "%s was not used, as this trace is merged from several; give each its own ELF "
                   "when you merge them",
                   options->elf ? options->elf : options->build_dir);
        return true;
    }
    if (options->elf)
        return firmware_attach(trace, options->elf, &options->search, error);
    struct out folder = {0};
    struct out path = {0};
    bool done = find_image_folder(&folder, options->build_dir, error);
    if (done && find_built_elf(&path, out_string(&folder)))
        done = firmware_attach(trace, out_string(&path), &options->search, error);
    else if (done)
        trace_warn(trace,
                   "%s has no zephyr/zephyr.elf, so addresses have no names; build the firmware, "
                   "or give --elf",
                   out_string(&folder));
    out_free(&folder);
    out_free(&path);
    return done;
}

bool load_symbols(struct trace *trace, const struct load_options *options, struct error *error)
{
    struct given_models models = {0};
    bool done = load_deadlines(trace, options, error) &&
                load_model_files(&models, options->models, error) &&
                models_attach(trace, models.items, models.count, options->tally, error) &&
                load_firmware(trace, options, error) &&
                given_models_explain(&models, trace, options->tally, error);
    if (options->tally)
        options->tally->is_first = false;
    given_models_free(&models);
    return done;
}

bool load_need_elf(const struct load_options *options, struct out *path, struct error *error)
{
    if (options->elf) {
        out_text(path, options->elf);
        return true;
    }
    if (!options->build_dir)
        return error_set(error, "this needs the firmware's symbols; give --elf or --build-dir");
    struct out folder = {0};
    bool done = find_image_folder(&folder, options->build_dir, error) &&
                (find_built_elf(path, out_string(&folder)) ||
                 error_set(error, "%s has no zephyr/zephyr.elf; build the firmware, or give --elf",
                           out_string(&folder)));
    out_free(&folder);
    return done;
}

/* The rest of the line that starts with the three parts, in a file of the build; or NULL. */
static const char *read_built(struct out *content, const struct load_options *options,
                              const char *file, const char *const key_parts[3])
{
    struct out folder = {0};
    struct out key = {0};
    struct error ignored;
    const char *value = NULL;
    out_printf(&key, "\n%s%s%s", key_parts[0], key_parts[1], key_parts[2]);
    if (options->build_dir && find_image_folder(&folder, options->build_dir, &ignored))
        value = read_setting(content, out_string(&folder), file, out_string(&key));
    out_free(&folder);
    out_free(&key);
    return value ? value + strspn(value, " ") : NULL;
}

bool load_has_option(const struct load_options *options, const char *option)
{
    struct out content = {0};
    bool on = read_built(&content, options, "zephyr/.config", (const char *[]){"", option, "=y"});
    out_free(&content);
    return on;
}

uint64_t load_cycle_hz(const struct load_options *options)
{
    if (load_has_option(options, "CONFIG_TIMER_READS_ITS_FREQUENCY_AT_RUNTIME"))
        return 0;
    struct out content = {0};
    const char *rate = read_built(&content, options, "zephyr/.config",
                                  (const char *[]){"", "CONFIG_SYS_CLOCK_HW_CYCLES_PER_SEC", "="});
    uint64_t hz = rate ? strtoull(rate, NULL, 0) : 0;
    out_free(&content);
    return hz <= UINT32_MAX ? hz : 0;
}

static const char *read_devicetree(struct out *content, const struct load_options *options,
                                   const char *node, const char *property)
{
    return read_built(content, options, "zephyr/include/generated/zephyr/devicetree_generated.h",
                      (const char *[]){"#define ", node, property});
}

uint32_t load_trace_baud(const struct load_options *options)
{
    struct out content = {0};
    const char *node = NULL;
    if (!load_has_option(options, "CONFIG_ANEMO_UART_ON_CONSOLE"))
        node = read_devicetree(&content, options, "DT_CHOSEN_zephyr_tracing_uart", " ");
    if (!node)
        node = read_devicetree(&content, options, "DT_CHOSEN_zephyr_console", " ");
    /* The key is made before `content`, which holds the node's name, is read again. */
    const char *speed = node ? read_devicetree(&content, options, node, "_P_current_speed ") : NULL;
    uint32_t baud = speed ? (uint32_t)strtoul(speed, NULL, 0) : 0;
    out_free(&content);
    return baud;
}

bool load_option_number(const struct load_options *options, const char *option, long *number)
{
    struct out content = {0};
    const char *value =
        read_built(&content, options, "zephyr/.config", (const char *[]){"", option, "="});
    bool is_set = value;
    if (is_set)
        *number = strtol(value, NULL, 0);
    out_free(&content);
    return is_set;
}

/* With only an ELF, the build folder is the one that it lies in, or one a little above. */
const char *load_built_objdump(const struct load_options *options, struct out *cache)
{
    static const char *const key[] = {"CMAKE_OBJDUMP", ":FILEPATH", "="};
    const char *program = read_built(cache, options, "CMakeCache.txt", key);
    struct out folder = {0};
    if (options->elf)
        out_printf(&folder, "%.*s.", (int)(path_name(options->elf) - options->elf), options->elf);
    for (int level = 0; options->elf && !program && level < ELF_DEPTH_IN_BUILD; level++) {
        struct load_options above = {.build_dir = out_string(&folder)};
        program = read_built(cache, &above, "CMakeCache.txt", key);
        out_text(&folder, "/..");
    }
    out_free(&folder);
    return program && *program && !strstr(program, "-NOTFOUND") ? program : NULL;
}
