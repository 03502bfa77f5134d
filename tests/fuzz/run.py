"""run.py fuzz NAME SECONDS: runs one fuzzer for that much CPU time.
run.py coverage NAME: says how much of its parser the corpus reaches."""

import json
import os
import re
import resource
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FUZZ, COVERAGE = ROOT / "build/fuzz", ROOT / "build/fuzz-coverage"
FINDINGS = ROOT / "tests/fuzz/findings"

# The longest input, and the parser's files under host/.
TARGETS = {
    "arm_attributes": (128, "elf/arm_attributes.c"),
    "budget": (512, "budget/budget.c budget/judge.c"),
    "ctf": (1536, "import/ctf/{choose,dialect,foreign,record,scan,timeline}.c import/zephyr/*.c"),
    "ethosu": (1536, "model/{ethosu_stream,npu}.c"),
    "exidx": (256, "unwind/arm_*.c"),
    "gdb": (512, "capture/remote.c"),
    "html": (2048, "import/html/*.c"),
    "mini_debug": (2048, "elf/mini_debug.c"),
    "objdump": (1024, "elf/objdump_output.c"),
    "packets": (
        1536,
        "import/anemo/{dictionary,mapper,meaning,reader}.c wire/{framer,ledger,records}.c",
    ),
    "perf": (4096, "import/perf/*.c unwind/{architecture,cfi,space,unwind}.c"),
    "perf_output": (1024, "record/stream.c"),
    "pte": (12288, "model/pte*.c"),
    "ring": (2048, "capture/{blocks,description,lane,recorder,ring}.c"),
    "tcl": (512, "capture/tcl.c"),
    "tef": (6912, "import/tef/*.c json/*.c model/{tef_model,npu_saved}.c trace/restore*.c"),
    "text": (2048, "import/anemo/text.c wire/text*.c base/lines.c"),
    "tflite": (3328, "model/{finish,flatbuffer,macs,tflite*}.c"),
    "tsdl": (2048, "tsdl/*.c import/ctf/{dialect,shape}.c"),
    "tvm": (2048, "model/tvm.c json/*.c model/json_parts.c"),
    "vela_database": (2048, "model/vela_database.c"),
    "zephelin_text": (1024, "import/text/*.c base/lines.c"),
}


def parser_files(name):
    patterns = []
    for word in TARGETS[name][1].split():
        start, choices, end = re.fullmatch(r"([^{]*)(?:{(.*)})?(.*)", word).groups("")
        patterns += [start + choice + end for choice in choices.split(",")]
    return sorted(path for pattern in patterns for path in (ROOT / "host").glob(pattern))


def write_dictionary(name):
    """The words that the parser's source has in quotes, and the seeds' own."""
    text = b"".join(path.read_bytes() for path in parser_files(name))
    words = set(re.findall(rb'(?<!include )"([\w :=.%(\[*@#-]{1,28})"', text))
    for seed in (FUZZ / "tests/fuzz/seeds" / name).iterdir():
        words |= set(re.findall(rb"[A-Za-z_]{4,28}", seed.read_bytes()))
    path = FUZZ / f"{name}.dict"
    path.write_bytes(b"".join(b'"%s"\n' % word for word in sorted(words | {b"\\xff\\xff"})))
    return path


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def fuzz(name, seconds):
    corpus, log = FUZZ / "corpus" / name, FUZZ / f"{name}.log"
    for folder in (corpus, FUZZ / "found"):
        folder.mkdir(parents=True, exist_ok=True)
    command = [FUZZ / f"tests/fuzz/fuzz_{name}", corpus, FUZZ / "tests/fuzz/seeds" / name]
    command += [*FINDINGS.glob(name), f"-dict={write_dictionary(name)}"]
    command += [f"-max_len={TARGETS[name][0]}", f"-artifact_prefix={FUZZ}/found/{name}-"]
    command += ["-timeout=10", "-malloc_limit_mb=160", "-rss_limit_mb=1024", "-print_final_stats=1"]
    command += ["-entropic_scale_per_exec_time=1", "-reload=0"]
    quick = {"ASAN_OPTIONS": "quarantine_size_mb=16:malloc_context_size=4"}
    with log.open("w") as output:
        process = subprocess.Popen(command, stderr=output, env=quick | os.environ)
    while process.returncode is None:
        try:
            process.wait(1)
        except subprocess.TimeoutExpired:
            if cpu_seconds(process) >= float(seconds):
                process.send_signal(signal.SIGUSR1)  # libFuzzer's request to end in good order
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    inputs = re.findall(r"executed_units: (\d+)", log.read_text(errors="replace")) or ["no"]
    verdict = f"failed; see {log.relative_to(ROOT)}" if process.returncode else "nothing found"
    print(f"{name}: {inputs[0]} inputs in {used:.0f} s of CPU; {verdict}")
    return process.returncode != 0


def coverage(name):
    program, counts = COVERAGE / f"tests/fuzz/fuzz_{name}", COVERAGE / name
    subprocess.run(
        [program, "--accepted", program.parent / "seeds" / name, "--any", FUZZ / "corpus" / name],
        env=os.environ | {"LLVM_PROFILE_FILE": f"{counts}.raw"},
        stderr=subprocess.DEVNULL,
        check=True,
    )
    subprocess.run(["llvm-profdata-14", "merge", f"{counts}.raw", "-o", counts], check=True)
    export = ["llvm-cov-14", "export", "-summary-only", program, f"-instr-profile={counts}"]
    summary = json.loads(subprocess.check_output([*export, *parser_files(name)]))
    lines = summary["data"][0]["totals"]["lines"]
    print(f"{name}: {lines['percent']:.0f}% of {lines['count']} lines")


if __name__ == "__main__":
    sys.exit({"fuzz": fuzz, "coverage": coverage}[sys.argv[1]](*sys.argv[2:]))
