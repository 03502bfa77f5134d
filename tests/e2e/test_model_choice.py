"""Which of several files, or of an ELF's arrays, describes each traced model."""

import json
import subprocess

import pytest
import vela_models as vela
from firmware import symbols
from sample_models import CONV, DENSE, mixed, tvm_graph
from support import FIXTURES, anemo, named, report
from tflite_writer import Builtin, byte, fingerprint, tflite
from timeline import Timeline
from viewing import viewing

MIXED = [(index, Builtin(op.code).name) for index, op in enumerate(mixed()[0].operators)]
GRAPH = [(2, CONV), (3, "__nop"), (5, DENSE)]
TFLM, TVM = 1, 2


def traced(folder, *models):
    """One inference of each (name, layers, address, fingerprint, runtime)."""
    line, operators = Timeline(), {}
    for number, (name, layers, address, stated, runtime) in enumerate(models, 1):
        line.name("model", number, name)
        line.at(line.time, "model", address, stated, 0, 0, 0, 0, number, runtime)
        line.at(line.time, "inference_begin", number)
        for index, op in layers:
            line.name("operator", operators.setdefault(op, len(operators) + 1), op)
            line.span(line.time, line.time + 100, "layer", number, 0, index, operators[op])
        line.at(line.time, "inference_end", number)
    return line.save(folder)


def linked(folder, **arrays):
    source, path = folder / "app.c", folder / "app.elf"
    lines = [f"const char {name}[] = {{{str(list(data))[1:-1]}}};" for name, data in arrays.items()]
    source.write_text("\n".join(["void _start(void) {}", *lines, ""]))
    subprocess.run(["arm-none-eabi-gcc", "-nostdlib", source, "-o", path], check=True)
    return path


def sources(result):
    return {model["name"]: model["source"] for model in result["models"]}


