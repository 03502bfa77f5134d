#include "fuzz.h"

#include "import/import.h"
#include "import/model/model_file.h"
#include "report/report.h"

void fuzz_require(bool condition)
{
    if (!condition)
        abort();
}

uint8_t *fuzz_copy(const uint8_t *bytes, size_t size)
{
    uint8_t *copy = malloc(MAX(size, 1));
    if (!copy)
        abort();
    return memcpy(copy, bytes, size);
}

static unsigned one_column(uint32_t character)
{
    (void)character;
    return 1;
}

static const struct report_style style = {.columns = 100, .character_columns = one_column};

static void write_reports(const struct trace *trace)
{
    struct error error;
    struct analysis analysis = {.filter = FILTER_ALL};
    struct out out = {0};
    if (analysis_update(&analysis, trace, &error)) {
        struct json json = {.out = &out};
        json_begin_object(&json, NULL);
        report_write_json(trace, &analysis, NULL, &json);
        json_end_object(&json);
        report_write_text(trace, &analysis, &style, &out);
        fuzz_require(!out.failed);
    }
    out_free(&out);
    analysis_free(&analysis);
}

void fuzz_import(const struct import_format *format, const struct import_options *options,
                 const uint8_t *bytes, size_t size)
{
    static const struct import_options defaults;
    options = options ? options : &defaults;
    if (!size || format->probe(bytes, MIN(size, IMPORT_PROBE_BYTES), options) == PROBE_NO)
        return;
    struct error error;
    struct import import = {.trace = trace_new(), .options = options, .format = format};
    fuzz_require(import.trace != NULL);
    /* In two pieces, to reach the code that joins them. */
    size_t half = size / 2;
    bool done = import_feed(&import, bytes, half, &error) &&
                import_feed(&import, bytes + half, size - half, &error) &&
                import_finish(&import, &error);
    import_close(&import);
    if (done)
        write_reports(import.trace);
    trace_free(import.trace);
}

void fuzz_model(const uint8_t *bytes, size_t size)
{
    struct error error;
    struct model *model = import_model(bytes, size, "input", &error);
    if (!model)
        return;
    struct out out = {0};
    report_write_model(model, &style, &out);
    report_write_model(model, NULL, &out);
    fuzz_require(!out.failed);
    out_free(&out);
    model_release(model);
}
