/* For a kernel's port: the functions that it calls for the application, which are work items and
 * timers' callbacks. Each run becomes a span under its function's name. */
#ifndef ANEMO_HANDLERS_H
#define ANEMO_HANDLERS_H

#include <anemo/anemo.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Call it just before `function`, and keep what it returns. */
ANEMO_CALL_(uint32_t, anemo_handler_begin, (uintptr_t function, enum anemo_handler kind),
            (void)function;
            (void)kind; return 0;)

/* Call it just after `function`, with what anemo_handler_begin() returned. */
ANEMO_CALL_(void, anemo_handler_end, (uintptr_t function, enum anemo_handler kind, uint32_t run),
            (void)function;
            (void)kind; (void)run;)

#ifdef __cplusplus
}
#endif

#endif
