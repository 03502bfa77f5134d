"""The rows of docs/limits.md on capture, comparing, the viewer's server and anemo config."""

import json
import socket
import struct
import subprocess
from contextlib import ExitStack

import pytest
import perf_support as perf
from bulk import MIB, piped, saved, slices, stream
from sample_models import mixed
from sample_stream import MODEL, OPERATOR, boot
from support import FIXTURES, anemo, caps, refusal
from tflite_writer import tflite
from viewing import viewing

STREAM = FIXTURES / "stream-v1.ctf"


def firmware(folder, packets, *flags):
    """Only a descriptor, of two CPUs with packets of 4 KiB."""
    layout = struct.pack("<4B2H5xB10x", 1, 8, 2, 0, 4096, packets, 8)
    text = f"const char anemo_descriptor[88] = {{{str(list(layout))[1:-1]}}}; void _start() {{}}"
    source, path = saved(folder, text, "app.c"), folder / "app.elf"
    subprocess.run(["gcc", "-nostdlib", *flags, source, "-o", path], check=True)
    return path


@pytest.mark.parametrize(
    ("packets", "flag", "message"),
    [
        (32_769, "-static", "rings are larger than 256 MiB in all; build with smaller"),
        (32_768, "-static", "the GDB server does not answer; detach"),
        (1, "-pie", "position-independent"),
    ],
)
def test_a_debugger(tmp_path, packets, flag, message):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        source = f"gdb:127.0.0.1:{silent.getsockname()[1]}"
        elf = firmware(tmp_path, packets, flag)
        assert message in refusal("capture", source, "--elf", elf, "-o", tmp_path, **caps(1024))


@pytest.mark.parametrize(
    ("write", "most", "message"),
    [
        (lambda n: "[scope]\nmax = 1 s\n".ljust(n, "#"), MIB, "it is larger than 1 MiB; check"),
        (lambda n: "[scope]\n" + "max = 1 s\n" * n, 2000, "line 2002: there are over 2000 limits;"),
        (lambda n: f"[scope {'*' * (n - 8)}]\nmax = 1 s", 199, "line 1: it is over 199 bytes;"),
    ],
    ids=["size", "limits", "line"],
)
def test_a_budget(tmp_path, write, most, message):
    check = ("check", saved(tmp_path, slices(1)), "--budget")
    assert "passed" in anemo(*check, saved(tmp_path, write(most), "most"), **caps()).stdout
    assert f"past: {message}" in refusal(*check, saved(tmp_path, write(most + 1), "past"))


def test_a_proposed_budget(tmp_path):
    trace = saved(tmp_path, slices(301, name=lambda n: f"s{n}"))
    text = anemo("check", trace, "--propose", **caps()).stdout
    assert text.count("[scope ") == 300 and "Only the first 300 of this kind" in text


@pytest.mark.parametrize(("layers", "by_sequence"), [(1998, True), (2000, False)])
def test_pairing_layers(tmp_path, layers, by_sequence):
    def run(name, first):
        records = [(10, "IB", n, OPERATOR, f"OP{n}") for n in range(layers + 1)]
        for index, op in enumerate(range(first, layers + 1)):
            records += [(51, "4H", 1, 0, index, op), (53,)]
        return saved(tmp_path, stream(records), name)

    found = json.loads(anemo("diff", run("old", 1), run("new", 0), "--json", **caps()).stdout)
    added = [row for row in found["changes"] if row["verdict"] == "added"]
    assert len(added) == (1 if by_sequence else layers + 1)


def test_many_models_are_paired_in_one_pass(tmp_path):
    def model(n):
        return [(10, "IB", n, MODEL, f"m{n}"), (51, "4H", n, 0, 0, 1), (53,)]

    trace = saved(tmp_path, stream(record for n in range(40_000) for record in model(n)))
    assert "No change" in anemo("diff", trace, trace, **caps(1024)).stdout


def test_queries_are_clamped(tmp_path):
    spans = [
        r for n in range(2) for r in [(16, "B", 1), *[(28, "", "x")] * n * 10_001, (17, "B", 1)]
    ]
    with viewing(saved(tmp_path, stream(spans)), **caps()) as view:
        assert len(view.ask("minimap", width=16_385)["busy"]) == 16_384
        assert 4000 < len(view.ask("histogram", site=0, bins=10**6)["bins"]) <= 4096
        log = view.ask("log", limit=10_001)
        assert (log["count"], len(log["lines"])) == (10_001, 10_000)


def test_cells_of_activity(tmp_path):
    samples = b"".join(perf.sample(n + 1, n + 1, 16) for n in range(257))
    with viewing(saved(tmp_path, perf.PIPE_HEADER + perf.attribute(0) + samples), **caps()) as view:
        assert "fewer threads" in view.ask("activity", status=400, width=16_384)["error"]


def test_a_long_request():
    with viewing(STREAM, **caps()) as view:
        assert view.ask("summary", padding="x" * 200_000)["threads"]
        with socket.create_connection(("127.0.0.1", view.address.port), 60) as link:
            link.sendall(b"GET /".ljust(256 * 1024, b"x"))
            assert link.recv(12) == b"HTTP/1.1 414"


def test_connections_past_the_limit_wait_their_turn():
    with viewing(STREAM, **caps()) as view, ExitStack() as stack:
        address = ("127.0.0.1", view.address.port)
        request = f"GET {view.address.path}api/status HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
        links = []
        for number in range(257):
            links.append(link := stack.enter_context(socket.create_connection(address, 60)))
            link.sendall(request)
            assert number == 256 or link.recv(12) == b"HTTP/1.1 200"
        link.settimeout(0.3)
        with pytest.raises(TimeoutError):
            link.recv(12)
        links[0].close()
        link.settimeout(60)
        assert link.recv(12) == b"HTTP/1.1 200"


@pytest.mark.parametrize("count", [33, 100])
def test_models_in_an_upload(count):
    models = [("model", f"{n}.tflite", tflite(mixed())) for n in range(count)]
    with viewing(STREAM, **caps()) as view:
        error = view.upload(("trace", "a.ctf", boot()), *models, status=400)["error"]
    assert error == "32.tflite: more than 32 models at once; open fewer"


def cores(count):
    return " ".join(f"--core c{n}" for n in range(count))


@pytest.mark.parametrize(
    ("within", "past", "message"),
    [
        (cores(16), cores(17), "16 cores"),
        ("--ring 1024", "--ring 1023", "from 1024 to 16777216"),
        ("--ring 16777216", "--ring 16777217", "from 1024 to 16777216"),
        ("--memory 1ms", "--memory 999us", "milliseconds up to 1h"),
        ("--cpu-load 3600s", "--cpu-load 3600001ms", "milliseconds up to 1h"),
        ("--uart a --baud 300", "--uart a --baud 299", "from 300 to 100000000"),
    ],
    ids=["cores", "least ring", "most ring", "least interval", "most interval", "baud"],
)
def test_config(tmp_path, within, past, message):
    assert message in refusal("config", tmp_path, *past.split())
    assert not list(tmp_path.iterdir())
    anemo("config", tmp_path, *within.split(), **caps())


@pytest.mark.parametrize(
    ("script", "message"), [("cat /dev/zero", "over 1000 bytes"), ("yes x", "20 answers in a row")]
)
def test_endless_answers(tmp_path, script, message):
    with piped(script) as endless:
        assert message in refusal("config", tmp_path, "--ask", stdin=endless)
    assert not list(tmp_path.iterdir())
