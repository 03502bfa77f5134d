"""Fails if a file under host/ includes one from a folder that its own folder does not rest on."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the bottom up. A folder may include those that it rests on, and all that they may.
# It can rest only on earlier ones, so there is no cycle.
RESTS_ON = {
    "base": "",
    "os": "base",
    "json": "base",
    "tsdl": "base",
    "wire": "tsdl",
    "trace": "base",
    "merge": "trace",
    "model": "json trace",
    "elf": "os model",
    "unwind": "elf",
    "import": "wire unwind",
    "load": "import",
    "analysis": "model",
    "report": "analysis",
    "export": "wire report",
    "query": "report",
    "budget": "os report",
    "config": "os",
    "record": "import",
    "capture": "load",
    "serve": "load export query",
    "wasm": "load export query",
    "cli": "merge budget config record capture serve",
}
TABLE = "RESTS_ON in scripts/check_layers.py"
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^/">]+)/')


def allowed_folders() -> dict[str, set[str]]:
    allowed: dict[str, set[str]] = {}
    for folder, below in RESTS_ON.items():
        allowed[folder] = {folder}.union(*(allowed[name] for name in below.split()))
    return allowed


def faults(host: Path) -> Iterator[str]:
    allowed = allowed_folders()
    for path in sorted(host.glob("*/**/*.[ch]")):
        folder = path.relative_to(host).parts[0]
        if folder not in allowed:
            yield f"{path}: {folder}/ has no place in the order; add it to {TABLE}"
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            found = INCLUDE.match(line)
            if found and (host / found[1]).is_dir() and found[1] not in allowed[folder]:
                yield (
                    f"{path}:{number}: {folder}/ may not include {found[1]}/; "
                    f"move what they share to a folder that both rest on (see {TABLE})"
                )


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or 0)
