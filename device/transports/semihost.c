/* Zephyr: a file on the computer that runs the emulator or the debugger. */
#include <zephyr/arch/common/semihost.h>
#include <zephyr/sys/printk.h>

#include "zephyr_port.h"

#define PATH CONFIG_ANEMO_SEMIHOST_PATH

enum {
    MAX_FILES = 9999
};

static long file = -1;

ANEMO_LOCAL bool exists(const char *path)
{
    long found = semihost_open(path, SEMIHOST_OPEN_RB);
    if (found >= 0)
        semihost_close(found);
    return found >= 0;
}

/* Opens to append, so that even a file that could not be read is not overwritten. */
ANEMO_LOCAL void create(void)
{
    char path[sizeof PATH "-9999.ctf"] = PATH ".ctf";
    for (int number = 2; number <= MAX_FILES && exists(path); number++)
        snprintk(path, sizeof path, "%s-%d.ctf", PATH, number);
    file = semihost_open(path, SEMIHOST_OPEN_AB);
    if (file < 0)
        printk("anemo: cannot create %s. Correct CONFIG_ANEMO_SEMIHOST_PATH.\n", path);
}

/* After a failure the rest is discarded, or the block policy would wait for ever. */
ANEMO_LOCAL size_t write(const void *bytes, size_t size)
{
    if (file >= 0 && semihost_write(file, bytes, (long)size) != 0) {
        file = -1;
        printk("anemo: the trace ends here, because it could not be written.\n");
    }
    return size;
}

const struct anemo_transport anemo_transport = {.write = write, .start = create};
