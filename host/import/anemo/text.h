/* The text form of Anemo's stream. */
#ifndef IMPORT_ANEMO_TEXT_H
#define IMPORT_ANEMO_TEXT_H

#include "import/importer.h"

extern const struct import_format import_anemo_text;

#endif
