"""The traces of several cores or boards go on one clock, and keep their own figures."""

import json
import math
import random
import re
import socket
import subprocess
from contextlib import ExitStack
from statistics import median

import pytest
from capturing import running
from firmware import ICOUNT, NS_PER_INSTRUCTION, elf, output
from support import ANEMO, FIXTURES, ROOT, anemo, named, refusal, report
from viewing import viewing

TICK_NS = 50  # of mps2-an521
TEN_MINUTES = 600


def marks(*arguments):
    """For each name, its marks' times in the merged trace, by their values."""
    found = {}
    for event in json.loads(anemo("convert", *arguments, "-o", "-", "--format", "tef").stdout):
        if row := event.get("anemo_mark"):
            found.setdefault(event["name"], {})[row.get("value", 0)] = round(event["ts"] * 1000)
    return found


# Two cores of one chip


def two_cores_command(way, *serials):
    return (
        *("qemu-system-arm", "-M", "mps2-an521", *ICOUNT, "-display", "none", "-monitor", "none"),
        *("-semihosting-config", "enable=on", "-kernel", elf(f"core0-{way}")),
        *("-device", f"loader,file={elf(f'core1-{way}')}"),
        *(word for serial in serials for word in ("-serial", serial)),
    )


@pytest.fixture(scope="module", params=["clock", "counter"])
def cores(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cores")
    paths = [folder / "app.ctf", folder / "net.ctf"]
    output(*two_cores_command(request.param, *(f"file:{path}" for path in paths)))
    elfs = [word for core in (0, 1) for word in ("--elf", elf(f"core{core}-{request.param}"))]
    return request.param, [*paths, *elfs]


def test_two_cores_merge_to_within_one_tick(cores):
    way, arguments = cores
    found = marks(*arguments)
    leads = [
        median(time - count * TICK_NS for count, time in found[f"{core}/probe"].items())
        for core in ("app", "net")
    ]
    print(f"{way}: the cores differ by {leads[0] - leads[1]} ns")
    assert abs(leads[0] - leads[1]) <= TICK_NS
    app, net = report(*arguments)["alignment"]
    assert (app["by"], net["by"]) == (way, way)
    assert net["start_ns"] > 1_000_000  # it was let go later, so there was an offset to find


def test_each_core_keeps_its_names_and_its_elf(cores):
    result = report(*cores[1])
    assert not result["warnings"]
    assert {row["name"] for row in result["threads"]} == {"app/main", "net/main"}
    counts = {row["name"]: row["count"] for row in result["spans"]}
    assert counts == {"app/work": 100, "net/work": 100, "net/mailbox": 100}
    symbols = {row["name"]: row["address"] for row in result["memory_map"]["symbols"]}
    assert symbols["app/ask"] < 0x10100000 < symbols["net/serve"] < 0x10200000
    assert "net/ask" not in symbols


def test_a_flow_crosses_cores(cores):
    result = report(*cores[1], "--deadline", "request=10s")
    (flow,) = result["flows"]
    assert (flow["name"], flow["count"], flow["unfinished"]) == ("request", 100, 0)
    assert flow["deadline_ns"] == 10**10 and not result["warnings"]
    serving = 2 * (1000 + 10 * 100) * NS_PER_INSTRUCTION  # the last request, in two_cores.c
    assert serving < flow["response"]["max_ns"]


@pytest.mark.parametrize("ending", ["tef", "html"])
def test_a_merged_trace_reads_back(cores, ending, tmp_path):
    saved = tmp_path / f"both.{ending}"
    anemo("convert", *cores[1], "-o", saved)
    assert report(saved) | {"format": None} == report(*cores[1]) | {"format": None}
    assert "merged trace already" in refusal("report", saved, cores[1][0])


def test_the_viewer_labels_each_core(cores):
    with viewing(*cores[1]) as view:
        summary = view.ask("summary")
    assert [cpu["name"] for cpu in summary["cpus"]] == ["app/CPU", "net/CPU"]
    assert named(summary["threads"], "net/interrupts")["source"] == summary["cpus"][1]["source"]


def test_a_capture_takes_both_cores_at_once(tmp_path):
    with ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(2)]
        sources = [f"tcp:127.0.0.1:{server.getsockname()[1]}" for server in servers]
        command = ("capture", *sources, "--name", "app", "--name", "net", "--json", "-o", tmp_path)
        capture = stack.enter_context(running(ANEMO, *command, stdout=subprocess.PIPE))
        for server in servers:
            server.settimeout(60)
        links = [server.accept()[0] for server in servers]
        numbers = [link.fileno() for link in links]
        devices = [word for n in numbers for word in ("-chardev", f"socket,id=c{n},fd={n}")]
        serials = [f"chardev:c{n}" for n in numbers]
        output(*two_cores_command("clock", *serials), *devices, pass_fds=numbers)
        for link in links:
            link.close()
        lines = [json.loads(line) for line in capture.stdout]
        assert capture.wait(60) == 0
    assert sorted(line["source"] for line in lines if line["event"] == "end") == ["app", "net"]
    result = report(*sorted(tmp_path.glob("*/*.ctf")))
    assert [row["by"] for row in result["alignment"]] == ["clock", "clock"]
    assert named(result["spans"], "net/work")["count"] == 100


