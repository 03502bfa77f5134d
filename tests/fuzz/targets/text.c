/* The text form of Anemo's stream. A line that ends in " *" is given its checksum. */
#include "import/anemo/text.h"
#include "base/crc32.h"
#include "fuzz.h"

static void add_line(struct out *text, const uint8_t *line, size_t size)
{
    const uint8_t *start = memchr(line, '@', size);
    out_bytes(text, line, size);
    if (start && size > 2 && memcmp(line + size - 2, " *", 2) == 0)
        out_printf(text, "%04x",
                   crc32_update(0, start, (size_t)(line + size - 2 - start)) & 0xFFFF);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct out text = {0};
    const uint8_t *line = bytes;
    for (const uint8_t *end; (end = memchr(line, '\n', size - (size_t)(line - bytes)));) {
        add_line(&text, line, (size_t)(end - line));
        out_char(&text, '\n');
        line = end + 1;
    }
    add_line(&text, line, size - (size_t)(line - bytes));
    uint8_t *copy = fuzz_copy((const uint8_t *)text.buffer.items, text.buffer.count);
    fuzz_import(&import_anemo_text, NULL, copy, text.buffer.count);
    fuzz_export_ctf(copy, text.buffer.count);
    free(copy);
    out_free(&text);
    return 0;
}
