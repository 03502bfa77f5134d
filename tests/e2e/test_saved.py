"""What the first release saved stays whole. Never rewrite saved-v1/; a new format adds a folder."""

import gzip
import json
import shutil
from collections import defaultdict

import pytest
from converted import convert
from support import FIXTURES, anemo, report

SAVED = FIXTURES / "saved-v1"


def rows(tef):
    by_kind = defaultdict(list)
    for event in json.loads(tef):
        for kind, row in event.items():
            if kind.startswith("anemo_") and isinstance(row, dict):
                by_kind[kind].append({**row, "ts": event["ts"], "args": event.get("args")})
    return by_kind


@pytest.mark.parametrize("name", ["demo", "overload", "perf", "totals"])
def test_every_field_of_a_saved_tef_comes_back(name, tmp_path):
    saved = gzip.decompress((SAVED / f"{name}.tef.gz").read_bytes())
    (tmp_path / "saved.tef").write_bytes(saved)
    old, new = rows(saved), rows(convert(tmp_path / "saved.tef", "tef"))
    assert len(old) > 10
    for kind in old:
        kept = [
            {key: row.get(key) for key in was}
            for was, row in zip(old[kind], new[kind], strict=True)
        ]
        assert kept == old[kind], kind


def test_saved_clean_ctf_gives_the_figures_of_its_capture():
    clean, capture = report(SAVED / "clean"), report(FIXTURES / "stream-v1.ctf")
    for key in "events", "duration_ns", "threads", "spans", "models", "counters":
        assert clean[key] == capture[key], key


def test_a_saved_budget_passes_the_trace_that_it_was_proposed_from():
    trace, model = FIXTURES / "runtimes/tflm-demo.ctf", FIXTURES / "runtimes/gesture.tflite"
    result = anemo("check", trace, "--model", model, "--budget", SAVED / "budget.ini")
    assert "FULLY_CONNECTED_0_5" in result.stdout


def test_a_saved_configuration_is_still_known_as_ours(tmp_path):
    folder = shutil.copytree(SAVED / "config", tmp_path / "app")
    anemo("config", folder, "--memory", "2s")
    assert "CONFIG_ANEMO_MEMORY_INTERVAL_MS=2000" in (folder / "anemo.conf").read_text()
