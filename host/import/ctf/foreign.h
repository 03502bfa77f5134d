/* CTF that others write: stock Zephyr, Zephelin and Zephyr's function instrumentation. */
#ifndef IMPORT_CTF_FOREIGN_H
#define IMPORT_CTF_FOREIGN_H

#include "import/importer.h"

extern const struct import_format import_zephyr_ctf;

#endif
