/* Anemo's own binary stream: a capture, or the files of its clean form one after the other. */
#ifndef IMPORT_ANEMO_STREAM_H
#define IMPORT_ANEMO_STREAM_H

#include "import/importer.h"

extern const struct import_format import_anemo_stream;

#endif
