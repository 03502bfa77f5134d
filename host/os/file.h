/* Reading files and folders. Every message names the file. */
#ifndef OS_FILE_H
#define OS_FILE_H

#include <stdio.h>

#include "base/out.h"

enum file_kind {
    FILE_ABSENT,
    FILE_FOLDER,
    FILE_OTHER,
};

struct file_names {
    VEC(char *) names;
};

/* Takes one piece of a file. `size_of_file` is 0 when it is not known, as for a pipe. */
typedef bool file_consumer(void *context, const uint8_t *bytes, size_t size, uint64_t size_of_file,
                           struct error *error);

enum file_kind file_kind(const char *path);

/* "standard input" for "-", and otherwise the path. */
const char *file_display_name(const char *path);

/* "-" is standard input. A gzip file is unpacked. */
bool file_read_pieces(const char *path, file_consumer *consume, void *context, struct error *error);

/* Appends the whole file to an `out` that has no sink. */
bool file_read_all(const char *path, size_t size_limit, struct out *content, struct error *error);

/* The same, but it stops once it has `enough` bytes or more. */
bool file_read_head(const char *path, size_t enough, struct out *head, struct error *error);

/* A descriptor to read, for a library that wants one; or -1, which may be closed too. */
int file_open(const char *path, struct error *error);
void file_close(int descriptor);

/* In place of fopen() for reading, and of tmpfile(). Both give NULL after a failure. */
FILE *file_open_stream(const char *path);
FILE *file_open_temporary(void);

/* The entries that are not hidden, with numbers in their names in numeric order. */
bool file_list(const char *folder, struct file_names *list, struct error *error);
void file_names_free(struct file_names *list);

/* Says why a system call on `path` failed, with the remedy where there is one. Returns false. */
bool file_error(struct error *error, const char *path, int error_number);

#endif
