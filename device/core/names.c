/* The list of names. A name joins it on first use, so no linker script has to know about it. */
#include "recorder.h"

void anemo_update_scope(struct anemo_name *scope)
{
    bool on = anemo_classes_ & ANEMO_CLASS_SCOPES;
    scope->off = (scope->off & ANEMO_OFF_BY_NAME) | (on ? 0 : ANEMO_OFF_BY_CLASS);
    scope->short_key = on && scope->key <= UINT8_MAX ? (uint8_t)scope->key : 0;
}

void anemo_register(struct anemo_name *name)
{
    bool started = anemo_recorder.clock_hz; /* before that, the clock may not be readable */
    if (started)
        anemo_recorder_enter(ANEMO_PLACE_INLINE);
    anemo_lock_key key = anemo_port_lock();
    struct anemo_name **link = &anemo_recorder.names;
    uint32_t count = 1;
    for (; *link && *link != name; link = &(*link)->next)
        count += (*link)->kind == name->kind;
    if (!*link) {
        *link = name;
        if (name->kind < ANEMO_NAME_THREAD)
            name->key = count;
        if (name->kind == ANEMO_NAME_SCOPE)
            anemo_update_scope(name);
    }
    anemo_port_unlock(key);
    if (started)
        anemo_recorder_exit();
}

void anemo_set_name(struct anemo_name *storage, enum anemo_name_kind kind, uintptr_t id,
                    const char *name)
{
    if (storage->text)
        anemo_describe();
    storage->kind = (uint8_t)kind;
    storage->key = (uint32_t)id;
    storage->text = name;
    anemo_register(storage);
}
