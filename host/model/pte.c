#include "model/pte.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/crc32.h"
#include "model/flatbuffer.h"
#include "model/npu.h"
#include "model/pte_schema.h"

#define REMEDY "copy or export the model again"

/* The header that follows the magic in a file with segments, which lie after the FlatBuffer. */
#define HEADER_MAGIC "eh00"
enum {
    HEADER_AT = 8,
    SEGMENTS_START_WORD = 3,  /* of 64 bits, from the file's start */
    BLOB_BYTES_A_NUMBER = 64, /* towards the limit, as many calls may share one blob */
    LONGEST_OPTION = 8        /* numbers */
};

struct value {
    uint32_t tensor;  /* or NO_INDEX */
    uint32_t last_op; /* 1 + the last instruction that wrote it */
    bool has_content; /* it is a constant, an input, or has been written */
    bool is_dynamic;
};

struct program {
    struct flatbuffer file;
    struct flat_table root;
    uint64_t segments_start; /* 0 with no header */
    uint64_t numbers, rows;  /* read so far, in all methods; a FlatBuffer may share its parts */
};

struct reader {
    struct program *program;
    struct model *model;
    struct flat_table method;
    struct flat_vector tables; /* of the values */
    VEC(struct value) values;
    VEC(uint32_t) arguments; /* the tensors' values, of the instruction being read */
    VEC(uint64_t) buffer_starts;
    struct map tensors_by_data, tensors_by_offset; /* the latter: the last that was written there */
    uint32_t crc;
};

static bool is_sound(struct reader *reader)
{
    const struct program *program = reader->program;
    if (program->file.is_damaged)
        model_fail(reader->model,
                   "the model is cut short or damaged: it refers to data that is not within its "
                   "%zu bytes; " REMEDY,
                   program->file.size);
    if (program->numbers > MODEL_MAX_NUMBERS || program->rows > MODEL_MAX_ROWS)
        model_fail(reader->model,
                   "it has more than %d tensors and instructions, or %d values and arguments; "
                   "check the file, or split the model",
                   MODEL_MAX_ROWS, MODEL_MAX_NUMBERS);
    return !reader->model->failed;
}

static bool has_memory(struct reader *reader, bool reserved)
{
    if (!reserved)
        model_fail(reader->model, "out of memory");
    return reserved;
}

/* Empty once the limit is passed. */
static struct flat_vector read_list(struct reader *reader, struct flat_table table, unsigned field,
                                    unsigned item_size)
{
    struct flat_vector list = flat_vector(table, field, item_size);
    reader->program->numbers += item_size > 1 ? list.count : list.count / 8;
    list.count = is_sound(reader) ? list.count : 0;
    return list;
}

static const char *bytes_of(struct flat_vector list)
{
    return (const char *)list.buffer->bytes + list.at;
}

static uint32_t read_text(struct reader *reader, struct flat_table table, unsigned field)
{
    struct flat_vector text = flat_vector(table, field, 1);
    return model_intern(reader->model, bytes_of(text), text.count);
}

static uint32_t word_of(struct flat_table table, unsigned field)
{
    return (uint32_t)flat_scalar(table, field, 4, 0);
}

static uint32_t kind_of(struct flat_table table)
{
    return (uint32_t)flat_scalar(table, UNION_KIND, 1, 0);
}

/* These two add to the fingerprint, and pass on what they were given. */
static uint32_t sum(struct reader *reader, uint32_t word)
{
    reader->crc = crc32_update(reader->crc, &word, sizeof word);
    return word;
}

static struct flat_vector sum_list(struct reader *reader, struct flat_vector list)
{
    sum(reader, list.count);
    reader->crc = crc32_update(reader->crc, bytes_of(list), (size_t)list.count * list.item_size);
    return list;
}

static bool has_value(struct reader *reader, uint64_t index)
{
    if (index >= reader->values.count && is_sound(reader))
        model_fail(reader->model,
                   "the model is damaged: it uses value %" PRIu64 ", but has only %zu; " REMEDY,
                   index, reader->values.count);
    return is_sound(reader);
}

