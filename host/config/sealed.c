#include "config/sealed.h"

#include <stdio.h>

#include "base/crc32.h"
#include "os/file.h"
#include "os/output.h"
#include "os/path.h"

enum {
    MAX_FILE_BYTES = 1 << 16
};

struct seal {
    char text[100];
};

/* Version control may have changed the line endings. */
static struct seal seal_of(const char *body, size_t size)
{
    uint32_t crc = 0;
    for (size_t i = 0; i < size; i++)
        crc = crc32_update(crc, &body[i], body[i] != '\r');
    struct seal seal;
    snprintf(seal.text, sizeof seal.text,
             "Written by anemo config, which replaces it only while unedited (%08x).", crc);
    return seal;
}

static bool is_intact(struct out *content)
{
    const char *text = out_string(content);
    const char *line_end = strchr(text, '\n');
    if (!line_end)
        return false;
    const char *body = line_end + 1;
    struct seal seal = seal_of(body, content->buffer.count - (size_t)(body - text));
    const char *found = strstr(text, seal.text);
    return found && found < line_end;
}

bool sealed_may_write(const char *path, struct error *error)
{
    if (file_kind(path) == FILE_ABSENT)
        return true;
    struct out content = {0};
    bool ours = path_is_regular_file(path) &&
                file_read_all(path, MAX_FILE_BYTES, &content, error) && is_intact(&content);
    out_free(&content);
    return ours || error_set(error,
                             "%s: anemo config did not write this, or it has been edited since; "
                             "nothing was changed. Rename or remove it, or give --print",
                             path);
}

bool sealed_write(const char *path, const char *comment, const char *body, struct error *error)
{
    struct output output;
    if (!output_open(&output, path, file_kind(path) == FILE_ABSENT ? OUTPUT_NEW : OUTPUT_REPLACE,
                     error))
        return false;
    out_printf(&output.out, "%s %s\n%s", comment, seal_of(body, strlen(body)).text, body);
    return output_close(&output, error);
}
