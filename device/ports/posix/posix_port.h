#ifndef ANEMO_POSIX_PORT_H
#define ANEMO_POSIX_PORT_H

#include "recorder.h"

/* The calling thread takes no ring. It writes the descriptions into the first. */
ANEMO_UNTRACED void anemo_posix_become_drain(void);

#endif
