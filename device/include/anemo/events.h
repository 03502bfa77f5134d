/* Version 2 of the wire format, as tables. The recorder, its text output, the TSDL and the host's
 * decoder all expand these; docs/wire-format.md explains them. Ids and layouts never change. */
#ifndef ANEMO_EVENTS_H
#define ANEMO_EVENTS_H

#include <stdint.h>

#define ANEMO_PACKET_MAGIC 0xC1FC1FC1U
#define ANEMO_FORMAT_VERSION 2
#define ANEMO_MAX_PACKET_BYTES 4096
#define ANEMO_STAMP_BITS 24
#define ANEMO_COST_SCALE 16 /* costs are in sixteenths of a tick */

struct anemo_packet_header {
    uint32_t magic;
    uint8_t version;
    uint8_t cpu;
    uint16_t size_bits; /* header included */
    uint64_t start_time;
    uint32_t clock_hz;
    uint16_t sequence;
    uint8_t interrupt_depth;
    uint8_t flags;
    uint32_t events_before; /* records in this CPU's earlier packets */
    uint32_t dropped;       /* events dropped on this CPU before this packet */
    uint32_t thread;
    uint32_t crc; /* of the whole packet but these four bytes */
};

#define ANEMO_PACKET_AFTER_GAP 1U /* events of any kind were dropped just before it */
#define ANEMO_PACKET_FROM_HOST 2U /* a debugger wrote it, so its records took no time */
#define ANEMO_PACKET_KEPT 4U      /* it outlasted a reset, and may have been sent before that too */

/* On a UART a packet travels in an envelope: START, then all but its magic and CRC, then its CRC.
 * Console text may come between any two bytes, after TEXT and until RESUME. In both, a byte that
 * is one of these four is sent as ESCAPE and then itself with ANEMO_ESCAPE_FLIP flipped. */
enum anemo_envelope {
    ANEMO_ENVELOPE_START = 0xF8, /* no UTF-8 text holds any of them */
    ANEMO_ENVELOPE_TEXT,
    ANEMO_ENVELOPE_RESUME,
    ANEMO_ENVELOPE_ESCAPE
};

/* Whether a byte of a packet or of text is one of those four. */
#define ANEMO_NEEDS_ESCAPE(byte) (((byte) & ~3U) == ANEMO_ENVELOPE_START)
#define ANEMO_ESCAPE_FLIP 0x20U

/* The `check` of a `console_line`: from 0, over the line's bytes, its line feed included. */
#define ANEMO_LINE_CHECK(check, byte) ((uint16_t)((check)*31U + (byte)))

/* A new record's id tells its size, so a reader can skip one that it does not know. Ids below 64
 * are closed. One of the next 64 starts its fields with a `u8` that counts the bytes after it. Id
 * 135 is the host's, for a record of the text form whose name it does not know. */
#define ANEMO_FIRST_SIZED_ID 64
#define ANEMO_FIRST_FIXED_ID 128

/* The bytes of fields in a record whose id is ANEMO_FIRST_FIXED_ID or above. */
#define ANEMO_FIXED_PAYLOAD(id) (((id)-ANEMO_FIRST_FIXED_ID) / 8)

/* EVENT(id, name, cost, fields), where each field is FIELD(type, name). A `text` ends in a NUL,
 * and `bytes` are as many as the field `size` says. Both come last. */
