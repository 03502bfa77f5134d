/* Carries over the tables that events refer to, and gives their rows the source's name. */
#include "base/search.h"
#include "merge/part.h"
#include "trace/arenas.h"
#include "trace/flows.h"
#include "trace/names.h"

static text_id label_of(struct part *part,
                        void (*write)(const struct trace *, uint32_t, struct out *), size_t index)
{
    struct out name = {0};
    write(part->from, (uint32_t)index, &name);
    text_id label = part_label(part, out_string(&name));
    out_free(&name);
    return label;
}

/* What is said of the merged trace must hold for every source. */
void merge_totals(struct part *part)
{
    const struct trace *from = part->from;
    struct trace *into = part->into;
    bool is_first = part->source == 1;
    into->events += from->events;
    into->lost_events += from->lost_events;
    into->damaged_bytes += from->damaged_bytes;
    into->static_ram += from->static_ram;
    into->has_scheduler = from->has_scheduler && (is_first || into->has_scheduler);
    into->has_costs = from->has_costs && (is_first || into->has_costs);
    into->has_unseen_interrupts |= from->has_unseen_interrupts;
    into->has_roles |= from->has_roles;
    into->format =
        is_first || strcmp(into->format, from->format) == 0 ? from->format : "Several formats";
    VEC_EACH (warning, &from->warnings)
        trace_warn(into, "%s: %s", part->name, trace_text(from, *warning));

    part->first_cpu = (uint32_t)into->cpus.count;
    size_t cpus = part->first_cpu + MAX(from->cpus.count, 1);
    if (cpus > TRACE_MAX_CPUS) {
        trace_fail(into, "together the traces have over %d CPUs; merge fewer", TRACE_MAX_CPUS);
    } else if (VEC_EXTEND(&into->cpus, cpus) && VEC_PUSH(&into->sources)) {
        *VEC_LAST(&into->sources) =
            (struct trace_source){trace_intern_string(into, part->name), part->first_cpu};
        for (size_t cpu = part->first_cpu; cpu < cpus; cpu++)
            into->cpus.items[cpu].interrupts = NO_INDEX;
    } else {
        trace_no_memory(into);
    }
}

/* An id that is taken gives way to the next that is not. */
static uint64_t free_id(const struct map *taken, uint64_t id)
{
    if (map_get(taken, id) == NO_INDEX)
        return id;
    for (id = taken->count; map_get(taken, id) != NO_INDEX;)
        id++;
    return id;
}

/* A firmware's one process gets the source's name, by which other viewers group its threads. */
void merge_processes(struct part *part)
{
    struct trace *into = part->into;
    VEC_EACH (own, &part->from->processes) {
        uint32_t index = trace_process(into, free_id(&into->processes_by_id, own->id));
        if (index == NO_INDEX || !VEC_PUSH(&part->processes)) {
            trace_no_memory(into);
            return;
        }
        *VEC_LAST(&part->processes) = index;
        into->processes.items[index].name =
            own->name ? part_label(part, trace_text(part->from, own->name))
                      : trace_intern_string(into, part->name);
    }
}

void merge_threads(struct part *part)
{
    struct trace *into = part->into;
    part->first_thread = (uint32_t)into->threads.count;
    VEC_EACH (own, &part->from->threads) {
        uint32_t process = part->processes.items[own->process];
        uint64_t id = own->id + (own->is_interrupts ? part->first_cpu : 0);
        uint32_t index = trace_later_thread(into, into->processes.items[process].id, id);
        if (index == NO_INDEX)
            return;
        struct trace_thread *row =
            part_copy(part, ROW_THREAD, &into->threads.items[index], own, sizeof *own);
        memset(&row->states, 0, sizeof row->states);
        memset(&row->priorities, 0, sizeof row->priorities);
        row->id = id;
        row->process = process;
        row->source = part->source;
        row->name = label_of(part, trace_thread_name, index - part->first_thread);
    }
    for (size_t cpu = 0; cpu < part->from->cpus.count; cpu++)
        into->cpus.items[part->first_cpu + cpu].interrupts =
            part_thread(part, part->from->cpus.items[cpu].interrupts);
}

/* A model's layout and description move, since the source is about to be freed. */
void merge_models(struct part *part)
{
    struct trace *into = part->into;
    part->first_model = (uint32_t)into->models.count;
    VEC_EACH (own, &part->from->models) {
        uint64_t id = free_id(&into->models_by_id, own->id);
        uint32_t index = trace_model(into, id);
        if (index == NO_INDEX)
            return;
        struct trace_model *row =
            part_copy(part, ROW_MODEL, &into->models.items[index], own, sizeof *own);
        memset(&own->layout, 0, sizeof own->layout);
        own->description = NULL;
        row->id = id;
        row->source = part->source;
        row->name = label_of(part, trace_model_name, index - part->first_model);
        row->stated_name =
            own->stated_name ? part_label(part, trace_text(part->from, own->stated_name)) : 0;
        row->arena_address = part_address(part, own->arena_address);
        VEC_EACH (entry, &row->layout)
            entry->model = index;
    }
    VEC_EACH (own, &part->from->earlier_arenas) {
        struct trace_arena arena = *own;
        arena.model += part->first_model;
        arena.address = part_address(part, arena.address);
        trace_keep_arena(into, arena);
    }
}

