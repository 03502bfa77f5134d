#include "budget/budget.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "base/utf8.h"
#include "os/file.h"

#define BIT(n) (1U << (n))
#define AMOUNTS (BIT(UNIT_NS) | BIT(UNIT_COUNT))

struct key {
    const char *name;
    enum rule_figure figure;
    unsigned units;
    enum cost_period period;
    bool is_spread; /* its name is followed by "max", or by "p" and a percentile */
    bool is_floor;
};

struct reader {
    struct budget *budget;
    unsigned line;
    struct rule section; /* what its rules share; `line` is 0 before the first */
    bool section_is_empty;
    VEC(struct key) keys;  /* of that section */
    struct measures blank; /* for the limits that the tables' columns give */
    struct error *error;
};

static bool add_key(struct reader *reader, struct key key)
{
    VEC_EACH (earlier, &reader->keys) {
        if (strcmp(earlier->name, key.name) == 0) {
            earlier->units |= key.units;
            return true;
        }
    }
    if (!VEC_PUSH(&reader->keys))
        return error_no_memory(reader->error);
    *VEC_LAST(&reader->keys) = key;
    return true;
}

static bool add_column_keys(struct reader *reader, const struct measure *row)
{
    bool done = true;
    for (size_t i = row->first_figure; done && i < row->end_figure; i++) {
        const struct figure *column = &reader->blank.figures.items[i];
        done = add_key(reader, (struct key){column->limit, FIGURE_COLUMN, BIT(column->unit),
                                            .is_spread = column->spread != NULL,
                                            .is_floor = column->is_floor});
    }
    return done;
}

static bool list_keys(struct reader *reader, const struct measure_kind *section)
{
    const struct measure_kind *kind = section ? section : &(struct measure_kind){0};
    const struct {
        bool applies;
        struct key key;
    } keys[] = {
        {kind->is_span, {"", FIGURE_WALL, BIT(UNIT_NS), .is_spread = true}},
        {kind->is_span, {"cpu_", FIGURE_CPU, BIT(UNIT_NS), .is_spread = true}},
        {kind == &thread_measure, {"wake_", FIGURE_WAKE, BIT(UNIT_NS), .is_spread = true}},
        {kind->limit != NULL, {kind->limit, FIGURE_VALUE, .units = BIT(kind->unit)}},
        {kind->is_cost, {"per_run", FIGURE_VALUE, AMOUNTS, .period = PERIOD_RUN}},
        {kind->is_cost, {"per_second", FIGURE_VALUE, AMOUNTS, .period = PERIOD_SECOND}},
        {section != NULL,
         {"growth", FIGURE_GROWTH,
          .units = BIT(UNIT_SHARE) | (kind->is_cost ? AMOUNTS : BIT(kind->unit))}},
        {!section, {"crashes", FIGURE_CRASHES, .units = BIT(UNIT_COUNT)}},
        {!section, {"deadlocks", FIGURE_DEADLOCKS, .units = BIT(UNIT_COUNT)}},
        {!section, {"lost_events", FIGURE_LOST_EVENTS, .units = BIT(UNIT_COUNT)}},
        {!section,
         {"damaged_bytes", FIGURE_DAMAGED_BYTES, .units = BIT(UNIT_COUNT) | BIT(UNIT_BYTES)}},
    };
    bool done = true;
    reader->keys.count = 0;
    VEC_EACH (row, &reader->blank.rows)
        done = done && (row->kind != section || add_column_keys(reader, row));
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        done = done && (!keys[i].applies || add_key(reader, keys[i].key));
    return done;
}

static bool parse_limit(const char *text, enum measure_unit *unit, double *limit)
{
    static const struct {
        const char *name;
        enum measure_unit unit;
        double scale;
    } units[] = {{"", UNIT_COUNT, 1},
                 {"%", UNIT_SHARE, 0.01},
                 {"B", UNIT_BYTES, 1},
                 {"KiB", UNIT_BYTES, 0x1p10},
                 {"MiB", UNIT_BYTES, 0x1p20}};
    char *name;
    double value = strtod(text, &name);
    if (name == text || !isfinite(value) || value < 0)
        return false;
    name += strspn(name, " \t");
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcasecmp(name, units[i].name) == 0) {
            *unit = units[i].unit;
            *limit = value * units[i].scale;
            return true;
        }
    }
    struct error ignored;
    int64_t ns;
    if (!units_parse_time(text, &ns, &ignored))
        return false;
    *unit = UNIT_NS;
    *limit = (double)ns;
    return true;
}

