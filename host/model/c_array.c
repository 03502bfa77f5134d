/* Declarations differ too much to parse, so this looks only for runs of byte values. */
#include "model/c_array.h"

#include <ctype.h>

#include "model/pte.h"
#include "model/tflite.h"

#define NO_BYTE (-1)

struct source {
    const uint8_t *at, *end;
};

static int peek(const struct source *source)
{
    return source->at < source->end ? *source->at : 0;
}

static bool skip(struct source *source, const char *text)
{
    size_t size = strlen(text);
    bool found = (size_t)(source->end - source->at) >= size && memcmp(source->at, text, size) == 0;
    source->at += found ? size : 0;
    return found;
}

static void skip_past(struct source *source, const char *text)
{
    const uint8_t *found =
        memmem(source->at, (size_t)(source->end - source->at), text, strlen(text));
    source->at = found ? found + strlen(text) : source->end;
}

static void skip_blanks(struct source *source)
{
    for (;;) {
        if (isspace(peek(source)) || peek(source) == '\\')
            source->at++;
        else if (skip(source, "//"))
            skip_past(source, "\n");
        else if (skip(source, "/*"))
            skip_past(source, "*/");
        else
            return;
    }
}

static void skip_word(struct source *source)
{
    while (isalnum(peek(source)) || peek(source) == '_')
        source->at++;
}

static int read_digits(struct source *source, int base, size_t most)
{
    int value = 0;
    size_t count = 0;
    for (; count < most && isxdigit(peek(source)); count++, source->at++) {
        int digit = isdigit(peek(source)) ? peek(source) - '0' : tolower(peek(source)) - 'a' + 10;
        if (digit >= base)
            break;
        value = MIN(value * base + digit, UINT8_MAX + 1);
    }
    return count && value <= UINT8_MAX ? value : NO_BYTE;
}

/* One character of a string or a character constant. */
static int read_character(struct source *source)
{
    static const char letters[] = "abfnrtv";
    if (!skip(source, "\\") || source->at == source->end)
        return source->at < source->end ? *source->at++ : NO_BYTE;
    if (skip(source, "x"))
        return read_digits(source, 16, SIZE_MAX);
    if (isdigit(peek(source)))
        return read_digits(source, 8, 3);
    const char *letter = memchr(letters, *source->at++, sizeof letters - 1);
    return letter ? "\a\b\f\n\r\t\v"[letter - letters] : source->at[-1];
}

static int read_number(struct source *source)
{
    bool is_negative = skip(source, "-");
    int base = skip(source, "0x") || skip(source, "0X") ? 16 : peek(source) == '0' ? 8 : 10;
    int value = read_digits(source, base, SIZE_MAX);
    (void)(skip(source, "u") || skip(source, "U"));
    if (value == NO_BYTE || isalnum(peek(source)))
        return NO_BYTE;
    return is_negative ? -value & UINT8_MAX : value;
}

static bool read_string(struct source *source, struct out *bytes)
{
    while (!skip(source, "\"")) {
        if (skip(source, "\\\n") || skip(source, "\\\r\n"))
            continue;
        int value = peek(source) == '\n' ? NO_BYTE : read_character(source);
        if (value == NO_BYTE)
            return false;
        out_char(bytes, (char)value);
    }
    return true;
}

static bool read_element(struct source *source, struct out *bytes)
{
    if (skip(source, "\""))
        return read_string(source, bytes);
    bool is_quoted = skip(source, "'");
    int value = is_quoted ? read_character(source) : read_number(source);
    if (value == NO_BYTE || (is_quoted && !skip(source, "'")))
        return false;
    out_char(bytes, (char)value);
    return true;
}

static bool starts_element(const struct source *source)
{
    return isdigit(peek(source)) || (peek(source) && strchr("-'\"", peek(source)));
}

/* False if an element is no byte. Strings follow each other with no comma. */
static bool read_run(struct source *source, struct out *bytes)
{
    bool goes_on = true;
    while (goes_on && starts_element(source)) {
        if (!read_element(source, bytes))
            return false;
        skip_blanks(source);
        goes_on = skip(source, ",") || peek(source) == '"';
        skip_blanks(source);
    }
    return true;
}

static bool is_model(const struct out *run)
{
    static const char nodes[] = "\"nodes\"";
    const char *bytes = run->buffer.items;
    size_t size = run->buffer.count;
    return size && (tflite_has_magic((const uint8_t *)bytes, size) ||
                    pte_has_magic((const uint8_t *)bytes, size) ||
                    (*bytes == '{' && memmem(bytes, size, nodes, strlen(nodes))));
}

/* A file that is made to be included between braces has none of its own. An array may also end
 * with a branch of the preprocessor, as that of Zephyr's sample for the Ethos-U does. */
static bool ends_well(struct source source, bool has_brace)
{
    if (source.at == source.end)
        return !has_brace;
    return peek(&source) == '}' || peek(&source) == ';' || skip(&source, "#else") ||
           skip(&source, "#elif") || skip(&source, "#endif");
}

static size_t line_of(const uint8_t *text, const uint8_t *place)
{
    size_t line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

struct c_arrays c_arrays_read(const uint8_t *text, size_t size)
{
    struct c_arrays arrays = {0};
    struct source source = {text, text + size};
    struct out run = {0};
    bool has_brace = false;
    for (skip_blanks(&source); source.at < source.end; skip_blanks(&source)) {
        if (!starts_element(&source)) {
            has_brace = peek(&source) == '{';
            if (isalpha(*source.at++))
                skip_word(&source);
            continue;
        }
        run.buffer.count = 0;
        bool is_whole = read_run(&source, &run) && ends_well(source, has_brace);
        if (is_model(&run) && !arrays.models++) {
            arrays.bytes = run;
            arrays.stop_line = is_whole ? 0 : line_of(text, source.at);
            run = (struct out){0};
        }
    }
    out_free(&run);
    return arrays;
}
