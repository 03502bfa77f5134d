#include "model/families.h"

#include "base/vec.h"

enum {
    MOST_NAMES = 6
};

/* LiteRT's names have no prefix. */
static const char *const libraries[] = {"aten::", "cortex_m::", "quantized_decomposed::", ""};

/* A converter may choose either kind of convolution for an input of one channel. */
static const char *const jobs[][MOST_NAMES] = {
    {"CONV_2D", "DEPTHWISE_CONV_2D", "convolution", "quantized_conv2d",
     "quantized_depthwise_conv2d"},
    {"TRANSPOSE_CONV", "quantized_transpose_conv2d"},
    {"FULLY_CONNECTED", "addmm", "linear", "mm", "quantized_linear"},
    {"BATCH_MATMUL", "bmm", "quantized_batch_matmul"},
    {"AVERAGE_POOL_2D", "avg_pool2d", "quantized_avg_pool2d"},
    {"MAX_POOL_2D", "max_pool2d_with_indices", "quantized_max_pool2d"},
    {"ADD", "add", "quantized_add"},
    {"MUL", "mul", "quantized_mul"},
    {"SOFTMAX", "_softmax", "softmax"},
    {"MEAN", "mean"},
    {"PAD", "PADV2", "constant_pad_nd", "pad"},
    {"CONCATENATION", "cat"},
    {"RESHAPE", "view_copy"},
    {"TRANSPOSE", "permute_copy", "transpose"},
    {"QUANTIZE", "quantize_per_tensor"},
    {"DEQUANTIZE", "dequantize_per_tensor"},
};

struct operator_family operator_family_of(const char *name)
{
    size_t library = 0;
    while (strncmp(name, libraries[library], strlen(libraries[library])) != 0)
        library++;
    name += strlen(libraries[library]);
    size_t size = strcspn(name, ".");
    for (size_t job = 0; job < COUNT_OF(jobs); job++) {
        for (size_t i = 0; i < MOST_NAMES && jobs[job][i]; i++) {
            if (strncmp(jobs[job][i], name, size) == 0 && !jobs[job][i][size])
                return (struct operator_family){(unsigned char)(job + 1),
                                                (unsigned char)(library + 1)};
        }
    }
    return (struct operator_family){0};
}
