#include "import/zephyr/clock.h"

#include <math.h>

#define NS_PER_SECOND UINT64_C(1000000000)
#define LAP (UINT64_C(1) << 32) /* of a 32-bit stamp in ns, and of the counter in cycles */
#define MEGAHERTZ UINT64_C(1000000)

/* Evidence, in bits. */
enum {
    FOR_STATED_RATE = 24,
    FOR_ROUND_RATE = -6,
    FOR_OTHER_RATE = -10,
    FOR_JOINING_AT_ZERO = -12, /* a capture that starts late, but at a stamp like a boot's first */
    FOR_MISFIT = -8,
    FOR_HIDDEN_LAP = -8,
    FOR_UNKNOWN_WRAP = -2,
    FOR_SLEEP = 24,
    FOR_RHYTHM = 16,
    LEAD_OF_A_CHOICE = 4,
    LEAD_OVER_RIVALS = 8,
    LEAD_OVER_UNKNOWN = 12,
    LEAD_OF_PROOF = 40,
    LONGEST_LEAD = 200,
};

enum {
    HIDDEN_LAPS = 64,
    STOPPED_EVENTS = 16, /* fewer may fit in one tick of a slow clock */
    USUAL_PAUSE_NS = 1 << 28,
    BOOT_NS = 1 << 26,
    SAME_STEP_NS = 1000,
    ON_TIME_NS = 1000000,
    LATE_NS = 25000000, /* two ticks at 100 Hz, and the way to the thread */
    NS_PER_US = 1000,
    NS_PER_USUAL_TICK = 100000,
};

/* One way to read a step, under one guess. */
struct reading {
    uint64_t step, phase, wraps;
    double score;
    int misfits;
    bool ends_sleep, is_torn;
};

/* The steps at which a sleep would run out. */
struct wakings {
    struct {
        uint64_t from, to;
    } items[2 * CLOCK_SLEEPERS];
    size_t count;
};

/* What a burst says whatever the guess, worked out once for them all. */
struct clues {
    uint64_t stamp;
    uint64_t offsets[CLOCK_BURST]; /* of the stamps that count, from the first */
    size_t offset_count;
    uint64_t seeming_step; /* as most guesses read it */
    double seeming_evidence;
    struct wakings wakings;
};

static bool is_wide(const struct zephyr_clock *clock)
{
    return clock->stamp_mask >= LAP;
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return MAX(a, b) - MIN(a, b);
}

/* Only some numbers of nanoseconds are a whole number of cycles, rounded down. */
static bool fits(uint64_t hz, uint64_t phase)
{
    return (NS_PER_SECOND - phase * hz % NS_PER_SECOND) % NS_PER_SECOND < hz;
}

static double evidence_of_fit(uint64_t hz)
{
    return hz < NS_PER_SECOND ? log2((double)NS_PER_SECOND / (double)hz) : 0;
}

static void add_guesses(struct zephyr_clock *clock, uint64_t hz, double score)
{
    uint64_t period = LAP * NS_PER_SECOND / hz;
    double if_late =
        -log2((double)period / (double)LAP) + (clock->stamp < BOOT_NS ? FOR_JOINING_AT_ZERO : 0);
    for (uint64_t phase = clock->stamp; phase <= period;
         phase += is_wide(clock) ? CLOCK_NEVER : LAP) {
        bool is_first = phase == clock->stamp;
        if (clock->guess_count < CLOCK_GUESSES &&
            (fits(hz, phase) || (is_first && hz == clock->stated_hz)))
            clock->guesses[clock->guess_count++] =
                (struct clock_guess){hz, period, phase, .score = score + (is_first ? 0 : if_late),
                                     .per_fit = evidence_of_fit(hz)};
    }
}

static void make_guesses(struct zephyr_clock *clock)
{
    static const uint32_t crystals[] = {32768, 19200000, 38400000, 62500000};
    clock->guesses[clock->guess_count++] = (struct clock_guess){
        .hz = NS_PER_SECOND, .period = is_wide(clock) ? CLOCK_NEVER : LAP, .phase = clock->stamp};
    if (clock->stated_hz) {
        add_guesses(clock, clock->stated_hz, FOR_STATED_RATE);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(crystals); i++)
        add_guesses(clock, crystals[i], FOR_ROUND_RATE);
    for (uint64_t mhz = 1; mhz * MEGAHERTZ <= NS_PER_SECOND; mhz++) {
        bool is_round = mhz <= 2 || mhz % 4 == 0 || mhz % 5 == 0;
        add_guesses(clock, mhz * MEGAHERTZ, is_round ? FOR_ROUND_RATE : FOR_OTHER_RATE);
    }
}

