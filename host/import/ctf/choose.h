/* Tries each dialect on a stream's first bytes. */
#ifndef IMPORT_CTF_CHOOSE_H
#define IMPORT_CTF_CHOOSE_H

#include "import/ctf/dialect.h"

#define FIRST_TRIAL_BYTES ((size_t)1024)

struct choice {
    const struct dialect *dialect; /* the best, even if it is no good; NULL when out of memory */
    enum probe_result confidence;
};

/* Trials are on FIRST_TRIAL_BYTES, on twice as many and so on, until one is certain. */
struct choice choose_dialect(const struct dialects *dialects, const uint8_t *bytes, size_t size);

#endif
