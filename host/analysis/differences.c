#include "analysis/differences.h"

#include <math.h>

#include "base/units.h"
#include "model/npu.h"

enum {
    MOST_OPTIONS = 64 /* of one layer; each is looked for among the other's */
};

static uint32_t intern(struct differences *all, const char *text)
{
    uint32_t id = pool_intern(&all->texts, text, strlen(text));
    all->failed |= id == NO_INDEX;
    return all->failed ? 0 : id;
}

static struct layer_value of_text(struct differences *all, const char *text)
{
    return (struct layer_value){intern(all, text), *text ? 0 : NAN};
}

static struct layer_value of_option(struct differences *all, const struct model *model,
                                    const struct model_option *option)
{
    if (option && option->text)
        return of_text(all, model_text(model, option->text));
    return (struct layer_value){0, option ? option->number : NAN};
}

static struct layer_value of_tensor(struct differences *all, const struct model *model,
                                    const struct model_tensor *tensor)
{
    struct out form = {0};
    model_write_form(model, tensor, &form);
    struct layer_value value = of_text(all, out_string(&form));
    all->failed |= form.failed;
    out_free(&form);
    return value;
}

static void compare(struct differences *all, const char *what, struct layer_value before,
                    struct layer_value after)
{
    bool are_absent = isnan(before.number) && isnan(after.number);
    if (are_absent || (before.text == after.text && before.number == after.number))
        return;
    struct difference row = {intern(all, what), before, after};
    if (VEC_PUSH(&all->rows))
        *VEC_LAST(&all->rows) = row;
    else
        all->failed = true;
}

static void compare_amounts(struct differences *all, const char *what, int64_t before,
                            int64_t after)
{
    if (before >= 0 && after >= 0)
        compare(all, what, (struct layer_value){0, (double)before},
                (struct layer_value){0, (double)after});
}

/* Those of `own`; with `only_new`, just the ones that the earlier side lacks. */
static void compare_options(struct differences *all, const struct layer_facts *before,
                            const struct layer_facts *after, bool only_new)
{
    const struct layer_facts *own = only_new ? after : before;
    for (uint32_t i = 0; i < MIN(own->op->options.count, MOST_OPTIONS); i++) {
        const char *name =
            model_text(own->model, own->model->options.items[own->op->options.first + i].name);
        const struct model_option *earlier = model_option(before->model, before->op, name);
        if (!only_new || !earlier)
            compare(all, name, of_option(all, before->model, earlier),
                    of_option(all, after->model, model_option(after->model, after->op, name)));
    }
}

static void compare_streams(struct differences *all, const struct npu_stream *before,
                            const struct npu_stream *after)
{
    if (*before->decoded.npu && *after->decoded.npu)
        compare(all, "npu", of_text(all, before->decoded.npu), of_text(all, after->decoded.npu));
    if (before->problem || after->problem)
        return;
    compare_amounts(all, "npu_operations", before->work.operations, after->work.operations);
    compare_amounts(all, "weight_traffic_bytes", before->work.weight_traffic,
                    after->work.weight_traffic);
}

static void compare_ops(struct differences *all, const struct layer_facts *before,
                        const struct layer_facts *after)
{
    const struct model *a = before->model;
    const struct model *b = after->model;
    compare_amounts(all, "macs", before->op->macs, after->op->macs);
    if (before->op->npu_stream && after->op->npu_stream)
        compare_streams(all, npu_stream_of(a, before->op), npu_stream_of(b, after->op));
    if (!a->tensors.count || !b->tensors.count)
        return;
    compare_amounts(all, "weight_bytes", before->op->weight_bytes, after->op->weight_bytes);
    if (a->format != b->format) /* whose axes come in another order */
        return;
    compare(all, "input", of_tensor(all, a, model_op_data(a, before->op)),
            of_tensor(all, b, model_op_data(b, after->op)));
    compare(all, "output", of_tensor(all, a, model_operand(a, before->op->outputs, 0)),
            of_tensor(all, b, model_operand(b, after->op->outputs, 0)));
    if (a->is_likeness || b->is_likeness ||
        strcmp(model_text(a, before->op->name), model_text(b, after->op->name)) != 0)
        return;
    compare_options(all, before, after, false);
    compare_options(all, before, after, true);
}

struct slice differences_add(struct differences *all, const struct layer_facts *before,
                             const struct layer_facts *after)
{
    size_t first = all->rows.count;
    if (before->kernel && after->kernel)
        compare(all, "kernel", of_text(all, before->kernel), of_text(all, after->kernel));
    if (before->op && after->op)
        compare_ops(all, before, after);
    return (struct slice){(uint32_t)first, (uint32_t)(all->rows.count - first)};
}

void differences_free(struct differences *all)
{
    VEC_FREE(&all->rows);
    pool_free(&all->texts);
}

static void write_value(const struct differences *all, struct layer_value value, struct out *out)
{
    if (value.text)
        out_text(out, pool_bytes(&all->texts, value.text));
    else if (isnan(value.number))
        out_text(out, "none");
    else if (value.number >= 0 && value.number < 0x1p62 && value.number == floor(value.number))
        out_text(out, units_count((uint64_t)value.number).text);
    else
        out_printf(out, "%g", value.number);
}

void differences_write(const struct differences *all, struct slice rows, struct out *out)
{
    for (uint32_t i = 0; i < rows.count; i++) {
        const struct difference *row = &all->rows.items[rows.first + i];
        const char *what = pool_bytes(&all->texts, row->what);
        out_printf(out, "%s%s ", i ? "; " : "", strcmp(what, "macs") == 0 ? "MACs" : what);
        write_value(all, row->before, out);
        out_text(out, " → ");
        write_value(all, row->after, out);
    }
}
