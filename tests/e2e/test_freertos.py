"""Streams that the FreeRTOS port wrote in QEMU and Renode. The expected values are the kernel's own
or a timer's of the board, put into the stream, or follow from fixtures/freertos/scenarios.c."""

import json

import pytest
from converted import convert, csv_rows
from support import FIXTURES, named, report

STREAMS = FIXTURES / "freertos"
PIPELINE = STREAMS / "pipeline.ctf"
TWO_MODELS = STREAMS / "two-models.ctf"
MS = 1_000_000
INSTRUCTION_NS = 64
HEAP_HEADER_BYTES = 8
BUSY_TASKS = "filter", "logger", "display", "listener", "Tmr Svc"


def shares(times):
    return {name: time / sum(times.values()) for name, time in times.items()}


def stated(stream, name):
    return [row for row in csv_rows(stream, "event") if row["name"] == name]


def value_of(stream, name):
    return int(stated(stream, name)[-1]["value"])


def test_tasks_have_the_shares_of_the_kernels_statistics():
    """The kernel counts interrupts and the recorder as part of the task that they came in. Muted
    ticks belong to no task in the trace, and come evenly, so they leave the shares alone."""
    until_ns = stated(PIPELINE, "board us")[-1]["start_ns"]
    ours = {
        task["name"]: task["cpu_ns"] + task["interrupts_ns"] + task["recorder_ns"]
        for task in report(PIPELINE, "--to", f"{until_ns}ns")["threads"]
        if task["cpu_share"] > 0.01
    }
    kernels = {name: value_of(PIPELINE, name) for name in ("IDLE", *BUSY_TASKS)}
    assert shares(ours) == pytest.approx(shares(kernels), rel=0.02)


def test_tasks_take_the_time_that_the_kernel_counts_without_the_recorder():
    alone_us = json.loads((STREAMS / "pipeline-alone.json").read_text())
    tasks = report(PIPELINE)["threads"]
    ours_us = {name: named(tasks, name)["cpu_ns"] / 1000 for name in BUSY_TASKS}
    assert ours_us == pytest.approx(alone_us, rel=0.02)


def test_a_stacks_headroom_is_the_kernels_high_water_mark():
    stream = STREAMS / "deadlock.ctf"  # whose stacks cannot grow after the last sample
    regions = report(stream)["memory_regions"]
    for name in "radio", "storage", "Tmr Svc":
        stack = named(regions, name)
        kernels = int(stated(stream, name)[-1]["second_value"])
        assert stack["size_bytes"] - stack["peak_bytes"] == kernels


def test_tasks_have_the_kernels_priorities_also_once_saved(tmp_path):
    saved = tmp_path / "saved.json"
    saved.write_text(convert(PIPELINE, "tef"))
    for trace in PIPELINE, saved:
        tasks = report(trace)["threads"]
        priorities = {task["name"]: task["priority"] for task in tasks}
        assert {"IDLE": 0, "listener": 1, "filter": 4, "set up": 5}.items() <= priorities.items()
        assert [task["name"] for task in tasks if task["idle"]] == ["IDLE"]


def test_each_kind_of_wait_names_its_object():
    figures = report(PIPELINE)
    assert (figures["lost_events"], figures["damaged_bytes"]) == (0, 0)
    rounds = value_of(PIPELINE, "timer interrupts")
    assert named(figures["spans"], "irq 9")["count"] == rounds
    waits = {row["call"]: row for row in figures["blocking"]}
    assert {call: row["count"] for call, row in waits.items()} == {
        "queue_get": rounds,
        "stream_read": rounds,
        "event_wait": rounds,
        "notify_wait": 19,
    }
    objects = [waits[call]["object"] for call in ("queue_get", "event_wait", "notify_wait")]
    assert objects == ["readings", "flags", "listener"]


def test_the_idle_task_is_known_in_a_ring_that_has_lost_the_start():
    figures = report(STREAMS / "ring.ctf")
    assert figures["lost_events"] > 0
    assert [task["name"] for task in figures["threads"] if task["idle"]] == ["IDLE"]


def test_the_applications_suspensions_of_the_scheduler_are_lockouts():
    """Of the kernel's own, only that of uxTaskGetSystemState() is."""
    display, judge = report(PIPELINE)["lockouts"]
    assert (display["worst_thread"], judge["worst_thread"]) == ("display", "judge")
    assert display["count"] == value_of(PIPELINE, "timer interrupts")
    assert display["length"]["min_ns"] == pytest.approx(2 * MS, rel=0.03)


def test_a_timers_callback_is_a_span():
    (beat,) = [span for span in report(PIPELINE)["spans"] if span["kind"] == "timer"]
    assert beat["count"] == 19
    assert beat["cpu_ns"] == pytest.approx(19 * 2 * MS, rel=0.02)


def test_the_heap_and_its_leak_are_the_kernels():
    figures = report(PIPELINE)
    sites = figures["allocations"]
    (heap,) = [region for region in figures["memory_regions"] if region["kind"] == "heap"]
    free_bytes = value_of(PIPELINE, "free heap")
    assert sum(site["held_bytes"] for site in sites) == heap["size_bytes"] - free_bytes
    assert {site["pool"] for site in sites} == {heap["name"]}
    (leak,) = [site for site in sites if site["leaking"]]
    assert leak["thread"] == "logger"
    assert leak["held_bytes"] == value_of(PIPELINE, "timer interrupts") * (40 + HEAP_HEADER_BYTES)


