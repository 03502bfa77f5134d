/* The TSDL of Anemo's stream, made from the tables in anemo/events.h. */
#ifndef IMPORT_ANEMO_TSDL_H
#define IMPORT_ANEMO_TSDL_H

#include "base/out.h"

/* Describes the clean form. Its events are those of a capture too. */
void write_stream_tsdl(struct out *out, uint32_t clock_hz);

#endif
