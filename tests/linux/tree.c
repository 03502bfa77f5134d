/* A known call tree, which tests/e2e/perf_support.py spells out. It needs no C library. */
#include "tree.h"

static volatile unsigned sink;

static inline __attribute__((always_inline)) unsigned step(unsigned x)
{
    return ((x ^ x << 13) * 2654435761U) ^ x >> 7;
}

NAMED unsigned spin(unsigned x, int turns)
{
    while (turns--)
        x = step(x);
    return x;
}

NAMED unsigned middle(unsigned x, int unit)
{
    return spin(x, 3 * unit) + 1;
}

NAMED unsigned outer(unsigned x, int unit)
{
    return middle(x, unit) + 1;
}

NAMED unsigned recurse(unsigned x, int unit, int depth)
{
    return sink = depth ? recurse(x, unit, depth - 1) : spin(x, unit);
}

NAMED unsigned with_array(unsigned x, int unit)
{
    volatile char array[64 + (x & 255)];
    array[0] = 1;
    return spin(x, unit) + (unsigned)array[0];
}

static unsigned (*volatile by_pointer)(unsigned, int) = with_array;

/* Its frame is larger than the stack that a sample copies. */
NAMED unsigned big_frame(unsigned x, int unit)
{
    volatile char array[16384];
    array[x & 255] = 1;
    return spin(x, unit / 4) + (unsigned)array[x & 255];
}

/* Most of its time is in its prologue and epilogue. */
NAMED unsigned tiny(unsigned x)
{
    volatile unsigned kept = x;
    return spin(x, 1) + kept;
}

NAMED unsigned run_tree(unsigned x, int unit)
{
    x = big_frame(by_pointer(recurse(outer(x, unit), unit, 8), unit), unit);
    for (int i = 0; i < unit / 2; i++)
        x = tiny(x);
    return x + 1;
}
