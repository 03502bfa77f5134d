/* Reads the trace back from a report.html. Such a file is the viewer's page, and then for each
 * trace a line that opens a script element, and lines of base64 that hold its TEF in gzip. */
#ifndef IMPORT_HTML_HTML_H
#define IMPORT_HTML_HTML_H

#include "import/importer.h"

#define HTML_GENERATOR "<meta name=\"generator\" content=\"Anemo\">"
#define HTML_DATA_ELEMENT "<script type=\"application/gzip\" data-role="
#define HTML_GZIP_WINDOW (15 + 16) /* zlib's way to ask for gzip */

extern const struct import_format import_html;

#endif
