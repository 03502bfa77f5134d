#include "model/ethosu_stream.h"

#include <stdio.h>

#include "base/bytes.h"

#define MAGIC "COP1"
#define IF_DAMAGED "compile or copy the model again"
#define IF_NEWER "it is damaged, or from a newer Vela than Anemo knows"

/* A word of the header has one of these in its low byte. */
enum action {
    ACTION_CONFIGURE = 1,
    ACTION_RUN = 2,
    ACTION_NOTHING = 5,
};

enum product {
    PRODUCT_U55,
    PRODUCT_U65,
    PRODUCT_U85,
};

/* The low half of a command's first word. The high half is its parameter. */
enum command {
    OP_STOP = 0x000,
    OP_CONV = 0x002,
    OP_DEPTHWISE = 0x003,
    OP_POOL = 0x005,
    OP_ELEMENTWISE = 0x006,
    OP_DMA = 0x010,

    PAD_TOP = 0x100,
    PAD_LEFT = 0x101,
    PAD_RIGHT = 0x102,
    PAD_BOTTOM = 0x103,
    INPUT_DEPTH = 0x104, /* sizes are stored less one */
    INPUT_UPSCALE = 0x107,
    OUTPUT_WIDTH = 0x111,
    OUTPUT_HEIGHT = 0x112,
    OUTPUT_DEPTH = 0x113,
    BLOCK_WIDTH = 0x115,
    BLOCK_HEIGHT = 0x116,
    KERNEL_WIDTH = 0x120,
    KERNEL_HEIGHT = 0x121,
    KERNEL_STRIDE = 0x122,
    WEIGHT_REGION = 0x128,
    SCALE_REGION = 0x129,
    DMA_FROM_REGION = 0x130,
    DMA_TO_REGION = 0x131,
    BROADCAST = 0x180,

    HAS_WORD = 0x4000, /* these are followed by a word, and the parameter extends an address */
    WEIGHT_BASE = 0x4020,
    SCALE_BASE = 0x4022,
    DMA_FROM = 0x4030,
    DMA_TO = 0x4031,
    DMA_LENGTH = 0x4032,
    SECOND_WEIGHT_BASE = 0x4090, /* of the other core of a U65; each base's length follows it */
    SECOND_SCALE_BASE = 0x4092,
};

static const struct {
    uint16_t first, last;
} known_commands[] = {{0x000, 0x003},   {0x005, 0x006},   {0x010, 0x013},   {0x100, 0x105},
                      {0x107, 0x107},   {0x109, 0x10D},   {0x10F, 0x10F},   {0x111, 0x118},
                      {0x11A, 0x11C},   {0x11F, 0x129},   {0x12D, 0x12D},   {0x12F, 0x133},
                      {0x180, 0x181},   {0x185, 0x185},   {0x189, 0x18D},   {0x18F, 0x18F},
                      {0x4000, 0x4006}, {0x4010, 0x4016}, {0x4020, 0x4026}, {0x4030, 0x4034},
                      {0x4080, 0x4086}, {0x4090, 0x4093}, {0x40A0, 0x40A7}};

/* A feature map has up to four tiles. Their sizes, and their bases and the strides, are each in
 * consecutive registers. */
static const struct map_registers {
    uint16_t precision, tile_sizes, region, bases;
    unsigned width_shift; /* of the field in `precision` that gives an element's size */
} map_registers[] = {[NPU_INPUT] = {0x105, 0x10A, 0x10F, 0x4000, 2},
                     [NPU_SECOND_INPUT] = {0x185, 0x18A, 0x18F, 0x4080, 2},
                     [NPU_OUTPUT] = {0x114, 0x11A, 0x11F, 0x4010, 1}};

enum {
    WORD = 4,
    CONFIGURATION_WORDS = 2,
    CODES = 0x200, /* of each form of command */
    TILES = 4,
    BRICK_DEPTH = 16,
    IS_IN_BRICKS = 1 << 6,
    IS_SCALAR = 1 << 7,
    IS_INTERNAL = 1 << 8,
    DMA_DIMENSIONS = 3 << 9,
};

