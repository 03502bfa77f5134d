#include "import/ctf/builtin.h"

/* clang-format off */
#define TYPES \
    "typealias integer { size = 8; } := u8;" \
    "typealias integer { size = 16; } := u16;" \
    "typealias integer { size = 32; } := u32;" \
    "typealias integer { size = 64; } := u64;" \
    "typealias integer { size = 8; encoding = ASCII; } := char;" \
    "typealias floating_point { exp_dig = 8; mant_dig = 24; } := f32;"

#define EVENT(stream, id, name, fields) \
    "event { stream_id = " #stream "; id = " #id "; name = " name "; fields := struct {" fields "}; };"
#define PAIR(stream, first, second, name, fields) \
    EVENT(stream, first, name "_enter", fields) EVENT(stream, second, name "_exit", fields)

#define BARE_STREAM(header) TYPES "stream { event.header := struct {" header "}; };"
#define PACKET_STREAM(id) \
    "stream { id = " #id "; packet.context := struct { u16 packet_size; };" \
    "event.header := struct { u64 timestamp; u16 id; }; };"

#define THREAD "u32 thread_id; char name[20];"
#define KERNEL_EVENTS \
    EVENT(0, 0x10, "thread_switched_out", THREAD) \
    EVENT(0, 0x11, "thread_switched_in", THREAD) \
    EVENT(0, 0x13, "thread_create", THREAD) \
    EVENT(0, 0x19, "thread_info", THREAD "u32 stack_base; u32 stack_size;") \
    EVENT(0, 0x1A, "thread_name_set", THREAD) \
    PAIR(0, 0x1B, 0x1C, "isr", "") \
    EVENT(0, 0x1D, "isr_exit_to_scheduler", "") \
    EVENT(0, 0x1E, "idle", "")

#define CPU "u8 cpu_id;"
#define TAG "u16 tag_len; char tag[tag_len];"
#define TFLM "u32 thread_id; u16 subgraph_idx; u16 op_idx;" TAG \
             "u32 arena_used_bytes; u32 arena_tail_usage;"
#define TVM "u32 thread_id; u8 op_idx;" TAG
#define MEMORY "u8 memory_region; u32 memory_addr; u32 used; u32 unused; u32 for_thread_id;"
#define TEMPERATURES "u16 sensor_count; f32 die_temp[sensor_count];"
#define SCOPE_NAME "u16 scope_name_len; char scope_name[scope_name_len];"

#define CONTEXT(stamp, width) \
    "u32 callee; u32 caller;" stamp "integer { size = 3; } mode; integer { size = 5; } cpu;" \
    "u32 thread_id; char thread_name[" #width "];"
#define TOTAL "u32 callee; u64 delta_t;"
#define INSTRUMENTATION_EVENTS(stream, context, totals) \
    EVENT(stream, 0, "func_entry_with_context", context) \
    EVENT(stream, 1, "func_exit_with_context", context) \
    EVENT(stream, 2, "profile", totals) \
    EVENT(stream, 3, "sched_switched_in", context) \
    EVENT(stream, 4, "sched_switched_out", context)
#define INSTRUMENTATION(width) \
    BARE_STREAM("u8 id;") INSTRUMENTATION_EVENTS(0, CONTEXT("u64 timestamp;", width), TOTAL)

static const char *const texts[BUILTIN_COUNT] = {
    [BUILTIN_KERNEL_32_8] = BARE_STREAM("u32 timestamp; u8 id;") KERNEL_EVENTS,
    [BUILTIN_KERNEL_32_16] = BARE_STREAM("u32 timestamp; u16 id;") KERNEL_EVENTS,
    [BUILTIN_KERNEL_64_16] = BARE_STREAM("u64 timestamp; u16 id;") KERNEL_EVENTS,
    [BUILTIN_ZEPHELIN_2025] = BARE_STREAM("u32 timestamp; u8 id;")
        PAIR(0, 0xA0, 0xA1, "zpl_tflm", TFLM)
        PAIR(0, 0xB0, 0xB1, "zpl_tvm", TVM)
        EVENT(0, 0xC0, "zpl_cpu_load_event", "u16 cpu_load;")
        EVENT(0, 0xC1, "zpl_die_temp_event", TEMPERATURES)
        PAIR(0, 0xD0, 0xD1, "zpl_inference", "u32 thread_id;")
        EVENT(0, 0xEE, "zpl_memory", MEMORY)
        PAIR(0, 0xEF, 0xF0, "zpl_scope", SCOPE_NAME "u32 cycles; u32 thread_id;"),
    [BUILTIN_ZEPHELIN_2026] = TYPES "trace { packet.header := struct { u16 stream_id; }; };"
        PACKET_STREAM(0) PACKET_STREAM(1) PACKET_STREAM(2) PACKET_STREAM(3)
        PAIR(1, 0x100, 0x101, "zpl_tflm", CPU TFLM)
        PAIR(1, 0x102, 0x103, "zpl_tvm", CPU TVM)
        PAIR(0, 0x104, 0x105, "zpl_inference", CPU "u32 thread_id; u32 model_id;")
        EVENT(0, 0x106, "zpl_memory", MEMORY)
        EVENT(0, 0x107, "zpl_cpu_load_event", CPU "u16 cpu_load;")
        EVENT(0, 0x108, "zpl_die_temp_event", TEMPERATURES)
        PAIR(0, 0x109, 0x10A, "zpl_scope", CPU "u32 thread_id;" SCOPE_NAME "u64 cycles;")
        INSTRUMENTATION_EVENTS(2, CONTEXT("", 20),
                               "u32 num_records; struct {" TOTAL "} records[num_records];")
        EVENT(3, 1, "event_reboot", "u64 magic;"),
    [BUILTIN_INSTRUMENTATION_32] = INSTRUMENTATION(32),
    [BUILTIN_INSTRUMENTATION_20] = INSTRUMENTATION(20),
    [BUILTIN_INSTRUMENTATION_0] = INSTRUMENTATION(0),
};
/* clang-format on */

struct ctf_plan *builtin_compile(enum builtin which, struct error *error)
{
    return ctf_compile(texts[which], strlen(texts[which]), "built-in TSDL", error);
}
