/* The slow path: opening and closing packets, and the policies for a full ring. */
#include "recorder.h"

struct anemo_ring anemo_rings[ANEMO_CPUS];
struct anemo_packet anemo_packets[ANEMO_CPUS][ANEMO_PACKETS];

void anemo_extend_clock(uint32_t now)
{
#ifdef ANEMO_PORT_TIME
    uint64_t time = ANEMO_PORT_TIME();
    anemo_recorder.time = time - (uint32_t)((uint32_t)time - now);
#else
    anemo_recorder.time += (uint32_t)(now - (uint32_t)anemo_recorder.time);
#endif
}

/* A link is the distance to the next packet in bytes, or 0 for none. */
ANEMO_INLINE_ void link_packet(struct anemo_packet *packet, const struct anemo_packet *next)
{
    packet->header.crc = next ? (uint32_t)((const char *)next - (char *)packet) : 0;
}

struct anemo_packet *anemo_pop_packet(struct anemo_packet **list)
{
    struct anemo_packet *packet = *list;
    if (packet) {
        int32_t distance = (int32_t)packet->header.crc;
        *list = distance ? (struct anemo_packet *)(void *)((char *)packet + distance) : NULL;
    }
    return packet;
}

void anemo_free_packet(struct anemo_ring *ring, struct anemo_packet *packet)
{
    link_packet(packet, ring->free);
    ring->free = packet;
    ring->free_count++;
}

void anemo_close_packet(struct anemo_ring *ring)
{
    struct anemo_packet *packet = ring->open;
    if (!packet)
        return;
    packet->header.size_bits = (uint16_t)((ring->cursor - (uint8_t *)packet) * 8);
    link_packet(packet, NULL);
    if (ring->oldest)
        link_packet(ring->newest, packet);
    else
        ring->oldest = packet;
    ring->newest = packet;
    ring->open = NULL;
    ring->limit = 0;
}

ANEMO_LOCAL struct anemo_packet *find_packet(struct anemo_ring *ring)
{
    while (ANEMO_POLICY == ANEMO_POLICY_BLOCK && !ring->free && anemo_recorder.write) {
        anemo_send_some();
        anemo_extend_clock(anemo_port_clock());
    }
    if (!ring->free)
        return ANEMO_POLICY == ANEMO_POLICY_OVERWRITE ? anemo_pop_packet(&ring->oldest) : NULL;
    ring->free_count--;
    return anemo_pop_packet(&ring->free);
}

ANEMO_LOCAL bool open_packet(struct anemo_ring *ring, uint32_t now)
{
    uint64_t time = anemo_recorder.time; /* before any stall */
    anemo_close_packet(ring);
    struct anemo_packet *packet = find_packet(ring);
    if (!packet) {
        ring->dropped++;
        ring->flags = ANEMO_PACKET_AFTER_GAP;
        return false;
    }
    struct anemo_packet_header *header = &packet->header;
    header->magic = ANEMO_PACKET_MAGIC;
    header->version = ANEMO_FORMAT_VERSION;
    header->cpu = ANEMO_CPUS > 1 ? (uint8_t)(ring - anemo_rings) : 0;
    header->start_time = time;
    header->clock_hz = anemo_recorder.clock_hz;
    header->sequence = ring->sequence++;
    header->interrupt_depth = ring->interrupt_depth;
    header->flags = ring->flags;
    header->events_before = ring->events;
    header->dropped = ring->dropped;
    header->thread = ring->thread;
    if (ring->flags) { /* the gap covers the recorder's time too */
        for (unsigned place = 0; place < ANEMO_PLACES; place++)
            ring->overhead[place] = 0;
        ring->entered_at = now;
    }
    ring->flags = 0;
    ring->open = packet;
    ring->cursor = packet->records;
    ring->stamped = now;
    return true;
}

/* Writes a record that bears the time at which the slow path began. */
ANEMO_LOCAL __attribute__((noinline)) void put_note(struct anemo_ring *ring, uint32_t now,
                                                    uint32_t kind, uint32_t first)
{
    uint8_t *record = ring->cursor;
    ANEMO_WORD_AT(record) = (kind & 0xFF) | now << 8;
    ANEMO_WORD_AT(record + 4) = first;
    ring->cursor = record + (kind >> 8);
    ring->events++;
}

ANEMO_LOCAL void state_own_time(struct anemo_ring *ring, uint32_t now)
{
    if (anemo_has_shed(ring)) {
        put_note(ring, now, ANEMO_KIND_(shed), ring->shed);
        ring->dropped += ring->shed;
        ring->shed = 0;
    }
    if (ring->unstated_entries)
        *anemo_current_overhead(ring) += now - ring->entered_at;
    for (unsigned place = 0; place < ANEMO_PLACES; place++) {
        if (ring->overhead[place]) {
            put_note(ring, now, ANEMO_KIND_(overhead), ring->overhead[place]);
            ring->cursor[-1] = (uint8_t)place;
            ring->overhead[place] = 0;
        }
    }
    for (; ring->unstated_entries; ring->unstated_entries--)
        put_note(ring, now, ANEMO_KIND_(recorder_enter), ring->place);
}

bool anemo_make_room(struct anemo_ring *ring, uint32_t now, size_t size)
{
    anemo_extend_clock(now);
    size += ANEMO_PREAMBLE + ring->unstated_entries * (ANEMO_KIND_(recorder_enter) >> 8);
    if (!ring->open || (size_t)((uint8_t *)(ring->open + 1) - ring->cursor) < size) {
        if (!open_packet(ring, now))
            return false;
    } else if (anemo_stamp_is_stale(ring, now)) {
        *ring->cursor = ANEMO_ID_stamp;
        ANEMO_WORD_AT(ring->cursor + 1) = ring->stamped = now;
        ANEMO_WORD_AT(ring->cursor + 5) = (uint32_t)(anemo_recorder.time >> 32);
        ring->cursor += 1 + sizeof anemo_recorder.time;
        ring->events++;
    } else {
        put_note(ring, now, ANEMO_KIND_(pause), 0);
    }
    state_own_time(ring, now);
    ring->limit = (uintptr_t)(ring->open + 1) - ANEMO_SHORT_RECORD + 1;
    return true;
}
