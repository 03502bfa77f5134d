"""Work items, timer callbacks and lockouts. Each firmware waits for known numbers of instructions,
and the expected values are those waits. A stream from Zephyr has no ELF here, so its functions are
given by their addresses in that build."""

import pytest
from converted import convert
from firmware import elf, record
from support import FIXTURES, anemo, named, report

STREAMS = FIXTURES / "zephyr"
MS = 1e6


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """tests/firmware/lockouts.c, as the arguments of a command."""
    return record("lockouts", tmp_path_factory.mktemp("lockouts")), "--elf", elf("lockouts")


def lockouts(figures):
    return {(row["locked"], row["function"]): row for row in figures["lockouts"]}


def extremes(spread):
    return spread["min_ns"], spread["max_ns"]


def about(*milliseconds):
    return pytest.approx([each * MS for each in milliseconds], rel=0.02)


def check(folder, budget, *arguments, status):
    (folder / "budget.ini").write_text(budget)
    return anemo("check", *arguments, "--budget", folder / "budget.ini", status=status).stdout


def test_handlers_are_spans_under_their_names(bare):
    spans = report(*bare)["spans"]
    item, callback = named(spans, "long_item"), named(spans, "callback")
    assert (item["kind"], item["count"], extremes(item["cpu"])) == ("work", 5, about(3, 3))
    assert (callback["kind"], callback["count"]) == ("timer", 10)
    assert extremes(callback["cpu"]) == about(0.5, 0.5)
    assert item["file"].endswith("tests/firmware/lockouts.c")


def test_a_broken_frame_is_not_followed(bare):
    assert named(report(*bare)["marks"], "unlock in a broken frame")["count"] == 1


def test_lockouts_are_named_and_timed(bare):
    """Neither a short lock is among them, nor a timer that waited for another interrupt."""
    found = lockouts(report(*bare))
    interrupts = found.pop(("interrupts", "lock_interrupts"))
    scheduler = found.pop(("scheduler", "block_while_locked"))
    assert not found
    assert (interrupts["count"], extremes(interrupts["length"])) == (6, about(1.5, 1.5))
    assert (scheduler["count"], extremes(scheduler["length"])) == (10, about(2, 4))
    assert (interrupts["lower_bound"], scheduler["lower_bound"]) == (True, False)
    assert "Locked interrupts  lower bounds" in anemo("report", *bare).stdout


def test_a_flood_of_handlers_gives_way_but_for_the_longest(bare):
    figures = report(*bare)
    assert figures["lost_events"] == 0 and figures["summed"]
    assert named(figures["spans"], "short_item")["count"] < 20_000 / 10
    longest, usual = figures["long_handlers"]
    assert (longest["name"], [longest["max_ns"]]) == ("longer_item", about(3.5))
    assert usual["name"] == "long_item" and usual["count"] < 29 / 2


@pytest.mark.parametrize("form", ["tef", "html"])
def test_they_are_saved_and_read_back(bare, form, tmp_path):
    saved = tmp_path / f"saved.{form}"
    saved.write_text(convert(bare[0], form, *bare[1:]))
    before, after = report(*bare), report(saved)
    for table in ("lockouts", "long_handlers", "spans"):
        assert after[table] == before[table] != []


def test_a_range_takes_only_its_lockouts(bare):
    """A round lasts 24 ms, and the first locks interrupts from 3 ms to 6.5 ms."""
    assert list(lockouts(report(*bare, "--to", "9ms"))) == [("interrupts", "lock_interrupts")]


@pytest.mark.parametrize(
    ("section", "kept", "broken", "culprit"),
    [
        ("interrupts_locked *", "max = 1.6 ms", "max = 1.4 ms", "lock_interrupts"),
        ("scheduler_locked block*", "count = 10", "count = 9", "block_while_locked"),
        ("timer *", "cpu_max = 510 us", "cpu_max = 490 us", "callback"),
        ("work *", "max = 3.6 ms", "max = 3.4 ms", "longer_item"),
    ],
)
def test_a_budget_limits_them(bare, section, kept, broken, culprit, tmp_path):  # noqa: PLR0913
    check(tmp_path, f"[{section}]\n{kept}", *bare, status=0)
    lines = check(tmp_path, f"[{section}]\n{broken}", *bare, status=1).splitlines()
    (failure,) = (line for line in lines if line.startswith("FAIL"))
    assert culprit in failure


def test_no_lockout_passes_only_if_the_target_would_have_seen_one(tmp_path):
    budget = "[scheduler_locked *]\nmax = 200 us"
    watched, older = STREAMS / "late-loop-summed.ctf", STREAMS / "locked.ctf"
    check(tmp_path, budget, watched, status=0)
    assert "only those over" in check(tmp_path, budget.replace("200", "50"), watched, status=1)
    assert "matches nothing" in check(tmp_path, budget.replace("*", "misspelt"), watched, status=1)
    assert "did not watch" in check(tmp_path, budget, older, status=1)


