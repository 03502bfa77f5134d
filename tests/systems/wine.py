"""Usage: wine.py COMMAND...

Runs a command with ANEMO_BUILD set to a folder whose `anemo` is the Windows program under Wine.
"""

import os
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "build/wine"
PREFIX = FOLDER / "prefix"
PROGRAM = ROOT / "build/windows/anemo.exe"
# A randomised heap now and then lies where Windows has its shared data, and Wine then exits with 1.
LOADER = ("setarch", "--addr-no-randomize", "/usr/lib/wine/wine64")
SERVER = "/usr/lib/wine/wineserver"
COM1 = FOLDER / "com1"  # a link to a pseudo-terminal, while a test has one
NO_PORT = FOLDER / "no-port"
QUIET = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
ENVIRONMENT = {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    # With these, a new prefix would download .NET and a browser, and change the desktop's menus.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
    "TMPDIR": str(FOLDER),  # with another, a command would start a second server
    "LC_ALL": "C.UTF-8",
}


def wine(*words, **options):
    environment = os.environ | ENVIRONMENT
    return subprocess.run([*LOADER, *map(str, words)], env=environment, check=True, **options)


def set_value(key, name, value):
    named = ("/v", name) if name else ("/ve",)
    wine("reg", "add", key, *named, "/d", value, "/f", stdout=subprocess.DEVNULL)


def server(option):
    subprocess.run([SERVER, option], env=os.environ | ENVIRONMENT, check=False, **QUIET)


def map_ports():
    """Wine gives this machine's own ports, its console among them, to Windows programs."""
    for link in (PREFIX / "dosdevices").iterdir():
        if link.name.startswith(("com", "lpt")):
            link.unlink()
            link.symlink_to(COM1 if link.name == "com1" else NO_PORT)


def start():
    """One server and its services stay, or each command would take seconds to start them."""
    PREFIX.mkdir(parents=True, exist_ok=True)
    if not (FOLDER / "anemo").exists():
        wine("wineboot", "--init", **QUIET)
        set_value(r"HKLM\Software\Wine\Ports", "COM1", COM1)
    server("--kill")
    server("--wait")
    server("--persistent")
    wine("wineboot", **QUIET)
    map_ports()
    COM1.unlink(missing_ok=True)
    settings = " ".join(f"{name}={shlex.quote(value)}" for name, value in ENVIRONMENT.items())
    launcher = FOLDER / "anemo"
    command = shlex.join([*LOADER, str(PROGRAM)])
    launcher.write_text(f'#!/bin/sh\nexport {settings}\nexec {command} "$@"\n')
    launcher.chmod(0o755)


if __name__ == "__main__":
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        os.environ.pop(name, None)
    try:
        start()
        native = (ROOT / os.environ.get("ANEMO_BUILD", "build")).resolve()
        builds = {"ANEMO_BUILD": str(FOLDER), "ANEMO_NATIVE_BUILD": str(native)}
        status = subprocess.call(sys.argv[1:], env=os.environ | builds)
    finally:
        server("--kill")
    sys.exit(status)
