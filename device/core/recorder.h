/* The recorder's state, and what its files and the ports share. */
#ifndef ANEMO_RECORDER_H
#define ANEMO_RECORDER_H

#include <anemo/anemo.h>
#include <anemo/descriptor.h>

/* The recorder stays out of function tracing even if it is compiled with the flag. */
#define ANEMO_LOCAL static ANEMO_UNTRACED

/* Keeps a variable's value from the compiler, where folding it into each use would do harm. */
#define ANEMO_HIDE(variable) __asm__("" : "+r"(variable))

#include <anemo_port.h> /* docs/porting.md */

#ifndef ANEMO_CPUS
#define ANEMO_CPUS 1
#endif

/* Bytes for each CPU. */
#ifndef ANEMO_RING_BYTES
#define ANEMO_RING_BYTES 4096
#endif

/* 40 bytes of each go to the header. */
#ifndef ANEMO_PACKET_BYTES
#define ANEMO_PACKET_BYTES 512
#endif

#ifdef ANEMO_IMAGE_START
#define ANEMO_IMAGE_SIZE ((uintptr_t)ANEMO_IMAGE_END - (uintptr_t)ANEMO_IMAGE_START)
#else
#define ANEMO_IMAGE_START NULL
#define ANEMO_IMAGE_END NULL
#define ANEMO_IMAGE_SIZE 0U
#endif

/* How many of enum anemo_place the port uses. */
#ifndef ANEMO_PLACES
#define ANEMO_PLACES 1
#endif

/* Whether the port runs the recorder in steps (steps.h), or leaves it to the application's polls.
 */
#ifdef ANEMO_PORT_WAKE
#define ANEMO_STEPS 1
#else
#define ANEMO_STEPS 0
#endif

/* For what another file calls only in steps. Without them it is inlined, which saves flash. */
#if ANEMO_STEPS
#define ANEMO_FOR_STEPS
#else
#define ANEMO_FOR_STEPS ANEMO_INLINE_
#endif

/* Whether the running interrupt is one that the lock does not keep out. */
#ifdef ANEMO_PORT_ABOVE_LOCK
#define ANEMO_HAS_ABOVE_LOCK 1
#else
#define ANEMO_HAS_ABOVE_LOCK 0
#define ANEMO_PORT_ABOVE_LOCK() false
#endif

/* How link/uart.h drives the UART that carries the trace, or 0 for another link. */
#define ANEMO_UART_BY_INTERRUPTS 1
#define ANEMO_UART_BY_DMA 2
#define ANEMO_UART_BY_POLLING 3
#ifndef ANEMO_UART
#define ANEMO_UART 0
#endif

/* The section of RAM that a reset does not clear, if the ring is to lie there: see kept.c. */
#ifdef ANEMO_KEPT_SECTION
#define ANEMO_KEEPS_RING 1
#define ANEMO_KEPT __attribute__((section(ANEMO_KEPT_SECTION)))
#else
#define ANEMO_KEEPS_RING 0
#define ANEMO_KEPT
#endif

#define ANEMO_PACKETS (ANEMO_RING_BYTES / ANEMO_PACKET_BYTES)

/* A weak reference takes nothing from a library, so what the firmware never calls is not linked. */
#ifdef __ELF__
#define ANEMO_IS_LINKED(function) (function != NULL)
#else
#define ANEMO_IS_LINKED(function) true
#endif

/* Detail gives way while fewer packets than these are free. */
#define ANEMO_ROOM_FOR_FUNCTIONS ((ANEMO_PACKETS + 2) / 4)
#define ANEMO_ROOM_BESIDE_FUNCTIONS ((ANEMO_ROOM_FOR_FUNCTIONS + 1) / 2)
#define ANEMO_ROOM_FOR_KERNEL_CALLS \
    (ANEMO_BUILT_(ANEMO_CLASS_FUNCTIONS) ? ANEMO_ROOM_BESIDE_FUNCTIONS : ANEMO_PACKETS / 2)
#define ANEMO_ROOM_FOR_DETAIL(has_functions) \
    ((has_functions) ? ANEMO_ROOM_BESIDE_FUNCTIONS : (ANEMO_PACKETS * 3 + 4) / 8)
#define ANEMO_ROOM_FOR_VALUES (ANEMO_PACKETS / 8)

#if ANEMO_PACKET_BYTES < 192 || ANEMO_PACKET_BYTES > ANEMO_MAX_PACKET_BYTES || \
    ANEMO_PACKET_BYTES % 8
