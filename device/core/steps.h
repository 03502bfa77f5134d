/* For ports with a scheduler. The recorder then has no thread and no period: its work comes in
 * steps of bounded length, which the port runs when it is woken and when a step says so. */
#ifndef ANEMO_STEPS_H
#define ANEMO_STEPS_H

#include "recorder.h"

#define ANEMO_NEVER UINT32_MAX

enum {
    ANEMO_SOON_MS = 4 /* how long work that is due may wait for a good moment */
};

/* What a port's link provides, as the constant `anemo_transport`. */
struct anemo_transport {
    size_t (*write)(const void *bytes, size_t size); /* as in struct anemo_setup */
    void (*start)(void);                             /* may be NULL */

    /* May be NULL. Each step calls it, and it returns the milliseconds until it needs another, or
     * ANEMO_NEVER. Where `write` takes nothing, the link must see to that step: by this or by
     * anemo_wake(). */
    uint32_t (*poll)(void);
    bool wakes; /* it also calls anemo_wake() when it can take more after a `write` that it took */
};

extern const struct anemo_transport anemo_transport;

/* Gives a byte from the host to the recorder. */
ANEMO_INLINE_ void anemo_take_from_host(uint8_t byte)
{
    bool taken = ANEMO_COMMANDS && anemo_receive(byte);
#ifdef ANEMO_PORT_HEAR
    if (!taken)
        ANEMO_PORT_HEAR(byte);
#else
    (void)taken;
#endif
}

#if ANEMO_STEPS

extern struct anemo_steps {
    bool started;
    bool asleep;    /* there is no work, and no step will come until there is */
    bool unwatched; /* no step is planned, so the clock may wrap unseen */
    bool listening; /* every event takes the slow path, until one is news */
    bool woken;     /* since this step began */
    bool unflushed; /* the open packets hold something to send */
    bool telling;   /* a description is under way */
    bool sampling;  /* and a round of samples */
    bool pressed;   /* packets wait that only more steps can move: worth running them in a row */
    bool moved;     /* the link took something, and `moved_at` does not say so yet */
    uint8_t turns, pauses;
    uint32_t news_at, moved_at;
} anemo_steps;

/* Does one piece of work, and returns the clock's ticks until the next is due: 0 for at once, at
 * most a second's, or ANEMO_NEVER. Its time must be counted as the recorder's. */
ANEMO_UNTRACED uint32_t anemo_step(void);

ANEMO_UNTRACED void anemo_lock_and_wake(void);

/* The caller of the rest holds the lock. */

ANEMO_UNTRACED void anemo_wake(void);      /* there is work */
ANEMO_UNTRACED void anemo_hear_news(void); /* the application did something worth sending */

ANEMO_UNTRACED void anemo_start_steps(void); /* once the recorder and the link have started */
ANEMO_UNTRACED void anemo_note_turnover(struct anemo_ring *ring);
ANEMO_UNTRACED void anemo_note_listened_event(struct anemo_ring *ring);

ANEMO_INLINE_ void anemo_note_event(struct anemo_ring *ring)
{
    if (anemo_steps.listening)
        anemo_note_listened_event(ring);
}

#define anemo_clock_is_unwatched() anemo_steps.unwatched

#else
#define anemo_wake() (void)0
#define anemo_lock_and_wake() (void)0
#define anemo_note_turnover(ring) (void)0
#define anemo_note_event(ring) (void)0
#define anemo_clock_is_unwatched() false
#endif

#endif
