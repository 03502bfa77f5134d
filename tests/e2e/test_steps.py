"""The recorder in steps, on the simulated chip of tests/steps, behind each kind of UART driver."""

import functools
import json
import re
import subprocess
import zlib
from types import SimpleNamespace

import pytest
from converted import csv_rows
from support import ROOT, named, report

MODES = {
    "INTERRUPTS": ["-DANEMO_UART=ANEMO_UART_BY_INTERRUPTS"],
    "DMA": ["-DANEMO_UART=ANEMO_UART_BY_DMA"],
    "POLLING": ["-DANEMO_UART=ANEMO_UART_BY_POLLING"],
    "TEXT": ["-DANEMO_UART=ANEMO_UART_BY_INTERRUPTS", "-DANEMO_TEXT=1"],
    "LIMITED": ["-DANEMO_UART=ANEMO_UART_BY_INTERRUPTS", "-DANEMO_LINK_LIMIT=5000"],
}
BY_INTERRUPTS = ["one-byte", "fifo", "inline", "looping", "by-timer", "instant", "silent"]
LINKS = [f"INTERRUPTS {driver}" for driver in BY_INTERRUPTS] + ["DMA dma"]
POLLED = ["DMA refusing", "POLLING one-byte"]
BYTE_CYCLES = 64_000_000 // 11520
MS = 1_000_000


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    @functools.cache
    def build(mode):
        program = tmp_path_factory.mktemp("steps") / "scenarios"
        folders = ["tests/steps", "device/core", "device/link", "device/sample"]
        sources = [path for folder in folders for path in ROOT.glob(f"{folder}/*.c")]
        includes = [f"-I{ROOT / folder}" for folder in [*folders, "device/include"]]
        flags = ["-Wall", "-Wextra", "-Werror", "-fsanitize=address,undefined"]
        flags += ["-fno-sanitize-recover=all", *MODES[mode]]
        subprocess.run(["cc", *flags, *includes, *sources, "-o", program], check=True)
        return program

    def scenario(link, name):
        mode, driver = link.split()
        command = [build(mode), driver, name]
        result = subprocess.run(command, capture_output=True, check=True, timeout=120)
        trace = tmp_path_factory.mktemp("wire") / "trace.ctf"
        trace.write_bytes(result.stdout)
        return SimpleNamespace(trace=trace, figures=report(trace), **json.loads(result.stderr))

    return scenario


def console_of(wire):
    """As docs/wire-format.md says, and not by the program's reader."""
    text = b"".join(re.findall(rb"\xf9([^\xf8\xf9\xfa]*)", wire))
    return re.sub(rb"\xfb(.)", lambda escape: bytes([escape[1][0] ^ 0x20]), text, flags=re.S)


def points(trace, name):
    return [float(row["value"]) for row in csv_rows(trace) if row["name"] == name]


@pytest.mark.parametrize("link", LINKS + POLLED)
def test_every_driver_carries_a_whole_and_true_trace(link, run):
    result = run(link, "steady")
    assert result.figures["warnings"] == []
    work, sensor = (named(result.figures["spans"], name) for name in ("work", "irq 7"))
    assert (work["count"], sensor["count"]) == (100, result.sensor_interrupts)
    assert work["cpu_ns"] == pytest.approx(1000 * MS, rel=0.002)
    assert sensor["cpu_ns"] == pytest.approx(sensor["count"] * MS, rel=0.002)
    assert result.longest_lock < (BYTE_CYCLES / 2 if link in POLLED else 300)


@pytest.mark.parametrize("driver", BY_INTERRUPTS)
def test_the_pump_gives_way_to_a_thread_and_goes_on_later(driver, run):
    result = run(f"INTERRUPTS {driver}", "hurried")
    assert result.figures["warnings"] == []
    assert named(result.figures["spans"], "work")["count"] == 100
    if driver == "instant":  # the one that never makes it wait
        assert result.longest_run <= 4


@pytest.mark.parametrize("driver", ["one-byte", "instant"])
def test_a_step_inside_a_long_record_is_counted_once(driver, run):
    figures = run(f"INTERRUPTS {driver}", "wordy").figures
    work = named(figures["spans"], "work")
    assert work["count"] == 1000
    assert (work["cpu"]["min_ns"], work["cpu"]["max_ns"]) == pytest.approx((MS, MS), rel=0.01)


