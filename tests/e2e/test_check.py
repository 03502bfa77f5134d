"""`anemo check`: budgets, as people write them."""

import json
from xml.etree import ElementTree

import pytest
from converted import convert
from firmware import record
from support import FIXTURES, anemo
from timeline import ALL_CLASSES, ASLEEP, PREEMPTED, STACK, Timeline


def sample(folder, name="work", scale=1, dropped=0):
    """Spans of 100 to 1000 us, a load of a half, and a stack that is 80% full."""
    line = Timeline()
    line.name("scope", 1, name)
    line.name("thread", 1, "main")
    line.name("thread", 2, "idle")
    line.at(0, "memory", 0x1000, 1000, 800, 800, 0, STACK)
    line.at(0, "model", 0, 0, 4096, 24, 1000, 0, 1, 1)
    for time in list(range(100, 1001, 100)) * 10:
        line.at(line.time, "thread_switch", 1, ASLEEP)
        line.span(line.time, line.time + round(time * scale), "scope", 1)
        line.at(line.time, "thread_switch", 2, ASLEEP)
        line.at(line.time + time, "thread_switch", 1, ASLEEP)
    if dropped:
        line.drop(dropped)
        line.name("scope", 1, name)
    folder.mkdir(exist_ok=True)
    return line.save(folder)


def check(folder, trace, budget, *arguments, status=0):
    path = folder / "budget.ini"
    path.write_bytes(budget if isinstance(budget, bytes) else budget.encode())
    return anemo("check", trace, "--budget", path, *arguments, status=status)


def failures(result):
    return [line[6:] for line in result.stdout.splitlines() if line.startswith("FAIL")]


def test_a_tiny_growth_reads_plainly(tmp_path):
    def arena(name, scratch):
        line = Timeline()
        line.at(0, "model", 0, 0, 40960, 24, scratch, 0, 1, 1)
        line.span(0, 10, "scope", 1)
        (tmp_path / name).mkdir()
        return line.save(tmp_path / name)

    new, old = arena("new", 10001), ("--baseline", arena("old", 10000))
    assert "growth: 0.0%, within" in check(tmp_path, new, "[arena]\ngrowth = 1%", *old).stdout
    result = check(tmp_path, new, "[arena]\ngrowth = 0%", *old, status=1)
    assert "growth: <0.1%, over" in result.stdout


def test_the_slow_demo_fails_and_the_usual_one_passes(tmp_path):
    usual, slow = (record(name, tmp_path) for name in ("demo", "demo-slow"))
    proposed = anemo("check", usual, "--propose").stdout
    for budget, more in ((proposed, ()), ("[layer]\ngrowth = 5%", ("--baseline", usual))):
        check(tmp_path, usual, budget, *more)
        (failure,) = failures(check(tmp_path, slow, budget, *more, status=1))
        assert failure.startswith("layer gesture/DEPTHWISE_CONV_2D_0_2: ")


@pytest.mark.parametrize(
    ("rule", "kept", "broken"),
    [
        ("[scope work]\np90", "900 us", "899us"),
        ("[scope w*]\ncpu_max", "1 ms", "0.99 ms"),
        ("[cpu]\nload", "50.1%", "49.9 %"),
        ("[thread main]\nload", "50.1%", "49.9%"),
        ("[stack]\nheadroom", "20%", "21%"),
        ("[stack]\nheadroom", "200 B", "201 B"),
        ("[arena]\nused", "1 KiB", "1023 B"),
        ("[arena]\nheadroom", "75%", "76%"),
    ],
)
def test_each_limit_at_its_edge(tmp_path, rule, kept, broken):
    trace = sample(tmp_path)
    check(tmp_path, trace, f"{rule} = {kept}")
    assert len(failures(check(tmp_path, trace, f"{rule} = {broken}", status=1))) == 1


def test_growth_must_pass_the_limit_and_the_noise(tmp_path):
    baseline = ("--baseline", sample(tmp_path / "old"))
    budget = "[scope]\ngrowth = 5%"
    assert "noise" in check(tmp_path, sample(tmp_path, scale=1.1), budget, *baseline).stdout
    doubled = sample(tmp_path, scale=2)
    assert "+100.0%" in check(tmp_path, doubled, budget, *baseline, status=1).stdout
    check(tmp_path, doubled, "[scope]\ngrowth = 551 us", *baseline)


