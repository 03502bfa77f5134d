/* Two waves of threads, so that the second takes over the rings of the first. */
#include <pthread.h>

#include "../harness.h"

enum {
    THREADS = 6
};

static void *work(void *unused)
{
    for (int i = 0; i < 1000; i++) {
        ANEMO_SCOPE("outer");
        ANEMO_SCOPE("inner");
    }
    return unused;
}

int main(void)
{
    start_recording();
    for (int wave = 0; wave < 2; wave++) {
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++)
            pthread_create(&threads[i], NULL, work, NULL);
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
    return 0;
}