/* The planned buffers are laid end to end. The first is never used. */
static void read_buffers(struct reader *reader, struct flat_vector sizes)
{
    uint64_t end = 0;
    for (uint32_t i = 0; i < sizes.count && has_memory(reader, VEC_PUSH(&reader->buffer_starts));
         i++) {
        *VEC_LAST(&reader->buffer_starts) = end;
        end += i ? MIN(flat_scalar_at(sizes, i), (uint64_t)MODEL_MAX_ELEMENTS) : 0;
    }
    reader->model->workspace = (int64_t)end;
}

static void read_storage(struct reader *reader, struct flat_table table,
                         struct model_tensor *tensor)
{
    struct flat_table place = flat_table(table, PTE_TENSOR_PLACE);
    struct flat_table extra = flat_table(table, PTE_TENSOR_EXTRA);
    uint32_t data = word_of(table, PTE_TENSOR_DATA);
    uint32_t buffer = word_of(place, PLACE_BUFFER);
    tensor->name = read_text(reader, extra, EXTRA_NAME);
    if (place.at && buffer < reader->buffer_starts.count) {
        uint64_t offset = reader->buffer_starts.items[buffer] + word_of(place, PLACE_OFFSET_LOW);
        tensor->is_planned = offset <= INT32_MAX && !word_of(place, PLACE_OFFSET_HIGH);
        tensor->offset = (uint32_t)offset;
    }
    if (place.at) {
        /* The exporter gives a first content or a name only to a module's own buffers. */
        tensor->role = data || tensor->name ? TENSOR_VARIABLE : TENSOR_ACTIVATION;
    } else if (flat_scalar(extra, EXTRA_IS_EXTERNAL, 1, 0)) {
        tensor->role = TENSOR_CONSTANT;
    } else if (data) {
        tensor->role = TENSOR_CONSTANT;
        tensor->storage = map_get(&reader->tensors_by_data, data);
        has_memory(reader,
                   map_put(&reader->tensors_by_data, data, (uint32_t)reader->model->tensors.count));
    }
}

static struct value read_tensor(struct reader *reader, struct flat_table table, uint32_t index)
{
    struct model *model = reader->model;
    struct model_tensor tensor = {.index = index, .storage = NO_INDEX};
    uint32_t type = sum(reader, (uint32_t)flat_scalar(table, PTE_TENSOR_TYPE, 1, 0));
    struct flat_vector sizes = sum_list(reader, read_list(reader, table, PTE_TENSOR_SIZES, 4));
    tensor.type = model_intern_string(model, pte_type_name(type));
    for (uint32_t i = 0; i < sizes.count && is_sound(reader); i++)
        model_add_dimension(model, &tensor, (int32_t)flat_scalar_at(sizes, i));
    read_storage(reader, table, &tensor);
    reader->program->rows++;
    model_add_tensor(model, tensor);
    return (struct value){(uint32_t)model->tensors.count - 1, 0, tensor.role != TENSOR_ACTIVATION,
                          flat_scalar(table, PTE_TENSOR_DYNAMISM, 1, 0) != 0};
}

static void read_values(struct reader *reader)
{
    reader->tables = read_list(reader, reader->method, METHOD_VALUES, 4);
    has_memory(reader, VEC_EXTEND(&reader->values, reader->tables.count));
    for (uint32_t i = 0; i < reader->values.count && is_sound(reader); i++) {
        struct flat_table value = flat_table_at(reader->tables, i);
        reader->values.items[i] = kind_of(value) == PTE_TENSOR
                                      ? read_tensor(reader, flat_table(value, UNION_BODY), i)
                                      : (struct value){.tensor = NO_INDEX};
    }
}

static struct model_tensor *tensor_of(struct reader *reader, uint32_t value)
{
    return &reader->model->tensors.items[reader->values.items[value].tensor];
}

