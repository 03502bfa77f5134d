#include "import/ctf/scan.h"

enum {
    SEARCH_BYTES = 256,    /* past a doubtful record, for a likelier sequel */
    EVIDENCE_IN_STEP = 4,  /* asked of a record where one is expected */
    EVIDENCE_ANYWHERE = 8, /* asked of the first record after damage */
};

enum verdict {
    VERDICT_TAKE,
    VERDICT_SKIP,
    VERDICT_WAIT,
};

static void move_on(struct scanner *scanner, struct window *window, size_t size)
{
    window->at += size;
    scanner->offset += size;
}

static void count_damage(struct scanner *scanner, uint64_t bytes)
{
    if (bytes && !scanner->damaged_places++)
        scanner->first_damage = scanner->offset - scanner->skipped;
    scanner->damaged_bytes += bytes;
    scanner->skipped = scanner->skipped_zeros = 0;
}

/* Where both readings of a contested id have one size, it is what the last clear one was. */
static void settle_contest(struct scanner *scanner, struct record *record)
{
    const struct record_kind *kinds = scanner->reader.dialect->kinds.items;
    const struct record_kind *kind = record->kind;
    if (!kind)
        return;
    if (kind->rival == NO_INDEX)
        scanner->last_was_rival |= kind->is_zephelin;
    else if (kind->fixed_bytes != kinds[kind->rival].fixed_bytes)
        scanner->last_was_rival = false;
    else if (scanner->last_was_rival)
        record->kind = &kinds[kind->rival];
}

static inline void hand_over(struct scanner *scanner, struct window *window, struct record *record,
                             const struct chain *chain, enum timing timing, struct finding finding)
{
    settle_contest(scanner, record);
    record_remember(&scanner->reader, record);
    finding.record = record;
    finding.offset = scanner->offset;
    finding.ticks =
        timeline_advance(&scanner->timeline, scanner->reader.dialect, record, chain, timing);
    scanner->on_record(scanner->context, &finding);
    move_on(scanner, window, record->size);
}

/* Takes the first record of a chain, which puts the scanner in step. */
static void take(struct scanner *scanner, struct window *window, struct chain *chain,
                 enum timing timing)
{
    struct finding finding = {.follows_damage = scanner->skipped > 0};
    if (scanner->skipped) {
        scanner->has_lost_step |= scanner->timeline.started;
        count_damage(scanner, scanner->skipped);
    }
    if (timing == TIMING_RESET || timing == TIMING_SEEMS_RESET) {
        finding.starts_boot = true;
        timeline_restart(&scanner->timeline, timing == TIMING_RESET);
        timing = TIMING_FORWARD;
        scanner->boot_has_sign = false;
    }
    scanner->boot_has_sign |= scanner->boot_signalled;
    scanner->boot_signalled = scanner->reset_due = scanner->between_dumps = false;
    scanner->in_step = true;
    hand_over(scanner, window, &chain->records[0], chain, timing, finding);
}

static inline bool read_next(struct scanner *scanner, const struct window *window,
                             const struct record *before, struct record *record)
{
    return record_read_smooth(&scanner->reader, before->bytes + before->size, window->end,
                              window->is_final, before->stamp, record);
}

/* The quick way, which nearly every record takes: it and the next two step on a little in time. */
static void take_smooth_run(struct scanner *scanner, struct window *window)
{
    struct record slots[3];
    struct record *record = &slots[0], *second = &slots[1], *third = &slots[2];
    *third = (struct record){window->at, .stamp = scanner->timeline.stamp};
    if (!read_next(scanner, window, third, record) || !read_next(scanner, window, record, second))
        return;
    while (read_next(scanner, window, second, third)) {
        /* Read one byte early, records can look smooth too, with steps 256 times as long. */
        if (record->stamp - scanner->timeline.stamp >= LONGEST_OVERTAKING &&
            !record_is_familiar(&scanner->reader, record))
            return;
        if (!timeline_is_plain(&scanner->timeline, record))
            return;
        hand_over(scanner, window, record, NULL, TIMING_FORWARD, (struct finding){0});
        struct record *spare = record;
        record = second;
        second = third;
        third = spare;
    }
}

static void skip(struct scanner *scanner, struct window *window, size_t size, bool are_zeros)
{
    if (scanner->between_dumps && scanner->on_console)
        scanner->on_console(scanner->context, (const char *)window->at, size);
    if (!scanner->between_dumps) {
        scanner->skipped += size;
        scanner->skipped_zeros = are_zeros ? scanner->skipped_zeros + size : 0;
    }
    scanner->in_step = scanner->after_sign = false;
    move_on(scanner, window, size);
}

