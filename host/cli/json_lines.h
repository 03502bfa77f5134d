/* For a command that runs under another program: its news, as one JSON object a line on standard
 * output. */
#ifndef CLI_JSON_LINES_H
#define CLI_JSON_LINES_H

#include "base/json.h"

/* From now on messages go out this way too, and the reader's leaving is a request to stop. */
void json_lines_start(void);
bool json_lines_are_on(void);

/* The source of a capture that the next lines and messages are about, or NULL for none. */
void json_lines_speak_for(const char *source);
const char *json_lines_speaker(void);

/* Add members to the result, then send it. One line is open at a time. */
struct json *json_line_begin(const char *event);
void json_line_send(void);

/* A whole line with one member. */
void json_line(const char *event, const char *key, const char *value);

#endif
