/* From a path to a finished trace: finds the stream and its side files, and reads them all. */
#ifndef LOAD_LOAD_H
#define LOAD_LOAD_H

#include "base/out.h"
#include "import/importer.h"

/* Each may be NULL. */
struct load_options {
    const char *elf, *build_dir, *metadata;
    void (*on_progress)(uint64_t done_bytes, uint64_t total_bytes); /* the total may be 0 */
};

/* `path` is a file, a CTF folder, or "-" for standard input. */
struct trace *load_trace(const char *path, const struct load_options *options, struct error *error);

/* TSDL for another producer's CTF. Both stay empty when there is none. */
struct load_metadata {
    struct out text, path;
};

/* The two steps around the import, for a caller that has its own source of bytes.
 * `stream` is a file beside which to look for TSDL, or NULL. */
bool load_metadata(struct load_metadata *metadata, const char *stream,
                   const struct load_options *options, struct error *error);
struct import_options load_import_options(struct load_metadata *metadata);
void load_metadata_free(struct load_metadata *metadata);
bool load_symbols(struct trace *trace, const struct load_options *options, struct error *error);

#endif
