"""ExecuTorch: .pte files of our own making, and streams from the real runtime."""

import json

import pytest
from firmware import symbols
from pte_writer import Kind, Method, Tensor, classifier, failing, getter, portable, pte, several
from recorded import NS_PER_INSTRUCTION
from support import FIXTURES, anemo, named, report
from test_model import check_damage, column, describe, saved
from test_model_choice import linked, sources, traced

METHODS = FIXTURES / "runtimes/executorch-methods.ctf"
EXECUTORCH = 3
INVALID_ARGUMENT, DELEGATE_INVALID_HANDLE = 0x12, 0x32


def edges(model):
    return [(edge["from"], edge["to"]) for edge in model["edges"]]


def refusal(*arguments):
    return anemo(*arguments, status=2).stderr


def test_work_memory_and_advice(tmp_path):
    model = describe(saved(tmp_path, pte(classifier())))
    assert (model["format"], model["fingerprint"]) == ("pte", classifier().fingerprint())
    assert column(model, "macs") == [0, 4 * 8 * 8 * 3 * 3, None, 0, 3 * 16, 0]
    assert column(model, "weight_bytes") == [0, 36 + 3 * 16, 24, 0, 48 + 12, 0]
    assert column(model, "live_bytes") == [256 + 64, 64 + 64 + 256, 512, 256 + 64 + 16, 19, 15]
    assert model["workspace_bytes"] == 512 + 64
    assert edges(model) == [(n, n + 1) for n in range(5)]
    convolution, delegate = model["layers"][1:3]
    assert convolution["options"] == {"stride": "1, 1", "padding": "1, 1", "dilation": "1, 1"}
    assert model["tensors"][convolution["inputs"][-1]]["offset"] == 512  # in the second buffer
    assert (delegate["op"], delegate["type"]) == ("DELEGATE_CALL", "OffsetBackend")
    (finding,) = model["findings"]
    assert (finding["kind"], finding["layers"]) == ("float_ends", [0, 5])
    assert "QuantizeInputs" in finding["advice"]


def test_pytorch_s_own_operators(tmp_path):
    model = describe(saved(tmp_path, pte(portable())))
    assert column(model, "macs") == [16 * 9, 16 * 4, 0, 0, 5 * 2, 0, None, None, 0]
    assert [len(outputs) for outputs in column(model, "outputs")] == [1, 1, 2, 1, 1, 1, 1, 1, 0]
    assert [len(inputs) for inputs in column(model, "inputs")] == [2, 2, 1, 1, 3, 2, 1, 2, 1]
    assert model["layers"][3]["live_bytes"] == 8  # a view takes no room
    assert named(model["tensors"], "dense.weight")["role"] == "constant"
    assert model["variable_bytes"] == named(model["tensors"], "state")["bytes"] == 20


def test_a_c_array_and_a_choice_of_methods(tmp_path):
    source = saved(tmp_path, b"char m[] = {%s};" % str(list(pte(*several())))[1:-1].encode(), "m.h")
    assert "one of: broken, forward, gate, long\n" in refusal("model", source)
    assert "no such method" in refusal("model", source, "--method", "version")
    model = describe(source, "--method", "gate")
    assert (model["name"], model["layers"][0]["options"]) == ("m.h:gate", {"destination": 2})
    gesture = FIXTURES / "runtimes/gesture.tflite"
    assert "has no methods" in refusal("model", gesture, "--method", "gate")


def test_a_method_is_compared_with_a_file_that_has_none(tmp_path):
    gesture = FIXTURES / "runtimes/gesture.tflite"
    methods = saved(tmp_path, pte(failing(), classifier()), "net.pte")
    for files, side in (((gesture, methods), "new"), ((methods, gesture), "old")):
        rows = json.loads(anemo("diff", *files, "--method", "forward", "--json").stdout)["changes"]
        assert named(rows, "known MACs")[side]["value"] == 4 * 8 * 8 * 3 * 3 + 3 * 16
    assert "has no methods" in refusal("diff", gesture, gesture, "--method", "forward")


def test_two_files_are_compared(tmp_path):
    old, new = (saved(tmp_path, pte(failing(), classifier(n)), f"{n}.pte") for n in (4, 8))
    assert "several methods" in refusal("diff", old, new)
    rows = json.loads(anemo("diff", old, new, "--method", "forward", "--json").stdout)["changes"]
    memory = named(rows, "planned memory")
    assert (memory["old"]["value"], memory["new"]["value"]) == (576, 1088)


