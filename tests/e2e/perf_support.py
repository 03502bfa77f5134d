"""The known call tree of tests/linux, and ways to make and read recordings of it."""

import json
import os
import shutil
import struct
import subprocess
from collections import Counter
from functools import cache
from itertools import pairwise

import pytest
from support import ROOT, anemo

SOURCES = ROOT / "tests" / "linux"
CALLS = {
    "main": {"run_tree", "thread_seconds"},
    "worker": {"run_tree", "thread_seconds"},
    "on_signal": {"run_tree"},
    "run_tree": {"outer", "recurse", "with_array", "big_frame", "tiny"},
    "outer": {"middle"},
    "recurse": {"recurse", "spin"},
    "spin": {"step"},
    "step": set(),
} | {caller: {"spin"} for caller in ("middle", "with_array", "big_frame", "tiny")}


def folded(path, *arguments):
    """Sample counts by (thread, root, ..., leaf)."""
    text = anemo("convert", path, "--format", "folded", "-o", "-", *arguments).stdout
    stacks = Counter()
    for line in text.splitlines():
        frames, count = line.rsplit(" ", 1)
        stacks[tuple(frames.split(";"))] += int(count)
    return stacks


def holding(stacks, *path):
    wanted = ";".join(("", *path, ""))
    return sum(n for stack, n in stacks.items() if wanted in ";".join(("", *stack[1:], "")))


def contradictions(stacks, calls=CALLS, entries=("main", "worker", "on_signal")):
    """The stacks in which a function of the program has a caller that never calls it."""
    callees = set().union(*calls.values()) - set(entries)
    return [
        stack
        for stack in stacks
        for caller, callee in pairwise(stack[1:])
        if callee in callees
        and caller not in ("[cut]", "[broken]")
        and callee not in calls.get(caller, ())
    ]


def build_workload(path, *flags):
    sources = [SOURCES / "workload.c", SOURCES / "tree.c"]
    subprocess.run(["gcc", "-O1", "-g", "-o", path, *sources, *flags], check=True)
    return path


@cache
def perf_refusal():
    if not shutil.which("perf"):
        return "perf is not installed"
    command = [
        "perf",
        "record",
        "-N",
        "-e",
        "cpu-clock",
        "--call-graph",
        "dwarf",
        "-o",
        "-",
        "--",
        "true",
    ]
    trial = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    return trial.returncode and f"perf cannot record here: {trial.stderr[:200]}"


def need_perf():
    if perf_refusal():
        pytest.skip(perf_refusal())


def perf_record(path, options, *command, pipe=False):
    need_perf()
    words = ["perf", "record", "-qN", "--no-bpf-event", *options.split()]
    words += ["-m", "8M"] if os.geteuid() == 0 else []
    with open(path if pipe else "/dev/null", "wb") as output:
        subprocess.run([*words, "-o", "-" if pipe else path, *command], stdout=output, check=True)
    return path


def rows(path, *arguments):
    """The trace's tables, from the TEF that carries them."""
    tables = {}
    for event in json.loads(anemo("convert", path, "--format=tef", "-o-", *arguments).stdout):
        for key, row in event.items():
            if key.startswith("anemo_"):
                tables.setdefault(key[6:], []).append(row | {"track": event["tid"] - 1})
    return tables


# A writer of recordings, for what no perf here can make.

IP, TID, TIME, CALLCHAIN, PERIOD, REGS_USER, STACK_USER = 1, 2, 4, 32, 256, 4096, 8192
PIPE_HEADER = b"PERFILE2" + struct.pack("<Q", 16)
USER, KERNEL = 2, 1


def padded(data):
    return data + bytes(-len(data) % 8)


def record(kind, body=b"", misc=0):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def attribute(fields, registers=0, size=128):
    """A cpu-clock whose other records have no time."""
    known = struct.pack(
        "<IIQQQ48xQ", 1, size, 0, 1000, IP | TID | TIME | PERIOD | fields, registers
    )
    return record(64, known.ljust(size, b"\0")[:size])


def comm(pid, name):
    return record(3, struct.pack("<II", pid, pid) + padded(name + b"\0"))


def mmap(pid, start, size, offset, path, mode=USER):
    fields = struct.pack("<iiQQQ", pid, pid, start, size, offset)
    return record(1, fields + padded(str(path).encode() + b"\0"), mode)


def sample(pid, time, ip, rest=b"", mode=USER):
    return record(9, struct.pack("<QIIQQ", ip, pid, pid, time, 1000) + rest, mode)
