/* A port whose clock and CPU number the program drives. */
#ifndef ANEMO_PORT_H
#define ANEMO_PORT_H

typedef int anemo_lock_key;

#ifndef ANEMO_CPUS
#define ANEMO_CPUS 1
#endif

extern uint32_t workload_cpu;
uint32_t workload_clock(void);

ANEMO_INLINE_ void anemo_port_start(void)
{
}

ANEMO_INLINE_ uint32_t anemo_port_clock(void)
{
    return workload_clock();
}

ANEMO_INLINE_ anemo_lock_key anemo_port_lock(void)
{
    return 0;
}

ANEMO_INLINE_ void anemo_port_unlock(anemo_lock_key key)
{
    (void)key;
}

ANEMO_INLINE_ uint32_t anemo_port_cpu(void)
{
    return workload_cpu;
}

ANEMO_INLINE_ uint32_t anemo_port_thread(size_t cpu)
{
    return (uint32_t)cpu;
}

#endif