def test_no_match_and_losses_fail(tmp_path):
    result = check(tmp_path, sample(tmp_path), "[scope wrok]\nmax = 1 s", status=1)
    assert "line 2 matches nothing" in result.stdout
    lossy, budget = sample(tmp_path, dropped=7), "[scope]\nmax = 1 s\n"
    assert "lost_events: 7, over" in check(tmp_path, lossy, budget, status=1).stdout
    check(tmp_path, lossy, budget + "[trace]\nlost_events = 7")
    check(tmp_path, sample(tmp_path / "new"), budget, "--baseline", lossy, status=1)
    whole = sample(tmp_path).read_bytes()
    lossy.write_bytes(whole[:2000] + b"\xff\xfe" + whole[2002:])
    assert "too damaged" in check(tmp_path, lossy, budget, status=1).stdout


def test_wake_limits_hold_the_time_from_ready_to_running(tmp_path):
    line = Timeline(1)
    line.name("thread", 1, "main")
    line.name("thread", 2, "sensor")
    for delay in (10, 20, 30, 400):
        line.at(line.time + 100, "thread_ready", 2)
        line.at(line.time + delay, "thread_switch", 2, PREEMPTED)
        line.at(line.time + 50, "thread_switch", 1, ASLEEP)
    trace = line.save(tmp_path)
    check(tmp_path, trace, "[thread]\nwake_p75 = 30 us\nwake_max = 400 us")
    broken = check(tmp_path, trace, "[thread]\nwake_p75 = 29 us\nwake_max = 399 us", status=1)
    assert [text.split(",")[0] for text in failures(broken)] == [
        "thread sensor: wake_p75: 30.00 µs",
        "thread sensor: wake_max: 400.0 µs",
    ]
    never_woken = check(tmp_path, trace, "[thread main]\nwake_max = 1 s", status=1)
    assert "matches nothing" in never_woken.stdout


@pytest.mark.parametrize(("whole", "cut", "status"), [(2, 2, 0), (2, 3, 1), (0, 1, 1)])
def test_a_span_with_more_cut_than_whole_fails_even_under_a_wildcard(tmp_path, whole, cut, status):
    line = Timeline()
    line.name("scope", 1, "long")
    line.name("scope", 2, "short")
    for instance in range(whole + cut):
        line.at(line.time + 10, "scope_begin", 1)
        if instance < cut:
            line.drop(1)
        line.at(line.time + 100, "scope_end", 1)
        line.span(line.time + 1, line.time + 5, "scope", 2)
    trace = line.save(tmp_path)
    for limit in ("max = 1 s", "growth = 5%"):
        budget = f"[trace]\nlost_events = 9\n[scope]\n{limit}"
        failed = failures(check(tmp_path, trace, budget, "--baseline", trace, status=status))
        assert len(failed) == status
        assert all(f"{cut} cut, and only {whole} whole" in text for text in failed)


def test_a_gap_is_not_counted_as_load(tmp_path):
    line = Timeline(2)
    line.name("thread", 1, "main")
    line.name("thread", 2, "idle")
    for turn in range(20):
        line.at(line.time + 300, "thread_switch", 1, ASLEEP)
        line.at(line.time + 100, "thread_switch", 2, ASLEEP)
        if turn == 9:
            line.drop(1)
            line.at(line.time + 8000, "thread_priority", 1, 1)
    budget = "[trace]\nlost_events = 1\n[cpu]\nload = 26%"
    assert "load: 25.0%" in check(tmp_path, line.save(tmp_path), budget).stdout


def test_odd_names_in_junit_and_in_a_proposal(tmp_path):
    trace, junit = sample(tmp_path, name='<a href="x">&[0] ;\x1b'), tmp_path / "results.xml"
    result = check(tmp_path, trace, "[scope]\nmax = 1 us", "--junit", junit, status=1)
    assert "\x1b" not in result.stdout
    suite = ElementTree.parse(junit).find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), len(suite)) == ("3", "1", 3)
    assert suite.find("testcase[failure]").get("name") == r'scope <a href="x">&[0] ;\x1b: max'
    assert "scope <a" in check(tmp_path, trace, anemo("check", trace, "--propose").stdout).stdout
    assert ".xml" in check(tmp_path, trace, "", "--junit", trace, status=2).stderr


