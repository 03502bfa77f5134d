/* Stands ahead of Zephyr's header of this name. With no tracing format chosen, that one defines
 * every hook as empty, and those that Anemo records are then defined again. */
#ifndef ANEMO_TRACING_H
#define ANEMO_TRACING_H

#include_next <zephyr/tracing/tracing.h>

#ifndef _ASMLANGUAGE
#include <anemo/heap_room.h>
#include <anemo/hooks.h>
#endif

#endif