/* clang-format off */
#define ANEMO_EVENTS(EVENT, FIELD) \
    EVENT(1, stamp, NONE, ) \
    EVENT(2, pause, NONE, ) \
    EVENT(3, shed, NONE, FIELD(u32, count)) \
    EVENT(4, overhead, NONE, FIELD(u32, ticks) FIELD(u8, place)) \
    EVENT(5, recorder_enter, NONE, FIELD(u8, place)) \
    EVENT(6, recorder_exit, PLAIN, ) \
    EVENT(7, info, LONG, FIELD(x32, classes) FIELD(u8, policy) FIELD(u8, status) FIELD(u8, cpus)) \
    EVENT(8, firmware, LONG, FIELD(x64, code_anchor) FIELD(x64, data_anchor) \
          FIELD(x64, image_start) FIELD(u32, image_size) FIELD(x32, image_sum)) \
    EVENT(9, cost, LONG, FIELD(u16, before) FIELD(u16, after) FIELD(u8, kind)) \
    EVENT(10, name, LONG, FIELD(u32, key) FIELD(u8, kind) FIELD(text, text)) \
    EVENT(11, command, PLAIN, FIELD(u8, command) FIELD(u8, accepted)) \
    EVENT(12, fatal, PLAIN, FIELD(u32, reason)) \
    EVENT(16, scope_begin, SCOPE_BEGIN, FIELD(u8, scope)) \
    EVENT(17, scope_end, SCOPE_END, FIELD(u8, scope)) \
    EVENT(18, scope_begin_wide, SCOPE_BEGIN, FIELD(u16, scope)) \
    EVENT(19, scope_end_wide, SCOPE_END, FIELD(u16, scope)) \
    EVENT(20, function_enter, FUNCTION_ENTER, FIELD(x32, address)) \
    EVENT(21, function_exit, FUNCTION_EXIT, FIELD(x32, address)) \
    EVENT(22, function_total, LONG, FIELD(u64, cpu) FIELD(u64, self) FIELD(x32, address) \
          FIELD(u32, calls)) \
    EVENT(24, mark, VALUE, FIELD(i32, value) FIELD(u16, mark)) \
    EVENT(25, counter, VALUE, FIELD(i32, value) FIELD(u16, counter)) \
    EVENT(26, counter_real, VALUE, FIELD(f32, value) FIELD(u16, counter)) \
    EVENT(27, named_event, LONG, FIELD(u32, arg0) FIELD(u32, arg1) FIELD(text, name)) \
    EVENT(28, log, LONG, FIELD(text, text)) \
    EVENT(29, console, LONG, FIELD(text, text)) \
    EVENT(32, interrupt_enter, INTERRUPT_ENTER, FIELD(i16, number)) \
    EVENT(33, interrupt_exit, INTERRUPT_EXIT, ) \
    EVENT(34, thread_switch, SWITCH, FIELD(x32, thread) FIELD(u8, reason)) \
    EVENT(35, thread_ready, PLAIN, FIELD(x32, thread)) \
    EVENT(36, thread_priority, PLAIN, FIELD(x32, thread) FIELD(i16, priority)) \
    EVENT(37, thread_stop, PLAIN, FIELD(x32, thread) FIELD(u8, reason)) \
    EVENT(40, kernel_call, PLAIN, FIELD(x32, object) FIELD(u8, operation)) \
    EVENT(41, kernel_value, PLAIN, FIELD(x32, object) FIELD(u8, operation) FIELD(i24, value)) \
    EVENT(42, kernel_wait, PLAIN, FIELD(x32, object) FIELD(u8, operation)) \
    EVENT(43, kernel_begin, PLAIN, FIELD(x32, object) FIELD(u8, operation)) \
    EVENT(44, kernel_end, PLAIN, FIELD(x32, object) FIELD(u8, operation)) \
    EVENT(48, inference_begin, VALUE, FIELD(u16, model)) \
    EVENT(49, inference_end, VALUE, FIELD(u16, model)) \
    EVENT(50, layer_begin, LAYER_BEGIN, FIELD(u8, model) FIELD(u8, subgraph) FIELD(u8, index) \
          FIELD(u8, op)) \
    EVENT(51, layer_begin_wide, LAYER_BEGIN, FIELD(u16, model) FIELD(u16, subgraph) \
          FIELD(u16, index) FIELD(u16, op)) \
    EVENT(52, layer_begin_named, LONG, FIELD(u32, index) FIELD(u16, model) FIELD(u16, subgraph) \
          FIELD(text, op)) \
    EVENT(53, layer_end, LAYER_END, ) \
    EVENT(54, model, LONG, FIELD(x64, address) FIELD(x32, fingerprint) FIELD(u32, arena_size) \
          FIELD(u32, arena_persistent) FIELD(u32, arena_scratch) FIELD(u32, arena_minimum) \
          FIELD(u16, model) FIELD(u8, runtime)) \
    EVENT(56, memory, LONG, FIELD(x32, address) FIELD(u32, size) FIELD(u32, used) \
          FIELD(u32, peak) FIELD(x32, thread) FIELD(u8, kind)) \
    EVENT(57, cpu_load, PLAIN, FIELD(u16, permille) FIELD(u8, cpu)) \
    EVENT(58, temperature, PLAIN, FIELD(i32, millidegrees) FIELD(u8, sensor)) \
    EVENT(64, total, NONE, FIELD(u8, size) FIELD(u8, kind) FIELD(u8, in_recorder) FIELD(x32, key) \
          FIELD(u32, count) FIELD(u32, ticks) FIELD(u32, longest)) \
    EVENT(65, sample, NONE, FIELD(u8, size) FIELD(bytes, bits)) \
    EVENT(68, layout, LONG, FIELD(u8, size) FIELD(bytes, numbers)) \
    EVENT(80, allocation, LONG, FIELD(u8, size) FIELD(i24, frees) FIELD(x32, block) \
          FIELD(x32, caller) FIELD(x32, pool) FIELD(u32, asked) FIELD(u8, kind)) \
    EVENT(138, wait_timeout, PLAIN, FIELD(u8, is_limited)) \
    EVENT(142, handler_end, PLAIN, FIELD(u8, kind)) \
    EVENT(144, console_line, PLAIN, FIELD(u16, check)) \
    EVENT(160, thread_birth, PLAIN, FIELD(x32, thread)) \
    EVENT(161, inference_failed, VALUE, FIELD(u16, model) FIELD(i16, status)) \
    EVENT(162, processor, LONG, FIELD(u32, hz)) \
    EVENT(163, taken, NONE, FIELD(u32, ticks)) \
    EVENT(164, summed_switch, NONE, FIELD(u32, taken)) \
    EVENT(166, sync, PLAIN, FIELD(u32, number)) \
    EVENT(167, deadline, PLAIN, FIELD(u32, microseconds)) \
    EVENT(168, thread_role, PLAIN, FIELD(x32, thread) FIELD(u8, role)) \
    EVENT(169, left_out, NONE, FIELD(u32, count) FIELD(u8, ranks)) \
    EVENT(170, summing, NONE, FIELD(u32, overhead) FIELD(u8, state)) \
    EVENT(171, reset, PLAIN, FIELD(x32, thread) FIELD(u8, cause)) \
    EVENT(174, lockouts_watched, PLAIN, FIELD(u32, microseconds) FIELD(u8, with_interrupts)) \
    EVENT(175, handler_begin, PLAIN, FIELD(x32, address) FIELD(u8, kind)) \
    EVENT(176, stack_word, PLAIN, FIELD(x32, address) FIELD(u16, offset)) \
    EVENT(180, flow_begin, PLAIN, FIELD(u32, id) FIELD(u16, mark)) \
    EVENT(181, flow_step, PLAIN, FIELD(u32, id) FIELD(u16, mark)) \
    EVENT(182, flow_end, PLAIN, FIELD(u32, id) FIELD(u16, mark)) \
    EVENT(183, flow_deadline, PLAIN, FIELD(u32, microseconds) FIELD(u16, mark)) \
    EVENT(192, thread_reveal, NONE, FIELD(x32, thread) FIELD(u32, ticks)) \
    EVENT(193, long_work, PLAIN, FIELD(x32, address) FIELD(u32, ticks)) \
    EVENT(194, sync_counter, PLAIN, FIELD(u64, count)) \
    EVENT(195, sync_clock, PLAIN, FIELD(u64, count)) \
    EVENT(196, release, PLAIN, FIELD(x32, block) FIELD(u8, kind) FIELD(i24, frees)) \
    EVENT(197, long_timer, PLAIN, FIELD(x32, address) FIELD(u32, ticks)) \
    EVENT(198, interrupts_locked, PLAIN, FIELD(x32, address) FIELD(u32, ticks)) \
    EVENT(199, scheduler_locked, PLAIN, FIELD(x32, address) FIELD(u32, ticks)) \
    EVENT(200, fault, LONG, FIELD(x32, pc) FIELD(x32, link) FIELD(u8, system)) \
    EVENT(208, interrupt_reveal, NONE, FIELD(u32, wall) FIELD(u32, ticks) FIELD(i16, number)) \
    EVENT(224, arena, LONG, FIELD(x64, address) FIELD(u16, model) FIELD(i16, status))
