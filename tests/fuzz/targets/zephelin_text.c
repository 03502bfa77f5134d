/* Zephelin's text. */
#include "fuzz.h"
#include "import/text/zephelin.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_import(&import_zephelin_text, NULL, bytes, size);
    return 0;
}
