#include "record/script.h"

#include "base/shell.h"

static const char checks[] =
    "stop() { echo \"anemo:failed $1\"; exit 1; }\n"
    "echo; echo anemo:started\n"
    "PATH=$PATH:/usr/sbin:/sbin\n"
    "command -v perf >/dev/null || stop perf\n"
    "[ -e /proc/sys/kernel/perf_event_paranoid ] || stop kernel\n"
    "read level </proc/sys/kernel/perf_event_paranoid; echo \"anemo:paranoid $level\"\n"
    "while read key real user rest; do [ \"$key\" = Uid: ] && echo \"anemo:user $user\"; "
    "done </proc/self/status\n";

/* Trials show whether the kernel can put build IDs into the stream, which lets the reader refuse a
 * wrong binary, and whether this user may have a larger buffer. */
static const char trial[] =
    "try() { said=$(perf record -N -o - \"$@\" -- sh -c : 2>&1 >/dev/null </dev/null); }\n"
    "for extra in '--buildid-mmap -m 4M' --buildid-mmap '-m 4M' '' none; do\n"
    "  [ \"$extra\" = none ] && { echo \"$said\" >&2; stop trial; }\n"
    "  try $extra \"$@\" && break\n"
    "done\n"
    "[ -e /proc/kallsyms ] || echo anemo:no_symbols\n"
    "printf '" SCRIPT_SYMBOLS_LINE "'; cat /proc/kallsyms 2>/dev/null; printf '" SCRIPT_DATA_LINE
    "'\n"
    "exec 3<&0\n"
    "( (read line <&3; kill -INT $$) >/dev/null 2>&1 & )\n"
    "exec </dev/null 3<&- perf record -N -o - $extra \"$@\"";

static void write_target_check(const struct record_request *request, struct out *script)
{
    if (request->name) {
        out_text(script, "set -- $(pidof");
        quote_for_shell(request->name, script);
        out_text(script, "); [ $# -gt 0 ] || stop process\nIFS=,; pids=\"$*\"; unset IFS\n");
    } else if (request->pid) {
        out_printf(script, "pids=%s; [ -d /proc/$pids ] || stop process\n", request->pid);
    } else if (request->program) {
        out_text(script, "command -v");
        quote_for_shell(request->program[0], script);
        out_text(script, " >/dev/null || stop program\n");
    }
}

void script_write(struct record_request *request, struct out *script)
{
    bool attaches = request->pid || request->name;
    out_text(script, checks);
    write_target_check(request, script);
    out_printf(script, "set --%s%s\n%s", out_string(&request->options),
               attaches || request->program ? "" : " -a", trial);
    out_text(script, attaches ? " -p \"$pids\"" : request->program ? " --" : "");
    for (char *const *word = request->program; word && *word; word++)
        quote_for_shell(*word, script);
}

static long number_after(const char *output, const char *key)
{
    const char *line = strstr(output, key);
    return line ? strtol(line + strlen(key), NULL, 10) : 0;
}

/* The value of perf_event_paranoid, as far as it binds this user. */
static long restriction(const char *output)
{
    return number_after(output, "anemo:user ") ? number_after(output, "anemo:paranoid ") : -1;
}

bool script_explain(const struct record_request *request, const char *output, struct error *error)
{
    bool is_system_wide = !request->pid && !request->name && !request->program;
    if (!strstr(output, "anemo:started"))
        return error_set(error, "no shell could be started there; check that plain ssh reaches it");
    if (strstr(output, "anemo:failed perf"))
        return error_set(error,
                         "perf is not installed; add it to the image (Yocto: IMAGE_INSTALL:append "
                         "= \" perf\"; Buildroot: BR2_PACKAGE_LINUX_TOOLS_PERF; ptxdist: "
                         "KERNEL_TOOL_PERF; Debian: linux-perf)");
    if (strstr(output, "anemo:failed kernel"))
        return error_set(error, "the kernel has no perf events, or /proc is not mounted; build it "
                                "with CONFIG_PERF_EVENTS=y");
    if (strstr(output, "anemo:failed process"))
        return error_set(error, "no process '%s' is running; check with ps",
                         request->name ? request->name : request->pid);
    if (request->program && strstr(output, "anemo:failed program"))
        return error_set(error, "there is no program '%s'; give its whole path",
                         request->program[0]);
    if (restriction(output) > (is_system_wide ? 0 : 1))
        return error_set(
            error,
            "perf could not record, and perf_event_paranoid is %ld; record as root, or "
            "run 'echo %d > /proc/sys/kernel/perf_event_paranoid' as root",
            restriction(output), !is_system_wide);
    return error_set(error,
                     "perf could not record, and says why above; a hardware event needs "
                     "CONFIG_HW_PERF_EVENTS, a tracepoint CONFIG_EVENT_TRACING, and a perf with no "
                     "DWARF support needs --call-graph fp");
}

const char *script_warning(const char *output)
{
    if (restriction(output) > 1)
        return "perf_event_paranoid keeps the kernel's time and the stacks of waits from this "
               "user; "
               "record as root, or run 'echo 1 > /proc/sys/kernel/perf_event_paranoid' as root";
    if (strstr(output, "anemo:no_symbols"))
        return "the kernel's functions will have no names; build it with CONFIG_KALLSYMS=y";
    return NULL;
}
