/* Gets the last events out before the kernel deals with a fatal error. */
#include <zephyr/fatal.h>

#include "zephyr_port.h"

bool anemo_in_fatal_error;

void __real_z_fatal_error(unsigned int reason, const struct arch_esf *registers);

ANEMO_LOCAL void flush(uint32_t reason)
{
    bool was_free = anemo_recorder.drain_free; /* a drain under way may never go on */
    anemo_recorder.drain_free = true;
    if (anemo_transport.poll)
        anemo_transport.poll();
    ANEMO_EMIT_(fatal, reason, 0);
    anemo_describe();
    anemo_service(true);
    anemo_recorder.drain_free = was_free;
}

ANEMO_UNTRACED void __wrap_z_fatal_error(unsigned int reason, const struct arch_esf *registers)
{
    unsigned int key = arch_irq_lock();
    bool first = !anemo_in_fatal_error && anemo_classes_;
    anemo_in_fatal_error = true;
    if (first && IS_ENABLED(CONFIG_ANEMO_TRANSPORT_RAM))
        anemo_fatal(reason); /* freezes, also if the system goes on without that thread */
    else if (first)
        flush(reason);
    arch_irq_unlock(key);
    __real_z_fatal_error(reason, registers);
    anemo_in_fatal_error = false;
}
