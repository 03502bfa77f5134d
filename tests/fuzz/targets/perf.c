/* perf.data, with an empty sysroot, so that what it reaches depends little on the machine. */
#include "import/perf/perf.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const struct import_options options = {.search.sysroot = EMPTY_FOLDER};
    fuzz_import(&import_perf, &options, bytes, size);
    return 0;
}