static void mark_written(struct reader *reader, uint32_t value)
{
    const struct model_tensor *tensor = tensor_of(reader, value);
    reader->values.items[value].has_content = true;
    if (tensor->is_planned)
        has_memory(reader, map_put(&reader->tensors_by_offset, tensor->offset,
                                   reader->values.items[value].tensor));
}

static uint64_t count_elements(const struct model_tensor *tensor)
{
    uint64_t elements = 1;
    for (uint32_t axis = 0; axis < tensor->rank; axis++)
        elements *= (uint64_t)tensor->shape[axis];
    return elements;
}

static void share_storage(struct model_tensor *view, const struct model_tensor *viewed)
{
    view->storage = MIN(view->storage, viewed->storage);
}

/* The exporter drops a reshape, and plans its result where its input is. So a tensor that nothing
 * has written is a view of the last one there, if that is of its type and size. Gives whether the
 * value has a content now. A kernel's scratch buffer has none. */
static bool find_content(struct reader *reader, uint32_t value)
{
    struct model_tensor *tensor = tensor_of(reader, value);
    bool *has_content = &reader->values.items[value].has_content;
    uint32_t last = map_get(&reader->tensors_by_offset, tensor->offset);
    if (*has_content || !tensor->is_planned || last == NO_INDEX)
        return *has_content;
    const struct model_tensor *viewed = &reader->model->tensors.items[last];
    *has_content = viewed->type == tensor->type && count_elements(viewed) == count_elements(tensor);
    if (*has_content)
        share_storage(tensor, viewed);
    return *has_content;
}

static void add_if_tensor(struct reader *reader, uint32_t value)
{
    if (has_value(reader, value) && reader->values.items[value].tensor != NO_INDEX &&
        has_memory(reader, VEC_PUSH(&reader->arguments)))
        *VEC_LAST(&reader->arguments) = value;
}

/* Adds the value to `arguments` if it is a tensor, or its items if it is a list of them. */
static void add_argument(struct reader *reader, uint32_t value)
{
    if (!has_value(reader, value))
        return;
    struct flat_table table = flat_table_at(reader->tables, value);
    add_if_tensor(reader, value);
    if (kind_of(table) != PTE_TENSOR_LIST && kind_of(table) != PTE_OPTIONAL_TENSOR_LIST)
        return;
    struct flat_vector items = read_list(reader, flat_table(table, UNION_BODY), CONTENT, 4);
    for (uint32_t i = 0; i < items.count; i++) {
        if (flat_scalar_at(items, i) != NO_INDEX)
            add_if_tensor(reader, (uint32_t)flat_scalar_at(items, i));
    }
}

static void add_option(struct reader *reader, struct model_op *op, const char *name, uint32_t text,
                       double number)
{
    model_add_option(reader->model, &op->options,
                     (struct model_option){model_intern_string(reader->model, name), text, number});
}

/* The first `inputs` of `arguments` are read, and those from `first_output` on are written. */
static void add_operands(struct reader *reader, struct model_op *op, size_t inputs,
                         size_t first_output)
{
    const uint32_t *arguments = reader->arguments.items;
    bool is_dynamic = false;
    for (size_t i = 0; i < reader->arguments.count && is_sound(reader); i++) {
        const struct value *value = &reader->values.items[arguments[i]];
        is_dynamic |= value->is_dynamic;
        if (i < inputs) {
            find_content(reader, arguments[i]);
            model_add_operand(reader->model, &op->inputs, value->tensor);
        } else if (i >= first_output) {
            mark_written(reader, arguments[i]);
            model_add_operand(reader->model, &op->outputs, value->tensor);
        }
    }
    if (is_dynamic)
        add_option(reader, op, PTE_DYNAMIC, 0, 1);
}

static int64_t read_integer(struct reader *reader, uint64_t value)
{
    if (!has_value(reader, value))
        return 0;
    struct flat_table table = flat_table_at(reader->tables, (uint32_t)value);
    return (int64_t)flat_scalar(flat_table(table, UNION_BODY), CONTENT,
                                kind_of(table) == PTE_INT ? 8 : 1, 0);
}

