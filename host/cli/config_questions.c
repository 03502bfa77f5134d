#include "cli/config_questions.h"

#include <ctype.h>
#include <stdio.h>

#include "cli/message.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static char *trim(char *line)
{
    if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        line += strlen(BYTE_ORDER_MARK);
    line += strspn(line, " \t");
    for (size_t length = strlen(line); length && isspace((unsigned char)line[length - 1]);)
        line[--length] = '\0';
    return line;
}

static bool ask(struct plan *plan, const char *setting, const char *question, const char *usual,
                struct error *error)
{
    char *line = NULL;
    size_t room = 0;
    bool answered = false;
    while (!answered) {
        fprintf(stderr, "%s%s%s [%s] ", plan->core, *plan->core ? ": " : "", question, usual);
        if (getline(&line, &room, stdin) < 0) {
            fputc('\n', stderr);
            error_set(error, "the answers ended early, so nothing was written");
            break;
        }
        const char *answer = trim(line);
        answered = plan_set(plan, setting, *answer ? answer : usual, error);
        if (!answered)
            print_warning(error->message);
    }
    free(line);
    return answered;
}

bool config_ask(struct plan *plan, struct error *error)
{
    return ask(plan, "calls", "Record the call graph?", "no", error) &&
           (!plan->calls || ask(plan, "trigger", "Inside which function?", "main", error)) &&
           ask(plan, "ai", "Profile an AI model: tflm, tvm or off?", "off", error) &&
           ask(plan, "cpu-load", "Sample CPU load how often, or off?", "1s", error) &&
           ask(plan, "memory", "Sample stacks and heaps how often, or off?", "1s", error) &&
           ask(plan, "link", "Send through: console, uart, usb, rtt or ram?", "console", error) &&
           (plan->link != PLAN_UART ||
            (ask(plan, "uart", "The UART's devicetree label?", "uart1", error) &&
             ask(plan, "baud", "Its baud rate?", "115200", error)));
}
