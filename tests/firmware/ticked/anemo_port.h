/* The least that ticked_port.h needs: a tick, and no threads. */
#ifndef ANEMO_PORT_H
#define ANEMO_PORT_H

#define ANEMO_TICK_HZ 1000
#define ANEMO_CPU_HZ 25000000
#define ANEMO_LOCK_LEVEL 0x40
#define ANEMO_PORT_SWITCH_HOOK() anemo_thread_switch(0, ANEMO_SWITCH_UNKNOWN)
#define anemo_port_thread(cpu) ((void)(cpu), 0U)

#include "ticked_port.h"

#endif
