/* From a path to a finished trace: finds the stream and its side files, and reads them all. */
#ifndef LOAD_LOAD_H
#define LOAD_LOAD_H

#include "base/out.h"
#include "import/importer.h"
#include "model/given.h"

#define LOAD_MAX_MODELS MODEL_MAX_FILES
#define LOAD_MAX_DEADLINES 32

/* Each may be NULL. */
struct load_options {
    const char *elf, *build_dir, *metadata, *objdump;
    const char *models[LOAD_MAX_MODELS + 2];       /* ends in NULL; has room to show one too many */
    const char *deadlines[LOAD_MAX_DEADLINES + 1]; /* NAME=TIME; the same, but for the NULL */
    struct model_tally *tally;                     /* see model/match.h */
    struct search_paths search;                    /* for samples */
    void (*on_progress)(uint64_t done_bytes, uint64_t total_bytes); /* the total may be 0 */
};

/* `path` is a file, a CTF folder, or "-" for standard input. */
struct trace *load_trace(const char *path, const struct load_options *options, struct error *error);

/* Whether load_trace() would find `file`, as a stream, its TSDL or its ELF. */
bool load_reads_file(const char *path, const struct load_options *options, const char *file);

/* What is known of another producer's stream. */
struct load_metadata {
    struct out text, path; /* of its TSDL; both stay empty when there is none */
    uint64_t cycle_hz;
};

/* The two steps around the import, for a caller that has its own source of bytes.
 * `stream` is a file beside which to look for TSDL, or NULL. */
bool load_metadata(struct load_metadata *metadata, const char *stream,
                   const struct load_options *options, struct error *error);
struct import_options load_import_options(struct load_metadata *metadata);
void load_metadata_free(struct load_metadata *metadata);

/* Adds the deadlines, and what the model files and the ELF say. */
bool load_symbols(struct trace *trace, const struct load_options *options, struct error *error);

/* By its start. A pipe cannot be read twice, so it never counts as one. */
bool load_is_model(const char *path);

/* `paths` ends in NULL. TVM's metadata joins its graph. Free the result either way. */
bool load_model_files(struct given_models *models, const char *const *paths, struct error *error);

/* A trace with no events, which has the first of the models and what the other files say of it. */
struct trace *load_model_alone(struct given_models *models, struct model_tally *tally,
                               struct error *error);

bool load_deadlines(struct trace *trace, const struct load_options *options, struct error *error);

/* For a caller that cannot do without the ELF. */
bool load_need_elf(const struct load_options *options, struct out *path, struct error *error);

/* What the build folder says, if there is one: whether a Kconfig option is on, the number that one
 * has, and the rate of the UART that carries the trace, or 0. */
bool load_has_option(const struct load_options *options, const char *option);
bool load_option_number(const struct load_options *options, const char *option, long *number);
uint32_t load_trace_baud(const struct load_options *options);
uint64_t load_cycle_hz(const struct load_options *options); /* 0 when unknown */

/* The objdump that the ELF's CMake build used, or NULL. It is kept in `cache`. */
const char *load_built_objdump(const struct load_options *options, struct out *cache);

#endif
