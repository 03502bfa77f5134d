/* Instants, counters and text. */
#include "recorder.h"

void anemo_value_(uint32_t kind, uint32_t bits, struct anemo_name *name)
{
    if (!name->key)
        anemo_register(name);
    anemo_emit_(kind, bits, name->key);
}

void anemo_event_(const char *name, uint32_t arg0, uint32_t arg1)
{
    const uint32_t fields[] = {arg0, arg1};
    ANEMO_EMIT_LONG(named_event, fields, name);
}

/* A text too long for one record goes on in the next. */
void anemo_text_(uint32_t id, const char *text)
{
    do {
        text += anemo_emit_long(id | ANEMO_RECORD_HEADER << 8, text, text);
    } while (*text);
}
