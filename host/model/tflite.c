#include "model/tflite.h"

#include <stdio.h>

#include "base/crc32.h"
#include "model/npu.h"
#include "model/tflite_fields.h"
#include "model/tflite_schema.h"

#define REMEDY "copy or convert the model again"

struct reader {
    struct model *model;
    struct flatbuffer file;
    struct flat_vector codes, buffers;
    struct map tensors_by_buffer;
    uint32_t subgraph, first_tensor, tensor_count; /* of the subgraph being read */
    size_t ends_seen;                              /* subgraphs' inputs and outputs */
    uint32_t crc;
};

static bool is_sound(struct reader *reader)
{
    if (reader->file.is_damaged)
        model_fail(reader->model,
                   "the model is cut short or damaged: it refers to data that is not within its "
                   "%zu bytes; " REMEDY,
                   reader->file.size);
    return !reader->model->failed;
}

/* Adds a word to the fingerprint, and passes it on. */
static uint32_t sum(struct reader *reader, uint64_t value)
{
    uint32_t word = (uint32_t)value;
    reader->crc = crc32_update(reader->crc, &word, sizeof word);
    return word;
}

static uint32_t read_text(struct reader *reader, struct flat_table table, unsigned field)
{
    struct flat_vector text = flat_vector(table, field, 1);
    return model_intern(reader->model, (const char *)reader->file.bytes + text.at, text.count);
}

static uint32_t name_or_number(struct reader *reader, const char *name, const char *stem,
                               uint32_t number)
{
    char made[32];
    snprintf(made, sizeof made, "%s%u", stem, (unsigned)number);
    return model_intern_string(reader->model, name ? name : made);
}

/* The tensor's place among all subgraphs' tensors. */
static uint32_t find_tensor(struct reader *reader, uint32_t index)
{
    if (index < reader->tensor_count)
        return reader->first_tensor + index;
    if (index != NO_INDEX && is_sound(reader))
        model_fail(reader->model,
                   "the model is damaged: subgraph %u uses tensor %u, but has only %u; " REMEDY,
                   (unsigned)reader->subgraph, (unsigned)index, (unsigned)reader->tensor_count);
    return NO_INDEX;
}

static struct slice read_operands(struct reader *reader, struct flat_table op, unsigned field)
{
    struct flat_vector list = flat_vector(op, field, 4);
    struct slice operands = {0};
    sum(reader, list.count);
    for (uint32_t i = 0; i < list.count && is_sound(reader); i++)
        model_add_operand(reader->model, &operands,
                          find_tensor(reader, sum(reader, flat_scalar_at(list, i))));
    return operands;
}

static void read_op(struct reader *reader, struct flat_table table, uint32_t index)
{
    struct model_op op = {.subgraph = reader->subgraph, .index = index};
    struct flat_table code =
        flat_table_at(reader->codes, (uint32_t)flat_scalar(table, OP_CODE, 4, 0));
    uint64_t old_builtin = flat_scalar(code, CODE_OLD_BUILTIN, 1, 0);
    uint64_t new_builtin = flat_scalar(code, CODE_BUILTIN, 4, 0);
    uint32_t builtin = sum(reader, MAX(old_builtin, new_builtin));
    if (builtin == BUILTIN_CUSTOM)
        op.name = read_text(reader, code, CODE_CUSTOM);
    if (!op.name)
        op.name = name_or_number(reader, tflite_builtin_name(builtin), "BUILTIN_", builtin);
    op.inputs = read_operands(reader, table, OP_INPUTS);
    op.outputs = read_operands(reader, table, OP_OUTPUTS);
    op.options =
        tflite_read_options(reader->model, (uint32_t)flat_scalar(table, OP_OPTIONS_KIND, 1, 0),
                            flat_table(table, OP_OPTIONS));
    model_add_op(reader->model, op);
}

static void read_quantization(struct reader *reader, struct flat_table table,
                              struct model_tensor *tensor)
{
    struct flat_vector scales = flat_vector(table, QUANTIZATION_SCALES, 4);
    struct flat_vector zeros = flat_vector(table, QUANTIZATION_ZERO_POINTS, 8);
    tensor->scaled_dimension = (int32_t)flat_scalar(table, QUANTIZATION_DIMENSION, 4, 0);
    for (uint32_t i = 0; i < scales.count && is_sound(reader); i++) {
        /* One zero point may serve all channels. */
        uint64_t zero = zeros.count ? flat_scalar_at(zeros, MIN(i, zeros.count - 1)) : 0;
        model_add_scale(
            reader->model, &tensor->scales,
            (struct model_scale){tflite_float(flat_scalar_at(scales, i)), (int64_t)zero});
    }
}

