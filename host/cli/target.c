#include "cli/target.h"

#include <ctype.h>

#include "base/utf8.h"
#include "cli/input.h"
#include "cli/several.h"
#include "export/format.h"
#include "import/anemo/text.h"
#include "import/tef/tef.h"
#include "import/text/zephelin.h"
#include "model/c_array.h"
#include "os/file.h"
#include "os/path.h"

static bool is_input(const struct arguments *arguments, const char *path)
{
    VEC_EACH (given, &arguments->options) {
        if (strcmp(given->option->name, "output") != 0 && path_is_same_file(given->value, path))
            return true;
    }
    struct load_options options;
    for (size_t i = 0; i < arguments->operands.count; i++) {
        struct arguments one;
        several_pick(&one, arguments, i, &(struct error){""});
        options = input_load_options(&one);
        arguments_free(&one);
        if (load_reads_file(arguments->operands.items[i], &options, path))
            return true;
    }
    const char *old = option_value(arguments, "baseline");
    options = (struct load_options){.build_dir = option_value(arguments, "old-build-dir")};
    return old && load_reads_file(old, &options, path);
}

static bool holds_model(const uint8_t *bytes, size_t size)
{
    struct c_arrays arrays = c_arrays_read(bytes, size);
    out_free(&arrays.bytes);
    return arrays.models;
}

/* What it would be a loss to replace. NULL for an earlier conversion, and for plain text. */
static const char *describe_content(struct out *head)
{
    const struct import_options none = {0};
    const char *text = out_string(head);
    const uint8_t *bytes = (const uint8_t *)text;
    size_t size = head->buffer.count;
    if (strlen(text) < size)
        return "looks like a capture, a model or other binary data";
    if (export_wrote(text))
        return NULL;
    if (import_tef.probe(bytes, size, &none) != PROBE_NO)
        return "is JSON that anemo did not convert, such as a trace or a model";
    if (import_anemo_text.probe(bytes, size, &none) == PROBE_YES ||
        import_zephelin_text.probe(bytes, size, &none) != PROBE_NO)
        return "looks like a capture";
    if (holds_model(bytes, size))
        return "holds a model";
    text += utf8_mark_size(text);
    while (isspace((unsigned char)*text))
        text++;
    if (strncmp(text, "/* CTF", strlen("/* CTF")) == 0)
        return "describes a capture";
    return *text == '<' ? "is a page or a drawing that anemo did not write" : NULL;
}

bool target_may_replace(const struct arguments *arguments, const char *path, struct error *error)
{
    if (strcmp(path, "-") == 0 || !path_is_regular_file(path))
        return true;
    if (is_input(arguments, path))
        return error_set(error, "%s: this is the input, or a part of it; choose another name",
                         path);
    if (option_value(arguments, "force"))
        return true;
    struct out head = {0};
    bool was_read = file_read_head(path, IMPORT_PROBE_BYTES, &head, error);
    const char *content = was_read ? describe_content(&head) : "cannot be read";
    out_free(&head);
    return !content ||
           error_set(error, "%s: this %s; choose another name, or give --force to replace it", path,
                     content);
}

bool target_suits_recording(const char *path, struct error *error)
{
    const char *dot = strrchr(path, '.');
    return !dot || export_format_named(dot + 1) == EXPORT_NONE || file_kind(path) == FILE_FOLDER ||
           error_set(error,
                     "%s: a recording is saved as it comes, and is no %s file; record under "
                     "another name, and then run 'anemo convert FILE -o %s'",
                     path, dot, path);
}
