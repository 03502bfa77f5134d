/* The pump. Nothing in it waits for more than a byte, unless it is told that no callback can come.
 */
#include "uart.h"

#if ANEMO_UART

#include "../core/levels.h"

#define BY_INTERRUPTS (ANEMO_UART == ANEMO_UART_BY_INTERRUPTS)
#define BY_DMA (ANEMO_UART == ANEMO_UART_BY_DMA)
#define HAS_MARKERS (ANEMO_UART_SHARED && !ANEMO_TEXT)

enum {
    FILLS_UNDER_LOCK = 4,
    PUTS_UNDER_LOCK = 8,
    INSTANT_STREAK = 80,
    MAX_LOOPS = 2, /* callbacks in one enable call */
    SILENCE_MS = 50,
    REFILL_MS = 1,    /* for a driver that had to be disabled with its FIFO full */
    PATIENCE_MS = 100 /* of a thread that prints, for a callback */
};

struct anemo_uart_queues anemo_uart_queues;

static struct {
    uint8_t channel;       /* the last marker sent; without markers, the last byte of the trace */
    uint8_t pollers;       /* callers that are putting bytes themselves */
    uint8_t enabling;      /* from 1 inside anemo_uart_enable(), counting its callbacks */
    bool enabled;          /* a callback will come */
    bool is_instant;       /* the UART is an emulator's */
    uint8_t streak;        /* bytes that it took one at a time... */
    uint32_t streak_began; /* ...since then */
    bool has_moved;        /* the driver has taken bytes since the last step */
    bool is_silent;        /* it has been found ready, and had not said so */
    bool has_grown;        /* the queue, in this step */
    bool hungry;           /* a step should come once the queue has room */
    bool in_line;          /* a thread is printing, and the trace keeps out of its way... */
    bool printed;          /* ...as long as there is more of that between two steps */
    bool watched;          /* a step will come in any case */
    uint32_t free_at;      /* when the last byte that was put, or the transfer, is through; by
                            * interrupts,      when the driver was last seen to work */
} pump = {.channel = ANEMO_TEXT ? '\n' : 0};

struct run {
    const uint8_t *bytes;
    size_t size;
    volatile uint8_t *out; /* NULL for a marker */
};

ANEMO_INLINE_ struct run run_of(const uint8_t *queue, size_t capacity, uint8_t in,
                                volatile uint8_t *out)
{
    size_t at = *out % capacity;
    size_t size = (uint8_t)(in - *out);
    size = size < capacity - at ? size : capacity - at;
    return (struct run){queue + at, size < ANEMO_UART_RUN ? size : ANEMO_UART_RUN, out};
}

ANEMO_INLINE_ bool has_text(void)
{
#if ANEMO_UART_SHARED
    return anemo_uart_queues.text_in != anemo_uart_queues.text_out;
#else
    return false;
#endif
}

/* What `write` was given and the queue has had no room for. It stays in place until it is taken. */
static struct {
    const uint8_t *next;
    size_t left;
} offer;

/* The caller holds the lock. The pump fetches the rest of a line of the text form itself, so that
 * whoever prints can see that line out first. */
ANEMO_INLINE_ void take_offer(void)
{
    struct anemo_uart_queues *queues = &anemo_uart_queues;
    for (size_t most = ANEMO_UART_QUEUE / 2; most && offer.left && anemo_uart_room(); most--) {
        queues->trace[queues->trace_in++ % ANEMO_UART_QUEUE] = *offer.next++;
        offer.left--;
    }
}