struct decoder {
    struct ethosu_stream *stream;
    size_t most_operations;
    struct error *error;
    uint32_t offset; /* of the current command */
    int64_t registers[2 * CODES];
};

static unsigned slot_of(unsigned command)
{
    return command % CODES + (command & HAS_WORD ? CODES : 0);
}

static int64_t get(const struct decoder *decoder, unsigned command)
{
    return decoder->registers[slot_of(command)];
}

static uint32_t get_size(const struct decoder *decoder, unsigned command)
{
    return (uint32_t)get(decoder, command) + 1;
}

static uint32_t bits(int64_t value, unsigned first, unsigned count)
{
    return (uint32_t)(value >> first) & ((1U << count) - 1);
}

/* It stops just past the limit. */
static int64_t times(int64_t a, int64_t b)
{
    return b && a > ETHOSU_MAX_AMOUNT / b ? ETHOSU_MAX_AMOUNT + 1 : a * b;
}

static uint32_t divided_up(uint32_t a, uint32_t b)
{
    return (a + b - 1) / b;
}

static enum npu_memory memory_of(int64_t region)
{
    return region & IS_INTERNAL ? NPU_INTERNAL : MIN(bits(region, 0, 3), NPU_OTHER);
}

static void widen(struct npu_area *area, int64_t offset, int64_t bytes)
{
    if (!bytes)
        return;
    int64_t end = area->bytes ? MAX(area->offset + area->bytes, offset + bytes) : offset + bytes;
    area->offset = area->bytes ? MIN(area->offset, offset) : offset;
    area->bytes = end - area->offset;
}

static const char *type_of(const struct decoder *decoder, enum npu_role role)
{
    static const char *const types[] = {"uint8",  "int8",  "uint16",  "int16",
                                        "uint32", "int32", "unknown", "unknown"};
    int64_t precision = get(decoder, map_registers[role].precision);
    return types[2 * bits(precision, map_registers[role].width_shift, 2) + bits(precision, 0, 1)];
}

static struct npu_area area_of(const struct decoder *decoder, enum npu_role role,
                               struct npu_map map)
{
    const struct map_registers *at = &map_registers[role];
    int64_t precision = get(decoder, at->precision);
    int64_t element = 1 << bits(precision, at->width_shift, 2);
    bool is_in_bricks = precision & IS_IN_BRICKS;
    int64_t brick = BRICK_DEPTH * element;
    int64_t x_stride = is_in_bricks ? brick : get(decoder, at->bases + TILES);
    int64_t y_stride = get(decoder, at->bases + TILES + 1);
    int64_t brick_stride = is_in_bricks ? get(decoder, at->bases + TILES + 2) : brick;
    int64_t pixel = (map.depth - 1) / BRICK_DEPTH * brick_stride +
                    ((map.depth - 1) % BRICK_DEPTH + 1) * element;
    struct npu_area area = {.memory = memory_of(get(decoder, at->region))};
    uint32_t left = MIN(get_size(decoder, at->tile_sizes), map.width);
    for (unsigned tile = 0; tile < TILES; tile++) {
        uint32_t upper = MIN(get_size(decoder, at->tile_sizes + 1 + tile % 2), map.height);
        int64_t width = tile % 2 ? map.width - left : left;
        int64_t height = tile / 2 ? map.height - upper : upper;
        if (width && height)
            widen(&area, get(decoder, at->bases + tile),
                  (height - 1) * y_stride + (width - 1) * x_stride + pixel);
    }
    return area;
}

/* The register holds the size with the gaps of a dilation. `axis` is 0 across, and 1 down. */
static struct npu_window window_of(const struct decoder *decoder, unsigned axis)
{
    int64_t strides = get(decoder, KERNEL_STRIDE);
    uint32_t dilation = 1 + bits(strides, 3 + axis, 1);
    return (struct npu_window){divided_up(get_size(decoder, KERNEL_WIDTH + axis), dilation),
                               1 + bits(strides, axis, 1) + 2 * bits(strides, 6 + 3 * axis, 1),
                               dilation};
}

