#include "model/pte_schema.h"

#define WINDOW "kernel_size", "stride", "padding"
#define STEPS "stride", "padding", "dilation"

static const struct pte_kernel known[] = {
    {"aten::_softmax", WORK_NONE, {[1] = "dim"}},
    {"aten::addmm", WORK_BIAS_PRODUCT, {0}},
    {"aten::avg_pool2d", WORK_NONE, {[1] = WINDOW}},
    {"aten::bmm", WORK_PRODUCT, {0}},
    {"aten::cat", WORK_NONE, {[1] = "dim"}},
    {"aten::convolution", WORK_CONVOLUTION, {[3] = STEPS, "transposed", NULL, "groups"}},
    {"aten::linear", WORK_PRODUCT, {0}},
    {"aten::max_pool2d_with_indices", WORK_NONE, {[1] = WINDOW, "dilation"}},
    {"aten::mm", WORK_PRODUCT, {0}},
    {"aten::permute_copy", WORK_NONE, {[1] = "dims"}},
    {"cortex_m::pad", WORK_NONE, {[1] = "pre_pad", "post_pad"}},
    {"cortex_m::quantized_avg_pool2d", WORK_NONE, {[1] = WINDOW}},
    {"cortex_m::quantized_batch_matmul", WORK_PRODUCT, {0}},
    {"cortex_m::quantized_conv2d", WORK_CONVOLUTION, {[3] = STEPS}},
    {"cortex_m::quantized_depthwise_conv2d", WORK_DEPTHWISE, {[3] = STEPS, "depth_multiplier"}},
    {"cortex_m::quantized_linear", WORK_PRODUCT, {0}},
    {"cortex_m::quantized_max_pool2d", WORK_NONE, {[1] = WINDOW, "dilation"}},
    {"cortex_m::quantized_transpose_conv2d",
     WORK_TRANSPOSED,
     {[3] = "stride", "padding", "output_padding", "dilation"}},
    {"cortex_m::softmax", WORK_NONE, {[1] = "dim"}},
    {"cortex_m::transpose", WORK_NONE, {[1] = "perm"}},
};

/* Whether an operator that is not in the table may multiply and accumulate. */
static bool may_multiply(const char *name)
{
    static const char *const libraries[] = {
        "aten::", "cortex_m::", "dim_order_ops::", "executorch_prim::", "quantized_decomposed::"};
    static const char *const parts[] = {"conv",   "linear.",   "_linear", "mm.",
                                        "matmul", "dot",       "lstm",    "gru",
                                        "rnn",    "attention", "fft",     "dist"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (strstr(name, parts[i]))
            return true;
    }
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        if (strncmp(name, libraries[i], strlen(libraries[i])) == 0)
            return false;
    }
    return strcmp(name, "MOVE_CALL") != 0 && strcmp(name, "JF_CALL") != 0 &&
           strcmp(name, "FREE_CALL") != 0;
}

const struct pte_kernel *pte_kernel_named(const char *name)
{
    static const struct pte_kernel idle = {"", WORK_NONE, {0}};
    static const struct pte_kernel unknown = {"", WORK_UNKNOWN, {0}};
    size_t size = strcspn(name, ".");
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strncmp(known[i].name, name, size) == 0 && !known[i].name[size])
            return &known[i];
    }
    return may_multiply(name) ? &unknown : &idle;
}

/* A type's width is the first number in its name. Those that pack several values take a byte. */
const char *pte_type_name(uint32_t type)
{
    static const char *const names[] = {
        "uint8",         "int8",        "int16",         "int32",           "int64",
        "float16",       "float32",     "float64",       [11] = "bool",     "int8",
        "uint8",         "int32",       "bfloat16",      "uint8",           "uint8",
        [22] = "bits16", "float8_e5m2", "float8_e4m3fn", "float8_e5m2fnuz", "float8_e4m3fnuz",
        "uint16",        "uint32",      "uint64"};
    return type < COUNT_OF(names) && names[type] ? names[type] : "unknown";
}
