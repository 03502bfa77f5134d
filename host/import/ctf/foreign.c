/* Feeds a scanner, and hands what it finds to the mapper. */
#include "import/ctf/foreign.h"

#include <inttypes.h>

#include "base/bytes.h"
#include "import/ctf/choose.h"
#include "import/ctf/scan.h"
#include "import/unknown.h"
#include "import/zephyr/mapper.h"

#define METADATA_REMEDY                                                                  \
    "give the TSDL of the Zephyr tree that built the firmware, with --metadata FILE or " \
    "--build-dir DIR"

enum {
    NS_PER_SECOND = 1000000000,
    TOTAL_BYTES = 12,       /* an address and a time, in Zephelin's list of function totals */
    UNKNOWN_ID_REPEATS = 3, /* damage does not give one id so often */
    LIST_OF_TOTALS = ZEPHYR_IGNORED + 1,
};

/* Which of a kind's fields go where in the mapper's record. */
struct binding {
    bool is_made;
    struct zephyr_event event;
    uint8_t count;
    struct bound_field {
        uint8_t from, to;
        struct shape_field place; /* if the kind has a shape */
    } fields[LIST_OF_TOTALS + 1];
};

struct foreign {
    struct trace *trace;
    const struct import_options *options;
    struct dialects dialects;
    struct zephyr_mapper *mapper;
    struct binding *bindings; /* by kind; NULL until the dialect is chosen */
    VEC(uint8_t) unread;
    size_t next_trial;
    bool boot_has_events;
    uint64_t undescribed, undescribed_id; /* events with an id that no TSDL describes */
    uint8_t unknown_ids[CTF_MAX_EVENT_ID + 1];
    struct scanner scanner;
    struct zephyr_clock clock;
};

static unsigned target_of(const struct record_kind *kind, struct zephyr_event event,
                          const struct ctf_field *field)
{
    if (field->type == CTF_ARRAY && !field->bits && strcmp(kind->name, "profile") == 0)
        return LIST_OF_TOTALS;
    enum zephyr_field target = zephyr_field_named(event, field->name);
    bool fits = field->type <= CTF_SIGNED;
    if (target == ZEPHYR_TEXT)
        fits = field->type == CTF_TEXT;
    else if (target == ZEPHYR_TEMPERATURES)
        fits = field->type == CTF_ARRAY && field->element_type == CTF_REAL;
    return fits ? target : ZEPHYR_IGNORED;
}

static void bind(struct foreign *foreign, const struct record_kind *kind, struct binding *binding)
{
    unsigned taken = 1U << ZEPHYR_IGNORED;
    binding->is_made = true;
    binding->event = zephyr_classify(foreign->mapper, kind->name);
    for (size_t i = 0; i < kind->payload->fields.count; i++) {
        unsigned target = target_of(kind, binding->event, &kind->payload->fields.items[i]);
        if (taken >> target & 1)
            continue;
        taken |= 1U << target;
        binding->fields[binding->count++] = (struct bound_field){
            (uint8_t)i, (uint8_t)target,
            kind->shape.exists ? kind->shape.fields[i] : (struct shape_field){0}};
    }
    if (kind->is_zephelin)
        foreign->trace->format = "Zephelin CTF";
}

static void map_totals(struct foreign *foreign, const struct record *source,
                       const struct binding *binding, const struct ctf_value *list)
{
    const uint8_t *end = source->bytes + source->size;
    for (const uint8_t *at = list->bytes; end - at >= TOTAL_BYTES; at += TOTAL_BYTES) {
        struct zephyr_record record = {0};
        zephyr_set(&record, ZEPHYR_OBJECT, load_u32(at));
        zephyr_set(&record, ZEPHYR_VALUE, (int64_t)load_u64(at + 4));
        zephyr_map(foreign->mapper, binding->event, &record);
    }
}

