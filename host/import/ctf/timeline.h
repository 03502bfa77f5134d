/* Turns stamps into times, and tells a wrap from a reset and from a stamp that is wrong. */
#ifndef IMPORT_CTF_TIMELINE_H
#define IMPORT_CTF_TIMELINE_H

#include "import/ctf/chain.h"

#define LONGEST_OVERTAKING (UINT64_C(1) << 24) /* of a record, by those of an interrupt */

/* A zeroed timeline has seen nothing. */
struct timeline {
    bool started;
    uint64_t stamp, ticks; /* the latest, as sent and unwrapped */
    uint64_t longest_step, steps;
    struct opening {
        uint32_t fingerprint;
        uint64_t stamp;
    } openings[CHAIN_LENGTH]; /* the boot's first records, which a reset would repeat */
    size_t opening_count;
    bool saw_startup; /* one of them shows that they are from the very start */
};

enum timing {
    TIMING_FORWARD, /* wraps included */
    TIMING_LATE,    /* stamped before a record that was sent earlier */
    TIMING_RESET,
    TIMING_WRONG,
};

/* Judges the first record of a chain. */
enum timing timeline_judge(const struct timeline *timeline, const struct dialect *dialect,
                           const struct chain *chain, bool after_damage);

/* Whether `sequel` goes on from the latest stamp, as it could not if `record` came between. */
bool timeline_bypasses(const struct timeline *timeline, const struct dialect *dialect,
                       const struct record *record, const struct record *sequel);

/* Gives the record's time in ticks. */
uint64_t timeline_advance(struct timeline *timeline, const struct dialect *dialect,
                          const struct record *record, enum timing timing);
void timeline_restart(struct timeline *timeline);

#endif
