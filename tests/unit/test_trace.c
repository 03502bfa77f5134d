/* The definitions of wall, cpu and self, on timelines short enough to add up by hand. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "trace/reorder.h"

static struct trace *trace;

static int set_up(void **state)
{
    (void)state;
    trace = trace_new();
    return !trace;
}

static int tear_down(void **state)
{
    (void)state;
    trace_free(trace);
    return 0;
}

static uint32_t site(enum site_kind kind, const char *name)
{
    return trace_site(trace,
                      (struct site_key){.kind = kind, .name = trace_intern_string(trace, name)});
}

static struct trace_event event(int64_t time, enum event_type type, uint32_t subject)
{
    return (struct trace_event){.time = time, .type = type, .subject = subject, .thread = NO_INDEX};
}

static void add(int64_t time, enum event_type type, uint32_t subject)
{
    struct trace_event added = event(time, type, subject);
    trace_append(trace, &added);
}

static void add_gap(int64_t time, enum gap_cause cause, int64_t lost)
{
    struct trace_event gap = event(time, EVENT_GAP, NO_INDEX);
    gap.detail = cause;
    gap.values[0] = lost;
    trace_append(trace, &gap);
}

static void assert_span(size_t index, int64_t wall, int64_t cpu, int64_t self)
{
    const struct trace_span *span = &trace->spans.items[index];
    assert_int_equal(span->flags, 0);
    assert_int_equal(span->end - span->start, wall);
    assert_int_equal(span->cpu, cpu);
    assert_int_equal(span->self, self);
}

static void cpu_leaves_out_preemption_and_nested_interrupts(void **state)
{
    (void)state;
    add(0, EVENT_SWITCH_IN, trace_thread(trace, 0, 1));
    add(10, EVENT_BEGIN, site(SITE_SCOPE, "outer"));
    add(20, EVENT_BEGIN, site(SITE_SCOPE, "inner"));
    add(30, EVENT_INTERRUPT_ENTER, site(SITE_INTERRUPT, "slow"));
    add(35, EVENT_INTERRUPT_ENTER, site(SITE_INTERRUPT, "fast"));
    add(38, EVENT_INTERRUPT_EXIT, NO_INDEX);
    add(50, EVENT_INTERRUPT_EXIT, NO_INDEX);
    add(60, EVENT_END, site(SITE_SCOPE, "inner"));
    add(70, EVENT_SWITCH_IN, trace_thread(trace, 0, 2));
    add(170, EVENT_SWITCH_IN, trace_thread(trace, 0, 1));
    add(200, EVENT_END, site(SITE_SCOPE, "outer"));
    assert_span(0, 190, 70, 50);
    assert_span(1, 40, 20, 20);
    assert_span(2, 20, 17, 17);
    assert_span(3, 3, 3, 3);
    assert_int_equal(trace_run_cpu(&trace->cpus.items[0].runs.items[0]), 50);
}

static void cpu_leaves_out_the_recorder(void **state)
{
    (void)state;
    add(0, EVENT_CONTEXT, trace_thread(trace, 0, 0));
    struct trace_event begin = event(10, EVENT_BEGIN, site(SITE_SCOPE, "work"));
    struct trace_event overhead = event(50, EVENT_OVERHEAD, NO_INDEX);
    struct trace_event end = event(110, EVENT_END, begin.subject);
    begin.cost_before = end.cost_before = 4;
    begin.cost_after = end.cost_after = 6;
    overhead.real = 20;
    trace_append(trace, &begin);
    trace_append(trace, &overhead);
    add(60, EVENT_RECORDER_ENTER, NO_INDEX);
    add(90, EVENT_RECORDER_EXIT, NO_INDEX);
    trace_append(trace, &end);
    assert_span(0, 100, 40, 40);
}

static void a_gap_cuts_open_spans(void **state)
{
    (void)state;
    uint32_t work = site(SITE_SCOPE, "work");
    add(0, EVENT_BEGIN, work);
    add(10, EVENT_NOTHING, NO_INDEX);
    add_gap(50, GAP_DROPPED, 7);
    add(60, EVENT_END, work);
    assert_int_equal(trace->spans.items[0].flags, SPAN_INCOMPLETE);
    assert_int_equal(trace->spans.items[0].end, 10);
    assert_int_equal(trace->sites.items[work].orphan_ends, 1);
    assert_int_equal(trace->lost_events, 7);
}

static void shed_functions_leave_a_layer_whole(void **state)
{
    (void)state;
    add(0, EVENT_BEGIN, site(SITE_FUNCTION, "invoke"));
    add(10, EVENT_BEGIN, site(SITE_LAYER, "CONV_2D"));
    add_gap(50, GAP_FUNCTIONS, 3);
    add(60, EVENT_END, site(SITE_LAYER, "CONV_2D"));
    assert_int_equal(trace->spans.items[0].flags, SPAN_INCOMPLETE);
    assert_int_equal(trace->spans.items[0].end, 60);
    assert_span(1, 50, 50, 50);
}

static void boots_lie_end_to_end(void **state)
{
    (void)state;
    add(1000, EVENT_NOTHING, NO_INDEX);
    add(1500, EVENT_BEGIN, site(SITE_SCOPE, "work"));
    trace_reset(trace, 99);
    add(20, EVENT_BEGIN, site(SITE_SCOPE, "work"));
    add(50, EVENT_END, site(SITE_SCOPE, "work"));
    assert_int_equal(trace->spans.items[0].flags, SPAN_INCOMPLETE);
    assert_span(1, 30, 30, 30);
    assert_int_equal(trace->boots.items[1].first_byte, 99);
    assert_int_equal(trace_end(trace), 530);
}

static void reordering_is_stable(void **state)
{
    (void)state;
    struct reorder queue = {0};
    uint32_t seed = 1;
    for (int i = 0; i < 1000; i++) {
        seed = seed * 1664525U + 1013904223U;
        struct trace_event mark = event(seed >> 26, EVENT_MARK, site(SITE_EVENT, "tick"));
        mark.values[0] = mark.time * 1000 + i;
        reorder_push(&queue, trace, &mark);
    }
    reorder_release(&queue, trace, 30);
    reorder_release(&queue, trace, INT64_MAX);
    reorder_free(&queue);
    assert_int_equal(trace->marks.count, 1000);
    for (size_t i = 1; i < 1000; i++)
        assert_true(trace->marks.items[i - 1].values[0] < trace->marks.items[i].values[0]);
}

#define TRACE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACE_TEST(cpu_leaves_out_preemption_and_nested_interrupts),
        TRACE_TEST(cpu_leaves_out_the_recorder),
        TRACE_TEST(a_gap_cuts_open_spans),
        TRACE_TEST(shed_functions_leave_a_layer_whole),
        TRACE_TEST(boots_lie_end_to_end),
        TRACE_TEST(reordering_is_stable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