/* No register has the input's width or height: the NPU reads what the output needs. */
static uint32_t input_size(const struct decoder *decoder, uint32_t output, struct npu_window window,
                           int64_t padding)
{
    int64_t size = (int64_t)(output - 1) * window.stride +
                   (int64_t)(window.size - 1) * window.dilation + 1 - padding;
    return divided_up((uint32_t)MAX(size, 1), get(decoder, INPUT_UPSCALE) ? 2 : 1);
}

static void read_window(const struct decoder *decoder, struct npu_operation *operation)
{
    operation->columns = window_of(decoder, 0);
    operation->rows = window_of(decoder, 1);
    operation->input.width = input_size(decoder, operation->output.width, operation->columns,
                                        get(decoder, PAD_LEFT) + get(decoder, PAD_RIGHT));
    operation->input.height = input_size(decoder, operation->output.height, operation->rows,
                                         get(decoder, PAD_TOP) + get(decoder, PAD_BOTTOM));
}

static void read_second_input(const struct decoder *decoder, struct npu_operation *operation)
{
    int64_t broadcast = get(decoder, BROADCAST);
    enum npu_kind kind = operation->kind;
    if (kind == NPU_LEAKY_RELU || kind == NPU_ABS || kind == NPU_CLZ || broadcast & IS_SCALAR)
        return;
    struct npu_map map = operation->output;
    map.height = bits(broadcast, 0, 1) ? 1 : map.height;
    map.width = bits(broadcast, 1, 1) ? 1 : map.width;
    map.depth = bits(broadcast, 2, 1) ? 1 : map.depth;
    operation->areas[NPU_SECOND_INPUT] = area_of(decoder, NPU_SECOND_INPUT, map);
}

/* The NPU makes its output a block at a time, and reads the weights again for each block of the
 * plane. Scales count once, as they do in Vela's estimate. */
static void read_weights(const struct decoder *decoder, struct npu_operation *operation)
{
    static const struct {
        enum command base, region;
    } parts[] = {{WEIGHT_BASE, WEIGHT_REGION},
                 {SECOND_WEIGHT_BASE, WEIGHT_REGION},
                 {SCALE_BASE, SCALE_REGION},
                 {SECOND_SCALE_BASE, SCALE_REGION}};
    int64_t blocks = (int64_t)divided_up(operation->output.width, get_size(decoder, BLOCK_WIDTH)) *
                     divided_up(operation->output.height, get_size(decoder, BLOCK_HEIGHT));
    struct npu_area *area = &operation->areas[NPU_WEIGHTS];
    area->memory = memory_of(get(decoder, WEIGHT_REGION));
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        int64_t bytes = (uint32_t)get(decoder, parts[i].base + 1);
        int64_t traffic = times(bytes, parts[i].region == WEIGHT_REGION ? blocks : 1);
        enum npu_memory memory = memory_of(get(decoder, parts[i].region));
        operation->weight_bytes += bytes;
        operation->work.weight_traffic += traffic;
        operation->work.constant_traffic += memory == NPU_CONSTANTS ? traffic : 0;
        if (memory == area->memory)
            widen(area, get(decoder, parts[i].base), bytes);
    }
}

static int64_t macs_of(const struct npu_operation *operation)
{
    const struct npu_map *output = &operation->output;
    int64_t values = times((int64_t)output->height * output->width, output->depth);
    int64_t window = (int64_t)operation->rows.size * operation->columns.size;
    return times(times(values, window), operation->kind == NPU_CONV ? operation->input.depth : 1);
}

