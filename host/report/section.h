/* What the report's sections share. Each has a file, and a line in report.c. */
#ifndef REPORT_SECTION_H
#define REPORT_SECTION_H

#include "base/units.h"
#include "report/report.h"
#include "trace/names.h"
#include "trace/sources.h"

enum tone {
    TONE_PLAIN,
    TONE_STRONG,
    TONE_FAINT,
    TONE_GOOD,
    TONE_BAD,
    TONE_BAR,
};

struct report {
    const struct trace *trace;
    const struct analysis *analysis;
    struct out *out;
    const struct form *form;          /* see report/table.h */
    const struct report_style *style; /* only for text */
    struct json *json;                /* only for JSON */
    void *state;                      /* the form's own */
    struct table *table;              /* the innermost that is open */
    bool is_blank;
    struct out name;
};

typedef void section_writer(struct report *report);

struct report_section {
    const char *name;
    section_writer *write;
    bool has_measures;
};

extern const struct report_section report_sections[]; /* the last is zeroed */

section_writer report_write_all, write_health, write_alignment, write_summed_stretches;
void write_warnings(struct report *report, const struct pool *warnings);

struct report report_as_json(const struct trace *trace, const struct analysis *analysis,
                             struct json *json);

/* Runs the writer on a trace with one nameless thread, site, series, model, event and binary. */
void report_write_blank(struct report *report, section_writer *write);

/* One of the writer's tables, by its keys in the JSON with dots between them. */
bool report_write_csv(const struct trace *trace, const struct analysis *analysis,
                      section_writer *write, const char *path, struct out *out,
                      struct error *error);

/* Adds the rows of the writer's tables that have a `measure`. */
void report_write_figures(struct measures *measures, section_writer *write);
void report_end(struct report *report);

void write_toned(struct report *report, enum tone tone, const char *text);

/* Writes and empties report->name, as a line at the report's head. One with no label goes on with
 * the line before. */
void write_headline(struct report *report, const char *label, enum tone tone);
void write_headlines_left(struct report *report, size_t count); /* says nothing of none */

typedef void name_writer(const struct trace *trace, uint32_t index, struct out *out);

/* Takes one of trace/names.h. The text lasts until the next call. */
const char *report_name(struct report *report, name_writer *write, uint32_t index);

struct rank {
    int64_t weight;
    uint32_t index;
};

/* Rows of some table, to be sorted by falling weight. Ties keep the order of their indices. */
struct ranking {
    VEC(struct rank) rows;
};

void ranking_add(struct report *report, struct ranking *ranking, uint32_t index, int64_t weight);
void ranking_sort(struct ranking *ranking);

static inline double share_of(int64_t part, double whole)
{
    return whole > 0 ? (double)part / whole : 0;
}

/* The time that all CPUs had between them. */
double report_capacity(const struct report *report);

#endif
