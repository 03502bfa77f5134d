/* The files of one capture. Bytes are written at once, and no file that exists is touched. */
#ifndef CAPTURE_FILES_H
#define CAPTURE_FILES_H

#include "os/output.h"

struct capture_file {
    char *path;
    char *tef_path; /* a name that was free, or NULL when the capture has one file */
    uint64_t first_byte;
};

/* It must not move while it is open. */
struct capture_files {
    const char *folder; /* NULL when everything goes to one file */
    VEC(struct capture_file) list;
    struct output output; /* the last of the list */
    bool is_open;
    bool is_cut; /* a write failed */
    uint64_t bytes;
    char stamp[32];
    unsigned next_number; /* among the names with that stamp */
};

/* A target is a file if its name has an ending, and otherwise a folder. */
bool capture_names_folder(const char *target);

/* `target` outlives `files`. */
bool capture_files_open(struct capture_files *files, const char *target, struct error *error);
bool capture_files_write(struct capture_files *files, const uint8_t *bytes, size_t size,
                         struct error *error);

/* A boot shows only once its first packet is whole, and so already written. This moves the bytes
 * from `first_byte` of the capture on into a new file. It does nothing without a folder. */
bool capture_files_split(struct capture_files *files, uint64_t first_byte, struct error *error);

/* Removes the file of a capture that got no byte. The list stays. */
bool capture_files_close(struct capture_files *files, struct error *error);
void capture_files_free(struct capture_files *files);

#endif
