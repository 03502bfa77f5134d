#include "recorder.h"

/* A scope's first use, its class switched off, or a key that takes two bytes. */
ANEMO_LOCAL __attribute__((noinline)) void emit_unusual(uint32_t kind, struct anemo_name *scope)
{
    const uint32_t widened = ANEMO_KIND_(scope_begin_wide) - ANEMO_KIND_(scope_begin);
    if (!scope->key)
        anemo_register(scope);
    if (!(scope->off & ANEMO_OFF_BY_CLASS))
        anemo_emit_(scope->short_key ? kind : kind + widened, scope->key, 0);
}

ANEMO_INLINE_ void emit(uint32_t kind, struct anemo_name *scope)
{
    uint32_t key = scope->short_key;
    if (key)
        anemo_emit_(kind, key, key);
    else
        emit_unusual(kind, scope);
}

void anemo_scope_begin_(struct anemo_name *scope)
{
    emit(ANEMO_KIND_(scope_begin), scope);
}

void anemo_scope_end_(struct anemo_name *scope)
{
    emit(ANEMO_KIND_(scope_end), scope);
}

void anemo_scope_enable(struct anemo_name *scope, bool on)
{
    anemo_register(scope);
    anemo_lock_key key = anemo_port_lock();
    scope->off = on ? 0 : ANEMO_OFF_BY_NAME;
    anemo_update_scope(scope);
    anemo_port_unlock(key);
}
