"""The server of `anemo view`: who may ask, uploads, downloads, and following a live source."""

import json
import os
import re
import socket
import time

import pytest
import firmware
import sample_stream
from support import FIXTURES, anemo, report
from viewing import viewing

STREAM = FIXTURES / "stream-v1.ctf"
BOOT = sample_stream.boot()


@pytest.fixture(scope="module")
def view():
    with viewing(STREAM) as view:
        yield view


def status_of(view, route, **options):
    with view.send(route, **options) as response:
        return response.status


def test_the_page_is_built_in_and_kept_to_itself(view):
    for route, kind in [("", "html"), ("viewer.js", "javascript"), ("viewer.css", "css")]:
        with view.send(route) as response:
            assert response.status == 200 and response.read()
            assert response.headers["Content-Type"].startswith(f"text/{kind}")
            assert response.headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_strangers_are_refused(view):
    own = f"127.0.0.1:{view.address.port}"
    for route in ["/", "/api/summary", f"/{'0' * 32}/api/summary", view.address.path[:-2] + "/"]:
        assert status_of(view, route) == 403
    for host in ["example.invalid", "127.0.0.1.example.invalid", "localhost:1@example.invalid", ""]:
        assert status_of(view, "api/summary", Host=host) == 403
    for origin in ["http://example.invalid", "null", "http://127.0.0.1:1", f"https://{own}"]:
        assert status_of(view, "api/summary", Origin=origin) == 403
    assert status_of(view, "api/summary", Origin=f"http://{own}") == 200
    assert status_of(view, "api/summary", Host="localhost:9") == 200


def test_no_file_is_served_by_path(view):
    for route in ["../../LICENSE", "%2e%2e/LICENSE", "LICENSE", "./" + str(STREAM)]:
        assert status_of(view, route) == 404
    assert status_of(view, "api/open") == 405


def test_it_listens_on_loopback_only(view):
    with open("/proc/net/tcp") as table:
        rows = [line.split() for line in table]
    port = f":{view.address.port:04X}"
    assert [row[1] for row in rows if row[1].endswith(port) and row[3] == "0A"] == [
        f"0100007F{port}"
    ]


def test_each_run_has_its_own_token_and_a_taken_port_is_told(view):
    with viewing(STREAM) as other:
        assert other.address.path != view.address.path
    assert "--port" in anemo("view", STREAM, "--port", view.address.port, status=2).stderr


@pytest.mark.parametrize("ending", ["tef", "csv"])
def test_downloads_are_what_convert_writes(view, ending):
    with view.send(f"api/export.{ending}") as response:
        assert f'filename="stream-v1.{ending}"' in response.headers["Content-Disposition"]
        written = anemo("convert", STREAM, "-o", "-", "--format", ending).stdout
        assert response.read().decode().splitlines() == written.splitlines()


def test_a_bad_upload_leaves_the_open_trace(tmp_path):
    with viewing(STREAM, env=os.environ | {"TMPDIR": str(tmp_path)}) as view:
        for files, message in [
            ([("trace", "notes.txt", b"hello")], "notes.txt: not a trace"),
            ([("trace", "../../empty", b"")], ".._.._empty: it is empty"),
            ([("trace", "a.ctf", BOOT), ("elf", "a.elf", b"no")], "a.elf: "),
            ([("trace", "a.ctf", BOOT), ("trace", "b.ctf", BOOT)], "b.ctf: open one trace"),
            ([("trace", "a", BOOT), ("baseline", "a", b"no")], "the baseline a: not a trace"),
            ([("metadata", "metadata", b"x")], "there is no trace"),
        ]:
            assert view.upload(*files, status=400)["error"].startswith(message)
        assert status_of(view, "api/open", method="POST", body=b"no form") == 400
        assert view.ask("report") == report(STREAM)

        status = view.upload(("trace", "&b'é.ctf", BOOT))
        assert (status["name"], status["generation"]) == ("&b'é.ctf", 2)
        assert view.wait_for(lambda status: status["generation"] == 2) == status
        assert view.ask("report")["lost_events"] == 7
        assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("has_snaps", [False, True])
