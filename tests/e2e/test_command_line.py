"""Wrong usage and bad input end with one clear message and the right status."""

import json
import lzma
import os
import pty
import struct
import subprocess

import pytest
from support import ANEMO, FIXTURES, anemo, report
from timeline import Timeline


@pytest.fixture
def trace(tmp_path):
    line = Timeline()
    line.span(0, 1000, "scope", 1)
    line.name("scope", 1, "work")
    return line.save(tmp_path)


def refusal(*arguments, **options):
    result = anemo(*arguments, status=2, **options)
    assert result.stdout == ""
    (line,) = result.stderr.splitlines()
    return line


def test_help_and_version():
    assert "  report " in anemo("--help").stdout
    assert "--build-dir DIR" in anemo("report", "--help").stdout
    assert anemo("help", "report").stdout == anemo("report", "-h").stdout
    assert anemo("--version").stdout.startswith("anemo 0.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--colour"], "no option --colour"),
        (["-x"], "no option -x"),
        (["-elf", "zephyr.elf"], "-elf needs two dashes: --elf"),
        (["-all"], "-all needs two dashes: --all"),
        (["--thread", "-elf"], "no thread '-elf'"),
        (["--elf"], "--elf needs a value"),
        (["--json=yes"], "--json takes no value"),
        (["second"], "second: No such file"),
        (["--from", "5"], "'5' is not a time"),
        (["--to", "-1s"], "'-1s' is not a time"),
        (["--from", "2ms", "--to", "1ms"], "comes after"),
        (["--from", "1e30h"], "runs from 0.000000 s to 0.001000 s"),
        (["--boot", "0"], "the first is 1"),
        (["--boot", "2"], "only 1 boot"),
        (["--thread", "nobody"], "no thread 'nobody'; it has "),
        (["--metadata", "absent"], "absent: No such file"),
        (["--build-dir", "absent"], "absent: no such folder"),
        (["--elf", "absent"], "absent: No such file"),
        (["--elf", __file__], "not a linked ELF file"),
    ],
)
def test_wrong_usage(trace, arguments, message):
    assert message in refusal("report", trace, *arguments)


def test_wrong_command():
    assert "no command 'reprot'" in refusal("reprot")
    assert "anemo report FILE" in refusal("report")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        (b"\x89PNG\r\n" + bytes(range(256)) * 2000, "not a trace that anemo knows"),
        (b"\0\033[0m*** Booting ***\r\n" + b"Hello\r\n" * 9, "not a trace, but only text; if"),
        (b"\x7fELF\1\1\1" + bytes(45), "not a trace, but an ELF file"),
        ((FIXTURES / "runtimes/flow.tflite").read_bytes(), "not a trace, but a model"),
        (b"/* CTF 1.8 */\ntrace {};\n", "not a trace, but the description"),
        (lzma.compress(b"[]"), "not a trace, but an xz file"),
        (b"PK\3\4" + bytes(26), "not a trace, but a zip file"),
        ("Booting\r\n".encode("utf-16"), "not a trace, but UTF-16 text"),
    ],
    ids=["empty", "foreign", "console", "elf", "model", "tsdl", "xz", "zip", "utf-16"],
)
def test_file_that_is_no_trace(tmp_path, content, message):
    (tmp_path / "input").write_bytes(content)
    assert refusal("report", tmp_path / "input").startswith(f"anemo: {tmp_path}/input: {message}")


def test_a_port_is_not_read_as_a_file():
    ends = pty.openpty()
    assert "'anemo capture'" in refusal("report", os.ttyname(ends[1]))
    for end in ends:
        os.close(end)


def test_view_takes_an_absent_port_for_a_source(tmp_path):
    view = ["view", "--no-open", "--port", "0", "-o", tmp_path]
    assert "there is no such port" in refusal(*view, "/dev/ttyAbsent")
    waited = anemo(*view, tmp_path / "link", "--wait", "--duration", "100ms", status=2)
    assert "no data" in waited.stderr


def test_a_capture_that_cannot_be_read_is_not_offered(tmp_path):
    said = anemo("capture", "-", "-o", tmp_path, input="Hello World!\n").stderr
    assert "only text" in said and "Open it with" not in said


