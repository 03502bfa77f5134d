/* Splits a binary stream into packets, console text and damage. */
#ifndef IMPORT_ANEMO_FRAMER_H
#define IMPORT_ANEMO_FRAMER_H

#include "import/anemo/packet.h"

/* What the bytes between packets follow, which says how likely they are to be text. */
enum framer_after {
    AFTER_NOTHING,
    AFTER_TEXT, /* or a packet */
    AFTER_DAMAGE,
};

/* Set `sink` in a zeroed one. */
struct framer {
    struct packet_sink sink;
    uint8_t later_version; /* of a packet that a newer recorder seems to have written, or 0 */
    bool cut_packet;       /* the input ends in the middle of one */

    uint64_t offset; /* of the window in the input */
    size_t filled;
    uint8_t window[4 * ANEMO_MAX_PACKET_BYTES];
    struct clean_prefix prefix; /* of the next packet, or zeroed */
    enum framer_after after;
    size_t line_size;
    char line[1024];
};

void framer_feed(struct framer *framer, const uint8_t *bytes, size_t size);
void framer_finish(struct framer *framer);

#endif
