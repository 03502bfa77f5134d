"""The build step that turns the trigger's and the stopper's names into addresses."""

import subprocess
import sys

import pytest
from support import ROOT

SOURCE = """
namespace net { struct Model { int run(); int run(int); int stop(); }; }
int net::Model::run() { return 1; }
int net::Model::run(int) { return 2; }
int net::Model::stop() { return 3; }
static int hidden() { return 4; }
int (*keep)() = hidden;
"""

CALLER = """
#include <stdint.h>
extern const uintptr_t anemo_trigger_and_stopper[2];
static int call(int which)
{
    uintptr_t function = anemo_trigger_and_stopper[which];
    return function ? ((int (*)(void))function)() : 0;
}
int main(void) { return 10 * call(0) + call(1); }
"""


@pytest.fixture
def find(tmp_path):
    def run(*command, **options):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)

    def find(trigger, stopper):
        script = ROOT / "zephyr" / "scripts" / "find_functions.py"
        options = "--nm=nm", "--objcopy=objcopy", "--output=found.c"
        found = run(
            sys.executable,
            script,
            *options,
            f"--trigger={trigger}",
            f"--stopper={stopper}",
            "app.a",
        )
        if found.returncode:
            return found.stderr
        run("gcc", "-xc", "-", "found.c", "-xnone", "app.a", input=CALLER, check=True)
        return run("./a.out").returncode

    run("g++", "-c", "-xc++", "-", "-o", "app.o", input=SOURCE, check=True)
    run("ar", "rcs", "app.a", "app.o", check=True)
    return find


@pytest.mark.parametrize(
    ("trigger", "stopper", "results"),
    [("net::Model::run(int)", "net::Model::stop", 23), ("hidden", "", 40)],
)
def test_names_lead_to_their_functions(find, trigger, stopper, results):
    assert find(trigger, stopper) == results


def test_an_unknown_name_gets_the_remedy(find):
    message = find("stop", "")
    assert "CONFIG_ANEMO_FUNCTIONS_TRIGGER" in message
    assert 'Did you mean "net::Model::stop"' in message


def test_an_overloaded_name_lists_the_choices(find):
    assert '"net::Model::run()", "net::Model::run(int)"' in find("", "net::Model::run")
