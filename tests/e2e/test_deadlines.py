"""Jobs and flows against firmware that counts its own releases, responses and misses."""

import re
from typing import NamedTuple

import pytest
from converted import convert
from firmware import ICOUNT, NS_PER_INSTRUCTION, qemu, settings
from support import FIXTURES, anemo, named, report

MS = 1_000_000
NS_PER_TICK = 40
PERIODIC = FIXTURES / "zephyr" / "periodic.ctf"


class Run(NamedTuple):
    trace: object
    report: dict
    releases: int
    responses: list
    windows: list

    def late_windows(self, deadline):
        return [index for index, took in enumerate(self.windows) if took > deadline]


def run(folder, may_fall_behind=100, samples_per_window=1, is_link_slow=False):
    trace = folder / "deadlines.ctf"
    given = settings(may_fall_behind, samples_per_window, is_link_slow)
    qemu("deadlines", *ICOUNT, "-serial", f"file:{trace}", *given)
    lines = re.search(rb"(?:(?: [0-9a-f]{8})+\n){3}$", trace.read_bytes())[0].splitlines()
    (releases,), *times = ([int(word, 16) for word in line.split()] for line in lines)
    responses, windows = ([NS_PER_TICK * ticks for ticks in each] for each in times)
    return Run(trace, report(trace), releases, responses, windows)


@pytest.fixture(scope="module")
def product(tmp_path_factory):
    return run(tmp_path_factory.mktemp("deadlines"))


def job(result, name):
    (row,) = (row for row in result["jobs"] if row["thread"] == name)
    return row


def misses(result, name):
    rounds = (row for row in result["late_rounds"] if row["name"] == name)
    return sorted((row for row in rounds if row["verdict"] == "missed"), key=lambda r: r["at_ns"])


def check(trace, folder, text, status):
    (folder / "budget.ini").write_text(text)
    return anemo("check", trace, "--budget", folder / "budget.ini", status=status).stdout


