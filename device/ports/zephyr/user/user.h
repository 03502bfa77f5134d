/* What the two sides of the system call share. */
#ifndef ANEMO_USER_H
#define ANEMO_USER_H

#include "anemo_syscall.h"
#include "zephyr_port.h"

enum anemo_user_control {
    ANEMO_USER_DESCRIBE = ANEMO_ID_LIMIT,
    ANEMO_USER_ENABLE,
    ANEMO_USER_FREEZE
};

/* trust.c. Each takes a pointer from a user thread, and fails if it leads to nothing of that kind.
 */

/* The kernel's stand-in for a name or a model, or NULL. `off` gets that member of the original. */
ANEMO_UNTRACED struct anemo_name *anemo_trusted_name(const void *pointer, enum anemo_name_kind kind,
                                                     uint8_t *off);
ANEMO_UNTRACED struct anemo_model *anemo_trusted_model(const void *pointer);

/* Copies as much of the text as fits, and ends it. */
ANEMO_UNTRACED bool anemo_copy_user_text(char copy[ANEMO_MAX_TEXT], const char *text);

#endif
