#!/usr/bin/env python3
"""Reads Zephelin-format traces of 1 and 10 million events, against babeltrace2 in the same run."""

import os
import random
import struct
import subprocess
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ANEMO_BUILD", ROOT / "build")).resolve()
ANEMO = BUILD / "anemo"
REPEATS = 3

THREAD = "u32 thread_id; char name[20];"
SCOPE = "u16 scope_name_len; char scope_name[scope_name_len]; u32 cycles; u32 thread_id;"
LAYER = (
    "u32 thread_id; u16 subgraph_idx; u16 op_idx; u16 tag_len; char tag[tag_len];"
    "u32 arena_used_bytes; u32 arena_tail_usage;"
)
MEMORY = "u8 memory_region; u32 memory_addr; u32 used; u32 unused; u32 for_thread_id;"
EVENTS = {
    "thread_switched_out": (0x10, THREAD),
    "thread_switched_in": (0x11, THREAD),
    "isr_enter": (0x1B, ""),
    "isr_exit": (0x1C, ""),
    "idle": (0x1E, ""),
    "semaphore_give_enter": (0x22, "u32 id;"),
    "semaphore_give_exit": (0x23, "u32 id;"),
    "k_sleep_enter": (0x7F, "u32 timeout;"),
    "k_sleep_exit": (0x80, "u32 timeout; u32 ret;"),
    "zpl_tflm_enter": (0xA0, LAYER),
    "zpl_tflm_exit": (0xA1, LAYER),
    "zpl_cpu_load_event": (0xC0, "u16 cpu_load;"),
    "zpl_inference_enter": (0xD0, "u32 thread_id;"),
    "zpl_inference_exit": (0xD1, "u32 thread_id;"),
    "thread_sched_ready": (0xEA, THREAD),
    "zpl_memory": (0xEE, MEMORY),
    "zpl_scope_enter": (0xEF, SCOPE),
    "zpl_scope_exit": (0xF0, SCOPE),
}
THREADS = {"main": 0x20000400, "sampler": 0x20000500, "idle": 0x20000600}
OPERATORS = ["CONV_2D", "MAX_POOL_2D"] * 2 + ["RESHAPE"] + ["FULLY_CONNECTED"] * 2 + ["SOFTMAX"]

Event = tuple[str, bytes]


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int


def tsdl() -> str:
    lines = ["/* CTF 1.8 */"]
    lines += [f"typealias integer {{ size = {bits}; }} := u{bits};" for bits in (8, 16, 32)]
    lines += [
        "typealias integer { size = 8; encoding = ASCII; } := char;",
        "trace { major = 1; minor = 8; byte_order = le; };",
        "stream { event.header := struct { u32 timestamp; u8 id; }; };",
    ]
    for name, (number, fields) in EVENTS.items():
        lines.append(f"event {{ name = {name}; id = {number}; fields := struct {{ {fields} }}; }};")
    return "\n".join(lines)


def thread(name: str) -> bytes:
    return struct.pack("<I20s", THREADS[name], name.encode())


def switch(old: str, new: str) -> list[Event]:
    return [("thread_switched_out", thread(old)), ("thread_switched_in", thread(new))]


def around(name: str, payload: bytes, inner: list[Event]) -> list[Event]:
    return [(f"{name}_enter", payload), *inner, (f"{name}_exit", payload)]


def scope(name: str, inner: list[Event]) -> list[Event]:
    payload = struct.pack("<H31sII", 31, name.encode(), 0, THREADS["main"])
    return around("zpl_scope", payload, inner)


def sampling() -> list[Event]:
    wake = around(
        "semaphore_give", bytes([0, 7, 0, 32]), [("thread_sched_ready", thread("sampler"))]
    )
    stacks = [
        ("zpl_memory", struct.pack("<BIIII", 0, address << 1, 300, 724, address))
        for address in THREADS.values()
    ]
    return [
        *around("isr", b"", wake),
        *switch("main", "sampler"),
        *stacks,
        ("zpl_cpu_load_event", struct.pack("<H", 725)),
        *switch("sampler", "main"),
    ]


def one_round() -> list[Event]:
    """An inference under ticks and a sampling thread, and then a sleep."""
    layers: list[Event] = []
    for index, name in enumerate(OPERATORS):
        payload = struct.pack("<IHHH20sII", THREADS["main"], 0, index, 20, name.encode(), 15248, 88)
        inner = around("isr", b"", []) * 2 + sampling() if name == "CONV_2D" else []
        layers += around("zpl_tflm", payload, inner)
    inference = around("zpl_inference", struct.pack("<I", THREADS["main"]), layers)
    return [
        *scope("preprocess", []),
        *scope("classify", inference + scope("postprocess", [])),
        ("k_sleep_enter", struct.pack("<I", 300)),
        *switch("main", "idle"),
        ("idle", b""),
        *around("isr", b"", [("thread_sched_ready", thread("main"))]),
        *switch("idle", "main"),
        ("k_sleep_exit", struct.pack("<II", 300, 0)),
    ]


def generate(count: int) -> Path:
    folder = BUILD / "bench" / f"zephelin-{count}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "metadata").write_text(tsdl())
    tails = [bytes([EVENTS[name][0]]) + payload for name, payload in one_round()]
    chance = random.Random(0).getrandbits
    time = 0
    with (folder / "channel0_0").open("wb") as stream:
        for done in range(0, count, len(tails)):
            parts = []
            for tail in tails[: count - done]:
                time = (time + 8000 + chance(18)) & 0xFFFFFFFF
                parts += [time.to_bytes(4, "little"), tail]
            stream.write(b"".join(parts))
    return folder


def run(*command: str | Path) -> Usage:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{command[0]} {command[1]} failed")
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def best(*command: str | Path) -> Usage:
    return min(run(*command) for _ in range(REPEATS))


def main() -> None:
    small, large = generate(1_000_000), generate(10_000_000)
    output = BUILD / "bench" / "zephelin.tef"
    report, report_large = best(ANEMO, "report", small), best(ANEMO, "report", large)
    dummy = best("babeltrace2", "-o", "dummy", small)
    print(f"report_to_babeltrace_dummy {report.seconds / dummy.seconds:.3f}")
    print(f"report_10m_to_1m {report_large.seconds / report.seconds:.1f}")
    print(f"peak_bytes_per_event {report_large.peak_bytes / 10_000_000:.1f}")
    converts = []
    for _ in range(REPEATS):
        output.unlink(missing_ok=True)
        converts.append(run(ANEMO, "convert", small, "-o", output))
    text = best("babeltrace2", small, "-w", output)
    print(f"convert_to_babeltrace_text {min(converts).seconds / text.seconds:.3f}")
    output.unlink()
    (large / "channel0_0").unlink()


if __name__ == "__main__":
    main()
