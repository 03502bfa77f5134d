"""Usage: generate.py PROGRAM FOLDER. Writes the man page and the shells' completions."""

import gzip
import re
import sys
from pathlib import Path
from shlex import quote

from help_text import Command, Option, Program, read_program

BASH = """\
_anemo() {
    local word=${COMP_WORDS[COMP_CWORD]} flags=
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        mapfile -t COMPREPLY < <(compgen -W '%s --help --version' -- "$word")
        return
    fi
    case ${COMP_WORDS[1]} in
%s
    esac
    if [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$flags" -- "$word")
    fi
}
complete -o default -F _anemo anemo
"""

ZSH = """\
#compdef anemo
local -a subcommands=(
%s
)
if (( CURRENT == 2 )); then
    _describe command subcommands
    return
fi
shift words
(( CURRENT-- ))
case $words[1] in
%s
esac
"""


def roff(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return re.sub(r"(?m)^\.", r"\\&.", text)


def man_section(command: Command) -> list[str]:
    lines = [f".SS {command.name}", rf"\fB{roff(command.usage)}\fR", ".PP"]
    lines.append(roff(command.summary) + ".")
    for option in command.options:
        value = rf" \fI{roff(option.value)}\fR" if option.value else ""
        lines += [".TP", rf"\fB{roff(', '.join(option.flags))}\fR{value}", roff(option.help)]
    if command.details:
        lines += [".PP", ".nf", roff(command.details.rstrip()), ".fi"]
    return lines


def man_page(program: Program) -> str:
    lines = [f'.TH ANEMO 1 "" "{program.version}" "User Commands"', ".nh", ".ad l"]
    lines += [".SH NAME", roff("anemo - " + program.summary.removeprefix("Anemo "))]
    lines += [".SH SYNOPSIS", roff(program.usage), ".br", roff("anemo --help | --version")]
    lines.append(".SH COMMANDS")
    for command in program.commands:
        lines += man_section(command)
    return "\n".join(lines) + "\n"


def bash(program: Program) -> str:
    cases = []
    for command in program.commands:
        flags = " ".join(flag for option in command.options for flag in option.flags)
        cases.append(f"    {command.name}) flags={quote(flags)} ;;")
    return BASH % (" ".join(command.name for command in program.commands), "\n".join(cases))


def zsh_option(option: Option, flag: str) -> str:
    text = re.sub(r"[][:\\]", r"\\\g<0>", option.help)
    if not option.value:
        return quote(f"{flag}[{text}]")
    joiner = "=" if flag.startswith("--") else "+"
    value = option.value.replace(":", r"\:")
    return quote(f"*{flag}{joiner}[{text}]:{value}:{'_files' if option.takes_path else ' '}")


def zsh(program: Program) -> str:
    names, cases = [], []
    for command in program.commands:
        names.append("    " + quote(f"{command.name}:{command.summary}"))
        specs = [zsh_option(option, flag) for option in command.options for flag in option.flags]
        call = " \\\n    ".join(["_arguments -S", *specs, "'*:file:_files'"])
        cases.append(f"{command.name}) {call} ;;")
    return ZSH % ("\n".join(names), "\n".join(cases))


def fish(program: Program) -> str:
    rules = []
    for command in program.commands:
        rules.append(f"-n __fish_use_subcommand -f -a {command.name} -d {quote(command.summary)}")
        for option in command.options:
            rule = f"-n '__fish_seen_subcommand_from {command.name}' -l {option.name}"
            if option.letter:
                rule += f" -s {option.letter}"
            if option.value:
                rule += " -r" if option.takes_path else " -x"
            rules.append(f"{rule} -d {quote(option.help)}")
    return "".join(f"complete -c anemo {rule}\n" for rule in rules)


def main() -> None:
    program, folder = read_program(sys.argv[1]), Path(sys.argv[2])
    (folder / "anemo.1.gz").write_bytes(gzip.compress(man_page(program).encode(), mtime=0))
    for name, write in {"anemo.bash": bash, "_anemo": zsh, "anemo.fish": fish}.items():
        (folder / name).write_text(write(program), encoding="utf-8")


if __name__ == "__main__":
    main()
