#include "os/serial.h"

#include <asm/termbits.h> /* termios2, which takes any rate; <termios.h> clashes with it */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/file.h"
#include "os/path.h"

#define PSEUDO_FOLDER "/dev/pts/"

enum {
    RATE_TOLERANCE_PERCENT = 3,
    MAX_ATTRIBUTE_BYTES = 1 << 16
};

/* Appends the first line of a small file, if it is there. */
static void read_attribute(const char *folder, const char *name, struct out *text)
{
    struct out path = {0};
    struct out content = {0};
    struct error ignored;
    out_printf(&path, "%s/%s", folder, name);
    if (file_read_all(out_string(&path), MAX_ATTRIBUTE_BYTES, &content, &ignored))
        out_printf(text, "%.*s", (int)strcspn(out_string(&content), "\n"), out_string(&content));
    out_free(&content);
    out_free(&path);
}

/* Appends the name of another process that has the device open, if one can be seen. */
static bool find_holder(const char *device, struct out *holder)
{
    glob_t found = {0};
    glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && !holder->buffer.count; i++) {
        char target[PATH_MAX] = "";
        char *path = found.gl_pathv[i];
        long process = strtol(path + strlen("/proc/"), NULL, 10);
        if (process == getpid() || readlink(path, target, sizeof target - 1) < 0 ||
            strcmp(target, device) != 0)
            continue;
        *strstr(path, "/fd/") = '\0';
        read_attribute(path, "comm", holder);
        out_printf(holder, ", process %ld", process);
    }
    globfree(&found);
    return holder->buffer.count > 0;
}

static bool explain_busy(const char *device, struct error *error)
{
    struct out holder = {0};
    if (find_holder(device, &holder))
        error_set(error, "the port is busy: another program has it (%s); close that first",
                  out_string(&holder));
    else
        error_set(error, "the port is busy: another program has it; close any serial terminal, "
                         "IDE monitor or other capture");
    out_free(&holder);
    return false;
}

static bool explain_refusal(const char *device, int cause, struct error *error)
{
    struct stat status;
    if (cause == EBUSY)
        return explain_busy(device, error);
    if (cause != EACCES && cause != EPERM)
        return error_set(error, "%s; check the cable, and see 'anemo capture --list'",
                         cause == ENOENT ? "there is no such port" : strerror(cause));
    const struct group *group = stat(device, &status) ? NULL : getgrgid(status.st_gid);
    if (!group || !status.st_gid || !(status.st_mode & S_IRGRP))
        return error_set(error, "permission denied; run anemo as the user who owns the port");
    return error_set(error,
                     "permission denied; join the port's group with 'sudo usermod -aG %s $USER', "
                     "and log in again",
                     group->gr_name);
}

/* Root's open ignores TIOCEXCL, and some programs lock nothing, so look for a holder too. Whoever
 * made a pseudo-terminal may keep it open without reading. */
