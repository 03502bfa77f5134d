/* Looks a few records ahead of a place in the stream, to judge whether a record starts there. */
#ifndef IMPORT_CTF_CHAIN_H
#define IMPORT_CTF_CHAIN_H

#include "import/ctf/record.h"

#define CHAIN_LENGTH 8
#define ZERO_RUN_BYTES 16

/* What may stand between two records. */
enum sign {
    SIGN_NONE,
    SIGN_UNDECIDED, /* more bytes are needed to tell */
    SIGN_ZEROS,
    SIGN_BOOT,
    SIGN_DUMP_START,
    SIGN_DUMP_END,
};

struct window {
    const uint8_t *at, *end;
    bool is_final; /* no bytes will come after `end` */
};

enum chain_end {
    CHAIN_FULL,
    CHAIN_CLEAN, /* at a sign, or at the very end of the input */
    CHAIN_CUT,   /* the input ends inside the next record */
    CHAIN_BROKEN,
    CHAIN_UNDECIDED,
};

struct chain {
    struct record records[CHAIN_LENGTH];
    int content[CHAIN_LENGTH]; /* each record's own evidence */
    int link[CHAIN_LENGTH];    /* that of the step from its stamp to the next, or of a clean end */
    size_t count;
    enum chain_end end;
    enum reading stopper; /* why a chain is broken; records[count] is what was read there */
};

enum sign sign_at(const struct dialect *dialect, struct window window, size_t *size);
void chain_follow(struct chain *chain, struct record_reader *reader, struct window window);

/* Whether it holds enough evidence to start reading at, its first record included. */
bool chain_convinces(const struct chain *chain, int first_needs);

/* Operators may be sent late, in formats that have room for the whole time. */
static inline bool may_be_late(const struct dialect *dialect, const struct record *record)
{
    return dialect->stamp_mask == UINT64_MAX && record->kind && record->kind->is_operator;
}

/* The first record from `index` on whose stamp is the time of sending, or NULL. */
const struct record *chain_next_timed(const struct chain *chain, const struct dialect *dialect,
                                      size_t index);

#endif
