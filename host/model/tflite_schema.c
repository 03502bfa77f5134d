#include "model/tflite_schema.h"

/* clang-format off */
static const char *const builtins[] = {
    "ADD", "AVERAGE_POOL_2D", "CONCATENATION", "CONV_2D", "DEPTHWISE_CONV_2D", "DEPTH_TO_SPACE",
    "DEQUANTIZE", "EMBEDDING_LOOKUP", "FLOOR", "FULLY_CONNECTED", "HASHTABLE_LOOKUP",
    "L2_NORMALIZATION", "L2_POOL_2D", "LOCAL_RESPONSE_NORMALIZATION", "LOGISTIC",
    "LSH_PROJECTION", "LSTM", "MAX_POOL_2D", "MUL", "RELU", "RELU_N1_TO_1", "RELU6", "RESHAPE",
    "RESIZE_BILINEAR", "RNN", "SOFTMAX", "SPACE_TO_DEPTH", "SVDF", "TANH", "CONCAT_EMBEDDINGS",
    "SKIP_GRAM", "CALL", "CUSTOM", "EMBEDDING_LOOKUP_SPARSE", "PAD",
    "UNIDIRECTIONAL_SEQUENCE_RNN", "GATHER", "BATCH_TO_SPACE_ND", "SPACE_TO_BATCH_ND",
    "TRANSPOSE", "MEAN", "SUB", "DIV", "SQUEEZE", "UNIDIRECTIONAL_SEQUENCE_LSTM",
    "STRIDED_SLICE", "BIDIRECTIONAL_SEQUENCE_RNN", "EXP", "TOPK_V2", "SPLIT", "LOG_SOFTMAX",
    "DELEGATE", "BIDIRECTIONAL_SEQUENCE_LSTM", "CAST", "PRELU", "MAXIMUM", "ARG_MAX", "MINIMUM",
    "LESS", "NEG", "PADV2", "GREATER", "GREATER_EQUAL", "LESS_EQUAL", "SELECT", "SLICE", "SIN",
    "TRANSPOSE_CONV", "SPARSE_TO_DENSE", "TILE", "EXPAND_DIMS", "EQUAL", "NOT_EQUAL", "LOG",
    "SUM", "SQRT", "RSQRT", "SHAPE", "POW", "ARG_MIN", "FAKE_QUANT", "REDUCE_PROD",
    "REDUCE_MAX", "PACK", "LOGICAL_OR", "ONE_HOT", "LOGICAL_AND", "LOGICAL_NOT", "UNPACK",
    "REDUCE_MIN", "FLOOR_DIV", "REDUCE_ANY", "SQUARE", "ZEROS_LIKE", "FILL", "FLOOR_MOD",
    "RANGE", "RESIZE_NEAREST_NEIGHBOR", "LEAKY_RELU", "SQUARED_DIFFERENCE", "MIRROR_PAD", "ABS",
    "SPLIT_V", "UNIQUE", "CEIL", "REVERSE_V2", "ADD_N", "GATHER_ND", "COS", "WHERE", "RANK",
    "ELU", "REVERSE_SEQUENCE", "MATRIX_DIAG", "QUANTIZE", "MATRIX_SET_DIAG", "ROUND",
    "HARD_SWISH", "IF", "WHILE", "NON_MAX_SUPPRESSION_V4", "NON_MAX_SUPPRESSION_V5",
    "SCATTER_ND", "SELECT_V2", "DENSIFY", "SEGMENT_SUM", "BATCH_MATMUL",
    "PLACEHOLDER_FOR_GREATER_OP_CODES", "CUMSUM", "CALL_ONCE", "BROADCAST_TO", "RFFT2D",
    "CONV_3D", "IMAG", "REAL", "COMPLEX_ABS", "HASHTABLE", "HASHTABLE_FIND", "HASHTABLE_IMPORT",
    "HASHTABLE_SIZE", "REDUCE_ALL", "CONV_3D_TRANSPOSE", "VAR_HANDLE", "READ_VARIABLE",
    "ASSIGN_VARIABLE", "BROADCAST_ARGS", "RANDOM_STANDARD_NORMAL", "BUCKETIZE",
    "RANDOM_UNIFORM", "MULTINOMIAL", "GELU", "DYNAMIC_UPDATE_SLICE", "RELU_0_TO_1",
    "UNSORTED_SEGMENT_PROD", "UNSORTED_SEGMENT_MAX", "UNSORTED_SEGMENT_SUM", "ATAN2",
    "UNSORTED_SEGMENT_MIN", "SIGN", "BITCAST", "BITWISE_XOR", "RIGHT_SHIFT",
    "STABLEHLO_LOGISTIC", "STABLEHLO_ADD", "STABLEHLO_DIVIDE", "STABLEHLO_MULTIPLY",
    "STABLEHLO_MAXIMUM", "STABLEHLO_RESHAPE", "STABLEHLO_CLAMP", "STABLEHLO_CONCATENATE",
    "STABLEHLO_BROADCAST_IN_DIM", "STABLEHLO_CONVOLUTION", "STABLEHLO_SLICE",
    "STABLEHLO_CUSTOM_CALL", "STABLEHLO_REDUCE", "STABLEHLO_ABS", "STABLEHLO_AND",
    "STABLEHLO_COSINE", "STABLEHLO_EXPONENTIAL", "STABLEHLO_FLOOR", "STABLEHLO_LOG",
    "STABLEHLO_MINIMUM", "STABLEHLO_NEGATE", "STABLEHLO_OR", "STABLEHLO_POWER",
    "STABLEHLO_REMAINDER", "STABLEHLO_RSQRT", "STABLEHLO_SELECT", "STABLEHLO_SUBTRACT",
    "STABLEHLO_TANH", "STABLEHLO_SCATTER", "STABLEHLO_COMPARE", "STABLEHLO_CONVERT",
    "STABLEHLO_DYNAMIC_SLICE", "STABLEHLO_DYNAMIC_UPDATE_SLICE", "STABLEHLO_PAD",
    "STABLEHLO_IOTA", "STABLEHLO_DOT_GENERAL", "STABLEHLO_REDUCE_WINDOW", "STABLEHLO_SORT",
    "STABLEHLO_WHILE", "STABLEHLO_GATHER", "STABLEHLO_TRANSPOSE", "DILATE",
    "STABLEHLO_RNG_BIT_GENERATOR", "REDUCE_WINDOW", "STABLEHLO_COMPOSITE",
    "STABLEHLO_SHIFT_LEFT", "STABLEHLO_CBRT", "STABLEHLO_CASE"
};
/* clang-format on */