/* A shape has only numbers and texts. */
static void load_fields(const struct record *source, const struct binding *binding,
                        struct zephyr_record *record)
{
    uint32_t start = source->header_size + source->kind->has_cpu_prefix;
    uint32_t extra = source->size - start - source->kind->shape.size;
    const uint8_t *payload = source->bytes + start;
    for (const struct bound_field *field = binding->fields;
         field < binding->fields + binding->count; field++) {
        if (field->to == ZEPHYR_TEXT) {
            record->text = (const char *)shape_place(&field->place, payload, extra);
            record->text_size = field->place.varies ? extra : field->place.size;
        } else {
            zephyr_set(record, field->to, (int64_t)shape_number(&field->place, payload, extra));
        }
    }
}

static void decode_and_map(struct foreign *foreign, const struct record *source,
                           const struct binding *binding, struct zephyr_record record)
{
    double temperatures[ZEPHYR_MAX_SENSORS];
    record.temperatures = temperatures;
    record_decode(&foreign->scanner.reader, source);
    for (size_t i = 0; i < binding->count; i++) {
        unsigned from = binding->fields[i].from;
        unsigned to = binding->fields[i].to;
        const struct ctf_value *value = &foreign->scanner.reader.values[from];
        if (to < ZEPHYR_NUMBER_COUNT) {
            if (value->size)
                zephyr_set(&record, to, (int64_t)value->integer);
        } else if (to == ZEPHYR_TEXT) {
            record.text = (const char *)value->bytes;
            record.text_size = value->size;
        } else if (to == ZEPHYR_TEMPERATURES) {
            record.temperature_count = MIN(value->size, ZEPHYR_MAX_SENSORS);
            for (size_t n = 0; n < record.temperature_count; n++)
                temperatures[n] =
                    ctf_element(&source->kind->payload->fields.items[from], value, n).real;
        } else if (value->bytes) {
            map_totals(foreign, source, binding, value);
            return;
        }
    }
    zephyr_map(foreign->mapper, binding->event, &record);
}

static void map_record(struct foreign *foreign, const struct record *source, int64_t time)
{
    const struct record_kind *kind = source->kind;
    struct binding *binding = &foreign->bindings[kind->index];
    if (!binding->is_made)
        bind(foreign, kind, binding);
    struct zephyr_record record; /* clearing its numbers would be much of an event's cost */
    record.time = time;
    record.present = 0;
    record.text = NULL;
    record.text_size = record.temperature_count = 0;
    if (kind->has_cpu_prefix)
        zephyr_set(&record, ZEPHYR_CPU, source->bytes[source->header_size]);
    if (kind->shape.exists) {
        load_fields(source, binding, &record);
        zephyr_map(foreign->mapper, binding->event, &record);
    } else {
        decode_and_map(foreign, source, binding, record);
    }
}

static int64_t nanoseconds(const struct dialect *dialect, uint64_t ticks)
{
    uint64_t hz = dialect->clock_hz;
    if (!hz || hz == NS_PER_SECOND)
        return (int64_t)MIN(ticks, (uint64_t)TRACE_MAX_TIME);
    uint64_t seconds = MIN(ticks / hz, (uint64_t)TRACE_MAX_TIME / NS_PER_SECOND);
    uint64_t part = hz >> 34 ? (uint64_t)((double)(ticks % hz) / (double)hz * NS_PER_SECOND)
                             : ticks % hz * NS_PER_SECOND / hz;
    return (int64_t)(seconds * NS_PER_SECOND + part);
}

static void on_record(void *context, const struct finding *finding)
{
    struct foreign *foreign = context;
    const struct record *record = finding->record;
    int64_t time = nanoseconds(foreign->scanner.reader.dialect, finding->ticks);
    foreign->trace->events++;
    if (finding->starts_boot) {
        zephyr_reset(foreign->mapper, finding->offset);
        foreign->boot_has_events = false;
    }
    if (finding->follows_damage && foreign->boot_has_events)
        zephyr_gap(foreign->mapper, time);
    if (!record->kind) {
        foreign->undescribed++;
        foreign->undescribed_id = record->id;
    } else if (!record->kind->is_reboot) {
        foreign->boot_has_events |= record->has_stamp;
        map_record(foreign, record, time);
    }
}

