#!/usr/bin/env python3
"""Captures over loopback TCP from a sender paced at 40 MB/s, as high-speed USB would be."""

import os
import re
import socket
import struct
import subprocess
import tempfile
import time
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ANEMO = Path(os.environ.get("ANEMO_BUILD", ROOT / "build")).resolve() / "anemo"
RATE = 40_000_000
SECONDS = 5
PIECES_A_SECOND = 100
SCOPE_BEGIN, SCOPE_END = 16, 17
RECORDS = 94  # of five bytes, the densest usual kind, fill a packet of 512


def generate() -> tuple[bytes, int]:
    body = b"".join(
        struct.pack("<IB", (SCOPE_END if i % 2 else SCOPE_BEGIN) | i << 8, 1)
        for i in range(RECORDS)
    )
    packets = []
    for n in range(RATE * SECONDS // (40 + len(body))):
        place = (0xC1FC1FC1, 1, 0, (40 + len(body)) * 8, n << 24, 10**9, n & 0xFFFF)
        header = struct.pack("<IBBHQIHBBIII", *place, 0, 0, n * RECORDS, 0, 0)
        packets.append(header + struct.pack("<I", zlib.crc32(header + body)) + body)
    return b"".join(packets), len(packets) * RECORDS


def peak_kib(process: int) -> int:
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(r"VmHWM:\s+(\d+)", status)[0])


def send(peer: socket.socket, stream: bytes, process: int) -> tuple[float, int, int]:
    """Returns the rate reached, and the capture's peak memory after a tenth and at the end."""
    step = RATE // PIECES_A_SECOND
    start = time.monotonic()
    early = 0
    for at in range(0, len(stream), step):
        time.sleep(max(0, start + at / RATE - time.monotonic()))
        peer.sendall(stream[at : at + step])
        if not early and at >= len(stream) // 10:
            early = peak_kib(process)
    return len(stream) / (time.monotonic() - start), early, peak_kib(process)


def main() -> None:
    stream, events = generate()
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(30)
        command = [str(ANEMO), "capture", f"tcp:127.0.0.1:{server.getsockname()[1]}", "-o", folder]
        with subprocess.Popen([*command, "--no-tef"], stderr=subprocess.PIPE, text=True) as process:
            with server.accept()[0] as peer:
                rate, early, late = send(peer, stream, process.pid)
            usage = os.wait4(process.pid, 0)[2]
            summary = process.communicate()[1]
        (path,) = Path(folder).iterdir()
        if path.read_bytes() != stream or f"{events:,} events, 0 lost" not in summary:
            raise SystemExit(f"the capture is not what was sent: {summary}")
        print(f"capture_bytes_lost {len(stream) - path.stat().st_size}")
    print(f"capture_paced_mb_per_second {rate / 1e6:.1f}")
    print(f"capture_mb_per_cpu_second {len(stream) / 1e6 / (usage.ru_utime + usage.ru_stime):.0f}")
    print(f"capture_peak_kib {late}")
    print(f"capture_memory_end_to_tenth {late / early:.2f}")


if __name__ == "__main__":
    main()