/* A boot starts the counter at 0, so the best guess of each rate is all that is left. */
static void rewind_guesses(struct zephyr_clock *clock)
{
    size_t kept = 0;
    for (size_t i = 0; i < clock->guess_count; i++) {
        struct clock_guess guess = clock->guesses[i];
        guess.phase = clock->stamp;
        guess.wraps = 0;
        if (kept < 2 || guess.hz != clock->guesses[kept - 1].hz)
            clock->guesses[kept++] = guess;
        else if (guess.score > clock->guesses[kept - 1].score)
            clock->guesses[kept - 1] = guess;
    }
    clock->guess_count = kept;
}

static uint64_t due_at(const struct clock_sleeper *sleeper, uint64_t unit)
{
    return sleeper->since + sleeper->timeout * unit;
}

static void add_waking(struct wakings *wakings, uint64_t now, uint64_t due, uint64_t late)
{
    if (due + late < now)
        return;
    wakings->items[wakings->count].from = due - MIN(due, now + ON_TIME_NS);
    wakings->items[wakings->count++].to = due + late - now;
}

/* A sleep counts if its end is seen, or if the stream breaks off just as an idle CPU wakes for it.
 * Zephyr states a timeout in microseconds. One that a CPU idled through must be in ticks. */
static void find_wakings(const struct zephyr_clock *clock, const struct clock_burst *burst,
                         struct wakings *wakings)
{
    uint64_t seeming = (burst->stamps[0] - clock->stamp) & clock->stamp_mask;
    uint64_t lead = burst->slept ? burst->woke_at - burst->stamps[0] : 0;
    bool is_cut_off = !burst->slept && burst->is_cut_off && burst->ends_idling;
    wakings->count = 0;
    for (size_t i = 0; seeming > lead && i < clock->sleeper_count; i++) {
        const struct clock_sleeper *sleeper = &clock->sleepers[i];
        if (sleeper->timeout != burst->slept && !is_cut_off)
            continue;
        uint64_t due = due_at(sleeper, NS_PER_US);
        add_waking(wakings, clock->time + lead, due, is_cut_off ? ON_TIME_NS : LATE_NS);
        if (burst->ends_idling && due > clock->time && due + LATE_NS < clock->time + seeming)
            add_waking(wakings, clock->time + lead, due_at(sleeper, NS_PER_USUAL_TICK), ON_TIME_NS);
    }
}

/* The shortest step of at least `least` that ends at `stamp`. */
static struct reading read_step(const struct zephyr_clock *clock, const struct clock_guess *guess,
                                uint64_t stamp, uint64_t least)
{
    uint64_t now = guess->phase + (clock->time - clock->weighed_at);
    uint64_t from = (now + least) % guess->period;
    struct reading reading = {.phase = from + ((stamp - from) & clock->stamp_mask),
                              .wraps = (now + least) / guess->period};
    if (reading.phase < from || reading.phase >= guess->period) {
        reading.phase = stamp;
        reading.wraps++;
    }
    uint64_t rest = LAP * NS_PER_SECOND % guess->hz; /* of a period, in 1/hz ns */
    reading.step = reading.wraps * guess->period + reading.phase - now +
                   (guess->wraps % guess->hz * rest % guess->hz + reading.wraps * rest) / guess->hz;
    return reading;
}

/* A step is likely to be tiny, or like a recent one, and unlikely to be the longest by far. */
static double evidence_of_length(const struct zephyr_clock *clock, uint64_t step)
{
    double usual = (double)MAX(clock->longest_step, CLOCK_BRIEF_PAUSE);
    uint64_t error = step;
    for (size_t i = 0; i < MIN(clock->step_count, CLOCK_RHYTHM); i++)
        error = MIN(error, distance(step, clock->recent_steps[i]));
    double rhythm = log2(usual / (double)(error + SAME_STEP_NS) / CLOCK_RHYTHM);
    if (rhythm > 0)
        return MIN(rhythm, FOR_RHYTHM);
    return -2 * log2(MAX((double)step / usual, 1)) +
           (step >= LAP && !is_wide(clock) ? FOR_HIDDEN_LAP : 0);
}

