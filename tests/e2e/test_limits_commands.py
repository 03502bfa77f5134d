"""The rows of docs/limits.md on capture, comparing, the viewer's server and anemo config."""

import base64
import json
import os
import random
import re
import socket
import struct
import subprocess
from contextlib import ExitStack
from threading import Thread

import pytest
import perf_support as perf
from bulk import MIB, piped, saved, slices, stream
from sample_models import mixed
from sample_stream import MODEL, OPERATOR, boot, packet, record
from support import FIXTURES, anemo, caps, refusal
from tflite_writer import tflite
from viewing import viewing

STREAM = FIXTURES / "stream-v1.ctf"


RECORDER, RINGS, PACKETS, NAMES = 0x1000, 0x2000, 0x4000, 0x10000000


def descriptor(packets):
    """Two CPUs with packets of 4 KiB. The list of names starts at the recorder's byte 128."""
    layout = struct.pack("<4B2H6B10x", 1, 8, 2, 0, 4096, packets, 0, 128, 0, 0, 64, 8)
    return layout + struct.pack("<8Q", RECORDER, RINGS, PACKETS, 0x3000, 0x3004, 0, 0, 0)


def firmware(folder, packets, *flags):
    values = str(list(descriptor(packets)))[1:-1]
    text = f"const char anemo_descriptor[] = {{{values}}}; void _start() {{}}"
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


def memory_with_endless_names(address, size):
    """Each name is its link, a pointer to its text, its key and kind, and then the text."""
    if address == RECORDER + 128:
        return struct.pack("<Q", NAMES)
    only = packet([record(16, 0, "B", 1)])
    if address == RINGS:
        return struct.pack("<2Q48x", 0, PACKETS + len(only))
    if PACKETS <= address < PACKETS + len(only):
        return only[address - PACKETS :][:size]
    if address < NAMES:
        return descriptor(1)[:size] if address >= 0x400000 else bytes(size)
    start = address & ~63
    name = struct.pack("<2QIB11x32s", start + 64, start + 32, start >> 6, 0, b"a name")
    return name[address - start :][:size]


def serve_gdb(server):
    link, _ = server.accept()
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with link:
        while received := link.recv(4096):
            for request in re.findall(rb"\$([^#]*)#", received.replace(b"\3", b"$?#")):
                reply = {b"?": b"S05", b"qSupported": b"PacketSize=1000"}.get(request, b"")
                if request.startswith(b"m"):
                    address, size = (int(word, 16) for word in request[1:].split(b","))
                    reply = memory_with_endless_names(address, size).hex().encode()
                link.sendall(b"+" if request == b"c" else b"+$%s#%02x" % (reply, sum(reply) % 256))


@pytest.mark.heavy
def test_an_endless_list_of_names(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        Thread(target=serve_gdb, args=[server], daemon=True).start()
        source = f"gdb:127.0.0.1:{server.getsockname()[1]}"
        options = ("--elf", firmware(tmp_path, 1, "-static"), "--once", "--no-tef")
        anemo("capture", source, *options, "-o", tmp_path, **caps(seconds=60))
    (path,) = tmp_path.glob("*.ctf")
    assert len(set(re.findall(rb"(?s)....\0a name", path.read_bytes()))) == 262_144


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


@pytest.mark.parametrize("order", [(1, 2, 3), (3, 2, 1), (1, 3, 2)])
def test_models_are_paired_in_any_order(tmp_path, order):
    def run(name, models, operators):
        records = [(10, "IB", op, OPERATOR, f"OP{op}") for op in operators]
        for model in models:
            records.append((10, "IB", model, MODEL, f"m{model}"))
            for index, op in enumerate(operators):
                records += [(51, "4H", model, 0, index, op), (53,)]
        return saved(tmp_path, stream(records), name)

    traces = run("old", (1, 2, 3), [1]), run("new", order, [2, 1])
    changes = json.loads(anemo("diff", *traces, "--json").stdout)["changes"]
    assert [row["name"] for row in changes if row["kind"] == "layer"] == ["OP2_0_0"] * 3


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


def test_cells_of_memory(tmp_path):
    heaps = [(56, "5IB", n << 10, 100, 7, 0, 0, 1) for n in range(257)]
    with viewing(saved(tmp_path, stream(heaps)), **caps()) as view:
        answer = view.ask("memory", width=16_384)
    assert (len(answer["time"]), answer["used"][-1]) == (8192 + 1, 257 * 7)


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


@pytest.mark.heavy
def test_a_target_that_never_answers():
    ours, theirs = os.openpty()
    message = refusal("control", os.ttyname(theirs), "--tier", "full")
    os.close(ours)
    os.close(theirs)
    assert "does not answer" in message


@pytest.mark.heavy
def test_the_size_of_a_report(tmp_path):
    noise = random.Random(0).randbytes
    with (tmp_path / "noisy.tef").open("w") as tef:
        tef.write("[")
        for time in range(2100):
            args = {"text": base64.b64encode(noise(100_000)).decode()}
            tef.write(json.dumps({"name": "n", "ph": "i", "ts": time, "args": args}) + ",\n")
    arguments = ("convert", tmp_path / "noisy.tef", "-o", tmp_path / "report.html")
    assert "256 MiB" in refusal(*arguments, **caps(2048, 60))
    assert not (tmp_path / "report.html").exists()
