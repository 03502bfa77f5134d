/* A TSDL, then a NUL, then a stream to read with it. */
#include "fuzz.h"
#include "import/ctf/foreign.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const uint8_t *end = memchr(bytes, 0, size);
    if (!end)
        return 0;
    size_t length = (size_t)(end - bytes);
    char *text = (char *)fuzz_copy(bytes, length + 1);
    struct import_options options = {
        .metadata = text, .metadata_size = length, .metadata_name = FUZZ_INPUT_NAME};
    fuzz_import(&import_zephyr_ctf, &options, end + 1, size - length - 1);
    free(text);
    return 0;
}
