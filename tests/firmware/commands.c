/* Takes commands on the UART. Of the other bytes, a digit runs the workload and `q` ends the run.
 */
#include "harness.h"

static void work(int step)
{
    ANEMO_SCOPE("work");
    ANEMO_MARK("step", step);
}

int main(void)
{
    start_recording();
    for (;;) {
        uint8_t byte;
        anemo_poll();
        if (!board_read(&byte) || anemo_receive(byte))
            continue;
        if (byte == 'q')
            break;
        work(byte - '0');
    }
    anemo_fatal(42);
    work(-1);
    anemo_flush();
    return 0;
}
