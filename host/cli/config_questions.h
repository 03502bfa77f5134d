#ifndef CLI_CONFIG_QUESTIONS_H
#define CLI_CONFIG_QUESTIONS_H

#include "config/plan.h"

/* Fills in a core's plan from answers on standard input. A wrong answer is asked for again. */
bool config_ask(struct plan *plan, struct error *error);

#endif
