/* What make_model.py generates: the network as a .tflite, and its layers in a form that needs no
 * interpreter. Tensors are square, in height-width-channel order. Zero points and biases are 0. */
#ifndef NETWORK_MODEL_H
#define NETWORK_MODEL_H

#include <stdint.h>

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
struct layer {
    enum op op;
    struct shape input, output;
    int kernel;
    int shift;             /* the sum is divided by 2 to this power */
    const int8_t *weights; /* inside the .tflite */
};

extern const uint8_t gesture_tflite[];
extern const uint32_t network_fingerprint;
extern const struct layer network_layers[];
extern const int network_layer_count;

#endif