#error "ANEMO_PACKET_BYTES must be a multiple of 8, from 192 to 4096"
#endif
#if ANEMO_PACKETS < 2 + (ANEMO_POLICY == ANEMO_POLICY_OVERWRITE) || ANEMO_PACKETS > 65535
#error "The ring must hold 2 to 65535 packets (3 or more to overwrite): change ANEMO_RING_BYTES"
#endif
#if ANEMO_FLUSH_MS < 1 || ANEMO_FLUSH_MS > 1000
#error "ANEMO_FLUSH_MS must be from 1 to 1000"
#endif
#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Anemo's recorder needs a little-endian target"
#endif

enum {
    ANEMO_RECORD_HEADER = 4,
    ANEMO_SHORT_RECORD = ANEMO_RECORD_HEADER + 8, /* the hot path always stores this much */
    ANEMO_PREAMBLE = 40, /* covers a stamp and the notes that anemo_make_room() adds */
    ANEMO_COVERED = 0,   /* as a ring's `entered_at`: a note has begun that time already */
    ANEMO_TEXT_ROOM = ANEMO_PACKET_BYTES - 120,
    ANEMO_MAX_TEXT = ANEMO_TEXT_ROOM < 160 ? ANEMO_TEXT_ROOM : 160 /* with its NUL */
};

/* Bits of a scope's `off`. */
enum {
    ANEMO_OFF_BY_NAME = 1,
    ANEMO_OFF_BY_CLASS = 2
};

/* Until a packet is sent, its CRC field links it into a list. */
struct anemo_packet {
    struct anemo_packet_header header;
    uint8_t records[ANEMO_PACKET_BYTES - sizeof(struct anemo_packet_header)];
};

struct anemo_ring {
    uint8_t *cursor;
    uintptr_t limit;  /* the hot path writes below this; 0 sends the next event the slow way */
    uint32_t stamped; /* the clock at the last full stamp */
    uint32_t events;
    uint8_t interrupt_depth, flags;
    uint8_t unstated_entries, place; /* see anemo_recorder_enter() */
    uint16_t sequence, free_count;
    struct anemo_packet *open, *oldest, *newest, *free;
    uint32_t dropped, shed, thread;
    uint32_t overhead[ANEMO_PLACES]; /* ticks not yet stated, by enum anemo_place */
    uint32_t entered_at;
#if ANEMO_POLICY == ANEMO_POLICY_BLOCK
    uint32_t stalled_at;
#endif
};

struct anemo_recorder {
    uint8_t status;
    uint8_t description_step;          /* 0 starts it again */
    bool drain_free, functions_paused; /* the drain is not free until the start is over */
    uint16_t unsent;                   /* bytes of `sending` */
    uint16_t edges;    /* ticks of a stay in the recorder that its two clock readings miss */
    uint64_t time;     /* the latest reading of the clock, extended */
    uint32_t clock_hz; /* 0 until the start */
    uint32_t image_sum;
    size_t (*write)(const void *bytes, size_t size);
    struct anemo_packet *sending;
    struct anemo_name *names, *last_name, *const *undescribed;
    uint32_t described_at;
    uint16_t described_events;
    uint16_t last_keys[3]; /* of scopes; of marks and counters; of models and operators */
    struct anemo_costs {
        uint16_t before, after;
    } costs[ANEMO_COST_NONE];
};

extern struct anemo_recorder anemo_recorder;
extern struct anemo_ring anemo_rings[ANEMO_CPUS];
extern struct anemo_packet anemo_packets[ANEMO_CPUS][ANEMO_PACKETS];
extern const struct anemo_descriptor anemo_descriptor;
extern volatile uint32_t anemo_wanted_classes;
extern volatile struct anemo_command anemo_request;

#define ANEMO_WITH_LOCK(statement)                   \
    do {                                             \
        anemo_lock_key held_key = anemo_port_lock(); \
        statement;                                   \
        anemo_port_unlock(held_key);                 \
    } while (0)

ANEMO_INLINE_ uint32_t anemo_read_clock(void)
{
    uint32_t now;
    ANEMO_WITH_LOCK(now = anemo_port_clock());
    return now;
}

#ifdef ANEMO_PORT_LOCK_NESTS
#define ANEMO_WITH_LOCK_IF_IT_NESTS ANEMO_WITH_LOCK
#else
#define ANEMO_WITH_LOCK_IF_IT_NESTS(statement) statement
#endif