def assert_spread(spread, counted):
    ranked = sorted(counted)
    expected = [ranked[0], ranked[(len(ranked) - 1) // 2], ranked[-1]]
    found = [spread["min_ns"], spread["median_ns"], spread["max_ns"]]
    assert found == pytest.approx(expected, rel=0.02)


def assert_control_agrees(counted):
    control = job(counted.report, "control")
    late = [took for took in counted.responses if took > 6 * MS]
    assert len(late) > 10
    assert (control["count"], control["misses"]) == (len(counted.responses), len(late))
    assert control["count"] + control["skipped"] == counted.releases
    assert control["overruns"] == sum(took > 10 * MS for took in counted.responses) > 0
    assert control["period_ns"] == pytest.approx(10 * MS, rel=0.001)
    assert control["execution"]["median_ns"] == pytest.approx(2 * MS, rel=0.02)
    assert_spread(control["response"], counted.responses)
    found = [row["response_ns"] for row in misses(counted.report, "control")]
    assert found == pytest.approx(late, rel=0.02)
    assert job(counted.report, "timer")["count"] == counted.releases


def test_a_loop_that_catches_up(product):
    assert_control_agrees(product)
    assert job(product.report, "control")["skipped"] == 0


def test_a_loop_that_skips(tmp_path):
    counted = run(tmp_path, may_fall_behind=0)
    assert_control_agrees(counted)
    assert job(counted.report, "control")["skipped"] > 0


def test_only_what_is_regular_is_a_job(product):
    names = {row["thread"] for row in product.report["jobs"]}
    assert names == {"control", "features", "inference", "audio", "timer"}
    assert job(product.report, "inference")["count"] == len(product.windows)


def test_a_flow_misses_exactly_the_late_windows(product):
    assert_spread(named(product.report["flows"], "window")["response"], product.windows)
    late = product.late_windows(30 * MS)
    assert 5 < len(late) < 40
    assert [row["id"] for row in misses(product.report, "window")] == late


def test_the_parts_of_a_late_round_are_its_work_and_add_up(product):
    for row in misses(product.report, "window") + misses(product.report, "control"):
        assert sum(part["ns"] for part in row["parts"]) == pytest.approx(
            row["response_ns"], rel=0.002
        )
    worst = max(misses(product.report, "control"), key=lambda row: row["response_ns"])
    assert named(worst["parts"], "hog")["is_cause"]
    assert named(worst["parts"], "own work")["ns"] == pytest.approx(2 * MS, rel=0.02)
    first = misses(product.report, "window")[0]
    assert named(first["parts"], "own work in features")["ns"] == pytest.approx(4 * MS, rel=0.02)
    assert named(first["parts"], "own work in inference")["ns"] == pytest.approx(14 * MS, rel=0.02)
    assert named(first["parts"], "hog")["is_cause"]


def test_a_budget_fails_on_exactly_the_late_windows(product, tmp_path):
    late = product.late_windows(60 * MS)
    budget = "[job control]\nmisses = 1000\n[flow window]\ndeadline = 60 ms\n"
    said = check(product.trace, tmp_path, budget, status=1)
    assert f"{len(late)} of 60 rounds missed the deadline of 60.00 ms" in said
    assert f"; ids {', '.join(map(str, late))}\n" in said
    check(product.trace, tmp_path, f"{budget}misses = {len(late) - 1}\n", status=1)
    check(product.trace, tmp_path, f"{budget}misses = {len(late)}\n", status=0)


def test_a_deadline_in_the_code_needs_no_rule(product, tmp_path):
    said = check(product.trace, tmp_path, "[inference keywords]\nmax = 1 s\n", status=1)
    assert re.search(r"job control.*missed the deadline of 6.000 ms", said)


def test_flows_stay_exact_while_the_target_sums(tmp_path):
    counted = run(tmp_path, samples_per_window=128, is_link_slow=True)
    assert counted.report["lost_events"] == 0
    assert sum(row["duration_ns"] for row in counted.report["summed"]) > 1000 * MS
    assert_spread(named(counted.report["flows"], "window")["response"], counted.windows)
    found = misses(counted.report, "window")
    assert [row["id"] for row in found] == counted.late_windows(30 * MS)
    assert any(row["estimated"] for row in found)
    causes = {row["cause_kind"] for row in counted.report["late_causes"] if row["name"] == "window"}
    assert "summed" in causes
    assert not causes & {"own", "other"}


def test_a_summed_flow_on_zephyr_keeps_its_inference_as_own_work():
    """TFLite Micro's keyword model ends a flow from a 1 kHz interrupt. A thread sometimes takes
    150 ms, and the firmware prints which windows took over 750 ms."""
    stream = FIXTURES / "zephyr/keyword-flow.ctf"
    untraced_inference = 10_565_000 * NS_PER_INSTRUCTION
    late = re.findall(r"window (\d+) \d+ us LATE", convert(stream, "csv"))
    found = misses(report(stream, "--deadline", "window=750ms"), "window")
    assert [str(row["id"]) for row in found] == late == ["2", "5", "10"]
    for row in found:
        own = named(row["parts"], "own work in main")
        others = named(row["parts"], "threads that were summed")
        assert own["ns"] == pytest.approx(untraced_inference, rel=0.02)
        assert others["is_cause"]
        assert others["ns"] - others["usual_ns"] == pytest.approx(150 * MS, rel=0.1)


def test_the_loop_on_zephyr_as_it_counted_itself():
    """It printed its count after five seconds: 14 over 6 ms, and a worst of 14.59 ms."""
    result = report(PERIODIC, "--deadline", "control=6ms", "--to", "5.012s")
    control = job(result, "control")
    assert control["period_ns"] == pytest.approx(10 * MS, rel=0.001)
    assert (control["misses"], control["skipped"]) == (14, 0)
    assert control["response"]["max_ns"] == pytest.approx(14.59 * MS, rel=0.02)
    # The stream has only submissions, so an item's end is unknown if another came meanwhile.
    item, queue = (row for row in result["late_causes"] if row["name"] == "control")
    assert (item["cause_kind"], queue["cause"]) == ("work", "sysworkq")
    assert item["count"] + queue["count"] == 14
    assert item["max_ns"] == pytest.approx(12 * MS, rel=0.02)


@pytest.mark.parametrize("name", ["saved.tef", "report.html"])
def test_a_saved_trace_keeps_its_flows_and_given_deadlines(product, tmp_path, name):
    given = ("--deadline", "window=50ms", "--deadline", "features=9 ms")
    anemo("convert", product.trace, *given, "-o", tmp_path / name)
    saved, original = report(tmp_path / name), report(product.trace, *given)
    assert named(saved["flows"], "window")["misses"] == len(product.late_windows(50 * MS))
    for key in "jobs", "flows", "late_rounds", "late_causes":
        assert saved[key] == original[key]


def test_one_core_s_totals_hide_no_round_of_another():
    summed = FIXTURES / "zephyr/late-loop-summed.ctf"
    merged = report(PERIODIC, summed)
    assert job(merged, "periodic/control")["coverage"] == 1
    alone = job(report(summed), "control")["coverage"]
    assert job(merged, "late-loop-summed/control")["coverage"] == pytest.approx(alone, abs=0.005)
