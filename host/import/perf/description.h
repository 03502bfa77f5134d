/* What a recording says about itself: its events, its machine and its binaries' build IDs. */
#ifndef IMPORT_PERF_DESCRIPTION_H
#define IMPORT_PERF_DESCRIPTION_H

#include "elf/binary.h"
#include "import/perf/format.h"
#include "trace/trace.h"

struct attribute {
    uint64_t config, period, fields, read_format, flags, branch_fields, user_registers;
    uint32_t type;
    uint16_t longest_chain;
    text_id name;   /* 0 until the recording gives one */
    uint32_t event; /* in the trace; NO_INDEX for one that takes no samples */
};

/* Start from (struct description){.trace = ...}. */
struct description {
    struct trace *trace;
    VEC(struct attribute) attributes;
    struct map attributes_by_id;
    struct map build_ids; /* from a path's text_id to its ID's */
    text_id host_name, release, architecture;
    bool is_directory;
};

/* `attribute` may be of any version. False if it is too short to be one. */
bool description_add_attribute(struct description *description, struct cursor attribute,
                               struct cursor ids);
void description_add_feature(struct description *description, uint64_t feature, struct cursor data);

/* For the records that carry the same in pipe mode; `body` follows the header. */
void description_add_record(struct description *description, uint32_t type, uint16_t misc,
                            struct cursor body);

struct build_id description_build_id(const struct description *description, const char *path);

/* Gives the trace its sampled events. */
void description_add_events(struct description *description);
bool attribute_samples_switches(const struct description *description,
                                const struct attribute *attribute);
void description_free(struct description *description);

#endif
