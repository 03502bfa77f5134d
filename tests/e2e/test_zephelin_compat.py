"""Streams from Zephyr 4.3 builds with CONFIG_ZPL=y, recorded on mps2/an385 in QEMU.

api.ctf        zephyr/selftest/zephelin.c, while shell commands and `disable` were typed
memory.ctf     Zephelin's memory sample, which recurses six deep and allocates at each level
tflm.txt       Zephelin's TFLM sample, in its default text format: two inferences of magic-wand
generated.ctf  Zephyr's TFLM hello_world, with the configuration that CodeFusion Studio generates
"""

import pytest
from support import FIXTURES, anemo, named, report

STREAMS = FIXTURES / "zephelin-compat"
TAG = b"_zpl_ctf_start__"


@pytest.mark.parametrize("name", ["api.ctf", "memory.ctf", "tflm.txt", "generated.ctf"])
def test_the_tag_comes_first_and_once_and_is_not_needed(name, tmp_path):
    before, after = (STREAMS / name).read_bytes().split(TAG)
    assert not before
    (tmp_path / "untagged").write_bytes(after)  # as CodeFusion Studio stores it
    tagged, untagged = report(STREAMS / name), report(tmp_path / "untagged")
    assert tagged["events"] == untagged["events"] > 0
    assert (tagged["boots"], tagged["damaged_bytes"], tagged["lost_events"]) == (1, 0, 0)


def test_each_boot_of_a_capture_starts_with_its_tag(tmp_path):
    boot = (STREAMS / "memory.ctf").read_bytes()
    (tmp_path / "link").write_bytes(boot * 2)
    with (tmp_path / "link").open("rb") as link:
        result = anemo("capture", "-", "-o", f"{tmp_path}/", stdin=link)
    assert [path.read_bytes() for path in tmp_path.glob("*.ctf")] == [boot, boot]
    assert TAG.decode() not in result.stdout


def test_scopes_and_models_of_the_api():
    found = report(STREAMS / "api.ctf")
    counts = {span["name"]: span["count"] for span in found["spans"]}
    expected = {"left_early": 2, "paired": 1, "switched": 3, "made_0": 1, "made_1": 1}
    assert expected.items() <= counts.items()
    assert 0 < counts["for_the_host"] < counts["heartbeat"]
    (layer,) = named(found["models"], "model_0x1000")["layers"]
    assert (layer["subgraph"], layer["index"], layer["op"]) == (1, 2, "CONV_2D")
    assert layer["cpu_ns"] == pytest.approx(2_000_000, rel=0.01)
    assert named(found["models"], "model")["layers"][0]["op"] == "fused_dense"
    assert any("frozen" in warning for warning in found["warnings"])


def test_a_freeze_is_the_cause_of_its_gap(tmp_path):
    trace, tef = STREAMS / "api.ctf", tmp_path / "api.tef"
    anemo("convert", trace, "-o", tef)
    (gap,) = report(trace)["gaps"]
    assert gap["cause"] == "frozen"
    start, end = gap["start_ns"], gap["start_ns"] + gap["duration_ns"]
    inside = report(trace, f"--from={start + 1_000_000}ns", f"--to={end - 1_000_000}ns")
    assert sum(thread["cpu_ns"] for thread in inside["threads"]) == 0
    assert report(tef)["gaps"] == report(trace)["gaps"]
    text = anemo("report", trace).stdout
    assert "  recording was frozen\n" in text and "was full" not in text


def test_the_memory_sample_peaks_at_six_blocks():
    regions = report(STREAMS / "memory.ctf")["memory_regions"]
    peaks = {region["kind"]: region["peak_bytes"] for region in regions}
    assert peaks["slab"] == 6 * 256
    assert peaks["heap"] == pytest.approx(6 * 512 * 4, rel=0.01)


def test_an_inference_that_the_application_marks_counts_once():
    (model,) = report(STREAMS / "tflm.txt")["models"]
    assert model["inferences"] == 2
    assert [layer["count"] for layer in model["layers"]] == [2] * 8


def test_the_generated_configuration_gives_calls_layers_and_true_cpu_time():
    found = report(STREAMS / "generated.ctf")
    (model,) = found["models"]
    assert [layer["op"] for layer in model["layers"]].count("FULLY_CONNECTED") == 3
    assert {"function", "interrupt"} <= {span["kind"] for span in found["spans"]}
    assert found["has_scheduler_events"]
