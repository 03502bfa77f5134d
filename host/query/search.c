/* Steps through the spans, marks and log lines that match, in order of time. */
#include "query/answer.h"

enum place_type {
    PLACE_TIME, /* before every instance at that time */
    PLACE_SPAN,
    PLACE_MARK,
};

struct place {
    int64_t time;
    enum place_type type;
    uint32_t id;
};

struct search {
    const struct trace *trace;
    struct place origin;
    bool backwards;
    size_t count, passed; /* all that match, and those that the search has behind it */
    struct place nearest, wrapped;
};

static struct place place_of(const struct trace *trace, enum place_type type, uint32_t id)
{
    int64_t time = type == PLACE_SPAN ? trace->spans.items[id].start : trace->marks.items[id].time;
    return (struct place){time, type, id};
}

static int compare_places(struct place a, struct place b)
{
    if (a.time != b.time)
        return COMPARE(a.time, b.time);
    return a.type != b.type ? COMPARE(a.type, b.type) : COMPARE(a.id, b.id);
}

/* Whether the search meets `a` before `b`. */
static bool comes_first(const struct search *search, struct place a, struct place b)
{
    return compare_places(a, b) == (search->backwards ? 1 : -1);
}

/* The search meets a list's instances from its start or from its end. */
static struct place met_at(const struct search *search, const struct index_list *list,
                           enum place_type type, size_t step)
{
    size_t index = search->backwards ? list->indices.count - 1 - step : step;
    return place_of(search->trace, type, list->indices.items[index]);
}

static void consider(const struct search *search, struct place *best, struct place place)
{
    if (best->type == PLACE_TIME || comes_first(search, place, *best))
        *best = place;
}

static void search_list(struct search *search, const struct index_list *list, enum place_type type)
{
    size_t count = list->indices.count;
    size_t passed = 0;
    for (size_t high = count; passed < high;) {
        size_t middle = passed + (high - passed) / 2;
        if (comes_first(search, search->origin, met_at(search, list, type, middle)))
            high = middle;
        else
            passed = middle + 1;
    }
    search->count += count;
    search->passed += passed;
    if (passed < count)
        consider(search, &search->nearest, met_at(search, list, type, passed));
    if (count)
        consider(search, &search->wrapped, met_at(search, list, type, 0));
}

static bool search_lines(struct search *search, const struct index_list *lines, const char *text)
{
    struct index_list found = {0};
    if (!VEC_RESERVE(&found.indices, lines->indices.count))
        return false;
    VEC_EACH (id, &lines->indices) {
        if (strcasestr(mark_text(search->trace, &search->trace->marks.items[*id]), text))
            found.indices.items[found.indices.count++] = *id;
    }
    search_list(search, &found, PLACE_MARK);
    VEC_FREE(&found.indices);
    return true;
}

static struct place read_origin(struct request *request, const struct trace *trace)
{
    bool at_span = request_text(request, "span") != NULL;
    if (!at_span && !request_text(request, "mark"))
        return (struct place){.time = request_number(request, "time", 0, TRACE_MAX_TIME)};
    uint32_t id = at_span ? request_index(request, "span", trace->spans.count)
                          : request_index(request, "mark", trace->marks.count);
    return request->failed ? (struct place){0}
                           : place_of(trace, at_span ? PLACE_SPAN : PLACE_MARK, id);
}

static void write_hit(const struct search *search, struct json *json)
{
    json_uint(json, "count", search->count);
    if (!search->count) {
        json_null(json, "position");
        json_null(json, "hit");
        return;
    }
    size_t step = search->passed % search->count;
    struct place hit = search->passed < search->count ? search->nearest : search->wrapped;
    json_uint(json, "position", search->backwards ? search->count - step : step + 1);
    json_begin_object(json, "hit");
    (hit.type == PLACE_SPAN ? json_span_place : json_mark_place)(json, search->trace, hit.id);
    json_end_object(json);
}

void answer_search(struct query *query, struct request *request, struct json *json)
{
    const struct trace *trace = query->trace;
    const char *text = request_text(request, "text");
    uint32_t only = text ? NO_INDEX : request_index(request, "site", trace->sites.count);
    struct search search = {.trace = trace,
                            .origin = read_origin(request, trace),
                            .backwards = request_choice(request, "direction", "next", "previous")};
    bool by_text = text && *text;
    json_begin_array(json, "sites");
    for (uint32_t i = 0; i < trace->sites.count; i++) {
        const struct site_instances *instances = &query->tracks.sites.items[i];
        if (by_text && trace->sites.items[i].key.kind == SITE_LOG) {
            if (!search_lines(&search, &instances->marks, text))
                request_no_memory(request);
        } else if (i == only ||
                   (by_text && strcasestr(report_name(&query->names, trace_site_name, i), text))) {
            json_uint(json, NULL, i);
            search_list(&search, &instances->spans, PLACE_SPAN);
            search_list(&search, &instances->marks, PLACE_MARK);
        }
    }
    json_end_array(json);
    write_hit(&search, json);
}
