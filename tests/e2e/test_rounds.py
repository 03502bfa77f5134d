"""Jobs, flows and their budgets, on timelines that can be added up by hand."""

import json
import random

import pytest
from support import anemo, caps, named, refusal, report
from test_deadlines import check, job, misses
from timeline import ASLEEP, BLOCKED, IDLE_ROLE, MUTEX_LOCK, MUTEX_UNLOCK, PREEMPTED, US, Timeline

IDLE, LOOP, LOW, MIDDLE, BUS = 0x100, 0x200, 0x300, 0x400, 0x500
TICK, SPI = -1, 7


def system():
    line = Timeline(IDLE)
    for thread, name in {IDLE: "idle", LOOP: "loop", LOW: "low", MIDDLE: "middle"}.items():
        line.name("thread", thread, name)
    line.name("object", BUS, "bus")
    line.name("mark", 1, "frame")
    line.at(0, "thread_role", IDLE, IDLE_ROLE)
    line.at(0, "thread_switch", LOOP, PREEMPTED)
    line.at(0, "thread_switch", IDLE, ASLEEP)
    return line


def wake(line, time, thread=LOOP, interrupt=TICK):
    line.at(time, "interrupt_enter", interrupt)
    line.at(time, "thread_ready", thread)
    line.at(time, "interrupt_exit")
    line.at(time, "thread_switch", thread, PREEMPTED)


def loop(runs, leaves=ASLEEP):
    line = system()
    for start, end in runs:
        wake(line, start)
        line.at(end, "thread_switch", IDLE, leaves)
    return line


def every(period, work, rounds=20):
    return [(period * turn, period * turn + work) for turn in range(1, rounds + 1)]


def test_a_late_signal_on_a_grid_counts_from_when_it_was_due(tmp_path):
    runs = every(10_000, 2000)
    runs[9] = (107_000, 109_000)
    row = job(report(loop(runs).save(tmp_path)), "loop")
    assert (row["response"]["max_ns"], row["response"]["worst_at_ns"]) == (9000 * US, 100_000 * US)
    assert (row["jitter_ns"], row["overruns"]) == (7000 * US, 0)


