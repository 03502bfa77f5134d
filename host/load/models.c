#include "load/load.h"
#include "model/file.h"
#include "os/file.h"
#include "os/path.h"

bool load_is_model(const char *path)
{
    struct out head = {0};
    bool is_model = strcmp(path, "-") != 0 && path_is_regular_file(path) &&
                    file_read_head(path, IMPORT_PROBE_BYTES, &head, &(struct error){""}) &&
                    model_starts((const uint8_t *)out_string(&head), head.buffer.count);
    out_free(&head);
    return is_model;
}

static bool add_file(struct given_models *models, const char *path, struct error *error)
{
    struct out content = {0};
    bool done = file_read_all(path, (size_t)MODEL_MAX_MIB << 20, &content, error) &&
                given_models_add(models, (const uint8_t *)content.buffer.items,
                                 content.buffer.count, file_display_name(path), error);
    out_free(&content);
    return done;
}

bool load_model_files(struct given_models *models, const char *const *paths, struct error *error)
{
    for (; *paths; paths++) {
        if (!add_file(models, *paths, error))
            return false;
    }
    models->count = model_merge_metadata(models->items, models->count);
    return true;
}

struct trace *load_model_alone(struct given_models *models, struct model_tally *tally,
                               struct error *error)
{
    struct trace *trace = model_alone_in_trace(models->items[0]);
    if (trace ? given_models_explain(models, trace, tally, error) : error_no_memory(error))
        return trace;
    trace_free(trace);
    return NULL;
}
