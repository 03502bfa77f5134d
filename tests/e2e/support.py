"""What every end-to-end test needs: where things are, and how to run the program."""

import json
import os
import resource
import subprocess
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
BUILD = Path(os.environ.get("ANEMO_BUILD", ROOT / "build")).resolve()
ANEMO = BUILD / "anemo"
DATA = Path(os.environ["ANEMO_TEST_DATA"]).resolve() if os.environ.get("ANEMO_TEST_DATA") else None


def anemo(*arguments, status=0, **options):
    result = subprocess.run(
        [ANEMO, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options
    )
    assert result.returncode == status, result.stderr
    return result


@cache
def is_sanitized():
    return b"__asan_init" in ANEMO.read_bytes()


def caps(mebibytes=512, seconds=20):
    """Options for a process that must not run away: generous bounds on memory and CPU time."""

    def apply():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if not sanitized:
            resource.setrlimit(resource.RLIMIT_DATA, (mebibytes << 20, mebibytes << 20))

    sanitized = is_sanitized()  # ASan reserves terabytes, so it must watch its own memory
    asan = f"hard_rss_limit_mb={mebibytes}:quarantine_size_mb=16"
    return {"preexec_fn": apply, "env": os.environ | {"ASAN_OPTIONS": asan}}


def refusal(*arguments, **options):
    return anemo(*arguments, status=2, **caps() | options).stderr


def report(path, *arguments):
    return json.loads(anemo("report", path, "--json", *arguments).stdout)


def named(rows, name):
    (row,) = (row for row in rows if row["name"] == name)
    return row
