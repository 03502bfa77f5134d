/* Model files, starting from .pte seeds. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_model(bytes, size, NULL, 0);
    return 0;
}
