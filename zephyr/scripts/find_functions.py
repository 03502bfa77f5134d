"""Finds the trigger and stopper functions in the instrumented archives, and writes a C file that
holds their addresses."""

import argparse
import difflib
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple


class Function(NamedTuple):
    symbol: str
    name: str  # demangled, with its parameters
    archive: str
    is_static: bool


def functions_in(nm: str, archive: str) -> list[Function]:
    def listing(*options: str) -> list[str]:
        command = [nm, "--defined-only", "--no-sort", *options, archive]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split(
            "\n"
        )

    found = []
    for plain, demangled in zip(listing(), listing("--demangle"), strict=True):
        if match := re.match(r"[0-9a-f]+ ([tTW]) ([^.$]+)$", plain):
            found.append(Function(match[2], demangled[match.start(2) :], archive, match[1] == "t"))
    return found


def bare_name(name: str) -> str:
    return name.replace("(anonymous namespace)::", "").split("(")[0]


def find(option: str, wanted: str, functions: list[Function]) -> Function:
    squeezed = wanted.replace(" ", "")
    matches = {
        function.archive + function.symbol if function.is_static else function.symbol: function
        for function in functions
        if squeezed in (function.symbol, function.name.replace(" ", ""), bare_name(function.name))
    }
    problem = f'Anemo: CONFIG_ANEMO_FUNCTIONS_{option} is "{wanted}", but'
    if not matches:
        names = sorted({bare_name(function.name) for function in functions})
        close = [name for name in names if name.endswith(f"::{wanted}")]
        close += difflib.get_close_matches(wanted, names)
        hint = f' Did you mean "{close[0]}"?' if close else ""
        sys.exit(
            f"{problem} no instrumented function has that name.{hint} Correct it, set it to "
            '"", or add its library to CONFIG_ANEMO_FUNCTIONS_LIBRARIES.'
        )
    first, *others = matches.values()
    if others or (first.is_static and functions.count(first) > 1):
        choices = ", ".join(f'"{function.name}"' for function in matches.values())
        sys.exit(
            f"{problem} several functions match: {choices}. Add the parameters, or rename one."
        )
    return first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in "--nm", "--objcopy", "--trigger", "--stopper", "--output":
        parser.add_argument(option, required=True)
    parser.add_argument("archives", nargs="*")
    options = parser.parse_args()

    functions = [found for path in options.archives for found in functions_in(options.nm, path)]
    lines = ["#include <stdint.h>"]
    addresses = []
    for option, wanted in ("TRIGGER", options.trigger), ("STOPPER", options.stopper):
        if not wanted:
            addresses.append("0")
            continue
        function = find(option, wanted, functions)
        if function.is_static:
            globalize = f"--globalize-symbol={function.symbol}"
            subprocess.run([options.objcopy, globalize, function.archive], check=True)
        lines.append(f'extern void anemo_{option}(void) __asm__("{function.symbol}");')
        addresses.append(f"(uintptr_t)anemo_{option}")
    lines.append(f"const uintptr_t anemo_trigger_and_stopper[] = {{{', '.join(addresses)}}};\n")
    Path(options.output).write_text("\n".join(lines))


if __name__ == "__main__":
    main()