static void read_computation(const struct decoder *decoder, struct npu_operation *operation)
{
    operation->output =
        (struct npu_map){type_of(decoder, NPU_OUTPUT), get_size(decoder, OUTPUT_HEIGHT),
                         get_size(decoder, OUTPUT_WIDTH), get_size(decoder, OUTPUT_DEPTH)};
    operation->input = operation->output;
    operation->input.type = type_of(decoder, NPU_INPUT);
    operation->input.depth = get_size(decoder, INPUT_DEPTH);
    (operation->kind >= NPU_MUL ? read_second_input : read_window)(decoder, operation);
    operation->areas[NPU_INPUT] = area_of(decoder, NPU_INPUT, operation->input);
    operation->areas[NPU_OUTPUT] = area_of(decoder, NPU_OUTPUT, operation->output);
    if (operation->kind != NPU_CONV && operation->kind != NPU_DEPTHWISE)
        return;
    read_weights(decoder, operation);
    operation->work.macs = macs_of(operation);
}

static void read_transfer(const struct decoder *decoder, struct npu_operation *operation)
{
    int64_t bytes = get(decoder, DMA_LENGTH);
    enum npu_memory from = memory_of(get(decoder, DMA_FROM_REGION));
    operation->areas[NPU_INPUT] = (struct npu_area){from, get(decoder, DMA_FROM), bytes};
    operation->areas[NPU_OUTPUT] =
        (struct npu_area){memory_of(get(decoder, DMA_TO_REGION)), get(decoder, DMA_TO), bytes};
    operation->work.dma_bytes = bytes;
    operation->work.constant_traffic = from == NPU_CONSTANTS ? bytes : 0;
}

/* The operation is of kind `first` + `mode`, which must not be past `last`. */
static bool start(struct decoder *decoder, enum npu_kind first, enum npu_kind last, unsigned mode)
{
    struct ethosu_stream *stream = decoder->stream;
    if (mode > last - first)
        return error_set(decoder->error,
                         "the operation at byte %u of its commands has the unknown mode %u; %s",
                         (unsigned)decoder->offset, mode, IF_NEWER);
    struct npu_operation operation = {first + mode, decoder->offset, .work.operations = 1};
    (first == NPU_DMA ? read_transfer : read_computation)(decoder, &operation);
    if (MAX(operation.work.macs, operation.work.weight_traffic) > ETHOSU_MAX_AMOUNT)
        return error_set(decoder->error,
                         "the operation at byte %u of its commands is impossibly large; %s",
                         (unsigned)decoder->offset, IF_DAMAGED);
    if (stream->operations.count == decoder->most_operations)
        return error_set(decoder->error, "the model has too many NPU operations; split it");
    if (!VEC_PUSH(&stream->operations))
        return error_no_memory(decoder->error);
    *VEC_LAST(&stream->operations) = operation;
    return true;
}

static bool obey(struct decoder *decoder, unsigned command, int64_t value)
{
    switch (command) {
    case OP_CONV:
        return start(decoder, NPU_CONV, NPU_CONV, 0);
    case OP_DEPTHWISE:
        return start(decoder, NPU_DEPTHWISE, NPU_DEPTHWISE, 0);
    case OP_POOL:
        return start(decoder, NPU_MAX_POOL, NPU_REDUCE_SUM, (unsigned)value);
    case OP_ELEMENTWISE:
        return start(decoder, NPU_MUL, NPU_SHL, (unsigned)value);
    case OP_DMA: /* Vela makes none in two or three dimensions. */
        value = (get(decoder, DMA_FROM_REGION) | get(decoder, DMA_TO_REGION)) & DMA_DIMENSIONS;
        return start(decoder, NPU_DMA, NPU_DMA, (unsigned)value);
    default:
        decoder->registers[slot_of(command)] = value;
        return true;
    }
}

static bool is_known(unsigned command)
{
    for (size_t i = 0; i < COUNT_OF(known_commands); i++) {
        if (command <= known_commands[i].last)
            return command >= known_commands[i].first;
    }
    return false;
}

