/* Static use of RAM and flash, by source folder and by symbol. */
#include <stdio.h>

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
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < items->rows.count; i++) {
        uint64_t size = size_in(items->rows.items[i].size, ram);
        if (size)
            ranking_add(report, &ranking, i, (int64_t)size);
    }
    char heading[32];
    snprintf(heading, sizeof heading, "%s by %s", ram ? "Static RAM" : "Flash", title);
    double total = (double)size_in(trace->memory_map.total, ram);
    TABLE (table, report, NULL, heading, note, .ranking = ranking, .rows_shown = ITEMS_SHOWN) {
        const struct memory_item *item = &items->rows.items[table.index];
        COLUMN(report, NULL, title, AS_NAME(trace_text(trace, item->name)));
        COLUMN(report, NULL, "size", AS_BYTES(size_in(item->size, ram)));
        COLUMN(report, NULL, "share", AS_SHARE(share_of(table.weight, total)));
        COLUMN(report, NULL, "source", AS_NAME(file_name(trace_text(trace, item->file))),
               .spare = 1);
    }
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

static void write_footprint(struct report *report, struct footprint size)
{
    COLUMN(report, "ram_bytes", NULL, AS_BYTES(size.ram));
    COLUMN(report, "flash_bytes", NULL, AS_BYTES(size.flash));
}

void write_memory_map(struct report *report)
{
    const struct trace *trace = report->trace;
    const struct memory_map *map = &trace->memory_map;
    if (report->style) {
        write_memory(report, true);
        write_memory(report, false);
    }
    COLUMN(report, "static_ram_bytes", NULL, AS_KNOWN(trace->static_ram));
    TABLE (whole, report, "memory_map", .shape = SHAPE_OPTIONAL,
           .count = map->folders.rows.count > 0) {
        write_footprint(report, map->total);
        TABLE (table, report, "folders", .count = map->folders.rows.count) {
            const struct memory_item *folder = ROW_AT(&map->folders.rows, table.index);
            COLUMN(report, "name", NULL, AS_NAME(trace_text(trace, folder->name)));
            write_footprint(report, folder->size);
        }
        TABLE (table, report, "symbols", .count = map->symbols.rows.count) {
            const struct memory_item *symbol = ROW_AT(&map->symbols.rows, table.index);
            COLUMN(report, "name", NULL, AS_NAME(trace_text(trace, symbol->name)));
            COLUMN(report, "file", NULL, AS_KNOWN_TEXT(trace, symbol->file));
            COLUMN(report, "address", NULL, AS_ID(trace_plain_address(trace, symbol->address)));
            write_footprint(report, symbol->size);
        }
    }
}