def test_a_damaged_model_is_named_as_one_on_either_side(tmp_path):
    whole, cut = saved(tmp_path, pte(classifier())), saved(tmp_path, pte(classifier())[:-1], "cut")
    for pair in ((whole, cut), (cut, whole)):
        assert "cut short" in refusal("diff", *pair)
    assert "not a trace, but a model" in refusal("report", whole)
    assert "it is not a model" in refusal("diff", whole, METHODS)


def test_layers_pair_with_those_of_litert(tmp_path):
    """Of the gesture model's three convolutions, the depthwise one has the nearest MACs."""
    old, new = FIXTURES / "runtimes/gesture.tflite", saved(tmp_path, pte(classifier()))
    rows = json.loads(anemo("diff", old, new, "--json").stdout)["changes"]
    paired = [row for row in rows if row["kind"] == "layer" and row["old"] and row["new"]]
    assert {(row["old"]["name"].rsplit("_", 2)[0], row["name"]) for row in paired} == {
        ("DEPTHWISE_CONV_2D", "cortex_m::quantized_conv2d.out_0_1"),
        ("FULLY_CONNECTED", "cortex_m::quantized_linear.out_0_4"),
    }
    assert {it["what"] for row in paired for it in row["differences"]} == {"macs", "weight_bytes"}


def test_the_keyword_model_pairs_across_runtimes_in_traces():
    old, new = (FIXTURES / f"runtimes/{name}.ctf" for name in ("tflm-late", "executorch-keyword"))
    rows = json.loads(anemo("diff", old, new, "--json").stdout)["changes"]
    pairs = [
        [int(row[side]["name"].rsplit("_", 1)[1]) for side in ("old", "new")]
        for row in rows
        if row["kind"] == "layer" and row["old"] and row["new"]
    ]
    convolutions = [[0, 1], *([n, n + 2] for n in range(1, 9))]
    assert sorted(pairs) == [*convolutions, [9, 13], [11, 14]]


def with_instruction(*instruction):
    method = failing()
    method.instructions.append(instruction)
    return pte(method)


def with_shared_arguments():
    """Each call names the same long list, so a small file has very many operands."""
    method = Method("forward", [])
    method.operators.append(("aten::cat", "out"))
    method.instructions = [(Kind.KERNEL, 0, [method.value([Tensor([1])] * 3000)] * 1500)]
    return pte(method)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: pte(classifier())[:-1], "cut short"),
        (lambda: pte(classifier())[:8], "cut short"),
        (lambda: pte(classifier()).replace(b"ET12", b"ET13"), "its format is ET13"),
        (lambda: pte(getter()), "no method with instructions"),
        (lambda: pte(*[failing()] * 65), "more than 64 methods"),
        (lambda: with_instruction(9, 0, 0), "instruction 3 is of kind 9"),
        (lambda: with_instruction(Kind.KERNEL, 0, [0, 999]), "uses value 999"),
        (with_shared_arguments, "4000000 values and arguments"),
    ],
)
def test_bad_files(tmp_path, content, cause):
    assert cause in refusal("model", saved(tmp_path, content()))


def test_no_plan_is_written(tmp_path):
    path = saved(tmp_path, pte(classifier()))
    assert "not a model for TFLite Micro" in refusal("model", path, "--plan", "-o", tmp_path / "o")


@pytest.mark.native
def test_damage(tmp_path):
    check_damage(saved(tmp_path, pte(classifier())), 300)


@pytest.mark.parametrize("stream", ["keyword", "zephyr"])
def test_the_keyword_model_s_layers_take_what_they_do_untraced(stream):
    alone = json.loads((FIXTURES / "runtimes/executorch-alone.json").read_text())
    (model,) = report(FIXTURES / f"runtimes/executorch-{stream}.ctf")["models"]
    assert (model["runtime"], model["inferences"]) == ("ExecuTorch", 3)
    assert column(model, "count") == [3] * 16  # each kernel also gave a native_call event
    assert column(model, "op").count("cortex_m::quantized_conv2d.out") == 4
    assert model["cpu"]["median_ns"] == pytest.approx(alone["inference_ns"], rel=0.02)
    for layer, truth in zip(model["layers"], alone["layers_ns"], strict=True):
        allowed = pytest.approx(truth, rel=0.02, abs=10 * NS_PER_INSTRUCTION)
        assert (layer["cpu"]["min_ns"], layer["cpu"]["max_ns"]) == (allowed, allowed)