/* A list of integers holds the numbers of their values. */
static void read_option(struct reader *reader, struct model_op *op, const char *name,
                        uint32_t value)
{
    struct flat_table table = flat_table_at(reader->tables, value);
    if (kind_of(table) == PTE_INT || kind_of(table) == PTE_BOOL)
        add_option(reader, op, name, 0, (double)read_integer(reader, value));
    if (kind_of(table) != PTE_INT_LIST)
        return;
    struct flat_vector items = flat_vector(flat_table(table, UNION_BODY), CONTENT, 8);
    struct out text = {0};
    for (uint32_t i = 0; i < MIN(items.count, LONGEST_OPTION); i++)
        out_printf(&text, "%s%" PRId64, i ? ", " : "",
                   read_integer(reader, flat_scalar_at(items, i)));
    if (items.count)
        add_option(reader, op, name, model_intern_string(reader->model, out_string(&text)), 0);
    out_free(&text);
}

/* As the runtime's registry has it: "aten::add.out". */
static uint32_t read_operator_name(struct reader *reader, uint32_t index)
{
    struct flat_table table =
        flat_table_at(flat_vector(reader->method, METHOD_OPERATORS, 4), index);
    struct flat_vector stem = flat_vector(table, OPERATOR_NAME, 1);
    struct flat_vector overload = flat_vector(table, OPERATOR_OVERLOAD, 1);
    struct out text = {0};
    out_printf(&text, "%.*s%s%.*s", (int)MIN(stem.count, MODEL_MAX_NAME), bytes_of(stem),
               overload.count ? "." : "", (int)MIN(overload.count, MODEL_MAX_NAME),
               bytes_of(overload));
    uint32_t name = model_intern_string(reader->model, out_string(&text));
    out_free(&text);
    return name;
}

/* The last argument is what the kernel returns. Most were also given it, just before, to fill. */
static void read_kernel_call(struct reader *reader, struct model_op *op, struct flat_table call)
{
    struct flat_vector list = read_list(reader, call, CALL_ARGUMENT, 4);
    op->name = read_operator_name(reader, word_of(call, CALL_SUBJECT));
    const struct pte_kernel *kernel = pte_kernel_named(model_text(reader->model, op->name));
    size_t first_output = 0;
    for (uint32_t i = 0; i < list.count && is_sound(reader); i++) {
        uint32_t value = (uint32_t)flat_scalar_at(list, i);
        first_output = reader->arguments.count;
        add_argument(reader, value);
        if (i < PTE_NAMED_ARGUMENTS && kernel->arguments[i])
            read_option(reader, op, kernel->arguments[i], value);
    }
    const uint32_t *arguments = reader->arguments.items;
    size_t outputs = reader->arguments.count - first_output;
    for (size_t i = first_output; i < reader->arguments.count; i++)
        reader->values.items[arguments[i]].last_op = op->index + 1;
    size_t inputs = first_output;
    while (inputs && first_output - inputs < outputs &&
           reader->values.items[arguments[inputs - 1]].last_op == op->index + 1)
        inputs--;
    add_operands(reader, op, inputs, first_output);
    if (inputs && outputs && strstr(model_text(reader->model, op->name), "::et_view.")) {
        struct model_tensor *view = tensor_of(reader, arguments[first_output]);
        share_storage(view, tensor_of(reader, arguments[0]));
        if (tensor_of(reader, arguments[0])->role == TENSOR_CONSTANT)
            view->role = TENSOR_CONSTANT;
    }
}

static struct flat_table stored_blob(const struct program *program, struct flat_table blob)
{
    unsigned list =
        flat_scalar(blob, BLOB_IS_SEGMENT, 1, 0) ? PROGRAM_SEGMENTS : PROGRAM_INLINE_BLOBS;
    return flat_table_at(flat_vector(program->root, list, 4), word_of(blob, BLOB_INDEX));
}