# Boards with clocks of their own


@pytest.fixture(scope="module")
def scripted(tmp_path_factory):
    program = tmp_path_factory.mktemp("scripted") / "scripted"
    sources = [ROOT / "tests/stream/scripted.c", *sorted(ROOT.glob("device/core/*.c"))]
    includes = [f"-I{ROOT / folder}" for folder in ("device/include", "tests/stream")]
    subprocess.run(["cc", *includes, *sources, "-o", program], check=True)
    return program


@pytest.fixture
def board(scripted, tmp_path):
    def record(name, events, boots=((0, TEN_MINUTES),), hz=25_000_000, ppm=0, lead=lambda _: 0):
        """Events are (true seconds, action, value). The clock starts from 0 in each boot."""
        stream = b""
        for start, end in boots:
            lines = ["0 boot 0"]
            for time, action, value in sorted(events):
                ticks = int(((time - start) * (1 + ppm / 1e6) + lead(time)) * hz)
                lines += [f"{ticks} {action} {value}"] * (start + 0.05 < time < end)
            stream += output(scripted, str(hz), input="\n".join(lines).encode())
        (path := tmp_path / f"{name}.ctf").write_bytes(stream)
        return path

    return record


def pulses(seed, number=lambda second: second, seconds=range(1, TEN_MINUTES)):
    """A sync mark a second, up to 10 µs late, and one in twenty by up to 2 ms more."""
    chance = random.Random(seed)
    for second in seconds:
        late = chance.uniform(0, 10e-6) + (chance.random() < 0.05) * chance.uniform(0, 2e-3)
        yield second + late, "sync", number(second)


PROBES = [(half / 2 + 0.25, "probe", half) for half in range(2 * TEN_MINUTES)]


def worst_gap(a, b, *options, least=1150):
    """How far apart the two boards' probes of one true instant come to lie."""
    found = marks(a, b, *options)
    ours, theirs = found[f"{a.stem}/probe"], found[f"{b.stem}/probe"]
    assert len(ours.keys() & theirs.keys()) >= least
    gap = max(abs(ours[value] - theirs[value]) for value in ours.keys() & theirs.keys())
    print(f"at most {gap} ns apart")
    return gap


WHOLE = ((0, TEN_MINUTES),)
RESET = ((-3, 290.6), (294.3, TEN_MINUTES))


@pytest.mark.parametrize("boots", [(WHOLE, ((-71.3, 600),)), (WHOLE, RESET), (RESET, WHOLE)])
def test_unrelated_clocks_merge_to_within_20_us(board, boots):
    a = board("a", [*pulses(1), *PROBES], boots[0])
    b = board("b", [*pulses(2), *PROBES], boots[1], hz=64_000_000, ppm=50)
    gap = worst_gap(a, b)
    assert gap <= 20_000
    result = report(a, b)
    fitted = [row for row in result["alignment"] if row["by"] == "marks"]
    assert len(fitted) == len(boots[0]) + len(boots[1]) - 1
    for row in fitted:
        assert row["drift_ppm"] == pytest.approx(50 * (row["source"] == "b"), abs=0.05)
        assert gap <= row["error_ns"] < 100_000
    assert not result["warnings"]


def test_a_trace_that_barely_meets_the_first_is_fitted_through_another(board):
    early = board("early", pulses(3), ((0, 300.5),))
    whole = board("whole", [*pulses(1), *PROBES])
    late = board("late", [*pulses(2), *PROBES], ((299.5, TEN_MINUTES),), ppm=50)
    for others in ((whole, late), (late, whole)):
        found = marks(early, *others)
        gaps = [abs(time - found["whole/probe"][n]) for n, time in found["late/probe"].items()]
        assert max(gaps) <= 20_000
        drifts = {row["source"]: row["drift_ppm"] for row in report(early, *others)["alignment"]}
        assert (drifts["whole"], drifts["late"]) == pytest.approx((0, 50), abs=0.05)