/* Zephelin sends its tag once in a boot, but not always before the boot's first records. */
static void pass_sign(struct scanner *scanner, struct window *window, enum sign sign, size_t size)
{
    if (sign == SIGN_ZEROS) {
        skip(scanner, window, 1, true);
        return;
    }
    if (sign == SIGN_BOOT) {
        scanner->reset_due |= scanner->boot_has_sign;
        scanner->boot_signalled = true;
    }
    if (sign == SIGN_DUMP_START && scanner->skipped == scanner->offset)
        scanner->skipped = scanner->skipped_zeros = 0; /* the console, before the first dump */
    scanner->between_dumps = scanner->reader.dialect->stamps_in_fields && sign != SIGN_DUMP_START;
    scanner->in_step = false;
    scanner->after_sign = true;
    move_on(scanner, window, size);
}

static enum damage damage_of(const struct scanner *scanner)
{
    if (scanner->skipped)
        return DAMAGE_JUST_NOW;
    return scanner->has_lost_step ? DAMAGE_EARLIER : DAMAGE_NONE;
}

static bool is_all_familiar(const struct scanner *scanner, const struct chain *chain)
{
    for (size_t i = 0; i < chain->count; i++) {
        if (chain->content[i] < 0 || !record_kind_is_familiar(&scanner->reader, &chain->records[i]))
            return false;
    }
    return chain->end == CHAIN_FULL ||
           (chain->end != CHAIN_BROKEN && damage_of(scanner) == DAMAGE_NONE);
}

/* The record is where one is expected, but what follows it is no record. If a true record starts
 * inside it, it has lost bytes. Otherwise it may have gained some, and so must be a usual one. */
static enum verdict judge_before_damage(struct scanner *scanner, struct window window,
                                        const struct chain *chain)
{
    const struct record *record = &chain->records[0];
    for (size_t turn = 0; turn < record->size; turn++) {
        size_t inside = turn ? turn : record->size; /* a mere silence may follow it */
        struct chain other;
        struct window rest = {window.at + inside, window.end, window.is_final};
        chain_follow(&other, &scanner->reader, rest);
        if (other.end == CHAIN_UNDECIDED)
            return VERDICT_WAIT;
        size_t size;
        bool is_sign =
            rest.at < rest.end && sign_at(scanner->reader.dialect, rest, &size) > SIGN_ZEROS;
        if (is_sign || chain_convinces(&other, EVIDENCE_ANYWHERE))
            return inside == record->size ? VERDICT_TAKE : VERDICT_SKIP;
    }
    const struct timeline *timeline = &scanner->timeline;
    uint64_t step = stamp_step(scanner->reader.dialect, timeline->stamp, record->stamp);
    bool on_time = !record->has_stamp || step <= timeline->longest_step;
    bool is_last = chain->count == 1 && chain->end == CHAIN_CUT;
    return (on_time || (is_last && step < SMALL_STEP)) &&
                   (is_last || record_is_familiar(&scanner->reader, record))
               ? VERDICT_TAKE
               : VERDICT_SKIP;
}

static enum verdict judge_in_step(struct scanner *scanner, struct window window,
                                  const struct chain *chain)
{
    const struct record *record = &chain->records[0];
    int evidence = chain->content[0];
    if (record->has_stamp) {
        int step = step_evidence(scanner->reader.dialect, scanner->timeline.stamp, record->stamp);
        evidence += MAX(step, 0);
    }
    int sequel = chain->link[0] + (chain->count > 1 ? chain->content[1] : 0);
    if (sequel >= 2 * EVIDENCE_IN_STEP &&
        (evidence >= EVIDENCE_IN_STEP || chain->link[0] >= 2 * EVIDENCE_IN_STEP))
        return VERDICT_TAKE;
    /* What follows may be a silence, and so say nothing either way. */
    if (evidence >= EVIDENCE_IN_STEP && chain->end == CHAIN_FULL &&
        damage_of(scanner) == DAMAGE_NONE)
        return VERDICT_TAKE;
    if (chain_convinces(chain, 0) || is_all_familiar(scanner, chain))
        return VERDICT_TAKE;
    return evidence >= 0 ? judge_before_damage(scanner, window, chain) : VERDICT_SKIP;
}

static void note_unknown_id(struct scanner *scanner, const struct chain *chain)
{
    const struct record *header = &chain->records[0];
    if (scanner->on_unknown_id && chain->stopper == READ_UNKNOWN_ID && header->has_stamp &&
        stamp_step(scanner->reader.dialect, scanner->timeline.stamp, header->stamp) < SMALL_STEP)
        scanner->on_unknown_id(scanner->context, header->id);
}

/* Two kinds of record in turn, as an interrupt's entry and exit, while time goes on. */
static bool alternates(const struct chain *chain)
{
    const struct record *records = chain->records;
    for (size_t i = 2; i < chain->count; i++) {
        if (records[i].id != records[i - 2].id || records[i].stamp == records[i - 2].stamp)
            return false;
    }
    return chain->end == CHAIN_FULL && records[0].id != records[1].id;
}

