#include "import/perf/description.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    FIRST_ATTRIBUTE_BYTES = 64,
    KNOWN_ATTRIBUTE_BYTES = 112,
    MAX_ATTRIBUTES = 10000,
    USUAL_LONGEST_CHAIN = 127,
    TYPE_HARDWARE = 0,
    TYPE_SOFTWARE = 1,
    SOFTWARE_TASK_CLOCK = 1,
    SOFTWARE_SWITCHES = 3,
    SOFTWARE_DUMMY = 9,
    UPDATE_NAME = 2,
    BUILD_ID_BYTES = 20,
};

bool description_add_attribute(struct description *description, struct cursor attribute,
                               struct cursor ids)
{
    uint8_t bytes[KNOWN_ATTRIBUTE_BYTES] = {0};
    if (description->attributes.count >= MAX_ATTRIBUTES)
        trace_fail(description->trace, "it describes more than %d kinds of event; record fewer",
                   MAX_ATTRIBUTES);
    if (attribute.left < FIRST_ATTRIBUTE_BYTES || description->trace->failed)
        return false;
    memcpy(bytes, attribute.at, MIN(attribute.left, sizeof bytes));
    uint16_t longest_chain = load_u16(bytes + 108);
    uint32_t index = (uint32_t)description->attributes.count;
    bool stored = VEC_PUSH(&description->attributes);
    if (stored)
        description->attributes.items[index] =
            (struct attribute){.type = load_u32(bytes),
                               .config = load_u64(bytes + 8),
                               .period = load_u64(bytes + 16),
                               .fields = load_u64(bytes + 24),
                               .read_format = load_u64(bytes + 32),
                               .flags = load_u64(bytes + 40),
                               .branch_fields = load_u64(bytes + 72),
                               .user_registers = load_u64(bytes + 80),
                               .longest_chain = longest_chain ? longest_chain : USUAL_LONGEST_CHAIN,
                               .event = NO_INDEX};
    while (stored && ids.left >= 8)
        stored = map_put(&description->attributes_by_id, take_u64(&ids), index);
    if (!stored)
        trace_no_memory(description->trace);
    return stored;
}

static text_id take_string(struct description *description, struct cursor *data)
{
    uint32_t size = take_u32(data);
    const uint8_t *bytes = take_items(data, size, 1);
    return bytes ? trace_intern(description->trace, (const char *)bytes, size) : 0;
}

static text_id add_fact(struct description *description, const char *name, text_id value)
{
    struct trace *trace = description->trace;
    struct trace_fact added = {trace_intern_string(trace, name), value};
    VEC_EACH (fact, &trace->profile.facts) {
        if (fact->name == added.name)
            return fact->value;
    }
    if (value)
        trace_add_fact(trace, added);
    return value;
}

static void read_command(struct description *description, struct cursor *data)
{
    struct out line = {0};
    for (uint32_t left = take_u32(data); left && !data->overran; left--) {
        out_text(&line, line.buffer.count ? " " : "");
        out_text(&line, trace_text(description->trace, take_string(description, data)));
    }
    add_fact(description, "command", trace_intern_string(description->trace, out_string(&line)));
    out_free(&line);
}

static void read_event_names(struct description *description, struct cursor *data)
{
    uint32_t count = take_u32(data);
    uint32_t attribute_size = take_u32(data);
    for (size_t i = 0; i < MIN(count, description->attributes.count); i++) {
        take_items(data, attribute_size, 1);
        uint32_t ids = take_u32(data);
        description->attributes.items[i].name = take_string(description, data);
        take_items(data, ids, 8);
    }
}

static void read_build_id(struct description *description, uint16_t misc, struct cursor body)
{
    struct trace *trace = description->trace;
    take_u32(&body);
    const uint8_t *bytes = take_items(&body, BUILD_ID_BYTES + 4, 1);
    const char *path = take_text(&body);
    if (body.overran)
        return;
    struct build_id id = build_id_from_bytes(
        bytes, misc & MISC_BUILD_ID_SIZE ? bytes[BUILD_ID_BYTES] : BUILD_ID_BYTES);
    if (!map_put(&description->build_ids, trace_intern_string(trace, path),
                 trace_intern_string(trace, id.text)))
        trace_no_memory(trace);
}

static void read_build_ids(struct description *description, struct cursor *data)
{
    for (const uint8_t *header; (header = take_items(data, RECORD_HEADER_BYTES, 1));) {
        size_t size = (size_t)load_u16(header + 6) - RECORD_HEADER_BYTES;
        const uint8_t *body = take_items(data, size, 1);
        if (body)
            read_build_id(description, load_u16(header + 4), (struct cursor){body, size, false});
    }
}

