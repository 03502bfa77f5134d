"""How the analysis of jobs and flows grows with a trace in which every event is part of one."""

import json
import struct
import subprocess
import tempfile
import zlib
from pathlib import Path

from bench_zephelin import ANEMO, best

IDLE, FEATURES, MODEL, HOG = 1, 2, 3, 4
PREEMPTED, BLOCKED = 1, 2
PERIOD_US, ROUNDS_IN_PACKET, DEADLINE_US = 1000, 20, 700

Record = tuple[int, int, bytes]


def switch(time: int, thread: int, reason: int) -> Record:
    return time, 34, struct.pack("<IB", thread, reason)


def round_of(number: int) -> list[Record]:
    """An interrupt begins a flow, which two threads carry on. A third makes every tenth late."""
    at = number * PERIOD_US
    flow = struct.pack("<IH", number, 1)
    records = [
        (at, 32, struct.pack("<h", 5)),
        (at, 183, struct.pack("<IH", DEADLINE_US, 1)),
        (at, 180, flow),
        (at + 2, 35, struct.pack("<I", FEATURES)),
        (at + 5, 33, b""),
        switch(at + 5, FEATURES, PREEMPTED),
        (at + 200, 35, struct.pack("<I", MODEL)),
        switch(at + 205, MODEL, BLOCKED),
    ]
    if number % 10 == 9:
        records += [switch(at + 300, HOG, PREEMPTED), switch(at + 600, MODEL, BLOCKED)]
        at += 300
    return [*records, (at + 600, 182, flow), switch(at + 605, IDLE, BLOCKED)]


def write_trace(path: Path, events: int) -> int:
    """Gives the number of rounds."""
    before = rounds = 0
    with path.open("wb") as file:
        while before < events:
            records = [each for n in range(ROUNDS_IN_PACKET) for each in round_of(rounds + n)]
            body = b"".join(
                struct.pack("<I", kind | (time & 0xFFFFFF) << 8) + fields
                for time, kind, fields in records
            )
            sequence = rounds // ROUNDS_IN_PACKET & 0xFFFF
            head = struct.pack("<IBBHQ", 0xC1FC1FC1, 2, 0, 8 * (40 + len(body)), records[0][0])
            head += struct.pack("<IHBBIII", 10**6, sequence, 0, 0, before, 0, IDLE)
            file.write(head + struct.pack("<I", zlib.crc32(head + body)) + body)
            before += len(records)
            rounds += ROUNDS_IN_PACKET
    return rounds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.ctf"), Path(folder, "large.ctf")
        write_trace(small, 1_000_000)
        rounds = write_trace(large, 10_000_000)
        text = subprocess.run([ANEMO, "report", large, "--json"], capture_output=True, check=True)
        if json.loads(text.stdout)["flows"][0]["misses"] != rounds // 10:
            raise SystemExit("the report does not count the late rounds")
        one, ten = best(ANEMO, "report", small), best(ANEMO, "report", large)
    print(f"rounds_10m_to_1m {ten.seconds / one.seconds:.1f}")
    print(f"rounds_peak_bytes_per_event {ten.peak_bytes / 10_000_000:.1f}")


if __name__ == "__main__":
    main()