/* The caller holds the lock. Text goes first, but for that it would cut a line of the text form. */
ANEMO_LOCAL void find_run(struct run *run)
{
    struct anemo_uart_queues *queues = &anemo_uart_queues;
    if (ANEMO_TEXT && anemo_uart_room() == ANEMO_UART_QUEUE)
        take_offer();
    *run =
        run_of(queues->trace, ANEMO_UART_QUEUE, ANEMO_READ(queues->trace_in), &queues->trace_out);
#if ANEMO_UART_SHARED
    static const uint8_t markers[] = {ANEMO_ENVELOPE_RESUME, ANEMO_ENVELOPE_TEXT};
    bool may_cut = !ANEMO_TEXT || pump.channel == '\n' || !run->size;
    bool is_text = has_text() && may_cut;
    if (is_text)
        *run = run_of(queues->text, ANEMO_UART_TEXT_QUEUE, queues->text_in, &queues->text_out);
    else if (pump.in_line && may_cut)
        run->size = 0;
    else if (ANEMO_TEXT && has_text() && run->size)
        run->size = 1;
    if (HAS_MARKERS && run->size && pump.channel != markers[is_text])
        *run = (struct run){&markers[is_text], 1, NULL};
#endif
}

ANEMO_INLINE_ void take(const struct run *run, size_t size)
{
    if (!size)
        return;
    if (HAS_MARKERS ? !run->out : ANEMO_TEXT && run->out == &anemo_uart_queues.trace_out)
        pump.channel = run->bytes[size - 1];
    if (run->out)
        *run->out += (uint8_t)size;
}

ANEMO_INLINE_ bool is_empty(void)
{
    return !has_text() && anemo_uart_queues.trace_in == anemo_uart_queues.trace_out &&
           !(ANEMO_TEXT && offer.left);
}

bool anemo_uart_is_empty(void)
{
    return is_empty();
}

ANEMO_LOCAL void ask_for_step(void)
{
#if ANEMO_POLICY != ANEMO_POLICY_BLOCK /* there, sending never waits for one */
    anemo_lock_and_wake();
#endif
}

#if BY_INTERRUPTS || ANEMO_UART_SHARED
ANEMO_LOCAL void ask_to_go_on(void)
{
    if (!anemo_uart_is_empty() && !(pump.in_line && pump.watched))
        ask_for_step();
}
#endif

ANEMO_INLINE_ bool is_free(void)
{
    uint32_t left = pump.free_at - anemo_port_clock();
    return left - 1 >= (ANEMO_UART_RUN + 1) * anemo_uart_byte_ticks();
}

ANEMO_INLINE_ void occupy(size_t bytes)
{
    pump.free_at = anemo_port_clock() + (uint32_t)bytes * anemo_uart_byte_ticks();
}

#if !BY_INTERRUPTS
/* A byte is put only once the one before it is through, so that the driver has no cause to wait. */
ANEMO_LOCAL void send_without_interrupts(void)
{
    struct run run;
    anemo_lock_key key = anemo_uart_lock();
    find_run(&run);
    if (run.size && !pump.pollers && !pump.enabled) {
        pump.enabled = BY_DMA;
        bool started = false;
        /* Text that cannot wait for a callback must know when a transfer is through. */
        if (BY_DMA && (!ANEMO_UART_SHARED || anemo_uart_byte_ticks()))
            ANEMO_AS_OWN(started = anemo_uart_transfer(run.bytes, run.size));
        if (started) {
            occupy(run.size + 1);
            take(&run, run.size);
        } else {
            pump.enabled = false;
            if (is_free()) {
                anemo_uart_put(*run.bytes);
                occupy(1);
                take(&run, 1);
            }
        }
    }
    anemo_uart_unlock(key);
}
#endif

#if BY_DMA
void anemo_uart_transfer_done(void)
{
    pump.enabled = false;
    pump.free_at = anemo_port_clock();
    if (pump.hungry || !anemo_uart_is_empty())
        ask_for_step();
}
#endif

#if BY_INTERRUPTS
ANEMO_LOCAL void feed_if_hungry(void)
{
    if (pump.hungry && anemo_uart_room() > ANEMO_UART_QUEUE / 2)
        ask_for_step();
}

/* The caller holds the lock. What is left is for anemo_uart_poll() to start again. */
ANEMO_LOCAL void disable(void)
{
    if (!pump.enabled)
        return;
    pump.enabled = false;
    anemo_uart_enable(false);
    if (!pump.enabling)
        ask_to_go_on();
}

/* Returns how many bytes the driver took, or 0 if it is now full or has nothing more to come. It is
 * disabled only once it has room again, as some let the chip sleep from then on. */
