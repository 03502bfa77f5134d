#include "import/ctf/choose.h"

#include "import/ctf/scan.h"

enum {
    ENOUGH_RECORDS = 12
};

struct tally {
    uint64_t records, bytes, first_offset, disturbances, changes_of_id, last_id;
    uint64_t score;
};

static void count_record(void *context, const struct finding *finding)
{
    struct tally *tally = context;
    const struct record *record = finding->record;
    if (!tally->records++)
        tally->first_offset = finding->offset;
    else
        tally->changes_of_id += record->id != tally->last_id;
    tally->last_id = record->id;
    tally->bytes += record->size;
    tally->score += record->kind ? record->size : record->header_size;
    tally->disturbances += finding->starts_boot || finding->follows_damage;
}

/* A table in a program or an image can pass for a few records, but not for most of a file. */
static enum probe_result confidence_of(const struct tally *tally, uint64_t damaged,
                                       const struct dialect *dialect)
{
    if (tally->records && !damaged)
        return tally->records >= ENOUGH_RECORDS ? PROBE_YES : PROBE_MAYBE;
    uint64_t damaged_later = damaged - MIN(damaged, tally->first_offset);
    bool is_varied = tally->changes_of_id * 4 >= tally->records;
    bool is_calm = tally->disturbances * 4 <= tally->records;
    if (tally->records >= ENOUGH_RECORDS && is_varied && is_calm &&
        tally->bytes >= 4 * damaged_later)
        return PROBE_YES;
    if (tally->records >= 3 && tally->bytes >= 2 * damaged && is_calm)
        return PROBE_MAYBE;
    bool is_patchy = tally->records >= ENOUGH_RECORDS && is_varied &&
                     (is_calm || dialect->lacks_kernel) && tally->bytes * 4 >= damaged_later;
    return is_patchy ? PROBE_MAYBE : PROBE_NO;
}

static struct choice try_all(const struct dialects *dialects, struct scanner *scanner,
                             const uint8_t *bytes, size_t size)
{
    struct choice best = {&dialects->items[0], PROBE_NO};
    uint64_t best_score = 0;
    /* No score exceeds the size. */
    for (size_t i = 0; i < dialects->count && best_score + best_score / 4 < size; i++) {
        struct tally tally = {0};
        memset(scanner, 0, sizeof *scanner);
        scanner->reader.dialect = &dialects->items[i];
        scanner->on_record = count_record;
        scanner->context = &tally;
        scan(scanner, bytes, size, true);
        /* A later dialect knows fewer events, so it must do clearly better. */
        if (tally.score > best_score + best_score / 4) {
            best_score = tally.score;
            best.dialect = &dialects->items[i];
            best.confidence = confidence_of(&tally, scanner->damaged_bytes, best.dialect);
        }
    }
    return best;
}

struct choice choose_dialect(const struct dialects *dialects, const uint8_t *bytes, size_t size)
{
    struct choice choice = {NULL, PROBE_NO};
    struct scanner *scanner = malloc(sizeof *scanner);
    for (size_t tried = FIRST_TRIAL_BYTES; scanner; tried *= 2) {
        choice = try_all(dialects, scanner, bytes, MIN(tried, size));
        if (tried >= size || choice.confidence == PROBE_YES)
            break;
    }
    free(scanner);
    return choice;
}
