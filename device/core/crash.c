/* Fatal errors. Their records arrive whatever the ring holds. */
#include "kept.h"
#include "return_address.h"

enum {
    RETURN_ADDRESSES = 32,
    SEARCHED_BYTES = 16384,
    CRASH_BYTES = 100 + RETURN_ADDRESSES * (ANEMO_KIND_(stack_word) >> 8),
    CRASH_PACKETS = 1 + CRASH_BYTES / (ANEMO_PACKET_BYTES - 100)
};

/* The host sees which packets went, and counts their events. */
ANEMO_LOCAL void force_room(void)
{
    anemo_lock_key key = anemo_port_lock();
    struct anemo_ring *ring = anemo_this_ring();
    if (!anemo_fits(ring, CRASH_BYTES + ANEMO_PREAMBLE)) {
        anemo_close_packet(ring);
        while (ring->free_count < CRASH_PACKETS && ring->oldest)
            anemo_free_packet(ring, anemo_pop_packet(&ring->oldest));
    }
    anemo_port_unlock(key);
}

ANEMO_LOCAL void record_stack(const uintptr_t *stack, const uintptr_t *end)
{
    uint32_t left = RETURN_ADDRESSES;
    for (uint32_t offset = 0; stack < end && offset < SEARCHED_BYTES && left;
         stack++, offset += sizeof *stack) {
        if (anemo_may_be_return_address(*stack)) {
            ANEMO_EMIT_(stack_word, (uint32_t)*stack, offset);
            left--;
        }
    }
}

void anemo_record_crash(uint32_t reason, enum anemo_system system, const struct anemo_fault *fault)
{
    if (!ANEMO_PEEK_(anemo_classes_) || anemo_refuses_event())
        return;
    if (ANEMO_POLICY == ANEMO_POLICY_DROP)
        force_room();
    ANEMO_EMIT_(fatal, reason, 0);
    anemo_expect_reset(true);
    if (!fault)
        return;
    const uint32_t fields[] = {(uint32_t)fault->pc, (uint32_t)fault->link, system};
    ANEMO_EMIT_LONG(fault, fields, NULL);
    record_stack(fault->stack, fault->stack_end);
}

void anemo_send_crash(uint32_t reason, enum anemo_system system, const struct anemo_fault *fault)
{
    if (!ANEMO_PEEK_(anemo_classes_) || anemo_refuses_event())
        return;
    anemo_lock_key key = anemo_port_lock();
    bool was_free = anemo_recorder.drain_free;
    anemo_recorder.drain_free = true;
    anemo_record_crash(reason, system, fault);
    if (anemo_recorder.write)
        anemo_flush_after_crash();
    else
        anemo_freeze(true);
    anemo_recorder.drain_free = was_free;
    anemo_port_unlock(key);
}

void anemo_fatal_at(uint32_t reason, const struct anemo_fault *fault)
{
    anemo_record_crash(reason, ANEMO_SYSTEM_OWN, fault);
    anemo_freeze(true);
}

void anemo_fatal(uint32_t reason)
{
    anemo_fatal_at(reason, NULL);
}
