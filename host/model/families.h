/* Which operators do the same job in different libraries of kernels. */
#ifndef MODEL_FAMILIES_H
#define MODEL_FAMILIES_H

#include <stdbool.h>

/* Both are 0 for an operator that has no known counterpart. */
struct operator_family {
    unsigned char job, library;
};

struct operator_family operator_family_of(const char *name);

static inline bool operators_are_counterparts(struct operator_family a, struct operator_family b)
{
    return a.job == b.job && a.library != b.library;
}

#endif