void description_add_feature(struct description *description, uint64_t feature, struct cursor data)
{
    if (feature == FEATURE_BUILD_ID)
        read_build_ids(description, &data);
    else if (feature == FEATURE_HOSTNAME)
        description->host_name = add_fact(description, "host", take_string(description, &data));
    else if (feature == FEATURE_RELEASE)
        description->release = add_fact(description, "kernel", take_string(description, &data));
    else if (feature == FEATURE_VERSION)
        add_fact(description, "perf", take_string(description, &data));
    else if (feature == FEATURE_ARCH)
        description->architecture =
            add_fact(description, "architecture", take_string(description, &data));
    else if (feature == FEATURE_CPU_DESCRIPTION)
        add_fact(description, "processor", take_string(description, &data));
    else if (feature == FEATURE_COMMAND)
        read_command(description, &data);
    else if (feature == FEATURE_EVENTS)
        read_event_names(description, &data);
    else if (feature == FEATURE_DIRECTORY)
        description->is_directory = true;
}

void description_add_record(struct description *description, uint32_t type, uint16_t misc,
                            struct cursor body)
{
    if (type == RECORD_ATTR && body.left >= FIRST_ATTRIBUTE_BYTES) {
        size_t size = MAX(load_u32(body.at + 4), FIRST_ATTRIBUTE_BYTES);
        const uint8_t *attribute = take_items(&body, size, 1);
        if (attribute)
            description_add_attribute(description, (struct cursor){attribute, size, false}, body);
    } else if (type == RECORD_BUILD_ID) {
        read_build_id(description, misc, body);
    } else if (type == RECORD_FEATURE) {
        uint64_t feature = take_u64(&body);
        description_add_feature(description, feature, body);
    } else if (type == RECORD_EVENT_UPDATE && take_u64(&body) == UPDATE_NAME) {
        uint32_t index = map_get(&description->attributes_by_id, take_u64(&body));
        if (index != NO_INDEX)
            description->attributes.items[index].name =
                trace_intern_string(description->trace, take_text(&body));
    }
}

struct build_id description_build_id(const struct description *description, const char *path)
{
    const struct trace *trace = description->trace;
    text_id text = map_get(&description->build_ids, pool_find(&trace->texts, path, strlen(path)));
    struct build_id id;
    snprintf(id.text, sizeof id.text, "%s", text == NO_INDEX ? "" : trace_text(trace, text));
    return id;
}

/* For a recording whose end, which has the names, is lost. */
static text_id usual_name(struct trace *trace, const struct attribute *attribute)
{
    static const char *const names[][7] = {
        [TYPE_HARDWARE] = {"cycles", "instructions", "cache-references", "cache-misses", "branches",
                           "branch-misses", "bus-cycles"},
        [TYPE_SOFTWARE] = {"cpu-clock", "task-clock", "page-faults", "context-switches",
                           "cpu-migrations", "minor-faults", "major-faults"}};
    if (attribute->type < COUNT_OF(names) && attribute->config < COUNT_OF(names[0]))
        return trace_intern_string(trace, names[attribute->type][attribute->config]);
    char name[48];
    snprintf(name, sizeof name, "event %" PRIu32 ":0x%" PRIx64, attribute->type, attribute->config);
    return trace_intern_string(trace, name);
}

void description_add_events(struct description *description)
{
    struct trace *trace = description->trace;
    VEC_EACH (attribute, &description->attributes) {
        bool is_software = attribute->type == TYPE_SOFTWARE;
        if (is_software && attribute->config == SOFTWARE_DUMMY)
            continue;
        bool is_clock = is_software && attribute->config <= SOFTWARE_TASK_CLOCK;
        attribute->event = trace_add_sampled_event(
            trace, (struct trace_sampled_event){
                       .name = attribute->name ? attribute->name : usual_name(trace, attribute),
                       .unit = is_clock ? WEIGHT_CPU_NS : WEIGHT_COUNT});
    }
}

bool attribute_samples_switches(const struct description *description,
                                const struct attribute *attribute)
{
    static const char tracepoint[] = "sched:sched_switch";
    return (attribute->type == TYPE_SOFTWARE && attribute->config == SOFTWARE_SWITCHES) ||
           strncmp(trace_text(description->trace, attribute->name), tracepoint,
                   sizeof tracepoint - 1) == 0;
}

void description_free(struct description *description)
{
    VEC_FREE(&description->attributes);
    map_free(&description->attributes_by_id);
    map_free(&description->build_ids);
}