@pytest.mark.parametrize("order", [1, -1])
def test_each_of_several_files_finds_its_model(tmp_path, order):
    files = {
        "narrow.tflite": tflite(mixed()),
        "wide.tflite": tflite(mixed(16)),
        "graph.json": json.dumps(tvm_graph()).encode(),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    trace = traced(
        tmp_path,
        ("wide", MIXED, 0, fingerprint(mixed(16)), TFLM),
        ("graph", GRAPH, 0, 0, TVM),
        ("narrow", MIXED, 0, fingerprint(mixed()), TFLM),
    )
    options = [word for name in list(files)[::order] for word in ("--model", tmp_path / name)]
    macs = {model["name"]: model["macs"] for model in report(trace, *options)["models"]}
    assert macs == {"narrow": 2 * 8 * 8, "wide": 2 * 16 * 16, "graph": 648 + 360}

    (stranger := tmp_path / "other.tflite").write_bytes(tflite(mixed(4)))
    message = anemo("report", trace, *options, "--model", stranger, status=2).stderr
    assert "other.tflite does not match the trace: for wide, " in message


def test_twins_in_an_elf_are_told_apart_by_address(tmp_path):
    elf = linked(tmp_path, left=tflite(mixed()), right=tflite(mixed()))
    at, stated = symbols(elf), fingerprint(mixed())
    trace = traced(
        tmp_path, ("a", MIXED, at["right"], stated, TFLM), ("b", MIXED, at["left"], stated, TFLM)
    )
    assert sources(report(trace, "--elf", elf)) == {"a": "right in the ELF", "b": "left in the ELF"}


def test_models_with_the_same_operators_are_not_guessed_between(tmp_path):
    elf = linked(tmp_path, narrow=tflite(mixed()), wide=tflite(mixed(16)))
    trace = traced(tmp_path, ("a", MIXED, symbols(elf)["wide"], 0, TFLM), ("b", MIXED, 0, 0, TFLM))
    result = report(trace, "--elf", elf)
    assert [named(result["models"], name)["macs"] for name in "ab"] == [2 * 16 * 16, None]
    assert "several models with the operators of b; give its file" in str(result["warnings"])


@pytest.mark.parametrize(
    ("symbol", "runtime", "layers"),
    [("other", TFLM, [[0, 4, 5]]), ("arm_fully_connected_s8", TFLM, []), ("other", TVM, [])],
)
def test_cmsis_nn_is_advised_where_it_is_absent(tmp_path, symbol, runtime, layers):
    elf = linked(tmp_path, net=tflite(mixed()), **{symbol: b"1"})
    (model,) = report(traced(tmp_path, ("net", MIXED, 0, 0, runtime)), "--elf", elf)["models"]
    assert model["macs"] == 2 * 8 * 8
    found = [row["layers"] for row in model["findings"] if row["kind"] == "reference_kernels"]
    assert found == layers


@pytest.mark.parametrize("end", [b"\0", b""], ids=["string", "array"])
@pytest.mark.parametrize("style", [{}, {"indent": 2}], ids=["compact", "indented"])
def test_a_tvm_graph_is_found_in_an_elf(tmp_path, style, end):
    """An array that was made from the file has no zero after it."""
    graph = json.dumps(tvm_graph(), **style).encode() + end
    elf = linked(tmp_path, graph_json=graph, parameters=b"\xb7\x9c\x04\x05" * 8)
    (model,) = report(traced(tmp_path, ("net", GRAPH, 0, 0, TVM)), "--elf", elf)["models"]
    assert model["source"] == "graph_json in the ELF"
    assert [layer["macs"] for layer in model["layers"]] == [648, 0, 360]


def with_activation(activation):
    """Only an option of the first layer differs, which no fingerprint covers."""
    graphs = mixed()
    graphs[0].operators[0].options = (8, {0: byte(activation)})
    return tflite(graphs)


def first_options(result):
    return {model["name"]: model["layers"][0]["options"] for model in result["models"]}


def test_a_model_in_ram_is_not_shown_as_the_one_in_the_elf(tmp_path):
    elf, stated = linked(tmp_path, built_in=with_activation(3)), fingerprint(mixed())
    name = f"model-{stated:08x}"
    trace = traced(
        tmp_path,
        (name, MIXED, 0x20000000, stated, TFLM),
        (f"{name}-02", MIXED, symbols(elf)["built_in"], stated, TFLM),
    )
    anemo("convert", trace, "--elf", elf, "-o", tmp_path / "saved.tef")
    for result in (report(trace, "--elf", elf), report(tmp_path / "saved.tef")):
        loaded = named(result["models"], name)
        assert (loaded["source"], loaded["macs"]) == ("the structure of built_in in the ELF", 128)
        assert not any(tensor["quantization"] for tensor in loaded["tensors"])
        assert (
            "RELU6" in str(first_options(result)["built_in-02"]) and not first_options(result)[name]
        )
    (tmp_path / "update.tflite").write_bytes(with_activation(1))
    result = report(trace, "--elf", elf, "--model", tmp_path / "update.tflite")
    activations = {name: [*options.values()][0] for name, options in first_options(result).items()}
    assert (activations, result["warnings"][1:]) == ({"update": "RELU", "built_in-02": "RELU6"}, [])


def test_an_npu_s_commands_are_taken_from_the_elf_only_if_they_ran_there(tmp_path):
    elf, database = linked(tmp_path, built_in=vela.model()), vela.save(tmp_path)[2]
    layers, stated = [*enumerate(["ethos-u", "LOGISTIC", "ethos-u"])], fingerprint([vela.graph()])
    in_ram = traced(tmp_path, ("net", layers, 0x20000000, stated, TFLM))
    anemo("convert", in_ram, "--elf", elf, "-o", tmp_path / "saved.tef")
    for result in (report(in_ram, "--elf", elf), report(tmp_path / "saved.tef")):
        (model,) = result["models"]
        assert (model["macs"], model["known_macs"], model["npu"]["operations"]) == (None, 0, [])
        assert "with --model" in model["npu"]["streams"][0]["problem"]
    in_place = traced(tmp_path, ("net", layers, symbols(elf)["built_in"], stated, TFLM))
    (model,) = report(in_place, "--elf", elf, "--model", database)["models"]
    assert (model["macs"], len(model["npu"]["sources"])) == (16_896, 4)


def changes(*arguments):
    found = json.loads(anemo("diff", *arguments, "--json").stdout)["changes"]
    return {(row["kind"], row["model"] or row["name"], row["verdict"]) for row in found}


def test_names_from_files_change_nothing_in_a_diff(data, tmp_path):
    trace, saved = FIXTURES / "runtimes/tflm-threads.ctf", tmp_path / "saved.tef"
    files = [data / "models" / f"{name}.tflite" for name in ("kws_ref_model", "magic-wand")]
    anemo("convert", trace, "--model", files[0], "--model", files[1], "-o", saved)
    assert changes(trace, saved) == changes(saved, trace) == set()


NARROW, WIDE, OTHER = (fingerprint(mixed(width)) for width in (8, 16, 4))


def placeholder(stated):
    return f"model-{stated:08x}"


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([("b", 0, NARROW), ("a", 0, WIDE)], set()),
        ([("y", 0, WIDE), ("x", 0, NARROW)], set()),
        ([("a", 0, NARROW), ("b", 0, OTHER)], set()),
        ([("a", 0, NARROW), (placeholder(OTHER), 0, OTHER)], set()),
        ([("a", 0, NARROW), ("c", 0, OTHER)], {("b", "removed"), ("c", "added")}),
    ],
    ids=["swapped names", "new names", "new structure", "both, unnamed", "another model"],
)
def test_models_pair_by_identity(tmp_path, later, expected):
    def run(folder, models):
        folder.mkdir()
        rows = [(n, MIXED[: 2 if s == NARROW else 6], at, s, TFLM) for n, at, s in models]
        return traced(folder, *rows)

    old = run(tmp_path / "old", [("a", 0, NARROW), ("b", 0, WIDE)])
    assert {row[1:] for row in changes(old, run(tmp_path / "new", later))} == expected


