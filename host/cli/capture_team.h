/* A capture of several sources. Each has a thread, which holds the team's turn except while it
 * waits for its source. So a slow source keeps no other waiting, and only one prints at a time. */
#ifndef CLI_CAPTURE_TEAM_H
#define CLI_CAPTURE_TEAM_H

#include "cli/capture_display.h"

struct member; /* Each of these also takes NULL, for a capture of one source. */

void team_take_turn(struct member *member);
void team_give_turn(struct member *member);

/* Tells whether its source could be opened. True for the last to be, and so once all listen. */
bool team_is_complete(struct member *member, bool has_opened);
bool team_has_given_up(const struct member *member); /* since one could not be opened */

/* Has the display show its lines under the member's name. */
void team_join_display(struct member *member, struct display *display);

/* Runs capture_one() for each operand. Prints its own errors. */
enum exit_status team_capture(const struct arguments *arguments);

#endif
