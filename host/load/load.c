#include "load/load.h"

#include "import/import.h"
#include "os/file.h"

struct reading {
    struct import import;
    const struct load_options *options;
    uint64_t done_bytes;
};

static bool take_piece(void *context, const uint8_t *bytes, size_t size, uint64_t size_of_file,
                       struct error *error)
{
    struct reading *reading = context;
    reading->done_bytes += size;
    if (reading->options->on_progress)
        reading->options->on_progress(reading->done_bytes, size_of_file);
    return import_feed(&reading->import, bytes, size, error);
}

static bool read_stream(struct trace *trace, const char *path, const struct load_options *options,
                        struct error *error)
{
    struct load_metadata metadata = {0};
    bool done = load_metadata(&metadata, strcmp(path, "-") ? path : NULL, options, error);
    struct import_options import_options = {0};
    if (metadata.path.buffer.count) {
        import_options.metadata = out_string(&metadata.text);
        import_options.metadata_size = metadata.text.buffer.count;
        import_options.metadata_name = out_string(&metadata.path);
    }
    struct reading reading = {{.trace = trace, .options = &import_options}, options, 0};
    done = done && file_read_pieces(path, take_piece, &reading, error) &&
           (import_finish(&reading.import, error) || error_prefix(error, file_display_name(path)));
    import_close(&reading.import);
    load_metadata_free(&metadata);
    return done;
}

static const char *join(struct out *path, const char *folder, const char *name)
{
    path->buffer.count = 0;
    out_printf(path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
    return out_string(path);
}

static bool read_folder(struct trace *trace, const char *folder, const struct load_options *options,
                        struct error *error)
{
    struct file_names list = {0};
    struct out path = {0};
    bool done = file_list(folder, &list, error);
    const char *stream = NULL;
    size_t streams = 0;
    VEC_EACH (name, &list.names) {
        if (done && strcmp(*name, "metadata") != 0 &&
            file_kind(join(&path, folder, *name)) == FILE_OTHER) {
            stream = *name;
            streams++;
        }
    }
    if (done && streams != 1)
        done = error_set(error, "%s: this folder holds %s; name the trace file itself", folder,
                         streams ? "several files" : "no trace");
    done = done && read_stream(trace, join(&path, folder, stream), options, error);
    out_free(&path);
    file_names_free(&list);
    return done;
}

struct trace *load_trace(const char *path, const struct load_options *options, struct error *error)
{
    struct trace *trace = trace_new();
    if (!trace) {
        error_no_memory(error);
        return NULL;
    }
    bool read = file_kind(path) == FILE_FOLDER ? read_folder(trace, path, options, error)
                                               : read_stream(trace, path, options, error);
    if (read && load_symbols(trace, options, error))
        return trace;
    trace_free(trace);
    return NULL;
}