/* An offset above 1 says that the data lies after the FlatBuffer, in the same file. */
static struct flat_vector stored_data(struct reader *reader, uint32_t index)
{
    struct flat_table buffer = flat_table_at(reader->buffers, index);
    uint64_t offset = flat_scalar(buffer, BUFFER_OFFSET, 8, 0);
    uint64_t size = flat_scalar(buffer, BUFFER_SIZE, 8, 0);
    if (offset > 1 && flat_check(&reader->file, offset, size))
        return (struct flat_vector){&reader->file, offset, (uint32_t)size, 1};
    return flat_vector(buffer, BUFFER_DATA, 1);
}

static void read_storage(struct reader *reader, struct flat_table table,
                         struct model_tensor *tensor)
{
    uint32_t buffer = (uint32_t)flat_scalar(table, TENSOR_BUFFER, 4, 0);
    tensor->bytes = buffer ? stored_data(reader, buffer).count : 0;
    if (flat_scalar(table, TENSOR_IS_VARIABLE, 1, 0))
        tensor->role = TENSOR_VARIABLE;
    else if (tensor->bytes || flat_scalar(table, TENSOR_EXTERNAL_BUFFER, 4, 0))
        tensor->role = TENSOR_CONSTANT;
    if (tensor->role != TENSOR_CONSTANT || !tensor->bytes)
        return;
    tensor->storage = map_get(&reader->tensors_by_buffer, buffer);
    if (!map_put(&reader->tensors_by_buffer, buffer, (uint32_t)reader->model->tensors.count))
        model_fail(reader->model, "out of memory");
}

static void read_tensor(struct reader *reader, struct flat_table table, uint32_t index)
{
    struct model_tensor tensor = {.name = read_text(reader, table, TENSOR_NAME),
                                  .subgraph = reader->subgraph,
                                  .index = index,
                                  .storage = NO_INDEX};
    const char *type = tflite_type_name(sum(reader, flat_scalar(table, TENSOR_TYPE, 1, 0)));
    tensor.type = model_intern_string(reader->model, type ? type : "unknown");
    struct flat_vector shape = flat_vector(table, TENSOR_SHAPE, 4);
    sum(reader, shape.count);
    for (uint32_t i = 0; i < shape.count && is_sound(reader); i++)
        model_add_dimension(reader->model, &tensor, (int32_t)sum(reader, flat_scalar_at(shape, i)));
    read_quantization(reader, flat_table(table, TENSOR_QUANTIZATION), &tensor);
    read_storage(reader, table, &tensor);
    model_add_tensor(reader->model, tensor);
}

static void mark_ends(struct reader *reader, struct flat_table graph, unsigned field)
{
    struct flat_vector list = flat_vector(graph, field, 4);
    reader->ends_seen += list.count;
    if (reader->ends_seen > MODEL_MAX_NUMBERS)
        model_fail(reader->model, "it has more than %d inputs and outputs; " REMEDY,
                   MODEL_MAX_NUMBERS);
    for (uint32_t i = 0; i < list.count && is_sound(reader); i++) {
        uint32_t index = find_tensor(reader, (uint32_t)flat_scalar_at(list, i));
        if (index != NO_INDEX && field == GRAPH_INPUTS)
            reader->model->tensors.items[index].is_input = true;
        else if (index != NO_INDEX)
            reader->model->tensors.items[index].is_output = true;
    }
}

static void read_command_stream(struct reader *reader, uint32_t op, struct flat_vector tensors)
{
    struct model *model = reader->model;
    const struct model_tensor *commands =
        model_operand(model, model->ops.items[op].inputs, NPU_OPERAND_COMMANDS);
    if (!commands)
        return;
    struct flat_table tensor = flat_table_at(tensors, commands->index);
    struct flat_vector bytes =
        stored_data(reader, (uint32_t)flat_scalar(tensor, TENSOR_BUFFER, 4, 0));
    npu_add_stream(model, op, reader->file.bytes + bytes.at, bytes.count);
}

