#include "capture/console.h"

#include "base/printable.h"

static size_t escape_code_size(const char *text)
{
    if (strncmp(text, START_TAG, strlen(START_TAG)) == 0)
        return strlen(START_TAG);
    if (text[0] != '\033' || text[1] != '[')
        return 0;
    size_t size = 2 + strspn(text + 2, "0123456789;?");
    return text[size] >= '@' && text[size] <= '~' ? size + 1 : 0;
}

static void write_line(struct console *console)
{
    char *line = console->unfinished;
    size_t kept = 0;
    line[console->size] = '\0';
    for (const char *at = line; *at;) {
        size_t code = escape_code_size(at);
        if (!code)
            line[kept++] = (char)(*at == '\t' ? ' ' : *at);
        at += MAX(code, 1);
    }
    line[kept] = '\0';
    out_printable(&console->lines, line);
    out_char(&console->lines, '\n');
    console->size = 0;
}

void console_feed(struct console *console, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] != '\n' && text[i] != '\r' && text[i])
            console->unfinished[console->size++] = text[i];
        if (text[i] == '\n' || console->size == sizeof console->unfinished - 1)
            write_line(console);
    }
}

void console_end_line(struct console *console)
{
    if (console->size)
        write_line(console);
}
