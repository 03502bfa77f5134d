/* A trace boiled down to one figure for each thing in it, to set beside another trace's. */
#ifndef ANALYSIS_MEASURES_H
#define ANALYSIS_MEASURES_H

#include "analysis/analysis.h"
#include "analysis/differences.h"

enum measure_unit {
    UNIT_NS,
    UNIT_SHARE,
    UNIT_BYTES,
    UNIT_COUNT,
    UNIT_LIMIT
};

/* A kind of row of diff, and a section of a budget. report/report.c lists them all. */
struct measure_kind {
    const char *name, *heading, *meaning;
    enum measure_unit unit;
    const char *limit; /* the budget's key for the value, unless a column of a table gives one */
    bool is_span;      /* the source is a site, whose times a budget can limit */
    bool has_model;    /* it is the source, or else that site's */
    bool is_layer;     /* the rows of a model are together, in graph order */
    bool is_sampled;
    bool is_cost;     /* an amount of an event, in the unit of each row's basis */
    bool is_constant; /* every firmware has it, so a trace without it just was not told */
    bool needs_elf;
    bool is_tally; /* it grows with the trace, so diff leaves it out; and none has no row */

    /* For what a sound firmware has none of: the shortest that the target would have recorded, or 0
     * if it was not watching. */
    int64_t (*shortest)(const struct trace *trace);
};

extern const struct measure_kind layer_measure, npu_layer_measure, inference_measure, scope_measure,
    function_measure, caller_measure, interrupt_measure, work_measure, timer_measure, event_measure,
    cost_measure, caller_cost_measure, samples_measure, sampled_caller_measure, thread_measure,
    cpu_measure, ram_measure, flash_measure;

/* Those of a model's file. The list ends in NULL. */
extern const struct measure_kind model_measure, model_memory_measure, npu_measure,
    npu_memory_measure;
extern const struct measure_kind *const model_measure_kinds[];

/* A column of a row that a budget can limit. */
struct figure {
    const char *limit;
    enum measure_unit unit;
    bool is_floor;
    double value;
    struct distribution *spread; /* in place of the value, or NULL */
};

enum cost_period {
    PERIOD_NONE,
    PERIOD_RUN,
    PERIOD_SECOND,
};

/* What a cost is an amount of, or a share a part of. Zeroed for any other figure. */
struct cost_basis {
    const char *event;
    enum cost_period period;
    enum measure_unit unit;
    double whole; /* all of the event in that period */
};

struct measure {
    const struct measure_kind *kind;
    unsigned order; /* of its kind */
    const char *name;
    const char *model, *op;   /* of a layer; otherwise "" */
    const char *stated_model; /* the target's name for a model that its file renamed, or "" */
    const char *file;         /* of a function, or "" */
    size_t first_figure, end_figure;
    uint32_t source;    /* its site, thread, series or model */
    uint32_t namesakes; /* earlier rows of the same kind, model and name, by address */
    uint64_t count;     /* of the spans or samples behind it, or 0 */
    double value;
    double noise;                   /* how far chance may have moved the value */
    double deviation;               /* of single spans */
    double median_low, median_high; /* where the median lies; both 0 if that is not known */
    struct cost_basis basis;
    struct layer_facts facts;
    bool unsure;  /* the spread is not known */
    bool is_leaf; /* a caller that calls nothing, and so repeats its function's row */
};

/* It points into the trace and the analysis. */
struct measures {
    const struct trace *trace;
    struct analysis *analysis;
    VEC(struct measure) rows; /* the layers of a model are together, in graph order */
    VEC(struct measure) cut;  /* spans with no value: none is whole, or their cpu time is unknown */
    VEC(struct figure) figures;
    VEC(uint32_t) next_namesake; /* by thread: 1 + another that is in the same row, or 0 */
    struct cost_basis basis;     /* of the chosen event */
    struct pool names;
    struct pool keys;
    VEC(uint32_t) last_by_key;
    struct out name;
    bool is_of_model; /* of its file alone, with no recording */
    bool failed;
};

/* The part of report_measure() that needs no table. */
bool measures_make(struct measures *measures, const struct trace *trace, struct analysis *analysis);
/* For a trace that holds one model's description and nothing else. */
bool measures_of_model(struct measures *measures, const struct trace *trace,
                       struct analysis *analysis);
void measures_free(struct measures *measures);

/* Nameless rows, with their noise. `squares` adds up the squared distances from the mean. */
struct measure measure_of_spans(const struct trace *trace, uint64_t count, double mean,
                                double squares);
struct measure measure_of_samples(double value, uint64_t count, bool is_share);

bool bases_agree(const struct cost_basis *a, const struct cost_basis *b);
const char *period_name(enum cost_period period); /* NULL for none */

static inline enum measure_unit measure_unit_of(const struct measure *measure)
{
    return measure->kind->is_cost ? measure->basis.unit : measure->kind->unit;
}

/* The kind's meaning, with the event and the period of a cost. */
void measure_write_meaning(const struct measure_kind *kind, const struct cost_basis *basis,
                           struct out *out);

struct quantity measure_amount(enum measure_unit unit, double value); /* "?" for NaN */
/* With its sign, unless it rounds to nothing. */
struct quantity measure_change(enum measure_unit unit, double change);
const char *measure_unit_name(enum measure_unit unit);

/* The model of a layer, an inference or an arena; otherwise NO_INDEX. */
uint32_t measure_model(const struct trace *trace, const struct measure *row);

/* With its model in front, if it has one. */
void measure_name(const struct measure *measure, struct out *out);

#endif