/* What the backend compiled, weights and all, as a constant with no shape. Gives its place. */
static uint32_t add_blob(struct reader *reader, struct flat_table blob, uint32_t name)
{
    struct model *model = reader->model;
    bool is_segment = flat_scalar(blob, BLOB_IS_SEGMENT, 1, 0);
    uint32_t index = word_of(blob, BLOB_INDEX);
    struct flat_table stored = stored_blob(reader->program, blob);
    uint64_t size = is_segment ? flat_scalar(stored, SEGMENT_SIZE, 8, 0)
                               : flat_vector(stored, CONTENT, 1).count;
    uint64_t key = map_pair(1U + is_segment, index);
    struct model_tensor tensor = {.name = name,
                                  .type = model_intern_string(model, "blob"),
                                  .index = reader->tables.count + (uint32_t)model->ops.count,
                                  .role = TENSOR_CONSTANT,
                                  .storage = map_get(&reader->tensors_by_data, key),
                                  .bytes = (int64_t)MIN(size, (uint64_t)MODEL_MAX_ELEMENTS)};
    uint32_t place = (uint32_t)model->tensors.count;
    has_memory(reader, map_put(&reader->tensors_by_data, key, place));
    model_add_dimension(model, &tensor, MODEL_UNKNOWN);
    model_add_tensor(model, tensor);
    return place;
}

static struct flat_table delegate_of(const struct reader *reader, struct flat_table call)
{
    return flat_table_at(flat_vector(reader->method, METHOD_DELEGATES, 4),
                         word_of(call, CALL_SUBJECT));
}

/* Nothing says where the inputs end, but the outputs have no content yet. */
static void read_delegate_call(struct reader *reader, struct model_op *op, struct flat_table call)
{
    struct flat_vector list = read_list(reader, call, CALL_ARGUMENT, 4);
    struct flat_table delegate = delegate_of(reader, call);
    uint32_t backend = read_text(reader, delegate, DELEGATE_BACKEND);
    op->name = model_intern_string(reader->model, PTE_DELEGATE);
    add_option(reader, op, PTE_BACKEND, backend, 0);
    for (uint32_t i = 0; i < list.count && is_sound(reader); i++)
        add_argument(reader, (uint32_t)flat_scalar_at(list, i));
    size_t inputs = 0;
    while (inputs + 1 < reader->arguments.count &&
           find_content(reader, reader->arguments.items[inputs]))
        inputs++;
    model_add_operand(reader->model, &op->inputs,
                      add_blob(reader, flat_table(delegate, DELEGATE_BLOB), backend));
    add_operands(reader, op, inputs, inputs);
}

static struct flat_vector blob_bytes(struct program *program, struct flat_table blob)
{
    struct flat_table stored = stored_blob(program, blob);
    if (!flat_scalar(blob, BLOB_IS_SEGMENT, 1, 0))
        return flat_vector(stored, CONTENT, 1);
    uint64_t at = program->segments_start + flat_scalar(stored, SEGMENT_OFFSET, 8, 0);
    uint64_t size = flat_scalar(stored, SEGMENT_SIZE, 8, 0);
    bool is_there = program->segments_start && flat_check(&program->file, at, size);
    return (struct flat_vector){&program->file, is_there ? at : 0, is_there ? (uint32_t)size : 0,
                                1};
}

/* Of the operator that was added last. */
static void read_command_stream(struct reader *reader, struct flat_table call)
{
    struct model *model = reader->model;
    struct flat_table delegate = delegate_of(reader, call);
    if (!npu_runs(model_text(model, read_text(reader, delegate, DELEGATE_BACKEND))))
        return;
    struct flat_vector bytes = blob_bytes(reader->program, flat_table(delegate, DELEGATE_BLOB));
    reader->program->numbers += bytes.count / BLOB_BYTES_A_NUMBER;
    npu_add_blocks(model, (uint32_t)model->ops.count - 1, (const uint8_t *)bytes_of(bytes),
                   bytes.count);
}

