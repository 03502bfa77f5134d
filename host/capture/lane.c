#include "capture/lane.h"

#include "base/bytes.h"

static void write_packet(struct ring_lane *lane, struct anemo_packet_header header,
                         const uint8_t *records, size_t size, struct out *stream)
{
    header.magic = ANEMO_PACKET_MAGIC;
    header.version = ANEMO_FORMAT_VERSION;
    header.size_bits = (uint16_t)((PACKET_HEADER_BYTES + size) * 8);
    header.sequence = lane->sequence++;
    header.events_before += lane->added_events;
    header.crc = packet_crc(&header, records, size);
    out_bytes(stream, &header, sizeof header);
    out_bytes(stream, records, size);
    lane->next.flags = 0;
}

void lane_begin(struct ring_lane *lane, const struct anemo_packet_header *first)
{
    *lane = (struct ring_lane){true, *first, *first, .sequence = first->sequence};
}

static void follow(struct anemo_packet_header *next, const struct record *record)
{
    next->start_time = record->ticks;
    next->events_before++;
    if (record->id == ANEMO_ID_thread_switch)
        next->thread = (uint32_t)record->fields->thread_switch.thread.integer;
    else if (record->id == ANEMO_ID_interrupt_enter)
        next->interrupt_depth++;
    else if (record->id == ANEMO_ID_interrupt_exit && next->interrupt_depth)
        next->interrupt_depth--;
}

void lane_write(struct ring_lane *lane, const struct packet *packet, const struct records *records,
                size_t count, struct out *stream)
{
    struct anemo_packet_header *next = &lane->next;
    int32_t ahead = (int32_t)(next->events_before - packet->header.events_before);
    size_t first = (size_t)MAX(ahead, 0);
    if (first >= count)
        return;
    if (first) /* any earlier start would count as the recorder's time */
        next->start_time = records->items[first].ticks;
    else if (packet->header.events_before != lane->latest.events_before)
        *next = packet->header;
    lane->sequence += ahead < 0;
    lane->latest = packet->header;

    struct anemo_packet_header header = *next;
    size_t skipped = 0;
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        *(i < first ? &skipped : &size) += record_bytes(&records->items[i]);
        if (i >= first)
            follow(next, &records->items[i]);
    }
    write_packet(lane, header, packet->records + skipped, size, stream);
}

void lane_write_own(struct ring_lane *lane, const struct host_records *records, struct out *stream)
{
    const uint8_t *bytes = (const uint8_t *)records->bytes.buffer.items;
    size_t total = records->bytes.buffer.count;
    for (size_t at = 0; at < total;) {
        uint8_t body[PACKET_MAX_RECORD_BYTES];
        struct anemo_packet_header header = lane->next;
        size_t size = 0;
        uint32_t count = 0;
        for (; at < total && size + bytes[at] <= sizeof body; at += 1 + bytes[at], count++) {
            memcpy(body + size, bytes + at + 1, bytes[at]);
            store_u32(body + size, body[size] | (uint32_t)header.start_time << 8);
            size += bytes[at];
        }
        header.flags |= ANEMO_PACKET_FROM_HOST;
        write_packet(lane, header, body, size, stream);
        lane->added_events += count;
    }
}
