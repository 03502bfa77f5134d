#include "cli/comparison.h"
#include "cli/ctf_folder.h"
#include "cli/input.h"
#include "cli/message.h"
#include "cli/page.h"
#include "cli/selection.h"
#include "cli/several.h"
#include "cli/target.h"
#include "export/contents.h"
#include "export/csv.h"
#include "export/folded.h"
#include "export/format.h"
#include "export/html.h"
#include "export/svg.h"
#include "export/tef.h"
#include "os/file.h"
#include "os/output.h"
#include "os/path.h"

struct conversion {
    const struct arguments *arguments;
    const char *input, *target;
    enum export_format format; /* EXPORT_NONE for a folder of clean CTF */
    bool with_source;
    bool has_source;   /* a trace has some, whether it is written or not */
    unsigned contents; /* see export_contents() */
};

static void note_contents(struct conversion *conversion, const struct trace *trace)
{
    conversion->contents |= export_contents(trace, conversion->with_source);
    conversion->has_source |= trace->profile.source_lines.count > 0;
}

/* A page is made to be passed on, and source text is what one least expects in a TEF. */
static void tell_contents(const struct conversion *conversion)
{
    if (conversion->format != EXPORT_HTML &&
        !(conversion->format == EXPORT_TEF && conversion->has_source))
        return;
    struct out note = {0};
    out_printf(&note, "%s holds: ",
               strcmp(conversion->target, "-") == 0 ? "The output" : conversion->target);
    export_describe_contents(conversion->contents, &note);
    if (conversion->has_source && !conversion->with_source)
        out_text(&note, ". Source text is left out; --with-source puts it in");
    out_char(&note, '.');
    print_note("", out_string(&note));
    out_free(&note);
}

static void export(const struct conversion *conversion, const struct trace *trace,
                   const struct filter *filter, struct out *out)
{
    if (conversion->format == EXPORT_FOLDED)
        export_folded(trace, filter, out);
    else if (conversion->format == EXPORT_SVG)
        export_svg(trace, filter, out);
    else if (conversion->format == EXPORT_CSV)
        export_csv(trace, out);
    else
        export_tef_as(trace, ROWS_IN_EVENTS, conversion->with_source, out);
}

static bool read_weight(struct filter *filter, const struct arguments *arguments,
                        struct error *error)
{
    const char *name = option_value(arguments, "weight");
    filter->nests_samples = !option_value(arguments, "stacks-only");
    if (!name)
        return true;
    filter->metric = strcmp(name, "wall") == 0 ? METRIC_WALL : METRIC_CPU;
    return filter->metric == METRIC_WALL || strcmp(name, "cpu") == 0 ||
           error_set(error, "--weight is cpu or wall, not '%s'; --event chooses samples", name);
}

static bool write_file(struct conversion *conversion, struct error *error)
{
    const struct arguments *arguments = conversion->arguments;
    struct output output;
    struct selection selection;
    if (!selection_parse(&selection, arguments, error) ||
        !read_weight(&selection.filter, arguments, error))
        return false;
    struct trace *trace = several_load(arguments, NULL, error);
    bool done = trace && selection_match(&selection, arguments, trace, error) &&
                output_open(&output, conversion->target, OUTPUT_REPLACE, error);
    if (done) {
        input_print_warnings(trace);
        note_contents(conversion, trace);
        export(conversion, trace, &selection.filter, &output.out);
        done = output_close(&output, error);
    }
    selection_free(&selection);
    trace_free(trace);
    return done;
}

static bool add_to_page(struct conversion *conversion, struct out *page, const char *role,
                        const char *name, struct trace *trace, struct error *error)
{
    if (!trace)
        return false;
    input_print_warnings(trace);
    note_contents(conversion, trace);
    bool done = export_html_trace(trace, role, name, conversion->with_source, page, error);
    trace_free(trace);
    return done;
}

/* The page is made in memory first, so that one past the limit leaves no file. */
static bool write_page(struct conversion *conversion, struct error *error)
{
    const struct arguments *arguments = conversion->arguments;
    struct out title = {0};
    const char *name = several_title(arguments, &title);
    const char *old = option_value(arguments, "baseline");
    struct model_tally tally = inputs_begin(arguments, old != NULL);
    struct out page = {0};
    out_bytes(&page, page_html.bytes, page_html.size);
    struct output output;
    bool done = add_to_page(conversion, &page, "trace", name,
                            several_load(arguments, &tally, error), error) &&
                (!old || add_to_page(conversion, &page, "baseline", input_name(old, name),
                                     old_input_load(arguments, old, &tally, error), error)) &&
                output_open(&output, conversion->target, OUTPUT_REPLACE, error);
    if (done) {
        out_bytes(&output.out, page.buffer.items, page.buffer.count);
        done = output_close(&output, error);
    }
    out_free(&page);
    out_free(&title);
    return done;
}

