"""seeds.py FOLDER: writes each target's first inputs, from our fixtures and generators.
They are small, because a fuzzer then tries more, and each must be one that its target accepts."""

import json
import re
import shutil
import struct
import sys
from collections import Counter
from pathlib import Path

import foreign_seeds
import perf_seeds
import pte_writer
import sample_models
import sample_stream
import streams
import tflite_writer
import vela_models
from support import FIXTURES, ROOT, anemo

RECORDINGS = ["stream-v?.ctf", "zephyr/*.ctf", "runtimes/*.ctf", "zephelin-compat/*.ctf"]
RECORDINGS += ["renode/sampled-*.ctf"]
AMOUNTS = "events|bytes|ram|size|peak|arena|weight|calls|orphan|^value$|^used$"
TIMED_ROWS = {"begin", "end", "mark", "point", "run", "state", "priority", "sample", "source_line"}


def fixtures(*patterns):
    return [path.read_bytes() for pattern in patterns for path in sorted(FIXTURES.glob(pattern))]


def some_packets(stream, first):
    return b"".join(streams.MAGIC + each for each in stream.split(streams.MAGIC)[first:][:3])[:1200]


def version_2():
    """Its own records and unknown ones, plain and then in envelopes with console text."""
    record, other = sample_stream.record, sample_stream.OTHER
    life = [
        record(160, 1, "I", other),
        record(34, 1, "IB", other, 1),
        record(37, 1, "IB", other, 5),
    ]
    life += [record(56, 1, "5IB", 64, 32, 8, 8, other, 0), record(34, 1, "IB", 1, 5)]
    rest = [record(168, 2, "IB", 1, 1), record(162, 3, "I", 9), record(224, 3, "QHh", 8, 1, 1)]
    rest += [
        record(48, 4, "H", 1),
        record(161, 5, "Hh", 1, 1),
        sample_stream.console_line(6, b"a\n"),
    ]
    plain = sample_stream.packets(life * 3, [*rest, record(100, 7, "BB", 1, 0), record(129, 8)])
    first, second = map(sample_stream.envelope, plain)
    inside = second[:45] + sample_stream.said(b"a\n\xf8\0$ ") + sample_stream.RESUME + second[45:]
    return [b"a\n".join(plain) * 2, (sample_stream.said(b"boot\n") + first + inside) * 2]


def packets(folder):
    anemo("convert", folder / "budget-old.ctf", "-o", f"{folder}/clean/")
    clean = b"".join(path.read_bytes() for path in sorted(folder.glob("clean/*/cpu*")))
    cuts = [some_packets(each, first) for each in fixtures(*RECORDINGS) for first in (1, -3)]
    return [
        sample_stream.boot(),
        b"console\n" + sample_stream.boot() * 2,
        clean,
        *filter(None, cuts),
        *version_2(),
    ]


def text():
    """Packets of a few lines, which between them have each kind of record once."""
    seeds = []
    for content in fixtures("stream-v1.txt", "zephelin-compat/*.txt"):
        lines = re.findall(rb"(?m)^(@\S+ \S+ (\w+).*? \*)\w{4}\r?$", content)
        first_of_kind = {kind: line for line, kind in reversed(lines)}
        varied = [line for line, kind in lines if first_of_kind[kind] == line]
        seeds += [varied[:1] + varied[at : at + 12] for at in range(1, len(varied), 12)]
        seeds.append(
            [b"console"] + [line for line, kind in lines if kind == b"packet"][:4] + varied[1:6]
        )
    return [b"\n".join(lines) + b"\n" for lines in seeds]


def json_lines(value):
    """With a line for each object of a list, as the mutator moves lines."""
    return json.dumps(value, separators=(",", ":")).replace("},{", "},\n{").encode()


def own_tef(*arguments):
    """All of the tables and a few rows of each timed kind, less what the reader does not need."""
    events, seen = [], Counter()
    for event in json.loads(anemo("convert", *arguments, "--format=tef", "-o-").stdout):
        key = next((key for key in event if key.startswith("anemo_")), "")
        seen[key] += 1
        if event["name"] == "MODEL":
            events.append(event)
        elif key and (key[6:] not in TIMED_ROWS or seen[key] <= 4):
            row = {key: {name: value for name, value in event[key].items() if value != ""}}
            timed = ("ts", "tid", "args") if key[6:] in {*TIMED_ROWS, "gap"} else ()
            events.append({name: event[name] for name in timed if name in event} | row)
    return events