static void read_control(struct reader *reader, struct model_op *op, struct flat_table call,
                         uint32_t kind)
{
    static const char *const names[] = {"MOVE_CALL", "JF_CALL", "FREE_CALL"};
    op->name = model_intern_string(reader->model, names[kind - PTE_MOVE_CALL]);
    add_argument(reader, word_of(call, CALL_SUBJECT));
    size_t inputs = reader->arguments.count;
    if (kind == PTE_MOVE_CALL)
        add_argument(reader, word_of(call, CALL_ARGUMENT));
    else if (kind == PTE_JUMP_FALSE_CALL)
        add_option(reader, op, "destination", 0, word_of(call, CALL_ARGUMENT));
    add_operands(reader, op, inputs, inputs);
}

static void read_instruction(struct reader *reader, struct flat_table table, uint32_t index)
{
    struct model_op op = {.index = index};
    struct flat_table call = flat_table(table, UNION_BODY);
    uint32_t kind = sum(reader, kind_of(table));
    sum(reader, word_of(call, CALL_SUBJECT));
    reader->arguments.count = 0;
    reader->program->rows++;
    if (kind == PTE_KERNEL_CALL)
        read_kernel_call(reader, &op, call);
    else if (kind == PTE_DELEGATE_CALL)
        read_delegate_call(reader, &op, call);
    else if (kind >= PTE_MOVE_CALL && kind <= PTE_FREE_CALL)
        read_control(reader, &op, call, kind);
    else if (is_sound(reader))
        model_fail(reader->model,
                   "instruction %u is of kind %u, which is not known; " REMEDY ", or update Anemo",
                   (unsigned)index, (unsigned)kind);
    if (is_sound(reader) && kind <= PTE_DELEGATE_CALL)
        sum_list(reader, flat_vector(call, CALL_ARGUMENT, 4));
    model_add_op(reader->model, op);
    if (is_sound(reader) && kind == PTE_DELEGATE_CALL)
        read_command_stream(reader, call);
}

static void mark_ends(struct reader *reader, unsigned field)
{
    struct flat_vector list = read_list(reader, reader->method, field, 4);
    reader->arguments.count = 0;
    for (uint32_t i = 0; i < list.count && is_sound(reader); i++)
        add_argument(reader, (uint32_t)flat_scalar_at(list, i));
    for (size_t i = 0; i < reader->arguments.count && is_sound(reader); i++) {
        uint32_t value = reader->arguments.items[i];
        if (field == METHOD_INPUTS) {
            tensor_of(reader, value)->is_input = true;
            mark_written(reader, value);
        } else {
            tensor_of(reader, value)->is_output = true;
            find_content(reader, value);
        }
    }
}

static struct flat_vector instructions_of(struct flat_table method)
{
    struct flat_vector chains = flat_vector(method, METHOD_CHAINS, 4);
    return chains.count ? flat_vector(flat_table_at(chains, 0), CHAIN_INSTRUCTIONS, 4) : chains;
}

/* In the order of the fingerprint. */
static void read_method(struct reader *reader)
{
    struct flat_table method = reader->method;
    struct flat_vector operators = read_list(reader, method, METHOD_OPERATORS, 4);
    struct flat_vector instructions = instructions_of(method);
    if (flat_vector(method, METHOD_CHAINS, 4).count > 1)
        model_fail(reader->model, "a method has several chains of instructions, and only one is "
                                  "allowed; " REMEDY);
    reader->model->method = read_text(reader, method, METHOD_NAME);
    sum_list(reader, read_list(reader, method, METHOD_NAME, 1));
    read_buffers(reader, sum_list(reader, read_list(reader, method, METHOD_BUFFER_SIZES, 8)));
    for (uint32_t i = 0; i < operators.count && is_sound(reader); i++) {
        sum_list(reader, read_list(reader, flat_table_at(operators, i), OPERATOR_NAME, 1));
        sum_list(reader, read_list(reader, flat_table_at(operators, i), OPERATOR_OVERLOAD, 1));
    }
    read_values(reader);
    mark_ends(reader, METHOD_INPUTS);
    for (uint32_t i = 0; i < instructions.count && is_sound(reader); i++)
        read_instruction(reader, flat_table_at(instructions, i), i);
    mark_ends(reader, METHOD_OUTPUTS);
    reader->model->fingerprint = reader->crc ? reader->crc : 1;
}

