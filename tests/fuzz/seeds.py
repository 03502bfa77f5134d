"""seeds.py ANEMO FOLDER: writes each target's first inputs, from our fixtures and generators."""

import json
import re
import struct
import subprocess
import sys
from pathlib import Path

import sample_models
import tflite_writer
import zephyr_streams as streams

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/fixtures"
CONVERTED = ["stream-v1.ctf", "runtimes/tflm-flow.ctf", "zephyr/synchronization-4.0.ctf"]
SHORT = 6000  # a fuzzer tries more inputs when they are small
RARER_TSDL = """
clock { name = main; freq = 1000; };
event { name = rare; id = 0x40; fields := struct {
    enum : u8 { a, b = 1 ... 3 } tag; variant <tag> { u8 a; string b; } choice;
    u8 count; u16 items[count]; floating_point { exp_dig = 8; mant_dig = 24; } real;
} align(8); };
"""
PLAIN_TEF = [
    {"ph": phase, "name": "work", "pid": 1, "tid": 2, "ts": time, "dur": 1.5, "args": {"n": 3}}
    for time, phase in enumerate("MBXiCEbe")
]


def fixtures(pattern, size=SHORT):
    return [path.read_bytes()[:size] for path in sorted(FIXTURES.glob(pattern))]


def short_tsdl(layout):
    return (re.sub(r"event { name = other_.*\n?", "", streams.tsdl(layout)) + RARER_TSDL).encode()


def arm_index():
    """An inline entry, one that cannot unwind, a long table, and one with a personality."""
    words = []
    for number, content in enumerate([0x80A8B0B0, 1, 12, 12]):
        function = number * 0x100 - (0x1000 + number * 8)
        words += [function & 0x7FFFFFFF, content]
    return struct.pack("<13I", *words, 0x8101B108, 0x8400B0B0, 0x100, 0x01B201C9, 0x81A9B0B0)


def tef(anemo, capture):
    command = [anemo, "convert", FIXTURES / capture, "--format", "tef", "-o", "-"]
    return subprocess.run(command, capture_output=True, check=True).stdout


def seeds(anemo):
    events = streams.workload(2, zephelin=True)
    known = [event for event in events if event[1].startswith(("zpl_", "thread_sw", "isr_"))]
    described = [
        short_tsdl(layout) + b"\0" + b"".join(streams.encode(events, layout))
        for layout in streams.HEADERS
    ]
    foreign = [b"".join(streams.encode(known)), b"".join(streams.encode_2026(known))]
    captures = fixtures("**/*.ctf", 3000)
    models = [sample_models.mixed(), sample_models.unusual()]
    graphs = [sample_models.tvm_graph(), sample_models.tvm_metadata()]
    manual = (ROOT / "docs/compare.md").read_bytes()
    return {
        "budget": re.findall(rb"```ini\n(.*?)```", manual, re.DOTALL),
        "ctf": foreign,
        "exidx": [arm_index()],
        "gdb": [b"PacketSize=1000\nS05\n01020304\nO41\n0*~0*~00\n00\nOK\nOK\nT05watch:2000;\n"],
        "packets": captures,
        "perf": fixtures("*.perf", None),
        "tef": [tef(anemo, capture) for capture in CONVERTED] + [json.dumps(PLAIN_TEF).encode()],
        "text": fixtures("stream-v1.txt") + fixtures("zephelin-compat/*.txt"),
        "tflite": fixtures("**/*.tflite") + [tflite_writer.tflite(each) for each in models],
        "tsdl": described,
        "tvm": [json.dumps(each).encode() for each in graphs],
        "zephelin_text": fixtures("zephelin-text.txt") + fixtures("zephelin-compat/*.txt"),
    }


def main(anemo, folder):
    for target, inputs in seeds(anemo).items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(inputs):
            (folder / target / f"seed-{number}").write_bytes(content)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