static void refuse_for_metadata(struct foreign *foreign)
{
    if (foreign->options->metadata)
        trace_fail(foreign->trace,
                   "it is Zephyr's CTF, but %s does not describe its events; " OTHER_TSDL_REMEDY,
                   import_metadata_name(foreign->options));
    else
        trace_fail(
            foreign->trace,
            "it is Zephyr's CTF, but a TSDL file is needed to read its events; " METADATA_REMEDY);
}

static void on_unknown_id(void *context, uint64_t id)
{
    struct foreign *foreign = context;
    if (id > CTF_MAX_EVENT_ID || foreign->unknown_ids[id] == UNKNOWN_ID_REPEATS ||
        ++foreign->unknown_ids[id] < UNKNOWN_ID_REPEATS)
        return;
    if (foreign->scanner.reader.dialect->lacks_kernel)
        refuse_for_metadata(foreign);
    else
        trace_warn(foreign->trace,
                   "%s does not describe all of the stream's events; " OTHER_TSDL_REMEDY,
                   import_metadata_name(foreign->options));
}

static void on_console(void *context, const char *text, size_t size)
{
    const struct import_options *options = ((struct foreign *)context)->options;
    if (options->on_console)
        options->on_console(options->context, text, size);
}

static bool has_stock_stamps(const struct dialect *dialect)
{
    return (dialect->stamp_bytes == 4 || dialect->stamp_bytes == 8) &&
           (!dialect->clock_hz || dialect->clock_hz == NS_PER_SECOND);
}

/* Trials are at fixed sizes, so that the choice does not depend on how the input is cut. */
static bool try_to_choose(struct foreign *foreign, bool is_final, struct error *error)
{
    size_t size = foreign->unread.count;
    bool is_last = is_final || size >= IMPORT_PROBE_BYTES;
    if (!is_last && size < foreign->next_trial)
        return true;
    while (foreign->next_trial <= size)
        foreign->next_trial *= 2;
    size = is_last ? MIN(size, IMPORT_PROBE_BYTES) : foreign->next_trial / 2;
    struct choice choice = choose_dialect(&foreign->dialects, foreign->unread.items, size);
    if (choice.dialect && choice.confidence != PROBE_YES && !is_last)
        return true;
    if (choice.dialect)
        foreign->bindings = calloc(choice.dialect->kinds.count + 1, sizeof *foreign->bindings);
    if (!foreign->bindings)
        return error_no_memory(error);
    foreign->scanner.reader.dialect = choice.dialect;
    foreign->clock.stamp_mask = choice.dialect->stamp_mask;
    foreign->clock.stated_hz = foreign->options->cycle_hz;
    if (has_stock_stamps(choice.dialect))
        foreign->scanner.timeline.clock = &foreign->clock;
    if (choice.dialect->stamps_in_fields)
        foreign->trace->format = "Zephyr instrumentation";
    return true;
}

/* Step that is lost again and again is likelier lost to unknown events than to damage. */
static bool lacks_much(const struct scanner *scanner)
{
    return scanner->damaged_places >= 3 && scanner->damaged_places * 20 > scanner->timeline.steps;
}

static const char *damage_remedy(const struct foreign *foreign)
{
    if (!foreign->scanner.reader.dialect->lacks_kernel && !lacks_much(&foreign->scanner))
        return "keep console output off the trace's link, and capture from boot";
    return foreign->options->metadata
               ? "if the link is sound, the TSDL does not fit: " OTHER_TSDL_REMEDY
               : "if the link is sound, " METADATA_REMEDY;
}

