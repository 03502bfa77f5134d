/* Stores bytes as they arrive, and follows Anemo's packets among them to count events and losses,
 * to pick out console text and to start a file at each boot. Its memory does not grow. */
#ifndef CAPTURE_CAPTURE_H
#define CAPTURE_CAPTURE_H

#include "capture/console.h"
#include "capture/files.h"
#include "import/anemo/framer.h"
#include "import/anemo/ledger.h"

struct capture {
    struct capture_files files;
    struct ledger ledger;
    struct console console;

    struct framer framer;
    struct ctf_plan *plan;
    struct records records;
    bool failed;
    struct error failure;
};

/* `target` is as for capture_files_open(). */
struct capture *capture_open(const char *target, struct error *error);
bool capture_feed(struct capture *capture, const uint8_t *bytes, size_t size, struct error *error);

/* Closes the files, after a failure too. */
bool capture_finish(struct capture *capture, struct error *error);
void capture_free(struct capture *capture);

#endif
