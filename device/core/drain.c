/* Everything that can wait: checksums, the transport, and repeating the description. */
#include "recorder.h"

/* A description ends with up to this many records of its own. They call for no repeat. */
enum {
    TRAILING_RECORDS = 2
};

uint32_t anemo_crc(uint32_t crc, const void *bytes, size_t size)
{
    static const uint32_t of_nibble[16] = {
        0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC, 0x76DC4190, 0x6B6B51F4,
        0x4DB26158, 0x5005713C, 0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C,
        0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C,
    };
    const uint8_t *at = bytes;
    crc = ~crc;
    for (const uint8_t *end = at + size; at != end; at++) {
        crc ^= *at;
        crc = crc >> 4 ^ of_nibble[crc & 15];
        crc = crc >> 4 ^ of_nibble[crc & 15];
    }
    return ~crc;
}

#define WITH_LOCK(statement)                    \
    do {                                        \
        anemo_lock_key key = anemo_port_lock(); \
        statement;                              \
        anemo_port_unlock(key);                 \
    } while (0)

/* Under the block policy an event may have to drain, so whoever drains holds the lock throughout.
 */
#if ANEMO_POLICY == ANEMO_POLICY_BLOCK
#define OUTER_LOCK(statement) WITH_LOCK(statement)
#define INNER_LOCK(statement) statement
#else
#define OUTER_LOCK(statement) statement
#define INNER_LOCK(statement) WITH_LOCK(statement)
#endif

ANEMO_LOCAL struct anemo_packet *take_oldest(void)
{
    struct anemo_ring *chosen = anemo_rings;
    for (struct anemo_ring *ring = chosen + 1; ring < anemo_rings + ANEMO_CPUS; ring++) {
        if (ring->oldest && (!chosen->oldest ||
                             ring->oldest->header.start_time < chosen->oldest->header.start_time))
            chosen = ring;
    }
    return anemo_pop_packet(&chosen->oldest);
}

ANEMO_LOCAL bool send_binary(struct anemo_packet *packet, bool first, bool *finished)
{
    struct anemo_recorder *recorder = &anemo_recorder;
    size_t size = packet->header.size_bits / 8;
    size_t unsent = recorder->unsent;
    if (first) {
        uint32_t crc = anemo_crc(0, packet, offsetof(struct anemo_packet_header, crc));
        packet->header.crc = anemo_crc(crc, packet->records, size - sizeof packet->header);
        unsent = size;
    }
    size_t taken = recorder->write((uint8_t *)packet + size - unsent, unsent);
    recorder->unsent = (uint16_t)(unsent - taken);
    *finished = taken == unsent;
    return taken != 0;
}

bool anemo_send_some(void)
{
    struct anemo_recorder *recorder = &anemo_recorder;
    struct anemo_packet *packet = recorder->sending;
    bool first = !packet;
    if (first)
        INNER_LOCK(packet = recorder->sending = take_oldest());
    if (!packet)
        return false;
    bool finished;
    bool progress = ANEMO_TEXT ? anemo_send_text(packet, first, &finished)
                               : send_binary(packet, first, &finished);
    if (finished) {
        recorder->sending = NULL;
        INNER_LOCK(
            anemo_free_packet(&anemo_rings[ANEMO_CPUS > 1 ? packet->header.cpu : 0], packet));
    }
    return progress;
}

/* Descriptions leave half of the ring, or of the open packet, to the events. */
ANEMO_LOCAL bool has_room_to_describe(const struct anemo_ring *ring)
{
    const struct anemo_packet *open = ring->open;
    if (!open)
        return ring->free;
    return ring->free_count > ANEMO_PACKETS / 2 ||
           (uintptr_t)ring->cursor - (uintptr_t)open < ANEMO_PACKET_BYTES / 2 - 40;
}

/* A loss at the very end, or overhead about to overflow, has no later event to state it. */
ANEMO_LOCAL bool has_news(const struct anemo_ring *ring)
{
    return ((ring->flags || anemo_has_shed(ring)) && ring->free && !ring->oldest) ||
           (ring->overhead[0] | ring->overhead[ANEMO_PLACES - 1]) >> 31;
}

/* Keeps the clock's extension and the short stamps right, lets go of part-filled packets, and
 * starts the description again every two seconds while events flow. */
ANEMO_LOCAL void tend(uint32_t patience, bool describing)
{
    struct anemo_recorder *recorder = &anemo_recorder;
    uint32_t events = 0;
    uint32_t now = anemo_port_clock();
    anemo_extend_clock(now);
    for (struct anemo_ring *ring = anemo_rings; ring < anemo_rings + ANEMO_CPUS; ring++) {
        events += ring->events;
        if (anemo_stamp_is_stale(ring, now)) /* and it must stay so when the clock comes round */
            ring->stamped = now - (1U << ANEMO_STAMP_BITS);
        if (ring->open && recorder->write && !recorder->sending && !ring->oldest && !describing &&
            now - (uint32_t)ring->open->header.start_time >= patience)
            anemo_close_packet(ring);
    }
    uint32_t coarse_now = anemo_time_from_byte(1);
    if (describing)
        recorder->described_events = events;
    if (events - recorder->described_events > TRAILING_RECORDS &&
        coarse_now - recorder->described_at > recorder->clock_hz >> 7) {
        recorder->described_at = coarse_now;
        recorder->description_step = 0;
    }
}

bool anemo_service(bool flush)
{
    struct anemo_recorder *recorder = &anemo_recorder;
    bool was_free;
    WITH_LOCK(was_free = recorder->drain_free; recorder->drain_free = false);
    if (!was_free)
        return false;
    if (ANEMO_COMMANDS)
        anemo_take_request();
    anemo_settle_classes();
    uint32_t patience = flush ? 0 : recorder->clock_hz / (1000 / ANEMO_FLUSH_MS);

    /* Bounded, so that a busy producer cannot keep the caller here. */
    unsigned rounds = ANEMO_RING_BYTES;
    for (; rounds; rounds--) {
        const struct anemo_ring *ring = anemo_this_ring();
        if (has_news(ring))
            anemo_emit_info();
        bool progress = recorder->write && has_room_to_describe(ring) && anemo_describe_next();
        WITH_LOCK(tend(patience, progress));
        if (recorder->write)
            OUTER_LOCK(progress = anemo_send_some() || progress);
        if (!progress)
            break;
    }
    recorder->drain_free = true;
    return !rounds || recorder->sending;
}

ANEMO_LOCAL bool serve(void *unused)
{
    (void)unused;
    return anemo_service(false);
}

bool anemo_poll(void)
{
    return anemo_own_time(NULL, serve);
}

ANEMO_LOCAL uint16_t packets_opened(void)
{
    uint16_t sum = 0;
    for (const struct anemo_ring *ring = anemo_rings; ring < anemo_rings + ANEMO_CPUS; ring++)
        sum += ring->sequence;
    return sum;
}

/* Events may keep coming. Once the whole ring has been used again with nothing more described, all
 * that came before the call is gone. */
ANEMO_LOCAL bool flush_all(void *unused)
{
    (void)unused;
    anemo_describe();
    struct anemo_name **described = NULL;
    uint32_t opened = 0;
    for (uint16_t seen = packets_opened(); opened <= ANEMO_CPUS * ANEMO_PACKETS;) {
        if (!anemo_service(true))
            break;
        uint16_t more = (uint16_t)(packets_opened() - seen);
        seen += more;
        opened = described == anemo_recorder.undescribed ? opened + more : 0;
        described = anemo_recorder.undescribed;
    }
    return true;
}

void anemo_flush(void)
{
    anemo_own_time(NULL, flush_all);
}
