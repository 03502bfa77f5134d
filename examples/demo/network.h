/* A small int8 convolutional network. Its weights are pseudo-random, so it does a real network's
 * work and its answers mean nothing. */
#ifndef NETWORK_H
#define NETWORK_H

#include <stdint.h>

enum {
    NETWORK_SIDE = 16,
    NETWORK_INPUTS = NETWORK_SIDE * NETWORK_SIDE,
    NETWORK_CLASSES = 4
};

void network_start(void);

/* Returns the class with the highest score. */
int network_classify(const int8_t input[NETWORK_INPUTS]);

#endif
