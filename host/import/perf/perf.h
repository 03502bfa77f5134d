/* perf.data, in file or pipe mode. It unwinds and names the stacks as it reads. */
#ifndef IMPORT_PERF_PERF_H
#define IMPORT_PERF_PERF_H

#include "import/importer.h"

extern const struct import_format import_perf;

#endif