/* Rows that a late name has emptied, and those of another source, may have the same key. */
static uint32_t add_site(struct part *part, struct trace_site site)
{
    size_t count = part->into->sites.count;
    uint32_t index = trace_site(part->into, site.key);
    if (index == count)
        part->into->sites.items[index] = site;
    return index;
}

static bool has_loose_boot(const struct part *part)
{
    for (size_t i = 0; i < part->from->boots.count; i++) {
        if (boot_is_loose(&part->boots[i]))
            return true;
    }
    return false;
}

void merge_sites(struct part *part)
{
    const struct trace *from = part->from;
    if (!VEC_EXTEND(&part->sites, from->sites.count) ||
        !VEC_EXTEND(&part->loose_sites, from->sites.count)) {
        trace_no_memory(part->into);
        return;
    }
    bool needs_loose_sites = has_loose_boot(part);
    for (size_t i = 0; i < from->sites.count; i++) {
        struct trace_site site;
        part_copy(part, ROW_SITE, &site, &from->sites.items[i], sizeof site);
        struct site_key *key = &site.key;
        const struct site_properties *kind = &site_kinds[key->kind];
        site.first_span = site.first_mark = 0;
        key->source = kind->crosses_sources ? 0 : part->source;
        key->model += kind->has_model ? part->first_model : 0;
        key->binary += key->binary ? part->first_binary : 0;
        if (key->kind != SITE_INTERRUPT)
            key->address = part_address(part, key->address);
        part->sites.items[i] = part->loose_sites.items[i] = add_site(part, site);
        if (kind->crosses_sources && needs_loose_sites) {
            key->name = part_label(part, trace_text(from, from->sites.items[i].key.name));
            part->loose_sites.items[i] = add_site(part, site);
        }
    }
    EACH_COPY (total, part, ROW_FUNCTION_TOTAL, &from->function_totals,
               &part->into->function_totals) {
        int64_t start = part->boots[total->boot].placement.start;
        size_t boot = ROWS_UNTIL(&part->into->boots, end, start);
        total->site = part_site(part, total->site);
        total->boot = (uint32_t)MIN(boot, part->into->boots.count - 1);
    }
}

/* The points move, since the source is about to be freed. */
void merge_series(struct part *part)
{
    struct trace *into = part->into;
    VEC_EACH (own, &part->from->series) {
        struct trace_series series = *own;
        series.name = label_of(part, trace_series_name, (size_t)(own - part->from->series.items));
        series.address = series_is_region(own) ? part_address(part, own->address) : own->address;
        series.thread = part_thread(part, own->thread);
        uint32_t index =
            trace_owned_series(into, series.kind, series.name, series.address, series.thread);
        if (index == NO_INDEX)
            return;
        if (into->series.items[index].points.count) /* a late name has emptied this one */
            continue;
        VEC_FREE(&into->series.items[index].points);
        memset(&own->points, 0, sizeof own->points);
        VEC_EACH (point, &series.points)
            point->time = part_time(part, point->time);
        into->series.items[index] = series;
    }
}

void merge_symbols(struct part *part)
{
    VEC_EACH (own, &part->from->symbols) {
        struct trace_symbol symbol;
        part_copy(part, ROW_SYMBOL, &symbol, own, sizeof symbol);
        symbol.address = part_address(part, symbol.address);
        trace_add_symbol(part->into, symbol);
    }
}

void merge_memory_map(struct part *part)
{
    const struct memory_map *own = &part->from->memory_map;
    struct memory_map *map = &part->into->memory_map;
    map->total.ram += own->total.ram;
    map->total.flash += own->total.flash;
    EACH_COPY (folder, part, ROW_MEMORY_FOLDER, &own->folders.rows, &map->folders.rows) {
        const char *path = trace_text(part->into, folder->name);
        folder->name = part_label(part, path + (*path == *SOURCE_SEPARATOR));
    }
    EACH_COPY (symbol, part, ROW_MEMORY_SYMBOL, &own->symbols.rows, &map->symbols.rows) {
        symbol->name = part_label(part, trace_text(part->into, symbol->name));
        symbol->address = part_address(part, symbol->address);
    }
}

/* A flow keeps its name in a boot that is aligned, and gets its source's in a loose one. */
struct flow_use {
    bool is_shared, is_loose;
};

static void find_flow_uses(const struct part *part, struct flow_use *uses_by_name)
{
    VEC_EACH (mark, &part->from->marks) {
        const struct site_key *key = &part->from->sites.items[mark->site].key;
        if (!site_kinds[key->kind].crosses_sources)
            continue;
        bool is_loose = boot_is_loose(part_boot(part, mark->time, mark->time));
        uses_by_name[key->name].is_shared |= !is_loose;
        uses_by_name[key->name].is_loose |= is_loose;
    }
}

void merge_deadlines(struct part *part)
{
    const struct trace *from = part->from;
    if (!from->deadlines.count)
        return;
    struct flow_use *uses = calloc(from->texts.entries.count + 1, sizeof *uses);
    if (!uses) {
        trace_no_memory(part->into);
        return;
    }
    find_flow_uses(part, uses);
    VEC_EACH (own, &from->deadlines) {
        struct flow_use use = uses[own->name];
        if (use.is_shared)
            trace_give_deadline(part->into, part_text(part, own->name), own->time);
        if (use.is_loose || !use.is_shared)
            trace_give_deadline(part->into, part_label(part, trace_text(from, own->name)),
                                own->time);
    }
    free(uses);
}
