"""The Cortex-M port's own vector table, and the steps and the clock that it runs from a tick."""

import pytest
from converted import csv_rows
from firmware import ICOUNT, NS_PER_INSTRUCTION, elf, qemu, record, settings
from support import named, report

NS_PER_BOARD_TICK = 40


def test_handlers_with_no_hooks_are_recorded_and_still_run(tmp_path):
    figures = report(record("hooked", tmp_path), "--elf", elf("hooked"))
    spare = named(figures["spans"], "spare_handler (irq 31)")
    assert spare["count"] == 20
    assert spare["cpu_ns"] == pytest.approx(20 * 1000 * NS_PER_INSTRUCTION, rel=0.02)
    (crash,) = figures["crashes"]
    assert (crash["reason"], crash["function"]) == ("undefined instruction", "parse")
    assert crash["callers"][0]["function"] == "main"
    assert figures["profile"]["functions"][0]["name"] == "spin"


def test_a_tick_alone_sends_the_trace_and_keeps_the_time(tmp_path):
    trace = record("ticked", tmp_path)
    figures = report(trace)
    work = named(figures["spans"], "work")
    assert (figures["lost_events"], work["count"]) == (0, 40)
    assert work["self_ns"] == pytest.approx(40 * 10e6, rel=0.005)
    marks = [row for row in csv_rows(trace, "event") if row["name"] == "board"]
    offsets = [int(row["start_ns"]) - int(row["value"]) * NS_PER_BOARD_TICK for row in marks[1:]]
    assert max(offsets) - min(offsets) < 500 * NS_PER_INSTRUCTION
    assert any("no hook for" in warning for warning in figures["warnings"])


@pytest.mark.parametrize(("name", "tolerance"), [("short", 10), ("irq 9", 35)])
def test_200_instructions_are_timed_without_the_hooks(name, tolerance, tmp_path):
    """The handler also takes about ten to acknowledge its timer."""
    span = named(report(record("ticked", tmp_path))["spans"], name)
    instructions = span["cpu_ns"] / span["count"] / NS_PER_INSTRUCTION
    assert instructions == pytest.approx(200, abs=tolerance)


def test_the_tick_has_a_name_without_the_elf(tmp_path):
    assert named(report(record("ticked", tmp_path))["spans"], "SysTick")["count"] > 400


def test_what_shed_events_still_take_is_the_recorders_time(tmp_path):
    trace = tmp_path / "flood.ctf"
    qemu("ticked", *ICOUNT, *settings(False, True), "-serial", f"file:{trace}")
    figures = report(trace)
    assert figures["lost_events"] > 3000
    instructions = named(figures["spans"], "flood")["cpu_ns"] / NS_PER_INSTRUCTION
    assert instructions == pytest.approx(5000 * 200, rel=0.03)


def test_a_fault_reaches_its_handler_though_no_host_listens():
    assert qemu("ticked", *ICOUNT, *settings(True), "-serial", "stdio") == b""