@pytest.mark.parametrize("seed", range(5))
def test_a_loop_that_sleeps_for_a_fixed_time_is_never_due_before_it_wakes(tmp_path, seed):
    chance, runs = random.Random(seed), [(1000, 3000)]
    for _ in range(100):
        start = runs[-1][1] + 20_000
        runs.append((start, start + chance.choice([2000, 2000, chance.randrange(1000, 6000)])))
    row = job(report(loop(runs).save(tmp_path)), "loop")
    works = sorted(end - start for start, end in runs)
    assert (row["count"], row["skipped"], row["overruns"]) == (101, 0, 0)
    assert row["response"]["median_ns"] == 2000 * US
    assert row["response"]["max_ns"] == pytest.approx(works[-1] * US, rel=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_a_loop_that_sleeps_briefly_does_not_overrun_by_taking_longer_than_usual(tmp_path, seed):
    chance, runs = random.Random(seed), [(1000, 101_000)]
    for _ in range(100):
        start = runs[-1][1] + 1000
        runs.append((start, start + chance.randrange(95_000, 105_000)))
    figures = report(loop(runs).save(tmp_path))
    assert (job(figures, "loop")["count"], job(figures, "loop")["overruns"]) == (101, 0)
    assert figures["late_causes"] == []


def test_wake_ups_at_random_are_no_job(tmp_path):
    chance, runs = random.Random(1), [(1000, 1100)]
    for _ in range(200):
        start = runs[-1][1] + int(chance.expovariate(1 / 5000)) + 1
        runs.append((start, start + 100))
    assert report(loop(runs, BLOCKED).save(tmp_path))["jobs"] == []


def bursts(last_work):
    """Three runs 1 ms apart, and then none until 20 ms after the first."""
    works = {0: 100, 1000: 100, 2000: last_work}
    return [(at + n, at + n + work) for at, _ in every(20_000, 0) for n, work in works.items()]


@pytest.mark.parametrize("last_work", [100, 1500, 12_000])
def test_an_interrupt_that_comes_in_bursts_is_no_job(tmp_path, last_work):
    line = system()
    for start, end in bursts(last_work):
        line.span(start, end, "interrupt", SPI)
    assert report(line.save(tmp_path))["jobs"] == []


@pytest.mark.parametrize("last_work", [100, 1500])
def test_a_thread_that_wakes_in_bursts_has_one_round_for_each(tmp_path, last_work):
    row = job(report(loop(bursts(last_work)).save(tmp_path)), "loop")
    assert (row["period_ns"], row["count"], row["overruns"]) == (20_000 * US, 20, 0)


def test_a_loop_that_overruns_for_most_of_the_time_is_still_a_job(tmp_path):
    runs = [(start, end) for start, end in every(10_000, 2000, 200) if start % 200_000 < 60_000]
    runs = [(start, start + 142_000 if start % 200_000 == 50_000 else end) for start, end in runs]
    row = job(report(loop(runs).save(tmp_path)), "loop")
    assert (row["period_ns"], row["response"]["min_ns"]) == (10_000 * US, 2000 * US)


def test_a_loop_that_pauses_is_still_a_job(tmp_path):
    runs = every(10_000, 2000, 60)
    row = job(report(loop(runs[:20] + runs[40:]).save(tmp_path)), "loop")
    assert (row["period_ns"], row["count"], row["skipped"]) == (10_000 * US, 40, 20)


@pytest.mark.parametrize("leaves, interrupt", [(BLOCKED, SPI), (ASLEEP, TICK)])
def test_a_wait_inside_a_round_does_not_end_it(tmp_path, leaves, interrupt):
    line = system()
    for start, _ in every(10_000, 0):
        wake(line, start)
        line.at(start + 500, "thread_switch", IDLE, leaves)
        wake(line, start + 1500, interrupt=interrupt)
        line.at(start + 2000, "thread_switch", IDLE, ASLEEP)
    row = job(report(line.save(tmp_path)), "loop")
    assert (row["period_ns"], row["count"]) == (10_000 * US, 20)
    assert (row["response"]["max_ns"], row["execution"]["max_ns"]) == (2000 * US, 1000 * US)


def test_a_lock_is_followed_to_its_holder_and_to_what_delayed_that(tmp_path):
    line = loop(every(10_000, 1000, 9))
    wake(line, 99_000, LOW, SPI)
    line.at(99_500, "kernel_call", BUS, MUTEX_LOCK)
    wake(line, 100_000)
    line.at(100_400, "kernel_wait", BUS, MUTEX_LOCK)
    line.at(100_400, "thread_switch", LOW, BLOCKED)
    line.at(101_000, "thread_switch", MIDDLE, PREEMPTED)
    line.at(105_000, "thread_switch", LOW, ASLEEP)
    line.at(106_000, "kernel_call", BUS, MUTEX_UNLOCK)
    line.at(106_000, "thread_ready", LOOP)
    line.at(106_000, "thread_switch", LOOP, ASLEEP)
    line.at(106_600, "thread_switch", IDLE, ASLEEP)
    wake(line, 110_000)
    (late,) = misses(report(line.save(tmp_path), "--deadline", "loop=3ms"), "loop")
    assert [(part["name"], part["ns"] // US, part["is_cause"]) for part in late["parts"]] == [
        ("middle", 4000, True),
        ("bus, held by low", 1600, False),
        ("own work", 1000, False),
    ]


def test_a_round_that_never_ends_has_missed(tmp_path):
    line = loop(every(10_000, 1000))
    wake(line, 210_000)
    line.at(260_000, "log", text="still going")
    (late,) = misses(report(line.save(tmp_path), "--deadline", "loop=3ms"), "loop")
    assert (late["at_ns"], late["ended"]) == (210_000 * US, False)


def test_a_deadline_in_the_code_holds_from_its_round(tmp_path):
    line = system()
    for turn, (start, end) in enumerate(every(10_000, 2000)):
        wake(line, start)
        if turn in (3, 15):
            line.at(start + 1, "deadline", 3000 if turn == 3 else 1000)
        line.at(end, "thread_switch", IDLE, ASLEEP)
    assert job(report(line.save(tmp_path)), "loop")["misses"] == 5


def frames(*points):
    line = system()
    line.at(0, "flow_deadline", 500, 1)
    for time, point, *number in points:
        if point == "gap":
            line.drop(2)
        else:
            line.at(time, f"flow_{point}", *number, 1)
    return line


def test_flows_pair_by_id_and_one_that_begins_again_has_missed(tmp_path):
    line = frames(
        (100, "begin", 1), (200, "begin", 2), (300, "end", 2), (900, "end", 1), (950, "end", 7),
        (1000, "begin", 3), (1100, "begin", 3), (1200, "end", 3), (1300, "begin", 4),
    )  # fmt: skip
    result = report(line.save(tmp_path))
    row = named(result["flows"], "frame")
    assert (row["count"], row["unfinished"], row["response"]["max_ns"]) == (3, 2, 800 * US)
    assert [(late["id"], late["ended"]) for late in misses(result, "frame")] == [
        (1, True),
        (3, False),
    ]


def test_an_end_after_a_gap_may_be_anothers(tmp_path):
    line = frames((100, "begin", 0), (0, "gap"), (9000, "end", 0))
    row = named(report(line.save(tmp_path))["flows"], "frame")
    assert (row["count"], row["unfinished"], row["misses"]) == (0, 1, 0)


def test_before_a_step_a_busy_thread_did_earlier_work(tmp_path):
    line = frames((100, "begin", 5))
    line.at(150, "thread_switch", LOW, PREEMPTED)
    line.at(700, "flow_step", 5, 1)
    line.at(1000, "flow_end", 5, 1)
    (late,) = misses(report(line.save(tmp_path)), "frame")
    assert named(late["parts"], "earlier work in low")["ns"] == 550 * US
    assert named(late["parts"], "own work in low")["ns"] == 300 * US


def test_a_thread_keeps_a_flow_from_its_step_until_it_waits(tmp_path):
    line = frames((100, "begin", 5))
    line.at(100, "thread_switch", LOW, PREEMPTED)
    line.at(200, "thread_switch", MIDDLE, PREEMPTED)
    line.at(200, "flow_step", 5, 1)
    line.at(600, "thread_switch", LOW, BLOCKED)
    line.at(900, "flow_step", 5, 1)
    line.at(950, "flow_end", 5, 1)
    (late,) = misses(report(line.save(tmp_path)), "frame")
    assert {part["name"]: part["ns"] // US for part in late["parts"]} == {
        "low": 100,
        "own work in middle": 400,
        "earlier work in low": 300,
        "own work in low": 50,
    }


def test_a_flow_gets_a_name_that_comes_late(tmp_path):
    line = Timeline()
    line.at(10, "flow_begin", 1, 9)
    line.at(30_000_000, "flow_end", 1, 9)
    line.name("mark", 9, "upload")
    assert named(report(line.save(tmp_path))["flows"], "upload")["count"] == 1


def test_flows_that_all_overlap_take_no_quadratic_time(tmp_path):
    line = frames(*((time, "begin", time) for time in range(3000)))
    for time in range(3000, 43_000, 2):
        line.span(time, time + 1, "interrupt", time % 7)
    for time in range(3000):
        line.at(50_000 + time, "flow_end", time, 1)
    result = json.loads(anemo("report", line.save(tmp_path), "--json", **caps()).stdout)
    assert named(result["flows"], "frame")["misses"] == 3000
    listed = misses(result, "frame")
    assert 0 < sum(bool(late["parts"]) for late in listed) < len(listed) == 1000


def test_diff_shows_a_job_that_got_slower(tmp_path):
    (tmp_path / "old").mkdir()
    old = loop(every(10_000, 2000)).save(tmp_path / "old")
    new = loop(every(10_000, 3000)).save(tmp_path)
    assert "+50.0%" in anemo("diff", old, new).stdout.partition("\nJobs")[2].split("\n\n")[0]


def test_a_budget_limits_a_job(tmp_path):
    trace = loop(every(10_000, 2000)).save(tmp_path)
    check(
        trace, tmp_path, "[job l*]\ndeadline = 2 ms\njitter = 0\ncpu_max = 2 ms\noverruns = 0\n", 0
    )
    assert "20 of 20 rounds" in check(trace, tmp_path, "[job loop]\ndeadline = 1.9 ms\n", 1)
    assert "matches nothing" in check(trace, tmp_path, "[job low]\ndeadline = 1 s\n", 1)


def test_a_budget_counts_marks_and_none_is_a_count(tmp_path):
    line = system()
    for time in 1, 2, 3:
        line.at(time, "mark", 0, 1)
    trace = line.save(tmp_path)
    check(trace, tmp_path, "[mark frame]\ncount = 3\nleast = 3\n[mark overflow]\ncount = 0\n", 0)
    assert "3, over" in check(trace, tmp_path, "[mark frame]\ncount = 2\n", 1)
    assert "0, under" in check(trace, tmp_path, "[mark overflow]\nleast = 1\n", 1)


def test_a_wrong_deadline_is_told(tmp_path):
    trace = loop(every(10_000, 2000)).save(tmp_path)
    for given in "loop", "=3ms", "loop=0ms":
        assert "like control=6ms" in refusal("report", trace, "--deadline", given)
    assert "--deadline" in refusal("report", trace, "--deadline", "loop=soon")
    assert "for 'lop' is not used" in anemo("report", trace, "--deadline", "lop=3ms").stderr
