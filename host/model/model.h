/* A neural network's graph, whatever file it came from. A reader adds tensors and operators, and
 * model_finish() works out the rest. Tensors are numbered across all subgraphs. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "base/error.h"
#include "base/out.h"
#include "base/pool.h"

#define MODEL_MAX_MIB 1024
#define MODEL_MAX_ROWS 200000     /* subgraphs, tensors and operators, each */
#define MODEL_MAX_NUMBERS 4000000 /* operands, options and scales, each */
#define MODEL_MAX_RANK 16
#define MODEL_MAX_NAME 512                      /* bytes; the rest is cut */
#define MODEL_MAX_ELEMENTS (INT64_C(1) << 36)   /* of a tensor; sums then fit in 64 bits */
#define MODEL_MAX_LAYER_MACS (INT64_C(1) << 44) /* more counts as unknown */
#define MODEL_UNKNOWN (-1)

enum model_format {
    MODEL_TFLITE,
    MODEL_TVM_GRAPH,
    MODEL_TVM_FUNCTIONS, /* metadata alone: the operators have names, but no order or tensors */
    MODEL_EXECUTORCH,    /* one method of a .pte file */
};

enum model_kernels {
    KERNELS_UNKNOWN,
    KERNELS_NO_CMSIS_NN, /* in firmware for Arm */
    KERNELS_CMSIS_NN,
};

enum simd {
    SIMD_UNKNOWN,
    SIMD_NONE,
    SIMD_DSP,
    SIMD_HELIUM,
};

/* What the firmware's ELF offers a model. Saved files hold the two enums' numbers. */
struct kernel_build {
    enum model_kernels library;
    enum simd simd;
    uint64_t linked; /* CMSIS-NN's functions: see kernel_bit() */
};

enum tensor_role {
    TENSOR_ACTIVATION,
    TENSOR_CONSTANT,
    TENSOR_VARIABLE, /* state that lasts from one inference to the next */
};

/* Consecutive items of one of the model's arrays. */
struct slice {
    uint32_t first, count;
};

struct model_scale {
    double scale;
    int64_t zero_point;
};

struct model_tensor {
    uint32_t name, type; /* texts; the type is spelt as NumPy does */
    uint32_t subgraph, index;
    int32_t shape[MODEL_MAX_RANK];
    uint32_t rank;
    enum tensor_role role;
    bool is_input, is_output; /* of its subgraph */
    struct slice scales;
    int32_t scaled_dimension;
    uint32_t storage;        /* the first tensor with the same bytes, which is usually itself */
    int64_t elements, bytes; /* or MODEL_UNKNOWN */
    bool is_planned;         /* the file gives it an `offset` in the arena */
    uint32_t offset;

    uint32_t producer;          /* an operator, or NO_INDEX */
    uint32_t first_op, last_op; /* an activation's lifetime; NO_INDEX if it takes no room */
};

struct model_option {
    uint32_t name, text; /* with no text, it is a number */
    double number;
};

struct model_op {
    uint32_t name; /* as a trace calls it: "CONV_2D", a custom operator's name, a TVM function */
    uint32_t subgraph, index;
    struct slice inputs, outputs; /* of `operands` */
    struct slice options;
    int64_t workspace;   /* bytes, where TVM states them */
    uint32_t npu_stream; /* 1 + its place among the NPU's command streams, or 0 */

    uint32_t type; /* the name, less what tells TVM's functions of one kind apart */
    bool is_view;  /* it gives its input a new shape, and has nothing to do */
    int64_t macs;  /* or MODEL_UNKNOWN */
    int64_t parameters, weight_bytes, live_bytes;
    uint32_t caller; /* the operator that runs its subgraph, or NO_INDEX */
};

struct model {
    enum model_format format;
    uint32_t source;      /* text: the file or the symbol that it was read from */
    uint32_t fingerprint; /* see docs/wire-format.md; 0 when unknown */
    struct kernel_build build;
    bool is_likeness; /* see model_make_likeness() */
    int64_t workspace;
    uint32_t method;           /* text: its name, where a file has several ways to be run */
    struct model *next_method; /* of the same file, which it holds; or NULL */
    struct pool texts;
    VEC(struct model_tensor) tensors;
    VEC(struct model_op) ops; /* by subgraph, then index */
    VEC(uint32_t) operands;   /* tensors, with NO_INDEX for one that is left out */
    VEC(struct model_option) options;
    VEC(struct model_scale) scales;
    struct npu *npu; /* see model/npu.h; NULL unless an operator runs on one */

    int64_t known_macs, parameters, weight_bytes, variable_bytes;
    uint32_t unknown_ops; /* whose MACs are unknown */
    uint32_t peak_op;     /* the first with the most live bytes, or NO_INDEX */

    struct map ops_by_place;
    unsigned holders;
    bool failed; /* once set, nothing more is added */
    struct error failure;
};

struct model *model_new(enum model_format format); /* NULL when out of memory */
struct model *model_hold(struct model *model);
void model_release(struct model *model); /* the last holder frees it; takes NULL */

/* For readers. The first failure sticks, so they need to check only in loops. */
void model_fail(struct model *model, const char *format, ...) PRINTF_LIKE(2, 3);
uint32_t model_intern(struct model *model, const char *text, size_t size);
uint32_t model_intern_string(struct model *model, const char *text);
void model_add_dimension(struct model *model, struct model_tensor *tensor, int64_t size);
void model_add_scale(struct model *model, struct slice *scales, struct model_scale scale);
void model_add_operand(struct model *model, struct slice *operands, uint32_t tensor);
void model_add_option(struct model *model, struct slice *options, struct model_option option);

/* A `storage` of NO_INDEX is the tensor's own. Its bytes come from its shape unless it has some. */
void model_add_tensor(struct model *model, struct model_tensor tensor);
void model_add_op(struct model *model, struct model_op op);

/* Gives the model, or releases it and gives NULL. */
struct model *model_finish(struct model *model, struct error *error);

/* Drops what a fingerprint does not vouch for, so that it can stand for a model with the same. */
void model_make_likeness(struct model *model);

static inline const char *model_text(const struct model *model, uint32_t id)
{
    return pool_bytes(&model->texts, id);
}

/* False for NULL. */
static inline bool model_tensor_is(const struct model *model, const struct model_tensor *tensor,
                                   const char *type)
{
    return tensor && strcmp(model_text(model, tensor->type), type) == 0;
}

/* Each is NULL when there is none. */
const struct model_tensor *model_operand(const struct model *model, struct slice operands,
                                         uint32_t position);
const struct model_option *model_option(const struct model *model, const struct model_op *op,
                                        const char *name);
const struct model_tensor *model_op_data(const struct model *model,
                                         const struct model_op *op); /* its first that varies */

/* "int8 1x25x5x64", or nothing for NULL. */
void model_write_form(const struct model *model, const struct model_tensor *tensor,
                      struct out *out);

/* The subgraph that an option of IF, WHILE or CALL_ONCE names; otherwise NO_INDEX. */
uint32_t model_option_subgraph(const struct model *model, const struct model_option *option);

/* The operator behind a traced layer. Its name counts only where operators have no order. */
const struct model_op *model_find_op(const struct model *model, uint32_t subgraph, uint32_t index,
                                     const char *name);

const char *model_role_name(enum tensor_role role);

#endif