/* clang-format on */

/* The bytes that each type of field takes; the last two add their length. */
enum {
    ANEMO_BYTES_u8 = 1,
    ANEMO_BYTES_u16 = 2,
    ANEMO_BYTES_i16 = 2,
    ANEMO_BYTES_i24 = 3,
    ANEMO_BYTES_u32 = 4,
    ANEMO_BYTES_i32 = 4,
    ANEMO_BYTES_x32 = 4,
    ANEMO_BYTES_f32 = 4,
    ANEMO_BYTES_u64 = 8,
    ANEMO_BYTES_x64 = 8,
    ANEMO_BYTES_text = 0,
    ANEMO_BYTES_bytes = 0
};

/* ANEMO_ID_x is an event's id, and ANEMO_PAYLOAD_x the size of its fields. */
#define ANEMO_ADD_BYTES_(type, name) +ANEMO_BYTES_##type
#define ANEMO_DEFINE_ID_(id, name, cost, fields) \
    ANEMO_ID_##name = (id), ANEMO_PAYLOAD_##name = 0 fields,
enum {
    ANEMO_EVENTS(ANEMO_DEFINE_ID_, ANEMO_ADD_BYTES_) ANEMO_ID_LIMIT = 256
};

enum anemo_cost {
    ANEMO_COST_PLAIN,
    ANEMO_COST_LONG,
    ANEMO_COST_VALUE,
    ANEMO_COST_SCOPE_BEGIN,
    ANEMO_COST_SCOPE_END,
    ANEMO_COST_FUNCTION_ENTER,
    ANEMO_COST_FUNCTION_EXIT,
    ANEMO_COST_LAYER_BEGIN,
    ANEMO_COST_LAYER_END,
    ANEMO_COST_INTERRUPT_ENTER,
    ANEMO_COST_INTERRUPT_EXIT,
    ANEMO_COST_SWITCH,
    ANEMO_COST_SHED,           /* of one function event that is shed, all in `before` */
    ANEMO_COST_OUTSIDE_HOOKS,  /* of an interrupt, before its first hook and after its last */
    ANEMO_COST_OUTSIDE_SWITCH, /* of the exception that switches threads, either side of its hook */
    ANEMO_COST_NONE            /* also the number of the others */
};

