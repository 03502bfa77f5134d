/* The kernel's list of threads runs through the application's memory, which a stray write or a
 * thread that outlives its struct can spoil. So a pointer from it is followed only if it lies among
 * those that were seen at threads' births. */
#ifndef ANEMO_EXTENT_H
#define ANEMO_EXTENT_H

#include "recorder.h"

struct extent {
    uintptr_t lowest, highest;
};

ANEMO_INLINE_ void extent_widen(struct extent *extent, uintptr_t low, uintptr_t high)
{
    anemo_lock_key key = anemo_port_lock();
    extent->lowest = MIN(extent->lowest, low);
    extent->highest = MAX(extent->highest, high);
    anemo_port_unlock(key);
}

ANEMO_INLINE_ bool extent_holds(const struct extent *extent, uintptr_t address)
{
    return extent->lowest <= address && address <= extent->highest;
}

#endif
