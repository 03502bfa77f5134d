/* TVM's graph or metadata, and after a NUL, metadata to go with it. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const uint8_t *end = memchr(bytes, 0, size);
    size_t length = end ? (size_t)(end - bytes) : size;
    fuzz_model(bytes, length, end ? end + 1 : NULL, end ? size - length - 1 : 0);
    return 0;
}
