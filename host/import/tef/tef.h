/* Trace Event Format: Chrome's JSON, Zephelin's dialect of it, and what Anemo itself writes. */
#ifndef IMPORT_TEF_TEF_H
#define IMPORT_TEF_TEF_H

#include "import/importer.h"

extern const struct import_format import_tef;

#endif