static bool take_alone(int descriptor, const char *device, bool is_pseudo, struct error *error)
{
    int exclusive = 0;
    struct out holder = {0};
    ioctl(descriptor, TIOCGEXCL, &exclusive);
    bool busy = (flock(descriptor, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) ||
                ((exclusive || !is_pseudo) && find_holder(device, &holder));
    out_free(&holder);
    return !busy || explain_busy(device, error);
}

static bool configure(int descriptor, uint32_t baud, bool is_pseudo, struct error *error)
{
    struct termios2 mode = {.c_cflag = CS8 | CREAD | CLOCAL | HUPCL | BOTHER,
                            .c_cc[VMIN] = 1,
                            .c_ispeed = baud,
                            .c_ospeed = baud};
    if (ioctl(descriptor, TCSETS2, &mode) || ioctl(descriptor, TCGETS2, &mode) ||
        llabs((long long)mode.c_ospeed - baud) * 100 > (long long)baud * RATE_TOLERANCE_PERCENT)
        return error_set(error, "the port cannot run at %u baud; choose another rate or adapter",
                         baud);
    if (!is_pseudo)
        ioctl(descriptor, TCFLSH, TCIFLUSH); /* what came at the old rate */
    ioctl(descriptor, TIOCEXCL);
    return true;
}

static bool find_lasting_name(const char *device, char name[PATH_MAX])
{
    glob_t found = {0};
    bool done = false;
    glob("/dev/serial/by-id/*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && !done; i++) {
        done = path_is_same_file(found.gl_pathv[i], device);
        if (done)
            snprintf(name, PATH_MAX, "%s", found.gl_pathv[i]);
    }
    globfree(&found);
    return done;
}

static int64_t link_made_ns(const char *path)
{
    struct stat status;
    if (lstat(path, &status) || !S_ISLNK(status.st_mode))
        return 0;
    return (int64_t)status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec;
}

bool serial_open(struct channel *channel, struct serial_place *place, uint32_t baud,
                 struct error *error)
{
    char device[PATH_MAX] = "";
    int64_t made = link_made_ns(place->path);
    *channel = (struct channel){.descriptor = -1, .ended = true};
    /* An old link may lead to someone's new terminal, which has taken the same number. */
    if (place->is_pseudo && made == place->link_made_ns)
        return explain_refusal(device, ENOENT, error);
    int descriptor = realpath(place->path, device)
                         ? open(device, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)
                         : -1;
    channel->ended = descriptor < 0 && (errno == ENOENT || errno == ENODEV || errno == ENXIO);
    if (descriptor < 0)
        return explain_refusal(device, errno, error);
    bool is_pseudo = strncmp(device, PSEUDO_FOLDER, strlen(PSEUDO_FOLDER)) == 0;
    if (!isatty(descriptor)) {
        error_set(error, "not a serial port; read a saved trace with 'anemo report', and a pipe "
                         "with 'anemo capture - < PIPE'");
    } else if (take_alone(descriptor, device, is_pseudo, error) &&
               configure(descriptor, baud, is_pseudo, error)) {
        channel->descriptor = descriptor;
        place->is_pseudo = is_pseudo;
        place->link_made_ns = is_pseudo ? made : 0;
        if (!made)
            find_lasting_name(device, place->path);
        return true;
    }
    close(descriptor);
    return false;
}

void serial_close(struct channel *channel)
{
    ioctl(channel->descriptor, TIOCNXCL); /* on a pseudo-terminal it would outlast us */
    close(channel->descriptor);
}

static void list_port(const char *folder, serial_visitor *visit, void *context)
{
    char device[PATH_MAX];
    char lasting[PATH_MAX];
    struct out text = {0};
    snprintf(device, sizeof device, "/dev/%s", strrchr(folder, '/') + 1);
    read_attribute(folder, "type", &text);
    /* The driver for built-in UARTs lists more than there are, with type 0. */
    if (strcmp(out_string(&text), "0") != 0) {
        text.buffer.count = 0;
        read_attribute(folder, "device/../product", &text);
        if (!text.buffer.count)
            read_attribute(folder, "device/../../product", &text);
        visit(context, &(struct serial_port){device, out_string(&text),
                                             find_lasting_name(device, lasting) ? lasting : NULL});
    }
    out_free(&text);
}

void serial_list(serial_visitor *visit, void *context)
{
    glob_t found = {0};
    glob("/sys/class/tty/*/device", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        *strrchr(found.gl_pathv[i], '/') = '\0';
        list_port(found.gl_pathv[i], visit, context);
    }
    globfree(&found);
}

void usb_read_text(uint8_t bus, const uint8_t *ports, int port_count, const char *which,
                   struct out *text)
{
    struct out folder = {0};
    out_printf(&folder, "/sys/bus/usb/devices/%d", bus);
    for (int i = 0; i < port_count; i++)
        out_printf(&folder, "%c%d", i ? '.' : '-', ports[i]);
    read_attribute(out_string(&folder), which, text);
    out_free(&folder);
}
