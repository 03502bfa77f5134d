/* What a model leaves to an Ethos-U. Vela replaces each run of layers that the NPU can do by one
 * operator, which holds a command stream. */
#ifndef MODEL_NPU_H
#define MODEL_NPU_H

#include "model/ethosu_stream.h"
#include "model/model.h"

#define NPU_MAX_STREAMS 1000
#define NPU_MAX_MIB 64 /* of all its command streams */
#define NPU_MAX_OPERATIONS 100000

/* The inputs of Vela's operator in a .tflite file. */
enum npu_operand {
    NPU_OPERAND_COMMANDS,
    NPU_OPERAND_CONSTANTS,
    NPU_OPERAND_SCRATCH,
    NPU_OPERAND_FAST_SCRATCH,
    NPU_OPERAND_DATA,
};

struct npu_stream {
    uint32_t op;
    VEC(uint8_t) bytes; /* as the driver gets them, for saving */
    struct ethosu_stream decoded;
    uint32_t problem; /* text: why it is not decoded to its end, or 0 */
    struct npu_work work;
};

/* A layer of the model that Vela was given. An operation's `source` is 1 + its place, or 0. */
struct npu_source {
    uint32_t number;
    uint32_t name, output; /* texts */
};

struct npu {
    VEC(struct npu_stream) streams;
    VEC(struct npu_source) sources; /* in the order in which they start */
    uint32_t database;              /* text: the file that gave them, or 0 */
    size_t bytes, operations;       /* of all streams, for the limits */
};

/* Whether a layer of this type runs on the NPU: Vela's operator, or ExecuTorch's backend. */
bool npu_runs(const char *type);

/* For readers, before model_finish(). With no bytes, the stream is one that is not at hand. A
 * stream that cannot be decoded is no failure of the model. */
void npu_add_stream(struct model *model, uint32_t op, const uint8_t *bytes, size_t size);

/* The same for the blob of ExecuTorch's backend, which has the stream among other blocks. */
void npu_add_blocks(struct model *model, uint32_t op, const uint8_t *bytes, size_t size);

/* Leaves the streams as if they were not at hand. */
void npu_forget(struct model *model);
void npu_free(struct npu *npu); /* takes NULL */

/* NULL for an operator that runs on the CPU. */
static inline const struct npu_stream *npu_stream_of(const struct model *model,
                                                     const struct model_op *op)
{
    return op->npu_stream ? &model->npu->streams.items[op->npu_stream - 1] : NULL;
}

void npu_add_work(struct npu_work *sum, const struct npu_work *work);

struct npu_totals {
    struct npu_work all, kinds[NPU_KIND_COUNT];
    VEC(struct npu_work) sources;
    bool is_whole;      /* every stream was decoded to its end */
    int64_t fast_bytes; /* how far its operations reach into the fast memory */
};

/* False when memory runs out. The caller frees `sources` either way. */
bool npu_total(struct npu_totals *totals, const struct npu *npu);

/* In place of NULL, or of a model with no `npu`, gives one whose `npu` is empty. */
const struct model *npu_model_or_blank(const struct model *model);

#endif
