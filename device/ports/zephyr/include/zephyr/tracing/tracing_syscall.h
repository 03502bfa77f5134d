/* Stands ahead of Zephyr's header of this name, whose hooks are empty. Almost any header may
 * include this one, so it includes nothing of the kernel's. */
#ifndef ANEMO_TRACING_SYSCALL_H
#define ANEMO_TRACING_SYSCALL_H

#include_next <zephyr/tracing/tracing_syscall.h>

#if defined(CONFIG_ANEMO_SYSCALLS) && !defined(_ASMLANGUAGE)

#ifdef __cplusplus
extern "C" {
#endif

/* With no name, the call ends. */
void anemo_hook_syscall_(unsigned int id, const char *name);

#ifdef __cplusplus
}
#endif

#undef sys_port_trace_syscall_enter
#undef sys_port_trace_syscall_exit
#define sys_port_trace_syscall_enter(id, name, ...) anemo_hook_syscall_(id, #name)
#define sys_port_trace_syscall_exit(id, name, ...) anemo_hook_syscall_(id, (const char *)0)

#endif

#endif