def test_a_semaphore_as_a_lock_is_an_unbounded_inversion():
    stream = STREAMS / "inversion.ctf"
    (found,) = report(stream)["priority_inversions"]
    who = [found[key] for key in ("kind", "thread", "object", "holder", "delayed_by")]
    assert who == ["unbounded", "high", "bus", "low", "middle"]
    assert found["blocked_ns"] == pytest.approx(value_of(stream, "waited us") * 1000, rel=0.01)


def test_a_mutex_bounds_it_by_lending_its_holder_a_priority():
    stream = STREAMS / "inheritance.ctf"
    figures = report(stream)
    (found,) = figures["priority_inversions"]
    assert (found["kind"], found["holder"]) == ("bounded", "low")
    assert found["blocked_ns"] == pytest.approx(value_of(stream, "waited us") * 1000, rel=0.03)
    low = named(figures["threads"], "low")
    assert (low["priority"], low["most_urgent_priority"]) == (1, 3)


def test_a_deadlock_is_named():
    (found,) = report(STREAMS / "deadlock.ctf")["deadlocks"]
    waits = dict(zip(found["threads"], found["objects"], strict=True))
    assert waits == {"radio": "flash", "storage": "spi"}
    assert found["certain"]


@pytest.mark.parametrize(
    ("stream", "reason"),
    [("fault", "bus fault"), ("assertion", "failed assertion"), ("overflow", "stack overflow")],
)
def test_a_crash_has_its_reason_and_task(stream, reason):
    (crash,) = report(STREAMS / f"{stream}.ctf")["crashes"]
    assert (crash["reason"], crash["thread"]) == (reason, "rx")


def test_totals_keep_counts_and_a_scope_true_on_a_slow_link():
    stream = STREAMS / "overload.ctf"
    figures = report(stream)
    timer, work = named(figures["spans"], "irq 9"), named(figures["spans"], "work")
    assert timer["count"] == value_of(stream, "timer interrupts")
    assert timer["summed"] > 0.9 * timer["count"]
    assert work["cpu_ns"] == pytest.approx(work["count"] * 20 * MS, rel=0.005)


def test_cmsis_rtos_has_its_names_and_tickless_idle_keeps_the_kernels_time():
    stream = STREAMS / "cmsis-tickless.ctf"
    figures = report(stream)
    assert named(figures["threads"], "sensor")["priority"] == 40  # osPriorityHigh
    assert named(figures["marks"], "mutex_lock i2c")["count"] == 12 + 36
    assert named(figures["spans"], "power_state tickless")["wall_ns"] > 0.8 * figures["duration_ns"]
    offsets = [int(row["start_ns"]) - int(row["value"]) * MS for row in stated(stream, "kernel ms")]
    assert len(offsets) == 12 and max(offsets) - min(offsets) < MS


def test_the_time_follows_the_boards_through_sleeps_that_interrupts_cut_short():
    marks = stated(STREAMS / "sleepy.ctf", "board us")
    offsets_us = [int(row["start_ns"]) / 1000 - int(row["value"]) for row in marks]
    assert len(marks) == 11 and max(offsets_us) - min(offsets_us) < 100


def test_samples_give_a_tasks_functions_their_shares():
    heavy, light = range(0x195C, 0x1966), range(0x1966, 0x1970)
    rows = report(STREAMS / "sampled.ctf", "--all")["profile"]["functions"]
    heavy_samples, light_samples = (
        sum(row["self_samples"] for row in rows if row["name"] in names)
        for names in ([f"{address:#010x}" for address in code] for code in (heavy, light))
    )
    assert heavy_samples / (heavy_samples + light_samples) == pytest.approx(0.75, abs=0.02)


def test_two_models_keep_their_times_though_one_preempts_the_other():
    figures = report(TWO_MODELS)
    alone = json.loads((STREAMS / "two-models-alone.json").read_text())
    assert figures["lost_events"] == 0
    assert [model["count"] for model in figures["models"]] == [3, 2]
    for model, true_ns in zip(figures["models"], (alone["gesture"], alone["keyword"]), strict=True):
        layers = sorted(model["layers"], key=lambda layer: layer["index"])
        cpu_ns = [layer["cpu_ns"] / layer["count"] for layer in layers]
        assert cpu_ns == pytest.approx(true_ns, rel=0.01, abs=15 * INSTRUCTION_NS)


@pytest.mark.parametrize("size", range(20_000, 50_000, 7_000))
def test_the_ticks_that_wake_a_task_are_no_job_where_the_last_totals_are_missing(size, tmp_path):
    (tmp_path / "cut.ctf").write_bytes(TWO_MODELS.read_bytes()[:size])
    assert [job["thread"] for job in report(tmp_path / "cut.ctf")["jobs"]] == ["control"]


def test_the_idle_tasks_wait_for_its_first_turn_is_no_latency():
    threads = report(TWO_MODELS)["threads"]
    assert named(threads, "IDLE")["latency"] is None
    assert named(threads, "keyword")["latency"]["max_ns"] > 600 * MS  # behind the other model
