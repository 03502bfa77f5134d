#!/usr/bin/env python3
"""The server's CPU time for a pan or a zoom, at 10 million events against 100,000.

With a number as its argument, it only writes a trace of that many events and prints its path.
"""

import http.client
import json
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

from bench_zephelin import ANEMO, REPEATS, generate

WIDTH = 1600
ZOOMS, PANS = 12, 8
DEEPEST_NS = 1_000_000

# All that any panel asks when the range moves.
QUERIES = ["timeline", "series", "memory", "log", "totals", "flame"]


def moves(end_ns: int) -> list[tuple[int, int]]:
    """Zooms in even steps from the whole trace down to a millisecond, and pans at each step."""
    ranges = []
    for zoom in range(ZOOMS):
        length = int(end_ns * (DEEPEST_NS / end_ns) ** (zoom / (ZOOMS - 1)))
        starts = ((end_ns - length) * pan // PANS for pan in range(PANS))
        ranges += [(start, start + length) for start in starts]
    return ranges


def cpu_seconds(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def measure(trace: Path) -> tuple[float, float]:
    """Seconds for the mean move, and for the mean one at the dearest zoom."""
    command: list[str | Path] = [ANEMO, "view", trace, "--no-open", "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        assert server.stdout
        address = urlsplit(server.stdout.readline().strip())
        connection = http.client.HTTPConnection(address.netloc)

        def ask(request: str) -> bytes:
            connection.request("GET", f"{address.path}api/{request}")
            response = connection.getresponse()
            if response.status != 200:
                raise SystemExit(f"{request} failed")
            return response.read()

        def cost(start: int, end: int) -> float:
            before = cpu_seconds(server.pid)
            for name in QUERIES:
                ask(f"{name}?from={start}&to={end}&width={WIDTH}")
            return cpu_seconds(server.pid) - before

        try:
            ranges = moves(json.loads(ask("summary"))["end_ns"])
            ask("totals")  # the first picture builds the indexes
            rounds = [[cost(*move) for move in ranges] for _ in range(REPEATS)]
        finally:
            server.terminate()
    costs = min(rounds, key=sum)
    by_zoom = [sum(costs[at : at + PANS]) / PANS for at in range(0, len(costs), PANS)]
    return sum(by_zoom) / ZOOMS, max(by_zoom)


def main() -> None:
    if len(sys.argv) > 1:
        print(generate(int(sys.argv[1])))
        return
    small, large = generate(100_000), generate(10_000_000)
    (mean, worst), (large_mean, large_worst) = measure(small), measure(large)
    print(f"server_pan_10m_to_100k {large_mean / mean:.2f}")
    print(f"server_worst_pan_10m_to_100k {large_worst / worst:.2f}")
    print(f"server_pan_10m_ms {large_mean * 1000:.1f}")
    (large / "channel0_0").unlink()


if __name__ == "__main__":
    main()
