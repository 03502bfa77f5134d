"""Stacks from other processors: real recordings, and code that samples itself under QEMU."""

import re
import struct
import subprocess
import tarfile

import pytest
import perf_support as perf
from perf_support import SOURCES, contradictions, folded, holding
from support import anemo, named, report

BOARD_CALLS = {
    "thread_alpha": {"a1"},
    "a1": {"a2", "lib_entry"},
    "lib_entry": {"lib_leaf"},
    "thread_beta": {"recurse", "lib_callback"},
    "recurse": {"recurse", "spin"},
    "lib_callback": {"with_vla"},
    "main": {"do_sort", "do_sys", "big_frame", "pthread_create", "pthread_join"},
} | {caller: {"spin"} for caller in ("a2", "with_vla", "big_frame")}


def unpack(data, name, folder):
    with tarfile.open(data / "perf" / f"{name}.tar.xz") as archive:
        archive.extractall(folder)
    return folder / name


@pytest.mark.parametrize(
    ("board", "name", "samples", "rooted", "in_a2"),
    [
        ("arm64", "perf.data", 928, 827, 127),
        ("arm64", "perf-pac.data", 367, 310, None),
        ("armhf", "perf.data", 898, 774, 60),
    ],
)
def test_real_boards(data, tmp_path, board, name, samples, rooted, in_a2):
    board = unpack(data, board, tmp_path)
    stacks = folded(board / name, "--sysroot", board / "sysroot", "--kallsyms", board / "kallsyms")
    assert stacks.total() == samples
    whole = samples - holding(stacks, "[cut]") - holding(stacks, "[broken]")
    assert whole >= 0.95 * samples or board.name == "armhf"
    assert sum(holding(stacks, root) for root in ("main", "thread_alpha", "thread_beta")) >= rooted
    assert in_a2 in (None, holding(stacks, "thread_alpha", "a1", "a2", "spin"))
    assert contradictions(stacks, BOARD_CALLS, ()) == []
    assert holding(stacks, "ksys_read", "vfs_read") > 50
    assert all(stack[1] == "[cut]" for stack in stacks if "big_frame" in stack and "spin" in stack)


def test_the_wrong_files_are_not_used(data, tmp_path):
    board = unpack(data, "arm64", tmp_path)
    root = board / "sysroot"
    (root / "opt/pac/work").replace(root / "opt/app/work")
    (board / "kallsyms").write_text(re.sub(r"(?m)^\w+", "0" * 16, (board / "kallsyms").read_text()))
    result = report(board / "perf.data", "--sysroot", root)
    assert named(result["profile"]["binaries"], "work")["symbols"] == "wrong_build"
    assert not {"spin", "vfs_read"} & {row["name"] for row in result["profile"]["functions"]}
    assert "build ID" in " ".join(result["warnings"])
    assert "kptr_restrict" in " ".join(result["warnings"])
    assert "--sysroot" in anemo("report", board / "perf.data").stderr


def recording_of(program, raw, word, registers, pc):
    """Each executable segment is mapped from the start of its page, as the kernel does."""
    records = [perf.attribute(perf.REGS_USER | perf.STACK_USER, 2**registers - 1)]
    records.append(perf.comm(7, b"sampler"))
    segments = subprocess.check_output(["readelf", "-lW", program], text=True)
    for found in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R E", segments):
        offset, address, size = (int(number, 16) for number in found)
        lead = address % 4096
        records.append(perf.mmap(7, address - lead, size + lead, offset - lead, f"/{program.name}"))
    head = struct.Struct(f"<{2 + registers}{'I' if word == 4 else 'Q'}")
    records.append(perf.mmap(7, head.unpack_from(raw)[0] - 8, 64, 0, "[vdso]"))
    at = 0
    while at < len(raw):
        _, size, *values = head.unpack_from(raw, at)
        stack = perf.padded(raw[at + head.size : at + head.size + size])
        state = struct.pack(f"<{registers + 2}Q", word // 4, *values, len(stack))
        records.append(perf.sample(7, at + 1, values[pc], state + stack + struct.pack("<Q", size)))
        at += head.size + size
    return perf.PIPE_HEADER + b"".join(records)


TABLES = "-fasynchronous-unwind-tables"
NO_TABLES = "-fno-unwind-tables -fno-asynchronous-unwind-tables"
ARM = ("armv7a-linux-gnueabihf", "qemu-arm", 4, 16, 15)
ARM64 = ("aarch64-linux-gnu", "qemu-aarch64", 8, 33, 32)
RISCV = ("riscv64-linux-gnu", "qemu-riscv64", 8, 32, 0)
BUILDS = {
    "arm-exidx": (ARM, f"-marm {TABLES}", 0.97),
    "thumb-exidx": (ARM, f"-mthumb {TABLES}", 0.97),
    "thumb-no-tables": (ARM, f"-mthumb {NO_TABLES}", 0.6),
    "arm64-signed": (ARM64, f"-mbranch-protection=pac-ret {TABLES}", 0.9),
    "riscv64": (RISCV, f"-mno-relax {TABLES}", 0.9),
    "riscv64-debug-frame": (RISCV, f"-mno-relax -g {NO_TABLES}", 0.9),
}


def sample_itself(program, build):
    """Builds the program, runs it, and gives its recording."""
    (target, qemu, *layout), flags, _ = BUILDS[build]
    stubs = program.with_name("stubs.c")
    stubs.write_text("void __aeabi_unwind_cpp_pr0() {} void __aeabi_unwind_cpp_pr1() {}")
    options = f"--target={target} -O1 -fomit-frame-pointer -ffreestanding -nostdlib -static {flags}"
    sources = [SOURCES / "self_sampler.c", SOURCES / "tree.c", stubs]
    subprocess.run(["clang", *options.split(), "-fuse-ld=lld", "-o", program, *sources], check=True)
    # In single steps, a signal can come between any two instructions. Clang 14's DWARF tables
    # are wrong inside prologues and epilogues, so those builds are sampled between blocks.
    steps = ["-singlestep"] if target == ARM[0] else []
    raw = subprocess.check_output([qemu, *steps, program], timeout=60)
    return recording_of(program, raw, *layout)


@pytest.mark.parametrize("build", BUILDS)
def test_code_that_samples_itself(tmp_path, build):
    (target, *_), _, least_whole = BUILDS[build]
    path = tmp_path / "perf.data"
    path.write_bytes(sample_itself(tmp_path / "sampler", build))
    stacks = folded(path, "--sysroot", tmp_path)
    assert contradictions(stacks) == []
    whole = sum(n for stack, n in stacks.items() if stack[1:3] == ("_start", "main"))
    assert whole >= least_whole * (stacks.total() - holding(stacks, "big_frame"))
    assert holding(stacks, "main", "run_tree", "tiny") > 0
    assert all("big_frame" in stack for stack in stacks if stack[1] == "[cut]")
    if target != ARM[0]:
        assert holding(stacks, "main", "[vdso]", "on_signal", "run_tree") > stacks.total() / 10
