/* Finds the TSDL and the ELF that go with a stream. */
#include "elf/firmware.h"
#include "load/load.h"
#include "os/file.h"

enum {
    MAX_TEXT_BYTES = 16 << 20
};

/* Leaves `path` empty unless the file is there. */
static bool find_file(struct out *path, const char *folder, size_t folder_size, const char *name)
{
    path->buffer.count = 0;
    out_bytes(path, folder, folder_size);
    if (folder_size && folder[folder_size - 1] != '/')
        out_char(path, '/');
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
    char *value = read ? strstr(out_string(content), key) : NULL;
    if (!value)
        return NULL;
    value += strlen(key);
    value[strcspn(value, "\r\n")] = '\0';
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

static void find_built_metadata(struct out *path, const char *folder)
{
    if (find_in(path, folder, "ctf_metadata") || find_in(path, folder, "zephyr/ctf_metadata"))
        return;
    struct out cache = {0};
    const char *zephyr = read_setting(&cache, folder, "CMakeCache.txt", "\nZEPHYR_BASE:PATH=");
    if (zephyr)
        find_in(path, zephyr, "subsys/tracing/ctf/tsdl/metadata");
    out_free(&cache);
}

static bool find_metadata(struct out *path, const char *stream, const struct load_options *options,
                          struct error *error)
{
    if (options->metadata) {
        out_text(path, options->metadata);
        return true;
    }
    const char *slash = stream ? strrchr(stream, '/') : NULL;
    if (stream && find_file(path, stream, slash ? (size_t)(slash - stream) + 1 : 0, "metadata"))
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
    return !metadata->path.buffer.count ||
           file_read_all(out_string(&metadata->path), MAX_TEXT_BYTES, &metadata->text, error);
}

void load_metadata_free(struct load_metadata *metadata)
{
    out_free(&metadata->text);
    out_free(&metadata->path);
}

bool load_symbols(struct trace *trace, const struct load_options *options, struct error *error)
{
    if (!load_models(trace, options, error))
        return false;
    if (options->elf)
        return firmware_attach(trace, options->elf, error);
    if (!options->build_dir)
        return true;
    struct out folder = {0};
    struct out path = {0};
    bool done = find_image_folder(&folder, options->build_dir, error);
    /* For native_sim, zephyr.elf is only a part of the program. */
    if (done && (find_in(&path, out_string(&folder), "zephyr/zephyr.exe") ||
                 find_in(&path, out_string(&folder), "zephyr/zephyr.elf")))
        done = firmware_attach(trace, out_string(&path), error);
    else if (done)
        trace_warn(trace,
                   "%s has no zephyr/zephyr.elf, so addresses have no names; build the firmware, "
                   "or give --elf",
                   out_string(&folder));
    out_free(&folder);
    out_free(&path);
    return done;
}
