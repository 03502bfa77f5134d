/* Calls four functions in turn for ever, and takes commands. Built with -finstrument-functions. */
#include "harness.h"

APART static void opening(void)
{
    spin(1000);
}

APART static void between(void)
{
    spin(2000);
}

APART static void closing(void)
{
    spin(3000);
}

APART static void outside(void)
{
    spin(4000);
}

ANEMO_UNTRACED int main(void)
{
    start_recording();
    for (;;) {
        uint8_t byte;
        while (board_read(&byte))
            anemo_receive(byte);
        opening();
        between();
        closing();
        outside();
        anemo_poll();
    }
}
