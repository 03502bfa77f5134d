"""Models that Vela has compiled for an Ethos-U."""

import json
import struct

import pytest
import vela_models as vela
from support import anemo, caps, refusal, report
from tflite_writer import tflite


def describe(*paths):
    return json.loads(anemo("model", *paths, "--json", **caps()).stdout)


def with_stream(folder, payload, name="other.tflite"):
    (folder / name).write_bytes(vela.model(payload))
    return folder / name


def first_layer_s(folder, commands, **header):
    npu = describe(with_stream(folder, commands.start(vela.STOP).payload(**header)))["npu"]
    return npu, [row for row in npu["operations"] if row["layer"] == 0]


def areas(operation):
    return {row["role"]: (row["memory"], row["offset"], row["bytes"]) for row in operation["areas"]}


def words(text):
    return " ".join(text.split())


@pytest.fixture
def sample(tmp_path):
    return vela.save(tmp_path)


def test_operations_and_their_work(sample):
    model = describe(sample[1])
    npu = model["npu"]
    copy, upper, lower, depthwise, add, pool = npu["operations"]
    kinds = [row["kind"] for row in npu["operations"]]
    assert kinds == ["DMA", "CONV", "CONV", "DEPTHWISE", "ADD", "MAX_POOL"]
    assert areas(copy) == {"input": ("constants", 0, 320), "output": ("arena", 1840, 320)}
    assert upper["input"] == {"type": "int8", "shape": [9, 16, 3]}
    assert upper["kernel"] == {"size": [3, 3], "stride": [2, 2], "dilation": [1, 1]}
    assert (upper["macs"], upper["weight_traffic_bytes"]) == (4 * 8 * 8 * 27, 2 * 240 + 80)
    assert areas(lower) == {
        "input": ("arena", 1408, 9 * 16 * 3),
        "output": ("arena", 256, 4 * 8 * 8),
        "weights": ("arena", 1840, 320),
    }
    assert depthwise["kernel"] == {"size": [3, 2], "stride": [1, 1], "dilation": [2, 1]}
    assert depthwise["input"]["shape"] == [8, 8, 8]
    assert (depthwise["macs"], depthwise["weight_traffic_bytes"]) == (512 * 6, 4 * 64 + 80)
    assert areas(add)["second_input"] == ("constants", 464, 8)
    assert (pool["macs"], pool["output"]["shape"], pool["layer"]) == (0, [1, 1, 8], 2)
    assert (npu["dma_bytes"], npu["constant_traffic_bytes"]) == (320, 320 + 336)
    assert [layer["macs"] for layer in model["layers"]] == [16_896, 0, 0]
    assert (model["macs"], model["parameters"]) == (16_896, None)
    assert (model["peak"]["bytes"], npu["fast_memory_bytes"]) == (vela.SCRATCH_BYTES, 0)
    assert (npu["cpu_layers"], npu["cpu_share"]) == ([1], None)
    text = words(anemo("model", sample[1]).stdout)
    assert "Ethos-U55-128: 2 layers with 6 operations" in text
    assert "0 ethos-u int8 1x17x16x3 int8 1x8x8x8" in text
    assert "DEPTHWISE int8 8x8x8 int8 8x8x8 3x2 d2x1" in text


def test_a_u65_with_two_cores_and_fast_memory(tmp_path):
    commands = vela.Commands()
    commands.feature_map(vela.INPUT, (2, 4, 5), 0)
    commands.feature_map(vela.OUTPUT, (4, 2, 20), 1000, vela.FAST)
    commands.put(0x107, 1)  # it doubles the input
    commands.put(0x114, 1 << 6 | 1 << 1 | 1)  # int16, in bricks of 16 channels
    commands.put(0x15, word=128)
    commands.put(0x16, word=64)
    commands.put(0x11B, 0)  # all rows but the first are in the lower tile
    commands.put(0x12, word=2000)
    commands.kernel(1, 4, stride=(1, 3))
    commands.weights(vela.CONSTANTS, 0, 160, 112, block=(4, 2))
    commands.weights(vela.CONSTANTS, 272, 144, 96, block=(4, 2), core=1)
    npu, (row,) = first_layer_s(tmp_path, commands.start(vela.CONV), product=vela.U65, macs_log2=9)
    assert npu["streams"][0]["npu"] == "Ethos-U65-512"
    assert (row["input"]["shape"], row["output"]["type"]) == ([2, 4, 5], "int16")
    assert (row["kernel"]["stride"], row["weight_traffic_bytes"]) == ([1, 3], 512)
    assert npu["fast_memory_bytes"] == 2000 + 2 * 128 + 32 + 64 + 4 * 2


def after_a_copy(command):
    commands = vela.Commands()
    commands.copy((vela.CONSTANTS, 0), (vela.INTERNAL, 0), 256)
    commands.bytes += command
    return commands.payload()


def huge():
    commands = vela.Commands()
    commands.sizes(0x111, 65536, 65536, 65536)
    return commands.start(vela.CONV).start(vela.STOP).payload()


WHOLE = vela.front().payload()