enum anemo_class {
    ANEMO_CLASS_SCOPES = 1 << 0,
    ANEMO_CLASS_FUNCTIONS = 1 << 1,
    ANEMO_CLASS_VALUES = 1 << 2, /* marks, named events and counters */
    ANEMO_CLASS_LOG = 1 << 3,
    ANEMO_CLASS_INTERRUPTS = 1 << 4,
    ANEMO_CLASS_THREADS = 1 << 5,
    ANEMO_CLASS_INFERENCES = 1 << 6,
    ANEMO_CLASS_LAYERS = 1 << 7,
    ANEMO_CLASS_MEMORY = 1 << 8,
    ANEMO_CLASS_CPU_LOAD = 1 << 9,
    ANEMO_CLASS_SENSORS = 1 << 10,
    ANEMO_CLASS_SYNC = 1 << 11,   /* semaphores, mutexes, condition variables, events */
    ANEMO_CLASS_QUEUES = 1 << 12, /* queues, message queues, pipes, stacks, mailboxes */
    ANEMO_CLASS_WORK = 1 << 13,   /* work items and timers */
    ANEMO_CLASS_HEAPS = 1 << 14,  /* each allocation from a heap or slab */
    ANEMO_CLASS_SYSCALLS = 1 << 15,
    ANEMO_CLASS_POWER = 1 << 16,
    ANEMO_CLASS_SAMPLES = 1 << 17,  /* of the call stack */
    ANEMO_CLASS_HANDLERS = 1 << 18, /* each run of a work item or a timer's callback */
    ANEMO_CLASS_LOCKOUTS = 1 << 19, /* long stretches with interrupts or the scheduler locked */
    ANEMO_CLASS_ALL = (1 << 20) - 1
};

