#include "base/printable.h"
#include "budget/judge.h"

static void write_lines(const struct judgement *judgement, bool failed, struct out *out)
{
    VEC_EACH (outcome, &judgement->outcomes) {
        if (outcome->failed != failed)
            continue;
        out_text(out, failed ? "FAIL  " : "ok    ");
        out_printable(out, outcome->subject);
        out_printf(out, ": %s: %s\n", outcome->key, outcome->message);
    }
}

/* Failures come last, where the end of a CI log shows them. */
void judgement_write_text(const struct judgement *judgement, struct out *out)
{
    write_lines(judgement, false, out);
    write_lines(judgement, true, out);
    struct quantity checks = units_counted(judgement->outcomes.count, "check");
    if (judgement->failures)
        out_printf(out, "\n%s of %s failed.\n", units_count(judgement->failures).text, checks.text);
    else
        out_printf(out, "\nAll %s passed.\n", checks.text);
}

void judgement_write_junit(const struct judgement *judgement, struct out *out)
{
    out_printf(out,
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
               "  <testsuite name=\"anemo check\" tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n",
               judgement->outcomes.count, judgement->failures);
    VEC_EACH (outcome, &judgement->outcomes) {
        out_text(out, "    <testcase classname=\"anemo\" name=\"");
        out_xml(out, outcome->subject);
        out_printf(out, ": %s\">%s", outcome->key,
                   outcome->failed ? "<failure message=\"" : "<system-out>");
        out_xml(out, outcome->message);
        out_printf(out, "%s</testcase>\n", outcome->failed ? "\"/>" : "</system-out>");
    }
    out_text(out, "  </testsuite>\n</testsuites>\n");
}
