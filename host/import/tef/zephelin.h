/* Turns Zephelin's TEF back into the CTF records that it was made from, for the Zephyr mapper. */
#ifndef IMPORT_TEF_ZEPHELIN_H
#define IMPORT_TEF_ZEPHELIN_H

#include "import/tef/event.h"
#include "import/tef/timeline.h"

/* Start from (struct zephelin){.trace = ..., .mapper = ...}. */
struct zephelin {
    struct trace *trace;
    struct zephyr_mapper *mapper;
    VEC(struct zephelin_name) names;
    struct map names_by_text;
    struct pool payloads;
};

/* Whether a B, E, X or M event has a meaning of its own in the dialect. */
bool zephelin_claims(const struct trace *trace, const struct tef_event *event);

/* Gives the payload for the event's step, or NO_INDEX if it needs no step. */
uint32_t zephelin_read(struct zephelin *zephelin, const struct tef_event *event);

/* Only once every event has been read. */
void zephelin_replay(struct zephelin *zephelin, const struct step *step);
void zephelin_finish(struct zephelin *zephelin);
void zephelin_free(struct zephelin *zephelin);

#endif
