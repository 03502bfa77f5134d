/* report.html. Its checksum stops a changed trace at the end, but by then that has been read. */
#include "import/html/html.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_import(&import_html, NULL, bytes, size);
    return 0;
}
