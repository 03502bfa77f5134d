"""Streams that the Zephyr module wrote in QEMU and native_sim. The expected values are the kernel's
own, put into the stream by zephyr/selftest, or follow from the sources that ran."""

import json

import pytest
from converted import convert, csv_rows
from firmware import NS_PER_INSTRUCTION
from recorded import last_uptime_ms, thread_errors
from support import FIXTURES, named, report

STREAMS = FIXTURES / "zephyr"


def events(stream):
    return csv_rows(STREAMS / stream, "event")


@pytest.mark.parametrize(
    ("stream", "threads"),
    [
        ("synchronization-4.3.ctf", {"thread_a", "thread_b", "idle"}),
        ("synchronization-4.0.ctf", {"thread_a", "thread_b", "idle"}),
        ("philosophers-4.3.ctf", {f"Philosopher {number}" for number in range(6)}),
        ("philosophers-4.0.ctf", {f"Philosopher {number}" for number in range(6)}),
        ("demo-4.0.ctf", {"demo_filter", "demo_logger", "demo_urgent"}),
        ("demo-native.ctf", {"demo_filter", "demo_logger", "demo_urgent"}),
        ("demo-smp.ctf", {"demo_filter", "demo_logger", "idle 00", "idle 01"}),
        ("demo-m0.ctf", {"demo_filter", "demo_logger"}),
    ],
)
def test_each_run_is_whole_and_names_its_threads(stream, threads):
    figures = report(STREAMS / stream)
    assert (figures["lost_events"], figures["damaged_bytes"], figures["boots"]) == (0, 0, 1)
    assert figures["cpus"] == (2 if "smp" in stream else 1)
    assert threads <= {thread["name"] for thread in figures["threads"] if thread["switches"]}
    assert "anemo" not in {thread["name"] for thread in figures["threads"]}


def test_simulated_work_takes_exactly_its_cpu_time():
    store = named(report(STREAMS / "demo-native.ctf")["spans"], "store")
    assert store["cpu_ns"] == store["count"] * 25_000_000 < store["wall_ns"]


def test_threads_agree_with_the_kernels_statistics():
    errors = thread_errors()
    assert set(errors) == {"idle", "demo_filter", "demo_logger", "demo_cruncher"}
    assert max(errors.values()) <= 0.02


def test_ten_minutes_end_at_the_kernels_uptime():
    kernel_ms, our_ms = last_uptime_ms()
    assert kernel_ms > 600_000
    assert our_ms == pytest.approx(kernel_ms, abs=1)


def test_a_quiet_system_records_nothing_of_the_drain():
    interrupts = csv_rows(STREAMS / "time.ctf", "interrupt")
    assert interrupts
    assert not [row for row in interrupts if 10e9 < int(row["start_ns"]) < 200e9]


def test_a_thread_that_another_ended_waits_no_longer():
    figures = report(STREAMS / "time.ctf")
    assert 0 < named(figures["threads"], "demo_urgent")["blocked_ns"] < 4e9


@pytest.mark.parametrize("stream", ["time.ctf", "demo-4.0.ctf"])
def test_the_staged_faults_show(stream):
    figures = report(STREAMS / stream)
    worst = figures["priority_inversions"][0]
    assert (worst["kind"], worst["thread"], worst["holder"], worst["delayed_by"]) == (
        "unbounded",
        "demo_urgent",
        "demo_careless",
        "demo_cruncher",
    )
    assert named(figures["memory_regions"], "demo_leaker")["headroom"] < 0.15
    assert any("demo_leaker" in warning for warning in figures["warnings"])


def test_intruders_on_two_cpus_delay_no_longer_than_the_wait():
    inversions = report(STREAMS / "demo-smp.ctf")["priority_inversions"]
    assert any(row["delayed_ns"] for row in inversions)
    assert all(row["delayed_ns"] <= row["blocked_ns"] for row in inversions)


def test_the_staged_leak_shows():
    assert any("leak:" in warning for warning in report(STREAMS / "demo-4.0.ctf")["warnings"])


def test_an_overloaded_link_counts_each_drop_and_a_fatal_error_flushes():
    figures = report(STREAMS / "overload.ctf")
    assert figures["lost_events"] > 10_000
    assert named(figures["marks"], "flood")["count"] + figures["lost_events"] == 20_000
    assert named(figures["marks"], "last words")["count"] == 1
    assert [crash["reason"] for crash in figures["crashes"]] == ["kernel panic"]


