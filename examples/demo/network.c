/* Tensors are square, in height-width-channel order, with a zero point of 0. Weights are in
 * TensorFlow Lite's order, and there are no biases. */
#include "network.h"

#include <anemo/anemo.h>

/* The index of a layer that does a fifth of its work twice, to show a regression. */
#ifndef DEMO_SLOW_LAYER
#define DEMO_SLOW_LAYER (-1)
#endif

/* Volatile, so that the other layers compile to the same code either way. */
static volatile const int slow_layer = DEMO_SLOW_LAYER;

enum op {
    CONV_2D,
    DEPTHWISE_CONV_2D,
    MAX_POOL_2D,
    AVERAGE_POOL_2D,
    FULLY_CONNECTED
};

struct shape {
    int side, channels;
};

/* Convolutions have stride 1, SAME padding and a ReLU. A pool's stride is its kernel. */
static const struct layer {
    enum op op;
    struct shape input, output;
    int kernel;
    int shift; /* the sum is divided by 2 to this power */
} layers[] = {
    {CONV_2D, {NETWORK_SIDE, 1}, {16, 8}, 3, 7},
    {MAX_POOL_2D, {16, 8}, {8, 8}, 2, 0},
    {DEPTHWISE_CONV_2D, {8, 8}, {8, 8}, 3, 7},
    {CONV_2D, {8, 8}, {8, 16}, 1, 7},
    {AVERAGE_POOL_2D, {8, 16}, {4, 16}, 2, 2},
    {FULLY_CONNECTED, {4, 16}, {1, NETWORK_CLASSES}, 4, 10},
};

enum {
    LAYERS = sizeof layers / sizeof *layers,
    LARGEST_TENSOR = 16 * 16 * 8,
    WEIGHTS = 8 * 3 * 3 + 3 * 3 * 8 + 16 * 8 + NETWORK_CLASSES * 4 * 4 * 16
};

static ANEMO_MODEL_DEFINE(model, "gesture");
static ANEMO_OPERATOR_DEFINE(conv_2d, "CONV_2D");
static ANEMO_OPERATOR_DEFINE(depthwise_conv_2d, "DEPTHWISE_CONV_2D");
static ANEMO_OPERATOR_DEFINE(max_pool_2d, "MAX_POOL_2D");
static ANEMO_OPERATOR_DEFINE(average_pool_2d, "AVERAGE_POOL_2D");
static ANEMO_OPERATOR_DEFINE(fully_connected, "FULLY_CONNECTED");

static struct anemo_name *const operators[] = {&conv_2d, &depthwise_conv_2d, &max_pool_2d,
                                               &average_pool_2d, &fully_connected};

static int8_t weights[WEIGHTS]; /* layer after layer */
static int8_t tensors[2][LARGEST_TENSOR];

void network_start(void)
{
    uint32_t state = 1;
    for (int i = 0; i < WEIGHTS; i++) {
        state = state * 1664525U + 1013904223U;
        weights[i] = (int8_t)((int)(state >> 24) % 255 - 127);
    }
    model.facts.arena_size = sizeof tensors;
}

static int size_of(struct shape shape)
{
    return shape.side * shape.side * shape.channels;
}

static int weight_count(const struct layer *layer)
{
    if (layer->op == MAX_POOL_2D || layer->op == AVERAGE_POOL_2D)
        return 0;
    int depth = layer->op == DEPTHWISE_CONV_2D ? 1 : layer->input.channels;
    return layer->output.channels * layer->kernel * layer->kernel * depth;
}

static int32_t dot(const int8_t *a, const int8_t *b, int count)
{
    int32_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static int32_t convolve(const struct layer *layer, const int8_t *input, const int8_t *filters,
                        int y, int x, int channel)
{
    int kernel = layer->kernel;
    int side = layer->input.side;
    int depth = layer->input.channels;
    int32_t sum = 0;
    for (int tap = 0; tap < kernel * kernel; tap++) {
        int row = y + tap / kernel - kernel / 2;
        int column = x + tap % kernel - kernel / 2;
        if (row < 0 || row >= side || column < 0 || column >= side)
            continue;
        const int8_t *pixel = &input[(row * side + column) * depth];
        if (layer->op == DEPTHWISE_CONV_2D)
            sum += pixel[channel] * filters[tap * depth + channel];
        else
            sum += dot(pixel, &filters[(channel * kernel * kernel + tap) * depth], depth);
    }
    return sum < 0 ? 0 : sum;
}

static int32_t pool(const struct layer *layer, const int8_t *input, int y, int x, int channel)
{
    int kernel = layer->kernel;
    int32_t sum = 0;
    int32_t largest = INT8_MIN;
    for (int tap = 0; tap < kernel * kernel; tap++) {
        int pixel = (y * kernel + tap / kernel) * layer->input.side + x * kernel + tap % kernel;
        int32_t value = (int32_t)input[pixel * layer->input.channels + channel];
        sum += value;
        largest = value > largest ? value : largest;
    }
    return layer->op == MAX_POOL_2D ? largest : sum;
}

static int8_t compute(const struct layer *layer, const int8_t *input, const int8_t *filters, int at)
{
    int channel = at % layer->output.channels;
    int x = at / layer->output.channels % layer->output.side;
    int y = at / layer->output.channels / layer->output.side;
    int32_t sum;
    if (layer->op == FULLY_CONNECTED)
        sum = dot(input, &filters[channel * size_of(layer->input)], size_of(layer->input));
    else if (layer->op == CONV_2D || layer->op == DEPTHWISE_CONV_2D)
        sum = convolve(layer, input, filters, y, x, channel);
    else
        sum = pool(layer, input, y, x, channel);
    sum /= 1 << layer->shift;
    return (int8_t)(sum > INT8_MAX ? INT8_MAX : sum < INT8_MIN ? INT8_MIN : sum);
}

int network_classify(const int8_t input[NETWORK_INPUTS])
{
    const int8_t *filters = weights;
    anemo_inference_begin(&model);
    for (int index = 0; index < LAYERS; index++) {
        const struct layer *layer = &layers[index];
        int8_t *output = tensors[index % 2];
        int outputs = size_of(layer->output);
        int repeated = index == slow_layer ? (outputs + 2) / 5 : 0;
        anemo_layer_begin(&model, 0, (uint16_t)index, operators[layer->op]);
        for (int step = 0; step < outputs + repeated; step++) {
            int at = step < outputs ? step : (step - outputs) * 5;
            output[at] = compute(layer, input, filters, at);
        }
        anemo_layer_end();
        filters += weight_count(layer);
        input = output;
    }
    anemo_inference_end(&model);

    int best = 0;
    for (int i = 1; i < NETWORK_CLASSES; i++)
        best = input[i] > input[best] ? i : best;
    return best;
}
