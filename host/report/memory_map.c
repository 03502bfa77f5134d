/* Static use of RAM and flash, by source folder and by symbol. */
#include "report/table.h"

enum {
    ITEMS_SHOWN = 8
};

static uint64_t size_in(struct footprint size, bool ram)
{
    return ram ? size.ram : size.flash;
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static void write_items(struct report *report, const struct memory_items *items, const char *title,
                        bool ram, const char *note)
{
    const struct trace *trace = report->trace;
    const struct column columns[] = {{title, COLUMN_NAME, 0},
                                     {.title = "size"},
                                     SHARE_COLUMNS("share"),
                                     {"source", COLUMN_NAME, 1},
                                     {0}};
    struct table table = {.report = report, .columns = columns};
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < items->rows.count; i++) {
        uint64_t size = size_in(items->rows.items[i].size, ram);
        if (size)
            ranking_add(report, &ranking, i, (int64_t)size);
    }
    table_cut(&table, &ranking, ITEMS_SHOWN);
    VEC_EACH (rank, &ranking.rows) {
        const struct memory_item *item = &items->rows.items[rank->index];
        table_text(&table, trace_text(trace, item->name));
        table_bytes(&table, size_in(item->size, ram));
        table_share(&table, share_of(rank->weight, (double)size_in(trace->memory_map.total, ram)));
        table_text(&table, file_name(trace_text(trace, item->file)));
    }
    struct out heading = {0};
    out_printf(&heading, "%s by %s", ram ? "Static RAM" : "Flash", title);
    table_end(&table, out_string(&heading), note);
    out_free(&heading);
    VEC_FREE(&ranking.rows);
}

static void write_memory(struct report *report, bool ram)
{
    const struct trace *trace = report->trace;
    const struct memory_map *map = &trace->memory_map;
    struct out note = {0};
    out_printf(&note, "%s in all", units_bytes(size_in(map->total, ram)).text);
    if (ram && trace->static_ram < map->total.ram)
        out_printf(&note, ", of which %s is the stacks and heaps above",
                   units_bytes(map->total.ram - trace->static_ram).text);
    write_items(report, &map->folders, "folder", ram, out_string(&note));
    write_items(report, &map->symbols, "symbol", ram, NULL);
    out_free(&note);
}

static void write_text(struct report *report)
{
    write_memory(report, true);
    write_memory(report, false);
}

static void json_footprint(struct json *json, struct footprint size)
{
    json_uint(json, "ram_bytes", size.ram);
    json_uint(json, "flash_bytes", size.flash);
}

static void write_json(struct report *report, struct json *json)
{
    const struct trace *trace = report->trace;
    const struct memory_map *map = &trace->memory_map;
    json_known(json, "static_ram_bytes", trace->static_ram);
    if (!map->folders.rows.count) {
        json_null(json, "memory_map");
        return;
    }
    json_begin_object(json, "memory_map");
    json_footprint(json, map->total);
    json_begin_array(json, "folders");
    VEC_EACH (folder, &map->folders.rows) {
        json_begin_object(json, NULL);
        json_string(json, "name", trace_text(trace, folder->name));
        json_footprint(json, folder->size);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "symbols");
    VEC_EACH (symbol, &map->symbols.rows) {
        json_begin_object(json, NULL);
        json_string(json, "name", trace_text(trace, symbol->name));
        json_string(json, "file", symbol->file ? trace_text(trace, symbol->file) : NULL);
        json_uint(json, "address", symbol->address);
        json_footprint(json, symbol->size);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

const struct report_section memory_map_section = {"memory_map", write_text, write_json};
