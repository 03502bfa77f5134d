#include "import/anemo/dictionary.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/bytes.h"

/* Kinds of row that have no name in the stream. */
enum {
    ROW_FUNCTION = 0x100,
    ROW_NOTIFIED,
    ROW_FLOW = 0x180,   /* plus the kind of point */
    ROW_KERNEL = 0x200, /* plus the operation */
};

#define OPERATION_NAME(id, name) [id] = #name,
static const char *const operation_names[ANEMO_OPERATION_LIMIT] = {
    ANEMO_KERNEL_OPERATIONS(OPERATION_NAME)};

static uint32_t remember(struct dictionary *dictionary, struct map *map, uint64_t key, uint32_t row)
{
    return row == NO_INDEX || map_put(map, key, row) ? row : trace_no_memory(dictionary->trace);
}

static text_id name_of(struct dictionary *dictionary, enum anemo_name_kind kind, uint32_t key)
{
    text_id name = map_get(&dictionary->names, map_pair(kind, key));
    if (name != NO_INDEX)
        return name;
    remember(dictionary, &dictionary->names, map_pair(kind, key), 0);
    dictionary->unnamed += kind <= ANEMO_NAME_COUNTER;
    return 0;
}

static text_id name_or_placeholder(struct dictionary *dictionary, enum anemo_name_kind kind,
                                   uint32_t key)
{
    static const char *const nouns[] = {"scope", "mark", "counter"};
    text_id name = name_of(dictionary, kind, key);
    if (name)
        return name;
    char text[64];
    size_t boot = dictionary->trace->boots.count;
    snprintf(text, sizeof text, boot > 1 ? "%s #%" PRIu32 " of boot %zu" : "%s #%" PRIu32,
             nouns[kind], key, boot);
    return trace_intern_string(dictionary->trace, text);
}

static uint32_t find_mark(struct trace *trace, text_id name)
{
    uint32_t site = trace_site(trace, (struct site_key){.kind = SITE_EVENT, .name = name});
    if (site != NO_INDEX && !trace->sites.items[site].value_names[0])
        trace->sites.items[site].value_names[0] = trace_intern_string(trace, "value");
    return site;
}

/* `spare` is a model with no name yet, or NO_INDEX. */
static uint32_t find_model(struct dictionary *dictionary, text_id name, uint32_t spare)
{
    struct trace *trace = dictionary->trace;
    uint32_t model = map_get(&dictionary->models_by_name, name);
    if (model != NO_INDEX)
        return model;
    model = spare != NO_INDEX ? spare : trace_model(trace, trace->models.count);
    if (model == NO_INDEX || !name)
        return model;
    trace->models.items[model].name = name;
    return remember(dictionary, &dictionary->models_by_name, name, model);
}

static uint32_t find_number(struct dictionary *dictionary, uint32_t key)
{
    struct trace *trace = dictionary->trace;
    const char *operation = operation_names[key & UINT8_MAX];
    text_id name = name_of(dictionary, ANEMO_NAME_NUMBER, key);
    char text[128];
    if (name)
        snprintf(text, sizeof text, "%s %s", operation, trace_text(trace, name));
    else
        snprintf(text, sizeof text, "%s %" PRIu32, operation, key >> 8);
    return trace_site(
        trace, (struct site_key){.kind = SITE_KERNEL, .name = trace_intern_string(trace, text)});
}

static uint32_t find_row(struct dictionary *dictionary, enum anemo_name_kind kind, uint32_t key)
{
    struct trace *trace = dictionary->trace;
    switch (kind) {
    case ANEMO_NAME_SCOPE:
        return trace_site(trace,
                          (struct site_key){.kind = SITE_SCOPE,
                                            .name = name_or_placeholder(dictionary, kind, key)});
    case ANEMO_NAME_MARK:
        return find_mark(trace, name_or_placeholder(dictionary, kind, key));
    case ANEMO_NAME_COUNTER:
        return trace_series(trace, SERIES_COUNTER, name_or_placeholder(dictionary, kind, key), 0);
    case ANEMO_NAME_MODEL:
        return find_model(dictionary, name_of(dictionary, kind, key), NO_INDEX);
    case ANEMO_NAME_INTERRUPT:
        return trace_site(trace, (struct site_key){.kind = SITE_INTERRUPT,
                                                   .address = (uint64_t)(int64_t)(int32_t)key,
                                                   .name = name_of(dictionary, kind, key)});
    default:
        return find_number(dictionary, key);
    }
}

