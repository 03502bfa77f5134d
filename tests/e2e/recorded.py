"""Figures of the streams that were recorded on Zephyr and TFLite Micro, against the truth that was
taken with them. As a program, it prints the worst for `make bench`."""

import json
import re
import tempfile

from converted import csv_rows
from firmware import NS_PER_INSTRUCTION, output
from support import FIXTURES, anemo, named, report

TIME = FIXTURES / "zephyr/time.ctf"
TWO_MODELS = FIXTURES / "runtimes/tflm-threads.ctf"
FINGERPRINTS = {"keyword": 0x5A9D2A02, "gesture": 0x7BBE6DCD}
LAYER_COSTS = {"begin": 7, "end": 8}  # enum anemo_cost


def thread_errors():
    """By thread above 1% load: how far its time is from the kernel's own, as a part of that."""
    rows = csv_rows(TIME, "event")
    until_ns = named(rows, "kernel statistics")["start_ns"]
    errors = {}
    for thread in report(TIME, "--to", f"{until_ns}ns")["threads"]:
        if thread["cpu_share"] > 0.01:
            kernel_ns = int(named(rows, thread["name"])["value"]) * 1000
            ours_ns = thread["cpu_ns"] + thread["interrupts_ns"] + thread["recorder_ns"]
            errors[thread["name"]] = abs(ours_ns / kernel_ns - 1)
    return errors


def last_uptime_ms():
    """The kernel's, and ours at that moment."""
    start_ns = report(TIME)["boot_list"][0]["device_start_ns"]
    last = [row for row in csv_rows(TIME, "event") if row["name"] == "uptime ms"][-1]
    return int(last["value"]), (start_ns + int(last["start_ns"])) / 1e6


def layer_errors():
    """For each layer, the worst error of its cpu time under load, as a part of the tolerance."""
    alone = json.loads((FIXTURES / "runtimes/tflm-alone.json").read_text())
    models = {model["fingerprint"]: model for model in report(TWO_MODELS)["models"]}
    return [
        max(abs(layer["cpu"][end] - truth) for end in ("min_ns", "max_ns"))
        / max(0.02 * truth, 10 * NS_PER_INSTRUCTION)
        for name, fingerprint in FINGERPRINTS.items()
        for layer, truth in zip(
            models[fingerprint]["layers"], alone[name]["layers_ns"], strict=True
        )
    ]


def layer_event_instructions():
    with tempfile.TemporaryDirectory() as folder:
        anemo("convert", TWO_MODELS, "-o", f"{folder}/")
        text = output("babeltrace2", folder, text=True)
    records = re.findall(r"before = (\d+), after = (\d+), kind = (\d+)", text)
    ticks = {int(kind): (int(before) + int(after)) / 16 for before, after, kind in records}
    tick_ns = 1e9 / report(TWO_MODELS)["boot_list"][0]["clock_hz"]
    return {end: ticks[kind] * tick_ns / NS_PER_INSTRUCTION for end, kind in LAYER_COSTS.items()}


def main():
    kernel_ms, our_ms = last_uptime_ms()
    print(f"zephyr_thread_error_percent {100 * max(thread_errors().values()):.2f}")
    print(f"zephyr_uptime_error_ms {abs(our_ms - kernel_ms):.2f}")
    for end, instructions in layer_event_instructions().items():
        print(f"tflm_layer_{end}_instructions {instructions:.0f}")
    print(f"tflm_layer_error_to_tolerance {max(layer_errors()):.2f}")


if __name__ == "__main__":
    main()
