/* Makes a target's console text safe for a terminal, a line at a time. Colour and cursor codes are
 * dropped, and any other control byte comes out as \xHH. */
#ifndef CAPTURE_CONSOLE_H
#define CAPTURE_CONSOLE_H

#include "base/out.h"

#define START_TAG "_zpl_ctf_start__" /* Zephelin's mark of a boot, which is dropped too */

/* A zeroed one is empty. */
struct console {
    struct out lines; /* whole ones; the caller shows and empties it */
    size_t size;
    char unfinished[1024];
};

void console_feed(struct console *console, const char *text, size_t size);
void console_end_line(struct console *console); /* for the last, which may have no line end */

#endif