uint32_t dictionary_row(struct dictionary *dictionary, enum anemo_name_kind kind, uint32_t key)
{
    uint32_t row = map_get(&dictionary->rows, map_pair(kind, key));
    if (row != NO_INDEX)
        return row;
    row = find_row(dictionary, kind, key);
    return remember(dictionary, &dictionary->rows, map_pair(kind, key), row);
}

uint32_t dictionary_function(struct dictionary *dictionary, uint32_t address)
{
    uint64_t key = map_pair(ROW_FUNCTION, address);
    uint32_t site = map_get(&dictionary->rows, key);
    if (site != NO_INDEX)
        return site;
    site =
        trace_site(dictionary->trace, (struct site_key){.kind = SITE_FUNCTION, .address = address});
    return remember(dictionary, &dictionary->rows, key, site);
}

static uint32_t find_flow(struct dictionary *dictionary, uint32_t key, enum flow_point point)
{
    text_id name = name_or_placeholder(dictionary, ANEMO_NAME_MARK, key);
    return remember(dictionary, &dictionary->rows, map_pair(ROW_FLOW + point, key),
                    trace_flow_site(dictionary->trace, name, point));
}

uint32_t dictionary_flow(struct dictionary *dictionary, uint32_t key, enum flow_point point)
{
    uint32_t site = map_get(&dictionary->rows, map_pair(ROW_FLOW + point, key));
    return site != NO_INDEX ? site : find_flow(dictionary, key, point);
}

/* The object of a notification is a thread, and takes its name, whichever is heard of first. */
static void name_notified(struct dictionary *dictionary, uint32_t thread)
{
    text_id name = map_get(&dictionary->names, map_pair(ANEMO_NAME_THREAD, thread));
    if (name != NO_INDEX && map_get(&dictionary->rows, map_pair(ROW_NOTIFIED, thread)) != NO_INDEX)
        trace_add_symbol(dictionary->trace, (struct trace_symbol){.address = thread, .name = name});
}

uint32_t dictionary_kernel(struct dictionary *dictionary, uint8_t operation, uint32_t object)
{
    if (operation == ANEMO_OPERATION_syscall || operation == ANEMO_OPERATION_power_state)
        return dictionary_row(dictionary, ANEMO_NAME_NUMBER, ANEMO_NUMBER_KEY(operation, object));
    uint64_t key = map_pair(ROW_KERNEL + operation, object);
    uint32_t site = map_get(&dictionary->rows, key);
    if (site != NO_INDEX)
        return site;
    if (operation == ANEMO_OPERATION_notify || operation == ANEMO_OPERATION_notify_wait) {
        remember(dictionary, &dictionary->rows, map_pair(ROW_NOTIFIED, object), 0);
        name_notified(dictionary, object);
    }
    char name[64];
    if (operation_names[operation])
        snprintf(name, sizeof name, "%s", operation_names[operation]);
    else
        snprintf(name, sizeof name, "operation_%d", operation);
    site = trace_site(dictionary->trace,
                      (struct site_key){.kind = SITE_KERNEL,
                                        .name = trace_intern_string(dictionary->trace, name),
                                        .address = object});
    return remember(dictionary, &dictionary->rows, key, site);
}

uint32_t dictionary_inference(struct dictionary *dictionary, uint32_t model)
{
    uint32_t row = dictionary_row(dictionary, ANEMO_NAME_MODEL, model);
    return trace_site(dictionary->trace, (struct site_key){.kind = SITE_INFERENCE, .model = row});
}

uint32_t dictionary_named_layer(struct dictionary *dictionary, uint32_t model, uint32_t subgraph,
                                uint32_t index, text_id op)
{
    struct site_key key = {.kind = SITE_LAYER, .name = op, .subgraph = subgraph, .index = index};
    key.model = dictionary_row(dictionary, ANEMO_NAME_MODEL, model);
    return trace_site(dictionary->trace, key);
}

