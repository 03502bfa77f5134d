#ifndef OS_MEMORY_H
#define OS_MEMORY_H

#include <stddef.h>

/* Asks for huge pages under a large block from malloc(). A trace's tables are written once from
 * end to end, and faulting them in page by page is a fifth of the time to read it. */
void os_prefer_huge_pages(void *block, size_t bytes);

#endif
