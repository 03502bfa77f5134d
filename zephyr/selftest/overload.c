/* Floods the link with a known number of marks and nothing else, then dies. */
#include <anemo/anemo.h>
#include <zephyr/kernel.h>

enum {
    MARKS = 20000
};

static void run(void *first, void *second, void *third)
{
    k_msleep(300);
    anemo_enable(ANEMO_CLASS_ALL & ~ANEMO_CLASS_VALUES, false);
    for (int mark = 0; mark < MARKS; mark++) {
        ANEMO_MARK("flood", mark);
        k_busy_wait(20);
    }
    k_sleep(K_SECONDS(2));
    anemo_enable(ANEMO_CLASS_ALL, true);
    printk("still running after %d marks\n", MARKS);
    ANEMO_MARK("last words", MARKS);
    k_panic();
}

K_THREAD_DEFINE(selftest, 1024, run, NULL, NULL, NULL, 5, 0, 0);
