/* The report on one model. A profile that is not timed comes from a file alone. */
#ifndef REPORT_MODELS_H
#define REPORT_MODELS_H

#include "analysis/model_profile.h"
#include "report/spans.h"

void write_profile_text(struct report *report, struct model_profile *profile, bool is_timed);

/* Writes members into an open object. */
void write_profile_json(struct report *report, struct json *json, struct model_profile *profile,
                        bool is_timed);

/* Like report_name(), these last until the next call. */
static inline const char *profile_name(struct report *report, const struct model_profile *profile)
{
    return report_name(report, trace_model_name,
                       (uint32_t)(profile->facts - report->trace->models.items));
}

static inline const char *delay_name(struct report *report, const struct model_profile *profile,
                                     const struct delay *delay)
{
    report->name.buffer.count = 0;
    profile_delay_name(profile, delay, &report->name);
    return out_string(&report->name);
}

#endif
