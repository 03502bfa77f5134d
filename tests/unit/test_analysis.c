/* Percentiles against sorting, and resumed analyses against fresh ones, on seeded timelines. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/call_tree.h"
#include "base/units.h"
#include "report/report.h"
#include "seeded.h"

static int compare_values(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static void percentiles_are_those_of_the_sorted_values(void **state)
{
    (void)state;
    for (uint32_t count = 1; count <= 5000; count += count < 400 ? 1 : 97) {
        struct distribution set = {0};
        int64_t sorted[5000];
        for (uint32_t i = 0; i < count; i++) {
            sorted[i] = below(count % 3 ? 100000 : 3);
            assert_true(distribution_add(&set, sorted[i], i));
        }
        qsort(sorted, count, sizeof *sorted, compare_values);
        distribution_settle(&set);
        assert_int_equal(set.min, sorted[0]);
        assert_int_equal(set.median, sorted[(count - 1) / 2]);
        assert_int_equal(set.p99, sorted[count - 1 - count / 100]);
        assert_int_equal(set.max, sorted[count - 1]);
        distribution_free(&set);
    }
}

static void add(struct trace *trace, int64_t time, enum event_type type, uint32_t subject,
                uint8_t detail)
{
    trace_append(
        trace,
        &(struct trace_event){
            .time = time, .type = type, .subject = subject, .detail = detail, .thread = NO_INDEX});
}

static void recursion_is_counted_once(void **state)
{
    (void)state;
    struct trace *trace = trace_new();
    uint32_t walk = site(trace, SITE_FUNCTION, "walk");
    add(trace, 0, EVENT_BEGIN, walk, 0); /* never ends */
    add(trace, 10, EVENT_BEGIN, walk, 0);
    add(trace, 20, EVENT_BEGIN, walk, 0);
    add(trace, 50, EVENT_END, walk, 0);
    add(trace, 110, EVENT_END, walk, 0);
    trace_finish(trace);

    struct error error;
    struct analysis analysis = {.filter = FILTER_ALL};
    assert_true(analysis_update(&analysis, trace, &error));
    const struct site_figures *row = &analysis.sites.rows.items[walk];
    assert_int_equal(row->count, 2);
    assert_int_equal(row->incomplete, 1);
    assert_int_equal(row->wall, 100);
    assert_int_equal(row->self, 100);

    struct call_tree tree = {0};
    struct filter by_wall = FILTER_ALL;
    by_wall.metric = METRIC_WALL;
    assert_true(call_tree_weigh(&tree, trace, &by_wall));
    static const int64_t selves[] = {0, 0, 70, 30};
    static const int64_t totals[] = {100, 100, 100, 30};
    assert_int_equal(tree.nodes.count, COUNT_OF(selves));
    for (size_t i = 0; i < COUNT_OF(selves); i++) {
        assert_int_equal(tree.nodes.items[i].weight.self, selves[i]);
        assert_int_equal(tree.nodes.items[i].weight.total, totals[i]);
    }
    call_tree_free(&tree);
    analysis_free(&analysis);
    trace_free(trace);
}

static void a_scope_in_a_nested_interrupt_is_no_recursion(void **state)
{
    (void)state;
    struct trace *trace = trace_new();
    uint32_t copy = site(trace, SITE_SCOPE, "copy");
    add(trace, 0, EVENT_INTERRUPT_ENTER, site(trace, SITE_INTERRUPT, "uart"), 0);
    add(trace, 0, EVENT_BEGIN, copy, 0);
    add(trace, 10, EVENT_INTERRUPT_ENTER, site(trace, SITE_INTERRUPT, "dma"), 0);
    add(trace, 10, EVENT_BEGIN, copy, 0);
    add(trace, 40, EVENT_END, copy, 0);
    add(trace, 40, EVENT_INTERRUPT_EXIT, NO_INDEX, 0);
    add(trace, 100, EVENT_END, copy, 0);
    trace_finish(trace);

    struct error error;
    struct analysis analysis = {.filter = FILTER_ALL};
    assert_true(analysis_update(&analysis, trace, &error));
    assert_int_equal(analysis.sites.rows.items[copy].cpu, 100);
    analysis_free(&analysis);
    trace_free(trace);
}

static void assert_same_report(const struct trace *trace, const struct analysis *resumed)
{
    struct error error;
    struct analysis fresh = {.filter = resumed->filter};
    assert_true(analysis_update(&fresh, trace, &error));
    assert_true(fresh.inversions.rows.count > 0);
    struct out expected = {0};
    struct out found = {0};
    static const char *const sections[] = {"threads", "spans", "blocking", "marks",
                                           "memory_regions"};
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        report_write_json(trace, &fresh, sections[i], &(struct json){.out = &expected});
        report_write_json(trace, resumed, sections[i], &(struct json){.out = &found});
    }
    assert_string_equal(out_string(&found), out_string(&expected));
    out_free(&expected);
    out_free(&found);
    analysis_free(&fresh);
}

static void assert_same_self_time(const struct call_tree *tree, const struct analysis *analysis)
{
    int64_t in_tree = 0;
    int64_t in_sites = 0;
    VEC_EACH (node, &tree->nodes)
        in_tree += node->parent == NO_INDEX ? node->weight.total : 0;
    VEC_EACH (row, &analysis->sites.rows)
        in_sites += row->self;
    assert_true(in_tree > 0);
    assert_int_equal(in_tree, in_sites);
}

static void resuming_gives_the_same_figures(void **state)
{
    (void)state;
    for (unsigned round = 0; round < 20; round++) {
        seed = round;
        struct trace *trace = trace_new();
        struct filter filter = FILTER_ALL;
        if (round % 2)
            filter = (struct filter){.from = 100000, .to = 1500000, .boot = NO_INDEX};
        struct analysis analysis = {.filter = filter};
        struct call_tree tree = {0};
        struct error error;
        for (int64_t id = 0; id < 4; id++)
            trace_append(trace, &(struct trace_event){.type = EVENT_PRIORITY,
                                                      .subject = trace_thread(trace, 0, id),
                                                      .values = {id}});
        for (int64_t step = 0; step <= 2000; step++) {
            add_random_event(trace, 1000 * step + below(1000));
            if (step == 700)
                trace_merge_site(trace, site(trace, SITE_SCOPE, "c"), site(trace, SITE_SCOPE, "a"));
            if (step == 2000)
                trace_finish(trace);
            if (step == 2000 || !below(10))
                assert_true(analysis_update(&analysis, trace, &error) &&
                            call_tree_weigh(&tree, trace, &filter));
        }
        assert_same_report(trace, &analysis);
        assert_same_self_time(&tree, &analysis);
        call_tree_free(&tree);
        analysis_free(&analysis);
        trace_free(trace);
    }
}

static void units_round_into_the_next_one(void **state)
{
    (void)state;
    assert_string_equal(units_time(999).text, "999 ns");
    assert_string_equal(units_time(9999600).text, "10.00 ms");
    assert_string_equal(units_time(999960).text, "1.000 ms");
    assert_string_equal(units_time(3600000000000).text, "3600 s");
    assert_string_equal(units_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_those_of_the_sorted_values),
        cmocka_unit_test(recursion_is_counted_once),
        cmocka_unit_test(a_scope_in_a_nested_interrupt_is_no_recursion),
        cmocka_unit_test(resuming_gives_the_same_figures),
        cmocka_unit_test(units_round_into_the_next_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