static const char *keep(struct reader *reader, const char *text, size_t size)
{
    uint32_t id = pool_intern(&reader->budget->texts, text, size);
    if (id != NO_INDEX)
        return pool_bytes(&reader->budget->texts, id);
    error_no_memory(reader->error);
    return NULL;
}

static bool end_section(struct reader *reader)
{
    if (!reader->section_is_empty)
        return true;
    reader->line = reader->section.line;
    return error_set(reader->error, "this section has no limit; add one or remove it");
}

static char *trimmed(char *start, char *end)
{
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return start + strspn(start, " \t\f\v");
}

static bool refuse_section(struct reader *reader, const char *name, size_t size)
{
    struct out known = {0};
    for (size_t i = 0; measure_kinds[i]; i++)
        out_printf(&known, "%s%s", measure_kinds[i + 1] ? ", " : " or ", measure_kinds[i]->name);
    error_set(reader->error, "there is no section '%.*s'; use trace%s", (int)size, name,
              out_string(&known));
    out_free(&known);
    return false;
}

static bool is_word(const char *text, size_t size, const char *word)
{
    return strlen(word) == size && strncasecmp(text, word, size) == 0;
}

static const struct measure_kind *find_kind(const struct measure_kind *const *kinds,
                                            const char *text, size_t size)
{
    while (*kinds && !is_word(text, size, (*kinds)->name))
        kinds++;
    return *kinds;
}

static bool begin_section(struct reader *reader, const char *text)
{
    size_t size = strcspn(text, " \t");
    const struct measure_kind *kind = find_kind(measure_kinds, text, size);
    kind = kind ? kind : find_kind(model_measure_kinds, text, size);
    if (!kind && !is_word(text, size, "trace"))
        return refuse_section(reader, text, size);
    text += size + strspn(text + size, " \t");
    const char *pattern = *text ? keep(reader, text, strlen(text)) : "*";
    reader->section = (struct rule){.kind = kind, .pattern = pattern, .line = reader->line};
    reader->section_is_empty = true;
    return pattern && list_keys(reader, kind);
}

static bool key_matches(const struct key *key, const char *name, unsigned *percentile)
{
    size_t size = strlen(key->name);
    *percentile = 100;
    if (strncasecmp(name, key->name, size) != 0)
        return false;
    name += size;
    if (!key->is_spread || tolower((unsigned char)*name) != 'p' || !isdigit((unsigned char)name[1]))
        return strcasecmp(name, key->is_spread ? "max" : "") == 0;
    char *end;
    unsigned long rank = strtoul(name + 1, &end, 10);
    *percentile = (unsigned)rank;
    return !*end && rank >= 1 && rank <= 100;
}

static bool refuse_key(struct reader *reader, const char *name)
{
    struct out known = {0};
    VEC_EACH (key, &reader->keys) {
        out_printf(&known, "%s%s", known.buffer.count ? ", " : "", key->name);
        if (key->is_spread)
            out_printf(&known, "p1 to 100, %smax", key->name);
    }
    error_set(reader->error, "this section has no limit '%s'; it has %s", name, out_string(&known));
    out_free(&known);
    return false;
}

static bool refuse_limit(struct reader *reader, const char *value, unsigned units)
{
    static const char *const examples[] = {"1.5 ms (ns, us, ms, s)", "20%", "512 B (B, KiB, MiB)",
                                           "10"};
    if (strstr(value, "\xC2\xA0"))
        return error_set(reader->error, "'%s' holds a no-break space; type a plain one", value);
    unsigned first = (unsigned)__builtin_ctz(units);
    unsigned others = units & ~BIT(first);
    return error_set(reader->error, "'%s' does not fit this limit; write it like %s%s%s", value,
                     examples[first], others ? " or " : "",
                     others ? examples[__builtin_ctz(others)] : "");
}

static bool push_rule(struct budget *budget, struct rule rule, struct error *error)
{
    if (!VEC_PUSH(&budget->rules))
        return error_no_memory(error);
    *VEC_LAST(&budget->rules) = rule;
    return true;
}

