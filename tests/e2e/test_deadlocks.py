"""Deadlocks, what only looks like one, and the threads that are still blocked at the end."""

import pytest
from support import FIXTURES, anemo, report
from timeline import (
    ALL_CLASSES,
    ASLEEP,
    BLOCKED,
    EXITED,
    MUTEX_LOCK,
    MUTEX_UNLOCK,
    PREEMPTED,
    SEMAPHORE_GIVE,
    SEMAPHORE_TAKE,
    US,
    Timeline,
)

DEADLOCKED = [FIXTURES / "zephyr" / name for name in ("deadlock.ctf", "deadlock-forever.ctf")]
THREADS = {name: 0x20000100 + 0x100 * i for i, name in enumerate(["idle", *"abc"])}
OBJECTS = {name: 0x20001000 + 0x20 * i for i, name in enumerate("xyz")} | THREADS
JOIN, FROZEN, KERNEL_CALLS = 13, 2, 2
FOREVER, LIMITED, UNSTATED = 0, 1, None
SECOND = 1_000_000


class Script(Timeline):
    """Each step takes 10 µs."""

    def __init__(self, timeout=FOREVER, calls=(MUTEX_LOCK, MUTEX_UNLOCK)):
        super().__init__(THREADS["idle"])
        self.timeout, (self.takes, self.gives) = timeout, calls
        for priority, (name, thread) in enumerate(THREADS.items()):
            self.name("thread", thread, name)
            self.at(0, "thread_priority", thread, priority)
        for name in "xyz":
            self.name("object", OBJECTS[name], name)

    def step(self, *record):
        self.at(self.time + 10, *record)
        return self

    def run(self, thread, reason=PREEMPTED):
        is_running = self.thread == THREADS[thread]
        return self if is_running else self.step("thread_switch", THREADS[thread], reason)

    def take(self, thread, lock):
        return self.run(thread).step("kernel_call", OBJECTS[lock], self.takes)

    def give(self, thread, lock):
        return self.run(thread).step("kernel_call", OBJECTS[lock], self.gives)

    def wait(self, thread, lock, call=None):
        self.run(thread).step("kernel_wait", OBJECTS[lock], call or self.takes)
        if self.timeout is not UNSTATED:
            self.step("wait_timeout", self.timeout)
        return self.run("idle", BLOCKED)

    def hold(self):
        return self.take("a", "x").take("b", "y")

    def cross(self):
        return self.wait("a", "y").wait("b", "x")

    def lose(self):
        self.drop(5)
        return self.step("mark", 0, 1)

    def shed(self):
        self.step("left_out", 1, KERNEL_CALLS)
        self.dropped += 1
        return self

    def idle(self, time=2 * SECOND):
        self.at(self.time + time, "mark", 0, 1)
        return self

    def report(self, folder, *options):
        return report(self.save(folder), *options)


def cycles(result):
    return [(row["threads"], row["objects"]) for row in result["deadlocks"]]


def blocked(result):
    return [(row["thread"], row["object"], row["holder"]) for row in result["still_blocked"]]


def semaphores():
    script = Script(UNSTATED, (SEMAPHORE_TAKE, SEMAPHORE_GIVE))
    return script.hold().give("a", "x").give("b", "y")


def freeze(script):
    return script.step("info", ALL_CLASSES, 0, FROZEN, 1).idle(100)


def end(script, thread):
    return script.run(thread).step("thread_stop", THREADS[thread], EXITED).run("idle", EXITED)


