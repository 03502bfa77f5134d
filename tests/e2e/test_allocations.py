"""Memory by call site, against a firmware's own count, and on streams from Zephyr."""

import csv
import json
import re
import struct

import pytest
from firmware import ICOUNT, elf, qemu, settings
from streams import packets_of
from support import FIXTURES, ROOT, anemo, named, report
from timeline import Timeline

SOURCE = (ROOT / "tests/firmware/allocations.c").read_text().splitlines()
LEAKS = {"leaky", "on_error"}
FULL_RING, CLASS_OFF = 1, 2


def run(folder, setting=0):
    trace = folder / f"allocations{setting}.ctf"
    qemu("allocations", *ICOUNT, *settings(setting), "-serial", f"file:{trace}")
    return trace


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    return run(tmp_path_factory.mktemp("allocations"))


@pytest.fixture(scope="module")
def truth(trace):
    """What the firmware counted: allocations, bytes, failures and bytes held, by function."""
    table = trace.with_suffix(".csv")
    anemo("convert", trace, "-o", table)
    counted = {}
    for kind, name, *rest in csv.reader(table.read_text().splitlines()):
        if kind == "event":
            counted.setdefault(name, []).extend(map(int, rest[-2:]))
    assert len(counted) == 9
    return counted


def callers(path, *options):
    rows = report(path, "--elf", elf("allocations"), *options)["allocations"]
    return {row["function"]: row for row in rows}


def leaking(rows):
    return {name for name, row in rows.items() if row["leaking"]}


def save(folder, stream):
    path = folder / "changed.ctf"
    path.write_bytes(stream)
    return path


def test_each_caller_agrees_with_the_firmware(trace, truth):
    rows = callers(trace)
    keys = ("count", "bytes", "failures", "held_bytes")
    assert {name: [row[key] for key in keys] for name, row in rows.items()} == truth
    assert not any(row["unknown_blocks"] for row in rows.values())
    assert leaking(rows) == LEAKS
    from_slab = rows["spare_handler"]
    assert (from_slab["thread"], from_slab["pool"], from_slab["kind"]) == (
        "interrupts",
        "slab",
        "slab",
    )


def test_a_leak_names_its_function_and_line(trace):
    (line,) = (number for number, text in enumerate(SOURCE, 1) if "calloc(3, 8)" in text)
    result = anemo("report", trace, "--elf", elf("allocations"))
    place = re.escape(f"leaky (allocations.c:{line})")
    assert re.search(f"possible leak: {place} .* 7,200 B in 300 blocks", result.stderr)
    assert re.search(f"{place} .* leaking\\?", result.stdout)
    assert "6 allocations failed in too_large" in result.stderr


def assert_claims_no_more_than_is_true(rows, truth):
    assert leaking(rows) <= LEAKS
    for name, row in rows.items():
        assert row["held_bytes"] <= truth[name][3], name


@pytest.mark.parametrize("setting", [FULL_RING, CLASS_OFF])
def test_frees_that_were_not_recorded_make_no_leak(tmp_path, truth, setting):
    rows = callers(run(tmp_path, setting))
    assert_claims_no_more_than_is_true(rows, truth)
    assert rows["queue"]["unknown_blocks"] > 0
    assert rows["leaky"]["leaking"], "far more blocks are held than frees were missed"


@pytest.mark.parametrize(
    ("start", "end"), [(0, 0.5), (0, 0.88), (0.1, 0.9), (0.5, 0.52), (0.9, 0.97)]
)
def test_a_late_listener_and_lost_packets_make_no_leak(tmp_path, trace, truth, start, end):
    stream = trace.read_bytes()
    packets = packets_of(stream)
    first, last = (packets[int(part * len(packets))].start for part in (start, end))
    rows = callers(save(tmp_path, stream[:first] + stream[last:]))
    assert rows["paired"]["count"] < truth["paired"][0]
    assert_claims_no_more_than_is_true(rows, truth)


def test_a_reset_takes_all_blocks_with_it(tmp_path, trace, truth):
    rows = callers(save(tmp_path, trace.read_bytes() * 3))
    assert leaking(rows) == LEAKS
    for name, (count, _, _, held) in truth.items():
        assert (rows[name]["count"], rows[name]["held_bytes"]) == (3 * count, held)


