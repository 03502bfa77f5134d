#include "import/ctf/record.h"

enum {
    EVIDENCE_AGAINST = -32,
    EVIDENCE_OF_SIZE = 16,
    EVIDENCE_OF_FAMILIAR_WORD = 12,
    EVIDENCE_OF_FAMILIAR_KIND = 3,
    LATEST_STAMP_BITS = 60,
};

static enum reading reading_of(enum ctf_status status, const struct ctf_cursor *cursor)
{
    if (status == CTF_SHORT && cursor->end_bit < (size_t)MAX_RECORD_BYTES * 8)
        return READ_SHORT;
    return status == CTF_OK ? READ_RECORD : READ_INVALID;
}

static struct ctf_cursor cursor_at(const uint8_t *bytes, const uint8_t *end)
{
    return (struct ctf_cursor){bytes, 0, MIN((size_t)(end - bytes), MAX_RECORD_BYTES) * 8};
}

static enum ctf_status decode_part(const struct ctf_layout *layout, struct ctf_cursor *cursor,
                                   struct ctf_value **values)
{
    *values += layout->fields.count;
    return layout->steps.count ? ctf_decode(layout, cursor, *values - layout->fields.count)
                               : CTF_OK;
}

/* Sets record->size only if the header states it. */
static enum reading read_header(struct record_reader *reader, const uint8_t *bytes,
                                const uint8_t *end, struct record *record)
{
    const struct dialect *dialect = reader->dialect;
    const struct ctf_value *values = reader->values;
    struct ctf_value *next = reader->values;
    struct ctf_cursor cursor = cursor_at(bytes, end);
    enum ctf_status status = decode_part(&dialect->framing->packet_header, &cursor, &next);
    const struct dialect_stream *stream = dialect->streams.items;
    while (status == CTF_OK && dialect->stream_id_at != NO_INDEX &&
           stream->layouts->id != values[dialect->stream_id_at].integer) {
        if (stream++ == VEC_LAST(&dialect->streams))
            return READ_INVALID;
    }
    if (status == CTF_OK)
        status = decode_part(&stream->layouts->packet_context, &cursor, &next);
    if (status == CTF_OK)
        status = decode_part(&stream->layouts->event_header, &cursor, &next);
    if (status != CTF_OK)
        return reading_of(status, &cursor);

    uint64_t id = stream->id_at == NO_INDEX ? 0 : values[stream->id_at].integer;
    uint32_t place = id < stream->kind_by_id.count ? stream->kind_by_id.items[id] : 0;
    bool has_stamp = stream->stamp_at != NO_INDEX;
    *record = (struct record){.bytes = bytes,
                              .kind = place ? &dialect->kinds.items[place - 1] : NULL,
                              .id = id,
                              .stamp = has_stamp ? values[stream->stamp_at].integer : 0,
                              .header_size = (uint32_t)(cursor.bit + 7) / 8,
                              .has_stamp = has_stamp};
    if (stream->size_at == NO_INDEX)
        return place ? READ_RECORD : READ_UNKNOWN_ID;
    uint64_t bits = values[stream->size_at].integer;
    if (bits % 8 || bits / 8 < record->header_size || bits / 8 > MAX_RECORD_BYTES)
        return READ_INVALID;
    record->size = (uint32_t)(bits / 8);
    return READ_RECORD;
}

static enum reading measure_payload(struct record_reader *reader, const uint8_t *end,
                                    struct record *record)
{
    const struct record_kind *kind = record->kind;
    struct ctf_cursor cursor = cursor_at(record->bytes, end);
    cursor.bit = ((size_t)record->header_size + kind->has_cpu_prefix) * 8;
    enum ctf_status status = CTF_OK;
    if (kind->fixed_bytes != NO_INDEX)
        cursor.bit += (size_t)MIN(kind->fixed_bytes, MAX_RECORD_BYTES + 1) * 8;
    else
        status = ctf_decode(kind->payload, &cursor, reader->values);
    if (status != CTF_OK || cursor.bit > cursor.end_bit)
        return reading_of(status == CTF_OK ? CTF_SHORT : status, &cursor);
    record->size = (uint32_t)(cursor.bit + 7) / 8;
    if (kind->stamp_field != NO_INDEX) {
        record->stamp = reader->values[kind->stamp_field].integer;
        record->has_stamp = true;
    }
    return record->size ? READ_RECORD : READ_INVALID;
}