static bool read_unread(struct foreign *foreign, bool is_final, struct error *error)
{
    if (!foreign->unread.items)
        return true;
    if (!foreign->bindings && !try_to_choose(foreign, is_final, error))
        return false;
    if (foreign->bindings) {
        size_t used =
            scan(&foreign->scanner, foreign->unread.items, foreign->unread.count, is_final);
        foreign->unread.count -= used;
        memmove(foreign->unread.items, foreign->unread.items + used, foreign->unread.count);
        foreign->trace->damaged_bytes = foreign->scanner.damaged_bytes;
        if (is_final && foreign->scanner.reader.dialect->lacks_kernel &&
            lacks_much(&foreign->scanner))
            refuse_for_metadata(foreign);
    }
    if (foreign->trace->failed)
        *error = foreign->trace->failure;
    return !foreign->trace->failed;
}

static bool feed(void *reader, const uint8_t *bytes, size_t size, struct error *error)
{
    struct foreign *foreign = reader;
    while (size) {
        size_t piece = MIN(size, SCAN_LOOKAHEAD);
        if (!VEC_RESERVE(&foreign->unread, foreign->unread.count + piece))
            return error_no_memory(error);
        memcpy(foreign->unread.items + foreign->unread.count, bytes, piece);
        foreign->unread.count += piece;
        if (!read_unread(foreign, false, error))
            return false;
        bytes += piece;
        size -= piece;
    }
    return true;
}

static bool finish(void *reader, struct error *error)
{
    struct foreign *foreign = reader;
    const struct scanner *scanner = &foreign->scanner;
    if (!read_unread(foreign, true, error))
        return false;
    zephyr_finish(foreign->mapper);
    clock_warn(&foreign->clock, foreign->trace);
    if (scanner->damaged_bytes)
        trace_warn(foreign->trace,
                   "%" PRIu64 " byte%s could not be read, in %" PRIu64 " place%s from byte %" PRIu64
                   " on, and this format cannot tell how many events were lost; %s",
                   scanner->damaged_bytes, scanner->damaged_bytes == 1 ? "" : "s",
                   scanner->damaged_places, scanner->damaged_places == 1 ? "" : "s",
                   scanner->first_damage, damage_remedy(foreign));
    if (foreign->undescribed)
        trace_warn(foreign->trace,
                   "%" PRIu64 " events, such as id 0x%" PRIX64
                   ", match no known layout and were left out; " METADATA_REMEDY,
                   foreign->undescribed, foreign->undescribed_id);
    return true;
}

static void close_reader(void *reader)
{
    struct foreign *foreign = reader;
    zephyr_mapper_free(foreign->mapper);
    dialects_free(&foreign->dialects);
    VEC_FREE(&foreign->unread);
    free(foreign->bindings);
    free(foreign);
}

static void *open_reader(struct trace *trace, const struct import_options *options,
                         struct error *error)
{
    struct foreign *foreign = calloc(1, sizeof *foreign);
    if (!foreign) {
        error_no_memory(error);
        return NULL;
    }
    foreign->trace = trace;
    foreign->options = options;
    foreign->next_trial = FIRST_TRIAL_BYTES;
    foreign->scanner.on_record = on_record;
    foreign->scanner.on_unknown_id = on_unknown_id;
    foreign->scanner.on_console = on_console;
    foreign->scanner.context = foreign;
    foreign->mapper = zephyr_mapper_new(trace);
    trace->format = "Zephyr CTF";
    if (foreign->mapper ? dialects_build(&foreign->dialects, options, error)
                        : error_no_memory(error))
        return foreign;
    close_reader(foreign);
    return NULL;
}

static enum probe_result probe(const uint8_t *head, size_t size,
                               const struct import_options *options)
{
    struct dialects dialects = {0};
    struct error error;
    /* If the TSDL is at fault, open() will say how. */
    enum probe_result result = PROBE_MAYBE;
    if (dialects_build(&dialects, options, &error))
        result = choose_dialect(&dialects, head, size).confidence;
    dialects_free(&dialects);
    return result;
}

const struct import_format import_zephyr_ctf = {
    .probe = probe, .open = open_reader, .feed = feed, .finish = finish, .close = close_reader};
