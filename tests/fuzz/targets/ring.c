/* What a GDB server says of the recorder's memory, which a crash may have left in any state.
 * The input is the ELF's anemo_descriptor, and then steps: a place (u16), a size (u8) and bytes to
 * write there. A step with no bytes is a look at the ring, whose place says of which kind. */
#include "capture/ring.h"
#include "base/bytes.h"
#include "fuzz.h"
#include "import/anemo/stream.h"

enum {
    DESCRIPTOR_BYTES = sizeof(struct anemo_layout) + ANEMO_ADDRESS_COUNT * sizeof(uint32_t),
    STEP_BYTES = 3,
    MOST_LOOKS = 12,
    MOST_PACKETS = 64
};

static uint8_t memory[2048];

/* These three take the place of remote.c, which the gdb target covers. */
bool remote_try_read(struct remote *remote, uint64_t address, void *bytes, size_t size)
{
    memset(bytes, 0, size);
    if (remote->failed || address > sizeof memory || size > sizeof memory - address)
        return false;
    memcpy(bytes, memory + address, size);
    return true;
}

void remote_read(struct remote *remote, uint64_t address, void *bytes, size_t size)
{
    remote->failed = !remote_try_read(remote, address, bytes, size);
}

uint64_t remote_read_number(struct remote *remote, uint64_t address, size_t size)
{
    uint64_t number = 0;
    remote_read(remote, address, &number, size);
    return number;
}

static void follow_steps(struct ring *ring, const uint8_t *at, const uint8_t *end,
                         struct out *stream)
{
    memset(memory, 0, sizeof memory);
    for (unsigned looks = 0; end - at >= STEP_BYTES && looks < MOST_LOOKS;) {
        size_t place = load_u16(at) % sizeof memory;
        size_t size = MIN(at[2], (size_t)(end - at) - STEP_BYTES);
        memcpy(memory + place, at + STEP_BYTES, MIN(size, sizeof memory - place));
        at += STEP_BYTES + size;
        if (!size) {
            ring_look(ring, (enum ring_look)(place % (LOOK_LAST + 1)), stream);
            looks++;
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size < DESCRIPTOR_BYTES)
        return 0;
    struct image image;
    struct error error;
    struct remote remote = {0};
    struct recorder recorder = {.remote = &remote};
    fuzz_image(&image, bytes, DESCRIPTOR_BYTES);
    bool found = recorder_find(&recorder, &image,
                               &(struct image_symbol){.address = FUZZ_SEGMENT_ADDRESS}, &error);
    image_close(&image);
    if (!found || recorder.layout.cpus * recorder.layout.packets > MOST_PACKETS)
        return 0;
    struct out stream = {0};
    struct ring *ring = ring_new(&recorder, &error);
    FUZZ_REQUIRE(ring);
    follow_steps(ring, bytes + DESCRIPTOR_BYTES, bytes + size, &stream);
    ring_free(ring);
    if (stream.buffer.count)
        fuzz_import(&import_anemo_stream, NULL, (const uint8_t *)stream.buffer.items,
                    stream.buffer.count);
    out_free(&stream);
    return 0;
}