static enum reading read_packet(struct record_reader *reader, const uint8_t *end,
                                struct record *record)
{
    uint32_t stated = record->size;
    if (stated > (size_t)(end - record->bytes))
        return READ_SHORT;
    if (record->kind && (measure_payload(reader, record->bytes + stated, record) != READ_RECORD ||
                         record->size != stated))
        record->kind = NULL;
    record->size = stated;
    return READ_RECORD;
}

/* A string's NUL is not in its value, and a short text may fill a field that is made to fit it. */
static int text_evidence(const struct ctf_value *text, bool is_string)
{
    size_t length = 0;
    bool is_ascii = true;
    for (; length < text->size && text->bytes[length]; length++) {
        if (text->bytes[length] < '\t')
            return EVIDENCE_AGAINST;
        is_ascii &= text->bytes[length] >= ' ' && text->bytes[length] <= '~';
    }
    uint8_t padding = 0;
    for (size_t i = length; i < text->size; i++)
        padding |= text->bytes[i];
    bool is_full = length == text->size;
    if (!is_ascii)
        return padding || (is_full && !is_string) ? EVIDENCE_AGAINST / 4 : 0;
    if (padding || is_full)
        return length >= 3 ? EVIDENCE_OF_NAME / 4 : is_full ? 0 : -EVIDENCE_OF_NAME / 2;
    return length ? EVIDENCE_OF_NAME : 0;
}

static int payload_evidence(struct record_reader *reader, const struct record *record)
{
    int evidence = 0;
    const struct ctf_layout *payload = record->kind->payload;
    record_decode(reader, record);
    for (size_t i = 0; i < payload->fields.count; i++) {
        const struct ctf_field *field = &payload->fields.items[i];
        if (field->type == CTF_TEXT && reader->values[i].size)
            evidence += text_evidence(&reader->values[i], !field->bits);
    }
    return evidence;
}

/* How well one reading of a contested id fits: by its text, and by the header that follows it. */
static enum reading weigh_reading(struct record_reader *reader, const uint8_t *end, bool is_final,
                                  struct record *record, int *evidence)
{
    *evidence = 4 * EVIDENCE_AGAINST;
    enum reading reading = measure_payload(reader, end, record);
    if (reading != READ_RECORD)
        return reading;
    struct record next = {0};
    *evidence = payload_evidence(reader, record);
    reading = read_header(reader, record->bytes + record->size, end, &next);
    if (reading == READ_RECORD)
        *evidence += step_evidence(reader->dialect, record->stamp, next.stamp);
    else if (record->bytes + record->size == end)
        *evidence += EVIDENCE_OF_SIZE;
    else
        *evidence -= EVIDENCE_OF_SIZE / 2;
    return reading == READ_SHORT && !is_final ? READ_SHORT : READ_RECORD;
}

static enum reading read_contested(struct record_reader *reader, const uint8_t *end, bool is_final,
                                   struct record *record)
{
    struct record rival = *record;
    rival.kind = &reader->dialect->kinds.items[record->kind->rival];
    int evidence;
    int rival_evidence;
    enum reading reading = weigh_reading(reader, end, is_final, record, &evidence);
    enum reading rival_reading = weigh_reading(reader, end, is_final, &rival, &rival_evidence);
    if (!is_final && (reading == READ_SHORT || rival_reading == READ_SHORT))
        return READ_SHORT;
    if (rival_evidence <= evidence)
        return reading;
    *record = rival;
    return rival_reading;
}

enum reading record_read(struct record_reader *reader, const uint8_t *bytes, const uint8_t *end,
                         bool is_final, struct record *record)
{
    enum reading reading = read_header(reader, bytes, end, record);
    if (reading != READ_RECORD)
        return reading;
    if (record->size)
        reading = read_packet(reader, end, record);
    else if (!record->kind)
        reading = READ_INVALID;
    else if (record->kind->rival != NO_INDEX)
        reading = read_contested(reader, end, is_final, record);
    else
        reading = measure_payload(reader, end, record);
    return record->stamp >> LATEST_STAMP_BITS ? READ_INVALID : reading;
}

void record_decode(struct record_reader *reader, const struct record *record)
{
    size_t start = (size_t)record->header_size + record->kind->has_cpu_prefix;
    struct ctf_cursor cursor = {record->bytes, start * 8, (size_t)record->size * 8};
    ctf_decode(record->kind->payload, &cursor, reader->values);
}