def test_two_pairs_that_share_nothing_are_told_apart(board):
    a, b = (board(name, pulses(1)) for name in "ab")
    c, d = (board(name, pulses(2, lambda second: second + 5000)) for name in "cd")
    (warning,) = report(a, c, b, d)["warnings"]
    assert warning.startswith("c and the traces aligned with it share no sync mark or count with a")


@pytest.mark.parametrize("head_start", [0, 7])
def test_sync_marks_show_whether_the_counter_is_the_same(board, head_start):
    def core(name, seed, start):
        counts = [(second, "clock", (second - start) * 25_000_000) for second in range(1, 600)]
        return board(name, [*counts, *pulses(seed)], ((start, TEN_MINUTES),))

    result = report(core("a", 1, 0), core("b", 2, -head_start))
    for row in result["alignment"]:
        assert row["error_ns"] == pytest.approx(head_start * 1e9, rel=0.001, abs=40)
    told = ["see the same sync marks at different times" in line for line in result["warnings"]]
    assert told == [True] * (head_start > 0)


def test_the_numbers_may_start_over_with_their_sender(board):
    def number(second):
        return second - 295 * (second >= 295)

    seconds = [*range(1, 291), *range(295, TEN_MINUTES)]
    a = board("a", [*pulses(1, number, seconds), *PROBES], RESET)
    b = board("b", [*pulses(2, number, seconds), *PROBES], ppm=50)
    assert worst_gap(a, b) <= 20_000
    assert worst_gap(b, a) <= 20_000


SENT = [(second + 0.4, "send", second) for second in range(TEN_MINUTES)]
RECEIVED = [(second + 0.403, "receive", second) for second in range(TEN_MINUTES)]


def test_a_flow_crosses_boards_and_is_not_late_while_one_is_down(board):
    a = board("a", [*pulses(1), *SENT, *PROBES])
    b = board("b", [*pulses(2), *RECEIVED], RESET, ppm=50)
    (flow,) = report(a, b, "--deadline", "message=4ms")["flows"]
    assert (flow["count"], flow["misses"]) == (TEN_MINUTES - 3, 0)
    for figure in ("min_ns", "max_ns"):
        assert flow["response"][figure] == pytest.approx(3_000_000, abs=20_000)


def test_a_flow_does_not_cross_clocks_that_are_not_aligned(board):
    (flow,) = report(board("a", SENT), board("b", RECEIVED))["flows"]
    assert (flow["name"], flow["count"]) == ("a/message", 0)


@pytest.mark.parametrize(("is_aligned", "name"), [(True, "message"), (False, "a/message")])
def test_a_saved_deadline_stays_with_its_flow(board, is_aligned, name, tmp_path):
    a = board("a", [*pulses(1), *SENT, *RECEIVED])
    anemo("convert", a, "--deadline", "message=1ms", "-o", tmp_path / "a.tef")
    result = report(tmp_path / "a.tef", board("b", pulses(2) if is_aligned else PROBES))
    assert named(result["flows"], name)["misses"] == TEN_MINUTES
    assert "is not used" not in str(result["warnings"])


def test_the_reset_of_one_board_cuts_no_flow_of_another(board):
    a = board("a", [*pulses(1), (280, "send", 1), (300.5, "receive", 1)])
    (flow,) = report(a, board("b", pulses(2), RESET))["flows"]
    assert flow["response"]["max_ns"] == 20_500_000_000


def test_a_rate_that_wanders_is_followed(board):
    def warming(time):
        return 400e-6 * math.sin(time / 200)  # 2 ppm either way

    a = board("a", [*pulses(1), *PROBES])
    assert worst_gap(a, board("b", [*pulses(2), *PROBES], ppm=50, lead=warming)) <= 20_000


def test_a_clock_that_jumps_shows_in_the_error(board):
    a = board("a", [*pulses(1), *PROBES])
    b = board("b", [*pulses(2), *PROBES], lead=lambda time: -0.01 * (time > 560))
    result = report(a, b)
    assert result["alignment"][1]["error_ns"] > worst_gap(a, b) / 2 > 1_000_000
    assert "b is aligned only to within" in result["warnings"][0]


