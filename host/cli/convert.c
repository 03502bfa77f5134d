#include <strings.h>

#include "cli/comparison.h"
#include "cli/ctf_folder.h"
#include "cli/input.h"
#include "cli/message.h"
#include "cli/page.h"
#include "cli/selection.h"
#include "export/csv.h"
#include "export/folded.h"
#include "export/html.h"
#include "export/svg.h"
#include "export/tef.h"
#include "import/anemo/text.h"
#include "import/text/zephelin.h"
#include "os/file.h"
#include "os/output.h"
#include "os/path.h"

#define FORMAT_NAMES "tef, json, folded, svg, csv or html"

/* It has one of the two writers, but for HTML, which can fail. */
struct format {
    const char *name;
    void (*write_all)(const struct trace *trace, struct out *out);
    void (*write_part)(const struct trace *trace, const struct filter *filter, struct out *out);
};

static const struct format *find_format(const char *name)
{
    static const struct format formats[] = {
        {"tef", export_tef, NULL}, {"json", export_tef, NULL}, {"folded", NULL, export_folded},
        {"svg", NULL, export_svg}, {"csv", export_csv, NULL},  {"html", NULL, NULL},
        {"htm", NULL, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcasecmp(name, formats[i].name) == 0)
            return &formats[i];
    }
    return NULL;
}

static bool refuse_selection(const struct arguments *arguments, struct error *error)
{
    for (const struct command_option *option = selection_options; option->name; option++) {
        if (option_value(arguments, option->name))
            return !error_set(error,
                              "--%s is for .folded and .svg; other formats hold the whole trace",
                              option->name);
    }
    return false;
}

/* Stops after the first piece. What convert writes is text, so anything binary is someone's data.
 */
static bool look_for_capture(void *is_capture, const uint8_t *bytes, size_t size,
                             uint64_t size_of_file, struct error *error)
{
    (void)size_of_file;
    const struct import_options none = {0};
    *(bool *)is_capture = memchr(bytes, 0, size) ||
                          import_anemo_text.probe(bytes, size, &none) == PROBE_YES ||
                          import_zephelin_text.probe(bytes, size, &none) == PROBE_YES;
    return error_set(error, "seen enough");
}

static bool may_replace(const char *target, const char *input, struct error *error)
{
    if (strcmp(target, "-") == 0 || !path_is_regular_file(target))
        return true;
    if (path_is_same_file(target, input))
        return error_set(error, "%s: this is the input; choose another name", target);
    bool is_capture = false;
    file_read_pieces(target, look_for_capture, &is_capture, error);
    return !is_capture ||
           error_set(error, "%s: this looks like a capture; choose another name, or remove it",
                     target);
}

static bool write_file(const struct arguments *arguments, const char *target,
                       const struct format *format, struct error *error)
{
    const char *input = arguments->operands.items[0];
    struct output output;
    struct selection selection;
    if (!selection_parse(&selection, arguments, error))
        return false;
    struct trace *trace =
        may_replace(target, input, error) ? input_load(arguments, input, error) : NULL;
    bool done = trace && selection_match(&selection, arguments, trace, error) &&
                output_open(&output, target, OUTPUT_REPLACE, error);
    if (done) {
        input_print_warnings(trace);
        if (format->write_part)
            format->write_part(trace, &selection.filter, &output.out);
        if (format->write_all)
            format->write_all(trace, &output.out);
        done = output_close(&output, error);
    }
    selection_free(&selection);
    trace_free(trace);
    return done;
}

static bool add_to_page(struct out *page, const char *role, const char *name, struct trace *trace,
                        struct error *error)
{
    if (!trace)
        return false;
    input_print_warnings(trace);
    bool done = export_html_trace(trace, role, name, page, error);
    trace_free(trace);
    return done;
}

/* The page is made in memory first, so that one past the limit leaves no file. */
static bool write_page(const struct arguments *arguments, const char *target, struct error *error)
{
    const char *input = arguments->operands.items[0];
    const char *name = input_name(input, "");
    const char *old = option_value(arguments, "baseline");
    if (!may_replace(target, input, error) || (old && !may_replace(target, old, error)))
        return false;
    struct out page = {0};
    out_bytes(&page, page_html, (size_t)(page_html_end - page_html));
    struct output output;
    bool done = add_to_page(&page, "trace", name, input_load(arguments, input, error), error) &&
                (!old || add_to_page(&page, "baseline", input_name(old, name),
                                     old_input_load(arguments, old, error), error)) &&
                output_open(&output, target, OUTPUT_REPLACE, error);
    if (done) {
        out_bytes(&output.out, page.buffer.items, page.buffer.count);
        done = output_close(&output, error);
    }
    out_free(&page);
    return done;
}

static bool check_baseline(const struct arguments *arguments, bool is_page, struct error *error)
{
    if (!is_page && option_value(arguments, "baseline"))
        return error_set(error, "--baseline is for .html; other formats hold one trace");
    return old_input_check(arguments, error);
}

static enum exit_status run(const struct arguments *arguments)
{
    struct error error;
    const char *target = option_value(arguments, "output");
    const char *format = option_value(arguments, "format");
    if (!target || !*target) {
        error_set(&error, "say where to write, as in -o trace.tef");
        return fail_usage(arguments->command, &error);
    }
    bool is_folder =
        !format && (target[strlen(target) - 1] == '/' || file_kind(target) == FILE_FOLDER);
    const char *dot = strrchr(target, '.');
    const struct format *known = find_format(format ? format : dot ? dot + 1 : "");
    if ((is_folder || (known && !known->write_part)) && refuse_selection(arguments, &error))
        return fail_usage(arguments->command, &error);
    bool is_page = !is_folder && known && !known->write_all && !known->write_part;
    if (!check_baseline(arguments, is_page, &error))
        return fail_usage(arguments->command, &error);
    if (is_folder)
        return write_ctf_folder(arguments->operands.items[0], target, &error) ? EXIT_DONE
                                                                              : fail(&error);
    if (is_page)
        return write_page(arguments, target, &error) ? EXIT_DONE : fail(&error);
    if (known)
        return write_file(arguments, target, known, &error) ? EXIT_DONE : fail(&error);
    if (format)
        error_set(&error, "--format is " FORMAT_NAMES ", not '%s'", format);
    else
        error_set(&error,
                  "%s: its ending names no format; use " FORMAT_NAMES
                  ", end it in / for clean CTF, or give --format",
                  target);
    return fail_usage(arguments->command, &error);
}

static const struct command_option options[] = {
    {"output", "OUT", "What to write; - is standard output", 'o'},
    {"format", "NAME", "In place of OUT's ending: " FORMAT_NAMES, 0},
    {"baseline", "OLD", "For .html: an old trace to compare with", 0},
    {0},
};

const struct command convert_command = {
    .name = "convert",
    .usage = "FILE -o OUT",
    .summary = "Write a trace in another format",
    .details = "OUT's ending chooses the format:\n"
               "  .html         the viewer and the trace in one file, to share\n"
               "  .tef, .json   for Perfetto, speedscope and Zephelin's viewer\n"
               "  .folded       folded stacks, for flame graph tools\n"
               "  .svg          a flame graph, which zooms and searches in a browser\n"
               "  .csv          a row for each span, event and sample\n"
               "  DIR/          clean CTF, for babeltrace2 and Trace Compass\n",
    .options = {options, selection_options, input_options, old_input_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
