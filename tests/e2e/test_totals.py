"""Totals in place of single events: the real recorder at 115200 baud, against QEMU's counts."""

import pytest
import storm
from accuracy import true_counts
from converted import convert, csv_rows
from firmware import NS_PER_INSTRUCTION, settings
from support import FIXTURES, anemo, named, report

ROUNDS = 60
RARITY = 1999
RATES = [100, 1000, 4000, 20_000]


@pytest.fixture(scope="module")
def truth(tmp_path_factory):
    """The instructions of each part, run once and untraced."""
    folder = tmp_path_factory.mktemp("truth")
    counts = true_counts("storm-untraced", folder, *settings(0, 1, 0, 0, 25))
    return {name: lengths[0] for name, lengths in counts.items()}


def instructions(row):
    return row["cpu_ns"] / NS_PER_INSTRUCTION


def assert_whole(run, truth, rounds=ROUNDS):
    figures = report(run.trace)
    assert (figures["lost_events"], figures["incomplete_spans"], figures["gaps"]) == (0, 0, [])
    counts = {row["name"]: row["count"] for row in figures["spans"]}
    expected = {
        **dict.fromkeys(("inference", "small_layer_0_0", "large_layer_0_1", "tiny"), rounds),
        "timer": run.timer,
        "nested": run.nested,
        "in_interrupt": run.timer // RARITY,
        "in_thread": run.jobs // RARITY,
    }
    assert counts == {name: count for name, count in expected.items() if count}
    totals = {  # no instruction calls a handler, and one more loops around a job
        "timer": run.timer * (truth["call_timer"] - 1)
        + run.timer // RARITY * truth["in_interrupt"],
        "nested": run.nested * (truth["call_nested"] - 1),
        "urgent": run.jobs * (truth["call_job"] + 1) + run.jobs // RARITY * truth["in_thread"],
        "main": rounds * truth["round"],
    }
    rows = figures["spans"] + figures["threads"]
    assert {name: instructions(named(rows, name)) for name in totals} == pytest.approx(
        totals, rel=0.02
    )
    assert named(rows, "urgent")["switches"] == run.switches
    accounted = sum(row["cpu_ns"] for row in figures["threads"])
    accounted += figures["interrupts_ns"] + figures["recorder_ns"]
    assert accounted == pytest.approx(figures["duration_ns"], rel=0.01)
    return figures


@pytest.mark.parametrize("name", ["storm", "storm-budget"])
@pytest.mark.parametrize("hz", RATES)
def test_every_span_arrives_and_every_total_is_true(name, hz, truth, tmp_path):
    run = storm.run(name, tmp_path, hz, ROUNDS)
    figures = assert_whole(run, truth)
    assert bool(figures["summed"]) == (hz > 100 or name == "storm-budget")
    for row in csv_rows(run.trace):
        if row["kind"] in ("scope", "layer", "inference"):
            count = truth[row["name"].rstrip("_01")]
            interrupts = int(row["wall_ns"]) * hz // 10**9 + 1
            error = abs(int(row["cpu_ns"]) / NS_PER_INSTRUCTION - count)
            assert error <= max(10, 0.02 * count) + 5 * interrupts, row


def test_detail_returns_when_there_is_room(truth, tmp_path):
    run = storm.run("storm", tmp_path, 10_000, 200, calm_from=20)
    (stretch,) = assert_whole(run, truth, 200)["summed"]
    assert stretch["for_link"] and stretch["switches"] and not stretch["for_budget"]
    end = stretch["start_ns"] + stretch["duration_ns"]
    later = report(run.trace, "--from", f"{end + 1}ns")
    assert later["duration_ns"] > 10**9
    timer = named(later["spans"], "timer")
    assert timer["summed"] == 0
    assert timer["count"] == pytest.approx(later["duration_ns"] / 40e6, abs=1)


def test_the_busiest_source_stays_summed_and_a_quiet_one_is_shown(truth, tmp_path):
    figures = report(storm.run("storm", tmp_path, 4000, 200).trace, "--from", "2s")
    assert named(figures["spans"], "timer")["summed"] > 1000
    assert named(figures["spans"], "nested")["summed"] == 0


def test_a_muted_interrupt_is_only_summed(truth, tmp_path):
    run = storm.run("storm", tmp_path, 61, ROUNDS, mutes=True)
    figures = assert_whole(run, truth)
    assert named(figures["spans"], "timer")["summed"] == run.timer
    assert named(figures["spans"], "nested")["summed"] == 0
    assert "they are muted" in anemo("report", run.trace).stdout


def test_the_budget_holds_at_a_rate_that_the_link_would_carry(tmp_path):
    assert storm.recorder_share(tmp_path, 200) <= 0.03


@pytest.fixture(scope="module")
def summed(tmp_path_factory):
    return storm.run("storm", tmp_path_factory.mktemp("summed"), 10_000, ROUNDS)


def test_summing_is_no_loss_for_check_and_its_longest_is_judged(summed, truth, tmp_path):
    budget = tmp_path / "budget.ini"
    longest = (truth["nested"] + 10) * NS_PER_INSTRUCTION
    budget.write_text(f"[interrupt nested]\ncpu_max = {longest} ns\n[thread urgent]\nload = 20%\n")
    anemo("check", summed.trace, "--budget", budget)
    budget.write_text(f"[interrupt nested]\ncpu_max = {longest * 0.9} ns\n")
    anemo("check", summed.trace, "--budget", budget, status=1)


def test_a_saved_trace_keeps_the_totals(summed, tmp_path):
    saved = tmp_path / "saved.json"
    saved.write_text(convert(summed.trace, "tef"))
    before, after = report(summed.trace), report(saved)
    for key in "threads", "spans", "summed", "interrupts_ns", "recorder_ns":
        assert after[key] == before[key]


def test_a_late_listener_gets_no_time_from_before_it_began(summed, tmp_path):
    late = tmp_path / "late.ctf"
    stream = summed.trace.read_bytes()
    late.write_bytes(stream[len(stream) // 2 :])
    figures = report(late)
    assert sum(row["cpu_ns"] for row in figures["threads"]) < figures["duration_ns"]
    assert 0 < named(figures["spans"], "timer")["count"] <= figures["duration_ns"] / 1e5 + 1


def test_the_finding_names_the_recorder_only_when_it_delays_the_model(summed, tmp_path):
    def findings(trace):
        return [finding["kind"] for finding in report(trace)["models"][0]["findings"]]

    assert "recorder" in findings(summed.trace)
    assert findings(storm.run("storm", tmp_path, 100, 10).trace) == []


def test_a_layer_whose_function_events_were_shed_has_no_cpu_time(tmp_path):
    trace, budget = FIXTURES / "runtimes" / "shed-functions.ctf.gz", tmp_path / "budget.ini"
    (model,) = report(trace)["models"]
    layer = model["layers"][1]
    assert layer["op"] == "DEPTHWISE_CONV_2D" and layer["wall_ns"] > 2 * 10**9
    assert (layer["count"], layer["cpu_ns"], layer["share"], layer["cpu"]) == (1, None, None, None)
    assert {row["cpu_ns"] for row in csv_rows(trace, "layer")} == {""}
    allowance = "[trace]\nlost_events = 9999999\ndamaged_bytes = 999\n[layer DEPTH*]\n"
    budget.write_text(allowance + "cpu_max = 100 s\n")
    assert "cpu time is unknown" in anemo("check", trace, "--budget", budget, status=1).stdout
    budget.write_text(allowance + "max = 100 s\n")
    anemo("check", trace, "--budget", budget)
