"""Serial ports, with the test at the far end of a pseudo-terminal."""

import fcntl
import os
import pty
import random
import re
import select
import struct
import subprocess
import termios
import time

import pytest
import sample_stream
from capturing import captured, capturing, running
from sample_stream import packet, record
from support import ANEMO, anemo

BOOT = sample_stream.boot()
TCGETS2, TIOCGEXCL = 0x802C542A, 0x80045440


class Port:
    def __init__(self):
        self.far, self.near = pty.openpty()
        self.path = os.ttyname(self.near)

    def baud(self):
        return struct.unpack_from("I", fcntl.ioctl(self.near, TCGETS2, bytes(44)), 40)[0]

    def is_exclusive(self):
        return any(fcntl.ioctl(self.near, TIOCGEXCL, bytes(4)))

    def expect(self, wanted):
        got = b""
        while wanted not in got:
            assert select.select([self.far], [], [], 30)[0]
            got += os.read(self.far, 100)

    def send(self, data):
        with open(self.far, "wb", closefd=False) as far:
            far.write(data)


@pytest.fixture
def port():
    port = Port()
    yield port
    os.close(port.near)
    os.close(port.far)


@pytest.fixture
def build(tmp_path):
    header = tmp_path / "build/zephyr/include/generated/zephyr/devicetree_generated.h"
    header.parent.mkdir(parents=True)
    header.write_text(
        "#define DT_N_S_uart_1_P_current_speed 57600\n"
        "#define DT_N_S_uart_2_P_current_speed 921600\n"
        "#define DT_CHOSEN_zephyr_console          DT_N_S_uart_1\n"
        "#define DT_CHOSEN_zephyr_tracing_uart     DT_N_S_uart_2\n"
    )
    return tmp_path / "build"


def test_every_byte_passes_at_an_unusual_rate(port, tmp_path):
    stream = packet([record(28, 0, text="x")]) + bytes(range(256)) + b"end"
    with capturing(tmp_path / "out", port.path, "--baud", 1234567) as capture:
        assert (port.baud(), port.is_exclusive()) == (1234567, True)
        port.send(stream)
        capture.wait_for_bytes(b"end")
        capture.stop()
    assert captured(tmp_path / "out") == [stream]
    assert not port.is_exclusive()
    assert not select.select([port.far], [], [], 0)[0]


@pytest.mark.parametrize(
    ("config", "baud"), [(None, 115200), ("", 921600), ("CONFIG_ANEMO_UART_ON_CONSOLE=y\n", 57600)]
)
def test_the_default_rate_is_the_builds(port, build, tmp_path, config, baud):
    (build / "zephyr/.config").write_text(config or "")
    options = () if config is None else ("--build-dir", build)
    with capturing(tmp_path / "out", port.path, *options) as capture:
        assert port.baud() == baud
        assert f"out of this port at {baud} baud" in capture.stop(status=2)


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r", b" \t\n"])
def test_the_builds_line_ends_do_not_matter(port, build, tmp_path, line_end):
    (header,) = build.rglob("*.h")
    header.write_bytes(header.read_bytes().replace(b"\n", line_end))
    with capturing(tmp_path / "out", port.path, "--build-dir", build):
        assert port.baud() == 921600


def test_enable_is_repeated_for_firmware_that_waits_for_it(port, build, tmp_path):
    (build / "zephyr/.config").write_text("CONFIG_TRACING_HANDLE_HOST_CMD=y\n")
    with capturing(tmp_path / "out", port.path, "--build-dir", build) as capture:
        port.expect(b"enable\renable\r")
        capture.stop(status=2)
    port.expect(b"disable\r")


@pytest.mark.parametrize("lock", ["flock", "TIOCEXCL"])
def test_a_busy_port_is_left_alone(port, tmp_path, lock):
    if lock == "flock":
        fcntl.flock(port.near, fcntl.LOCK_EX)
    else:
        fcntl.ioctl(port.near, termios.TIOCEXCL)
    before = port.baud()
    result = anemo("capture", port.path, "-o", tmp_path, status=2)
    assert "busy" in result.stderr and f"process {os.getpid()}" in result.stderr
    assert (port.baud(), captured(tmp_path)) == (before, [])


def test_a_second_capture_does_not_disturb_the_first(port, tmp_path):
    with capturing(tmp_path / "out", port.path) as capture:
        assert "busy" in anemo("capture", port.path, "-o", tmp_path, status=2).stderr
        port.send(BOOT)
        capture.wait_for_bytes(BOOT)
        assert port.is_exclusive()


def resampled(data, ratio):
    """What a UART reads when it runs at `ratio` times the sender's rate."""
    bits = [bit for byte in data for bit in (0, *(byte >> i & 1 for i in range(8)), 1)]
    read, at = bytearray(), 0
    while at + 10 / ratio < len(bits):
        if bits[at]:
            at += 1
            continue
        read.append(sum(bits[int(at + (1.5 + i) / ratio)] << i for i in range(8)))
        at += max(1, round(9.5 / ratio))
    return bytes(read)