static struct model *make_model(struct program *program, struct flat_table method,
                                struct error *error)
{
    struct reader reader = {program, model_new(MODEL_EXECUTORCH), .method = method};
    if (reader.model) {
        read_method(&reader);
        is_sound(&reader);
    }
    VEC_FREE(&reader.values);
    VEC_FREE(&reader.arguments);
    VEC_FREE(&reader.buffer_starts);
    map_free(&reader.tensors_by_data);
    map_free(&reader.tensors_by_offset);
    return model_finish(reader.model, error);
}

/* A file that is cut short loses its weights first. */
static void check_segments(struct program *program)
{
    struct flatbuffer *file = &program->file;
    struct flat_vector segments = flat_vector(program->root, PROGRAM_SEGMENTS, 4);
    if (file->size < HEADER_AT + strlen(HEADER_MAGIC) ||
        memcmp(file->bytes + HEADER_AT, HEADER_MAGIC, strlen(HEADER_MAGIC)) != 0)
        return;
    uint64_t start =
        flat_scalar_at((struct flat_vector){file, 0, UINT32_MAX, 8}, SEGMENTS_START_WORD);
    program->segments_start = start;
    for (uint32_t i = 0; i < MIN(segments.count, MODEL_MAX_ROWS) && !file->is_damaged; i++) {
        struct flat_table segment = flat_table_at(segments, i);
        uint64_t offset = flat_scalar(segment, SEGMENT_OFFSET, 8, 0);
        uint64_t size = flat_scalar(segment, SEGMENT_SIZE, 8, 0);
        if (size && flat_check(file, start, offset))
            flat_check(file, start + offset, size);
    }
}

bool pte_has_magic(const uint8_t *bytes, size_t size)
{
    if (size < PTE_MAGIC_AT + strlen(PTE_MAGIC))
        return false;
    const uint8_t *magic = bytes + PTE_MAGIC_AT;
    bool is_text = !memchr(bytes, 0, PTE_MAGIC_AT); /* the root is never 16 MiB away */
    return memcmp(magic, PTE_MAGIC, 2) == 0 && isdigit(magic[2]) && isdigit(magic[3]) && !is_text;
}

struct model *pte_read(const uint8_t *bytes, size_t size, struct error *error)
{
    if (memcmp(bytes + PTE_MAGIC_AT, PTE_MAGIC, strlen(PTE_MAGIC)) != 0) {
        error_set(error, "its format is %.4s, and only " PTE_MAGIC " is known; " REMEDY,
                  (const char *)bytes + PTE_MAGIC_AT);
        return NULL;
    }
    struct program program = {.file = {bytes, size, false}};
    program.root = flat_root(&program.file);
    check_segments(&program);
    struct flat_vector methods = flat_vector(program.root, PROGRAM_METHODS, 4);
    struct model *first = NULL;
    struct model **next = &first;
    unsigned count = 0;
    bool done = true;
    for (uint32_t i = 0; done && (i < methods.count || program.file.is_damaged); i++) {
        struct flat_table method = flat_table_at(methods, i);
        /* One with no instructions only returns a constant. */
        if (!instructions_of(method).count && !program.file.is_damaged)
            continue;
        if (++count > PTE_MAX_METHODS)
            done = error_set(error, "it has more than %d methods; split it", PTE_MAX_METHODS);
        else if ((done = (*next = make_model(&program, method, error)) != NULL))
            next = &(*next)->next_method;
    }
    if (done && (first || error_set(error, "it has no method with instructions; " REMEDY)))
        return first;
    model_release(first);
    return NULL;
}