ANEMO_LOCAL size_t fill(int times)
{
    struct run run;
    size_t done = 0;
    int taken = 0;
    anemo_lock_key key = anemo_uart_lock();
    if (pump.enabled) {
        find_run(&run);
        size_t size = pump.pollers ? 0 : run.size;
        while ((taken = anemo_uart_fill(run.bytes + done, size - done)) > 0 &&
               (done += (size_t)taken) < size && --times) {
        }
        take(&run, done);
        pump.has_moved |= done != 0;
        if (!taken)
            disable();
    }
    anemo_uart_unlock(key);
    return taken > 0 ? done : 0;
}

ANEMO_LOCAL void stop(void)
{
    anemo_lock_key key = anemo_uart_lock();
    disable();
    anemo_uart_unlock(key);
}

/* Some drivers call back from their enable call, with interrupts locked, and some go on with that
 * until they are disabled. Those are run from a timer, a FIFO's worth at a time. */
ANEMO_LOCAL void pump_inside_enable(void)
{
    bool again = pump.enabling++ > 1;
    if ((!fill(1) && again) || pump.enabling > MAX_LOOPS)
        stop();
}

/* An emulator's UART takes single bytes for ever, faster than any wire. Its interrupts would come
 * back to back and cost more than the bytes, so it is better done without them. */
ANEMO_LOCAL void note_speed(size_t bytes)
{
    uint32_t now = anemo_port_clock();
    if (now - pump.streak_began > INSTANT_STREAK / 2 * anemo_uart_byte_ticks()) {
        pump.streak_began = now;
        pump.streak = 0;
    }
    pump.streak += (uint8_t)bytes;
    pump.is_instant |= pump.streak >= INSTANT_STREAK;
}

void anemo_uart_pump(void)
{
    if (pump.enabling) {
        pump_inside_enable();
    } else {
        size_t done = 0;
        size_t taken;
        unsigned rounds = 0;
        do {
            taken = fill(FILLS_UNDER_LOCK);
            done += taken;
            rounds++;
        } while (taken && done < ANEMO_UART_RUN && !anemo_uart_must_yield());
        if (taken && done < ANEMO_UART_RUN) /* it has room, and would interrupt again at once */
            stop();
        if (rounds >= ANEMO_UART_RUN / FILLS_UNDER_LOCK)
            note_speed(done);
    }
    feed_if_hungry();
}

/* Hands a few bytes to a UART that is never full. Returns whether more may follow. */
ANEMO_LOCAL bool put_at_once(void)
{
    struct run run;
    anemo_lock_key key = anemo_uart_lock();
    find_run(&run);
    size_t size = pump.pollers ? 0 : run.size < PUTS_UNDER_LOCK ? run.size : PUTS_UNDER_LOCK;
    for (size_t i = 0; i < size; i++)
        anemo_uart_put(run.bytes[i]);
    take(&run, size);
    anemo_uart_unlock(key);
    return size && !is_empty();
}

ANEMO_LOCAL void start(void)
{
    if (pump.is_instant && !pump.enabled) {
        while (!anemo_uart_must_yield() && put_at_once()) {
        }
        feed_if_hungry();
        return;
    }
    struct run run;
    anemo_lock_key key = anemo_uart_lock();
    find_run(&run);
    if (run.size && !pump.enabled && !pump.enabling && !pump.pollers) {
        pump.enabled = pump.has_moved = true;
        pump.enabling = 1;
        ANEMO_AS_OWN(anemo_uart_enable(true));
        pump.enabling = 0;
    }
    anemo_uart_unlock(key);
}

/* Some drivers raise no interrupt once their FIFO has run dry. Steps then do the callback's work.
 */
