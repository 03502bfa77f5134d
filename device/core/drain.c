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
    if (first) {
        uint32_t crc = anemo_crc(0, packet, offsetof(struct anemo_packet_header, crc));
        packet->header.crc = anemo_crc(crc, packet->records, size - sizeof packet->header);
        recorder->sent = 0;
    }
    size_t taken = recorder->write((uint8_t *)packet + recorder->sent, size - recorder->sent);
    recorder->sent += (uint16_t)taken;
    *finished = recorder->sent == size;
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
    if (ring->free_count > ANEMO_PACKETS / 2)
        return true;
    return open ? (uintptr_t)ring->cursor - (uintptr_t)open < ANEMO_PACKET_BYTES / 2 - 40
                : ring->free_count != 0;
}

/* A loss at the very end, or overhead about to overflow, has no later event to state it. */
ANEMO_LOCAL bool has_news(const struct anemo_ring *ring)
{
    return ((ring->flags || anemo_has_shed(ring)) && ring->free && !ring->oldest) ||
           (ring->overhead[0] | ring->overhead[ANEMO_PLACES - 1]) >> 31;
}

/* Keeps the clock's extension and the short stamps right, lets go of part-filled packets, and
 * starts the description again every two seconds while events flow. */
ANEMO_LOCAL void tend(bool flush, bool describing)
{
    struct anemo_recorder *recorder = &anemo_recorder;
    uint32_t events = 0;
    uint32_t now = anemo_port_clock();
    anemo_extend_clock(now);
    uint32_t coarse_now = (uint32_t)(recorder->time >> 8);
    for (struct anemo_ring *ring = anemo_rings; ring < anemo_rings + ANEMO_CPUS; ring++) {
        events += ring->events;
        if (anemo_stamp_is_stale(ring, now)) /* and it must stay so when the clock comes round */
            ring->stamped = now - (1U << ANEMO_STAMP_BITS);
        if (ring->open && recorder->write && !recorder->sending && !ring->oldest && !describing &&
            (flush || now - (uint32_t)ring->open->header.start_time >=
                          recorder->clock_hz / (1000 / ANEMO_FLUSH_MS)))
            anemo_close_packet(ring);
    }
    if (describing)
        recorder->described_events = events;
    if (events - recorder->described_events > TRAILING_RECORDS &&
        coarse_now - recorder->described_at > recorder->clock_hz >> 7) {
        recorder->described_at = coarse_now;
        anemo_describe();
    }
}

bool anemo_service(bool flush)
{
    struct anemo_recorder *recorder = &anemo_recorder;
    bool busy;
    WITH_LOCK(busy = recorder->busy; recorder->busy = true);
    if (busy)
        return false;
    if (ANEMO_COMMANDS)
        anemo_take_request();
    anemo_apply_classes();

    /* Bounded, so that a busy producer cannot keep the caller here. */
    bool progress = true;
    for (unsigned round = 0; progress && round < ANEMO_RING_BYTES; round++) {
        const struct anemo_ring *ring = anemo_this_ring();
        if (has_news(ring))
            anemo_emit_info();
        progress = recorder->write && has_room_to_describe(ring) && anemo_describe_next();
        WITH_LOCK(tend(flush, progress));
        if (recorder->write)
            OUTER_LOCK(progress |= anemo_send_some());
    }
    recorder->busy = false;
    return progress || recorder->sending;
}

ANEMO_LOCAL bool timed_service(bool flush)
{
    if (!anemo_recorder.clock_hz)
        return false;
    anemo_recorder_enter(ANEMO_PLACE_INLINE);
    bool waiting = anemo_service(flush);
    anemo_recorder_exit();
    return waiting;
}

bool anemo_poll(void)
{
    return timed_service(false);
}

void anemo_flush(void)
{
    anemo_describe();
    while (timed_service(true)) {
    }
}