/* Stamps that end in the same digits fit or fail together, so they count once. */
static void find_clues(const struct zephyr_clock *clock, const struct clock_burst *burst,
                       struct clues *clues)
{
    clues->stamp = burst->stamps[0];
    clues->offset_count = 0;
    for (size_t i = 0; i < burst->count; i++) {
        size_t twin = 0;
        while ((burst->stamps[i] - burst->stamps[twin]) % CLOCK_RESIDUES)
            twin++;
        if (twin == i)
            clues->offsets[clues->offset_count++] = burst->stamps[i] - clues->stamp;
    }
    clues->seeming_step = (clues->stamp - clock->stamp) & clock->stamp_mask;
    clues->seeming_evidence = evidence_of_length(clock, clues->seeming_step);
    find_wakings(clock, burst, &clues->wakings);
}

static int count_misfits(const struct clock_guess *guess, const struct clues *clues, uint64_t phase,
                         int *distinct)
{
    int misfits = 0;
    *distinct = 0;
    for (size_t i = 0; i < clues->offset_count; i++) {
        uint64_t later = phase + clues->offsets[i];
        if (later < guess->period) {
            ++*distinct;
            misfits += !fits(guess->hz, later);
        }
    }
    return misfits;
}

/* Gives the evidence with that of the burst, whose stamps are added to a guess only as they come.
 */
static double weigh(const struct zephyr_clock *clock, const struct clock_guess *guess,
                    const struct clues *clues, struct reading *reading)
{
    const struct wakings *wakings = &clues->wakings;
    for (size_t i = 0; i < wakings->count; i++)
        reading->ends_sleep |=
            reading->step >= wakings->items[i].from && reading->step <= wakings->items[i].to;
    reading->score = reading->ends_sleep ? FOR_SLEEP
                     : reading->step == clues->seeming_step
                         ? clues->seeming_evidence
                         : evidence_of_length(clock, reading->step);
    int distinct;
    reading->misfits = count_misfits(guess, clues, reading->phase, &distinct);
    return reading->score + reading->misfits * FOR_MISFIT +
           (distinct - reading->misfits) * guess->per_fit;
}

static double lead_of(const struct zephyr_clock *clock, const struct clock_guess *guess)
{
    return guess->score - clock->guesses[0].score;
}

struct contest {
    struct reading best;
    double evidence;
};

static void enter(struct contest *contest, struct reading reading, double evidence)
{
    if (reading.step == contest->best.step)
        return;
    bool is_close = fabs(evidence - contest->evidence) < LEAD_OF_A_CHOICE;
    if (evidence > contest->evidence)
        *contest = (struct contest){reading, evidence};
    contest->best.is_torn |= is_close;
}

/* A step is under a lap, unless a sleep says otherwise or the stamps fit a trusted rate no more. */
static struct contest best_reading(const struct zephyr_clock *clock,
                                   const struct clock_guess *guess, const struct clues *clues)
{
    struct contest contest = {.best.step = UINT64_MAX, .evidence = -INFINITY};
    uint64_t stamp = clues->stamp;
    if (stamp > guess->period)
        return contest;
    bool is_trusted = !is_wide(clock) && lead_of(clock, guess) >= LEAD_OVER_UNKNOWN;
    struct reading reading = read_step(clock, guess, stamp, 0);
    for (int lap = 0; lap < HIDDEN_LAPS; lap++) {
        double evidence = weigh(clock, guess, clues, &reading);
        enter(&contest, reading, evidence);
        reading = read_step(clock, guess, stamp, reading.step + SAME_STEP_NS);
        if (reading.step >= LAP && !(is_trusted && contest.best.misfits))
            break;
    }
    for (size_t i = 0; i < clues->wakings.count; i++) {
        reading = read_step(clock, guess, stamp, clues->wakings.items[i].from);
        double evidence = weigh(clock, guess, clues, &reading);
        if (reading.ends_sleep)
            enter(&contest, reading, evidence);
    }
    return contest;
}

/* `readings` gets each guess's own. */
static struct reading choose_reading(const struct zephyr_clock *clock,
                                     const struct clock_burst *burst,
                                     struct reading readings[CLOCK_GUESSES],
                                     const struct clock_guess **winner)
{
    struct clues clues;
    find_clues(clock, burst, &clues);
    struct contest best = {.evidence = -INFINITY};
    *winner = clock->guesses;
    for (size_t i = 0; i < clock->guess_count; i++) {
        struct contest own = best_reading(clock, &clock->guesses[i], &clues);
        readings[i] = own.best;
        own.evidence += clock->guesses[i].score;
        if (own.evidence > best.evidence) {
            best = own;
            *winner = &clock->guesses[i];
        }
    }
    return best.best;
}

