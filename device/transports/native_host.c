/* native_sim: the half of the file transport that is built against the host's C library. */
#include "native_host.h"

#include <errno.h>
#include <nsi_tracing.h>
#include <stdio.h>
#include <string.h>

static FILE *file;

void anemo_native_create(const char *path)
{
    char numbered[32] = "trace.ctf";
    const char *name = path ? path : numbered;
    for (unsigned number = 2; !(file = fopen(name, "wbxe")) && !path && errno == EEXIST; number++)
        snprintf(numbered, sizeof numbered, "trace-%u.ctf", number);
    if (!file)
        nsi_print_error_and_exit("anemo: cannot create %s: %s. Give the path of a new file with "
                                 "-anemo-file=PATH.\n",
                                 name, strerror(errno));
    nsi_print_trace("anemo: recording to %s\n", name);
}

/* Each packet is flushed, so that a crash of the simulator keeps it. */
void anemo_native_write(const void *bytes, unsigned long size)
{
    if (file && (fwrite(bytes, 1, size, file) != size || fflush(file) != 0)) {
        nsi_print_warning("anemo: the trace ends here, because it could not be written: %s\n",
                          strerror(errno));
        file = NULL;
    }
}