/* In the order of the fingerprint. */
static void read_subgraph(struct reader *reader, struct flat_table graph)
{
    struct flat_vector ops = flat_vector(graph, GRAPH_OPERATORS, 4);
    struct flat_vector tensors = flat_vector(graph, GRAPH_TENSORS, 4);
    reader->first_tensor = (uint32_t)reader->model->tensors.count;
    reader->tensor_count = tensors.count;
    uint32_t first_op = (uint32_t)reader->model->ops.count;
    sum(reader, ops.count);
    for (uint32_t i = 0; i < ops.count && is_sound(reader); i++)
        read_op(reader, flat_table_at(ops, i), i);
    sum(reader, tensors.count);
    for (uint32_t i = 0; i < tensors.count && is_sound(reader); i++)
        read_tensor(reader, flat_table_at(tensors, i), i);
    mark_ends(reader, graph, GRAPH_INPUTS);
    mark_ends(reader, graph, GRAPH_OUTPUTS);
    for (uint32_t i = first_op; i < reader->model->ops.count && is_sound(reader); i++) {
        if (npu_runs(model_text(reader->model, reader->model->ops.items[i].name)))
            read_command_stream(reader, i, tensors);
    }
}

/* Runtimes agree only on the offsets of the first subgraph. A negative one is left to them. */
static void read_plan(struct reader *reader, struct flat_table metadata)
{
    struct flat_table buffer =
        flat_table_at(reader->buffers, (uint32_t)flat_scalar(metadata, METADATA_BUFFER, 4, 0));
    struct flat_vector bytes = flat_vector(buffer, BUFFER_DATA, 1);
    struct flat_vector words = {bytes.buffer, bytes.at, bytes.count / 4, 4};
    VEC_EACH (tensor, &reader->model->tensors) {
        if (tensor->subgraph || PLAN_HEADER_WORDS + tensor->index >= words.count)
            break;
        tensor->offset = (uint32_t)flat_scalar_at(words, PLAN_HEADER_WORDS + tensor->index);
        tensor->is_planned = tensor->offset <= INT32_MAX;
    }
}

struct flat_table tflite_find_plan(struct flat_table root)
{
    struct flat_vector metadata = flat_vector(root, ROOT_METADATA, 4);
    for (uint32_t i = 0; !root.buffer->is_damaged && i < MIN(metadata.count, MODEL_MAX_ROWS); i++) {
        struct flat_vector name = flat_vector(flat_table_at(metadata, i), METADATA_NAME, 1);
        if (name.count == strlen(PLAN_NAME) &&
            memcmp(root.buffer->bytes + name.at, PLAN_NAME, name.count) == 0)
            return flat_table_at(metadata, i);
    }
    return (struct flat_table){.buffer = root.buffer};
}

static void read_root(struct reader *reader)
{
    struct flat_table root = flat_root(&reader->file);
    struct flat_vector subgraphs = flat_vector(root, ROOT_SUBGRAPHS, 4);
    uint32_t version = (uint32_t)flat_scalar(root, ROOT_VERSION, 4, 0);
    reader->codes = flat_vector(root, ROOT_CODES, 4);
    reader->buffers = flat_vector(root, ROOT_BUFFERS, 4);
    if (is_sound(reader) && version != SCHEMA_VERSION)
        model_fail(reader->model, "its schema is version %u, and only %d is known; " REMEDY,
                   (unsigned)version, SCHEMA_VERSION);
    if (!subgraphs.count || subgraphs.count > MODEL_MAX_ROWS)
        model_fail(reader->model, "it has %u subgraphs, and 1 to %d are allowed; " REMEDY,
                   (unsigned)subgraphs.count, MODEL_MAX_ROWS);
    for (; reader->subgraph < subgraphs.count && is_sound(reader); reader->subgraph++)
        read_subgraph(reader, flat_table_at(subgraphs, reader->subgraph));
    struct flat_table plan = tflite_find_plan(root);
    if (is_sound(reader) && plan.at)
        read_plan(reader, plan);
    /* The buffers that no tensor uses may be what is cut. */
    for (uint32_t i = 0; is_sound(reader) && i < MIN(reader->buffers.count, MODEL_MAX_ROWS); i++)
        stored_data(reader, i);
    reader->model->fingerprint = reader->crc ? reader->crc : 1;
}

bool tflite_has_magic(const uint8_t *bytes, size_t size)
{
    return size >= TFLITE_MAGIC_AT + strlen(TFLITE_MAGIC) &&
           memcmp(bytes + TFLITE_MAGIC_AT, TFLITE_MAGIC, strlen(TFLITE_MAGIC)) == 0;
}

struct model *tflite_read(const uint8_t *bytes, size_t size, struct error *error)
{
    struct reader reader = {.model = model_new(MODEL_TFLITE), .file = {bytes, size, false}};
    if (reader.model)
        read_root(&reader);
    map_free(&reader.tensors_by_buffer);
    return model_finish(reader.model, error);
}
