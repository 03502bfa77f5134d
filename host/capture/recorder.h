/* Anemo's recorder as a debugger sees it, through anemo_descriptor. */
#ifndef CAPTURE_RECORDER_H
#define CAPTURE_RECORDER_H

#include "anemo/descriptor.h"
#include "capture/remote.h"
#include "elf/image.h"

struct recorder {
    struct remote *remote;
    struct anemo_layout layout;
    uint64_t at[ANEMO_ADDRESS_COUNT];
    uint64_t code_anchor;
};

struct recorder_state {
    uint32_t classes;
    uint8_t status;
};

/* Records that the host writes in the target's place. Their stamps are filled in later. */
struct host_records {
    struct out bytes; /* each record after a byte that gives its size */
};

/* Reads the descriptor from the ELF. */
bool recorder_find(struct recorder *recorder, const struct image *image,
                   const struct image_symbol *descriptor, struct error *error);

struct recorder_state recorder_read_state(const struct recorder *recorder);

/* Adds the firmware's identity, the costs, the names and the models. Returns the address of the
 * list's last link, where the next name will join it. */
uint64_t recorder_describe(const struct recorder *recorder, struct host_records *records);
bool recorder_has_name_at(const struct recorder *recorder, uint64_t link);
void recorder_add_info(const struct recorder *recorder, struct recorder_state state,
                       struct host_records *records);
void recorder_add_firmware(const struct recorder *recorder, struct host_records *records);
void host_records_add(struct host_records *records, uint8_t id, const void *fields, size_t size);

#endif