static enum verdict judge(struct scanner *scanner, struct window window, const struct chain *chain)
{
    if (chain->end == CHAIN_UNDECIDED)
        return VERDICT_WAIT;
    if (!chain->count) {
        if (scanner->in_step)
            note_unknown_id(scanner, chain);
        return VERDICT_SKIP;
    }
    if (scanner->in_step)
        return judge_in_step(scanner, window, chain);
    bool is_expected = scanner->after_sign || !scanner->offset;
    bool is_list = chain->end == CHAIN_FULL && scanner->after_sign && !chain->records[0].has_stamp;
    if (is_expected && (chain->end == CHAIN_CLEAN || is_list || alternates(chain)) &&
        chain->content[0] >= 0)
        return VERDICT_TAKE;
    return chain_convinces(chain, is_expected ? 0 : EVIDENCE_ANYWHERE) ? VERDICT_TAKE
                                                                       : VERDICT_SKIP;
}

/* One false leap in time would shift all that follows by a wrap. So before a leap near damage is
 * taken, the bytes ahead are searched for records that go on from where time stood. */
static enum verdict judge_leap(struct scanner *scanner, struct window window,
                               const struct chain *chain)
{
    const struct dialect *dialect = scanner->reader.dialect;
    const struct timeline *timeline = &scanner->timeline;
    const struct record *record = &chain->records[0];
    if (!timeline->started || !record->has_stamp ||
        stamp_step(dialect, timeline->stamp, record->stamp) < LONGEST_OVERTAKING ||
        (may_be_late(dialect, record) && record->stamp < timeline->stamp) ||
        is_all_familiar(scanner, chain))
        return VERDICT_TAKE;
    for (size_t ahead = 1; ahead < record->size + SEARCH_BYTES; ahead++) {
        struct chain other;
        size_t size;
        if (++window.at == window.end)
            return window.is_final ? VERDICT_TAKE : VERDICT_WAIT;
        if (sign_at(dialect, window, &size) > SIGN_ZEROS)
            break;
        chain_follow(&other, &scanner->reader, window);
        if (other.end == CHAIN_UNDECIDED)
            return VERDICT_WAIT;
        const struct record *sequel = chain_next_timed(&other, dialect, 0);
        if (!sequel || other.link[0] < EVIDENCE_IN_STEP ||
            !chain_convinces(&other, EVIDENCE_ANYWHERE))
            continue;
        if (sequel->kind && (sequel->kind->is_reboot || sequel->kind->is_startup))
            break;
        if (stamp_step(dialect, sequel->stamp, record->stamp) >= LONGEST_OVERTAKING &&
            timeline_bypasses(timeline, dialect, record, sequel))
            return VERDICT_SKIP;
    }
    return VERDICT_TAKE;
}

/* Reads one sign, one record or one damaged byte. False if that needs more bytes. */
static bool read_carefully(struct scanner *scanner, struct window *window)
{
    const struct dialect *dialect = scanner->reader.dialect;
    size_t size;
    enum sign sign = sign_at(dialect, *window, &size);
    if (sign != SIGN_NONE) {
        if (sign != SIGN_UNDECIDED)
            pass_sign(scanner, window, sign, size);
        return sign != SIGN_UNDECIDED;
    }
    struct chain chain;
    chain_follow(&chain, &scanner->reader, *window);
    enum verdict verdict = judge(scanner, *window, &chain);
    if (verdict == VERDICT_TAKE)
        verdict = judge_leap(scanner, *window, &chain);
    if (verdict != VERDICT_TAKE) {
        if (verdict == VERDICT_SKIP)
            skip(scanner, window, 1, false);
        return verdict == VERDICT_SKIP;
    }
    struct record *record = &chain.records[0];
    enum timing timing = timeline_judge(&scanner->timeline, dialect, &chain, damage_of(scanner));
    if (scanner->reset_due ||
        (scanner->boot_signalled && record->has_stamp && record->stamp < scanner->timeline.stamp))
        timing = TIMING_RESET;
    if (timing == TIMING_WRONG)
        skip(scanner, window, 1, false);
    else
        take(scanner, window, &chain, timing);
    return true;
}

size_t scan(struct scanner *scanner, const uint8_t *bytes, size_t size, bool is_final)
{
    struct window window = {bytes, bytes + size, is_final};
    while (window.at < window.end) {
        if (scanner->in_step && scanner->timeline.started)
            take_smooth_run(scanner, &window);
        if (!read_carefully(scanner, &window))
            break;
    }
    if (is_final)
        count_damage(scanner, scanner->skipped - scanner->skipped_zeros);
    return (size_t)(window.at - bytes);
}