/* The header has `stated` bytes of commands, and `present` follow it. */
static bool run(struct decoder *decoder, const uint8_t *bytes, size_t stated, size_t present)
{
    size_t size = MIN(stated, present);
    for (size_t at = 0; at + WORD <= size; at += WORD) {
        unsigned command = load_u16(bytes + at);
        int64_t value = load_u16(bytes + at + 2);
        decoder->offset = (uint32_t)at;
        if (!is_known(command))
            return error_set(decoder->error,
                             "byte %zu of its commands has the unknown command 0x%04x; " IF_NEWER,
                             at, command);
        if (command == OP_STOP)
            return true;
        if (command & HAS_WORD) {
            at += WORD;
            if (at + WORD > size)
                break;
            value = (int64_t)bits(value, 0, 8) << 32 | load_u32(bytes + at);
        }
        if (!obey(decoder, command, value))
            return false;
    }
    if (present < stated)
        return error_set(decoder->error,
                         "its command stream is cut short, at %zu of %zu bytes; " IF_DAMAGED,
                         present, stated);
    return error_set(decoder->error, "its commands end with no command to stop; " IF_DAMAGED);
}

static bool configure(struct decoder *decoder, uint32_t word)
{
    static const unsigned models[] = {[PRODUCT_U55] = 55, [PRODUCT_U65] = 65, [PRODUCT_U85] = 85};
    unsigned product = bits(word, 28, 4);
    unsigned version = bits(word, 4, 4);
    if (product >= COUNT_OF(models))
        return error_set(decoder->error,
                         "its commands are for an unknown NPU (product %u), and Anemo decodes only "
                         "those of the Ethos-U55 and U65",
                         product);
    snprintf(decoder->stream->npu, sizeof decoder->stream->npu, "Ethos-U%u-%u", models[product],
             1U << bits(word, 0, 4));
    if (product == PRODUCT_U85)
        return error_set(decoder->error, "its commands are for the Ethos-U85, and Anemo decodes "
                                         "only those of the U55 and U65");
    return !version ||
           error_set(decoder->error, "its commands are of version %u; " IF_NEWER, version);
}

static bool read_header(struct decoder *decoder, const uint8_t *bytes, size_t size)
{
    if (size >= WORD && memcmp(bytes, MAGIC, WORD) != 0)
        return error_set(decoder->error,
                         "its command stream does not start with " MAGIC "; " IF_NEWER);
    for (size_t at = WORD; at + WORD <= size;) {
        uint32_t word = load_u32(bytes + at);
        unsigned action = bits(word, 0, 8);
        at += WORD;
        if (action == ACTION_RUN && !*decoder->stream->npu)
            return error_set(decoder->error, "its command stream names no NPU; " IF_DAMAGED);
        if (action == ACTION_RUN)
            return run(decoder, bytes + at, (size_t)WORD * (bits(word, 8, 8) << 16 | word >> 16),
                       size - at);
        if (action == ACTION_CONFIGURE) {
            if (at + WORD <= size && !configure(decoder, load_u32(bytes + at)))
                return false;
            at += (size_t)WORD * CONFIGURATION_WORDS;
        } else if (action != ACTION_NOTHING) {
            return error_set(decoder->error,
                             "its command stream's header has the unknown action %u; " IF_NEWER,
                             action);
        }
    }
    return error_set(decoder->error, "its command stream is cut short, in its header; " IF_DAMAGED);
}

bool ethosu_decode(struct ethosu_stream *stream, const uint8_t *bytes, size_t size,
                   size_t most_operations, struct error *error)
{
    *stream = (struct ethosu_stream){0};
    struct decoder decoder = {.stream = stream, .most_operations = most_operations, .error = error};
    return read_header(&decoder, bytes, size);
}

const char *npu_kind_name(enum npu_kind kind)
{
    static const char *const names[NPU_KIND_COUNT] = {
        "CONV", "DEPTHWISE", "MAX_POOL",   "AVERAGE_POOL", "REDUCE_SUM", "MUL", "ADD", "SUB",
        "MIN",  "MAX",       "LEAKY_RELU", "ABS",          "CLZ",        "SHR", "SHL", "DMA"};
    return names[kind];
}

const char *npu_memory_name(enum npu_memory memory)
{
    static const char *const names[] = {"constants", "arena", "fast", "other", "internal"};
    return names[memory];
}

const char *npu_role_name(enum npu_role role)
{
    static const char *const names[] = {"input", "second_input", "output", "weights"};
    return names[role];
}