@pytest.mark.parametrize(
    ("payload", "operations", "message"),
    [
        (WHOLE[:-8], 3, f"cut short, at {len(WHOLE) - 40} of {len(WHOLE) - 32} bytes"),
        (WHOLE[:40], 0, "cut short, at 8 of"),
        (WHOLE[:10], 0, "cut short, in its header"),
        (after_a_copy(b""), 1, "no command to stop"),
        (after_a_copy(struct.pack("<I", 0x1F0)), 1, "byte 36 of its commands has the unknown com"),
        (after_a_copy(struct.pack("<2H", vela.POOL, 3)), 1, "unknown mode 3"),
        (vela.front().payload(vela.U85), 0, "for the Ethos-U85, and Anemo decodes only"),
        (vela.front().payload(7), 0, "unknown NPU (product 7)"),
        (vela.front().payload(version=1), 0, "of version 1"),
        (b"COP2" + WHOLE[4:], 0, "does not start with COP1"),
        (b"COP1" + WHOLE[16:], 0, "names no NPU"),
        (b"COP1\x09" + WHOLE[5:], 0, "unknown action 9"),
        (huge(), 0, "impossibly large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_stream_is_explained_and_the_rest_still_reads(tmp_path, payload, operations, message):
    path = with_stream(tmp_path, payload)
    model = describe(path)
    bad, good = model["npu"]["streams"]
    assert (bad["count"], good["count"], good["problem"]) == (operations, 2, None)
    assert message in bad["problem"]
    assert [layer["macs"] for layer in model["layers"]] == [None, 0, 0]
    assert (model["macs"], model["npu"]["is_whole"]) == (None, False)
    assert message in words(anemo("model", path).stdout)


def test_the_limit_of_operations(tmp_path):
    commands = vela.Commands()
    commands.bytes = struct.pack("<I", vela.DMA) * 100_001
    text = anemo("model", with_stream(tmp_path, commands.payload()), **caps()).stdout
    assert "decoded only for 100,000 operations: the model has too many" in words(text)


@pytest.mark.parametrize("version", [3, 4])
def test_the_database_names_the_source_s_layers(sample, version):
    _, model, database = sample
    database.write_bytes(vela.database(version))
    npu = describe(model, database)["npu"]
    assert [(row["number"], row["op"], row["count"], row["macs"]) for row in npu["sources"]] == [
        (0, "Conv2DBias", 2, 8 * 8 * 8 * 27),
        (1, "DepthwiseConv2DBias", 1, 512 * 6),
        (3, "Add", 1, 0),
        (4, "MaxPool", 1, 0),
    ]
    assert [row["source"] for row in npu["operations"]] == [None, 0, 0, 1, 2, 3]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b",0,19\r", b"0,0,19\r", "net_debug.xml does not match: it lists other operations than"),
        (b",1,16\r", b",2,16\r", "it lists more command streams"),
        (
            b",0,19\r",
            b",0,x\r",
            'line 20: its table "queue" has no whole number in the column "opt',
        ),
        (b'"source_id"', b'"parent"', 'line 10: its table "optimised" has no column "source_id"'),
        (b"\n19,1,", b"\n20,1,", 'a second row with the same "id"'),
        (b'"queue"', b'"other"', 'it has no table "queue"'),
        (b"</table>\n</debug>\n", b"", "it is cut short"),
    ],
)
def test_a_wrong_database_is_refused(sample, old, new, message):
    _, model, database = sample
    database.write_bytes(vela.database().replace(old, new))
    assert message in refusal("model", model, database)


def test_a_database_needs_its_model(sample):
    trace, _, database = sample
    assert "name the model before it" in refusal("model", database)
    assert "no model here has a command stream" in refusal("report", trace, "--model", database)


def test_the_cpu_s_share_counts_the_time_that_it_sleeps(sample):
    trace, path, _ = sample
    for given in ([], ["--model", path]):
        (model,) = report(trace, *given)["models"]
        assert [layer["share"] for layer in model["layers"]] == [0.5, 0.25, 0.25]
        assert (model["npu"]["cpu_layers"], model["npu"]["cpu_share"]) == ([1], 0.25)
        assert [(row["kind"], row["layers"]) for row in model["findings"]] == [
            ("cpu_fallback", [1])
        ]
    assert model["layers"][0]["ns_per_mac"] == pytest.approx(500_000 / 16_896)
    assert "CPU: 1 layer, with 25.0% of the layers' time" in anemo("report", trace).stdout


@pytest.mark.parametrize("name", ["saved.json", "saved.html"])
def test_a_saved_trace_keeps_it_all(tmp_path, sample, name):
    trace, model, database = sample
    anemo("convert", trace, "--model", model, "--model", database, "-o", tmp_path / name)
    expected = report(trace, "--model", model, "--model", database)["models"][0]["npu"]
    assert len(expected["sources"]) == 4
    assert report(tmp_path / name)["models"][0]["npu"] == expected


