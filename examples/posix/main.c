/* Two threads count primes. `primes trace.ctf` records them, for `anemo report trace.ctf`. */
#include <anemo/posix.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static int count_primes(int below)
{
    ANEMO_SCOPE("count_primes");
    int count = 0;
    for (int number = 2; number < below; number++) {
        int divisor = 2;
        while (divisor * divisor <= number && number % divisor)
            divisor++;
        count += divisor * divisor > number;
    }
    return count;
}

static void *work(void *unused)
{
    ANEMO_THREAD_NAME(anemo_posix_thread(), "worker");
    for (int below = 1000; below <= 20000; below += 1000)
        ANEMO_COUNTER("primes", count_primes(below));
    return unused;
}

int main(int argc, char **argv)
{
    const char *path = argc > 1 ? argv[1] : "trace.ctf";
    int failure = anemo_posix_start(path);
    if (failure) {
        fprintf(stderr, "cannot record to %s: %s\n", path, strerror(failure));
        return 1;
    }
    pthread_t worker;
    if (pthread_create(&worker, NULL, work, NULL) != 0)
        return 1;
    printf("%d primes\n", count_primes(100000));
    return pthread_join(worker, NULL);
}
