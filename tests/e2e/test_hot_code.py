"""Samples joined to the spans that they fell in."""

import json
import random
import re
from collections import Counter
from xml.etree import ElementTree

import pytest
from firmware import elf, output
from firmware import record as run
from sample_stream import MAIN, MODEL, OPERATOR, OTHER, THREAD, name, packets, record
from sampled import record as run_sampled
from sampled import stacks
from support import ROOT, anemo, named, refusal, report
from viewing import viewing

US = 1000


def counts(owner):
    return {function["name"]: function["samples"] for function in owner["functions"]}


def folded(*arguments):
    text = anemo("convert", *arguments, "--format=folded", "-o-").stdout
    return {path: int(count) for path, count in (x.rsplit(" ", 1) for x in text.splitlines())}


def write_tef(path, spans, samples):
    """A span is a thread, name, start and end. A sample is a thread, a time and a stack."""
    frames = {}
    for *_, stack in samples:
        for depth, function in enumerate(stack):
            parent = {"parent": " ".join(stack[:depth])} if depth else {}
            frames[" ".join(stack[: depth + 1])] = {"name": function} | parent
    events = [
        {"ph": "M", "name": "thread_name", "pid": 1, "tid": tid, "args": {"name": f"t{tid}"}}
        for tid in {row[0] for row in spans}
    ] + [
        {"ph": "X", "pid": 1, "tid": tid, "name": scope, "ts": start, "dur": end - start}
        for tid, scope, start, end in spans
    ]
    rows = [{"pid": 1, "tid": tid, "ts": at, "sf": " ".join(stack)} for tid, at, stack in samples]
    path.write_text(json.dumps({"traceEvents": events, "samples": rows, "stackFrames": frames}))
    return path


