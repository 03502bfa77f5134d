/* Ordinary Chrome events: slices become scopes, instants events, and counters series. */
#ifndef IMPORT_TEF_CHROME_H
#define IMPORT_TEF_CHROME_H

#include "import/tef/event.h"
#include "import/tef/timeline.h"

void chrome_read_metadata(struct trace *trace, const struct tef_event *event);

/* Fills in all of a step but its time, name and action. False once the trace has failed. */
bool chrome_read(struct trace *trace, struct tef_event *event, struct step *step);

void chrome_replay(struct trace *trace, const struct step *step, enum site_kind slice_kind);

#endif
