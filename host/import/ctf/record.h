/* Reads what may be a record of a stream that has no checksums, and weighs whether it is one.
 * Evidence is counted in bits: n bits means about 2^n times likelier in a record than in noise. */
#ifndef IMPORT_CTF_RECORD_H
#define IMPORT_CTF_RECORD_H

#include "base/bytes.h"
#include "import/ctf/dialect.h"

#define MAX_RECORD_BYTES 8192
#define FAMILIAR_SLOTS 4096
#define SMALL_STEP (UINT64_C(1) << 28) /* a quarter of a second, in ns */

enum {
    EVIDENCE_OF_NAME = 16,
    EVIDENCE_OF_EQUAL_STAMPS = 4,
};

struct record {
    const uint8_t *bytes;
    const struct record_kind *kind; /* NULL for an id that no TSDL describes */
    uint64_t id, stamp;
    uint32_t size, header_size;
    bool has_stamp;
};

enum reading {
    READ_RECORD,
    READ_SHORT,
    READ_INVALID,
    READ_UNKNOWN_ID, /* with no size to skip it by; its id and stamp are set */
};

struct record_reader {
    const struct dialect *dialect;
    uint32_t familiar[FAMILIAR_SLOTS]; /* hashes of accepted records' kinds and first words */
    bool familiar_ids[FAMILIAR_SLOTS];
    struct ctf_value values[3 * CTF_MAX_FIELDS];
};

/* `is_final`: no bytes will come after `end`. */
enum reading record_read(struct record_reader *reader, const uint8_t *bytes, const uint8_t *end,
                         bool is_final, struct record *record);

/* Leaves the payload of a record that has a kind in reader->values. */
void record_decode(struct record_reader *reader, const struct record *record);

/* False unless there is a record, stamped less than SMALL_STEP after `stamp`. */
bool record_read_smooth(struct record_reader *reader, const uint8_t *bytes, const uint8_t *end,
                        bool is_final, uint64_t stamp, struct record *record);

/* Of its id and first word, which is nearly always one of a few threads or kernel objects. */
static inline uint32_t record_fingerprint(const struct record *record)
{
    bool has_word = record->size - record->header_size >= 4;
    uint32_t word = has_word ? load_u32(record->bytes + record->header_size) : 0;
    return (uint32_t)((map_pair(word, (uint32_t)record->id + 1) * 0x9E3779B97F4A7C15U) >> 32);
}

static inline size_t familiar_slot(uint32_t fingerprint)
{
    return fingerprint / (UINT32_MAX / FAMILIAR_SLOTS + 1);
}

static inline void record_remember(struct record_reader *reader, const struct record *record)
{
    uint32_t fingerprint = record_fingerprint(record);
    reader->familiar[familiar_slot(fingerprint)] = fingerprint;
    reader->familiar_ids[record->id % FAMILIAR_SLOTS] = true;
}

bool record_kind_is_familiar(const struct record_reader *reader, const struct record *record);
bool record_is_familiar(const struct record_reader *reader, const struct record *record);

int record_evidence(struct record_reader *reader, const struct record *record); /* but its stamp */
int step_evidence(const struct dialect *dialect, uint64_t from, uint64_t to);

static inline uint64_t stamp_step(const struct dialect *dialect, uint64_t from, uint64_t to)
{
    return (to - from) & dialect->stamp_mask;
}

#endif
