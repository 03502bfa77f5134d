"""What every end-to-end test needs: where things are, and how to run the program."""

import json
import os
import subprocess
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


def report(path, *arguments):
    return json.loads(anemo("report", path, "--json", *arguments).stdout)


def named(rows, name):
    (row,) = (row for row in rows if row["name"] == name)
    return row
