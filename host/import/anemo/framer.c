#include "import/anemo/framer.h"

#include "base/bytes.h"
#include "base/vec.h"

enum {
    MAGIC_FIRST_BYTE = ANEMO_PACKET_MAGIC & 0xFF,
    LAST_LIKELY_VERSION = 15,
    CONVINCING_TEXT = 8, /* records seldom hold this many letters and then a line end */
    NEEDS_MORE = -1,
};

static void end_line(struct framer *framer, bool is_text)
{
    const struct packet_sink *sink = &framer->sink;
    if (framer->line_size && is_text)
        sink->text(sink->context, framer->line, framer->line_size);
    else if (framer->line_size)
        sink->damage(sink->context, framer->line_size);
    framer->line_size = 0;
}

static bool could_be_text(uint8_t byte, enum framer_after after)
{
    if (after == AFTER_DAMAGE)
        return (byte >= ' ' && byte <= '~') || byte == '\r' || byte == '\n';
    if (byte >= 0x80)
        return byte != 0xC0 && byte != 0xC1 && byte < 0xF5;
    return byte >= ' ' || (byte >= '\a' && byte <= '\r') || byte == '\033';
}

static void take_loose_byte(struct framer *framer, uint8_t byte)
{
    if (!could_be_text(byte, framer->after)) {
        end_line(framer, byte == MAGIC_FIRST_BYTE && framer->after == AFTER_TEXT);
        framer->sink.damage(framer->sink.context, 1);
        framer->after = AFTER_DAMAGE;
        return;
    }
    framer->line[framer->line_size++] = (char)byte;
    if (byte != '\n' && framer->line_size < sizeof framer->line)
        return;
    if (framer->line_size > CONVINCING_TEXT)
        framer->after = AFTER_TEXT;
    if (framer->after == AFTER_TEXT)
        end_line(framer, true);
}

/* These return the bytes that they took, 0 if those are not what they look for, or NEEDS_MORE. */

static ptrdiff_t take_prefix(struct framer *framer, const uint8_t *at, size_t size)
{
    struct clean_prefix prefix;
    if (size < sizeof prefix + PACKET_HEADER_BYTES)
        return NEEDS_MORE;
    memcpy(&prefix, at, sizeof prefix);
    if (prefix.crc != clean_prefix_crc(&prefix))
        return 0;
    if (prefix.damaged_bytes)
        framer->sink.damage(framer->sink.context, prefix.damaged_bytes);
    if (prefix.traits & PACKET_EMPTY)
        return sizeof prefix + PACKET_HEADER_BYTES;
    framer->prefix = prefix;
    return sizeof prefix;
}

static ptrdiff_t take_packet(struct framer *framer, const uint8_t *at, size_t size)
{
    if (size < sizeof(uint32_t))
        return NEEDS_MORE;
    if (load_u32(at) != ANEMO_PACKET_MAGIC)
        return 0;
    if (size < PACKET_HEADER_BYTES)
        return NEEDS_MORE;
    struct packet packet = {.records = at + PACKET_HEADER_BYTES,
                            .offset = framer->offset + (size_t)(at - framer->window),
                            .clean_boot = framer->prefix.boot,
                            .traits = framer->prefix.traits};
    memcpy(&packet.header, at, PACKET_HEADER_BYTES);
    uint8_t version = packet.header.version;
    if (version == CLEAN_FORM)
        return take_prefix(framer, at, size);
    if (version > ANEMO_FORMAT_VERSION && version <= LAST_LIKELY_VERSION)
        framer->later_version = version;
    size_t whole = packet.header.size_bits / 8;
    if (version != ANEMO_FORMAT_VERSION || whole < PACKET_HEADER_BYTES ||
        whole > ANEMO_MAX_PACKET_BYTES)
        return 0;
    if (size < whole)
        return NEEDS_MORE;
    packet.size = whole - PACKET_HEADER_BYTES;
    if (packet_crc(&packet.header, packet.records, packet.size) != packet.header.crc)
        return 0;
    end_line(framer, framer->after != AFTER_DAMAGE);
    framer->after = AFTER_TEXT;
    framer->cut_packet = false;
    framer->prefix = (struct clean_prefix){0};
    framer->sink.packet(framer->sink.context, &packet);
    return (ptrdiff_t)whole;
}

static void scan(struct framer *framer, bool at_end)
{
    size_t at = 0;
    while (at < framer->filled) {
        const uint8_t *here = framer->window + at;
        ptrdiff_t taken =
            *here == MAGIC_FIRST_BYTE ? take_packet(framer, here, framer->filled - at) : 0;
        if (taken == NEEDS_MORE && !at_end)
            break;
        framer->cut_packet |= taken == NEEDS_MORE && framer->filled - at > sizeof(uint32_t);
        if (taken <= 0)
            take_loose_byte(framer, *here);
        at += (size_t)MAX(taken, 1);
    }
    framer->offset += at;
    framer->filled -= at;
    if (at)
        memmove(framer->window, framer->window + at, framer->filled);
}

void framer_feed(struct framer *framer, const uint8_t *bytes, size_t size)
{
    while (size) {
        size_t piece = MIN(size, sizeof framer->window - framer->filled);
        memcpy(framer->window + framer->filled, bytes, piece);
        framer->filled += piece;
        bytes += piece;
        size -= piece;
        scan(framer, false);
    }
}

void framer_finish(struct framer *framer)
{
    scan(framer, true);
    end_line(framer, framer->after != AFTER_DAMAGE);
}
