"""A firmware's trace with both spans and stack samples. binutils is the referee for names."""

import json
import re
from collections import Counter
from itertools import cycle

import pytest
from firmware import output
from support import anemo, named, refusal, report
from viewing import viewing

SOURCE = """
volatile unsigned port;
static inline __attribute__((always_inline)) void poke(unsigned value) {
    port = value * 3;
    port = port ^ 5;
}
__attribute__((noinline)) void filter(unsigned value) {
    port = 1;
    poke(value);
}
int main(void) {
    filter(port);
    port = 7;
    for (;;) {}
}
"""
SPANS = [("frame", 0, 900), ("decode", 100, 300), ("frame", 1000, 500)]  # µs
SAMPLES = 60
INLINED = {"main": False, "filter": False, "poke": True}


def build(folder, address):
    (folder / "app.c").write_text(SOURCE)
    elf = folder / f"{address:x}.elf"
    flags = f"-O1 -g -mcpu=cortex-m3 -nostdlib -e main -Ttext={address:#x}".split()
    output("arm-none-eabi-gcc", *flags, "-o", elf, folder / "app.c")
    return elf


class Mixed:
    """Samples go round the instructions of filter(), each with the return address in main()."""

    def __init__(self, folder):
        self.elf = build(folder, 0x8000)
        listing = output("arm-none-eabi-objdump", "-d", self.elf, text=True)
        inner, outer = listing.split("<main>:")
        code = [int(at, 16) for at in re.findall(r"^ +(\w+):\t.*\t[^.]\w+\t", inner, re.M)]
        call, returned = (
            int(at, 16) for at in re.search(r"(\w+):.*\tbl\t.*\n +(\w+):", outer).groups()
        )
        self.pcs = [pc for pc, _ in zip(cycle(code), range(SAMPLES))]
        self.stacks = [self.frames(call) + self.frames(pc) for pc in self.pcs]
        self.returned = returned | 1
        self.path = self.write(folder / "mixed.json")
        self.arguments = (self.path, "--elf", self.elf)

    def frames(self, address):
        """Each is a function and a line, outermost first."""
        text = output("arm-none-eabi-addr2line", "-fie", self.elf, hex(address), text=True)
        return [(name, int(line)) for name, line in re.findall(r"(\w+)\n.*:(\d+)", text)][::-1]

    def write(self, path, slowness=1):
        track = {"pid": 1, "tid": 1}
        frames = {pc: {"name": hex(pc), "parent": 1} for pc in self.pcs}
        events = [
            track | {"ph": "X", "name": name, "ts": start * slowness, "dur": length * slowness}
            for name, start, length in SPANS
        ]
        samples = [track | {"ts": 20 * at, "sf": pc} for at, pc in enumerate(self.pcs * slowness)]
        frames[1] = {"name": hex(self.returned)}
        path.write_text(
            json.dumps({"traceEvents": events, "samples": samples, "stackFrames": frames})
        )
        return path

    def paths(self):
        return Counter(tuple(name for name, _ in stack) for stack in self.stacks)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return Mixed(tmp_path_factory.mktemp("mixed"))


def assert_has_both(found, mixed):
    assert {row["name"]: row["self_ns"] for row in found["spans"]} == {
        "frame": 1_100_000,
        "decode": 300_000,
    }
    for key, wanted in (("self", lambda stack: stack[-1:]), ("total", lambda stack: stack)):
        lines = {(row["function"], row["line"]): row[key] for row in found["profile"]["lines"]}
        assert +Counter(lines) == Counter(frame for each in mixed.stacks for frame in wanted(each))


def test_an_elf_gives_samples_their_functions_lines_and_source(mixed):
    found = report(*mixed.arguments)
    assert_has_both(found, mixed)
    assert ("main", "filter", "poke") in mixed.paths()
    for row in found["profile"]["lines"]:
        assert row["source"] == SOURCE.splitlines()[row["line"] - 1]
    assert named(found["profile"]["binaries"], mixed.elf.name)["self_samples"] == SAMPLES


def test_samples_keep_their_addresses_with_another_elf(mixed, tmp_path):
    found = report(mixed.path, "--elf", build(tmp_path, 0x20000))
    assert "is not the firmware that was traced" in " ".join(found["warnings"])
    names = {row["name"] for row in found["profile"]["functions"]}
    assert names == {hex(address) for address in (*mixed.pcs, mixed.returned)}


@pytest.mark.parametrize("is_named_first", [True, False])
def test_a_saved_tef_keeps_both(mixed, tmp_path, is_named_first):
    saved = tmp_path / "saved.tef"
    anemo("convert", *mixed.arguments[: 3 if is_named_first else 1], "-o", saved)
    assert_has_both(report(saved, *(() if is_named_first else ("--elf", mixed.elf))), mixed)


