"""Faults and resets of the real recorder, and the rows of streams that had them wrong."""

import re

import pytest
from capturing import emulating, wait_for
from converted import convert, csv_rows
from firmware import ICOUNT, elf, qemu, settings
from sample_stream import packets, record
from support import FIXTURES, ROOT, anemo, named, report

SOURCE = ROOT / "tests" / "firmware" / "crash.c"
BOOT_STEP = 1_000_000
MARKS_IN_A_PACKET = 512 // 20


def line_of(comment):
    lines = SOURCE.read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if f"/* {comment} */" in line)
    return number


def run(name, folder, *values):
    trace = folder / f"{name}.ctf"
    qemu(name, *ICOUNT, "-serial", f"file:{trace}", *settings(*values))
    return trace


@pytest.mark.parametrize(("calls_nowhere", "place"), [(0, "the bad store"), (1, "the bad call")])
def test_a_crash_arrives_through_a_full_ring_with_its_callers(calls_nowhere, place, tmp_path):
    figures = report(run("crash", tmp_path, calls_nowhere), "--elf", elf("crash"))
    assert figures["lost_events"] > 1000
    (crash,) = figures["crashes"]
    assert (crash["reason"], crash["thread"], crash["survived"]) == ("fatal error 7", "main", False)
    assert (crash["function"], crash["file"], crash["line"]) == (
        "parse",
        str(SOURCE),
        line_of(place),
    )
    assert [caller["function"] for caller in crash["callers"]] == [
        "receive",
        "main",
        "reset_handler",
    ]
    assert crash["callers"][0]["line"] == line_of("the call of parse")


def test_a_crash_arrives_though_it_has_overwritten_a_name(tmp_path):
    figures = report(run("crash", tmp_path, 0, 1))
    assert [crash["reason"] for crash in figures["crashes"]] == ["fatal error 6"]


def test_a_crash_heads_the_report_fails_a_check_and_is_saved(tmp_path):
    trace = run("crash", tmp_path, 0)
    text = anemo("report", trace, "--elf", elf("crash")).stdout
    assert text.startswith("Crash    fatal error 7 in thread main, in parse, at ")
    assert "ELF (--elf or --build-dir) would name it" in anemo("report", trace).stdout

    budget = tmp_path / "budget.ini"
    budget.write_text("[trace]\nlost_events = 100000\n")
    assert "fatal error 7" in anemo("check", trace, "--budget", budget, status=1).stdout
    budget.write_text("[trace]\nlost_events = 100000\ncrashes = 1\n")
    anemo("check", trace, "--budget", budget)

    saved = tmp_path / "saved.json"
    saved.write_text(convert(trace, "tef", "--elf", elf("crash")))
    assert report(saved)["crashes"] == report(trace, "--elf", elf("crash"))["crashes"]


def counts_by_boot(trace):
    counts = {}
    for row in csv_rows(trace, "event"):
        if row["name"] == "count":
            boot, count = divmod(int(row["value"]), BOOT_STEP)
            counts.setdefault(boot, []).append(count)
    return counts


def reached_by_boot(trace):
    """The firmware's own word, from RAM that the recorder does not touch."""
    words = re.findall(rb"\nreached ([0-9a-f]{8})\n", trace.read_bytes())
    return {boot: int(word, 16) for boot, word in enumerate(words, 1)}


@pytest.mark.parametrize("seed", [1, 2])
def test_a_reset_at_any_instruction_invents_nothing_and_loses_nothing(seed, tmp_path):
    trace = run("resets", tmp_path, 150, seed, False, 0)
    counts, reached = counts_by_boot(trace), reached_by_boot(trace)
    assert len(reached) == 150 and counts.keys() == reached.keys()
    for boot, last in reached.items():
        assert counts[boot] in (list(range(1, last + 1)), list(range(1, last + 2))), boot
    figures = report(trace)
    assert (figures["boots"], figures["lost_events"]) == (151, 0)
    assert [crash["reason"] for crash in figures["crashes"]] == ["watchdog reset"] * 150
    assert {row["name"] for row in figures["spans"]} == {"turn"}


def test_a_reset_with_a_full_ring_counts_what_it_loses(tmp_path):
    trace = run("resets", tmp_path, 20, 3, True, 0)
    counts, reached = counts_by_boot(trace), reached_by_boot(trace)
    for boot, last in reached.items():
        assert counts[boot] == sorted(set(counts[boot])) and counts[boot][-1] <= last + 1
    figures = report(trace)
    made = sum(3 * last + (last - 1) // 7 - 1 for last in reached.values())  # at the least
    (turn,) = figures["spans"]
    edges = 2 * turn["count"] + turn["incomplete"] + figures["unmatched_ends"]
    lines = sum(row["name"].startswith("a line") for row in csv_rows(trace, "log"))
    arrived = edges + lines + sum(map(len, counts.values()))
    assert figures["boots"] == 21
    assert 1000 < made - arrived <= figures["lost_events"]


def test_noise_in_the_kept_ram_is_no_event(tmp_path):
    trace = run("resets", tmp_path, 60, 4, False, 2)
    counts, reached = counts_by_boot(trace), reached_by_boot(trace)
    assert set(counts) <= set(reached)
    for boot, last in reached.items():
        arrived = counts.get(boot, [])
        assert arrived == list(range(1, len(arrived) + 1)) and len(arrived) <= last + 1
        assert len(arrived) >= last - (boot % 2 == 0) * 2 * MARKS_IN_A_PACKET
    figures = report(trace)
    assert (figures["boots"], len(figures["crashes"])) == (61, 30)


def test_a_debugger_reads_the_end_of_the_boot_before_under_its_own_names(tmp_path):
    firmware, trace = "resets-ring", tmp_path / "ring.ctf"
    with emulating(firmware, "null", *settings(3, 5, False, 0)) as target:
        target.monitor("cont")
        wait_for(lambda: "frozen" in anemo("control", target.gdb, "--elf", elf(firmware)).stdout)
        anemo("capture", target.gdb, "--elf", elf(firmware), "--once", "-o", trace)
    figures = report(trace)
    assert [crash["reason"] for crash in figures["crashes"]] == ["watchdog reset"]
    assert (figures["boots"], named(figures["marks"], "last")["count"]) == (2, 1)
    ((boot, counts),) = counts_by_boot(trace).items()
    assert boot == 3 and len(counts) > MARKS_IN_A_PACKET
    assert counts == list(range(counts[0], counts[-1] + 1))


def test_a_bus_fault_of_version_1_has_its_name_and_thread():
    (crash,) = report(FIXTURES / "zephyr" / "bus-fault.ctf")["crashes"]
    assert (crash["reason"], crash["thread"], crash["survived"]) == ("bus fault", "rx", False)


def test_a_fault_that_the_system_survives_is_no_stop():
    trace = FIXTURES / "zephyr" / "survived-faults.ctf"
    figures = report(trace)
    assert (
        len(figures["crashes"]) == sum(row["name"] == "fatal_error" for row in csv_rows(trace)) > 10
    )
    assert all(crash["survived"] for crash in figures["crashes"])
    assert "stop" not in " ".join(figures["warnings"])


def test_faults_in_a_row_are_all_survived_once_a_thread_runs_again(tmp_path):
    first, second, last = (record(12, time, "I", 3) for time in (100, 200, 400))
    switch = record(34, 300, "IB", 7, 1)
    (tmp_path / "faults.ctf").write_bytes(b"".join(packets([first, second, switch, last])))
    crashes = report(tmp_path / "faults.ctf")["crashes"]
    assert [crash["survived"] for crash in crashes] == [True, True, False]
