/* Trace Event Format. */
#include "import/tef/tef.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_import(&import_tef, NULL, bytes, size);
    return 0;
}