static uint32_t find_layer(struct dictionary *dictionary, struct layer_key key)
{
    return dictionary_named_layer(dictionary, key.model, key.subgraph, key.index,
                                  name_of(dictionary, ANEMO_NAME_OPERATOR, key.op));
}

uint32_t dictionary_layer(struct dictionary *dictionary, struct layer_key key)
{
    uint32_t site = map_get(&dictionary->layers, load_u64(&key));
    if (site != NO_INDEX)
        return site;
    return remember(dictionary, &dictionary->layers, load_u64(&key), find_layer(dictionary, key));
}

static void rename_layers(struct dictionary *dictionary)
{
    for (size_t i = 0; i < dictionary->layers.capacity; i++) {
        struct map_slot *slot = &dictionary->layers.slots[i];
        if (!slot->value_plus_one)
            continue;
        struct layer_key key;
        memcpy(&key, &slot->key, sizeof key);
        uint32_t site = find_layer(dictionary, key);
        trace_merge_site(dictionary->trace, slot->value_plus_one - 1, site);
        if (site != NO_INDEX)
            slot->value_plus_one = site + 1;
    }
}

static void rename_flow(struct dictionary *dictionary, uint32_t key)
{
    for (enum flow_point point = 0; point < FLOW_POINT_COUNT; point++) {
        uint32_t old = map_get(&dictionary->rows, map_pair(ROW_FLOW + point, key));
        if (old != NO_INDEX)
            trace_merge_site(dictionary->trace, old, find_flow(dictionary, key, point));
    }
}

static void move_model(struct trace *trace, uint32_t from, uint32_t into)
{
    for (uint32_t site = 0; from != into && site < trace->sites.count; site++) {
        struct site_key key = trace->sites.items[site].key;
        if (site_kinds[key.kind].has_model && key.model == from) {
            key.model = into;
            trace_merge_site(trace, site, trace_site(trace, key));
        }
    }
}

static void replace_placeholder(struct dictionary *dictionary, enum anemo_name_kind kind,
                                uint32_t key, text_id name)
{
    struct trace *trace = dictionary->trace;
    uint32_t old = map_get(&dictionary->rows, map_pair(kind, key));
    if (old != NO_INDEX) {
        uint32_t row = kind == ANEMO_NAME_MODEL ? find_model(dictionary, name, old)
                                                : find_row(dictionary, kind, key);
        remember(dictionary, &dictionary->rows, map_pair(kind, key), row);
        if (kind == ANEMO_NAME_MODEL)
            move_model(trace, old, row);
        else if (kind == ANEMO_NAME_COUNTER)
            trace_merge_series(trace, old, row);
        else
            trace_merge_site(trace, old, row);
    }
    if (kind == ANEMO_NAME_MODEL || kind == ANEMO_NAME_OPERATOR)
        rename_layers(dictionary);
    if (kind == ANEMO_NAME_MARK)
        rename_flow(dictionary, key);
    dictionary->unnamed -= kind <= ANEMO_NAME_COUNTER;
}

void dictionary_name(struct dictionary *dictionary, uint8_t kind, uint32_t key, const char *text)
{
    struct trace *trace = dictionary->trace;
    text_id name = trace_intern_string(trace, text);
    if (!name || kind > ANEMO_NAME_NUMBER)
        return;
    if (kind == ANEMO_NAME_THREAD) {
        remember(dictionary, &dictionary->names, map_pair(kind, key), name);
        name_notified(dictionary, key);
    } else if (kind == ANEMO_NAME_OBJECT) {
        trace_add_symbol(trace, (struct trace_symbol){.address = key, .name = name});
    } else {
        text_id before = map_get(&dictionary->names, map_pair(kind, key));
        if (!before || before == NO_INDEX)
            remember(dictionary, &dictionary->names, map_pair(kind, key), name);
        if (!before)
            replace_placeholder(dictionary, kind, key, name);
    }
}

void dictionary_end_boot(struct dictionary *dictionary)
{
    map_free(&dictionary->names);
    map_free(&dictionary->rows);
    map_free(&dictionary->layers);
}

void dictionary_free(struct dictionary *dictionary)
{
    dictionary_end_boot(dictionary);
    map_free(&dictionary->models_by_name);
}
