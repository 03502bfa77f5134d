/* Records far more than the ring holds, with no poll. */
#include "harness.h"

int main(void)
{
    start_recording();
    for (int i = 0; i < 5000; i++)
        ANEMO_MARK("number", i);
    anemo_flush();
    return 0;
}
