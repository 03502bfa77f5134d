#include "query/query.h"

#include "query/answer.h"

static const struct {
    const char *name;
    answerer *answer;
} answers[] = {
    {"summary", answer_summary},
    {"models", answer_models},
    {"timeline", answer_timeline},
    {"minimap", answer_minimap},
    {"log", answer_log},
    {"series", answer_series},
    {"memory", answer_memory},
    {"totals", answer_totals},
    {"flame", answer_flame},
    {"search", answer_search},
    {"span", answer_span},
    {"mark", answer_mark},
    {"state", answer_state},
    {"rounds", answer_rounds},
    {"round", answer_round},
    {"report", answer_report},
    {"statistics", answer_statistics},
    {"histogram", answer_histogram},
    {"worst", answer_worst},
    {"activity", answer_activity},
    {"function", answer_function},
    {"code", answer_code},
    {"changes", answer_changes},
    {"flame_diff", answer_flame_diff},
    {"disassembly", answer_disassembly},
};

struct query *query_new(const struct trace *trace)
{
    struct query *query = calloc(1, sizeof *query);
    if (query) {
        query->trace = query->names.trace = trace;
        query->names.form = &json_form;
        query->whole.filter = query->latest.filter = FILTER_ALL;
    }
    return query;
}

static void drop_indexes(struct query *query)
{
    tracks_free(&query->tracks);
    call_tree_free(&query->calls);
    locks_free(&query->locks);
    query->locks = (struct locks){0};
    VEC_EACH (sums, &query->runs)
        sums_free(sums);
    VEC_FREE(&query->runs);
}

static void free_one(struct query *query)
{
    if (!query)
        return;
    query_drop_comparison(query);
    drop_indexes(query);
    out_free(&query->names.name);
    analysis_free(&query->whole);
    analysis_free(&query->latest);
    VEC_FREE(&query->latest_threads);
    free(query);
}

void query_free(struct query *query)
{
    if (query)
        free_one(query->baseline);
    free_one(query);
}

bool query_set_baseline(struct query *query, const struct trace *baseline, const char *name)
{
    struct query *next = query_new(baseline);
    if (!next)
        return false;
    query_drop_comparison(query);
    free_one(query->baseline);
    query->baseline = next;
    query->baseline_name = name;
    return true;
}

void query_set_disassembler(struct query *query, const struct disassembler *disassembler)
{
    query->disassembler = disassembler;
}

/* A thread that turns out to be idle changes how busy its past runs were. */
static bool catch_up(struct query *query)
{
    size_t idle_threads = 0;
    VEC_EACH (thread, &query->trace->threads)
        idle_threads += thread->is_idle;
    if (query->revision != query->trace->revision || query->idle_threads != idle_threads)
        drop_indexes(query);
    query->revision = query->trace->revision;
    query->idle_threads = idle_threads;
    if (tracks_update(&query->tracks, query->trace))
        return true;
    drop_indexes(query);
    return false;
}

static void dispatch(struct query *query, struct request *request, struct out *out)
{
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        if (strcmp(answers[i].name, request->name) != 0)
            continue;
        struct json json = {.out = out};
        query->names.json = &json;
        json_begin_object(&json, NULL);
        answers[i].answer(query, request, &query->names);
        json_end_object(&json);
        return;
    }
    request_fail(request, "there is no query '%s'", request->name);
}

bool query_answer(struct query *query, const char *text, struct out *answer)
{
    struct request request;
    request_parse(&request, text);
    query->names.out = answer;
    if (!catch_up(query))
        request_no_memory(&request);
    if (!request.failed)
        dispatch(query, &request, answer);
    if (answer->failed || query->names.name.failed)
        request_no_memory(&request);
    out_free(&query->names.name);
    query->names.name = (struct out){0};
    if (request.failed)
        query_write_error(&request.error, answer);
    request_free(&request);
    return !request.failed;
}

void query_write_error(const struct error *error, struct out *answer)
{
    out_free(answer);
    *answer = (struct out){0};
    struct json json = {.out = answer};
    json_begin_object(&json, NULL);
    json_string(&json, "error", error->message);
    json_end_object(&json);
}