static const char *const types[] = {
    "float32", "float16",   "int32",  "uint8",   "int64",      "string", "bool",
    "int16",   "complex64", "int8",   "float64", "complex128", "uint64", "resource",
    "variant", "uint32",    "uint16", "int4",    "bfloat16",   "int2",   "uint4"};

enum option_type {
    INTEGER,
    FACTOR, /* an integer that is 1 when absent */
    BOOLEAN,
    REAL,
    PADDING,
    ACTIVATION,
};

#define WINDOW                                   \
    {"padding", PADDING}, {"stride_w", INTEGER}, \
    {                                            \
        "stride_h", INTEGER                      \
    }
#define FUSED                                   \
    {                                           \
        "fused_activation_function", ACTIVATION \
    }
#define DILATION                    \
    {"dilation_w_factor", FACTOR},  \
    {                               \
        "dilation_h_factor", FACTOR \
    }

/* The leading fields of each table, in the schema's order. */
static const struct option_table {
    uint32_t kind;
    struct option_field {
        const char *name;
        enum option_type type;
    } fields[8];
} option_tables[] = {
    {1, {WINDOW, FUSED, DILATION}},
    {2, {WINDOW, {"depth_multiplier", INTEGER}, FUSED, DILATION}},
    {5, {WINDOW, {"filter_width", INTEGER}, {"filter_height", INTEGER}, FUSED}},
    {6, {{"rank", INTEGER}, FUSED}},
    {8, {FUSED}}, /* fully connected */
    {9, {{"beta", REAL}}},
    {10, {{"axis", INTEGER}, FUSED}},
    {11, {FUSED}}, /* add */
    {21, {FUSED}}, /* multiply */
    {27, {{"keep_dims", BOOLEAN}}},
    {28, {FUSED}},         /* subtract */
    {49, {WINDOW, FUSED}}, /* transposed convolution */
    {71, {FUSED, {"cell_clip", REAL}, {"proj_clip", REAL}, {"time_major", BOOLEAN}}},
    {75, {{"alpha", REAL}}},
    {92, {{"then_subgraph_index", INTEGER}, {"else_subgraph_index", INTEGER}}},
    {93, {{"cond_subgraph_index", INTEGER}, {"body_subgraph_index", INTEGER}}},
    {101, {{"adj_x", BOOLEAN}, {"adj_y", BOOLEAN}}},
    {103, {{"init_subgraph_index", INTEGER}}},
};

#define NAME_IN(names, number) ((number) < COUNT_OF(names) ? (names)[number] : NULL)

const char *tflite_builtin_name(uint32_t code)
{
    return NAME_IN(builtins, code);
}

const char *tflite_type_name(uint32_t type)
{
    return NAME_IN(types, type);
}

bool tflite_is_builtin(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        if (*name == *builtins[i] && strcmp(name, builtins[i]) == 0)
            return true;
    }
    return false;
}

double tflite_float(uint64_t bits)
{
    float value;
    memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
    return value;
}

static struct model_option read_option(struct model *model, struct flat_table options,
                                       unsigned position, struct option_field field)
{
    static const char *const paddings[] = {"SAME", "VALID"};
    static const char *const activations[] = {"NONE",  "RELU", "RELU_N1_TO_1",
                                              "RELU6", "TANH", "SIGN_BIT"};
    bool is_word = field.type == INTEGER || field.type == FACTOR || field.type == REAL;
    uint64_t bits = flat_scalar(options, position, is_word ? 4 : 1, field.type == FACTOR);
    const char *text = field.type == PADDING      ? NAME_IN(paddings, bits)
                       : field.type == ACTIVATION ? NAME_IN(activations, bits)
                                                  : NULL;
    return (struct model_option){model_intern_string(model, field.name),
                                 text ? model_intern_string(model, text) : 0,
                                 field.type == REAL ? tflite_float(bits) : (int32_t)bits};
}

struct slice tflite_read_options(struct model *model, uint32_t kind, struct flat_table options)
{
    struct slice read = {0};
    for (size_t i = 0; i < COUNT_OF(option_tables); i++) {
        const struct option_table *table = &option_tables[i];
        for (unsigned field = 0; table->kind == kind && table->fields[field].name; field++)
            model_add_option(model, &read,
                             read_option(model, options, field, table->fields[field]));
    }
    return read;
}
