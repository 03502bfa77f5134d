"""Each text format, as Windows and its editors save it."""

import json

import pytest
import perf_support as perf
import zephyr_streams as zephyr
from bulk import saved, slices
from sample_models import tvm_graph, tvm_metadata
from support import FIXTURES, anemo, refusal

KERNEL = 0xC0000000
CSV = ("-o-", "--format=csv")
# The file's name, its text, and a command that reads it.
FORMATS = {
    "budget": ("file", "[scope a]\nmax = 1 s\np50 = 2 s\n", ("check", "tef", "--budget", "file")),
    "tef": ("file", json.dumps({"traceEvents": slices(3)}, indent=1), ("convert", "file", *CSV)),
    "bare tef": ("file", "\n" + json.dumps(slices(3), indent=1), ("convert", "file", *CSV)),
    "tsdl": ("file", zephyr.tsdl(), ("convert", "ctf", "--metadata", "file", *CSV)),
    "graph": ("file", json.dumps(tvm_graph(), indent=1), ("model", "file", "--json")),
    "metadata": ("file", json.dumps(tvm_metadata(), indent=1), ("model", "file", "--json")),
    "kallsyms": ("file", f"{KERNEL:x} T _stext\n", ("report", "perf", "--kallsyms", "file")),
    "text": ("file", (FIXTURES / "stream-v1.txt").read_text(), ("convert", "file", *CSV)),
    "zephelin": ("file", (FIXTURES / "zephelin-text.txt").read_text(), ("convert", "file", *CSV)),
    "domains": ("domains.yaml", "default: app\n", ("convert", "ctf", "--build-dir", ".", *CSV)),
}


@pytest.fixture
def folder(tmp_path):
    saved(tmp_path, slices(3), "tef")
    saved(tmp_path, b"".join(zephyr.encode(zephyr.workload(20))), "ctf")
    kernel = perf.mmap(-1, KERNEL, 4096, KERNEL, "[kernel.kallsyms]_stext", perf.KERNEL)
    records = perf.attribute(0) + kernel + perf.sample(0, 1, KERNEL, mode=perf.KERNEL)
    saved(tmp_path, perf.PIPE_HEADER + records, "perf")
    (tmp_path / "app").mkdir()
    saved(tmp_path, zephyr.tsdl(), "app/ctf_metadata")
    return tmp_path


@pytest.mark.parametrize("form", FORMATS)
def test_line_ends_and_byte_order_marks(folder, form):
    name, text, command = FORMATS[form]
    windows = text.replace("\n", "\r\n")
    versions = [text, windows, "\ufeff" + text, "\ufeff" + windows]
    if form in ("text", "zephelin"):  # as PowerShell redirects a console
        versions.append(windows.encode("utf-16"))
    results = set()
    for version in versions:
        saved(folder, version, name)
        result = anemo(*command, cwd=folder)
        results.add((result.stdout, result.stderr))
    assert len(results) == 1


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("form", sorted(set(FORMATS) - {"text", "zephelin", "domains"}))
def test_utf16_is_named(folder, form, encoding):
    name, text, command = FORMATS[form]
    saved(folder, ("\ufeff" + text).encode(encoding), name)
    message = refusal(*command, cwd=folder)
    assert "file:" in message and "UTF-16" in message and "UTF-8" in message


@pytest.mark.parametrize("form", ["budget", "tsdl"])
def test_a_no_break_space_is_named(folder, form):
    name, text, command = FORMATS[form]
    saved(folder, text.replace("= 1", "=\xa01"), name)
    assert "no-break space" in refusal(*command, cwd=folder)