ANEMO_LOCAL uint32_t watch_driver(void)
{
    if (!anemo_uart_byte_ticks()) /* it is behind USB or a bus, where no host is no fault */
        return ANEMO_NEVER;
    if (!pump.is_silent) {
        uint32_t now = anemo_port_clock();
        if (pump.has_moved || is_empty())
            pump.free_at = now;
        pump.has_moved = false;
        if (now - pump.free_at < anemo_ticks_in_ms(SILENCE_MS / 2))
            return SILENCE_MS;
    }
    bool took = !is_empty() && fill(FILLS_UNDER_LOCK);
    pump.is_silent |= took;
    feed_if_hungry();
    return !pump.is_silent ? SILENCE_MS : is_empty() ? ANEMO_NEVER : took ? 0 : REFILL_MS;
}
#else
#define start send_without_interrupts
#define watch_driver() ANEMO_NEVER
#endif

/* Puts the text, and with `all` the trace too, and waits for the driver as long as that takes. */
ANEMO_LOCAL void put_by_polling(bool all)
{
    anemo_lock_key key = anemo_uart_lock();
    pump.pollers++;
    pump.in_line &= !all;
    while (all ? !anemo_uart_is_empty() : has_text()) {
        struct run run;
        find_run(&run);
        uint8_t byte = *run.bytes;
        if (run.out) /* a marker counts once it is out, as whoever interrupts us must send it too */
            take(&run, 1);
        anemo_uart_unlock(key);
        while (BY_DMA && pump.enabled && !is_free()) { /* that transfer cannot report its end */
        }
        anemo_uart_put(byte);
        key = anemo_uart_lock();
        if (!BY_INTERRUPTS && !pump.enabled)
            occupy(2); /* the driver may hold one more than it is sending */
        if (!run.out)
            take(&run, 1);
    }
    pump.pollers--;
    anemo_uart_unlock(key);
}

ANEMO_INLINE_ bool must_poll(void)
{
    return ANEMO_POLICY == ANEMO_POLICY_BLOCK || anemo_uart_must_poll();
}

void anemo_uart_commit(void)
{
    pump.has_grown = true;
    if (must_poll())
        put_by_polling(true);
}

size_t anemo_uart_write(const void *bytes, size_t size)
{
    anemo_lock_key key = anemo_uart_lock();
    if (!offer.next) {
        offer.next = bytes;
        offer.left = size;
    }
    take_offer();
    anemo_uart_unlock(key);
    anemo_uart_commit();
    if (offer.left)
        return 0;
    offer.next = NULL;
    return size;
}

uint32_t anemo_uart_poll(void)
{
    pump.watched = false;
    pump.hungry = pump.has_grown || anemo_uart_room() <= ANEMO_UART_QUEUE / 2;
    pump.has_grown = false;
    if (!pump.hungry && is_empty())
        return ANEMO_NEVER;
    if (must_poll()) {
        put_by_polling(true);
        return 0;
    }
    if (ANEMO_UART_SHARED) { /* a line that has not grown since the last step may never end */
        pump.in_line &= pump.printed;
        pump.printed = false;
    }
    if (pump.enabled)
        return watch_driver();
    if (!anemo_uart_must_yield())
        start();
    pump.watched = !pump.enabled && (!anemo_uart_is_empty() || pump.hungry);
    if (!pump.watched)
        return BY_INTERRUPTS && pump.enabled ? SILENCE_MS : ANEMO_NEVER;
    return pump.in_line ? ANEMO_SOON_MS : BY_INTERRUPTS ? REFILL_MS : 0;
}

#if ANEMO_UART_SHARED
void anemo_uart_send_text(bool in_line)
{
    pump.in_line = pump.printed = in_line;
    if (anemo_uart_can_wait())
        start();
}

void anemo_uart_await_text(void)
{
    if (has_text() && !must_poll() && anemo_uart_can_wait()) {
        uint32_t began = anemo_port_clock();
#if BY_INTERRUPTS
        for (size_t taken = 1; taken && has_text();) { /* some call back only a tick later */
            anemo_lock_key key = anemo_uart_lock();
            ANEMO_AS_OWN(taken = fill(1));
            anemo_uart_unlock(key);
        }
#endif
        while (has_text() && anemo_port_clock() - began < anemo_ticks_in_ms(PATIENCE_MS)) {
            if (!pump.enabled)
                start();
        }
    }
    if (has_text())
        put_by_polling(false);
    if (!pump.enabled)
        ask_to_go_on();
}
#endif

#endif
