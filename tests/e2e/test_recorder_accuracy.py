"""Each span's cpu time against QEMU's count of the same code's instructions, untraced.

`pytest -s` prints the worst error of each span.
"""

import re
from bisect import bisect_left
from collections import defaultdict

import pytest
from converted import csv_rows
from firmware import NS_PER_INSTRUCTION, elf, qemu, record, symbols
from support import report

IN_HANDLERS = {"slow_interrupt", "fast_interrupt", "in_interrupt"}


def true_counts(name, folder):
    """The instructions between each pair of labelled NOPs, without any such NOP."""
    log = folder / "instructions.log"
    qemu(name, "-serial", "null", "-singlestep", "-d", "exec,nochain", "-D", log)
    edges = {
        address: label.split(".")
        for label, address in symbols(elf(name)).items()
        if label.startswith(("begin.", "end."))
    }
    counts, open_spans, executed = defaultdict(list), [], 0
    for address in re.findall(r"^Trace .*?\[\w+/(\w+)/", log.read_text(), re.M):
        edge = edges.get(int(address, 16))
        if not edge:
            executed += 1
        elif edge[0] == "begin":
            open_spans.append(executed)
        else:
            counts[edge[1]].append(executed - open_spans.pop())
    log.unlink()
    return counts


def traced_spans(trace):
    spans = defaultdict(list)
    for row in csv_rows(trace):
        if row["kind"] in ("scope", "interrupt", "inference", "layer"):
            assert row["incomplete"] == "0"
            start = int(row["start_ns"])
            span = (start, start + int(row["wall_ns"]), int(row["cpu_ns"]) / NS_PER_INSTRUCTION)
            spans[re.search(r"[a-z_]*[a-z]", row["name"])[0]].append(span)
    return spans


@pytest.mark.parametrize("build", ["block", "roomy"])
def test_every_span_is_within_tolerance_of_its_untraced_instructions(build, tmp_path):
    truth = true_counts(f"accuracy-{build}-untraced", tmp_path)
    trace = record(f"accuracy-{build}", tmp_path)
    assert report(trace)["lost_events"] == 0
    spans = traced_spans(trace)
    assert sorted(spans) == sorted(truth)
    entries = sorted(span[0] for span in spans["slow_interrupt"] + spans["fast_interrupt"])

    def interrupts_in(start, end):
        return bisect_left(entries, end) - bisect_left(entries, start + 1)

    misses = []
    for name, instances in spans.items():
        counts = truth[name] * len(instances) if name in IN_HANDLERS else truth[name]
        errors = []
        for (start, end, cpu), count in zip(instances, counts, strict=True):
            allowed = max(10, count * 0.02) + 5 * interrupts_in(start, end)
            errors.append((abs(cpu - count) / allowed, cpu - count, count, allowed))
        share, error, count, allowed = max(errors)
        print(f"{build} {name} x{len(errors)}: {error:+.1f} on {count}, {allowed:.0f} allowed")
        if share > 1:
            misses.append(name)
    assert not misses

    assert any(interrupts_in(start, end) for start, end, _ in spans["slow_interrupt"])
    stalled = [span for span in spans["step"] if span[1] - span[0] > 500_000]
    assert bool(stalled) == (build == "block")
