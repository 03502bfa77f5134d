/* Stands in for libFuzzer's main: gives each named file to the target, once. */
#include <stdio.h>

#include "fuzz.h"
#include "os/file.h"

int main(int count, char **words)
{
    for (int i = 1; i < count; i++) {
        struct out file = {0};
        struct error error;
        fprintf(stderr, "%s\n", words[i]);
        if (!file_read_all(words[i], 1 << 24, &file, &error)) {
            fprintf(stderr, "%s\n", error.message);
            out_free(&file);
            return 2;
        }
        size_t size = file.buffer.count;
        uint8_t *bytes = fuzz_copy((const uint8_t *)out_string(&file), size);
        out_free(&file);
        LLVMFuzzerTestOneInput(bytes, size);
        free(bytes);
    }
    return count > 1 ? 0 : 2;
}
