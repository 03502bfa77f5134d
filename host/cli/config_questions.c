#include "cli/config_questions.h"

#include <ctype.h>
#include <stdio.h>

#include "base/utf8.h"
#include "cli/message.h"
#include "os/terminal.h"

enum {
    LONGEST_ANSWER = 1000,
    MOST_TRIES = 20
};

static char *trim(char *line)
{
    line += utf8_mark_size(line);
    line += strspn(line, " \t");
    for (size_t length = strlen(line); length && isspace((unsigned char)line[length - 1]);)
        line[--length] = '\0';
    return line;
}

static bool ask(struct plan *plan, const char *setting, const char *question, const char *usual,
                struct error *error)
{
    char line[LONGEST_ANSWER + sizeof "\n"];
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        terminal_say("%s%s%s [%s] ", plan->core, *plan->core ? ": " : "", question, usual);
        if (!fgets(line, sizeof line, stdin)) {
            terminal_say("\n");
            return error_set(error, "the answers ended early, so nothing was written");
        }
        if (!strchr(line, '\n') && !feof(stdin))
            return error_set(error,
                             "an answer is binary, UTF-16 or over %d bytes, so nothing was "
                             "written; give short lines of UTF-8",
                             LONGEST_ANSWER);
        const char *answer = trim(line);
        if (plan_set(plan, setting, *answer ? answer : usual, error))
            return true;
        print_warning(error->message);
    }
    return error_set(error,
                     "%d answers in a row did not fit, so nothing was written; give flags instead",
                     MOST_TRIES);
}

bool config_ask(struct plan *plan, struct error *error)
{
    return ask(plan, "calls", "Record the call graph?", "no", error) &&
           (!plan->calls || ask(plan, "trigger", "Inside which function?", "main", error)) &&
           ask(plan, "ai", "Profile an AI model: tflm, tvm, executorch or off?", "off", error) &&
           ask(plan, "cpu-load", "Sample CPU load how often, or off?", "1s", error) &&
           ask(plan, "memory", "Sample stacks and heaps how often, or off?", "1s", error) &&
           ask(plan, "link", "Send through: console, uart, usb, rtt or ram?", "console", error) &&
           (plan->link != PLAN_UART ||
            (ask(plan, "uart", "The UART's devicetree label?", "uart1", error) &&
             ask(plan, "baud", "Its baud rate?", "115200", error)));
}