def random_spans(chance, thread, start, end, depth=0):
    """They begin and end at even times, and may be inside one of the same name."""
    edges = sorted(chance.sample(range(start + 2, end, 2), min(6, (end - start - 2) // 4 * 2)))
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        yield thread, chance.choice("abcd"), first, last
        if depth < 3:
            yield from random_spans(chance, thread, first, last, depth + 1)


@pytest.mark.parametrize("seed", range(3))
def test_each_sample_counts_in_the_scopes_around_it_on_its_thread(tmp_path, seed):
    chance = random.Random(seed)
    spans = [span for tid in (1, 2) for span in random_spans(chance, tid, 0, 4000)]
    spans.append((1, "first", 0, 2))
    samples = [
        (chance.choice((1, 2)), at, ["main", *chance.choices("fgh", k=2)])
        for at in range(3, 4000, 6)
    ]
    path = write_tef(tmp_path / "random.json", spans, samples)
    saved = tmp_path / "saved.tef"
    anemo("convert", path, "-o", saved)
    for arguments, kept in (
        ((path,), samples),
        ((saved,), samples),
        ((path, "--thread=t2"), [row for row in samples if row[0] == 2]),
        ((path, "--from=1ms", "--to=3ms"), [row for row in samples if 1000 < row[1] < 3000]),
    ):
        inside = {}
        for tid, at, stack in kept:
            around = {x[1] for x in spans if x[0] == tid and x[2] < at < x[3]}
            for owner in around | {f"t{tid}"}:
                inside.setdefault(owner, []).append(stack)
        code = report(*arguments)["code"]
        owners = {owner["name"]: owner for owner in code["scopes"] + code["threads"]}
        assert owners.keys() == inside.keys()
        for owner, expected in inside.items():
            assert counts(owners[owner]) == Counter(stack[-1] for stack in expected)
            rows = owners[owner]["functions"]
            assert rows == sorted(rows, key=lambda row: -row["samples"])
            for row in rows:
                assert row["total_samples"] == sum(row["name"] in stack for stack in expected)
                assert row["share"] == pytest.approx(row["samples"] / len(expected))


def test_a_span_takes_the_place_of_the_frames_that_lead_to_it(tmp_path):
    graph = ["main", "classify", "invoke", "graph"]
    spans = [(1, "net", 10, 100), (1, "conv", 20, 50), (1, "pool", 50, 90), (2, "all", 0, 100)]
    samples = [
        (1, 5, ["main", "read"]),
        (1, 15, ["main", "classify", "quantise"]),
        (1, 25, [*graph, "conv_eval", "kernel"]),
        (1, 35, [*graph, "conv_eval", "kernel"]),
        (1, 45, graph),
        (1, 55, [*graph, "pool_eval"]),
        (2, 60, ["entry", "work"]),
    ]
    path = write_tef(tmp_path / "net.json", spans, samples)
    assert folded(path) == {
        "t1;main;read": 1,
        "t1;net;classify;quantise": 1,
        "t1;net;conv;conv_eval;kernel": 2,
        "t1;net;conv;graph": 1,
        "t1;net;pool;pool_eval": 1,
        "t2;all;entry;work": 1,
    }
    assert folded(path, "--from=20us", "--to=40us") == {"t1;net;conv;conv_eval;kernel": 2}
    assert folded(path, "--stacks-only") == Counter(
        ";".join([f"t{tid}", *stack]) for tid, _, stack in samples
    )
    assert "<title>conv: 3 " in anemo("convert", path, "--format=svg", "-o-").stdout
    assert "for .folded and .svg" in refusal(
        "convert", path, "--format=csv", "-o-", "--stacks-only"
    )


def sample(time, pc, in_handler=False):
    """It stands for 10 µs, and has no callers. See docs/wire-format.md."""
    fields = [(in_handler, 5), (0, 2), (10, 8), (1, 2), (pc // 2, 13), (0, 3), (0, 3)]
    bits = 0
    for value, width in reversed(fields):
        bits = bits << width | value
    return record(65, time * US, "B5s", 5, bits.to_bytes(5, "little"))


def layer(time, index):
    return record(50, time * US, "4B", 1, 0, index, 1)


NAMES = [
    name(MODEL, 1, "net"),
    name(OPERATOR, 1, "CONV_2D"),
    name(THREAD, MAIN, "main"),
    name(THREAD, OTHER, "other"),
]
A, B, C, D = (f"0x{pc:08x}" for pc in (0x100, 0x200, 0x300, 0x400))


def test_a_layer_has_no_samples_of_what_preempts_it(tmp_path):
    records = [
        record(48, 0, "H", 1),
        layer(0, 0),
        sample(10, 0x100),
        record(32, 20 * US, "h", 5),
        sample(25, 0x300, in_handler=True),
        record(33, 30 * US),
        record(34, 40 * US, "IB", OTHER, 1),
        sample(45, 0x400),
        record(34, 50 * US, "IB", MAIN, 3),
        record(53, 620 * US),
        layer(620, 1),
        *(sample(700 + at, pc) for at, pc in enumerate((0x200, 0x100, 0x200))),
        record(53, 920 * US),
        layer(920, 2),
        record(53, 1020 * US),
        record(49, 1020 * US, "H", 1),
    ]
    path = tmp_path / "net.ctf"
    path.write_bytes(b"".join(packets(NAMES + records)))
    found = report(path)
    (model,) = found["models"]
    assert [counts(each) for each in model["layers"]] == [{A: 1}, {B: 2, A: 1}, {}]
    assert [counts(each) for each in found["code"]["interrupts"]] == [{C: 1}]
    assert counts(named(found["code"]["threads"], "other")) == {D: 1}
    # The layers ran for 600, 300 and 100 µs, however many samples each has.
    shares = {row["name"]: row["share"] for row in model["functions"]}
    assert shares == pytest.approx({A: 0.7, B: 0.2})


def test_a_live_view_takes_back_the_samples_of_a_layer_that_lost_its_end(tmp_path):
    begin = record(48, 0, "H", 1)
    first, second = packets(
        [
            *NAMES,
            begin,
            layer(1, 0),
            sample(10, 0x100),
            sample(20, 0x100),
            record(28, 30 * US, text=""),
        ],
        [record(48, 40 * US, "H", 1), layer(41, 0), sample(50, 0x200), record(53, 60 * US)],
    )

    def sampled(view):
        sites = view.ask("summary")["sites"]
        site = next((at for at, row in enumerate(sites) if row["kind"] == "layer"), None)
        frames = view.ask("flame", width=100, nest=1)["frames"]
        drawn = sum(frame["count"] for frame in frames if frame["site"] == site)
        return site is not None and (counts(view.ask("code", site=site)), drawn)

    with viewing("-", "-o", tmp_path / "live.ctf") as view:
        view.process.stdin.write(first)
        view.process.stdin.flush()
        view.wait_for(lambda _: sampled(view) == ({A: 2}, 2))
        view.process.stdin.write(second)
        view.process.stdin.close()
        view.wait_for(lambda status: status["live"]["state"] == "ended")
        assert sampled(view) == ({B: 1}, 1)
    assert counts(report(tmp_path / "live.ctf")["models"][0]["layers"][0]) == {B: 1}


def test_a_firmwares_scope_has_its_own_calls_and_hot_line(tmp_path):
    trace = run_sampled("sampled-O2", tmp_path, 300, 1700)
    code = report(trace, "--elf", elf("sampled-O2"))["code"]
    scope = named(code["scopes"], "round")
    assert not {"in_handler", "spare_handler", "main"} & counts(scope).keys()
    source = (ROOT / "tests/firmware/sampled.c").read_text().splitlines()
    for owner in scope, *code["interrupts"]:
        line = named(owner["functions"], "hot")["lines"][0]
        assert source[line["line"] - 1].endswith("/* hot */")
    paths = stacks("sampled-O2", trace, ())
    assert {path[:-8] for path in paths if path[-2:] == ("level_7", "hot")} == {
        ("main", "round", "whole_tree")
    }


def test_the_demo_s_layers_run_their_own_code(tmp_path):
    arguments = (run("demo-sampled", tmp_path), "--elf", elf("demo-sampled"))
    (model,) = report(*arguments)["models"]
    for function, part in ("convolve", "CONV"), ("pool", "POOL"):
        types = [each["type"] for each in model["layers"] if function in counts(each)]
        assert types and all(part in each for each in types)
    heaviest = max(model["layers"], key=lambda each: each["share"])
    name = f"{heaviest['type']}_0_{heaviest['index']}"
    drawn = [
        n for path, n in folded(*arguments).items() if f"main;classify;gesture;{name};" in path
    ]
    assert sum(drawn) == heaviest["samples"] > 20
    text = anemo("report", *arguments).stdout.split("Code in the layers of gesture")[1]
    assert re.search(rf"{heaviest['index']}  {heaviest['type']} .* network\.c:\d+", text)


def test_a_cpp_function_has_a_short_label(tmp_path):
    labels = {
        "Status tflite::(anonymous namespace)::Eval<char, (Type)9>(Node*) [clone .0]": "Eval",
        "tflite::MicroGraph::Invoke(int)": "MicroGraph::Invoke",
        "ops::Conv(ops::Shape const&)": "ops::Conv",
        "plain": None,
    }
    path = write_tef(tmp_path / "cpp.json", [], [(1, 1, [each]) for each in labels])
    with viewing(path) as view:
        assert {site["name"]: site.get("label") for site in view.ask("summary")["sites"]} == labels
    picture = ElementTree.fromstring(anemo("convert", path, "--format=svg", "-o-").stdout)
    shown = {frame.find("{*}text").text for frame in picture.findall("{*}svg")}
    assert shown >= {label or whole for whole, label in labels.items()}


def test_an_svg_with_a_very_narrow_frame_is_well_formed(tmp_path):
    path = write_tef(tmp_path / "narrow.json", [(1, "wide", 0, 5000), (1, "narrow", 1, 2)], [])
    picture = ElementTree.fromstring(anemo("convert", path, "--format=svg", "-o-").stdout)
    assert any("(<0.1%)" in title.text for title in picture.findall("{*}svg/{*}title"))


def test_code_inlined_from_a_header_counts_for_the_line_that_uses_it(tmp_path):
    (tmp_path / "poke.h").write_text("static inline void poke(void) { *(volatile int *)8 = 1; }\n")
    (tmp_path / "app.c").write_text(
        '#include "poke.h"\n'
        "static inline void helper(void) { poke(); }\n"
        "void kernel(void) { helper(); }\n"
    )
    app = tmp_path / "app.elf"
    flags = ["-O1", "-g", "-mcpu=cortex-m3", "-nostdlib", "-e", "kernel", "-Ttext=0x8000"]
    output("arm-none-eabi-gcc", *flags, "-o", app, tmp_path / "app.c")
    assert output("arm-none-eabi-addr2line", "-fe", app, "0x8002", text=True).startswith("poke")
    path = write_tef(tmp_path / "app.json", [(1, "work", 0, 9)], [(1, 5, ["0x8002"])])
    (function,) = report(path, "--elf", app)["code"]["scopes"][0]["functions"]
    assert (function["name"], [line["line"] for line in function["lines"]]) == ("helper", [2])
    table = anemo("report", path, "--elf", app).stdout.split("Sampled functions")[1]
    assert table.splitlines()[2].split()[-2:] == ["helper", "app.elf"]


def test_a_sample_counts_for_the_outer_64_scopes(tmp_path):
    spans = [(1, f"s{depth}", depth, 200 - depth) for depth in range(70)]
    path = write_tef(tmp_path / "deep.json", spans, [(1, 100, ["f"])])
    outer = [scope for _, scope, *_ in spans[:64]]
    assert {scope["name"] for scope in report(path)["code"]["scopes"]} == set(outer)
    assert folded(path) == {";".join(["t1", *outer, "f"]): 1}