def test_a_counter_aligns_across_a_reset_and_the_wraps_of_its_low_half(board):
    def readings(action):
        return [(second, action, second * 25_000_000) for second in range(1, TEN_MINUTES)]

    a = board("a", [*readings("clock"), *PROBES])
    b = board("b", [*readings("counter"), *PROBES], RESET, hz=64_000_000, ppm=50)
    assert worst_gap(a, b) <= 40
    wrap = 2**32 / 25_000_000
    late = board("late", [*readings("clock"), *PROBES], ((2 * wrap, 600),))
    assert worst_gap(a, late, least=500) <= 40
    assert [row["by"] for row in report(a, b, late)["alignment"]] == [
        *("clock", "counter", "counter", "clock")
    ]


def test_the_user_may_say_that_the_clock_is_shared(board):
    a, b = board("a", PROBES), board("b", PROBES[100:])
    assert worst_gap(a, b, "--same-clock", least=1100) == 0


def test_with_nothing_to_align_by_it_says_so(board):
    a, b = board("a", [*pulses(1), *PROBES]), board("b", PROBES)
    result = anemo("report", a, b)
    assert "NOT ALIGNED" in result.stdout
    assert "b is not aligned, as it has nothing to align by" in result.stderr
    assert "a is not aligned, as its sync marks or counts fit no other" in result.stderr
    assert [(row["by"], row["error_ns"]) for row in report(a, b)["alignment"]] == [
        ("none", None)
    ] * 2


def test_a_boot_with_no_mark_lies_between_the_others(board):
    a = board("a", [*pulses(1), *PROBES])
    b = board("b", [*pulses(2), *PROBES], ((0, 100.1), (100.2, 100.9), (105, 600)))
    result = report(a, b)
    first, loose, last = result["alignment"][1:]
    assert (first["by"], loose["by"], last["by"]) == ("marks", "none", "marks")
    assert first["start_ns"] + first["duration_ns"] == loose["start_ns"] < last["start_ns"]
    assert "1 of the 3 boots of b had nothing to align by" in result["warnings"][0]


def test_two_marks_leave_the_error_unknown(board):
    a, b = (board(name, [*pulses(1, seconds=(1, 599)), *PROBES]) for name in "ab")
    result = report(a, b)
    assert (result["alignment"][1]["by"], result["alignment"][1]["error_ns"]) == ("marks", None)
    assert "error of its alignment is unknown" in result["warnings"][0]


# What the merge must not change

OF_THE_WHOLE = {"warnings", "boot_list", "sources", "alignment", "summed", "gaps", "flows"}
MOVED = re.compile(r"site|share|^cpu$|^span$|index|^task$|^model$")


def own_rows(value, label):
    """Without the source's label, and without what depends on the other source."""
    if isinstance(value, dict):
        return {key: own_rows(item, label) for key, item in value.items() if not MOVED.search(key)}
    if isinstance(value, list):
        return [own_rows(item, label) for item in value]
    return value.replace(label, "") if isinstance(value, str) else value


@pytest.mark.parametrize(
    "fixture",
    [
        *(f"zephyr/{name}.ctf" for name in ("periodic", "totals", "bus-fault", "deadlock")),
        "zephyr/leaks.ctf.gz",
        "runtimes/shared-arena.ctf",
    ],
)
def test_every_table_keeps_each_source_apart(fixture, tmp_path):
    """The two have all their names and addresses in common, and a third moves their indices."""
    path, other = FIXTURES / fixture, FIXTURES / "zephyr/demo-smp.ctf"
    names = ("--name", "x_", "--name", "y_", "--name", "z_")
    alone, merged = report(path), report(other, path, path, *names)
    for table, rows in alone.items():
        if not isinstance(rows, list) or table in OF_THE_WHOLE:
            continue
        for label in ("y_/", "z_/"):
            own = [row for row in merged[table] if label in str(row)]
            assert own_rows(own, label) == own_rows(rows, label), table
    anemo("convert", other, path, path, *names, "-o", tmp_path / "all.tef")
    assert report(tmp_path / "all.tef") | {"format": None} == merged | {"format": None}


def beside(other, path, *tables):
    """Those tables of the trace alone, and its rows of them in a merge."""
    alone, merged = report(path), report(other, path, "--name", "x_", "--name", "y_")
    own = {table: [row for row in merged[table] if "y_/" in str(row)] for table in tables}
    return {table: alone[table] for table in tables}, own_rows(own, "y_/")


