#include "base/shell.h"

void quote_for_shell(const char *word, struct out *out)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@";
    const char *quote = !*word || word[strspn(word, plain)] ? "'" : "";
    out_printf(out, " %s", quote);
    for (; *word; word++)
        out_printf(out, *word == '\'' ? "'\\%c'" : "%c", *word);
    out_text(out, quote);
}