@pytest.mark.native
def test_a_browser_gets_the_token_from_a_private_page(tmp_path, has_snaps):
    for folder in "tmp", "home/snap" if has_snaps else "home":
        (tmp_path / folder).mkdir(parents=True)
    opener, opened = tmp_path / "xdg-open", tmp_path / "opened"
    opener.write_text(f'#!/bin/sh\necho "$@" > {opened}.new && mv {opened}.new {opened}\n')
    opener.chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    environment |= {"TMPDIR": f"{tmp_path}/tmp", "HOME": f"{tmp_path}/home"}
    with viewing(STREAM, usual=("--port", "0"), env=environment) as view:
        deadline = time.monotonic() + 30
        while not opened.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        assert view.address.path.strip("/") not in opened.read_text()
        page = tmp_path / opened.read_text().strip()
        assert page.parent.parent.name == ("home" if has_snaps else "tmp")
        assert f'content="0;url={view.address.geturl()}"' in page.read_text()
        assert page.stat().st_mode & 0o077 == page.parent.stat().st_mode & 0o077 == 0
    assert not page.parent.exists()


@pytest.mark.parametrize(
    "arguments, message",
    [
        ([], "one trace or more"),
        (["absent.ctf"], "absent.ctf"),
        ([STREAM, "--port", "many"], "--port"),
        ([STREAM, "--duration", "1s"], "for a live source"),
        (["-", "--elf", "absent.elf"], "absent.elf"),
        pytest.param(["--", "true"], "no data", marks=pytest.mark.native),
    ],
)
def test_wrong_usage_ends_at_once(arguments, message, tmp_path):
    result = anemo("view", "--no-open", "--port", 0, *arguments, status=2, cwd=tmp_path)
    assert message in result.stderr


def test_live_grows_survives_a_reset_and_is_saved(tmp_path):
    stream = STREAM.read_bytes()
    whole = tmp_path / "whole.ctf"
    whole.write_bytes(stream[700:] + stream)  # it joins in mid-packet
    folder = tmp_path / "saved"
    with viewing("-", "-o", f"{folder}/") as view:
        assert view.ask("status")["live"]["state"] == "waiting"
        assert view.ask("timeline", width=100)["threads"] == []
        view.process.stdin.write(stream[700:])
        early = view.wait_for(lambda status: status["end_ns"] > 0)
        assert early["live"]["state"] == "receiving"
        assert view.ask("totals")["spans"]
        assert status_of(view, "api/export.tef") == 200

        view.process.stdin.write(stream)
        view.process.stdin.close()
        last = view.wait_for(lambda status: status["live"]["state"] == "ended")
        assert last["generation"] == early["generation"] and last["live"]["error"] is None
        assert view.ask("report") == report(whole)
        assert view.ask("report")["boots"] == 2
    assert (
        b"".join(path.read_bytes() for path in sorted(folder.glob("*.ctf"))) == whole.read_bytes()
    )
    assert len(list(folder.glob("*.tef"))) == 2


def test_live_shows_a_boot_before_its_description_repeats(tmp_path):
    record, packet = sample_stream.record, sample_stream.packet
    description = [record(8, 0, "3Q2I", 0, 0, 0, 0, 0), sample_stream.name(0, 1, "first")]
    call = [record(16, 100, "B", 1), record(17, 900, "B", 1), record(16, 950, "B", 1)]
    with viewing("-", "-o", tmp_path / "live.ctf") as view:
        view.process.stdin.write(packet(description) + packet(call, sequence=1, before=2))
        view.wait_for(lambda status: status["events"] == 5)
        assert [row["wall_ns"] for row in view.ask("totals")["spans"]] == [800]
        assert view.ask("span", id=1)["status"] == "open"
        with view.send("api/export.tef") as response:
            (tmp_path / "so far.tef").write_bytes(response.read())
    (first,) = report(tmp_path / "so far.tef")["spans"]
    assert (first["count"], first["incomplete"]) == (1, 1)


