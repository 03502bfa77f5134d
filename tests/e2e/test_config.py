"""`anemo config`: what it writes, what it says that costs, and what it leaves alone."""

import os
import pty
import re

import pytest
from support import ROOT, anemo


def settings(path):
    lines = path.read_text().splitlines()[1:]
    return dict(line.removeprefix("CONFIG_").split("=", 1) for line in lines)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_flags_become_a_fragment_and_an_overlay(tmp_path):
    flags = "--trigger Model::run --ai TFLM --cpu-load 100ms --memory 2s --uart uart1 --baud 921600"
    result = anemo("config", tmp_path, *flags.split())
    assert settings(tmp_path / "anemo.conf") == {
        "ANEMO": "y",
        "ANEMO_TIER_LAYERS": "y",
        "ANEMO_TRANSPORT_UART": "y",
        "ANEMO_RING_BYTES": "8192",
        "ANEMO_FUNCTIONS": "y",
        "ANEMO_FUNCTIONS_TRIGGER": '"Model::run"',
        "ANEMO_TFLM": "y",
        "ANEMO_TVM": "n",
        "ANEMO_CPU_LOAD": "y",
        "ANEMO_CPU_LOAD_INTERVAL_MS": "100",
        "ANEMO_MEMORY": "y",
        "ANEMO_MEMORY_INTERVAL_MS": "2000",
    }
    overlay = " ".join((tmp_path / "anemo.overlay").read_text().split())
    assert "chosen { zephyr,tracing-uart = &uart1; };" in overlay
    assert '&uart1 { status = "okay"; current-speed = <921600>; };' in overlay
    assert "-DEXTRA_CONF_FILE=anemo.conf -DEXTRA_DTC_OVERLAY_FILE=anemo.overlay" in result.stdout


@pytest.mark.parametrize("link", ["--console", "--uart=uart0", "--usb", "--rtt", "--ram"])
def test_each_symbol_is_one_that_the_module_declares(tmp_path, link):
    kconfig = "".join(path.read_text() for path in (ROOT / "zephyr").rglob("Kconfig*"))
    declared = set(re.findall(r"^(?:menu)?config (\w+)", kconfig, re.MULTILINE))
    flags = "--kernel --trigger a --stopper b --ai tvm --cpu-load 1s --memory 1s"
    anemo("config", tmp_path, link, *flags.split())
    assert set(settings(tmp_path / "anemo.conf")) <= declared


def test_executorch_is_switched_on_only_when_chosen(tmp_path):
    anemo("config", tmp_path, "--ai", "executorch")
    chosen = settings(tmp_path / "anemo.conf")
    assert (chosen["ANEMO_EXECUTORCH"], chosen["ANEMO_TFLM"]) == ("y", "n")


def test_each_core_gets_the_common_settings_and_its_own(tmp_path):
    flags = "--memory 1s --core m4 --usb --calls --core rv32 --uart uart3 --memory off"
    anemo("config", tmp_path, *flags.split())
    first, second = (settings(tmp_path / f"anemo-{core}.conf") for core in ("m4", "rv32"))
    assert (first["ANEMO_MEMORY"], first["ANEMO_FUNCTIONS"]) == ("y", "y")
    assert (second["ANEMO_MEMORY"], second["ANEMO_FUNCTIONS"]) == ("n", "n")
    assert "ANEMO_TRANSPORT_USB" in first and "ANEMO_TRANSPORT_UART" in second
    assert "&zephyr_udc0" in (tmp_path / "anemo-m4.overlay").read_text()
    assert "&uart3" in (tmp_path / "anemo-rv32.overlay").read_text()


def test_the_cost_adds_up_and_print_writes_nothing(tmp_path):
    text = anemo("config", tmp_path, "--print", "--ring", 2048, "--calls", "--memory", "1s").stdout
    *parts, total = (int(size.replace(",", "")) for size in re.findall(r"([\d,]+) B\b", text))
    assert parts[0] == 2048 and sum(parts) == total
    assert "CONFIG_ANEMO_RING_BYTES=2048" in text and re.search(r"AI model +off", text)
    assert not contents(tmp_path)


def test_its_own_files_are_replaced_even_with_other_line_endings(tmp_path):
    anemo("config", tmp_path, "--usb")
    fragment = tmp_path / "anemo.conf"
    fragment.write_bytes(b"\xef\xbb\xbf" + fragment.read_bytes().replace(b"\n", b"\r\n"))
    anemo("config", tmp_path, "--ram")
    assert "ANEMO_TRANSPORT_RAM" in settings(fragment)
    assert "udc0" not in (tmp_path / "anemo.overlay").read_text()


@pytest.mark.parametrize(
    "change", [lambda old: old + "// mine\n", lambda _: "mine\n", lambda _: ""]
)
def test_a_foreign_or_edited_file_stops_every_write(tmp_path, change):
    anemo("config", tmp_path, "--usb")
    overlay = tmp_path / "anemo.overlay"
    overlay.write_text(change(overlay.read_text()))
    before = contents(tmp_path)
    result = anemo("config", tmp_path, "--ram", status=2)
    assert "anemo.overlay" in result.stderr and "Rename or remove" in result.stderr
    assert contents(tmp_path) == before


def test_answers_give_what_the_flags_give(tmp_path):
    asked, flagged = tmp_path / "asked", tmp_path / "flagged"
    asked.mkdir(), flagged.mkdir()
    answers = "\ufeffYes\r\n infer \r\nonnx\r\ntflm\r\n\r\nOFF\r\nuart\r\n&uart2\r\n\r\n"
    assert "'onnx' is not" in anemo("config", asked, "--ask", input=answers).stderr
    flags = "--trigger infer --ai tflm --cpu-load 1s --uart uart2 --baud 115200"
    anemo("config", flagged, *flags.split())
    assert contents(asked) == contents(flagged)


def test_it_asks_at_a_terminal_and_writes_nothing_if_the_answers_end(tmp_path):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"no\n\x04")
    result = anemo("config", tmp_path, stdin=terminal, env={"TERM": "xterm"}, status=2)
    os.close(keyboard), os.close(terminal)
    assert "AI model" in result.stderr and "nothing was written" in result.stderr
    assert not contents(tmp_path)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--baud 9600", "--uart LABEL"),
        ("--uart uart1 --baud fast", "'fast' is not a whole number"),
        ("--uart uart1;", "not a name"),
        ('--trigger a"b', "not a name"),
        ("--core ../up", "not a name"),
        ("--memory 100", "not a time"),
        ("--cpu-load 10us", "milliseconds"),
        ("--ring 100", "from 1024"),
        ("--core a --core A", "named twice"),
        ("--usb --core a --core b", "both send on USB"),
        ("--uart uart1 --core a --core b", "both send on uart1"),
        (" ".join(f"--core c{n}" for n in range(17)), "16 cores"),
    ],
)
def test_wrong_settings_are_explained(tmp_path, flags, cause):
    assert cause in anemo("config", tmp_path, *flags.split(), status=2).stderr
    assert not contents(tmp_path)


def test_the_application_must_exist(tmp_path):
    assert "no such folder" in anemo("config", tmp_path / "typo", "--usb", status=2).stderr
