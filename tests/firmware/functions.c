/* Built with -finstrument-functions. */
#include "harness.h"

APART static void leaf(void)
{
    spin(50);
}

APART static void outside(void)
{
    leaf();
}

APART static void recurse(int depth)
{
    leaf();
    if (depth)
        recurse(depth - 1);
}

APART static void window(void)
{
    recurse(2);
}

APART static void flood(void)
{
    spin(100);
}

ANEMO_UNTRACED int main(void)
{
    ANEMO_TRACE_FUNCTIONS(window, window);
    start_recording();
    for (int i = 0; i < 2; i++) {
        outside();
        window();
    }
    outside();
    anemo_flush();

    ANEMO_TRACE_FUNCTIONS(NULL, NULL);
    for (int i = 0; i < 10; i++) {
        ANEMO_SCOPE("kept");
        for (int call = 0; call < 100; call++)
            flood();
    }
    anemo_flush();
    return 0;
}
