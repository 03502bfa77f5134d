"""The reader of perf.data, with no need of perf: a committed recording, and written ones."""

import random
import struct
import subprocess
from collections import Counter
from xml.etree import ElementTree

import pytest
import perf_support as perf
from perf_support import attribute, comm, folded, mmap, record, sample
from support import ANEMO, FIXTURES, anemo, named, report

RECORDING = FIXTURES / "x86-64.perf"
# What `perf script -G -F comm` printed for it.
THREADS = {"worker": 99, "workload": 99}


def written(tmp_path, *records):
    path = tmp_path / "perf.data"
    path.write_bytes(perf.PIPE_HEADER + b"".join(records))
    return path


def test_a_real_recording_by_name_and_through_a_pipe():
    result = report(RECORDING)
    assert {
        row["name"]: row["samples"] for row in result["profile"]["threads"] if row["samples"]
    } == THREADS
    assert named(result["profile"]["binaries"], "workload")["symbols"] == "missing"
    with RECORDING.open("rb") as stream:
        piped = anemo("report", "-", "--json", stdin=stream).stdout
    assert piped == anemo("report", RECORDING, "--json").stdout


def test_a_cut_recording_gives_what_it_holds(tmp_path):
    whole = RECORDING.read_bytes()
    never_closed = whole[:48] + bytes(8) + whole[56:]
    for content in whole, never_closed:
        (tmp_path / "cut").write_bytes(content[: len(whole) // 2])
        result = report(tmp_path / "cut")
        assert 0 < result["profile"]["samples"] < sum(THREADS.values())
        assert "cut short" in result["warnings"][0]
    (tmp_path / "cut").write_bytes(whole[:150])
    assert "header" in anemo("report", tmp_path / "cut", status=2).stderr


def test_reading_goes_on_after_damage(tmp_path):
    content = bytearray(RECORDING.read_bytes())
    middle = len(content) // 2
    content[middle : middle + 700] = b"\xa5" * 700
    (tmp_path / "damaged").write_bytes(content)
    result = report(tmp_path / "damaged")
    assert result["damaged_bytes"] > 0 and "damaged" in result["warnings"][0]
    assert result["profile"]["samples"] >= sum(THREADS.values()) - 12


def test_no_damage_crashes_it(tmp_path):
    chance = random.Random(7)
    for _ in range(60):
        content = bytearray(RECORDING.read_bytes())
        for _ in range(chance.choice([1, 10, 200])):
            content[chance.randrange(8, chance.choice([1500, len(content)]))] = chance.randrange(
                256
            )
        (tmp_path / "damaged").write_bytes(content)
        result = subprocess.run(
            [ANEMO, "report", tmp_path / "damaged"], capture_output=True, timeout=20
        )
        assert result.returncode in (0, 2) and b"Sanitizer" not in result.stderr, result.stderr


@pytest.mark.parametrize("size", [64, 96, 136, 400])
def test_attributes_of_any_age(tmp_path, size):
    path = written(tmp_path, attribute(0, size=size), comm(1, b"app"), sample(1, 5, 16))
    assert folded(path) == {("app", "[unknown]"): 1}


def test_unknown_and_lost_records_are_counted(tmp_path):
    lost = record(2, struct.pack("<QQ", 0, 17)) + record(13, struct.pack("<Q", 17))
    result = report(
        written(tmp_path, attribute(0), record(40, bytes(8)), record(200), lost, sample(1, 5, 16))
    )
    assert (result["lost_events"], result["damaged_bytes"]) == (17, 0)
    assert "2 records of unknown kinds" in result["warnings"][0]


def test_a_record_may_span_compressed_records_of_both_kinds(tmp_path):
    plain = b"".join(sample(1, time, 16) for time in range(1, 100))
    packed = subprocess.check_output(["zstd", "-c"], input=plain)
    first, second = packed[:50], packed[50:]
    newer = record(83, struct.pack("<Q", len(second)) + perf.padded(second))
    assert folded(written(tmp_path, attribute(0), record(81, first), newer)).total() == 99


def test_records_are_put_in_time_order(tmp_path):
    rounds = [sample(1, 300, 16), sample(1, 100, 16), record(68), sample(1, 200, 16), record(68)]
    path = written(tmp_path, attribute(0), *rounds)
    assert [folded(path, f"--to={to}ns").total() for to in (0, 100, 200)] == [1, 2, 3]


def test_a_mapping_splits_the_one_below_it(tmp_path):
    maps = [mmap(1, 0x1000, 0x3000, 0, "/old"), mmap(1, 0x2000, 0x1000, 0, "/new")]
    samples = [sample(1, ip, ip) for ip in (0x1000, 0x2000, 0x3000, 0x4000)]
    stacks = folded(written(tmp_path, attribute(0), comm(1, b"app"), *maps, *samples))
    assert stacks == {("app", "[old]"): 2, ("app", "[new]"): 1, ("app", "[unknown]"): 1}


def test_this_machines_files_never_stand_in(tmp_path):
    path = written(tmp_path, attribute(0), mmap(1, 4096, 1 << 20, 0, ANEMO), sample(1, 1, 65536))
    inside = tmp_path / "root" / ANEMO.relative_to("/")
    inside.parent.mkdir(parents=True)
    inside.symlink_to(ANEMO)
    for arguments, symbols in (
        ([], "missing"),
        (["--sysroot", tmp_path / "root"], "missing"),
        (["--sysroot=/"], "lines"),
    ):
        assert report(path, *arguments)["profile"]["binaries"][0]["symbols"] == symbols


KALLSYMS = "{:x} T _stext\r\n{:x} t schedule\r\n\r\nbf000000 t snd_write\t[snd_pcm]\r\n"


@pytest.mark.parametrize(("shift", "module"), [(0, "snd_write"), (0x100000, "[snd_pcm]")])
def test_kernel_and_module_names(tmp_path, shift, module):
    start = 0xC0000000
    path = written(
        tmp_path,
        attribute(0),
        mmap(-1, start, 1 << 24, start, "[kernel.kallsyms]_stext", perf.KERNEL),
        mmap(-1, 0xBF000000, 4096, 0, "/lib/modules/6.1/snd-pcm.ko.xz", perf.KERNEL),
        *(sample(0, 1, ip, mode=perf.KERNEL) for ip in (start + 0x110, 0xBF000010)),
    )
    assert folded(path) == {("swapper", "[kernel]"): 1, ("swapper", "[snd_pcm]"): 1}
    symbols = tmp_path / "symbols"
    symbols.write_text("\ufeff" + KALLSYMS.format(start + shift, start + shift + 0x100))
    assert folded(path, "--kallsyms", symbols) == {
        ("swapper", "schedule"): 1,
        ("swapper", module): 1,
    }
    assert ("another boot" in anemo("report", path, "--kallsyms", symbols).stderr) == bool(shift)
    symbols.write_text("")
    assert "cat /proc/kallsyms" in anemo("report", path, "--kallsyms", symbols, status=2).stderr


def svg_widths(path):
    picture = ElementTree.fromstring(anemo("convert", path, "--format=svg", "-o-").stdout)
    widths = Counter()
    for frame in picture.findall("{*}svg"):
        widths[frame.find("{*}text").text] += float(frame.get("width").rstrip("%"))
    return widths


def test_the_svg_keeps_names_as_text(tmp_path):
    names = [comm(1, b"<script>&]]>\x1b\xff"), comm(2, b"plain")]
    samples = [sample(pid, 1, 16) for pid in (1, 2, 2, 2)]
    widths = svg_widths(written(tmp_path, attribute(0), *names, *samples))
    assert widths == {"<script>&]]>\\x1b\\xff": 25, "plain": 75, "[unknown]": 100}


def test_the_svg_of_a_firmware_trace_agrees_with_its_folded_stacks():
    stacks = folded(FIXTURES / "stream-v1.ctf")
    widths = svg_widths(FIXTURES / "stream-v1.ctf")
    for name in {stack[0] for stack in stacks}:
        total = sum(n for stack, n in stacks.items() if stack[0] == name)
        assert widths[name] == pytest.approx(100 * total / stacks.total(), abs=0.01)
