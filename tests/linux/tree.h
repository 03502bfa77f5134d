#ifndef TREE_H
#define TREE_H

/* A result is used after each call, so that none becomes a jump. */
#define NAMED __attribute__((noinline, used))

unsigned spin(unsigned x, int turns);
unsigned run_tree(unsigned x, int unit);

#endif
