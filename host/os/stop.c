#include "os/stop.h"

#include <signal.h>

#include "base/vec.h"

static volatile sig_atomic_t requested;

static void note_request(int number)
{
    (void)number;
    requested = 1;
}

void stop_catch(bool on)
{
    struct sigaction action = {.sa_handler = on ? note_request : SIG_DFL};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* nohup asks for a hang-up to be ignored. */
    struct sigaction before;
    if (sigaction(SIGHUP, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

bool stop_is_requested(void)
{
    return requested;
}
