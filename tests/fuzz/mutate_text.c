/* libFuzzer changes bytes, which mostly breaks a text's syntax. These changes keep it. */
#include <ctype.h>
#include <stdio.h>

#include "base/map.h"
#include "base/vec.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

struct text {
    uint8_t *bytes;
    size_t size, room;
    uint64_t dice;
};

struct piece {
    size_t start, end;
};

static size_t pick(struct text *text, size_t count)
{
    text->dice = hash_mix(text->dice + 1);
    return (size_t)(text->dice >> 16) % count;
}

static int is_in_line(int byte)
{
    return byte != '\n';
}

static int is_in_word(int byte)
{
    return isalnum(byte) || byte == '_';
}

/* A run of bytes of one class, at or after a random place. */
static struct piece pick_piece(struct text *text, int (*belongs)(int))
{
    size_t at = pick(text, text->size);
    while (at < text->size && !belongs(text->bytes[at]))
        at++;
    struct piece piece = {at, at};
    while (piece.start && belongs(text->bytes[piece.start - 1]))
        piece.start--;
    while (piece.end < text->size && belongs(text->bytes[piece.end]))
        piece.end++;
    return piece;
}

static struct piece pick_line(struct text *text)
{
    struct piece line = pick_piece(text, is_in_line);
    line.end += line.end < text->size;
    return line;
}

static void replace(struct text *text, struct piece piece, const void *with, size_t size)
{
    uint8_t copy[1024];
    size_t total = text->size - (piece.end - piece.start) + size;
    if (size > sizeof copy || total > text->room)
        return;
    memcpy(copy, with, size);
    memmove(text->bytes + piece.start + size, text->bytes + piece.end, text->size - piece.end);
    memcpy(text->bytes + piece.start, copy, size);
    text->size = total;
}

static void copy_over(struct text *text, struct piece to, struct piece from)
{
    replace(text, to, text->bytes + from.start, from.end - from.start);
}

static void change_number(struct text *text)
{
    static const char *const odd[] = {"-1", "1e308", "-1e308", "1e-320", "0.5", "null", "\"\""};
    static const unsigned widths[] = {7, 8, 12, 15, 16, 31, 32, 52, 53, 62, 62, 63, 63, 64};
    unsigned long long edge = UINT64_MAX >> (64 - widths[pick(text, COUNT_OF(widths))]);
    char number[32];
    size_t kind = pick(text, 8);
    if (kind < 3)
        snprintf(number, sizeof number, "%zu", pick(text, 10));
    else if (kind < 6)
        snprintf(number, sizeof number, "%s%llu", pick(text, 6) ? "" : "-", edge + pick(text, 2));
    else if (kind < 7) /* as microseconds */
        snprintf(number, sizeof number, "%llu", edge / 1000);
    else
        snprintf(number, sizeof number, "%s", odd[pick(text, COUNT_OF(odd))]);
    replace(text, pick_piece(text, isdigit), number, strlen(number));
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    struct text text = {bytes, size, room, seed};
    size_t kind = pick(&text, 10);
    if (!size || size > room || kind < 3)
        return LLVMFuzzerMutate(bytes, size, room);
    struct piece line = pick_line(&text);
    if (kind < 7)
        change_number(&text);
    else if (kind == 7)
        copy_over(&text, pick_piece(&text, is_in_word), pick_piece(&text, is_in_word));
    else if (kind == 8)
        copy_over(&text, (struct piece){line.start, line.start}, pick_line(&text));
    else if (line.end - line.start < size)
        replace(&text, line, "", 0);
    return text.size;
}
