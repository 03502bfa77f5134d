"""An Ethos-U's command stream in a .pte file."""

import json

import pytest
import vela_models as vela
from pte_writer import Method, Tensor, Type, pte, quantize
from support import anemo, report
from timeline import BLOCKED, PREEMPTED, Timeline

STREAM = vela.front().payload()


def saved(folder, blob):
    method = Method("forward", [4096])
    image, coarse = Tensor([1, 17, 16, 3], Type.FLOAT32, at=0), Tensor([1, 17, 16, 3], at=3264)
    quantize(method, image, coarse)
    method.delegate("EthosUBackend", blob, coarse, result := Tensor([1, 8, 8, 8], at=0))
    (folder / "net.pte").write_bytes(pte(method.ends(image, result)))
    return folder / "net.pte", method.fingerprint()


def test_its_work_and_the_cpu_s_share(tmp_path):
    path, fingerprint = saved(tmp_path, vela.blob(STREAM))
    line = Timeline(thread=1)
    line.at(0, "model", 0, fingerprint, 0, 0, 0, 0, 1, 3)
    line.name("operator", 1, "cortex_m::quantize_per_tensor.out")
    line.name("operator", 2, "DELEGATE_CALL")
    line.at(0, "thread_switch", 1, PREEMPTED)
    line.at(0, "inference_begin", 1)
    line.span(0, 250, "layer", 1, 0, 0, 1)
    line.at(250, "layer_begin", 1, 0, 1, 2)
    line.at(260, "thread_switch", 2, BLOCKED)
    line.at(1000, "thread_switch", 1, PREEMPTED)
    line.at(1000, "layer_end")
    line.at(1000, "inference_end", 1)
    anemo("convert", line.save(tmp_path), "--model", path, "-o", tmp_path / "saved.json")
    (model,) = report(tmp_path / "saved.json")["models"]
    npu, layer = model["npu"], model["layers"][1]
    assert (layer["macs"], layer["workspace_bytes"]) == (16_896, vela.SCRATCH_BYTES)
    assert (npu["count"], npu["cpu_layers"], npu["cpu_share"]) == (4, [0], 0.25)


@pytest.mark.parametrize(
    ("blob", "message"),
    [
        (vela.blob(STREAM)[:200], "is cut short, at 104 of"),
        (vela.blob(b"0" * 64, is_external=True), "is not in the delegate's blob"),
    ],
    ids=["cut", "external"],
)
def test_a_stream_that_is_not_whole(tmp_path, blob, message):
    model = json.loads(anemo("model", saved(tmp_path, blob)[0], "--json").stdout)
    assert message in model["npu"]["streams"][0]["problem"]
    assert [layer["macs"] for layer in model["layers"]] == [0, None]
