/* What ExecuTorch's schema/program.fbs and its operators' signatures say. */
#ifndef MODEL_PTE_SCHEMA_H
#define MODEL_PTE_SCHEMA_H

#include "model/model.h"

/* The runtime's words for a kernel that it does not name, and for a backend's call. */
#define PTE_ANY_KERNEL "OPERATOR_CALL"
#define PTE_DELEGATE "DELEGATE_CALL"

/* Options that the reader adds. */
#define PTE_BACKEND "backend"
#define PTE_DYNAMIC "dynamic_shapes"

/* Fields, by their position in a table. */
enum {
    PROGRAM_METHODS = 1,
    PROGRAM_INLINE_BLOBS = 3,
    PROGRAM_SEGMENTS = 4,
    SEGMENT_OFFSET = 0,
    SEGMENT_SIZE = 1,
    METHOD_NAME = 0,
    METHOD_VALUES = 2,
    METHOD_INPUTS = 3,
    METHOD_OUTPUTS = 4,
    METHOD_CHAINS = 5,
    METHOD_OPERATORS = 6,
    METHOD_DELEGATES = 7,
    METHOD_BUFFER_SIZES = 8,
    CHAIN_INSTRUCTIONS = 2,
    UNION_KIND = 0, /* of a value and of an instruction */
    UNION_BODY = 1,
    CONTENT = 0,       /* of a value that is no tensor, and of an inline blob */
    CALL_SUBJECT = 0,  /* an operator, a delegate, or the value that is moved, tested or freed */
    CALL_ARGUMENT = 1, /* their list, or where a move or a jump goes */
    OPERATOR_NAME = 0,
    OPERATOR_OVERLOAD = 1,
    DELEGATE_BACKEND = 0,
    DELEGATE_BLOB = 1,
    BLOB_IS_SEGMENT = 0,
    BLOB_INDEX = 1,
    PTE_TENSOR_TYPE = 0,
    PTE_TENSOR_SIZES = 2,
    PTE_TENSOR_DATA = 5,
    PTE_TENSOR_PLACE = 6,
    PTE_TENSOR_DYNAMISM = 8,
    PTE_TENSOR_EXTRA = 9,
    PLACE_BUFFER = 0,
    PLACE_OFFSET_LOW = 1,
    PLACE_OFFSET_HIGH = 2,
    EXTRA_NAME = 1,
    EXTRA_IS_EXTERNAL = 2,
};

enum pte_value_kind {
    PTE_INT = 2,
    PTE_BOOL = 3,
    PTE_TENSOR = 5,
    PTE_INT_LIST = 7,
    PTE_TENSOR_LIST = 10,
    PTE_OPTIONAL_TENSOR_LIST = 11,
};

enum pte_instruction_kind {
    PTE_KERNEL_CALL = 1,
    PTE_DELEGATE_CALL,
    PTE_MOVE_CALL,
    PTE_JUMP_FALSE_CALL,
    PTE_FREE_CALL,
};

/* How a kernel's MACs follow from its tensors. */
enum pte_work {
    WORK_NONE,
    WORK_UNKNOWN,
    WORK_CONVOLUTION,  /* weights by output channel; or by input channel, if "transposed" */
    WORK_DEPTHWISE,    /* the output channel is the weights' last axis */
    WORK_TRANSPOSED,   /* the input channel is */
    WORK_PRODUCT,      /* along the first input's last axis */
    WORK_BIAS_PRODUCT, /* along the second's */
};

#define PTE_NAMED_ARGUMENTS 9

struct pte_kernel {
    const char *name;
    enum pte_work work;
    const char *arguments[PTE_NAMED_ARGUMENTS]; /* those that are worth showing as options */
};

/* `name` may have its overload, as in "aten::mm.out". Never NULL. */
const struct pte_kernel *pte_kernel_named(const char *name);

const char *pte_type_name(uint32_t type);

#endif
