/* Turns successive looks at a halted recorder's ring into an ordinary stream.
 *
 * A halt may fall in the middle of a record, so the packet being filled is trusted only as far as
 * it reached at the look before. The target must run between two looks. */
#ifndef CAPTURE_RING_H
#define CAPTURE_RING_H

#include "capture/lane.h"

enum ring_look {
    LOOK_ONLY,
    LOOK_AND_TAKE,
    LOOK_LAST, /* holds nothing back, and states the losses at the end */
};

struct ring_news {
    bool started, frozen;
    bool full;      /* it drops events, or has begun to overwrite */
    bool unsettled; /* a packet was being opened; nothing was taken */
};

struct ring;

struct ring *ring_new(const struct recorder *recorder, struct error *error);
struct ring_news ring_look(struct ring *ring, enum ring_look look, struct out *stream);
void ring_free(struct ring *ring);

#endif
