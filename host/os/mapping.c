#include "os/mapping.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define PIECE_BYTES ((size_t)4 << 20)

bool file_map(struct file_mapping *mapping, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    struct stat status;
    bool fits = fstat(descriptor, &status) == 0 && (uint64_t)status.st_size <= SIZE_MAX / 2;
    void *bytes = fits ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                       : MAP_FAILED;
    close(descriptor);
    if (bytes != MAP_FAILED)
        *mapping = (struct file_mapping){bytes, (size_t)status.st_size};
    return bytes != MAP_FAILED;
}

void file_unmap(struct file_mapping *mapping)
{
    if (mapping->bytes)
        munmap((void *)mapping->bytes, mapping->size);
    *mapping = (struct file_mapping){0};
}

bool file_give_pieces(const struct file_mapping *mapping, file_consumer *consume, void *context,
                      struct error *error)
{
    static const size_t lags[] = {6 * PIECE_BYTES, 12 * PIECE_BYTES, 256 * PIECE_BYTES};
    for (size_t at = 0; at < mapping->size; at += PIECE_BYTES) {
        if (!consume(context, mapping->bytes + at, MIN(PIECE_BYTES, mapping->size - at),
                     mapping->size, error))
            return false;
        for (size_t i = 0; i < COUNT_OF(lags) && lags[i] <= at; i++)
            madvise((void *)(mapping->bytes + at - lags[i]), PIECE_BYTES, MADV_DONTNEED);
    }
    return true;
}
