/* An ELF beside a trace. Private to elf/. */
#ifndef ELF_BINDING_H
#define ELF_BINDING_H

#include "elf/image.h"
#include "elf/search_paths.h"
#include "trace/trace.h"

struct binding {
    struct trace *trace;
    const char *path;
    const struct search_paths *paths;
    struct image image;
    VEC(uint64_t) biases; /* how far the program was moved when it was loaded, for each boot */
    struct out name;
};

/* identity.c: fills `biases`, and warns if the ELF is not the firmware of every boot. */
bool binding_verify(struct binding *binding);

/* The ELF's address for one that the trace gives, which may be just its low 32 bits. */
uint64_t binding_address(const struct binding *binding, uint64_t traced);
uint64_t binding_code_address(const struct binding *binding, uint64_t traced);

/* The function that starts at a traced address, or NULL. */
const struct image_symbol *binding_function(const struct binding *binding, uint64_t traced);

text_id binding_name(struct binding *binding, const struct image_symbol *symbol, uint64_t offset);
text_id binding_file(const struct binding *binding, const struct image_symbol *symbol);

void binding_name_interrupts(struct binding *binding); /* interrupts.c */
void binding_name_allocators(struct binding *binding); /* allocators.c */
void binding_place_crashes(struct binding *binding);   /* crashes.c */
void binding_name_samples(struct binding *binding);    /* samples.c */
void binding_find_models(struct binding *binding);     /* models.c */
void binding_map_memory(struct binding *binding);      /* memory.c */

#endif
