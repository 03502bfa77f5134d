/* What the fuzz targets share. Refusing an input is no fault; a crash, a leak or a hang is, and so
 * is output that Anemo itself cannot read. */
#ifndef FUZZ_H
#define FUZZ_H

#include "analysis/measures.h"
#include "elf/image.h"
#include "import/importer.h"
#include "model/model.h"

#define FUZZ_INPUT_NAME "input"
#define FUZZ_SEGMENT_ADDRESS 0x1000

/* Each file in targets/ defines it. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Set when an input gets through its parser. Every seed must, or the target has rotted. */
extern bool fuzz_accepted;

#define FUZZ_REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* In a block of exactly its size, so that a sanitiser sees any stray read. The caller frees it. */
uint8_t *fuzz_copy(const uint8_t *bytes, size_t size);

/* The path of a file that holds the bytes until the next call. */
const char *fuzz_file(const uint8_t *bytes, size_t size);

/* An ARM ELF whose only segment holds the bytes. */
void fuzz_image(struct image *image, const uint8_t *bytes, size_t size);

/* NULL if it is refused. With no format, it is told by content. `options` may be NULL. */
struct trace *fuzz_read(const struct import_format *format, const struct import_options *options,
                        const uint8_t *bytes, size_t size);

/* Each reads the input and puts it to use. `metadata` is TVM's, or NULL. */
void fuzz_import(const struct import_format *format, const struct import_options *options,
                 const uint8_t *bytes, size_t size);
void fuzz_model(const uint8_t *bytes, size_t size, const uint8_t *metadata, size_t metadata_size);

/* Writes clean CTF from Anemo's stream, and drops it. */
void fuzz_export_ctf(const uint8_t *bytes, size_t size);

/* uses.c: reports, exports, comparisons and queries. `choice` picks among them and their options.
 */
void fuzz_use_trace(const struct trace *trace, uint32_t choice);
void fuzz_use_model(struct model *model, uint32_t choice);

/* A replay tries every use. A fuzzer gets further by trying one in `count`. */
bool fuzz_chooses(uint32_t choice, size_t use, size_t count);

#endif