static bool add_rule(struct reader *reader, const char *name, const char *value)
{
    if (!reader->section.line)
        return error_set(reader->error, "'%s' comes before any section, such as [scope NAME]",
                         name);
    if (reader->budget->rules.count == BUDGET_MAX_RULES)
        return error_set(reader->error, "there are over %d limits; cover several names with *",
                         BUDGET_MAX_RULES);
    struct rule rule = reader->section;
    const struct key *key = reader->keys.items;
    while (!key_matches(key, name, &rule.percentile)) {
        if (key++ == VEC_LAST(&reader->keys))
            return refuse_key(reader, name);
    }
    unsigned units = key->units;
    bool is_cost = rule.kind && rule.kind->is_cost;
    bool is_number = parse_limit(value, &rule.unit, &rule.limit);
    if (is_number && rule.unit == UNIT_COUNT && rule.limit == 0 && !key->period)
        rule.unit = is_cost ? UNIT_SHARE : (enum measure_unit)__builtin_ctz(units);
    if (!is_number || !(units & BIT(rule.unit)))
        return refuse_limit(reader, value, units);
    rule.figure = key->figure;
    rule.column = key->name;
    rule.period = key->period;
    rule.is_floor = key->is_floor;
    rule.line = reader->line;
    rule.key = keep(reader, name, strlen(name));
    reader->section_is_empty = false;
    return rule.key && push_rule(reader->budget, rule, reader->error);
}

static bool read_line(struct reader *reader, char *line, char *line_end)
{
    line = trimmed(line + utf8_mark_size(line), line_end);
    if (!*line || *line == '#' || *line == ';')
        return true;
    if (strlen(line) > BUDGET_MAX_LINE_BYTES)
        return error_set(reader->error, "it is over %d bytes; shorten a name with *",
                         BUDGET_MAX_LINE_BYTES);
    char *name_end = strpbrk(line, *line == '[' ? "]" : "=:");
    if (!name_end)
        return error_set(reader->error, "expected [section], key = value, or a # comment");
    if (*line == '[')
        return end_section(reader) && begin_section(reader, trimmed(line + 1, name_end));
    char *value = name_end + 1;
    return add_rule(reader, trimmed(line, name_end), trimmed(value, value + strcspn(value, "#;")));
}

static bool parse(struct budget *budget, char *text, size_t size, struct error *error)
{
    if (strlen(text) != size)
        return error_set(error, "it is binary or UTF-16; save it as UTF-8");
    struct reader reader = {.budget = budget, .error = error};
    bool done = report_measure(&reader.blank, NULL, NULL) || error_no_memory(error);
    for (char *line = text, *next; done && *line; line = next) {
        char *end = line + strcspn(line, "\r\n");
        next = end + (*end == '\r');
        next += *next == '\n';
        reader.line++;
        done = read_line(&reader, line, end);
    }
    VEC_FREE(&reader.keys);
    measures_free(&reader.blank);
    if (!done || !end_section(&reader)) {
        char place[32];
        snprintf(place, sizeof place, "line %u", reader.line);
        return error_prefix(error, place);
    }
    return budget->rules.count || error_set(error, "it has no limit; --propose writes some");
}

static bool allow_none(struct budget *budget, enum rule_figure figure, const char *key,
                       struct error *error)
{
    VEC_EACH (rule, &budget->rules) {
        if (rule->figure == figure)
            return true;
    }
    struct rule rule = {.pattern = "*", .key = key, .figure = figure, .unit = UNIT_COUNT};
    return push_rule(budget, rule, error);
}

bool budget_read(struct budget *budget, const char *path, struct error *error)
{
    struct out text = {0};
    bool done = file_read_all(path, BUDGET_MAX_BYTES, &text, error);
    size_t size = text.buffer.count;
    if (done && !parse(budget, (char *)out_string(&text), size, error))
        done = error_prefix(error, file_display_name(path));
    out_free(&text);
    return done && allow_none(budget, FIGURE_CRASHES, "crashes", error) &&
           allow_none(budget, FIGURE_DEADLOCKS, "deadlocks", error) &&
           allow_none(budget, FIGURE_LOST_EVENTS, "lost_events", error) &&
           allow_none(budget, FIGURE_DAMAGED_BYTES, "damaged_bytes", error);
}

void budget_free(struct budget *budget)
{
    VEC_FREE(&budget->rules);
    pool_free(&budget->texts);
}
