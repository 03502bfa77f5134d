#ifndef BASE_SHELL_H
#define BASE_SHELL_H

#include "base/out.h"

/* Writes a space, then the word so that a POSIX shell takes it as it is. */
void quote_for_shell(const char *word, struct out *out);

#endif