def test_diff_sees_a_slower_npu_while_the_cpu_sleeps(tmp_path, sample):
    (tmp_path / "slow").mkdir()
    slow = vela.trace(tmp_path / "slow", first_wait=990)
    changes = json.loads(anemo("diff", sample[0], slow, "--json").stdout)["changes"]
    layers = [(row["kind"], row["name"], row["change"]) for row in changes if row["model"]]
    assert layers == [("npu_layer", "ethos-u_0_0", 500_000)]
    (tmp_path / "budget.ini").write_text("[npu_layer net/ethos-u*]\ngrowth = 5%\n")
    for trace, status in ((sample[0], 0), (slow, 1)):
        anemo(
            "check",
            trace,
            "--baseline",
            sample[0],
            "--budget",
            tmp_path / "budget.ini",
            status=status,
        )


def test_diff_of_two_builds(tmp_path, sample):
    _, model, database = sample
    wider = WHOLE.replace(struct.pack("<2H", 0x115, 5), struct.pack("<2H", 0x115, 7))
    other = with_stream(tmp_path, wider)
    changes = json.loads(anemo("diff", model, other, "--model", database, "--json").stdout)
    assert {(row["kind"], row["name"]): row["change"] for row in changes["changes"]} == {
        ("npu_memory", "weight traffic"): -2 * 64,
        ("npu_memory", "read from the constants"): -2 * 64,
        ("npu_source", "1 DepthwiseConv2DBias"): -2 * 64,
        ("layer", "ethos-u_0_0"): 0,
    }
    cut = with_stream(tmp_path, WHOLE[:-8], "cut.tflite")
    result = anemo("diff", model, cut)
    assert "cut.tflite: the work of layer 0 is not known" in result.stderr
    assert "ethos-u_0_0 16,896 ? ? unsure" in words(result.stdout)
    assert "1 unknown on one side" in result.stdout
    assert anemo("diff", cut, cut).stdout.strip() == "No change in 9 figures."


def failures(folder, model, budget, *more):
    (folder / "budget.ini").write_text(budget)
    result = anemo("check", model, "--budget", folder / "budget.ini", *more, status=1)
    return [line[6:] for line in result.stdout.splitlines() if line.startswith("FAIL")]


def test_a_budget_holds_a_build_with_no_trace(tmp_path, sample):
    _, model, database = sample
    wider = WHOLE.replace(struct.pack("<2H", 0x115, 5), struct.pack("<2H", 0x115, 7))
    lighter = with_stream(tmp_path, wider)
    budget = "[npu_source]\ngrowth = 5%\n[npu layers left*]\nmax = 0\n[model layers]\nmax = 3\n"
    assert failures(tmp_path, model, budget, "--baseline", lighter, "--model", database) == [
        "npu_source 1 DepthwiseConv2DBias: growth: +61.5%, over the limit of 5.0%",  # 208 to 336 B
        "npu layers left to the CPU: max: 1, over the limit of 0",
    ]
    proposed = anemo("check", lighter, "--propose").stdout
    assert "[npu layers left to the CPU]\nmax = 1 ;" in proposed
    assert [line.split(":")[0] for line in failures(tmp_path, model, proposed)] == [
        "npu_memory weight traffic",
        "npu_memory read from the constants",
    ]
    anemo("check", lighter, "--budget", tmp_path / "budget.ini")


def test_no_model_passes_for_want_of_figures(tmp_path, sample):
    cut = with_stream(tmp_path, WHOLE[:-8])
    (failure,) = failures(tmp_path, cut, "[model known MACs]\nmax = 10")
    assert "layer 0 cannot be judged: its command stream is cut short" in failure
    (failure,) = failures(tmp_path, sample[1], "[trace]\nlost_events = 0")
    assert "line 2 is for a trace" in failure


def test_a_proposed_budget_sees_a_slower_npu(tmp_path, sample):
    (tmp_path / "slow").mkdir()
    proposed = anemo("check", sample[0], "--propose").stdout
    lines = failures(tmp_path, vela.trace(tmp_path / "slow", first_wait=990), proposed)
    assert "npu_layer net/ethos-u_0_0: p50: 1.000 ms, over the limit of 550" in "".join(lines)


def test_no_plan_moves_what_the_commands_address(tmp_path):
    path = tmp_path / "unplanned.tflite"
    path.write_bytes(tflite([vela.graph(vela.back().payload())], weights_after=True))
    assert describe(path)["npu"]["count"] == 4
    assert "commands hold those addresses" in refusal("model", path, "--plan", "-o", tmp_path / "o")


def test_a_c_array_inside_a_condition(tmp_path):
    numbers = ", ".join(map(hex, vela.model()))
    (tmp_path / "model.h").write_text(
        f"uint8_t model[] = {{\n#if MPS3\n{numbers}\n#else\n#endif\n}};"
    )
    assert describe(tmp_path / "model.h")["macs"] == 16_896


def test_person_detection(data):
    model = describe(data / "models/person_detect_vela.tflite")
    assert (model["npu"]["count"], model["peak"]["bytes"]) == (142, 74_464)
    assert model["macs"] == pytest.approx(7_157_888, rel=0.02)
    touched = [row for each in model["npu"]["operations"] for row in each["areas"]]
    assert (
        max(row["offset"] + row["bytes"] for row in touched if row["memory"] == "arena") == 74_464
    )
