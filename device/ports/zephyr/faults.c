/* What Zephyr knows of a fatal error, and of the reset before this boot. */
#include <zephyr/drivers/hwinfo.h>
#include <zephyr/fatal.h>
#include <zephyr/init.h>

#include "kept.h"
#include "zephyr_port.h"

/* k_panic() and its kin raise an exception whose address is that of the next instruction. Where
 * they end a function, that is another function's, so read_registers() goes back to theirs. */

#ifdef CONFIG_CPU_CORTEX_M
/* Zephyr hands on a copy of the exception's frame, so the thread's stack is found by its pointer.
 */
ANEMO_LOCAL void read_registers(const struct arch_esf *registers, struct anemo_fault *fault)
{
    enum {
        FRAME_BYTES = 32,
        FPU_FRAME_BYTES = 72,
        WAS_ALIGNED = 1 << 9,
        SVC_BYTES = 2
    };
    fault->pc = registers->basic.pc - (__get_IPSR() == 16 + SVCall_IRQn ? SVC_BYTES : 0);
    fault->link = registers->basic.lr;
    if (registers->basic.xpsr & IPSR_ISR_Msk)
        return;
    uintptr_t stack = __get_PSP() + FRAME_BYTES;
#ifdef CONFIG_FPU
    stack += FPU->FPCAR == stack ? FPU_FRAME_BYTES : 0;
#endif
    fault->stack = (const void *)(stack + (registers->basic.xpsr & WAS_ALIGNED ? 4 : 0));
}
#elif defined(CONFIG_RISCV)
ANEMO_LOCAL void read_registers(const struct arch_esf *registers, struct anemo_fault *fault)
{
    const uintptr_t ecall_bytes = 4;
    uintptr_t cause = csr_read(mcause);
    bool is_ecall = cause == RISCV_EXC_ECALLM || cause == RISCV_EXC_ECALLU;
    fault->pc = registers->mepc - (is_ecall ? ecall_bytes : 0);
    fault->link = registers->ra;
}
#else
#define read_registers(registers, fault) (void)0
#endif

void _StackCheckHandler(void) __weak;

/* Zephyr gives a broken canary the reason of an overflow, though the stack may have room. */
ANEMO_INLINE_ bool is_from_canary(uintptr_t pc)
{
    const uintptr_t handler_bytes = 32;
    return _StackCheckHandler && pc - ((uintptr_t)_StackCheckHandler & ~1U) < handler_bytes;
}

void anemo_record_fault(unsigned int reason, const struct arch_esf *registers)
{
    struct anemo_fault fault = {0};
    if (registers)
        read_registers(registers, &fault);
    const struct k_thread *thread = _kernel.cpus[anemo_port_cpu()].current;
    uintptr_t start = thread->stack_info.start;
    uint32_t size = (uint32_t)thread->stack_info.size;
    bool is_canary = reason == K_ERR_STACK_CHK_FAIL && is_from_canary(fault.pc);
    bool has_overflowed =
        reason == K_ERR_STACK_CHK_FAIL && !is_canary && !anemo_these_levels()->depth;
    if (has_overflowed)
        fault.stack = (const void *)start;
    if ((uintptr_t)fault.stack - start < size)
        fault.stack_end = (const void *)(start + size);
    if (is_canary)
        anemo_record_crash(ANEMO_CHECK_CANARY, ANEMO_SYSTEM_CHECKS, &fault);
    else
        anemo_record_crash(
            reason, IS_ENABLED(CONFIG_ARM) ? ANEMO_SYSTEM_ZEPHYR_ARM : ANEMO_SYSTEM_ZEPHYR, &fault);
    const uint32_t full[] = {(uint32_t)start,   size, size, size, ANEMO_ID_OF(thread),
                             ANEMO_MEMORY_STACK};
    if (has_overflowed)
        ANEMO_EMIT_LONG(memory, full, NULL);
}

#if ANEMO_KEEPS_RING && defined(CONFIG_HWINFO)
/* Many chips add each reset's flag to the earlier ones, and clearing them is the application's
 * right. So only a flag that is new, or the only one, counts. */
enum anemo_reset anemo_find_reset_cause(void)
{
    static ANEMO_KEPT uint32_t earlier_flags;
    uint32_t flags = 0;
    if (hwinfo_get_reset_cause(&flags))
        return ANEMO_RESET_UNKNOWN;
    uint32_t fresh = flags & (flags - 1) ? flags & ~earlier_flags : flags;
    earlier_flags = flags;
    if (fresh & RESET_WATCHDOG)
        return ANEMO_RESET_WATCHDOG;
    if (fresh & RESET_CPU_LOCKUP)
        return ANEMO_RESET_LOCKUP;
    if (fresh & RESET_BROWNOUT && !(fresh & RESET_POR))
        return ANEMO_RESET_BROWNOUT;
    if (fresh & RESET_SOFTWARE)
        return ANEMO_RESET_SOFTWARE;
    return fresh ? ANEMO_RESET_OUTSIDE : ANEMO_RESET_UNKNOWN;
}
#else
enum anemo_reset anemo_find_reset_cause(void)
{
    return ANEMO_RESET_UNKNOWN;
}
#endif

#if ANEMO_KEEPS_RING
ANEMO_LOCAL int salvage(void)
{
    anemo_salvage_ring();
    return 0;
}

SYS_INIT_NAMED(anemo_salvage, salvage, EARLY, 0);
#endif
