/* Finds what is wrong with a capture, and says what to do about it. */
#ifndef CAPTURE_DIAGNOSIS_H
#define CAPTURE_DIAGNOSIS_H

#include "capture/capture.h"
#include "capture/source.h"

enum verdict {
    VERDICT_SOUND,
    VERDICT_FLAWED,
    VERDICT_USELESS,
};

/* Set the first three in a zeroed one. */
struct diagnosis {
    const struct source *source;
    const struct capture *capture;
    const struct load_options *firmware;
    int64_t quiet_since_ms;
    bool told_silence, judged_content, told_losses, told_damage;
};

/* True when a fault has newly shown. While `is_early`, as during flashing, silence is expected. */
bool diagnosis_watch(struct diagnosis *diagnosis, int64_t elapsed_ms, bool is_early,
                     struct error *fault);

/* After the capture has finished. */
enum verdict diagnosis_conclude(struct diagnosis *diagnosis, struct error *fault);

#endif
