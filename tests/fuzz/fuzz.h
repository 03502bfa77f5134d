/* What the fuzz targets share. Refusing an input is no fault; a crash, leak or hang is. */
#ifndef FUZZ_H
#define FUZZ_H

#include "import/importer.h"

/* Each file in targets/ defines it. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Aborts unless it holds. */
void fuzz_require(bool condition);

/* In a block of exactly its size, so that a sanitiser sees any stray read. The caller frees it. */
uint8_t *fuzz_copy(const uint8_t *bytes, size_t size);

/* Each reads the input and, if it is accepted, writes its report. `options` may be NULL. */
void fuzz_import(const struct import_format *format, const struct import_options *options,
                 const uint8_t *bytes, size_t size);
void fuzz_model(const uint8_t *bytes, size_t size);

#endif
