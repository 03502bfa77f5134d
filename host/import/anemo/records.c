#include "import/anemo/records.h"

#include "import/anemo/tsdl.h"

/* The fields of the event header. */
enum {
    HEADER_ID,
    HEADER_TIMESTAMP,
    HEADER_FIELDS
};

#define COST_OF(id, name, cost, fields) [id] = ANEMO_COST_##cost,
#define NO_FIELD(type, name)
static const uint8_t cost_kinds[ANEMO_ID_LIMIT] = {ANEMO_EVENTS(COST_OF, NO_FIELD)};

struct ctf_plan *records_plan(struct error *error)
{
    struct out tsdl = {0};
    write_stream_tsdl(&tsdl, NS_PER_SECOND);
    struct ctf_plan *plan = NULL;
    if (tsdl.failed)
        error_no_memory(error);
    else
        plan = ctf_compile(tsdl.buffer.items, tsdl.buffer.count, "Anemo's own TSDL", error);
    out_free(&tsdl);
    return plan;
}

void records_decode(const struct ctf_plan *plan, const struct packet *packet,
                    struct records *records)
{
    const struct ctf_stream *stream = &plan->streams.items[0];
    struct ctf_cursor cursor = {packet->records, 0, packet->size * 8};
    struct ctf_value *values = records->values;
    struct record *record = records->items;
    uint64_t ticks = packet->header.start_time;
    size_t read_bits = 0;
    while (read_bits < cursor.end_bit) {
        struct ctf_value header[HEADER_FIELDS];
        if (ctf_decode(&stream->event_header, &cursor, header) != CTF_OK)
            break;
        uint8_t id = (uint8_t)header[HEADER_ID].integer;
        const struct ctf_event *event = ctf_find_event(stream, id);
        if (!event || ctf_decode(&event->payload, &cursor, values) != CTF_OK)
            break;
        uint64_t stamp = header[HEADER_TIMESTAMP].integer;
        ticks = id == ANEMO_ID_stamp ? stamp : ticks + ((stamp - ticks) & RECORD_STAMP_MASK);
        *record++ = (struct record){ticks, (const union record_fields *)values, id, cost_kinds[id]};
        values += event->payload.fields.count;
        read_bits = cursor.bit;
    }
    records->count = (size_t)(record - records->items);
    records->unread = packet->size - read_bits / 8;
    records->end_time = ticks;
}