@pytest.mark.parametrize(
    "name", ["zephyr/demo-smp.ctf", "zephyr/calls.ctf", "runtimes/tvm-aot.ctf", "x86-64.perf"]
)
def test_a_trace_keeps_its_own_proposal(tmp_path, name):
    proposed = anemo("check", FIXTURES / name, "--propose").stdout
    assert check(tmp_path, FIXTURES / name, proposed).stdout.count("ok  ") > 2


def test_a_budget_reads_the_same_however_it_was_saved(tmp_path):
    name = "a_long_name_with = and : and # that mean nothing here"
    trace = sample(tmp_path, name=name)
    clean = f"[scope {name}]\np50 = 1 us ; why\nmax = 1 s\n"
    expected = check(tmp_path, trace, clean, status=1).stdout
    assert "p50: 500.0 µs, over" in expected
    for text in (
        clean.replace("\n", "\r\n"),
        "\ufeff" + clean,
        clean.replace("\n", "\r"),
        clean.replace(";", "#"),
        clean.replace(" = 1", ":1").replace("]", " ] ; a [comment]"),
        "\ufeff# " + "-" * 300 + "\r\n\r\n" + clean.replace("\n", " \r\n\t"),
        clean.replace("scope", " Scope ").replace("us", "US").strip(),
    ):
        assert check(tmp_path, trace, text, status=1).stdout == expected


@pytest.mark.parametrize(
    ("budget", "cause"),
    [
        ("", "no limit"),
        ("max = 1 s", "line 1: 'max' comes before"),
        ("[scoop]\nmax = 1 s", "line 1: there is no section 'scoop'"),
        ("[scope]\n[cpu]\nload = 1%", "line 1: this section has no limit"),
        ("[scope]\np99.9 = 1 s", "line 2: this section has no limit 'p99.9'"),
        ("[scope]\nmax = 12", "line 2: '12' does not fit"),
        ("[scope]\nmax = 1,5 ms", "line 2: '1,5 ms' does not fit"),
        ("[scope]\nmax 1 s", "line 2: expected"),
        ("#\r\n\r\n[scope\r\nmax = 1 s", "line 3: expected"),
        ("[scope]\ngrowth = 1%", "--baseline"),
        ("[scope]\nmax = 1 s".encode("utf-16"), "UTF-16"),
    ],
)
def test_a_faulty_budget_is_refused(tmp_path, budget, cause):
    message = check(tmp_path, FIXTURES / "stream-v1.ctf", budget, status=2).stderr
    assert "budget.ini" in message
    assert cause in message


def test_a_gap_does_not_thin_a_thread_s_load(tmp_path):
    line = Timeline(1)
    line.name("thread", 1, "main")
    line.at(600, "thread_switch", 2, ASLEEP)
    line.at(1000, "thread_ready", 1)
    line.drop(1)
    line.at(9000, "thread_ready", 1)
    budget = "[trace]\nlost_events = 1\n[thread main]\nload = 50%"
    assert "load: 60.0%" in check(tmp_path, line.save(tmp_path), budget, status=1).stdout


def test_a_cpu_that_never_idles_is_fully_loaded(tmp_path):
    line = Timeline(1)
    line.name("thread", 2, "idle")
    line.at(1000, "thread_switch", 3, ASLEEP)
    result = check(tmp_path, line.save(tmp_path), "[cpu]\nload = 90%", status=1)
    assert "load: 100.0%" in result.stdout


def test_a_wake_limit_holds_for_each_thread_of_a_name(tmp_path):
    line = Timeline(1)
    for thread, delay in ((2, 10), (3, 900), (4, 10)):
        line.name("thread", thread, "worker")
        line.at(line.time + 100, "thread_ready", thread)
        line.at(line.time + delay, "thread_switch", thread, PREEMPTED)
        line.at(line.time + 50, "thread_switch", 1, ASLEEP)
    result = check(tmp_path, line.save(tmp_path), "[thread worker]\nwake_max = 50 us", status=1)
    assert "wake_max: 900.0 µs" in result.stdout