/* What record_read() would find, for the usual header and an uncontested id. */
static inline bool read_usual(struct record_reader *reader, const uint8_t *bytes,
                              const uint8_t *end, struct record *record)
{
    const struct dialect *dialect = reader->dialect;
    const struct dialect_stream *stream = dialect->streams.items;
    size_t room = MIN((size_t)(end - bytes), MAX_RECORD_BYTES);
    if (!dialect->header_bytes || room < sizeof(uint64_t) + sizeof(uint32_t))
        return false;
    uint64_t id = load_u32(bytes + dialect->stamp_bytes) & dialect->id_mask;
    uint32_t place = id < stream->kind_by_id.count ? stream->kind_by_id.items[id] : 0;
    if (!place)
        return false;
    const struct record_kind *kind = &dialect->kinds.items[place - 1];
    *record = (struct record){.bytes = bytes,
                              .kind = kind,
                              .id = id,
                              .stamp = load_u64(bytes) & dialect->stamp_mask,
                              .size = dialect->header_bytes + kind->fixed_bytes,
                              .header_size = dialect->header_bytes,
                              .has_stamp = true};
    if (kind->rival != NO_INDEX || record->stamp >> LATEST_STAMP_BITS)
        return false;
    if (kind->fixed_bytes != NO_INDEX || !kind->shape.exists)
        return kind->fixed_bytes <= room - dialect->header_bytes;
    const struct shape *shape = &kind->shape;
    if (record->header_size + shape->size > room)
        return false;
    uint64_t extra = shape_number(&shape->length, bytes + record->header_size, 0);
    record->size = record->header_size + shape->size + (uint32_t)extra;
    return extra < MAX_RECORD_BYTES / 2 && record->size <= room;
}

bool record_read_smooth(struct record_reader *reader, const uint8_t *bytes, const uint8_t *end,
                        bool is_final, uint64_t stamp, struct record *record)
{
    return (read_usual(reader, bytes, end, record) ||
            record_read(reader, bytes, end, is_final, record) == READ_RECORD) &&
           record->stamp && record->stamp - stamp < SMALL_STEP;
}

bool record_kind_is_familiar(const struct record_reader *reader, const struct record *record)
{
    return reader->familiar_ids[record->id % FAMILIAR_SLOTS];
}

bool record_is_familiar(const struct record_reader *reader, const struct record *record)
{
    uint32_t fingerprint = record_fingerprint(record);
    return reader->familiar[familiar_slot(fingerprint)] == fingerprint;
}

static bool is_prose(const struct record *record)
{
    for (size_t i = 0; i < record->size; i++) {
        uint8_t byte = record->bytes[i];
        if ((byte < ' ' || byte > '~') && byte != '\n' && byte != '\r' && byte != '\t')
            return false;
    }
    return true;
}

static int bit_length(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}

int record_evidence(struct record_reader *reader, const struct record *record)
{
    const struct dialect *dialect = reader->dialect;
    if (!record->kind)
        return EVIDENCE_OF_SIZE / 4;
    if (is_prose(record))
        return EVIDENCE_AGAINST;
    int evidence = payload_evidence(reader, record);
    evidence += dialect->has_packets ? EVIDENCE_OF_SIZE : 0;
    if (record_kind_is_familiar(reader, record))
        evidence += EVIDENCE_OF_FAMILIAR_KIND;
    if (record->size - record->header_size >= 4 && record_is_familiar(reader, record))
        evidence += EVIDENCE_OF_FAMILIAR_WORD;
    int rarity = 8 - bit_length(dialect->kinds.count);
    return evidence + MAX(rarity, 0);
}

/* Noise steps by about 2^31, and a trace by far less. Equal stamps come of a coarse clock, but
 * also of any repeated pattern. */
int step_evidence(const struct dialect *dialect, uint64_t from, uint64_t to)
{
    int length = bit_length(stamp_step(dialect, from, to));
    if (!length)
        return to ? EVIDENCE_OF_EQUAL_STAMPS : 0;
    int evidence = 28 - MAX(length, 10);
    if (dialect->stamp_mask > UINT32_MAX)
        return length > 44 ? -8 : MAX(evidence, 4);
    return evidence;
}
