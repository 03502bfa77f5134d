/* FreeRTOS 10.3 and later on one Cortex-M core; docs/freertos.md has its settings. */
#ifndef ANEMO_PORT_H
#define ANEMO_PORT_H

#include <FreeRTOS.h>
#include <task.h>

#if !defined(ANEMO_FREERTOS_H)
#error "Anemo needs #include <anemo/freertos.h> at the end of FreeRTOSConfig.h"
#elif configNUMBER_OF_CORES > 1 || portUSING_MPU_WRAPPERS
#error "Anemo supports neither FreeRTOS's SMP nor its MPU ports"
#endif

#ifndef ANEMO_RING_BYTES
#define ANEMO_RING_BYTES 8192
#endif

#ifndef ANEMO_SUMMED_THREADS
#define ANEMO_SUMMED_THREADS 24
#endif

#if !defined(ANEMO_MUTED_INTERRUPTS) && !configUSE_TICKLESS_IDLE
#define ANEMO_MUTED_INTERRUPTS -1 /* the tick would fill a UART on its own */
#endif

#if __ARM_ARCH_ISA_THUMB >= 2 /* as in the kernel's critical sections */
#define ANEMO_LOCK_LEVEL (configMAX_SYSCALL_INTERRUPT_PRIORITY)
#endif

#ifdef configSYSTICK_CLOCK_HZ
#define ANEMO_SYSTICK_HZ (configSYSTICK_CLOCK_HZ)
#endif

#define ANEMO_TICK_HZ (configTICK_RATE_HZ)
#define ANEMO_CPU_HZ (configCPU_CLOCK_HZ)
#define ANEMO_SAMPLERS 2
#define ANEMO_STACK_PAINT 0xA5A5A5A5U
#define ANEMO_PORT_STATUS ANEMO_STATUS_NEGATED_PRIORITIES
#define ANEMO_PORT_DESCRIBE anemo_describe_task
#define ANEMO_PORT_END_OF_STACK anemo_end_of_task_stack
#define ANEMO_PORT_SWITCH_HOOK() \
    ANEMO_WITH_LOCK(anemo_tasks_.running = anemo_packets; anemo_hook_switch_(NULL))
#define ANEMO_PORT_EXECUTE anemo_execute_on_freertos
#define anemo_running ((const StaticTask_t *)anemo_tasks_.running)
#define anemo_port_thread(cpu) ((void)(cpu), (uint32_t)(uintptr_t)anemo_running)

ANEMO_UNTRACED bool anemo_describe_task(bool first);
ANEMO_UNTRACED bool anemo_execute_on_freertos(uint32_t command, uint32_t key, uint32_t value);
ANEMO_UNTRACED const uintptr_t *anemo_end_of_task_stack(const uintptr_t *stack);
ANEMO_UNTRACED void anemo_sample_heap(void);

#include "../cortex-m/ticked_port.h"

#endif
