#include "os/desktop.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include "os/file.h"

/* In a session of its own, so that Ctrl-C here does not close the browser. */
bool desktop_open_address(const char *address, struct error *error)
{
    char *const words[] = {"xdg-open", (char *)address, NULL};
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_init(&actions);
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    pid_t process;
    int failure = posix_spawnp(&process, words[0], &actions, &attributes, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return !failure || error_set(error, "xdg-open: %s; open the address in a browser yourself",
                                 strerror(failure));
}

bool desktop_random(void *bytes, size_t size, struct error *error)
{
    return getentropy(bytes, size) == 0 ||
           error_set(error, "the system gives no random bytes: %s", strerror(errno));
}

bool desktop_temporary_folder(struct out *path, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    out_printf(path, "%s/anemo-XXXXXX", parent);
    out_string(path);
    if (path->failed)
        return error_no_memory(error);
    if (!mkdtemp(path->buffer.items))
        return file_error(error, parent, errno);
    out_char(path, '/');
    return true;
}