/* For what is read without the lock. One CPU sees its own writes in order. */
#if ANEMO_CPUS > 1
#define ANEMO_READ(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define ANEMO_WRITE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#else
#define ANEMO_READ(variable) (variable)
#define ANEMO_WRITE(variable, value) ((variable) = (value))
#endif

struct anemo_word {
    uint32_t value;
} __attribute__((packed, may_alias));

#define ANEMO_WORD_AT(bytes) (((struct anemo_word *)(bytes))->value)

/* Writes a record's id and stamp, and one byte too many. */
ANEMO_INLINE_ void anemo_put_header(uint8_t *record, uint32_t kind, uint32_t now)
{
    record[0] = (uint8_t)kind;
    ANEMO_WORD_AT(record + 1) = now;
}

/* Where the ring outlasts a reset, no cursor may lie beyond a record that is half written. */
#define ANEMO_KEEP_ORDER()                       \
    do {                                         \
        if (ANEMO_KEEPS_RING)                    \
            __asm__ volatile("" : : : "memory"); \
    } while (0)

/* Takes in the record that ends there. */
ANEMO_INLINE_ void anemo_commit(struct anemo_ring *ring, uint8_t *end)
{
    ANEMO_KEEP_ORDER();
    ring->cursor = end;
    ring->events++;
}

/* Four bytes of the extended clock, from that one up. */
ANEMO_INLINE_ uint32_t anemo_time_from_byte(size_t byte)
{
    return ANEMO_WORD_AT((uint8_t *)&anemo_recorder.time + byte);
}

ANEMO_INLINE_ struct anemo_ring *anemo_this_ring(void)
{
    return &anemo_rings[ANEMO_CPUS > 1 ? anemo_port_cpu() : 0];
}

/* Half the range of a short stamp, so that the check may come a little before the stamp. */
ANEMO_INLINE_ bool anemo_stamp_is_stale(const struct anemo_ring *ring, uint32_t now)
{
    return now - ring->stamped >= 1U << (ANEMO_STAMP_BITS - 1);
}

/* It stays so when the clock comes round. */
ANEMO_INLINE_ void anemo_make_stamp_stale(struct anemo_ring *ring, uint32_t now)
{
    ring->stamped = now - (1U << ANEMO_STAMP_BITS);
}

ANEMO_INLINE_ bool anemo_fits(const struct anemo_ring *ring, size_t size)
{
    return ring->open && (size_t)((uint8_t *)(ring->open + 1) - ring->cursor) >= size;
}

ANEMO_INLINE_ void anemo_open_hot_path(struct anemo_ring *ring)
{
    ring->limit = (uintptr_t)(ring->open + 1) - ANEMO_SHORT_RECORD + 1;
}

ANEMO_INLINE_ uint32_t anemo_ticks_in_ms(uint32_t milliseconds) /* up to 1,000 */
{
    uint32_t hz = anemo_recorder.clock_hz;
    if (__builtin_constant_p(milliseconds) && milliseconds && 1000 % milliseconds == 0)
        return hz / (1000 / milliseconds);
    return hz / 1000 * milliseconds + hz % 1000 * milliseconds / 1000;
}

/* Whether an event must be left out, because the lock would not guard it. The stream says so. */
extern volatile uint8_t anemo_late_status; /* set without the lock, and taken by the next drain */

ANEMO_INLINE_ bool anemo_refuses_event(void)
{
    if (!ANEMO_PORT_ABOVE_LOCK())
        return false;
    anemo_late_status |= ANEMO_STATUS_UNSEEN_INTERRUPTS | ANEMO_STATUS_EVENTS_ABOVE_LOCK;
    return true;
}

ANEMO_INLINE_ uint32_t *anemo_current_overhead(struct anemo_ring *ring)
{
    return &ring->overhead[ANEMO_PLACES > 1 ? ring->place : 0];
}

ANEMO_INLINE_ void anemo_clear(void *bytes, size_t size)
{
    ANEMO_HIDE(bytes);
    while (size--) /* volatile, or it would need memset() */
        ((volatile uint8_t *)bytes)[size] = 0;
}

/* shedding.c */
extern bool anemo_is_over_budget;
extern uint16_t anemo_shedding_cost; /* of an event other than a function's */

ANEMO_UNTRACED void anemo_shed(enum anemo_rank rank);
ANEMO_UNTRACED void anemo_state_shed(struct anemo_ring *ring);

ANEMO_INLINE_ bool anemo_has_shed(const struct anemo_ring *ring)
{
    return ANEMO_BUILT_(~ANEMO_CLASS_SCOPES) && ring->shed;
}

