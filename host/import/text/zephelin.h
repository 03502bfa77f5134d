/* Zephelin's plain-text format, in which only scopes carry a time. */
#ifndef IMPORT_TEXT_ZEPHELIN_H
#define IMPORT_TEXT_ZEPHELIN_H

#include "import/importer.h"

extern const struct import_format import_zephelin_text;

#endif
