#include "capture/files.h"

#include <time.h>

#include "os/file.h"
#include "os/path.h"

bool capture_names_folder(const char *target)
{
    return !strchr(path_name(target), '.') || file_kind(target) == FILE_FOLDER;
}

static char *numbered_path(const struct capture_files *files, const char *ending)
{
    const char *folder = strcmp(files->folder, ".") ? files->folder : "";
    struct out path = {0};
    out_printf(&path, "%s%stracefile_%s", folder, path_joint(folder), files->stamp);
    if (files->next_number)
        out_printf(&path, "_%u", files->next_number);
    out_text(&path, ending);
    char *copy = path.failed ? NULL : strdup(out_string(&path));
    out_free(&path);
    return copy;
}

static bool choose_names(struct capture_files *files, struct capture_file *file)
{
    char stamp[sizeof files->stamp] = "";
    time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y%m%d_%H%M%S", localtime(&now));
    if (strcmp(stamp, files->stamp) != 0)
        files->next_number = 0;
    memcpy(files->stamp, stamp, sizeof stamp);
    do {
        free(file->path);
        free(file->tef_path);
        file->path = numbered_path(files, ".ctf");
        file->tef_path = numbered_path(files, ".tef");
        files->next_number++;
        if (!file->path || !file->tef_path)
            return false;
    } while (file_kind(file->path) != FILE_ABSENT || file_kind(file->tef_path) != FILE_ABSENT);
    return true;
}

static bool add_file(struct capture_files *files, const char *path, uint64_t first_byte,
                     struct error *error)
{
    struct capture_file file = {.path = path ? strdup(path) : NULL, .first_byte = first_byte};
    bool named = (path ? file.path != NULL : choose_names(files, &file)) &&
                 VEC_RESERVE(&files->list, files->list.count + 1);
    files->is_open = named ? output_open(&files->output, file.path, OUTPUT_RECORDING, error)
                           : error_no_memory(error);
    if (files->is_open) {
        files->list.items[files->list.count++] = file;
        return true;
    }
    free(file.path);
    free(file.tef_path);
    return false;
}

bool capture_files_open(struct capture_files *files, const char *target, struct error *error)
{
    *files = (struct capture_files){.folder = capture_names_folder(target) ? target : NULL};
    if (files->folder && !output_make_folder(target, error))
        return false;
    return add_file(files, files->folder ? NULL : target, 0, error);
}

static bool close_last(struct capture_files *files, struct error *error)
{
    bool was_open = files->is_open;
    files->is_open = false;
    bool done = !was_open || output_close(&files->output, error);
    files->is_cut |= !done;
    return done;
}

static bool flush(struct capture_files *files, struct error *error)
{
    return out_flush(&files->output.out) || close_last(files, error);
}

bool capture_files_write(struct capture_files *files, const uint8_t *bytes, size_t size,
                         struct error *error)
{
    files->bytes += size;
    out_bytes(&files->output.out, bytes, size);
    return flush(files, error);
}

/* The old file is shortened last, so that no failure loses a byte. */
bool capture_files_split(struct capture_files *files, uint64_t first_byte, struct error *error)
{
    struct capture_file old = *VEC_LAST(&files->list);
    if (!files->folder || first_byte <= old.first_byte)
        return true;
    uint64_t kept = first_byte - old.first_byte;
    return close_last(files, error) && add_file(files, NULL, first_byte, error) &&
           path_read_tail(old.path, kept, &files->output.out, error) && flush(files, error) &&
           path_truncate(old.path, kept, error);
}

bool capture_files_close(struct capture_files *files, struct error *error)
{
    bool done = close_last(files, error);
    if (!files->bytes && files->list.count)
        path_remove(files->list.items[0].path);
    return done;
}

void capture_files_free(struct capture_files *files)
{
    VEC_EACH (file, &files->list) {
        free(file->path);
        free(file->tef_path);
    }
    VEC_FREE(&files->list);
}