/* What the application records itself gives way only to a full ring, never to the budget. Kernel
 * calls stay away while switches are summed, as each would have to say where it was made. */
ANEMO_INLINE_ bool anemo_gives_way(enum anemo_rank rank)
{
    unsigned room = rank == ANEMO_RANK_FUNCTIONS      ? ANEMO_ROOM_FOR_FUNCTIONS
                    : rank == ANEMO_RANK_KERNEL_CALLS ? ANEMO_ROOM_FOR_KERNEL_CALLS
                                                      : ANEMO_ROOM_FOR_VALUES;
    return (ANEMO_POLICY == ANEMO_POLICY_DROP &&
            ANEMO_READ(anemo_this_ring()->free_count) < room) ||
           (ANEMO_CPU_BUDGET && rank != ANEMO_RANK_VALUES && ANEMO_READ(anemo_is_over_budget)) ||
           (ANEMO_TOTALS && rank == ANEMO_RANK_KERNEL_CALLS && ANEMO_PEEK_(anemo_omits_wakes_));
}

/* ring.c. The caller holds the lock. */
ANEMO_UNTRACED void anemo_extend_clock(uint32_t now); /* into anemo_recorder.time */
ANEMO_UNTRACED bool anemo_make_room(uint32_t now, struct anemo_ring *ring, size_t size);
ANEMO_UNTRACED void anemo_open_packet(struct anemo_ring *ring, uint32_t now); /* if one is free */
ANEMO_UNTRACED void anemo_close_packet(struct anemo_ring *ring);
ANEMO_UNTRACED struct anemo_packet *anemo_pop_packet(struct anemo_packet **list);
ANEMO_UNTRACED void anemo_free_packet(struct anemo_ring *ring, struct anemo_packet *packet);
ANEMO_UNTRACED void anemo_state_own_time(struct anemo_ring *ring, uint32_t now);

/* A note is a record that bears the time at which the slow path began. */
ANEMO_UNTRACED void anemo_put_note(struct anemo_ring *ring, uint32_t kind, uint32_t first,
                                   uint32_t last_byte);

ANEMO_INLINE_ void anemo_begin_slow_path(struct anemo_ring *ring, uint32_t now)
{
    anemo_extend_clock(now);
#if ANEMO_POLICY == ANEMO_POLICY_BLOCK
    ring->stalled_at = now;
#endif
    (void)ring;
}

ANEMO_INLINE_ uint32_t anemo_slow_path_start(const struct anemo_ring *ring)
{
#if ANEMO_POLICY == ANEMO_POLICY_BLOCK
    return ring->stalled_at;
#else
    (void)ring;
    return (uint32_t)anemo_recorder.time;
#endif
}

/* emit.c */
#ifdef ANEMO_PORT_LOCK_NESTS
#define anemo_emit_locked anemo_emit_
#else
ANEMO_UNTRACED void anemo_emit_locked(uint32_t kind, uint32_t first, uint32_t second);
#endif

