/* Decodes what Vela gives the driver of an Ethos-U55 or U65: a header, and then commands that set
 * registers and start operations. */
#ifndef MODEL_ETHOSU_STREAM_H
#define MODEL_ETHOSU_STREAM_H

#include "base/error.h"
#include "base/vec.h"
#include <stdint.h>

#define ETHOSU_MAX_AMOUNT (INT64_C(1) << 44) /* of one operation; sums then fit in 64 bits */

/* Poolings and element-wise operations are in the order of their commands' modes. */
enum npu_kind {
    NPU_CONV,
    NPU_DEPTHWISE,
    NPU_MAX_POOL,
    NPU_AVERAGE_POOL,
    NPU_REDUCE_SUM,
    NPU_MUL,
    NPU_ADD,
    NPU_SUB,
    NPU_MIN,
    NPU_MAX,
    NPU_LEAKY_RELU,
    NPU_ABS,
    NPU_CLZ,
    NPU_SHR,
    NPU_SHL,
    NPU_DMA,
    NPU_KIND_COUNT
};

/* The first three are Vela's regions, by their numbers. */
enum npu_memory {
    NPU_CONSTANTS,
    NPU_ARENA,
    NPU_FAST,
    NPU_OTHER,
    NPU_INTERNAL,
};

enum npu_role {
    NPU_INPUT,
    NPU_SECOND_INPUT,
    NPU_OUTPUT,
    NPU_WEIGHTS,
    NPU_ROLE_COUNT
};

/* From the first byte that an operation touches to the last. With no bytes, it is not used. */
struct npu_area {
    enum npu_memory memory;
    int64_t offset, bytes;
};

struct npu_map {
    const char *type; /* NULL for a DMA transfer */
    uint32_t height, width, depth;
};

struct npu_window {
    uint32_t size, stride, dilation; /* the size is 0 for an operation with no kernel */
};

/* What adds up over operations. */
struct npu_work {
    int64_t operations, macs;
    int64_t weight_traffic; /* compressed weights and their scales, as often as they are read */
    int64_t dma_bytes;
    int64_t constant_traffic; /* the part of those two that comes from the model's constants */
};

struct npu_operation {
    enum npu_kind kind;
    uint32_t offset; /* of its command, from the first one */
    struct npu_map input, output;
    struct npu_window rows, columns;
    int64_t weight_bytes;
    struct npu_work work;
    struct npu_area areas[NPU_ROLE_COUNT];
    uint32_t source; /* see model/npu.h; 0 from the decoder */
};

struct ethosu_stream {
    char npu[sizeof "Ethos-U85-32768"]; /* empty if it is not known */
    VEC(struct npu_operation) operations;
};

/* On failure, the stream keeps what came before the fault. The caller frees the operations. */
bool ethosu_decode(struct ethosu_stream *stream, const uint8_t *bytes, size_t size,
                   size_t most_operations, struct error *error);

const char *npu_kind_name(enum npu_kind kind);
const char *npu_memory_name(enum npu_memory memory);
const char *npu_role_name(enum npu_role role);

#endif
