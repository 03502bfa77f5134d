#include "cli/json_lines.h"

#include <stdio.h>

#include "os/stop.h"

static bool are_on;
static const char *speaker;
static struct out text;
static struct json line;

void json_lines_start(void)
{
    are_on = true;
    stop_when_reader_leaves();
}

bool json_lines_are_on(void)
{
    return are_on;
}

void json_lines_speak_for(const char *source)
{
    speaker = source;
}

const char *json_lines_speaker(void)
{
    return speaker;
}

struct json *json_line_begin(const char *event)
{
    line = (struct json){.out = &text};
    json_begin_object(&line, NULL);
    json_string(&line, "event", event);
    if (speaker)
        json_string(&line, "source", speaker);
    return &line;
}

void json_line_send(void)
{
    json_end_object(&line);
    if (!text.failed)
        puts(out_string(&text));
    fflush(stdout);
    out_free(&text);
    text = (struct out){0};
}

void json_line(const char *event, const char *key, const char *value)
{
    json_string(json_line_begin(event), key, value);
    json_line_send();
}
