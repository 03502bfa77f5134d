/* The report on one model. A profile that is not timed comes from a file alone. */
#ifndef REPORT_MODELS_H
#define REPORT_MODELS_H

#include "analysis/model_profile.h"
#include "report/spans.h"

void write_profile_text(struct report *report, struct model_profile *profile, bool is_timed);

/* The tables and columns that the text shares with the JSON. They are in model_tables.c. */
void write_profile_members(struct report *report, struct model_profile *profile, bool is_timed);
void write_layer_work(struct report *report, const struct model_profile *profile,
                      const struct profile_layer *layer);
void write_operators(struct report *report, const struct model_profile *profile, bool is_timed,
                     const char *heading);
void write_delay(struct report *report, const struct model_profile *profile, uint32_t index);

/* model_layout.c. The second adds a sentence to `text`, if the target has told what it needs. */
void write_layout(struct report *report, const struct model_profile *profile);
void describe_persistent_part(const struct model_profile *profile, struct out *text);

/* model_kernels.c: a member of a layer's JSON, and a table of the text. */
void write_layer_kernel(struct report *report, const struct layer_kernel *kernel);
void write_kernel_totals(struct report *report, const struct model_profile *profile,
                         const char *heading);

/* model_npu.c: a member of the JSON, the tables of the text, and sentences that may be empty. */
enum npu_table {
    NPU_TABLE_KINDS,
    NPU_TABLE_SOURCES,
    NPU_TABLE_OPERATIONS,
};

void write_npu_members(struct report *report, const struct model_profile *profile);
void write_npu_table(struct report *report, const struct model_profile *profile,
                     enum npu_table which, const char *heading);
void describe_npu(const struct model_profile *profile, struct out *text);
void describe_cpu_part(const struct model_profile *profile, struct out *text);
void describe_npu_problems(const struct model_profile *profile, struct out *text);

/* Like report_name(), it lasts until the next call. */
static inline const char *profile_name(struct report *report, const struct model_profile *profile)
{
    return report_name(report, trace_model_name,
                       (uint32_t)(profile->facts - report->trace->models.items));
}

/* The text has a question mark for MODEL_UNKNOWN, and nothing for 0. */
#define AS_AMOUNT(type_, value)                                \
    .type = (type_), .integer = (value), NULL_IF((value) < 0), \
    .shown = (value) < 0   ? "?"                               \
             : (value) > 0 ? NULL                              \
                           : ""

#endif
