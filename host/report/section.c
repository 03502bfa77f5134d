#include "report/section.h"

const char *report_name(struct report *report, name_writer *write, uint32_t index)
{
    report->name.buffer.count = 0;
    write(report->trace, index, &report->name);
    return out_string(&report->name);
}

void write_headline(struct report *report, const char *label, enum tone tone)
{
    if (*label)
        write_toned(report, TONE_STRONG, label);
    out_printf(report->out, "%*s", (int)(sizeof "Deadlock" - strlen(label)), "");
    write_toned(report, tone, out_string(&report->name));
    out_char(report->out, '\n');
    report->name.buffer.count = 0;
}

void write_headlines_left(struct report *report, size_t count)
{
    if (!count)
        return;
    out_printf(&report->name, "… %zu more (see --all)", count);
    write_headline(report, "", TONE_FAINT);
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