def test_the_text_report_has_the_tables_of_both(mixed):
    text = anemo("report", *mixed.arguments).stdout
    for part in ("Times", "the time inside their spans", "decode", "Sampled functions", "filter"):
        assert part in text
    assert report(*mixed.arguments)["threads"][0]["cpu_ns"] == 1_400_000


def test_inlined_frames_are_marked(mixed):
    rows = report(*mixed.arguments, "--top-down")["top_down"]
    assert {row["name"]: row["inlined"] for row in rows} == INLINED
    for text in (
        anemo("report", *mixed.arguments, "--bottom-up").stdout,
        anemo("convert", *mixed.arguments, "--format=svg", "-o-", "--stacks-only").stdout,
    ):
        assert re.findall(r"(\w+) \(inlined\)", text) == ["poke"]


def test_folded_stacks_take_one_weight(mixed):
    def folded(*options):
        text = anemo("convert", *mixed.arguments, "--format=folded", "-o", "-", *options).stdout
        lines = (line.rsplit(" ", 1) for line in text.splitlines())
        return {tuple(path.split(";")[1:]): int(weight) for path, weight in lines}

    assert folded("--stacks-only") == mixed.paths()
    assert folded("--weight=cpu") == {("frame",): 1_100_000, ("frame", "decode"): 300_000}
    assert folded("--weight=wall", "--from=1ms") == {("frame",): 500_000}
    assert "cpu or wall" in refusal("convert", mixed.path, "--format=svg", "-o-", "--weight=x")


def totals(view, query, **parameters):
    frames = view.ask(query, width=1000, merge=1, **parameters)["frames"]
    # A live trace gains sites, so only a later summary is sure to have all of these.
    names = [site["name"] for site in view.ask("summary")["sites"]]
    return {names[frame["site"]]: frame["total"] for frame in frames}


def sampled_totals(stacks):
    return Counter(name for stack in stacks for name, _ in stack)


def test_a_diff_has_both(mixed, tmp_path):
    slower = mixed.write(tmp_path / "slower.json", slowness=3)
    old = ("--old-elf", mixed.elf)
    found = json.loads(anemo("diff", mixed.path, slower, *old, "--elf", mixed.elf, "--json").stdout)
    rows = {(row["kind"], row["name"]): row for row in found["changes"] + found["unchanged"]}
    assert rows["scope", "decode"]["change"] == 600_000
    assert rows["samples", "poke"]["new"]["count"] == 3 * sampled_totals(mixed.stacks)["poke"]
    with viewing(slower, "--elf", mixed.elf, "--baseline", mixed.path, *old) as view:
        assert totals(view, "flame_diff") == sampled_totals(mixed.stacks * 3)
        assert totals(view, "flame_diff", weight="cpu") == {"frame": 4_200_000, "decode": 900_000}
        assert view.ask("flame_diff", width=9, weight="cpu")["per"] == "call"
        assert totals(view, "flame_diff", widths="old") == sampled_totals(mixed.stacks)


def test_the_timeline_draws_each_sample_in_its_function(mixed):
    with viewing(mixed.path, "--elf", mixed.elf) as view:
        sites = view.ask("summary")["sites"]
        (thread,) = view.ask("timeline", width=4000, threads=[0])["threads"]
        drawn = [sites[box[2]]["name"] for box in thread["samples"]]
        assert drawn == [stack[-1][0] for stack in mixed.stacks]


def test_a_live_trace_grows_in_both(mixed, tmp_path):
    lines = anemo("convert", mixed.path, "--format=tef", "-o", "-").stdout.splitlines(True)
    rows = [at for at, line in enumerate(lines) if 'anemo_sample"' in line]
    half = rows[SAMPLES // 2]
    with viewing("-", "-o", tmp_path / "live.ctf", "--elf", mixed.elf) as view:
        view.process.stdin.write("".join(lines[:half]).encode())
        view.wait_for(lambda _: totals(view, "flame").get("main") == SAMPLES // 2)
        assert totals(view, "flame") == sampled_totals(mixed.stacks[: SAMPLES // 2])
        assert totals(view, "flame", metric="wall") == {"frame": 1_400_000, "decode": 300_000}
        view.process.stdin.write("".join(lines[half:]).encode())
        view.process.stdin.close()
        view.wait_for(lambda status: status["live"]["state"] == "ended")
        assert totals(view, "flame") == sampled_totals(mixed.stacks)
        found = view.ask("report")
        assert_has_both(found, mixed)
        assert len(found["profile"]["binaries"]) == 1


def test_time_off_the_cpu_is_unknown_where_no_wait_is_sampled(mixed, tmp_path):
    saved = anemo("convert", mixed.path, "--format=tef", "-o", "-").stdout
    path = tmp_path / "scheduled.tef"
    path.write_text(saved.replace('"anemo_totals":{', '"anemo_totals":{"has_scheduler":1,'))
    found = report(path)
    assert found["has_scheduler_events"]
    assert [row["off_cpu_ns"] for row in found["profile"]["threads"]] == [None]
