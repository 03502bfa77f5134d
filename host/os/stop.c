#include "os/stop.h"

#include <signal.h>
#include <stdatomic.h>

#include "base/vec.h"

static atomic_bool requested;

static void note_request(int number)
{
    (void)number;
    requested = true;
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
