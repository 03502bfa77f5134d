#include "report/section.h"

const char *report_name(struct report *report, name_writer *write, uint32_t index)
{
    report->name.buffer.count = 0;
    write(report->trace, index, &report->name);
    return out_string(&report->name);
}

void ranking_add(struct report *report, struct ranking *ranking, uint32_t index, int64_t weight)
{
    if (VEC_PUSH(&ranking->rows))
        *VEC_LAST(&ranking->rows) = (struct rank){weight, index};
    else
        report->out->failed = true;
}

static int compare_ranks(const void *left, const void *right)
{
    const struct rank *a = left;
    const struct rank *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->index, b->index);
}

void ranking_sort(struct ranking *ranking)
{
    VEC_SORT(&ranking->rows, compare_ranks);
}

double report_capacity(const struct report *report)
{
    return (double)report->analysis->duration * (double)MAX(report->trace->cpus.count, 1);
}

void json_distribution(struct json *json, const char *key, const struct distribution *set)
{
    if (!set->values.count) {
        json_null(json, key);
        return;
    }
    json_begin_object(json, key);
    json_int(json, "min_ns", set->min);
    json_int(json, "median_ns", set->median);
    json_int(json, "p99_ns", set->p99);
    json_int(json, "max_ns", set->max);
    json_int(json, "worst_at_ns", set->worst_at);
    json_end_object(json);
}

void json_known(struct json *json, const char *key, uint64_t value)
{
    if (value)
        json_uint(json, key, value);
    else
        json_null(json, key);
}