@pytest.fixture(params=["loses events", "keeps crashing", "runs on for long"])
def troubled(request, tmp_path):
    if request.param == "keeps crashing":
        (tmp_path / "x.ctf").write_bytes((FIXTURES / "zephyr/bus-fault.ctf").read_bytes() * 8)
        return tmp_path / "x.ctf"
    return FIXTURES / "zephyr" / ("overload.ctf" if request.param == "loses events" else "time.ctf")


@pytest.mark.parametrize(
    ("fixture", "tables"),
    [
        ("zephyr/deadlock.ctf", ["deadlocks", "still_blocked", "late_causes"]),
        ("zephyr/deadlock-summed.ctf", ["still_blocked"]),
        ("zephyr/philosophers-4.3.ctf", ["priority_inversions", "still_blocked"]),
        ("zephyr/demo-smp.ctf", ["memory_regions"]),
        ("freertos/pipeline.ctf", ["allocations", "jobs"]),
        ("freertos/ring.ctf", ["jobs"]),
    ],
)
def test_the_trouble_of_one_core_hides_nothing_of_another(troubled, fixture, tables):
    alone, merged = beside(troubled, FIXTURES / fixture, *tables)
    assert all(alone.values())
    assert merged == own_rows(alone, "y_/")


def merged_file(path, *traces):
    anemo("convert", *traces, "--name", "app", "--name", "net", "-o", path)
    return path


def test_a_budget_knows_whether_every_core_watched_for_lockouts(tmp_path):
    watching, blind = FIXTURES / "zephyr/keyword-flow.ctf", FIXTURES / "stream-v2.ctf"
    (budget := tmp_path / "budget.ini").write_text("[interrupts_locked *]\nmax = 1 s\n")
    for other, status, words in ((watching, 0, "none was seen"), (blind, 1, "did not watch")):
        both = merged_file(tmp_path / "both.tef", watching, other)
        assert words in anemo("check", both, "--budget", budget, status=status).stdout


def test_an_elf_is_not_taken_for_all_of_a_merged_trace(board, tmp_path):
    both = merged_file(tmp_path / "both.tef", board("a", pulses(1)), board("b", pulses(2)))
    result = report(both, "--elf", elf("demo"))
    assert result["memory_map"] is None
    assert "was not used, as this trace is merged" in result["warnings"][0]


def test_an_empty_option_stands_for_none_when_given_once_too():
    both = [FIXTURES / "stream-v2.ctf"] * 2
    assert report(*both, "--elf", "") == report(*both)


def test_an_unnamed_model_of_a_merged_trace_is_still_unnamed(tmp_path):
    gesture, flow, vww = (FIXTURES / f"runtimes/layout-{n}.ctf" for n in ("gesture", "flow", "vww"))
    old = merged_file(tmp_path / "old.tef", gesture, flow)
    new = merged_file(tmp_path / "new.tef", gesture, vww)
    changes = json.loads(anemo("diff", old, new, "--json").stdout)["changes"]
    (inference,) = (row for row in changes if row["kind"] == "inference")  # app's is the same
    for side, path in (("old", flow), ("new", vww)):
        assert inference[side]["name"] == f"net/{report(path)['models'][0]['name']}"
    models = report(old, "--model", FIXTURES / "runtimes/gesture.tflite")["models"]
    assert models[0]["name"] == "app/gesture"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("report A A A --elf x --elf y", "--elf once for each of the 3"),
        ("report A A --name x", "--name once for each of the 2"),
        ("report A A --name x --name x", "given twice"),
        ("report A A --name x/y --name z", "leave out /"),
        ("report A --same-clock", "is for several"),
        ("convert A A -o folder/", "clean CTF holds one recording"),
        ("view tcp:127.0.0.1:1 tcp:127.0.0.1:2", "record several with 'anemo capture'"),
        ("capture /dev/no-such-a /dev/no-such-a", "named twice"),
        ("capture /dev/no-such-a /dev/no-such-b -o x.ctf", "-o takes a folder"),
        ("capture /dev/no-such-a /dev/no-such-b", "no such port"),
    ],
)
def test_wrong_usage_is_explained(arguments, cause, tmp_path):
    words = [FIXTURES / "stream-v2.ctf" if word == "A" else word for word in arguments.split()]
    assert cause in refusal(*words, cwd=tmp_path)
    assert not list(tmp_path.iterdir())
