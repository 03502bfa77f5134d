/* Gives commands to a running recorder, and reads its answers. */
#ifndef CAPTURE_CONTROL_H
#define CAPTURE_CONTROL_H

#include "capture/source.h"

enum control_answer {
    ANSWER_REFUSED,
    ANSWER_ACCEPTED,
    ANSWER_NO_COMMANDS, /* from a debugger, which sees that the firmware was built without them */
};

/* What the target has said of itself. */
struct control_state {
    uint32_t classes;
    uint8_t status;
    uint64_t code_anchor, data_anchor;
};

struct control;

/* Fails unless the target answers. `name` and the strings in `options` outlive it. */
struct control *control_open(const char *name, const struct source_options *options,
                             struct control_state *state, struct error *error);

/* Repeats the command until it is answered. Fails if it never is. */
bool control_give(struct control *control, uint8_t command, uint32_t key, uint32_t value,
                  enum control_answer *answer, struct error *error);
bool control_ask(struct control *control, struct control_state *state, struct error *error);
void control_close(struct control *control);

#endif