/* CLASS(NAME, name): each class, and what commands call it. */
/* clang-format off */
#define ANEMO_CLASS_NAMES(CLASS) \
    CLASS(SCOPES, scopes) CLASS(FUNCTIONS, functions) CLASS(VALUES, values) CLASS(LOG, log) \
    CLASS(INTERRUPTS, interrupts) CLASS(THREADS, threads) CLASS(INFERENCES, inferences) \
    CLASS(LAYERS, layers) CLASS(MEMORY, memory) CLASS(CPU_LOAD, cpu_load) \
    CLASS(SENSORS, sensors) CLASS(SYNC, sync) CLASS(QUEUES, queues) CLASS(WORK, work) \
    CLASS(HEAPS, heaps) CLASS(SYSCALLS, syscalls) CLASS(POWER, power) CLASS(SAMPLES, samples) \
    CLASS(HANDLERS, handlers) CLASS(LOCKOUTS, lockouts)
/* clang-format on */

/* Every tier keeps threads and interrupts, which true cpu time needs. None touches functions or
 * samples. */
enum anemo_tier {
    ANEMO_TIER_MINIMAL =
        ANEMO_CLASS_THREADS | ANEMO_CLASS_INTERRUPTS | ANEMO_CLASS_INFERENCES | ANEMO_CLASS_MEMORY,
    ANEMO_TIER_LAYERS = ANEMO_TIER_MINIMAL | ANEMO_CLASS_LAYERS | ANEMO_CLASS_SCOPES |
                        ANEMO_CLASS_VALUES | ANEMO_CLASS_LOG | ANEMO_CLASS_CPU_LOAD |
                        ANEMO_CLASS_SENSORS | ANEMO_CLASS_HANDLERS | ANEMO_CLASS_LOCKOUTS,
    ANEMO_TIER_FULL = ANEMO_CLASS_ALL & ~(ANEMO_CLASS_FUNCTIONS | ANEMO_CLASS_SAMPLES)
};

/* What happens when the ring is full. Macros, so that the preprocessor can compare them. */
#define ANEMO_POLICY_DROP 0
#define ANEMO_POLICY_OVERWRITE 1
#define ANEMO_POLICY_BLOCK 2

enum anemo_status {
    ANEMO_STATUS_DEAD_CLOCK = 1,
    ANEMO_STATUS_FROZEN = 2,
    ANEMO_STATUS_UNSEEN_PREEMPTION = 4,
    ANEMO_STATUS_UNSEEN_INTERRUPTS = 8,      /* some have no hook, or run above the lock */
    ANEMO_STATUS_UNNUMBERED_INTERRUPTS = 16, /* all are recorded as number 0 */
    ANEMO_STATUS_CLOCK_DISTURBED = 32,       /* something stopped or set it, and it was put right */
    ANEMO_STATUS_EVENTS_ABOVE_LOCK = 64,     /* such an interrupt's own events were left out */
    ANEMO_STATUS_NEGATED_PRIORITIES = 128    /* the kernel counts higher as more urgent */
};

/* Bits of a `summing` record's state. With neither cause, only muted interrupts are summed. */
enum anemo_summing {
    ANEMO_SUMMING_LINK = 1,
    ANEMO_SUMMING_BUDGET = 2,
    ANEMO_SUMMING_SWITCHES = 4, /* they are summed from now on */
    ANEMO_SUMMING_SETTLED = 8   /* a period ends, and all its totals have been stated */
};

/* The events that may be left out, in the order in which they give way. */
enum anemo_rank {
    ANEMO_RANK_FUNCTIONS = 1,
    ANEMO_RANK_KERNEL_CALLS = 2,
    ANEMO_RANK_VALUES = 4
};

/* The first bits of a `sample`. */
enum anemo_sample_flag {
    ANEMO_SAMPLE_IN_HANDLER = 1,
    ANEMO_SAMPLE_IS_CUT = 2, /* the stack goes on beyond what was searched */
    ANEMO_SAMPLE_HAS_LINK = 4,
    ANEMO_SAMPLE_HAS_THREAD = 8,  /* which the stream does not show, as switches are summed */
    ANEMO_SAMPLE_HAS_ENTERED = 16 /* the latest `recorder_enter` is its own */
};