@pytest.mark.parametrize("ratio", [1 / 8, 1 / 2, 2])
def test_a_wrong_baud_rate_is_named_while_it_runs(port, tmp_path, ratio):
    marks = random.Random(1)
    stream = b"".join(sample_stream.boot(f"scope {marks.random()}") for _ in range(200))
    with capturing(tmp_path / "out", port.path) as capture:
        port.send(resampled(stream, ratio)[:12000])
        capture.wait_to_say("baud rate looks wrong; the port is at 115200")
        assert "Open it with" not in capture.stop(status=2)
    assert captured(tmp_path / "out")


def test_another_producers_ctf_is_not_taken_for_garbage(port, tmp_path):
    switch = b"".join(
        struct.pack("<IBI20s", 1000 * i, 0x10 + i % 2, 0x20000100, b"main") for i in range(400)
    )
    with capturing(tmp_path / "out", port.path) as capture:
        port.send(switch)
        capture.wait_for_bytes(switch)
        assert "baud" not in capture.stop()


def test_console_text_alone_is_explained(port, tmp_path):
    with capturing(tmp_path / "out", port.path) as capture:
        port.send(b"*** Booting Zephyr OS ***\r\n")
        capture.wait_for_bytes(b"\n")
        assert "only console text" in capture.stop()


@pytest.mark.parametrize(
    ("baud", "advice"), [(115200, "Use 460800 baud or more"), (921600, "the link has room")]
)
def test_a_slow_link_names_the_class_and_the_rate(port, tmp_path, baud, advice):
    """A packet of 500 bytes every 50 ms, and two more dropped: 30 kB/s, or 300,000 baud."""
    events = [record(32, 0, "h", 5), record(33, 0)] * 40 + [record(16, 0, "B", 1)] * 12
    step = 3 << 24
    stream = b"".join(packet(events, n * step, 0, n, n * 92, n * 184) for n in range(60))
    with capturing(tmp_path / "out", port.path, "--baud", baud, "--no-tef") as capture:
        port.send(stream)
        capture.wait_to_say(advice)
        assert "the class 'interrupts' makes 87%" in capture.stop()


@pytest.mark.parametrize(
    "event", [(34, 0, "IB", 1, 0), (35, 0, "I", 1), (36, 0, "Ih", 1, 5), (37, 0, "IB", 1, 0)]
)
def test_each_scheduler_record_counts_for_the_threads_class(port, tmp_path, event):
    events = [record(*event)] * 40 + [record(16, 0, "B", 1)] * 4
    stream = b"".join(packet(events, n * (3 << 24), 0, n, n * 44, n * 88) for n in range(60))
    with capturing(tmp_path / "out", port.path, "--no-tef") as capture:
        port.send(stream)
        capture.wait_to_say("baud or more")
        assert "the class 'threads' makes 9" in capture.stop()


@pytest.mark.parametrize(("one_in", "warned"), [(5, 1), (50, 0)])
def test_a_link_that_damages_many_packets_is_named_once(port, tmp_path, one_in, warned):
    events = [record(32, 0, "h", 5), record(33, 0)] * 46
    packets = [bytearray(packet(events, n * 1000, 0, n, n * 92)) for n in range(500)]
    for hit in packets[1::one_in]:
        hit[100] ^= 0x10
    with capturing(tmp_path / "out", port.path, "--no-tef") as capture:
        port.send(b"".join(packets))
        capture.wait_for_bytes(packets[-1])
        said = capture.stop()
    assert said.count("many bytes arrive damaged; check the ground wire") == warned
    assert "too slow" not in said


def test_the_status_line_shows_how_full_the_link_is(port, tmp_path):
    """Each byte takes ten bits, so 10,000 baud carry 1,000 bytes a second."""
    screen, shown = Port(), ""
    command = (ANEMO, "capture", port.path, "--baud", 10_000, "-o", tmp_path)
    deadline = time.monotonic() + 30
    with running(*command, stderr=screen.near):
        while not (status := re.search(r" ([1-9]\d*) B/s, link (\d+)%", shown)):
            assert time.monotonic() < deadline, shown
            if select.select([screen.far], [], [], 0.1)[0]:
                shown += os.read(screen.far, 1000).decode()
            if "link" in shown:
                port.send(b"twenty bytes of text")
    os.close(screen.near)
    os.close(screen.far)
    assert int(status[2]) == int(status[1]) // 10


def test_a_stale_link_is_not_followed_to_someone_elses_terminal(tmp_path):
    first, link = Port(), tmp_path / "link"
    link.symlink_to(first.path)
    with capturing(tmp_path / "out", link, "--duration", "4s") as capture:
        os.close(first.near)
        os.close(first.far)
        capture.wait_to_say("disconnected")
        second = Port()
        assert "connected again" not in capture.end(status=2)
    os.close(second.near)
    os.close(second.far)


def test_a_missing_permission_comes_with_its_remedy(port, tmp_path):
    os.chmod(port.path, 0o060)
    drop_override = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*drop_override, ANEMO, "capture", port.path, "-o", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True, timeout=30)
    assert (result.returncode, "permission denied; " in result.stderr) == (2, True)