def test_opening_a_file_does_not_stop_a_live_capture(tmp_path):
    saved = tmp_path / "live.ctf"
    target = socket.create_server(("127.0.0.1", 0))
    with target, viewing(f"tcp:127.0.0.1:{target.getsockname()[1]}", "-o", saved) as view:
        with target.accept()[0] as link:
            link.sendall(BOOT)
            view.wait_for(lambda status: status["events"] > 0)
            assert view.upload(("trace", "other.ctf", STREAM.read_bytes()))["live"] is None
            link.sendall(BOOT)
        assert any(b"has ended" in line for line in view.process.stderr)
        assert view.ask("report") == report(STREAM)
        assert view.upload(("trace", "a", BOOT), ("baseline", "a", BOOT))["left_live"]
        assert view.ask("summary")["baseline"] == "a"

        assert status_of(view, "api/live") == 405
        assert status_of(view, "api/live", method="POST") == 200
        status = view.wait_for(lambda status: status["live"] and status["live"]["state"] == "ended")
        assert (status["generation"], status["left_live"]) == (4, None)
        assert view.ask("report") == report(saved)
    assert saved.read_bytes() == BOOT * 2


def without_sites(figures):
    """A name that comes after its first use changes the numbering."""
    return re.sub(r'"site": \d+', "", json.dumps(figures))


def test_an_elf_can_be_added_to_the_open_trace_and_to_a_live_one(tmp_path):
    elf, saved = firmware.elf("demo"), firmware.record("demo", tmp_path)
    stream = saved.read_bytes()
    with viewing("-", "--elf", elf, "-o", tmp_path / "live.ctf", "--no-tef") as view:
        view.process.stdin.write(stream[: len(stream) // 2])
        view.wait_for(lambda status: status["revision"] > 0)
        assert view.ask("summary")["has_memory_map"]
        view.process.stdin.write(stream[len(stream) // 2 :])
        view.process.stdin.close()
        view.wait_for(lambda status: status["live"]["state"] == "ended")
        expected = report(saved, "--elf", elf)
        assert without_sites(view.ask("report")) == without_sites(expected)
    with viewing(saved) as view:
        assert not view.ask("summary")["has_memory_map"]
        view.upload(("elf", "demo.elf", elf.read_bytes()))
        assert view.ask("report") == expected


def test_a_model_is_uploaded_with_its_trace_and_joins_a_live_one(data, tmp_path):
    folder, model = data / "traces" / "zephelin-tflm-ctf", data / "models" / "magic-wand.tflite"
    (stream,) = (path for path in folder.iterdir() if path.name != "metadata")
    files = [("trace", stream), ("metadata", folder / "metadata"), ("model", model)]
    options = ["--metadata", folder / "metadata", "--model", model, "--no-tef"]
    with viewing("-", "-o", tmp_path / "live.ctf", *options) as view:
        view.process.stdin.write(stream.read_bytes())
        view.process.stdin.close()
        view.wait_for(lambda status: status["live"]["state"] == "ended")
        assert view.ask("report") == report(folder, "--model", model)
        view.upload(*((field, path.name, path.read_bytes()) for field, path in files))
        assert view.ask("models")["models"][0]["macs"] == 62016


def test_live_shows_a_burst_though_the_other_cpu_says_nothing(tmp_path):
    record = sample_stream.record
    two_cpus = record(7, 0, "IBBB", 1, 0, 0, 2)
    (burst,) = sample_stream.packets([two_cpus, record(16, 100, "B", 1), record(17, 900, "B", 1)])
    with viewing("-", "-o", tmp_path / "live.ctf") as view:
        view.process.stdin.write(burst)
        assert view.wait_for(lambda status: status["end_ns"] > 0)["live"]["state"] == "receiving"
        assert [row["wall_ns"] for row in view.ask("totals")["spans"]] == [800]
