"""`cmake --install` into a prefix, and what a user then does, away from the checkout."""

import gzip
import json
import re
import shutil
import subprocess

from support import BUILD, FIXTURES, ROOT, anemo, report
from viewing import viewing

STREAM = FIXTURES / "stream-v1.ctf"


def completions(prefix, *words):
    script = 'source "$0"; COMP_WORDS=(anemo "$@"); COMP_CWORD=$#; _anemo; echo "${COMPREPLY[*]}"'
    command = ["bash", "-c", script, prefix / "share/bash-completion/completions/anemo", *words]
    return subprocess.check_output(command, text=True).split()


# One test, because installs that run side by side would write the same files in the build folder.
def test_an_installed_copy_is_whole(tmp_path):
    prefix = tmp_path / "a prefix"
    subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True, timeout=120)
    shutil.copy(STREAM, tmp_path / "trace.ctf")

    installed = {"executable": prefix / "bin/anemo", "cwd": tmp_path}
    assert json.loads(anemo("report", STREAM, "--json", **installed).stdout) == report(STREAM)
    with viewing("trace.ctf", **installed) as view:
        assert view.ask("summary")
        with view.send("viewer.js") as response:
            assert response.read() == (BUILD / "viewer/dist/viewer.js").read_bytes()

    page = gzip.decompress((prefix / "share/man/man1/anemo.1.gz").read_bytes()).decode()
    sections = dict(section.split("\n", 1) for section in page.split("\n.SS ")[1:])
    commands = re.findall(r"(?m)^  (\w+) ", anemo("--help").stdout)
    assert "report" in commands and list(sections) == commands
    assert r"\fB\-o, \-\-output\fR \fIOUT\fR" in sections["convert"]
    assert r"\-\-no\-open" in sections["view"] and r"\-\-no\-open" not in sections["report"]

    assert completions(prefix, "") == [*commands, "--help", "--version"]
    assert completions(prefix, "rep") == ["report"]
    assert completions(prefix, "view", "trace.ctf", "--no-o") == ["--no-open"]
    assert completions(prefix, "report", "--no-o") == []

    for copy, original in {
        "lib/udev/rules.d/60-anemo.rules": "scripts/60-anemo.rules",
        "share/anemo/device/CMakeLists.txt": "device/CMakeLists.txt",
        "share/doc/anemo/copyright": "LICENSE",
        "share/anemo/site/index.html": BUILD / "site/index.html",
    }.items():
        assert (prefix / copy).read_bytes() == (ROOT / original).read_bytes()
    licences = prefix / "share/doc/anemo/licences"
    assert "==== dockview-core ====" in (licences / "viewer").read_text()
    assert "musl" in (licences / "wasi-libc").read_text()
    assert "LGPL" in (licences / "libiberty").read_text()
