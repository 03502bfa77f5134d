#include "model/macs.h"

#include <ctype.h>

#include "model/npu.h"
#include "model/pte_schema.h"
#include "model/tflite_schema.h"

/* MODEL_UNKNOWN passes through these four. */
static int64_t times(int64_t a, int64_t b)
{
    return a < 0 || b < 0 || (b && a > MODEL_MAX_LAYER_MACS / b) ? MODEL_UNKNOWN : a * b;
}

static int64_t divided(int64_t a, int64_t b)
{
    return a < 0 || b <= 0 ? MODEL_UNKNOWN : a / b;
}

static int64_t elements(const struct model_tensor *tensor)
{
    return tensor ? tensor->elements : MODEL_UNKNOWN;
}

/* A negative axis counts from the end. */
static int64_t dimension(const struct model_tensor *tensor, int axis)
{
    int rank = tensor ? (int)tensor->rank : 0;
    axis += axis < 0 ? rank : 0;
    return axis >= 0 && axis < rank ? tensor->shape[axis] : MODEL_UNKNOWN;
}

/* Each vector along the last axis of `data` meets every weight once. */
static int64_t apply_weights(const struct model *model, const struct model_op *op,
                             uint32_t last_matrix, uint32_t projection)
{
    int64_t weights = 0;
    for (uint32_t i = 1; i <= MAX(last_matrix, projection); i++) {
        const struct model_tensor *matrix = model_operand(model, op->inputs, i);
        if (!matrix || (i > last_matrix && i != projection))
            continue;
        if (matrix->elements < 0)
            return MODEL_UNKNOWN;
        weights += matrix->elements;
    }
    const struct model_tensor *data = model_operand(model, op->inputs, 0);
    return times(divided(elements(data), dimension(data, -1)), weights);
}

static bool has_uncounted_products(const char *name)
{
    static const char *const parts[] = {"LSTM", "RNN",      "CONV_", "CONVOLUTION", "DOT_GENERAL",
                                        "FFT",  "DELEGATE", "LSH_",  "CUSTOM",      "COMPOSITE"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (strstr(name, parts[i]))
            return true;
    }
    return !tflite_is_builtin(name);
}

static int64_t count_tflite(const struct model *model, const struct model_op *op)
{
    const char *name = model_text(model, op->name);
    const struct model_tensor *filter = model_operand(model, op->inputs, 1);
    int64_t outputs = elements(model_operand(model, op->outputs, 0));
    int64_t per_first_axis = divided(elements(filter), dimension(filter, 0));
    if (strcmp(name, "CONV_2D") == 0 || strcmp(name, "FULLY_CONNECTED") == 0)
        return times(outputs, per_first_axis);
    if (strcmp(name, "DEPTHWISE_CONV_2D") == 0 || strcmp(name, "CONV_3D") == 0)
        return times(outputs, divided(elements(filter), dimension(filter, -1)));
    if (strcmp(name, "TRANSPOSE_CONV") == 0)
        return times(elements(model_operand(model, op->inputs, 2)),
                     divided(elements(filter), dimension(filter, -1)));
    if (strcmp(name, "BATCH_MATMUL") == 0) {
        const struct model_option *adjoint = model_option(model, op, "adj_x");
        int axis = adjoint && adjoint->number != 0 ? -2 : -1;
        return times(outputs, dimension(model_operand(model, op->inputs, 0), axis));
    }
    if (strcmp(name, "SVDF") == 0)
        return apply_weights(model, op, 2, 0);
    if (strcmp(name, "UNIDIRECTIONAL_SEQUENCE_LSTM") == 0)
        return apply_weights(model, op, 8, 16);
    return has_uncounted_products(name) ? MODEL_UNKNOWN : 0;
}

/* A layout has a letter for each axis, and may split the channels in two, as "NCHW4c" does. */
static int64_t channels(const struct model_tensor *tensor, const char *layout)
{
    int64_t count = 1;
    int axis = 0;
    for (const char *letter = layout; *letter; letter++) {
        if (*letter == 'C' || *letter == 'c')
            count = times(count, dimension(tensor, axis));
        axis += !isdigit((unsigned char)*letter);
    }
    return tensor && axis == (int)tensor->rank && strchr(layout, 'C') ? count : MODEL_UNKNOWN;
}

/* A fused function's first two inputs are the data and the weights of its main operator. */
static int64_t count_tvm(const struct model *model, const struct model_op *op)
{
    const char *name = model_text(model, op->name);
    const struct model_tensor *output = model_operand(model, op->outputs, 0);
    if (!strstr(name, "fused_") || strstr(name, "matmul") || strstr(name, "einsum") ||
        strstr(name, "winograd") || strstr(name, "sparse") || strstr(name, "gemm"))
        return MODEL_UNKNOWN;
    if (strstr(name, "dense"))
        return times(elements(output), dimension(model_operand(model, op->inputs, 0), -1));
    if (!strstr(name, "conv"))
        return 0;
    const struct model_option *layout = model_option(model, op, "out_layout");
    layout = layout ? layout : model_option(model, op, "data_layout");
    if (!layout || strstr(name, "d_transpose"))
        return MODEL_UNKNOWN;
    return times(elements(output), divided(elements(model_operand(model, op->inputs, 1)),
                                           channels(output, model_text(model, layout->text))));
}

static int64_t count_pte(const struct model *model, const struct model_op *op)
{
    enum pte_work work = pte_kernel_named(model_text(model, op->name))->work;
    const struct model_option *transposed = model_option(model, op, "transposed");
    const struct model_tensor *first = model_operand(model, op->inputs, 0);
    const struct model_tensor *second = model_operand(model, op->inputs, 1);
    int64_t outputs = elements(model_operand(model, op->outputs, 0));
    /* The file has only the largest shapes that may come. */
    if (work != WORK_NONE && model_option(model, op, PTE_DYNAMIC))
        return MODEL_UNKNOWN;
    switch (work) {
    case WORK_CONVOLUTION:
        return times(transposed && transposed->number != 0 ? elements(first) : outputs,
                     divided(elements(second), dimension(second, 0)));
    case WORK_DEPTHWISE:
        return times(outputs, divided(elements(second), dimension(second, -1)));
    case WORK_TRANSPOSED:
        return times(elements(first), divided(elements(second), dimension(second, -1)));
    case WORK_PRODUCT:
        return times(outputs, dimension(first, -1));
    case WORK_BIAS_PRODUCT:
        return times(outputs, dimension(second, -1));
    default:
        return work == WORK_NONE ? 0 : MODEL_UNKNOWN;
    }
}

int64_t count_macs(const struct model *model, const struct model_op *op)
{
    const struct npu_stream *stream = npu_stream_of(model, op);
    if (stream)
        return stream->problem ? MODEL_UNKNOWN : stream->work.macs;
    if (op->is_view)
        return 0;
    if (model->format == MODEL_EXECUTORCH)
        return count_pte(model, op);
    return model->format == MODEL_TFLITE ? count_tflite(model, op) : count_tvm(model, op);
}
