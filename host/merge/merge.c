#include "merge/part.h"

/* With no default, a kind of row that has no case here does not compile. Most new ones need only a
 * loop of EACH_COPY, as in merge_gaps(), and their order restored in merge_order(). */
static void merge_rows(struct part *part, enum row_kind kind)
{
    switch (kind) {
    case ROW_TOTALS:
    case ROW_WARNING:
    case ROW_SOURCE:
        break;
    }
}