def test_load_counts_interrupts_taken_from_idle_and_leaves_out_the_recorder(run):
    for link in ("INTERRUPTS one-byte", "POLLING one-byte"):
        assert points(run(link, "steady").trace, "CPU load")[1:4] == pytest.approx([35] * 3, abs=1)


@pytest.mark.parametrize("link", LINKS)
def test_a_thread_that_never_pauses_starves_neither_link_nor_samplers(link, run):
    result = run(link, "busy")
    assert result.figures["lost_events"] == result.figures["damaged_bytes"] == 0
    assert named(result.figures["spans"], "work")["count"] == 301
    assert len(points(result.trace, "CPU load")) == 7
    (stack,) = result.figures["memory_regions"]
    assert (stack["size_bytes"], stack["peak_bytes"]) == (16384, 100)


@pytest.mark.parametrize("driver", ["fifo", "instant"])
def test_a_limited_link_sends_as_much_as_it_may_and_no_more(driver, run):
    result = run(f"LIMITED {driver}", "flooding")
    assert result.trace.stat().st_size == pytest.approx(10 * 5000, rel=0.01)
    assert result.figures["damaged_bytes"] < 512  # the end cuts one packet


@pytest.mark.parametrize("link", LINKS + POLLED)
def test_a_sleeping_chip_is_left_to_sleep_and_its_clock_stays_true(link, run):
    result = run(link, "sleepy")
    assert result.last_wake_up_ms < 1000
    if link == "INTERRUPTS instant":  # the others wake it to send
        assert result.wake_ups <= 2
    first, second = (int(row["start_ns"]) for row in csv_rows(result.trace, "scope"))
    assert second - first == pytest.approx(600_001 * MS, abs=0.2 * MS)
    assert result.figures["warnings"] == []


@pytest.mark.parametrize("link", [*LINKS, *POLLED, "DMA deferring"])
def test_every_byte_of_the_console_arrives_also_before_a_hang(link, run):
    result = run(link, "talkative")
    lines = b"".join(b"thread %d: the quick brown fox\n" % line for line in range(300))
    printed, ending = console_of(result.trace.read_bytes()), bytes(range(256)) + b"last words"
    assert printed.endswith(ending)
    assert printed.removesuffix(ending).replace(b"#", b"") == lines
    assert printed.removesuffix(ending).count(b"#") == result.sensor_interrupts
    assert result.figures["damaged_bytes"] < 512  # the hang may cut one packet
    assert result.longest_lock < BYTE_CYCLES / 2


@pytest.mark.parametrize("driver", ["fifo", "instant"])
def test_the_console_never_cuts_a_line_of_the_text_form(driver, run):
    wire = run(f"TEXT {driver}", "talkative").trace.read_bytes().partition(b"\0")[0]
    records = re.findall(rb"(@[^\n]*) \*(\w{4})\r\n", wire)
    assert len(records) == wire.count(b"@") > 100
    assert all(zlib.crc32(line) & 0xFFFF == int(check, 16) for line, check in records)


def test_an_interrupt_above_the_lock_records_nothing_and_the_report_says_so(run):
    figures = run("INTERRUPTS fifo", "radio").figures
    assert {span["name"]: span["count"] for span in figures["spans"]} == {"work": 100}
    assert figures["marks"] == []
    assert any("zero-latency" in warning for warning in figures["warnings"])


def test_a_counter_that_is_stopped_or_set_is_put_right(run):
    result = run("INTERRUPTS fifo", "disturbed")
    work = named(result.figures["spans"], "work")
    assert work["cpu_ns"] == pytest.approx(300 * MS, rel=0.002)
    end = named(csv_rows(result.trace), "end")
    start_ns = result.figures["boot_list"][0]["device_start_ns"]
    assert (start_ns + int(end["start_ns"])) / MS == pytest.approx(int(end["value"]), abs=1.1)
    assert any("clock" in warning for warning in result.figures["warnings"])