def test_unreadable_file(tmp_path):
    assert "absent: No such file" in refusal("report", tmp_path / "absent")
    (tmp_path / "loop").symlink_to("loop")
    assert "loop: Too many levels" in refusal("report", tmp_path / "loop")


@pytest.mark.skipif(os.geteuid() == 0, reason="root may read any file")
def test_file_without_permission(trace):
    trace.chmod(0)
    assert "Permission denied" in refusal("report", trace)


def test_folders(trace, tmp_path):
    (tmp_path / "notes.txt").write_text("not the trace")
    assert report(tmp_path) == report(trace)
    (tmp_path / "other.ctf").write_bytes(trace.read_bytes())
    assert "several files" in refusal("report", tmp_path)
    (tmp_path / "empty").mkdir()
    assert "holds no trace" in refusal("report", tmp_path / "empty")


TSDL = """/* CTF 1.8 */
typealias integer { size = 8; } := u8;
typealias integer { size = 32; } := u32;
trace { major = 1; minor = 8; byte_order = le; };
stream { event.header := struct { u32 timestamp; u8 id; }; };
event { name = thread_switched_in; id = 0x42; fields := struct { u32 thread_id; }; };
"""


@pytest.mark.parametrize(
    "place", ["metadata", "build/ctf_metadata", "zephyr/subsys/tracing/ctf/tsdl/metadata"]
)
def test_where_metadata_is_found(tmp_path, place):
    stream, build = tmp_path / "stream", tmp_path / "build"
    stream.write_bytes(b"".join(struct.pack("<IBI", 1000 * i, 0x42, 1 + i % 2) for i in range(50)))
    build.mkdir()
    (build / "CMakeCache.txt").write_text(f"# cache\nZEPHYR_BASE:PATH={tmp_path}/zephyr\n")
    assert "--metadata" in refusal("report", stream, "--build-dir", build)
    (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / place).write_text(TSDL)
    assert report(stream, "--build-dir", build)["events"] == 50


@pytest.mark.parametrize(
    ("zephyr", "built_in"),
    [("C:/Work/zephyr", "c:/Work/app/build"), ("/elsewhere/zephyr", "/elsewhere/app/build")],
)
def test_a_workspace_from_another_system(tmp_path, zephyr, built_in):
    stream, build = tmp_path / "stream", tmp_path / "app/build"
    stream.write_bytes(b"".join(struct.pack("<IBI", 1000 * i, 0x42, 1 + i % 2) for i in range(50)))
    metadata = tmp_path / "zephyr/subsys/tracing/ctf/tsdl/metadata"
    for folder in (build, metadata.parent):
        folder.mkdir(parents=True)
    metadata.write_text(TSDL, newline="\r\n")
    cache = f"ZEPHYR_BASE:PATH={zephyr}\nCMAKE_CACHEFILE_DIR:INTERNAL={built_in}\n"
    (build / "CMakeCache.txt").write_text(cache, newline="\r\n")
    assert report(stream, "--build-dir", build)["events"] == 50


def test_standard_input(trace):
    with trace.open("rb") as stream:
        assert json.loads(anemo("report", "-", "--json", stdin=stream).stdout) == report(trace)
    assert "standard input: it is empty" in refusal("report", "-", stdin=subprocess.DEVNULL)


def test_full_disk(trace):
    with open("/dev/full", "wb") as full:
        result = subprocess.run([ANEMO, "report", trace], stdout=full, stderr=subprocess.PIPE)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 2
    assert b"standard output: No space left" in line


def test_closed_pipe(trace):
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run([ANEMO, "report", trace], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("record ./app", "if './app' is a command to run, put -- before it"),
        ("record ls -l", "if 'ls' is a command to run, put -- before it"),
        ("record ls --all", "if 'ls' is a command to run, put -- before it"),
        ("capture qemu -M board", "if 'qemu' is a command to run, put -- before it"),
        ("record --system out.data", "put -o before it"),
        ("capture - out.ctf", "put -o before it"),
        ("convert in.ctf out.tef", "put -o before it"),
    ],
)
def test_a_missing_separator_or_output_option_is_named(words, hint, tmp_path):
    assert hint in anemo(*words.split(), status=2, cwd=tmp_path).stderr
