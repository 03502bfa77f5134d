/* Threads of fixed priority that wait for semaphores, switched in PendSV. main() is thread 0, the
 * least urgent, and never waits; a higher number is more urgent. */
#ifndef PRIORITIES_H
#define PRIORITIES_H

#include <stdint.h>

enum {
    MOST_THREADS = 5
};

/* Each thread has one semaphore, on which only it waits. */
void start_thread(uint32_t thread, void (*function)(void));
void give(uint32_t thread, uint32_t limit);
void take(void);

#endif
