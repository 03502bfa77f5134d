#include "base/printable.h"

#include "base/utf8.h"

bool is_printable(uint32_t character)
{
    bool control = character < 0x20 || (character >= 0x7F && character < 0xA0);
    bool reorders = (character >= 0x2028 && character <= 0x202E) ||
                    (character >= 0x2066 && character <= 0x2069) || character == 0x061C ||
                    character == 0x200E || character == 0x200F;
    return !control && !reorders;
}

void out_printable(struct out *out, const char *text)
{
    while (*text) {
        uint32_t character;
        size_t size = utf8_decode(text, &character);
        if (is_printable(character) && (size > 1 || character != UTF8_REPLACEMENT)) {
            out_bytes(out, text, size);
        } else {
            for (size_t i = 0; i < size; i++)
                out_printf(out, "\\x%02x", (unsigned char)text[i]);
        }
        text += size;
    }
}

/* XML also forbids the two characters after U+FFFD. */
void out_xml(struct out *out, const char *text)
{
    struct out printable = {0};
    out_printable(&printable, text);
    for (const char *at = out_string(&printable); *at; at++) {
        if (strchr("<>&\"", *at))
            out_printf(out, "&#%d;", *at);
        else if (strncmp(at, "\xEF\xBF\xBE", 3) == 0 || strncmp(at, "\xEF\xBF\xBF", 3) == 0)
            out_char(out, '?'), at += 2;
        else
            out_char(out, *at);
    }
    out->failed |= printable.failed;
    out_free(&printable);
}
