"""A model's file, with no trace."""

import json
import random
import subprocess
import zlib

import pytest
from sample_models import CONV, DENSE, mixed, tvm_graph, tvm_metadata, unusual, with_plan
from support import BUILD, anemo
from tflite_writer import fingerprint, tflite


def describe(*paths):
    return json.loads(anemo("model", *paths, "--json").stdout)


def saved(folder, content, name="model"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def column(model, key):
    return [layer[key] for layer in model["layers"]]


@pytest.mark.parametrize(
    ("name", "layers", "macs"),
    [
        ("kws_ref_model.tflite", 13, 2_656_768),
        ("pretrainedResnet_quant.tflite", 16, 12_501_632),
        ("ad01_int8.tflite", 10, 264_192),
        ("person_detect.tflite", 31, 7_157_888),
        ("magic-wand.tflite", 8, 62_016),
        ("magic-wand-graph.json", 7, 62_016),
        ("sine.tflite", 3, 288),
        # 28 steps, 4 gates and 20 cells, each fed 28 inputs and 20 outputs.
        ("trained_lstm_int8.tflite", 4, 5_600 + 28 * 4 * 20 * (28 + 20)),
        ("audio_preprocessor_int8.tflite", 22, None),
    ],
)
def test_real_models(data, name, layers, macs):
    model = describe(data / "models" / name)
    assert (len(model["layers"]), model["macs"]) == (layers, macs)
    for layer in model["layers"]:
        assert (layer["macs"] is None) == layer["op"].startswith("Signal")


@pytest.mark.parametrize("weights_after", [False, True])
def test_work_lifetimes_and_findings(tmp_path, weights_after):
    model = describe(saved(tmp_path, tflite(mixed(), weights_after)))
    assert model["fingerprint"] == fingerprint(mixed())
    assert column(model, "macs") == [64, 0, 0, 0, 64, 0]
    assert column(model, "weight_bytes") == [64, 0, 0, 0, 64, 0]
    assert (model["macs"], model["parameters"], model["weight_bytes"]) == (128, 64, 64)
    assert column(model, "live_bytes") == [16, 48, 72, 48, 24, 24]
    assert model["peak"] == {"bytes": 72, "layer": 2, "tensors": [0, 3, 4]}
    assert [(edge["from"], edge["to"]) for edge in model["edges"]] == [(n, n + 1) for n in range(5)]
    assert model["layers"][0]["inputs"] == [0, 1, None]
    assert model["layers"][0]["options"] == {"fused_activation_function": "RELU6"}
    assert model["tensors"][0]["quantization"]["scales"] == [0.25]
    assert model["operators"][0]["macs"] == 128
    findings = {finding["kind"]: finding["layers"] for finding in model["findings"]}
    assert findings == {"float_layer": [2], "quantize_pair": [1, 3]}


@pytest.mark.parametrize("seed", range(5))
def test_bytes_that_a_plan_gives_to_several_tensors_count_once(tmp_path, seed):
    chance = random.Random(seed)
    offsets = [chance.choice([-1, *range(0, 40, 4)]) for _ in range(9)]
    sizes = {0: 8, 2: 8, 3: 32, 4: 32, 5: 8, 7: 8, 8: 8}
    starts = [1000 * (n + 1) if at < 0 else at for n, at in enumerate(offsets)]
    alive = [(0, 2), (0, 2, 3), (0, 3, 4), (0, 4, 5), (0, 5, 7), (0, 7, 8)]
    model = describe(saved(tmp_path, with_plan(mixed()[0], offsets)))
    assert column(model, "live_bytes") == [
        len({starts[n] + byte for n in tensors for byte in range(sizes[n])}) for tensors in alive
    ]
    assert [tensor["offset"] for tensor in model["tensors"]] == [
        None if at < 0 else at for at in offsets
    ]


def test_subgraphs_and_unknown_operators(tmp_path):
    path = saved(tmp_path, tflite(unusual()))
    model = describe(path)
    assert model["fingerprint"] == fingerprint(unusual())
    assert column(model, "subgraph") == [0, 0, 0, 1, 1]
    assert column(model, "op")[3:] == ["my\x1b[2Jop", "BUILTIN_999"]
    assert column(model, "macs") == [0, 32 * 3 * 2 * 2, 2 * 3 * 7 * 5, None, None]
    assert (model["macs"], model["known_macs"], model["variable_bytes"]) == (None, 594, 12)
    assert model["layers"][0]["options"] == {"init_subgraph_index": 1}
    assert model["layers"][3]["inputs"] == [8]
    text = anemo("model", path).stdout
    assert "594 MACs and unknown MACs in 2 layers" in text
    assert "\x1b" not in text


def test_tvm(tmp_path):
    graph = saved(tmp_path, b"\xef\xbb\xbf" + json.dumps(tvm_graph()).encode() + b"\r\n")
    metadata = saved(tmp_path, tvm_metadata(), "metadata.json")
    model = describe(metadata, graph)
    assert model["fingerprint"] == zlib.crc32(f"{CONV}\0{DENSE}\0".encode())
    assert column(model, "index") == [2, 5]
    assert column(model, "type") == ["nn_conv2d", "nn_dense"]
    assert column(model, "macs") == [36 * 2 * 3 * 3, 360]
    assert column(model, "live_bytes") == [200 + 144, 144 + 40]
    assert column(model, "workspace_bytes") == [200, 40]
    assert model["edges"] == [{"from": 0, "to": 1, "tensor": 3}]
    alone = describe(metadata)
    assert (alone["macs"], alone["workspace_bytes"], alone["weight_bytes"]) == (None, 344, 1728)


def edited(change):
    graphs = mixed()
    change(graphs[0])
    return tflite(graphs)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b"\x89HDF\r\n", "it is not a model"),
        (b'{"a": 1}', "it is not a model"),
        (b'{"nodes": [{"op"', "cut short"),
        ("{}".encode("utf-16"), "UTF-16"),
        (tflite(mixed())[:900], "cut short or damaged"),
        (tflite(mixed(), weights_after=True)[:-1], "cut short or damaged"),
        (edited(lambda graph: graph.operators[1].inputs.append(9)), "uses tensor 9"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, cause):
    path = saved(tmp_path, content)
    message = anemo("model", path, status=2).stderr
    assert str(path) in message
    assert cause in message


def check_damage(path, rounds):
    program = BUILD / "tests" / "model_damage"
    result = subprocess.run([program, path, str(rounds)], capture_output=True, timeout=100)
    assert result.returncode == 0, result.stderr
    rows = [line.split(b"\t") for line in result.stdout.splitlines() if line.count(b"\t") == 2]
    cut = [outcome for kind, _, outcome in rows if kind == b"cut"]
    assert len(cut) == rounds
    assert all(outcome.startswith(b"copy: ") for outcome in cut)
    assert any(kind == b"corrupted" and outcome != b"read" for kind, _, outcome in rows)


@pytest.mark.parametrize(
    "content",
    [tflite(mixed()), tflite(unusual(), weights_after=True), tvm_graph(), tvm_metadata()],
    ids=["mixed", "unusual", "graph", "metadata"],
)
@pytest.mark.native
def test_damaged_models(tmp_path, content):
    check_damage(saved(tmp_path, content), 1500)


@pytest.mark.parametrize("name", ["sine", "trained_lstm_int8", "audio_preprocessor_int8"])
@pytest.mark.native
def test_damaged_real_models(data, name):
    check_damage(data / "models" / f"{name}.tflite", 200)
