#include "import/unknown.h"

#include "base/utf8.h"

#define A_MODEL "a model; see it with 'anemo model', or give it with --model beside a capture"

enum {
    NOISE_ONE_IN = 50, /* a reset leaves a few stray bytes on a UART */
};

static const struct {
    size_t offset;
    const char *magic;
    const char *explanation;
} usual_mistakes[] = {
    {0, "\177ELF", "an ELF file; name a capture, and give this with --elf"},
    {4, "TFL3", A_MODEL},
    {4, "ET12", A_MODEL},
    {0, "/* CTF", "the description of one; name the stream, and give this with --metadata"},
    {0, "\037\213\010", "a gzip file; unpack it first"},
    {0, "\3757zXZ", "an xz file; unpack it first"},
    {0, "\050\265\057\375", "a zstd file; unpack it first"},
    {0, "BZh9", "a bzip2 file; unpack it first"},
    {257, "ustar", "a tar archive; unpack it first"},
    {0, "PK\003\004", "a zip file; unpack it first"},
};

static bool is_text(const uint8_t *head, size_t size)
{
    size_t controls = 0;
    for (size_t i = 0; i < size; i++)
        controls +=
            !head[i] || head[i] == 0xFF || (head[i] < ' ' && !strchr("\t\n\r\b\033", head[i]));
    return controls <= size / NOISE_ONE_IN;
}

bool explain_unknown_input(const uint8_t *head, size_t size, const struct import_options *options,
                           struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(usual_mistakes); i++) {
        size_t offset = usual_mistakes[i].offset;
        size_t length = strlen(usual_mistakes[i].magic);
        if (size >= offset + length && memcmp(head + offset, usual_mistakes[i].magic, length) == 0)
            return error_set(error, "not a trace, but %s", usual_mistakes[i].explanation);
    }
    if (has_utf16_mark(head, size))
        return error_set(error, "not a trace, but UTF-16 text; save a text trace as UTF-8, and "
                                "record a binary one with no shell or editor in between");
    if (is_text(head, size) && memmem(head, size, "\"ph\"", strlen("\"ph\"")))
        return error_set(error, "not a trace as it stands, but TEF after other text; remove what "
                                "comes before its first [ or {");
    if (is_text(head, size))
        return error_set(error, "not a trace, but only text; if it is the target's console, build "
                                "the firmware with the recorder (-S anemo on Zephyr), or capture "
                                "from the link that carries its trace");
    if (options->metadata)
        return error_set(error,
                         "not a trace as %s describes it, nor one of another format; if it is "
                         "Zephyr's CTF, " OTHER_TSDL_REMEDY,
                         import_metadata_name(options));
    return error_set(error, "not a trace that anemo knows (Anemo's stream or text, CTF, TEF, "
                            "Zephelin's text, perf.data); for another producer's CTF, give its "
                            "description with --metadata or --build-dir");
}
