/* What the answers share. Each is a function, and a line in query.c. Private to query/. */
#ifndef QUERY_ANSWER_H
#define QUERY_ANSWER_H

#include "analysis/analysis.h"
#include "analysis/flame.h"
#include "query/tracks.h"
#include "report/table.h"

struct query {
    const struct trace *trace;
    struct tracks tracks; /* up to date in every answer; the rest catch up when they are used */
    struct call_tree calls;
    VEC(struct sums) runs; /* by CPU */
    struct locks locks;
    struct analysis whole, latest;
    VEC(bool) latest_threads;
    struct report names; /* that each answer is written to */
    uint32_t revision;
    size_t idle_threads;
    const struct disassembler *disassembler; /* or NULL */
    struct query *baseline;                  /* or NULL */
    const char *baseline_name;
    struct query_comparison *comparison; /* NULL until it is asked for */
};

/* Writes the members of the answer's object, or fails the request. The viewer's types come from
 * running it on a blank report; see report/table.h. */
typedef void answerer(struct query *query, struct request *request, struct report *report);

answerer answer_summary;                                  /* summary.c */
answerer answer_timeline, answer_minimap;                 /* timeline.c */
answerer answer_log;                                      /* log.c */
answerer answer_series, answer_memory;                    /* series.c */
answerer answer_totals;                                   /* totals.c */
answerer answer_flame;                                    /* flame.c */
answerer answer_search;                                   /* search.c */
answerer answer_span, answer_mark;                        /* details.c */
answerer answer_rounds, answer_round;                     /* rounds.c */
answerer answer_state;                                    /* state.c */
answerer answer_report, answer_models, answer_statistics; /* figures.c */
answerer answer_histogram, answer_worst;                  /* figures.c */
answerer answer_activity, answer_function;                /* profile.c */
answerer answer_disassembly;                              /* disassembly.c */
answerer answer_code;                                     /* hot_code.c */
answerer answer_changes, answer_flame_diff;               /* compare.c */

void query_drop_comparison(struct query *query);

/* For the request's filter; NULL once the request has failed. */
const struct analysis *query_analyse(struct query *query, struct request *request);

/* flame.c. The tree is NULL once the request has failed. */
const struct call_tree *query_weigh(struct query *query, struct request *request,
                                    const struct filter *filter);
struct flame_shape request_shape(struct request *request);

/* Writes `total` and `frames` for the request's screen, and closes the flame. */
typedef void frame_writer(void *context, const struct flame *flame, struct report *report);
void write_flame(struct flame flame, frame_writer *describe, void *context, struct request *request,
                 struct report *report);

/* summed.c. The second adds to each column the share of it that the totals kept one CPU busy. */
void write_summed_load(struct report *report, const struct screen *screen);
void spread_summed_load(const struct trace *trace, const struct screen *screen, double *columns);

/* The members that place an instance on the timeline. */
void write_span_place(struct report *report, uint32_t id);
void write_mark_place(struct report *report, uint32_t id);

/* A log line's plain text, or NULL for any other mark. It lasts as long as a report_name(). */
const char *mark_text(struct query *query, const struct trace_mark *mark);

#endif
