/* Turns a stream's keys into rows of the trace. Keys hold for one boot, and names for all. A key
 * that is used before its name has come gets a placeholder, which the name then replaces.
 * Functions that return a row give NO_INDEX once the trace has failed. */
#ifndef IMPORT_ANEMO_DICTIONARY_H
#define IMPORT_ANEMO_DICTIONARY_H

#include "anemo/events.h"
#include "trace/flows.h"

/* Set `trace` in a zeroed one. */
struct dictionary {
    struct trace *trace;
    struct map names;  /* kind and key: a text_id, which is 0 while a used key has no name */
    struct map rows;   /* kind and key: a site, series or model */
    struct map layers; /* struct layer_key: a site */
    struct map models_by_name;
    uint64_t unnamed; /* keys that had to do without a name, over all boots */
};

struct layer_key {
    uint16_t model, subgraph, index, op;
};

/* A thread's name is not taken, as its key may pass from one thread to another. */
void dictionary_name(struct dictionary *dictionary, uint8_t kind, uint32_t key, const char *text);

/* The site of a scope, mark or interrupt, the series of a counter, or a model. */
uint32_t dictionary_row(struct dictionary *dictionary, enum anemo_name_kind kind, uint32_t key);

uint32_t dictionary_function(struct dictionary *dictionary, uint32_t address);
uint32_t dictionary_flow(struct dictionary *dictionary, uint32_t key, enum flow_point point);
uint32_t dictionary_kernel(struct dictionary *dictionary, uint8_t operation, uint32_t object);
uint32_t dictionary_inference(struct dictionary *dictionary, uint32_t model);
uint32_t dictionary_layer(struct dictionary *dictionary, struct layer_key key);
uint32_t dictionary_named_layer(struct dictionary *dictionary, uint32_t model, uint32_t subgraph,
                                uint32_t index, text_id op);

void dictionary_end_boot(struct dictionary *dictionary);
void dictionary_free(struct dictionary *dictionary);

#endif