def test_a_range_has_what_was_allocated_in_it(trace):
    half = f"{report(trace)['duration_ns'] // 2}ns"
    before, after = callers(trace, "--to", half), callers(trace, "--from", half)
    assert "at_start" not in after
    assert before["leaky"]["held_blocks"] + after["leaky"]["held_blocks"] == 300
    assert before["queue"]["held_blocks"] == 40
    assert leaking(after) <= LEAKS


@pytest.mark.parametrize("name", ["saved.tef", "saved.html"])
def test_they_survive_saving(tmp_path, name):
    trace = run(tmp_path, CLASS_OFF)
    anemo("convert", trace, "--elf", elf("allocations"), "-o", tmp_path / name)
    assert report(tmp_path / name)["allocations"] == list(callers(trace).values())


def test_budgets(tmp_path, trace):
    def check(limits, status):
        budget = tmp_path / "budget.ini"
        budget.write_text(limits)
        options = ("--elf", elf("allocations"), "--budget", budget)
        return anemo("check", trace, *options, status=status).stdout

    assert "on_error" in check("[allocation *]\nleaks = 0", 1)
    assert "too_large" in check("[allocation *]\nfailures = 0", 1)
    check("[allocation leaky]\nheld = 7199 B", 1)
    check("[allocation leaky]\nheld = 7200 B\ncount = 300\n[allocation paired]\nleaks = 0", 0)


def test_diff_shows_what_a_caller_holds_more(tmp_path, trace):
    stream = trace.read_bytes()
    packets = packets_of(stream)
    shorter = save(tmp_path, stream[: packets[len(packets) // 2].start])
    result = json.loads(anemo("diff", shorter, trace, "--elf", elf("allocations"), "--json").stdout)
    row = named([row for row in result["changes"] if row["kind"] == "allocation"], "leaky")
    assert row["old"]["value"] < row["new"]["value"] == 7200


class Heap(Timeline):
    frees = 0

    def take(self, time, block):
        fields = struct.pack("<IIIIIB", 20 | self.frees << 8, block, 0x1001, 0, 10, 1)
        self.at(time, "allocation", rest=fields)

    def free(self, time, block):
        self.frees += 1
        self.at(time, "release", block, 1 | self.frees << 8)


def twenty_blocks():
    heap = Heap()
    for block in range(1, 21):
        heap.take(block * 100_000, block)
    return heap


@pytest.mark.parametrize(("lost", "held", "leaks"), [(0, 20, True), (3, 17, True), (20, 0, False)])
def test_what_is_lost_after_the_last_count_may_be_frees(tmp_path, lost, held, leaks):
    heap = twenty_blocks()
    if lost:
        heap.drop(lost)
    heap.at(2_100_000, "mark", 0, 1)
    (row,) = report(heap.save(tmp_path))["allocations"]
    assert (row["held_blocks"], row["unknown_blocks"], row["leaking"]) == (held, 20 - held, leaks)


def test_the_count_shows_that_lost_events_were_no_frees(tmp_path):
    heap = twenty_blocks()
    heap.drop(1000)
    heap.take(2_100_000, 21)
    (row,) = report(heap.save(tmp_path))["allocations"]
    assert (row["held_blocks"], row["unknown_blocks"], row["leaking"]) == (21, 0, True)


def test_a_late_listener_takes_a_long_queue_for_no_leak(tmp_path):
    heap = Heap()
    heap.count, heap.frees = 5000, 1000
    for block in range(1, 21):
        heap.take(block * 100_000, block)
        heap.free(block * 100_000 + 10, 100 + block)
    (row,) = report(heap.save(tmp_path))["allocations"]
    assert (row["held_blocks"], row["leaking"]) == (20, False)


def test_on_zephyr():
    """In 200 rounds, one function frees its 200 bytes, and two keep theirs."""
    result = report(FIXTURES / "zephyr/leaks.ctf.gz")
    keys = ("kind", "thread", "count", "bytes", "held_bytes", "leaking")
    assert [tuple(row[key] for key in keys) for row in result["allocations"]] == [
        ("heap", "main", 200, 200 * 64, 200 * 64, True),
        ("k_heap", "main", 200, 200 * 48, 200 * 48, True),
        ("k_heap", "main", 200, 200 * 200, 0, False),
    ]
    stack = named(result["memory_regions"], "interrupts")
    assert stack["kind"] == "stack"
    assert 0 < stack["peak_bytes"] < stack["size_bytes"] == 4096
