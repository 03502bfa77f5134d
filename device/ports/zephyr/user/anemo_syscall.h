/* The one system call, by which a user thread records. */
#ifndef ANEMO_SYSCALL_H
#define ANEMO_SYSCALL_H

#include <zephyr/kernel.h>

/* `what` is the id of the event, or one of enum anemo_user_control. */
__syscall bool anemo_user_call(uint32_t what, const void *subject, uint32_t first, uint32_t second,
                               const void *detail);

#include <zephyr/syscalls/anemo_syscall.h>

#endif
