/* Drives the real recorder through one boot of a board whose clock the test decides. The stream
 * goes to standard output.
 *
 *   scripted CLOCK_HZ < lines of "TICKS ACTION VALUE", of which the first is "TICKS boot 0"
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <anemo/anemo.h>
#include <anemo_port.h>

uint32_t workload_cpu;
static uint64_t now, ticks_per_read;

uint32_t workload_clock(void)
{
    now += ticks_per_read;
    return (uint32_t)now;
}

static size_t write_stream(const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, stdout);
}

static void act(const char *action, uint64_t value)
{
    static ANEMO_SCOPE_DEFINE(work, "work");
    if (!strcmp(action, "sync"))
        anemo_sync((uint32_t)value);
    else if (!strcmp(action, "counter"))
        anemo_sync_counter(value);
    else if (!strcmp(action, "clock"))
        anemo_sync_clock(value);
    else if (!strcmp(action, "probe"))
        ANEMO_MARK("probe", value);
    else if (!strcmp(action, "begin"))
        anemo_scope_begin(&work);
    else if (!strcmp(action, "end"))
        anemo_scope_end(&work);
    else if (!strcmp(action, "send"))
        ANEMO_FLOW_BEGIN("message", value);
    else if (!strcmp(action, "receive"))
        ANEMO_FLOW_END("message", value);
    else
        abort();
}

int main(int count, char **arguments)
{
    char action[16];
    uint64_t value;
    if (count != 2 || scanf("%" SCNu64 " boot %" SCNu64, &now, &value) != 2)
        return 2;
    struct anemo_setup setup = {.clock_hz = (uint32_t)strtoul(arguments[1], NULL, 10),
                                .write = write_stream};

    /* From then on the clock stands still inside the recorder, so every stamp is known. */
    ticks_per_read = 1;
    if (!anemo_start(&setup))
        return 1;
    ticks_per_read = 0;
    anemo_poll();

    for (uint64_t ticks; scanf("%" SCNu64 " %15s %" SCNu64, &ticks, action, &value) == 3;) {
        if (ticks < now)
            return 3;
        now = ticks;
        act(action, value);
        anemo_poll();
    }
    anemo_flush();
    return 0;
}