def test_the_recorder_s_timer_on_zephyr_leaves_little_in_a_layer():
    """It fires up to 250 times a second, so 200 instructions of each would be 0.3%."""
    alone = json.loads((FIXTURES / "runtimes/executorch-alone.json").read_text())
    (model,) = report(FIXTURES / "runtimes/executorch-zephyr.ctf")["models"]
    for layer, truth in zip(model["layers"], alone["layers_ns"], strict=True):
        assert layer["cpu"]["max_ns"] - truth < max(0.003 * truth, 30 * NS_PER_INSTRUCTION)


def test_each_method_is_a_model_with_its_failures(tmp_path):
    path = saved(tmp_path, pte(*several()), "net.pte")
    anemo("convert", METHODS, "--model", path, "-o", tmp_path / "saved.tef")
    for result in (report(METHODS, "--model", path), report(tmp_path / "saved.tef")):
        models = result["models"]
        assert [m["name"] for m in models] == ["net:broken", "net", "net:gate", "net:long"]
        assert [m["fingerprint"] for m in models] == [m.fingerprint() for m in several()[:4]]
        broken, forward, gate, chain = models
        assert (broken["failed"], broken["first_failure"]["status"]) == (3, INVALID_ARGUMENT)
        assert column(broken, "count") == [3, 3, 0]
        assert (gate["failed"], gate["first_failure"]["status"]) == (1, DELEGATE_INVALID_HANDLE)
        assert column(gate, "count") == [3, 0, 3, 3, 2, 2]
        assert column(chain, "count") == [3] * 40
        assert (forward["layers"][2]["type"], forward["known_macs"]) == ("OffsetBackend", 2352)
        assert edges(forward) == [(n, n + 1) for n in range(5)]
        assert forward["arena"]["scratch_bytes"] == forward["workspace_bytes"] == 576
        assert column(forward, "kernel") == [None] * 6
        assert [finding["kind"] for finding in forward["findings"]] == ["float_ends"]


def test_the_target_names_layers_as_the_file_does(tmp_path):
    path = saved(tmp_path, pte(*several()))
    for model, method in zip(report(METHODS)["models"], several(), strict=False):
        described = describe(path, "--method", method.name)["layers"]
        assert column(model, "op") == [described[index]["op"] for index in column(model, "index")]


def test_a_model_is_found_in_the_elf_by_its_fingerprint(tmp_path):
    elf = linked(tmp_path, wider=pte(classifier(8)), right=pte(failing(), classifier()))
    layers = [(0, "OPERATOR_CALL"), (2, "DELEGATE_CALL")]
    trace = traced(
        tmp_path,
        ("in place", layers, symbols(elf)["right"], classifier().fingerprint(), EXECUTORCH),
        ("copied", layers, 0x20000000, classifier(8).fingerprint(), EXECUTORCH),
        ("absent", layers, 0x20000000, classifier(2).fingerprint(), EXECUTORCH),
    )
    assert sources(report(trace, "--elf", elf)) == {
        "in place": "right in the ELF",
        "copied": "the structure of wider in the ELF",
        "absent": None,
    }
    other = saved(tmp_path, pte(classifier(8)))
    assert "does not match the trace" in refusal("report", METHODS, "--model", other)


@pytest.mark.parametrize(("runtime", "kinds"), [(EXECUTORCH, ["no_layers"]), (0, [])])
def test_a_runtime_with_no_hooks_is_pointed_out(tmp_path, runtime, kinds):
    (model,) = report(traced(tmp_path, ("net", [], 0, 0, runtime)))["models"]
    assert [finding["kind"] for finding in model["findings"]] == kinds


@pytest.mark.parametrize(("limit", "status"), [("16000 B", 0), ("15999 B", 1)])
def test_a_budget_holds_the_planned_memory(tmp_path, limit, status):
    budget = tmp_path / "budget.ini"
    budget.write_text(f"[arena]\nused = {limit}\n[layer cortex_m::pad*]\ncpu_max = 1 ms\n")
    trace = FIXTURES / "runtimes/executorch-keyword.ctf"
    anemo("check", trace, "--budget", budget, status=status)
