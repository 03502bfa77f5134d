#include "os/path.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/file.h"

static bool look_up(const char *path, struct stat *status)
{
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, status) : stat(path, status)) == 0;
}

bool path_is_same_file(const char *first, const char *second)
{
    struct stat a, b;
    return look_up(first, &a) && look_up(second, &b) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool path_is_regular_file(const char *path)
{
    struct stat status;
    return look_up(path, &status) && S_ISREG(status.st_mode);
}

bool path_is_device(const char *path)
{
    struct stat status;
    return look_up(path, &status) && S_ISCHR(status.st_mode);
}

void path_remove(const char *path)
{
    remove(path);
}

bool path_read_tail(const char *path, uint64_t offset, struct out *out, struct error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return file_error(error, path, errno);
    char piece[BUFSIZ];
    bool found = fseeko(file, (off_t)offset, SEEK_SET) == 0;
    for (size_t size; found && (size = fread(piece, 1, sizeof piece, file));)
        out_bytes(out, piece, size);
    bool done = (found && !ferror(file)) || file_error(error, path, errno);
    fclose(file);
    return done;
}

bool path_truncate(const char *path, uint64_t size, struct error *error)
{
    return truncate(path, (off_t)size) == 0 || file_error(error, path, errno);
}
