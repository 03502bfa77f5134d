#include "model/npu.h"

#include "base/bytes.h"

#define NOT_AT_HAND "its command stream is not at hand; give the model's file with --model"

bool npu_runs(const char *type)
{
    return strcmp(type, "ethos-u") == 0 || strcmp(type, "EthosUBackend") == 0;
}

void npu_add_work(struct npu_work *sum, const struct npu_work *work)
{
    sum->operations += work->operations;
    sum->macs += work->macs;
    sum->weight_traffic += work->weight_traffic;
    sum->dma_bytes += work->dma_bytes;
    sum->constant_traffic += work->constant_traffic;
}

static bool decode(struct npu *npu, struct npu_stream *stream, const uint8_t *bytes, size_t size,
                   struct error *problem)
{
    if (!size)
        return error_set(problem, NOT_AT_HAND);
    if (size > ((size_t)NPU_MAX_MIB << 20) - npu->bytes)
        return error_set(problem, "the model has more than %d MiB of command streams; split it",
                         NPU_MAX_MIB);
    if (!VEC_EXTEND(&stream->bytes, size))
        return error_no_memory(problem);
    memcpy(stream->bytes.items, bytes, size);
    bool is_whole =
        ethosu_decode(&stream->decoded, bytes, size, NPU_MAX_OPERATIONS - npu->operations, problem);
    npu->bytes += size;
    npu->operations += stream->decoded.operations.count;
    VEC_EACH (operation, &stream->decoded.operations)
        npu_add_work(&stream->work, &operation->work);
    return is_whole;
}

void npu_add_stream(struct model *model, uint32_t op, const uint8_t *bytes, size_t size)
{
    if (!model->npu)
        model->npu = calloc(1, sizeof *model->npu);
    struct npu *npu = model->npu;
    if (npu && npu->streams.count == NPU_MAX_STREAMS)
        model_fail(model,
                   "it has more than %d layers for an NPU; check the file, or split the model",
                   NPU_MAX_STREAMS);
    if (model->failed || !npu || !VEC_PUSH(&npu->streams)) {
        model_fail(model, "out of memory");
        return;
    }
    struct npu_stream *stream = VEC_LAST(&npu->streams);
    struct error problem;
    stream->op = op;
    model->ops.items[op].npu_stream = (uint32_t)npu->streams.count;
    if (!decode(npu, stream, bytes, size, &problem))
        stream->problem = model_intern_string(model, problem.message);
}

/* A block has a name, a size, and a flag if it holds only the key of data in another place. */
enum {
    BLOCK_SIZE_AT = 16,
    BLOCK_IS_EXTERNAL_AT = 20,
    BLOCK_HEADER_BYTES = 32,
    BLOCK_ALIGNMENT = 16
};

/* Its content, as far as that is there. NULL if there is no such block. */
static const uint8_t *find_block(const uint8_t *bytes, size_t size, const char *name,
                                 size_t *length)
{
    for (size_t at = 0; at + BLOCK_HEADER_BYTES <= size;) {
        const uint8_t *header = bytes + at;
        at += BLOCK_HEADER_BYTES;
        *length = MIN(load_u32(header + BLOCK_SIZE_AT), size - at);
        if (memcmp(header, name, strlen(name) + 1) == 0 && !header[BLOCK_IS_EXTERNAL_AT])
            return bytes + at;
        at += *length + -*length % BLOCK_ALIGNMENT;
    }
    return NULL;
}

void npu_add_blocks(struct model *model, uint32_t op, const uint8_t *bytes, size_t size)
{
    size_t length = 0;
    const uint8_t *scratch = find_block(bytes, size, "scratch_size", &length);
    if (scratch && length == sizeof(uint32_t))
        model->ops.items[op].workspace = load_u32(scratch);
    const uint8_t *commands = find_block(bytes, size, "cmd_data", &length);
    npu_add_stream(model, op, commands, commands ? length : 0);
    if (!commands && !model->failed)
        VEC_LAST(&model->npu->streams)->problem = model_intern_string(
            model,
            "its command stream is not in the delegate's blob, and is read from nowhere else");
}

static void free_stream(struct npu_stream *stream)
{
    VEC_FREE(&stream->bytes);
    VEC_FREE(&stream->decoded.operations);
}

void npu_forget(struct model *model)
{
    if (!model->npu)
        return;
    VEC_EACH (stream, &model->npu->streams) {
        struct model_op *op = &model->ops.items[stream->op];
        model->known_macs -= MAX(op->macs, 0);
        model->unknown_ops += op->macs >= 0;
        op->macs = MODEL_UNKNOWN;
        free_stream(stream);
        *stream = (struct npu_stream){.op = stream->op,
                                      .problem = model_intern_string(model, NOT_AT_HAND)};
    }
}

void npu_free(struct npu *npu)
{
    if (!npu)
        return;
    VEC_EACH (stream, &npu->streams)
        free_stream(stream);
    VEC_FREE(&npu->streams);
    VEC_FREE(&npu->sources);
    free(npu);
}

static void add_operation(struct npu_totals *totals, const struct npu_operation *operation)
{
    npu_add_work(&totals->all, &operation->work);
    npu_add_work(&totals->kinds[operation->kind], &operation->work);
    if (operation->source)
        npu_add_work(&totals->sources.items[operation->source - 1], &operation->work);
    for (enum npu_role role = 0; role < NPU_ROLE_COUNT; role++) {
        const struct npu_area *area = &operation->areas[role];
        if (area->memory == NPU_FAST && area->bytes)
            totals->fast_bytes = MAX(totals->fast_bytes, area->offset + area->bytes);
    }
}

bool npu_total(struct npu_totals *totals, const struct npu *npu)
{
    *totals = (struct npu_totals){.is_whole = true};
    if (!VEC_EXTEND(&totals->sources, npu->sources.count))
        return false;
    VEC_EACH (stream, &npu->streams) {
        totals->is_whole &= !stream->problem;
        VEC_EACH (operation, &stream->decoded.operations)
            add_operation(totals, operation);
    }
    return true;
}

const struct model *npu_model_or_blank(const struct model *model)
{
    static struct npu empty;
    static const struct model blank = {.npu = &empty};
    return model && model->npu ? model : &blank;
}