/* A pause of a usual length hides nothing, unless it may be a sleep's or a wrap could look like it.
 */
bool clock_pause_is_plain(const struct zephyr_clock *clock, uint64_t step)
{
    if (clock->plain_below < CLOCK_PAUSE || step > MIN(2 * clock->longest_step, USUAL_PAUSE_NS))
        return false;
    for (size_t i = 0; i < clock->sleeper_count; i++) {
        if (due_at(&clock->sleepers[i], NS_PER_US) + LATE_NS - clock->time < step)
            return false;
    }
    for (size_t i = 1; i < clock->guess_count; i++) {
        const struct clock_guess *guess = &clock->guesses[i];
        uint64_t phase = guess->phase + (clock->time - clock->weighed_at) + step;
        if (!fits(guess->hz, phase) || guess->period - phase <= 2 * clock->longest_step)
            return false;
    }
    return true;
}

bool clock_wrap_is_due(const struct zephyr_clock *clock, const struct clock_burst *burst)
{
    struct reading readings[CLOCK_GUESSES];
    const struct clock_guess *winner;
    struct reading reading = choose_reading(clock, burst, readings, &winner);
    bool is_like_a_boot = distance(burst->stamps[0], clock->first_stamp) <= clock->first_stamp / 8;
    if (is_like_a_boot && lead_of(clock, winner) < LEAD_OVER_UNKNOWN)
        return false;
    return winner != clock->guesses && reading.wraps &&
           (reading.ends_sleep || reading.step / 2 <= MAX(clock->longest_step, CLOCK_PAUSE));
}

static const struct clock_guess *best_guess(const struct zephyr_clock *clock)
{
    const struct clock_guess *best = clock->guesses;
    for (size_t i = 1; i < clock->guess_count; i++)
        best = clock->guesses[i].score > best->score ? &clock->guesses[i] : best;
    return best;
}

static void drop_poor_guesses(struct zephyr_clock *clock)
{
    double best = best_guess(clock)->score;
    size_t kept = 1;
    clock->guesses[0].score = MAX(clock->guesses[0].score, best - LONGEST_LEAD);
    clock->plain_until = CLOCK_NEVER;
    for (size_t i = 1; i < clock->guess_count; i++) {
        const struct clock_guess *guess = &clock->guesses[i];
        if (guess->score < best - LEAD_OF_PROOF || guess->phase > guess->period)
            continue;
        clock->plain_until = MIN(clock->plain_until, clock->time + guess->period - guess->phase);
        clock->guesses[kept++] = *guess;
    }
    clock->guess_count = kept;
}

static void update_guess(const struct zephyr_clock *clock, struct clock_guess *guess,
                         const struct reading *own, uint64_t step_given, bool is_news)
{
    /* A changed bit in one stamp says nothing against a rate that is proved. */
    bool is_excused = own->misfits == 1 && lead_of(clock, guess) >= LEAD_OF_PROOF;
    guess->score += own->score;
    if (fits(guess->hz, own->phase))
        guess->score += is_news ? guess->per_fit : 0;
    else if (!is_excused)
        guess->score += FOR_MISFIT;
    guess->phase = own->step == UINT64_MAX ? UINT64_MAX : own->phase;
    guess->wraps += own->wraps;
    guess->drift = MAX(guess->drift, distance(own->step, step_given));
}

static void note_sleepers(struct zephyr_clock *clock)
{
    clock->plain_below = CLOCK_PAUSE;
    for (size_t i = 0; i < clock->sleeper_count; i++) {
        if ((uint64_t)clock->sleepers[i].timeout * NS_PER_US >= LAP)
            clock->plain_below = CLOCK_BRIEF_PAUSE;
    }
}

static uint64_t start(struct zephyr_clock *clock, uint64_t stamp)
{
    clock->started = true;
    clock->first_stamp = clock->stamp = clock->time = clock->weighed_at = stamp;
    if (clock->guess_count)
        rewind_guesses(clock);
    else
        make_guesses(clock);
    drop_poor_guesses(clock);
    note_sleepers(clock);
    return stamp;
}

static uint64_t move_on(struct zephyr_clock *clock, uint64_t stamp, uint64_t step)
{
    clock->stamp = stamp;
    clock->time += step;
    clock->stamp_count++;
    if (step > clock->longest_step / 64) {
        clock->recent_steps[clock->step_count++ % CLOCK_RHYTHM] = step;
        clock->longest_step = MAX(clock->longest_step, step);
    }
    return step;
}

