/* Stands in for libFuzzer's main, and gives the target each file of the named folders, once.
 * It takes pairs of words: "--accepted FOLDER" for seeds, and "--any FOLDER". */
#include <stdio.h>

#include "fuzz.h"
#include "os/file.h"

static void replay_file(const char *path, bool is_seed)
{
    struct out file = {0};
    struct error error;
    fprintf(stderr, "%s\n", path);
    FUZZ_REQUIRE(file_read_all(path, 1 << 24, &file, &error));
    size_t size = file.buffer.count;
    uint8_t *bytes = fuzz_copy((const uint8_t *)out_string(&file), size);
    out_free(&file);
    fuzz_accepted = false;
    LLVMFuzzerTestOneInput(bytes, size);
    FUZZ_REQUIRE(fuzz_accepted || !is_seed);
    free(bytes);
}

static void replay_folder(const char *folder, bool has_seeds)
{
    struct file_names list = {0};
    struct error error;
    struct out path = {0};
    FUZZ_REQUIRE(file_kind(folder) == FILE_ABSENT || file_list(folder, &list, &error));
    FUZZ_REQUIRE(list.names.count || !has_seeds);
    VEC_EACH (name, &list.names) {
        path.buffer.count = 0;
        out_printf(&path, "%s/%s", folder, *name);
        replay_file(out_string(&path), has_seeds);
    }
    out_free(&path);
    file_names_free(&list);
}

int main(int count, char **words)
{
    FUZZ_REQUIRE(count > 1 && count % 2);
    for (int i = 1; i < count; i += 2)
        replay_folder(words[i + 1], strcmp(words[i], "--accepted") == 0);
    return 0;
}