def test_zephyrs_handlers_and_lockouts():
    """zephyr/selftest/lockouts.c, whose comments give these figures."""
    figures = report(STREAMS / "lockouts.ctf")
    work = [row for row in figures["spans"] if row["kind"] == "work"]
    (timer,) = (row for row in figures["spans"] if row["kind"] == "timer")
    assert {row["count"] for row in [*work, timer]} == {10}
    assert sorted(row["cpu"]["max_ns"] for row in work) == about(0.3, 0.5, 0.7, 0.9, 0.9)
    assert extremes(timer["cpu"]) == about(0.4, 0.4)
    interrupts, nested, sleeping = figures["lockouts"]
    assert (interrupts["locked"], interrupts["count"]) == ("interrupts", 10)
    assert all(4.5 * MS < length < 5.5 * MS for length in extremes(interrupts["length"]))
    assert (nested["count"], extremes(nested["length"])) == (10, about(3, 3))
    assert sleeping["count"] == 20
    assert extremes(sleeping["length"]) == pytest.approx([2 * MS, 2 * MS], rel=0.03)


# The late loop runs for 5 s, and has a period of 10 ms. Every 417 ms a work item takes 12 ms, every
# 311 ms a timer's callback takes 7 ms, and every 211 ms `logger` locks interrupts for 8 ms.
FLASH_WORK_FN, SLOW_CB, BITBANG_LOCKED = "0x00000455", "0x00009add", "0x00009b58"
SUMMED_FLASH_WORK_FN, SUMMED_SLOW_CB, SUMMED_BITBANG_LOCKED = (
    "0x00000455",
    "0x00009ad5",
    "0x00009b50",
)


def test_the_late_loops_three_causes():
    """With `-S anemo` and a CPU budget of 20%."""
    figures = report(STREAMS / "late-loop.ctf")
    assert figures["lost_events"] == 0
    item, callback = named(figures["spans"], FLASH_WORK_FN), named(figures["spans"], SLOW_CB)
    assert (item["kind"], item["count"], extremes(item["cpu"])) == ("work", 12, about(12, 12))
    assert (callback["kind"], callback["count"]) == ("timer", 17)
    assert extremes(callback["cpu"]) == about(7, 7)
    (lock,) = figures["lockouts"]
    assert (lock["function"], lock["worst_thread"]) == (BITBANG_LOCKED, "logger")
    assert 7 * MS < lock["length"]["max_ns"] <= 8 * MS


def test_the_late_rounds_are_blamed_on_them():
    figures = report(STREAMS / "late-loop.ctf", "--deadline", "control=6ms")
    causes = [row for row in figures["late_causes"] if row["name"] == "control"]
    assert {(row["cause"], row["cause_kind"]) for row in causes[:3]} == {
        (FLASH_WORK_FN, "work"),
        (SLOW_CB, "timer"),
        (f"{BITBANG_LOCKED}, with interrupts locked", "lockout"),
    }
    (control,) = (row for row in figures["jobs"] if row["thread"] == "control")
    assert [control["response"]["max_ns"]] == about(18.016)  # as the firmware printed


def test_they_are_still_named_when_the_cpu_budget_runs_short():
    """With plain `-S anemo`, which on this slow CPU sends totals nearly all the time."""
    figures = report(STREAMS / "late-loop-summed.ctf")
    assert figures["lost_events"] == 0 and figures["summed"][0]["duration_ns"] > 4.5e9
    item, callback, *_ = figures["long_handlers"]
    assert (item["name"], item["count"]) == (SUMMED_FLASH_WORK_FN, 12)
    assert (callback["name"], callback["count"]) == (SUMMED_SLOW_CB, 17)
    assert item["max_ns"] >= 12 * MS and [callback["max_ns"]] == about(7)
    assert list(lockouts(figures)) == [("interrupts", SUMMED_BITBANG_LOCKED)]


def test_an_old_stream_gives_the_work_items_that_ran_alone():
    """Version 1 of the same loop, with only its work items. The long one was submitted 12 times."""
    spans = report(STREAMS / "periodic.ctf")["spans"]
    item, other = (row for row in spans if row["kind"] == "work")
    assert (item["name"], extremes(item["cpu"])) == ("0x20000008", about(12, 12))
    assert item["count"] >= 6 and item["count"] + item["incomplete"] <= 12
    assert other["cpu"]["max_ns"] < 0.2 * MS
    causes = report(STREAMS / "periodic.ctf", "--deadline", "control=6ms")["late_causes"]
    assert (causes[0]["cause"], causes[0]["cause_kind"]) == (item["name"], "work")
