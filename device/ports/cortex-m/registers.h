/* The core's own registers, with no need for CMSIS. */
#ifndef ANEMO_REGISTERS_H
#define ANEMO_REGISTERS_H

#define ANEMO_REGISTER(address) (*(volatile uint32_t *)(address))
#define ANEMO_ICSR ANEMO_REGISTER(0xE000ED04)

#endif