@pytest.mark.parametrize(
    ("limit", "status"),
    [
        ("[inference]\nmax", 1),
        ("[inference]\np99", 1),
        ("[inference]\np50", 0),
        ("[layer]\ncpu_max", 1),
        ("[scope spinning]\nmax", 1),
        ("[scope waiting]\nmax", 0),
        ("[scope *ing]\np50", 0),
        ("[scope f*]\nmax", 0),
        ("[thread]\nwake_max", 1),
    ],
)
def test_a_hang_breaks_a_limit_although_it_has_no_end(tmp_path, limit, status):
    line = Timeline(2)
    for key, name in enumerate(("spinning", "waiting", "forever", "fine"), 1):
        line.name("scope", key, name)
    for key in (1, 2, 4):
        line.span(line.time, line.time + 10, "scope", key)
    line.at(40, "scope_begin", 2)
    line.at(50, "thread_ready", 1)
    line.at(60, "thread_switch", 1, ASLEEP)
    line.at(70, "scope_begin", 3)
    line.at(80, "scope_begin", 1)
    line.at(90, "inference_begin", 1)
    line.span(90, 100, "layer", 1, 0, 0, 1)
    line.at(100, "inference_end", 1)
    line.at(110, "inference_begin", 1)
    line.at(110, "layer_begin", 1, 0, 1, 1)
    line.at(120, "thread_ready", 3)
    line.at(500_000, "mark", 0, 1)
    result = check(tmp_path, line.save(tmp_path), f"{limit} = 1 ms", status=status)
    assert ["had not ended" in text for text in failures(result)] == [True] * status


@pytest.mark.parametrize(
    ("own_cpu_until", "other_cpu_until", "status"),
    [(5000, 10, 1), (100, 100_000, 0), (100, 1_000_000, 1)],
    ids=["its CPU goes on", "its end may be in an open packet", "that would have been sent"],
)
def test_a_hang_on_one_of_two_cpus(tmp_path, own_cpu_until, other_cpu_until, status):
    other, own = Timeline(1), Timeline(2, cpu=1)
    other.at(0, "info", ALL_CLASSES, 0, 0, 2)
    own.at(10, "thread_switch", 3, ASLEEP)
    own.span(20, 50, "inference", 1)
    own.at(60, "inference_begin", 1)
    own.at(own_cpu_until, "mark", 0, 1)
    other.at(other_cpu_until, "mark", 0, 1)
    other.bytes += own.bytes
    result = check(tmp_path, other.save(tmp_path), "[inference]\nmax = 1 ms", status=status)
    assert ["had not ended" in text for text in failures(result)] == [True] * status


def test_growth_covers_a_caller_that_calls_nothing(tmp_path):
    def run(name, time):
        line = Timeline()
        for _ in range(4):
            line.span(line.time + 5, line.time + 5 + time, "function", 0x100)
        (tmp_path / name).mkdir()
        return line.save(tmp_path / name)

    baseline = ("--baseline", run("old", 100))
    result = check(tmp_path, run("new", 200), "[caller]\ngrowth = 5%", *baseline, status=1)
    assert "+100.0%" in result.stdout


def test_a_share_that_diff_calls_the_same_has_not_grown(tmp_path):
    def run(name, time):
        line = Timeline(1)
        line.name("thread", 2, "light")
        for turn in range(10):
            line.at(turn * 100_000 + 500, "thread_switch", 2, PREEMPTED)
            line.at(line.time + time, "thread_switch", 1, ASLEEP)
        line.at(1_000_000, "mark", 0, 1)
        (tmp_path / name).mkdir()
        return line.save(tmp_path / name)

    check(tmp_path, run("new", 12), "[thread light]\ngrowth = 5%", "--baseline", run("old", 10))


@pytest.mark.parametrize("form", ["tef", "chrome", "perf"])
def test_a_file_that_is_cut_short_never_passes(tmp_path, form):
    if form == "tef":
        whole = convert(sample(tmp_path), "tef").encode()
    elif form == "chrome":
        events = [{"ph": "X", "name": "work", "ts": 10 * i, "dur": 5} for i in range(99)]
        whole = json.dumps({"traceEvents": events}, indent=0).encode()
    else:
        whole = (FIXTURES / "x86-64.perf").read_bytes()
    trace, half = tmp_path / "cut", len(whole) // 2
    trace.write_bytes(whole)
    check(tmp_path, trace, "[trace]\nlost_events = 0")
    ends = [whole.find(mark, half) + len(mark) for mark in (b"},", b"},\n", b'":')]
    for size in (half, *(end for end in ends if end > half)):
        trace.write_bytes(whole[:size])
        assert "too damaged" in check(tmp_path, trace, "[trace]\nlost_events = 0", status=1).stdout
