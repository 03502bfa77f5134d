#include "recorder.h"

void anemo_flow_(uint32_t kind, struct anemo_name *name, uint32_t id, uint32_t deadline)
{
    if (!ANEMO_READ(name->key))
        anemo_register(name);
    if (deadline)
        ANEMO_EMIT_(flow_deadline, deadline, name->key);
    anemo_emit_(kind, id, name->key);
}
