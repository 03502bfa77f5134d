#include "analysis/lockouts.h"

/* A function is known by its symbol, and with no ELF each instruction stands for itself. */
static struct lockout_figures *row_of(struct lockout_analysis *lockouts, const struct trace *trace,
                                      const struct trace_lockout *lockout)
{
    const struct trace_symbol *symbol =
        trace_find_symbol(trace, trace->sites.items[lockout->site].key.address);
    const uint32_t key[] = {lockout->kind, symbol ? NO_INDEX : lockout->site,
                            symbol ? symbol->name : 0, symbol ? symbol->file : 0};
    uint32_t id = pool_intern(&lockouts->keys, key, sizeof key);
    if (id == NO_INDEX || !VEC_EXTEND(&lockouts->rows, id))
        return NULL;
    struct lockout_figures *row = &lockouts->rows.items[id - 1];
    row->kind = lockout->kind;
    row->site = lockout->site;
    return row;
}

bool lockouts_update(struct lockout_analysis *lockouts, const struct trace *trace,
                     const struct filter *filter)
{
    struct window window = filter_window(filter, trace);
    for (; lockouts->next < trace->lockouts.count; lockouts->next++) {
        const struct trace_lockout *lockout = &trace->lockouts.items[lockouts->next];
        if (!window_holds(window, lockout->start, lockout->end) ||
            !filter_has_thread(filter, lockout->thread))
            continue;
        struct lockout_figures *row = row_of(lockouts, trace, lockout);
        if (!row || !distribution_add(&row->each, lockout->end - lockout->start, lockout->start))
            return false;
        add_time(&row->total, lockout->end - lockout->start);
        if (row->each.worst_at == lockout->start)
            row->worst_thread = lockout->thread;
    }
    VEC_EACH (row, &lockouts->rows)
        distribution_settle(&row->each);
    return true;
}

void lockouts_free(struct lockout_analysis *lockouts)
{
    VEC_EACH (row, &lockouts->rows)
        distribution_free(&row->each);
    VEC_FREE(&lockouts->rows);
    pool_free(&lockouts->keys);
}
