#include "os/file.h"

#include <errno.h>
#include <unistd.h>

#include "os/gunzip.h"
#include "os/system.h"

enum {
    PIECE_BYTES = 128 * 1024
};

static const char *remedy_for(int error_number)
{
    switch (error_number) {
    case ENOENT:
    case ENOTDIR:
        return "; check the path";
    case EACCES:
    case EPERM:
        return "; check its owner and permissions";
    case EISDIR:
        return "; name a file";
    case EEXIST:
        return "; choose another name, or remove it";
    case ENOSPC:
    case EDQUOT:
        return "; free some space, or write somewhere else";
    default:
        return "";
    }
}

bool file_error(struct error *error, const char *path, int error_number)
{
    return error_set(error, "%s: %s%s", path, strerror(error_number), remedy_for(error_number));
}

enum file_kind file_kind(const char *path)
{
    struct system_status status;
    if (!system_status(path, true, &status))
        return FILE_ABSENT;
    return status.kind == SYSTEM_FOLDER ? FILE_FOLDER : FILE_OTHER;
}

const char *file_display_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static bool read_pieces(int descriptor, const char *name, struct gunzip *gunzip,
                        struct error *error)
{
    struct system_status status;
    bool sized = system_status_of(descriptor, &status) && status.kind == SYSTEM_FILE;
    uint8_t piece[PIECE_BYTES];
    for (;;) {
        ssize_t size = system_read(descriptor, piece, sizeof piece);
        if (size == 0)
            return gunzip_finish(gunzip, error) || error_prefix(error, name);
        if (size < 0)
            return file_error(error, name, errno);
        if (!gunzip_take(gunzip, piece, (size_t)size, sized ? status.size : 0, error))
            return error_prefix(error, name);
    }
}

bool file_read_pieces(const char *path, file_consumer *consume, void *context, struct error *error)
{
    bool is_standard = strcmp(path, "-") == 0;
    int descriptor = is_standard ? STDIN_FILENO : system_open(path);
    if (descriptor < 0)
        return file_error(error, path, errno);
    struct gunzip gunzip = {.consume = consume, .context = context};
    bool done = read_pieces(descriptor, file_display_name(path), &gunzip, error);
    gunzip_free(&gunzip);
    if (!is_standard)
        close(descriptor);
    return done;
}

int file_open(const char *path, struct error *error)
{
    int descriptor = system_open(path);
    if (descriptor < 0)
        file_error(error, path, errno);
    return descriptor;
}

void file_close(int descriptor)
{
    if (descriptor >= 0)
        close(descriptor);
}

static FILE *stream_of(int descriptor, const char *mode)
{
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    if (!stream)
        file_close(descriptor);
    return stream;
}

FILE *file_open_stream(const char *path)
{
    return stream_of(system_open(path), "rb");
}

FILE *file_open_temporary(void)
{
    return stream_of(system_create_nameless(), "w+b");
}

struct collector {
    struct out *content;
    size_t size_limit;
};

static bool collect(void *context, const uint8_t *bytes, size_t size, uint64_t size_of_file,
                    struct error *error)
{
    struct collector *collector = context;
    if (MAX(size_of_file, collector->content->buffer.count + size) > collector->size_limit)
        return error_set(error, "it is larger than %zu MiB; check that it is the right file",
                         collector->size_limit >> 20);
    out_bytes(collector->content, bytes, size);
    return !collector->content->failed || error_no_memory(error);
}

bool file_read_all(const char *path, size_t size_limit, struct out *content, struct error *error)
{
    return file_read_pieces(path, collect, &(struct collector){content, size_limit}, error);
}

static bool collect_head(void *context, const uint8_t *bytes, size_t size, uint64_t size_of_file,
                         struct error *error)
{
    (void)size_of_file;
    struct collector *collector = context;
    out_bytes(collector->content, bytes, size);
    return collector->content->buffer.count < collector->size_limit ||
           error_set(error, "seen enough");
}

bool file_read_head(const char *path, size_t enough, struct out *head, struct error *error)
{
    return file_read_pieces(path, collect_head, &(struct collector){head, enough}, error) ||
           head->buffer.count >= enough;
}

struct listing {
    struct file_names *list;
    bool failed;
};

static void add_name(void *context, const char *name)
{
    struct listing *listing = context;
    struct file_names *list = listing->list;
    if (*name == '.')
        return;
    char *copy = VEC_RESERVE(&list->names, list->names.count + 1) ? strdup(name) : NULL;
    if (copy)
        list->names.items[list->names.count++] = copy;
    listing->failed |= !copy;
}

static int compare_names(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

bool file_list(const char *folder, struct file_names *list, struct error *error)
{
    struct listing listing = {.list = list};
    if (!system_list(folder, add_name, &listing))
        return file_error(error, folder, errno);
    VEC_SORT(&list->names, compare_names);
    return !listing.failed || error_no_memory(error);
}

void file_names_free(struct file_names *list)
{
    VEC_EACH (name, &list->names)
        free(*name);
    VEC_FREE(&list->names);
}
