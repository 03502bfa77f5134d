"""Reads the program's --help, so that nothing made from it can fall behind the program."""

import re
import subprocess
from dataclasses import dataclass

HELP = re.compile(r"(.+)\.\n\nUsage: (.+)\n\n(?:Commands|Options):\n((?:  .+\n)+)\n?((?s:.*))")
OPTION = re.compile(r"  (?:-(\w), |    )--(\S+)(?: (\S+))?  +(.+)")


@dataclass
class Option:
    letter: str
    name: str
    value: str
    help: str

    @property
    def flags(self) -> list[str]:
        return ([f"-{self.letter}"] if self.letter else []) + [f"--{self.name}"]

    @property
    def takes_path(self) -> bool:
        return re.search("FILE|DIR|OUT", self.value) is not None


@dataclass
class Command:
    name: str
    summary: str
    usage: str
    options: list[Option]
    details: str


@dataclass
class Program:
    version: str
    summary: str
    usage: str
    commands: list[Command]


def output_of(*command: str) -> str:
    return subprocess.check_output(command, encoding="utf-8")


def fields(pattern: re.Pattern[str], text: str) -> tuple[str, ...]:
    match = pattern.fullmatch(text)
    if not match:
        raise SystemExit(f"{__file__} does not know this layout of help; teach it:\n{text}")
    return match.groups("")


def read_command(program: str, name: str) -> Command:
    summary, usage, rows, details = fields(HELP, output_of(program, name, "--help"))
    options = [Option(*fields(OPTION, row)) for row in rows.splitlines()]
    return Command(name, summary, usage, options, details)


def read_program(program: str) -> Program:
    summary, usage, rows, _ = fields(HELP, output_of(program, "--help"))
    commands = [read_command(program, row.split()[0]) for row in rows.splitlines()]
    return Program(output_of(program, "--version").strip(), summary, usage, commands)