#define ANEMO_SAMPLE_FLAG_BITS 5
#define ANEMO_SAMPLE_WORDS 32 /* the most of one stack */

/* The rest are numbers. Two bits choose one of these bytes, from the lowest: how many bits follow.
 */
#define ANEMO_SAMPLE_NARROW 0x0C070401U
#define ANEMO_SAMPLE_WIDE 0x20120D08U

/* Whose numbers the reason of a `fatal` record is in. */
enum anemo_system {
    ANEMO_SYSTEM_OWN,
    ANEMO_SYSTEM_ZEPHYR,
    ANEMO_SYSTEM_ZEPHYR_ARM,
    ANEMO_SYSTEM_CORTEX_M, /* the fault status register, CFSR */
    ANEMO_SYSTEM_CHECKS    /* enum anemo_check */
};

/* A check of the kernel's or the application's that has failed. */
enum anemo_check {
    ANEMO_CHECK_ASSERTION,
    ANEMO_CHECK_STACK,
    ANEMO_CHECK_CANARY
};

/* Why the boot before this one ended. */
enum anemo_reset {
    ANEMO_RESET_UNKNOWN,
    ANEMO_RESET_WATCHDOG,
    ANEMO_RESET_LOCKUP,
    ANEMO_RESET_BROWNOUT,
    ANEMO_RESET_SOFTWARE, /* the application asked for it */
    ANEMO_RESET_OUTSIDE   /* a button, a debugger or the power did */
};

enum anemo_role {
    ANEMO_ROLE_APPLICATION,
    ANEMO_ROLE_IDLE,
    ANEMO_ROLE_RECORDER
};

enum anemo_name_kind {
    ANEMO_NAME_SCOPE,
    ANEMO_NAME_MARK,
    ANEMO_NAME_COUNTER,
    ANEMO_NAME_MODEL,
    ANEMO_NAME_OPERATOR,
    ANEMO_NAME_THREAD,
    ANEMO_NAME_INTERRUPT,
    ANEMO_NAME_OBJECT,
    ANEMO_NAME_NUMBER /* a system call or a power state */
};

/* The key of an ANEMO_NAME_NUMBER. */
#define ANEMO_NUMBER_KEY(operation, number) ((uint32_t)(number) << 8 | (operation))

/* Why the thread that ran until a switch stopped. */
enum anemo_switch_reason {
    ANEMO_SWITCH_UNKNOWN,
    ANEMO_SWITCH_PREEMPTED,
    ANEMO_SWITCH_BLOCKED,
    ANEMO_SWITCH_ASLEEP,
    ANEMO_SWITCH_SUSPENDED,
    ANEMO_SWITCH_EXITED
};

enum anemo_handler {
    ANEMO_HANDLER_WORK,
    ANEMO_HANDLER_TIMER
};

enum anemo_place {
    ANEMO_PLACE_INLINE, /* in the running thread, or in an interrupt of the transport */
    ANEMO_PLACE_THREAD  /* in the recorder's own thread */
};

enum anemo_runtime {
    ANEMO_RUNTIME_OTHER,
    ANEMO_RUNTIME_TFLM,
    ANEMO_RUNTIME_TVM,
    ANEMO_RUNTIME_EXECUTORCH
};

/* The entries of a `layout`. The kind is in the low bits of an entry's first number. */
enum anemo_entry_kind {
    ANEMO_ENTRY_TENSOR,
    ANEMO_ENTRY_SCRATCH,       /* by its operator */
    ANEMO_ENTRY_OTHER_SCRATCH, /* one whose operator and size had no room on the target */
    ANEMO_ENTRY_PERSISTENT     /* by enum anemo_persistent */
};

#define ANEMO_ENTRY_KIND_BITS 2

