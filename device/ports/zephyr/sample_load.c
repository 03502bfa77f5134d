/* CPU load: the share of each interval that a CPU spent outside its idle thread. */
#include "zephyr_port.h"

static struct load {
    uint64_t idle, busy;
    uint32_t since;
    bool is_idle;
} loads[ANEMO_CPUS];

ANEMO_LOCAL void add_up(struct load *load)
{
    uint32_t now = anemo_port_clock();
    *(load->is_idle ? &load->idle : &load->busy) += load->since ? now - load->since : 0;
    load->since = now;
}

void anemo_note_idle(bool entering)
{
    anemo_lock_key key = anemo_port_lock();
    struct load *load = &loads[anemo_port_cpu()];
    add_up(load);
    load->is_idle = entering;
    anemo_port_unlock(key);
}

bool anemo_sample_load(size_t cpu)
{
    if (cpu >= arch_num_cpus())
        return false;
    anemo_lock_key key = anemo_port_lock();
    struct load *load = &loads[cpu];
    add_up(load);
    uint64_t busy = load->busy;
    uint64_t all = load->busy + load->idle;
    load->busy = load->idle = 0;
    anemo_port_unlock(key);
    if (all)
        ANEMO_EMIT_(cpu_load, (uint32_t)((busy * 1000 + all / 2) / all) | (uint32_t)cpu << 16, 0);
    return true;
}