def test_calls_past_the_depth_limit_become_self_time():
    """run() calls middle() three times, which calls a leaf of 5,002 instructions twice. The shell
    sets the depth to 2 on the way."""
    calls = csv_rows(STREAMS / "calls.ctf", "function")
    leaf_ns = 5002 * NS_PER_INSTRUCTION
    middles = [row for row in calls if row["name"] == calls[1]["name"]]
    for row in middles:
        assert int(row["cpu_ns"]) == pytest.approx(2 * leaf_ns, rel=0.02)
    assert int(middles[0]["self_ns"]) < leaf_ns / 50
    assert middles[-1]["self_ns"] == middles[-1]["cpu_ns"]


def test_totals_kept_on_the_target():
    leaf = max(report(STREAMS / "totals.ctf")["function_totals"], key=lambda row: row["self_ns"])
    assert leaf["self_ns"] / leaf["count"] == pytest.approx(5002 * NS_PER_INSTRUCTION, rel=0.02)


def lines_of(stream):
    return [row["name"] for row in csv_rows(STREAMS / stream, "log")]


def test_a_1_khz_loop_on_a_slow_link_loses_nothing():
    """A thread runs 100 µs, sleeps 800 µs and preempts a busy one; main prints 100 lines."""
    figures = report(STREAMS / "fast-loop.ctf")
    assert (figures["lost_events"], figures["damaged_bytes"], figures["crashes"]) == (0, 0, [])
    statuses = [line for line in lines_of("fast-loop.ctf") if line.startswith("status")]
    assert statuses == [f"status {number}" for number in range(100)]
    assert '"thread 0"' not in convert(STREAMS / "fast-loop.ctf", "tef")
    qemu = json.loads((STREAMS / "fast-loop.json").read_text())
    timer, busy = named(figures["spans"], "irq -1"), named(figures["threads"], "busy")
    assert timer["count"] == qemu["interrupts"] and timer["summed"] > 0.9 * timer["count"]
    each = timer["cpu_ns"] / timer["count"] / NS_PER_INSTRUCTION
    assert each == pytest.approx(qemu["each_interrupt"], rel=0.02)
    assert busy["cpu_ns"] / NS_PER_INSTRUCTION == pytest.approx(qemu["in_busy"], rel=0.02)


def test_a_fault_under_that_load_arrives_with_zephyrs_own_dump():
    (crash,) = report(STREAMS / "fast-loop-fault.ctf")["crashes"]
    lines = lines_of("fast-loop-fault.ctf")
    assert (crash["reason"], crash["thread"], crash["survived"]) == ("bus fault", "main", False)
    assert f"Faulting instruction address (r15/pc): {crash['address']:#010x}" in lines
    assert {"status 50", "***** BUS FAULT *****"} <= set(lines)


def test_a_stack_overflow_shows_that_stack():
    figures = report(STREAMS / "stack-overflow.ctf")
    (crash,) = figures["crashes"]
    assert (crash["reason"], crash["thread"], crash["stack_bytes"]) == (
        "stack overflow",
        "rx",
        1024,
    )
    assert named(figures["memory_regions"], "rx")["headroom"] == 0


def test_a_broken_canary_is_no_full_stack_and_recording_outlasts_it():
    """`rx` overruns a buffer, and later `tx` ends a function with k_oops(). The handler returns
    from both. On RISC-V, z_fatal_error() then does not."""
    stream = STREAMS / "canary-riscv32.ctf"
    figures = report(stream)
    crashes = [(row["reason"], row["thread"], row["survived"]) for row in figures["crashes"]]
    assert crashes == [("overwritten stack canary", "rx", True), ("kernel oops", "tx", True)]
    assert named(figures["memory_regions"], "rx")["headroom"] > 0.1
    dumped = [row["name"].partition("mepc: ")[2] for row in csv_rows(stream, "log")]
    ecalls = [int(after, 16) - 4 for after in dumped if after]
    assert [row["address"] for row in figures["crashes"]] == ecalls


def test_a_hang_with_interrupts_locked_is_named_after_the_watchdogs_reset():
    figures = report(STREAMS / "watchdog.ctf")
    (crash,) = figures["crashes"]
    assert (crash["reset"], crash["thread"], figures["lost_events"]) == (True, "storage", 0)
    last_words = named(csv_rows(STREAMS / "watchdog.ctf", "log"), "LAST WORDS: erasing flash")
    assert (last_words["thread"], int(last_words["start_ns"]) <= crash["at_ns"]) == (
        "storage",
        True,
    )
