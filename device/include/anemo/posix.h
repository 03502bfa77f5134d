/* The POSIX port's own calls. */
#ifndef ANEMO_POSIX_H
#define ANEMO_POSIX_H

#include <anemo/anemo.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Records into a new file, from a thread of its own, until the program exits. Returns 0, or an
 * errno value: EEXIST rather than overwrite a file. */
ANEMO_CALL_(int, anemo_posix_start, (const char *path), (void)path; return 0;)

/* The calling thread's id in the trace, for ANEMO_THREAD_NAME. The one that starts is 0. */
ANEMO_CALL_(uint32_t, anemo_posix_thread, (void), return 0;)

#ifdef __cplusplus
}
#endif

#endif