/* What the persistent part of an arena holds. */
enum anemo_persistent {
    ANEMO_PERSISTENT_ALLOCATOR,
    ANEMO_PERSISTENT_EARLIER_MODELS, /* with the allocator that they share */
    ANEMO_PERSISTENT_TENSOR_RECORDS,
    ANEMO_PERSISTENT_OPERATOR_RECORDS,
    ANEMO_PERSISTENT_OPERATOR_DATA,
    ANEMO_PERSISTENT_VARIABLES,
    ANEMO_PERSISTENT_PARTS
};

enum anemo_memory_kind {
    ANEMO_MEMORY_STACK,
    ANEMO_MEMORY_HEAP,
    ANEMO_MEMORY_K_HEAP,
    ANEMO_MEMORY_SLAB,
    ANEMO_MEMORY_INTERRUPT_STACK /* its `thread` is the CPU's number */
};

/* OPERATION(id, name): the `operation` of the kernel events. */
/* clang-format off */
#define ANEMO_KERNEL_OPERATIONS(OPERATION) \
    OPERATION(1, semaphore_give) OPERATION(2, semaphore_take) OPERATION(3, semaphore_reset) \
    OPERATION(4, mutex_lock) OPERATION(5, mutex_unlock) \
    OPERATION(6, condvar_signal) OPERATION(7, condvar_broadcast) OPERATION(8, condvar_wait) \
    OPERATION(9, event_post) OPERATION(10, event_wait) \
    OPERATION(11, poll) OPERATION(12, poll_signal) OPERATION(13, thread_join) \
    OPERATION(14, notify) OPERATION(15, notify_wait) \
    OPERATION(16, queue_put) OPERATION(17, queue_get) \
    OPERATION(18, msgq_put) OPERATION(19, msgq_get) OPERATION(20, msgq_purge) \
    OPERATION(21, pipe_write) OPERATION(22, pipe_read) \
    OPERATION(23, stack_push) OPERATION(24, stack_pop) \
    OPERATION(25, mbox_put) OPERATION(26, mbox_get) \
    OPERATION(27, queue_peek) OPERATION(28, stream_write) OPERATION(29, stream_read) \
    OPERATION(32, work_submit) OPERATION(33, work_schedule) OPERATION(34, work_cancel) \
    OPERATION(35, work_flush) \
    OPERATION(36, timer_start) OPERATION(37, timer_stop) OPERATION(38, timer_wait) \
    OPERATION(39, timer_expiry) \
    OPERATION(48, heap_alloc) OPERATION(49, heap_free) \
    OPERATION(50, slab_alloc) OPERATION(51, slab_free) \
    OPERATION(56, syscall) OPERATION(57, power_state)
/* clang-format on */

#define ANEMO_DEFINE_OPERATION_(id, name) ANEMO_OPERATION_##name = (id),
enum {
    ANEMO_KERNEL_OPERATIONS(ANEMO_DEFINE_OPERATION_) ANEMO_OPERATION_LIMIT = 256
};

/* From the host to the target. No UTF-8 text holds the magic's first byte. */
#define ANEMO_COMMAND_MAGIC 0xAEC1U
#define ANEMO_COMMAND_VERSION 1

struct anemo_command {
    uint16_t magic;
    uint8_t version;
    uint8_t command;
    uint32_t key;
    uint32_t value;
    uint32_t crc; /* of the twelve bytes before it */
};

enum anemo_command_id {
    ANEMO_COMMAND_DESCRIBE = 1, /* send the names and costs again */
    ANEMO_COMMAND_CLASSES,      /* the classes in mask `key` take their bit from `value` */
    ANEMO_COMMAND_SCOPE,        /* key: the CRC of a scope's name; value: on or off */
    ANEMO_COMMAND_TRIGGER,      /* value: a function's address, or 0 for none */
    ANEMO_COMMAND_STOPPER,
    ANEMO_COMMAND_DEPTH,    /* value: the deepest call to record, or 0 for no limit */
    ANEMO_COMMAND_INTERVAL, /* key: a sampler's class; value: milliseconds */
    ANEMO_COMMAND_FREEZE,   /* value: 1 stops recording, 0 resumes */
    ANEMO_COMMAND_MUTE      /* key: an interrupt's number; value: 1 sums it, 0 no longer */
};

#endif
