/* Other producers' CTF, in the layouts that are known without a TSDL. */
#include "fuzz.h"
#include "import/ctf/foreign.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_import(&import_zephyr_ctf, NULL, bytes, size);
    return 0;
}