static bool choose_format(struct conversion *conversion, struct error *error)
{
    const char *target = conversion->target;
    const char *name = option_value(conversion->arguments, "format");
    if (!target && conversion->arguments->operands.count > 1)
        return error_set(error, "say where to write; if that is '%s', put -o before it",
                         *VEC_LAST(&conversion->arguments->operands));
    if (!target || !*target)
        return error_set(error, "say where to write, as in -o trace.tef");
    if (!name && (!*path_name(target) || file_kind(target) == FILE_FOLDER))
        return true;
    const char *dot = strrchr(target, '.');
    conversion->format = export_format_named(name ? name : dot ? dot + 1 : "");
    if (conversion->format != EXPORT_NONE)
        return true;
    if (name)
        return error_set(error, "--format is " EXPORT_FORMAT_NAMES ", not '%s'", name);
    return error_set(error,
                     "%s: its ending names no format; use " EXPORT_FORMAT_NAMES
                     ", end it in / for clean CTF, or give --format",
                     target);
}

static bool check_options(const struct conversion *conversion, struct error *error)
{
    const struct arguments *arguments = conversion->arguments;
    enum export_format format = conversion->format;
    for (const struct command_option *option = selection_options; option->name; option++) {
        if (option_value(arguments, option->name) && format != EXPORT_FOLDED &&
            format != EXPORT_SVG)
            return error_set(error,
                             "--%s is for .folded and .svg; other formats hold the whole trace",
                             option->name);
    }
    if (format != EXPORT_FOLDED && format != EXPORT_SVG && option_value(arguments, "weight"))
        return error_set(error, "--weight is for .folded and .svg; other formats hold every time");
    if (format != EXPORT_FOLDED && format != EXPORT_SVG && option_value(arguments, "stacks-only"))
        return error_set(error, "--stacks-only is for .folded and .svg; other formats hold all");
    if (format != EXPORT_HTML && option_value(arguments, "baseline"))
        return error_set(error, "--baseline is for .html; other formats hold one trace");
    if (conversion->with_source && format != EXPORT_HTML && format != EXPORT_TEF)
        return error_set(error, "--with-source is for .html and .tef; other formats hold none");
    if (format == EXPORT_NONE && arguments->operands.count > 1)
        return error_set(error, "clean CTF holds one recording; write several as .tef or .html");
    return old_input_check(arguments, error) && several_check(arguments, error);
}

static bool convert(struct conversion *conversion, struct error *error)
{
    if (conversion->format == EXPORT_NONE)
        return write_ctf_folder(conversion->input, conversion->target, error);
    return target_may_replace(conversion->arguments, conversion->target, error) &&
           (conversion->format == EXPORT_HTML ? write_page : write_file)(conversion, error);
}

static enum exit_status run(const struct arguments *arguments)
{
    struct error error;
    struct conversion conversion = {.arguments = arguments,
                                    .input = arguments->operands.items[0],
                                    .target = option_value(arguments, "output"),
                                    .with_source = option_value(arguments, "with-source")};
    if (!choose_format(&conversion, &error) || !check_options(&conversion, &error))
        return fail_usage(arguments->command, &error);
    if (!convert(&conversion, &error))
        return fail(&error);
    tell_contents(&conversion);
    return EXIT_DONE;
}

static const struct command_option options[] = {
    {"output", "OUT", "What to write; - is standard output", 'o'},
    {"format", "NAME", "In place of OUT's ending: " EXPORT_FORMAT_NAMES, 0},
    {"baseline", "OLD", "For .html: an old trace to compare with", 0},
    {"with-source", NULL, "For .html and .tef: include the source text around samples", 0},
    {"weight", "TIME", "For .folded and .svg: the spans' cpu or wall time, and not samples", 0},
    {"stacks-only", NULL, "For .folded and .svg: whole stacks, not under their spans", 0},
    {"force", NULL, "Replace a trace or a model that anemo did not convert", 0},
    {0},
};

const struct command convert_command = {
    .name = "convert",
    .usage = "FILE... -o OUT",
    .summary = "Write a trace in another format",
    .details = "OUT's ending chooses the format:\n"
               "  .html         the viewer and the trace in one file, to share\n"
               "  .tef, .json   for Perfetto, speedscope and Zephelin's viewer\n"
               "  .folded       folded stacks, for flame graph tools\n"
               "  .svg          a flame graph, which zooms and searches in a browser\n"
               "  .csv          a row for each span, event and sample\n"
               "  DIR/          clean CTF, for babeltrace2 and Trace Compass\n\n" SEVERAL_HELP,
    .options = {options, selection_options, input_options, several_options, old_input_options},
    .min_operands = 1,
    .max_operands = TRACE_MAX_SOURCES,
    .run = run,
};
