/* Holds the trace for a page that has no server. */
#include "export/csv.h"
#include "export/tef.h"
#include "import/import.h"
#include "load/load.h"
#include "model/file.h"
#include "model/match.h"
#include "query/query.h"
#include "wasm/page.h"

struct named_trace {
    struct trace *trace;
    char *name;
};

static struct opening {
    struct given_models models;
    struct load_metadata metadata;
    struct import_options options;
    struct import import;
} opening;

static struct trace *shown;
static struct named_trace baseline;
static struct query *query;
static struct error error;

/* For yajl, which checks no allocation: here a write through NULL would not trap. */
void *realloc_or_trap(void *block, size_t size)
{
    block = realloc(block, size);
    if (!block)
        __builtin_trap();
    return block;
}

const char *anemo_error(void)
{
    return error.message;
}

bool anemo_add_model(const char *name, const uint8_t *bytes, size_t size)
{
    return given_models_add(&opening.models, bytes, size, name, &error);
}

bool anemo_add_metadata(const char *name, const uint8_t *bytes, size_t size)
{
    struct load_metadata *metadata = &opening.metadata;
    out_text(&metadata->path, name);
    out_bytes(&metadata->text, bytes, size);
    opening.options.metadata_name = out_string(&metadata->path);
    opening.options.metadata = out_string(&metadata->text);
    opening.options.metadata_size = size;
    return !(metadata->path.failed || metadata->text.failed) || error_no_memory(&error);
}

static bool begin_import(void)
{
    if (!opening.import.trace)
        opening.import = (struct import){.trace = trace_new(), .options = &opening.options};
    return opening.import.trace || error_no_memory(&error);
}

bool anemo_feed(const char *name, const uint8_t *bytes, size_t size)
{
    return (begin_import() && import_feed(&opening.import, bytes, size, &error)) ||
           error_prefix(&error, name);
}

static bool attach_models(struct trace *trace)
{
    struct given_models *models = &opening.models;
    models->count = model_merge_metadata(models->items, models->count);
    return models_attach(trace, models->items, models->count, NULL, &error) &&
           given_models_explain(models, trace, NULL, &error);
}

/* The caller takes the trace over. */
static struct trace *finish_import(const char *name)
{
    bool done =
        (begin_import() && import_finish(&opening.import, &error)) || error_prefix(&error, name);
    if (!done || !attach_models(opening.import.trace))
        return NULL;
    struct trace *trace = opening.import.trace;
    import_close(&opening.import);
    opening.import.trace = NULL;
    return trace;
}

bool anemo_show(const char *name, const char *format)
{
    shown = finish_import(name);
    if (!shown)
        return false;
    if (*format)
        shown->format = strdup(format);
    query = query_new(shown);
    return (query && shown->format) || error_no_memory(&error);
}

static void free_named(struct named_trace named)
{
    trace_free(named.trace);
    free(named.name);
}

bool anemo_compare(const char *name)
{
    struct named_trace next = {.trace = finish_import(name)};
    if (!next.trace)
        return false;
    next.name = strdup(name);
    if (!next.name || !query_set_baseline(query, next.trace, next.name)) {
        free_named(next);
        return error_no_memory(&error);
    }
    free_named(baseline);
    baseline = next;
    return true;
}

bool anemo_attach_models(void)
{
    return attach_models(shown);
}

void anemo_end_opening(void)
{
    import_close(&opening.import);
    trace_free(opening.import.trace);
    given_models_free(&opening.models);
    out_free(&opening.metadata.text);
    out_free(&opening.metadata.path);
    opening = (struct opening){0};
}

bool anemo_query(const char *request)
{
    struct out answer = {0};
    query_answer(query, request, &answer);
    page_write(answer.buffer.items, answer.buffer.count);
    out_free(&answer);
    return !answer.failed || error_no_memory(&error);
}

static bool pass_to_page(void *context, const void *bytes, size_t size)
{
    (void)context;
    page_write(bytes, size);
    return true;
}

bool anemo_export(const char *format)
{
    struct out out = {.sink = pass_to_page};
    (strcmp(format, "csv") == 0 ? export_csv : export_tef)(shown, &out);
    bool done = out_flush(&out);
    out_free(&out);
    return done || error_no_memory(&error);
}
