/* perf.data, unwound through the programs that the seeds were sampled from. */
#include "import/perf/perf.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct import_options options = {
        .search = {.sysroot = SEEDS "/sysroot", .kallsyms = SEEDS "/sysroot/kallsyms"}};
    /* The rest come as through a pipe. */
    if (size % 3) {
        options.path = fuzz_file(bytes, size);
        options.is_mapped = size % 3 == 1;
    }
    fuzz_import(&import_perf, &options, bytes, size);
    return 0;
}