/* Records any fields, and a text if the event has one. Returns how much of that had room. */
#define ANEMO_EMIT_LONG(event, fields, text) \
    anemo_emit_long(ANEMO_KIND_(event), fields, anemo_text_if(ANEMO_TEXTS_##event, text), 0)

/* The first `known` bytes of the text are known to hold no NUL. */
ANEMO_UNTRACED size_t anemo_emit_long(uint32_t kind, const void *fields, const char *text,
                                      size_t known);

#define ANEMO_ADD_TEXT_(type, name) +(ANEMO_BYTES_##type == 0)
#define ANEMO_DEFINE_TEXTS_(id, name, cost, fields) ANEMO_TEXTS_##name = 0 fields,
enum {
    ANEMO_EVENTS(ANEMO_DEFINE_TEXTS_, ANEMO_ADD_TEXT_) ANEMO_TEXTS_END
};

ANEMO_INLINE_ const char *anemo_text_if(bool wanted, const char *text)
{
    return wanted && !text ? "" : text;
}

/* overhead.c. Time between these two is the recorder's. They write nothing unless an event comes
 * in between, so the drain cannot feed itself. */
ANEMO_UNTRACED void anemo_recorder_enter(enum anemo_place place);
ANEMO_UNTRACED void anemo_recorder_exit(void);

/* The same two from and until a given time, for a caller that holds the lock. */
ANEMO_INLINE_ void anemo_enter_locked(enum anemo_place place, uint32_t time)
{
    struct anemo_ring *ring = anemo_this_ring();
    if (ring->unstated_entries++ == 0) {
        ring->entered_at = time;
        if (ANEMO_PLACES > 1)
            ring->place = (uint8_t)place;
    }
    ring->limit = 0;
}

ANEMO_INLINE_ void anemo_exit_locked(uint32_t time)
{
    struct anemo_ring *ring = anemo_this_ring();
    if (!ring->unstated_entries)
        anemo_emit_locked(ANEMO_KIND_(recorder_exit), 0, 0);
    else if (--ring->unstated_entries == 0)
        *anemo_current_overhead(ring) += time - ring->entered_at;
}

/* Between the two, a note needs nothing around it, and reveals nothing. For a caller that holds the
 * lock, this gives the place of its fields, or NULL. */
ANEMO_UNTRACED uint8_t *anemo_room_for_note(size_t size);

/* Calls `work` between the two, or without them before the start, and returns its result. */
ANEMO_UNTRACED bool anemo_own_time(void *argument, bool (*work)(void *argument));

/* names.c */
ANEMO_UNTRACED void anemo_register(struct anemo_name *name);
ANEMO_UNTRACED void anemo_update_scope(struct anemo_name *name); /* leaves other names alone */

/* values.c: registers the name if it is new. */
ANEMO_UNTRACED uint32_t anemo_key_of(struct anemo_name *name);

/* inference.c: writes the `model` record, the `arena` record, or both. */
enum {
    ANEMO_MODEL_FACTS = 1,
    ANEMO_MODEL_ARENA = 2,
    ANEMO_MODEL_WHOLE = 3
};

ANEMO_UNTRACED void anemo_describe_model(struct anemo_name *model_name, unsigned parts);

/* describe.c */
ANEMO_UNTRACED void anemo_emit_info(void);
ANEMO_UNTRACED bool anemo_describe_next(void); /* false when all has been said */
ANEMO_UNTRACED bool anemo_is_described(void);
ANEMO_UNTRACED void anemo_put_off_description(void); /* until anemo_describe(), or its next turn */

/* control.c. Both bring the recorded classes in line with the wanted ones; the first leaves the
 * accounting of its time to the caller, and returns whether any changed. */
ANEMO_UNTRACED bool anemo_settle_classes(void);
ANEMO_UNTRACED void anemo_apply_classes(void);

/* poll.c: a poll that leaves the accounting of its time to the caller. */
ANEMO_UNTRACED bool anemo_service(bool flush);

/* A flush that sends what is recorded before it describes anything. A crash may have overwritten
 * the names, and following those could fault again. */
ANEMO_UNTRACED void anemo_flush_after_crash(void);

/* crc.c */
extern const uint32_t anemo_crc_of_nibble[16];

/* Between the two inversions. */
ANEMO_INLINE_ uint32_t anemo_crc_byte(uint32_t crc, uint8_t byte)
{
    crc ^= byte;
    crc = crc >> 4 ^ anemo_crc_of_nibble[crc & 15];
    return crc >> 4 ^ anemo_crc_of_nibble[crc & 15];
}

ANEMO_UNTRACED uint32_t anemo_crc(uint32_t crc, const void *bytes, size_t size);

/* calibrate.c: leaves the rings in disorder. */
ANEMO_UNTRACED void anemo_calibrate(const struct anemo_setup *setup);

/* crash.c: records a fatal error, at the cost of older events if need be. `fault` may be NULL. */
ANEMO_UNTRACED void anemo_record_crash(uint32_t reason, enum anemo_system system,
                                       const struct anemo_fault *fault);

/* The same for a handler of faults, which also sends it, even if that cuts into a drain. With no
 * link it freezes the ring. Recording goes on if the handler returns. */
ANEMO_UNTRACED void anemo_send_crash(uint32_t reason, enum anemo_system system,
                                     const struct anemo_fault *fault);

/* command.c */
ANEMO_UNTRACED bool anemo_take_request(void); /* returns whether there was one */
ANEMO_UNTRACED bool anemo_execute(uint32_t command, uint32_t key, uint32_t value);

/* functions.c */
extern struct anemo_function_window {
    uintptr_t trigger, stopper;
    uint32_t stoppers_open;
} anemo_function_window;

ANEMO_UNTRACED void __cyg_profile_func_enter(void *function, void *call_site);
ANEMO_UNTRACED void __cyg_profile_func_exit(void *function, void *call_site);

#endif