AB = [(["a", "b"], ["y", "x"])]
TRUE = {
    "at the very end": lambda: Script().hold().cross(),
    "with timeouts unstated": lambda: Script(UNSTATED).hold().cross().idle(),
    "and then a freeze": lambda: freeze(Script(UNSTATED).hold().cross().idle()),
    "and then a gap": lambda: Script().hold().cross().idle().lose().idle(),
    "and then summed": lambda: Script().hold().cross().step("summed_switch", 0).shed().idle(),
    "after a gap": lambda: Script().lose().hold().cross(),
    "locked twice": lambda: Script().hold().take("a", "x").give("a", "x").cross(),
    "of semaphores used as locks": lambda: semaphores().hold().cross().idle(),
}
FALSE = {
    "a timeout": lambda: Script(LIMITED).hold().cross().idle(),
    "unstated and short": lambda: Script(UNSTATED).hold().cross().idle(SECOND // 2),
    "unstated and over": lambda: (
        Script(UNSTATED).hold().cross().idle().run("a").run("idle", ASLEEP)
    ),
    "unstated and then unseen": lambda: Script(UNSTATED).hold().cross().idle().lose().idle(),
    "unstated, but it has timed out before": lambda: (
        Script(UNSTATED)
        .hold()
        .step("kernel_value", OBJECTS["x"], MUTEX_LOCK | 0xFFFFF5 << 8)
        .cross()
        .idle()
    ),
    "an unlock may be lost": lambda: Script().hold().lose().cross().idle(),
    "an unlock may be shed": lambda: Script().hold().shed().cross().idle(),
    "seen again after a gap": lambda: Script().hold().cross().lose().run("b").idle(),
    "locked twice and unlocked twice": lambda: (
        Script().hold().take("a", "x").give("a", "x").give("a", "x").cross().idle()
    ),
    "a new thread where the holder was": lambda: (
        end(Script().hold(), "a").step("thread_birth", THREADS["a"]).cross().idle()
    ),
    "semaphores that were never given back": lambda: (
        Script(UNSTATED, (SEMAPHORE_TAKE, SEMAPHORE_GIVE)).hold().cross().idle()
    ),
    "a semaphore that another gives": lambda: (
        semaphores().take("a", "x").give("c", "x").hold().cross().idle()
    ),
}


@pytest.mark.parametrize("case", TRUE)
def test_a_deadlock(tmp_path, case):
    result = TRUE[case]().report(tmp_path)
    assert cycles(result) == AB
    assert blocked(result) == [("a", "y", "b"), ("b", "x", "a")]
    assert result["priority_inversions"] == []


@pytest.mark.parametrize("case", FALSE)
def test_no_deadlock(tmp_path, case):
    assert FALSE[case]().report(tmp_path)["deadlocks"] == []


def test_a_cycle_of_three_with_a_join(tmp_path):
    script = Script().hold().wait("c", "x").wait("a", "y").wait("b", "c", JOIN)
    (row,) = script.report(tmp_path)["deadlocks"]
    assert (row["threads"], row["at_ns"]) == (["c", "a", "b"], script.time * US)
    assert row["waits"][1:] == ["a waits for y, which b holds", "b waits for c to end"]


def test_who_waits_behind_a_deadlock_is_no_part_of_it(tmp_path):
    result = Script().hold().cross().wait("c", "x").idle().report(tmp_path)
    assert cycles(result) == AB
    assert blocked(result)[2] == ("c", "x", "a")
    assert [row["deadlocked"] for row in result["still_blocked"]] == [True, True, False]


def test_a_deadlock_outlasts_a_reset_and_an_abort(tmp_path):
    aborted = Script().hold().cross().idle().step("thread_stop", THREADS["a"], EXITED).idle()
    stream = Script().hold().cross().idle().bytes + aborted.bytes + Script().hold().idle().bytes
    (tmp_path / "boots.ctf").write_bytes(stream)
    result = report(tmp_path / "boots.ctf")
    assert (cycles(result), blocked(result)) == (AB * 2, [])
    assert len(blocked(report(tmp_path / "boots.ctf", "--boot", 1))) == 2


def test_locks_of_an_earlier_boot_have_no_holder(tmp_path):
    (tmp_path / "boots.ctf").write_bytes(
        Script().hold().idle().bytes + Script().cross().idle().bytes
    )
    result = report(tmp_path / "boots.ctf")
    assert (cycles(result), blocked(result)) == ([], [("a", "y", None), ("b", "x", None)])


def test_a_holder_that_has_ended(tmp_path):
    script = end(Script().hold(), "a").wait("b", "x")
    since = script.time * US
    (row,) = script.idle().report(tmp_path)["still_blocked"]
    assert (row["holder"], row["holder_ended"], row["has_timeout"]) == ("a", True, False)
    assert (row["since_ns"], row["blocked_ns"]) == (since, 2 * SECOND * US)


@pytest.mark.parametrize(("trace", "is_certain"), zip(DEADLOCKED, [False, True], strict=True))
def test_on_zephyr(tmp_path, trace, is_certain):
    """Two threads take two mutexes in opposite orders, and main ends the run after 5 s."""
    result = report(trace)
    (row,) = result["deadlocks"]
    assert (sorted(row["threads"]), row["certain"]) == (["config", "sensor"], is_certain)
    assert len(set(row["objects"])) == 2
    assert 0.4e9 < row["at_ns"] < 0.5e9
    assert all(wait["worst_at_ns"] < 0.4e9 for wait in result["priority_inversions"])
    assert {(thread, holder) for thread, _, holder in blocked(result) if holder} == {
        ("sensor", "config"),
        ("config", "sensor"),
    }
    assert anemo("report", trace).stdout.startswith("Deadlock of 2 threads at 0.4")
    anemo("convert", trace, "-o", tmp_path / "saved.tef")
    assert report(tmp_path / "saved.tef")["deadlocks"] == [row]


def test_check_fails_on_one_unless_the_budget_allows_it(tmp_path):
    budget = tmp_path / "budget.ini"
    budget.write_text("[cpu]\nload = 100%\n")
    assert "sensor waits for" in anemo("check", DEADLOCKED[0], "--budget", budget, status=1).stdout
    budget.write_text("[trace]\ndeadlocks = 1\n")
    anemo("check", DEADLOCKED[0], "--budget", budget)


def test_no_other_fixture_has_one():
    traces = [
        path
        for pattern in ("*.ctf", "*.ctf.gz", "*.tef", "*.tef.gz")
        for path in FIXTURES.rglob(pattern)
        if "deadlock" not in path.name
    ]
    assert len(traces) > 50
    assert [path for path in traces if report(path)["deadlocks"]] == []


def test_threads_that_stop_while_switches_are_summed_are_listed():
    """The same deadlock, at 0.44 s of 5.3, with no kernel calls and over the CPU budget."""
    stream = FIXTURES / "zephyr/deadlock-summed.ctf"
    rows = {row["thread"]: row for row in report(stream)["still_blocked"]}
    assert {name: row["summed"] for name, row in rows.items()} == {
        "config": True,
        "sensor": True,
        "sysworkq": False,
    }
    assert 0.44e9 < rows["sensor"]["since_ns"] < 0.95e9
    early = report(stream, "--to", "1s")["still_blocked"]
    assert [row["thread"] for row in early] == ["sysworkq"]
