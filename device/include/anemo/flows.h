/* Flows and deadlines; docs/real-time.md is their guide. <anemo/anemo.h> includes this.
 * They are recorded with ANEMO_CLASS_SCOPES and, like scopes, never give way to other events. */
#ifndef ANEMO_FLOWS_H
#define ANEMO_FLOWS_H

#include <anemo/anemo.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Begins a stretch of work that any thread, interrupt or core may end. `id` is a 32-bit number that
 * tells it from others of this name that are under way, such as a sequence number or an address. */
#define ANEMO_FLOW_BEGIN(name, id) ANEMO_FLOW_(flow_begin, name, id, 0)

/* As ANEMO_FLOW_BEGIN(), for a flow that is late if it takes longer than this. */
#define ANEMO_FLOW_BEGIN_WITHIN(name, id, microseconds) \
    ANEMO_FLOW_(flow_begin, name, id, microseconds)

/* Optional: says that the running thread has just taken the flow over, as from a queue. */
#define ANEMO_FLOW_STEP(name, id) ANEMO_FLOW_(flow_step, name, id, 0)

/* Ends the flow that began with this name and id. */
#define ANEMO_FLOW_END(name, id) ANEMO_FLOW_(flow_end, name, id, 0)

/* Says that each round of the running thread or interrupt must end this soon after its release.
 * Call it in every round if the host may start to listen late. */
ANEMO_INLINE_ void anemo_deadline(uint32_t microseconds)
{
    if (anemo_recording(ANEMO_CLASS_SCOPES))
        ANEMO_OR_FORWARD_(ANEMO_EMIT_(deadline, microseconds, 0), deadline, NULL, microseconds, 0,
                          NULL);
}

#ifdef __cplusplus
}
#endif

#endif
