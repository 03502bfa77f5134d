#include "analysis/layer_kernel.h"

#include "model/npu.h"

enum {
    TELLING_SAMPLES = 5 /* in a function that is no known kernel, to take it for the layer's */
};

static const char *function_name(const struct trace *trace, const struct hot_function *function)
{
    return trace_text(trace, trace->sites.items[function->site].key.name);
}

bool model_is_for_tflite_micro(const struct trace *trace, uint32_t model)
{
    const struct trace_model *row = &trace->models.items[model];
    const char *runtime = trace_text(trace, row->runtime);
    return row->description && row->description->format == MODEL_TFLITE &&
           (!*runtime || strcmp(runtime, "TFLite Micro") == 0);
}

/* With no ELF, all that can be said is what the model itself stands in the way of. */
static enum kernel_cause cause_in_file(const struct model *model, const struct model_op *op)
{
    static const struct kernel_build best = {KERNELS_CMSIS_NN, SIMD_DSP, UINT64_MAX};
    enum kernel_cause cause = kernel_predict(model, op, &best).cause;
    return kernel_causes[cause].is_the_model_s ? cause : CAUSE_NONE;
}

static struct kernel_choice predict(const struct trace *trace, uint32_t model,
                                    const struct model_op *op)
{
    static const struct kernel_choice none = {KERNEL_NONE, CAUSE_NONE};
    const struct trace_model *row = &trace->models.items[model];
    if (!op || !model_is_for_tflite_micro(trace, model))
        return none;
    if (!trace->events)
        return (struct kernel_choice){KERNEL_NONE, cause_in_file(row->description, op)};
    return row->runtime ? kernel_predict(row->description, op, &row->description->build) : none;
}

/* The known kernel that most of the layer's samples have on their stacks. */
static enum kernel_id sampled_kernel(const struct trace *trace, const char *operator_name,
                                     const struct hot_code *code)
{
    uint64_t samples[KERNEL_COUNT] = {0};
    enum kernel_id most = KERNEL_NONE;
    VEC_EACH (function, &code->functions) {
        enum kernel_id kernel = kernel_named(function_name(trace, function));
        if (!kernel_serves(kernel, operator_name))
            continue;
        samples[kernel] = MAX(samples[kernel], function->total.samples);
        most = samples[kernel] > samples[most] ? kernel : most;
    }
    if (2 * samples[most] < code->all.samples)
        return KERNEL_NONE;
    return samples[kernels[most].forwards] ? kernels[most].forwards : most;
}

/* Without their callers, the helpers of a known kernel say nothing against a prediction. */
static bool is_helper(const char *function)
{
    return strncmp(function, "arm_", strlen("arm_")) == 0 || strstr(function, "tflite::") ||
           strstr(function, "gemmlowp::");
}

struct layer_kernel layer_kernel_find(const struct trace *trace, uint32_t model,
                                      const struct model_op *op, const char *operator_name,
                                      const struct hot_code *code)
{
    if (op ? op->npu_stream != 0
           : npu_runs(operator_name)) /* its samples are of the driver's wait */
        return (struct layer_kernel){0};
    struct kernel_choice predicted = predict(trace, model, op);
    enum kernel_id sampled = sampled_kernel(trace, operator_name, code);
    if (sampled) {
        enum kernel_cause cause =
            sampled == predicted.kernel ? predicted.cause : kernels[sampled].cause;
        return (struct layer_kernel){kernels[sampled].name, cause, true};
    }
    const struct hot_function *heaviest = code->functions.items;
    const char *name = heaviest ? function_name(trace, heaviest) : "";
    bool is_named_code = heaviest && !strchr("_[", *name); /* no marker, and not the compiler's */
    if (is_named_code && heaviest->own.samples >= TELLING_SAMPLES &&
        2 * heaviest->own.samples >= code->all.samples && !(predicted.kernel && is_helper(name)))
        return (struct layer_kernel){name, CAUSE_NONE, true};
    return (struct layer_kernel){predicted.kernel ? kernels[predicted.kernel].name : NULL,
                                 predicted.cause, false};
}