def test_a_model_file_need_only_match_one_side(tmp_path):
    traces, options = [], []
    for width in (8, 16, 4):
        (folder := tmp_path / str(width)).mkdir()
        traces.append(traced(folder, ("net", MIXED, 0, fingerprint(mixed(width)), TFLM)))
        (folder / "net.tflite").write_bytes(tflite(mixed(width)))
        options += ["--model", folder / "net.tflite"]
    old, new, _ = traces
    (tmp_path / "budget.ini").write_text("[inference]\ngrowth = 5%")
    for command in (
        ["diff", old, new],
        ["check", new, "--baseline", old, "--budget", tmp_path / "budget.ini"],
        ["convert", new, "--baseline", old, "-o", tmp_path / "report.html"],
    ):
        anemo(*command, *options[:4])
        assert "4/net.tflite does not match" in anemo(*command, *options, status=2).stderr
    with viewing(new, "--baseline", old, *options[:4]) as view:
        assert view.ask("models")["models"][0]["macs"] == 2 * 16 * 16


def test_a_budget_holds_whether_or_not_a_file_renames_the_model(tmp_path):
    trace, model = FIXTURES / "runtimes/tflm-flow.ctf", FIXTURES / "runtimes/flow.tflite"
    budget = tmp_path / "budget.ini"
    budget.write_text(anemo("check", trace, "--propose").stdout)
    assert "[inference model-" in budget.read_text()
    anemo("convert", trace, "--model", model, "-o", tmp_path / "saved.tef")
    for given in ((trace, "--model", model), (tmp_path / "saved.tef",)):
        text = anemo("check", *given, "--budget", budget).stdout
        assert all(f"ok    {kind} flow" in text for kind in ("inference", "layer", "arena"))