def at_the_limits(events):
    """The same rows, lasting as long as a trace can, and with each amount at its largest."""
    end = max(event.get("anemo_boot", {}).get("end_ns", 0) for event in events)

    def stretch(name, value):
        if isinstance(value, dict):
            return {inner: stretch(inner, each) for inner, each in value.items()}
        if name == "ts" or name.endswith("_ns"):
            return int(float(value) * 1000) * (2**62 // end) // 1000
        return 2**64 - 1 if re.search(AMOUNTS, name) else value

    return [stretch("", event) for event in events]


def tef(folder, recordings):
    name, record = sample_stream.name, sample_stream.record
    (folder / "tiny.json").write_text(json.dumps(sample_models.tvm_metadata()))
    layer = [name(sample_stream.OPERATOR, 1, sample_models.CONV), record(48, 1, "H", 1)]
    layer += [record(50, 2, "4B", 1, 0, 0, 1), record(53, 9), record(49, 9, "H", 1)]
    (folder / "tiny.ctf").write_bytes(sample_stream.packet(layer))
    (folder / "perf.data").write_bytes(recordings[0])
    own = [
        own_tef(folder / "budget-old.ctf"),
        own_tef(folder / "tiny.ctf", "--model", folder / "tiny.json"),
        own_tef(FIXTURES / "zephyr/synchronization-4.0.ctf"),
        own_tef(folder / "perf.data"),
        foreign_seeds.RARER_ROWS,
    ]
    npu_trace, npu_model, database = vela_models.save(folder)
    npu = own_tef(npu_trace, "--model", npu_model, "--model", database)
    others = [npu, foreign_seeds.LISTED_ROWS, *foreign_seeds.tef()]
    return list(map(json_lines, [*own, *map(at_the_limits, own), *others]))


def html(folder):
    """A report, less the viewer."""
    anemo("convert", folder / "budget-old.ctf", "-o", folder / "report.html")
    wanted = rb'<meta name="generator".*?>|\n<script[^>]*"trace".*?</script>'
    return [b"".join(re.findall(wanted, (folder / "report.html").read_bytes(), re.DOTALL))]


def arm_index():
    """An inline entry, one that cannot unwind, a long table, and one with a personality. Then
    their functions, which push, call and pop in each instruction set."""
    words = []
    for number, content in enumerate([0x80A8B0B0, 1, 12, 12]):
        words += [52 + number * 24 - number * 8, content]
    index = struct.pack("<13I", *words, 0x8101B108, 0x8400B0B0, 0x100, 0x01B201C9, 0x81A9B0B0)
    thumb = struct.pack("<8H", 0xB510, 0xB082, 0xF000, 0xF800, 0xD000, 0xB002, 0xBD10, 0x4770)
    arm = struct.pack("<5I", 0xE92D4010, 0xE24DD008, 0xEB000000, 0xE28DD008, 0xE8BD8010)
    return [index + thumb * 6, index + arm * 6]


def ring():
    """A ring of four packets that fills as it is looked at, and then a reset."""
    recorder, rings, blocks, classes, size = 0x10, 0x100, 0x200, 8, 128
    layout = struct.pack("<4B2H10B6x", 1, 4, 1, 0, size, 4, 16, 0, 4, 8, 16, 0, 4, 8, 16, 12)
    descriptor = layout + struct.pack("<8I", recorder, rings, blocks, classes, 12, 0, 0, 0x100)

    def write(place, content):
        return struct.pack("<HB", place, len(content)) + content

    def fill(number):
        times = [100 * number + step for step in range(4)]
        body = [sample_stream.record(16 + at % 2, time, "B", 1) for at, time in enumerate(times)]
        packet = sample_stream.packet(body, times[0], sequence=number, before=4 * number)
        start = blocks + number % 4 * size
        state = struct.pack("<2I", start + len(packet), start)
        return write(start, packet) + write(rings, state) + write(1, b"")

    names = write(0x180, struct.pack("<3IB", 0x1A0, 0x1E0, 1, sample_stream.SCOPE))
    names += write(0x1A0, struct.pack("<3IB", 0, 0x1E0, 1, sample_stream.MODEL))
    names += write(0x1E0, b"filter") + write(recorder, struct.pack("<I12xI", 0x180, 300))
    start, last = descriptor + write(classes, b"\xff") + names, write(2, b"")
    return [start + b"".join(map(fill, order)) + last for order in ([0, 1], [1, 2, 3, 4, 0])]


def budgets(folder):
    manual = re.findall(rb"```ini\n(.*?)```", (ROOT / "docs/compare.md").read_bytes(), re.DOTALL)
    proposed = anemo("check", folder / "budget-new.ctf", "--propose").stdout.encode()
    bare = [re.sub(rb" *[;#].*", b"", each) for each in [*manual, proposed]]
    sections = [b"[" + each for content in bare for each in content.split(b"\n[")[1:]]
    return [b"\n".join(sections[at : at + 4]) for at in range(0, len(sections), 4)]


def tcl():
    results = [b"0x1 0xc1fc1fc1", b"0x0 0x1 0x2 0x3 0x4 0xffffffff", b"written"]
    return b"anemo 2 read_memory\x1a\n" + b"".join(each + b"\x1a\x1a\n" for each in results)


def seeds(folder):
    (folder / "budget-old.ctf").write_bytes(sample_stream.boot())
    (folder / "budget-new.ctf").write_bytes(
        sample_stream.boot() + (FIXTURES / "zephyr/demo-m0.ctf").read_bytes()
    )
    (folder / "kernel.tsdl").write_text(foreign_seeds.kernel_tsdl())
    recordings = perf_seeds.recordings(folder / "sysroot")
    models = [sample_models.mixed(), sample_models.unusual()]
    loose = tflite_writer.tflite([sample_models.chain(sample_models.WASTEFUL)])
    planned = sample_models.with_plan(models[0][0], [0, -1, 4, 8, 16, -1])
    vela = vela_models.model()
    (folder / "vela.tflite").write_bytes(vela)
    graph, metadata = map(json_lines, [sample_models.tvm_graph(), sample_models.tvm_metadata()])
    replies = b"PacketSize=1000\nS05\n01020304\nO41\n0*~0*~00\n00\nOK\nOK\nT05watch:2000;\n"
    return {
        "arm_attributes": [b"A\x19\0\0\0aeabi\0\1\x0f\0\0\0\x057E-M\0\x06\x0d\x07M"],
        "budget": budgets(folder),
        "ctf": foreign_seeds.ctf(),
        "ethosu": [
            vela_models.front().payload(),
            vela_models.blob(vela_models.back().payload(vela_models.U65)),
        ],
        "exidx": arm_index(),
        "gdb": [replies + b"00\nOK\nS05\nOK\n00\n02000000\n1011\nOK\nOK\nOK\nOK\n00000000\n"],
        "html": html(folder),
        "mini_debug": [perf_seeds.mini_debug(folder / "sysroot")],
        "objdump": [
            b"00000100 <f>:\n 100:\tldr\tr1, [pc, #16]\t@ (114 <f+0x14>)\n 102:\tbl\t40 <g>\r\n",
            b" 100:  \tbne\t0x100 <f<int>(a, b)> @ imm = #-4\n 104: 14 00 00 20\t.word\t0x14\n",
        ],
        "packets": packets(folder),
        "perf": recordings,
        "perf_output": [b"".join(perf_seeds.opening())],
        "plain_text": [b"\033[1;32m$ \033[m\033[2D\033[Jab\b\033]0;t\a\033[3C\033[5;1H\033(B\r\n"],
        "pte": [
            pte_writer.pte(pte_writer.classifier()),
            pte_writer.pte(pte_writer.portable()),
            pte_writer.pte(pte_writer.failing(), pte_writer.branching(), pte_writer.getter()),
        ],
        "ring": ring(),
        "tcl": [tcl()],
        "tef": tef(folder, recordings),
        "text": text(),
        "tflite": [
            *fixtures("**/*.tflite"),
            *map(tflite_writer.tflite, models),
            planned,
            loose,
            vela,
        ],
        "tsdl": foreign_seeds.tsdl(),
        "tvm": [graph, metadata, graph + b"\0" + metadata],
        "vela_database": [vela_models.database(3), vela_models.database(4)],
        "zephelin_text": fixtures("zephelin-text.txt"),
    }


def main(folder):
    if (folder / "sysroot").is_dir():  # so it is ours
        shutil.rmtree(folder)
    (folder / "sysroot").mkdir(parents=True)
    for target, inputs in seeds(folder).items():
        (folder / target).mkdir()
        for number, content in enumerate(inputs):
            (folder / target / f"seed-{number}").write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
