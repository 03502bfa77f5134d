"""`anemo diff`, on the demo and on timelines whose changes are known."""

import json

import pytest
import perf_support as perf
from firmware import elf, record
from support import FIXTURES, anemo, named
from timeline import STACK, US, Timeline


def diff(*arguments):
    return json.loads(anemo("diff", *arguments, "--json").stdout)


def changes(*arguments):
    return [(row["name"], row["verdict"]) for row in diff(*arguments)["changes"]]


def saved(line, path):
    path.write_bytes(line.bytes)
    return path


def scopes(path, times_by_name):
    line = Timeline()
    for key, (name, times) in enumerate(times_by_name.items(), 1):
        line.name("scope", key, name)
        for time in times:
            line.span(line.time + 1, line.time + 1 + time, "scope", key)
    return saved(line, path)


def network(path, layers, stack=100):
    line = Timeline()
    line.name("model", 1, path.stem)
    line.at(0, "model", 0, 0, 8192, 100, 100 * len(layers), 0, 1, 1)
    line.at(0, "memory", 0x1000, 1024, stack, stack, 0, STACK)
    for index, (op, _) in enumerate(layers):
        line.name("operator", index + 1, op)
    for _ in range(4):
        line.at(line.time + 10, "inference_begin", 1)
        for index, (_, time) in enumerate(layers):
            line.span(line.time, line.time + time, "layer", 1, 0, index, index + 1)
        line.at(line.time, "inference_end", 1)
    return saved(line, path)


def test_the_demo_s_slow_layer_comes_first_and_no_other_is_flagged(tmp_path):
    usual, slow = (record(name, tmp_path) for name in ("demo", "demo-slow"))
    found = diff(usual, slow, "--old-elf", elf("demo"), "--elf", elf("demo-slow"))
    first, *others = found["changes"]
    assert (first["kind"], first["verdict"], first["name"][-4:]) == ("layer", "more", "_0_2")
    assert first["new"]["value"] / first["old"]["value"] == pytest.approx(1.2, abs=0.02)
    assert {row["name"] for row in others} <= {"gesture", "classify", "main", "load"}
    assert {"ram", "flash", "arena"} <= {row["kind"] for row in found["unchanged"]}
    assert first["name"] in anemo("diff", usual, slow).stdout.splitlines()[4]


@pytest.mark.parametrize(
    "name", ["zephyr/demo-smp.ctf", "zephyr/totals.ctf", "runtimes/tflm-cases.ctf", "x86-64.perf"]
)
def test_a_trace_is_the_same_as_itself(name):
    found = diff(FIXTURES / name, FIXTURES / name)
    assert found["changes"] == []
    assert {row["change"] for row in found["unchanged"]} == {0}


def test_noise_is_told_from_change(tmp_path):
    old = {"steady": [100] * 8, "wild": [50, 150] * 4, "once": [100], "big": [900] * 8, "x": [9]}
    new = {"steady": [110] * 8, "wild": [60, 160] * 4, "once": [110], "big": [800] * 8}
    paths = scopes(tmp_path / "old", old), scopes(tmp_path / "new", new)
    expected = [("big", "less"), ("steady", "more"), ("x", "removed"), ("once", "unsure")]
    assert changes(*paths) == expected
    assert changes(*paths, "--threshold", "15%") == [("x", "removed")]
    assert "percentage" in anemo("diff", *paths, "--threshold", "0.1", status=2).stderr


def test_layers_pair_up_around_a_new_one(tmp_path):
    layers = [("CONV", 100), ("CONV", 300), ("CONV", 500), ("ADD", 50)]
    old = network(tmp_path / "v1", layers)
    new = network(tmp_path / "v2", [layers[0], ("CONV", 900), *layers[1:]], stack=164)
    found = diff(old, new)
    assert [(row["kind"], row["verdict"], row["change"]) for row in found["changes"]] == [
        ("layer", "added", 900 * US),
        ("inference", "more", 900 * US),
        ("stack", "more", 64),
        ("arena", "more", 100),
    ]
    assert named(found["unchanged"], "CONV_0_2")["old"]["name"] == "CONV_0_1"
    assert changes(new, old)[0] == ("CONV_0_1", "removed")


def test_names_stay_text(tmp_path):
    name = "a|`<b>\x1b[2J"
    old, new = (scopes(tmp_path / str(time), {name: [time] * 3}) for time in (100, 200))
    assert "\x1b" not in anemo("diff", old, new).stdout
    row = r"| `a\x7c\x60<b>\x1b[2J` | 100.0 µs | 200.0 µs | +100.0 µs | +100.0% |"
    assert row in anemo("diff", old, new, "--markdown").stdout


def test_samples_are_compared_as_shares(tmp_path):
    def recording(name, counts):
        records = [perf.attribute(0), perf.comm(1, b"app")]
        for place, (binary, count) in enumerate(counts.items(), 1):
            records.append(perf.mmap(1, place << 16, 4096, 0, f"/{binary}"))
            records += [perf.sample(1, len(records) + i, place << 16) for i in range(count)]
        (tmp_path / name).write_bytes(perf.PIPE_HEADER + b"".join(records))
        return tmp_path / name

    old = recording("old", {"grows": 200, "steady": 100, "shrinks": 700})
    new = recording("new", {"grows": 800, "steady": 220, "shrinks": 978, "rare": 2})
    rows = [row for row in diff(old, new)["changes"] if row["kind"] == "samples"]
    assert [row["change"] for row in rows] == pytest.approx([-0.211, 0.2])
    assert "grows" in rows[1]["name"]