uint64_t clock_plain_step(struct zephyr_clock *clock, uint64_t stamp)
{
    return move_on(clock, stamp, stamp - clock->stamp);
}

uint64_t clock_step(struct zephyr_clock *clock, const struct clock_burst *burst)
{
    uint64_t stamp = burst->stamps[0];
    if (!clock->started)
        return start(clock, stamp);
    if (clock_step_is_plain(clock, stamp))
        return clock_plain_step(clock, stamp);
    struct reading readings[CLOCK_GUESSES];
    const struct clock_guess *winner;
    struct reading chosen = choose_reading(clock, burst, readings, &winner);
    bool *is_seen = &clock->residue_seen[(clock->time + chosen.step) % CLOCK_RESIDUES];
    for (size_t i = clock->guess_count; i-- > 0;) {
        struct reading own = readings[i];
        if (!i) /* an unknown rate may wrap anywhere */
            own.score = MAX(own.score, MIN(chosen.score, 0) + FOR_UNKNOWN_WRAP);
        update_guess(clock, &clock->guesses[i], &own, chosen.step, !*is_seen);
    }
    *is_seen = true;
    clock->was_torn |= chosen.is_torn;
    clock->may_have_wrapped |= !chosen.ends_sleep && (chosen.wraps || stamp < clock->stamp);
    move_on(clock, stamp, chosen.step);
    clock->weighed_at = clock->time;
    drop_poor_guesses(clock);
    return chosen.step;
}

static void forget_sleeper(struct zephyr_clock *clock, size_t index)
{
    memmove(&clock->sleepers[index], &clock->sleepers[index + 1],
            (--clock->sleeper_count - index) * sizeof *clock->sleepers);
}

void clock_sleep_begins(struct zephyr_clock *clock, uint32_t timeout)
{
    if (clock->sleeper_count == CLOCK_SLEEPERS)
        forget_sleeper(clock, 0);
    clock->sleepers[clock->sleeper_count++] = (struct clock_sleeper){clock->time, timeout};
    note_sleepers(clock);
}

void clock_sleep_ends(struct zephyr_clock *clock, uint32_t timeout)
{
    size_t index = 0;
    while (index < clock->sleeper_count && clock->sleepers[index].timeout != timeout)
        index++;
    if (index < clock->sleeper_count)
        forget_sleeper(clock, index);
    note_sleepers(clock);
}

void clock_restart(struct zephyr_clock *clock, bool is_certain)
{
    clock->may_have_wrapped |= !is_certain && clock->time >= LAP;
    clock->started = false;
    clock->sleeper_count = clock->plain_below = 0;
}

void clock_warn(const struct zephyr_clock *clock, struct trace *trace)
{
    if (!clock->longest_step && clock->stamp_count >= STOPPED_EVENTS)
        trace_warn(trace, "the target's clock does not run: all events have one stamp, so its "
                          "times mean nothing; check the system timer's driver and its clock");
    const struct clock_guess *best = best_guess(clock);
    bool is_known = lead_of(clock, best) >= LEAD_OVER_UNKNOWN;
    bool has_rival = clock->was_torn;
    for (size_t i = 0; i < clock->guess_count; i++)
        has_rival |= clock->guesses[i].drift > SAME_STEP_NS &&
                     clock->guesses[i].score > best->score - LEAD_OVER_RIVALS;
    if (!has_rival && (is_known || !clock->may_have_wrapped))
        return;
    if (!clock->stated_hz && best->wraps && best->hz != NS_PER_SECOND)
        trace_warn(trace,
                   "times may be off by seconds where the target's cycle counter wraps, "
                   "as its rate of %.0f Hz is only a guess; give --build-dir",
                   (double)best->hz);
    else if (!clock->stated_hz)
        trace_warn(trace, "times may be off by seconds where the target's cycle counter wraps, "
                          "as the stream does not prove its rate; give --build-dir");
    else if (!is_known)
        trace_warn(trace,
                   "times may be off by seconds where the target's cycle counter wraps, as the "
                   "stamps do not fit the build folder's %.0f Hz; give the folder of the "
                   "firmware that ran",
                   (double)clock->stated_hz);
    else
        trace_warn(trace, "times may be off by seconds, as the target's cycle counter may have "
                          "wrapped in either of two silences; record an event every second");
}
