/* For several cores or boards that each have a recorder: what lets the host put their traces on one
 * clock. docs/cores.md is the guide. Use one of the three, about once a second.
 *
 * They are recorded while any class is, and do not give way under load. In user mode they record
 * nothing. */
#ifndef ANEMO_SYNC_H
#define ANEMO_SYNC_H

#define ANEMO_SYNC_(event, value)                                           \
    do {                                                                    \
        if (!ANEMO_IN_USER_MODE_ && anemo_recording(ANEMO_CLASS_ALL))       \
            ANEMO_EMIT_(event, (uint32_t)(value), (uint64_t)(value) >> 32); \
    } while (0)

/* A sync mark: this is the instant that the others record with the same number, such as the edge
 * of a pulse. The numbers rise, and all get them from one sender. */
ANEMO_INLINE_ void anemo_sync(uint32_t number)
{
    ANEMO_SYNC_(sync, number);
}

/* A counter that all the cores can read has just given `count`. It counts up and does not wrap. */
ANEMO_INLINE_ void anemo_sync_counter(uint64_t count)
{
    ANEMO_SYNC_(sync_counter, count);
}

/* As anemo_sync_counter(), where that counter is the recorder's own clock, which makes the merge
 * exact. One of only 32 bits will do, if every recorder starts before it first wraps. */
ANEMO_INLINE_ void anemo_sync_clock(uint64_t count)
{
    ANEMO_SYNC_(sync_clock, count);
}

#endif
