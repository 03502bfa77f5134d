/* The kernel of each layer. */
#include "report/models.h"

struct kernel_total {
    struct layer_kernel kernel;
    uint32_t layers[LAYERS_LISTED], count;
    double share;
};

static const char *source_of(const struct layer_kernel *kernel)
{
    return kernel->is_sampled ? "samples" : "prediction";
}

void write_layer_kernel(struct report *report, const struct layer_kernel *kernel)
{
    const struct kernel_cause_text *cause = &kernel_causes[kernel->cause];
    TABLE (table, report, "kernel", .shape = SHAPE_OPTIONAL, .viewer_type = "Kernel",
           .count = kernel->name != NULL) {
        COLUMN(report, "name", NULL, AS_NAME(kernel->name));
        COLUMN(report, "source", NULL, AS_TEXT(source_of(kernel)),
               .viewer_type = "\"samples\" | \"prediction\"");
        COLUMN(report, "cause", NULL, AS_TEXT(cause->name), NULL_IF(!cause->name));
        COLUMN(report, "reason", NULL, AS_TEXT(cause->reason), NULL_IF(!cause->name));
        COLUMN(report, "remedy", NULL, AS_TEXT(cause->remedy), NULL_IF(!cause->name));
    }
}

static int compare_totals(const void *left, const void *right)
{
    const struct kernel_total *a = left;
    const struct kernel_total *b = right;
    return islessgreater(a->share, b->share) ? COMPARE(b->share, a->share) : 0;
}

void write_kernel_totals(struct report *report, const struct model_profile *profile,
                         const char *heading)
{
    VEC(struct kernel_total) totals = {0};
    struct pool keys = {0};
    struct out text = {0};
    for (uint32_t i = 0; i < profile->layers.count && !text.failed; i++) {
        const struct layer_kernel *kernel = &profile->layers.items[i].kernel;
        if (!kernel->name)
            continue;
        text.buffer.count = 0;
        out_printf(&text, "%d %d %s", (int)kernel->cause, kernel->is_sampled, kernel->name);
        uint32_t id = pool_intern(&keys, text.buffer.items, text.buffer.count);
        if (!id || id == NO_INDEX || !VEC_EXTEND(&totals, id)) {
            text.failed = true;
            break;
        }
        struct kernel_total *total = &totals.items[id - 1];
        total->kernel = *kernel;
        total->share += profile->layers.items[i].share;
        if (total->count++ < LAYERS_LISTED)
            total->layers[total->count - 1] = i;
    }
    VEC_SORT(&totals, compare_totals);
    TABLE (table, report, NULL, heading, "a prediction follows from the ELF and the model",
           .count = totals.count) {
        const struct kernel_total *total = ROW_AT(&totals, table.index);
        enum kernel_cause cause = total->kernel.cause;
        text.buffer.count = 0;
        profile_list_layers(profile, total->layers, total->count, &text);
        COLUMN(report, NULL, "kernel", AS_NAME(total->kernel.name));
        COLUMN(report, NULL, "layers", AS_PROSE(out_string(&text)));
        COLUMN(report, NULL, "known by", AS_TEXT(source_of(&total->kernel)));
        COLUMN(report, NULL, "slow because of", AS_TEXT(kernel_causes[cause].brief),
               NULL_IF(!cause));
        COLUMN(report, NULL, "share", AS_SHARE(total->share),
               NULL_IF(isnan(total->share) || !profile->traced->layers_own), .trails = true);
    }
    report->out->failed |= text.failed;
    out_free(&text);
    pool_free(&keys);
    VEC_FREE(&totals);
}
