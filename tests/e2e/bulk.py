"""Input that is too large to commit: generated, sparse or endless."""

import json
import subprocess
from contextlib import contextmanager

import sample_stream
from support import anemo, caps

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30


def saved(folder, content, name="input"):
    path = folder / name
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def sparse(folder, size, head=b"", name="sparse"):
    path = saved(folder, head, name)
    with path.open("r+b") as file:
        file.truncate(size)
    return path


@contextmanager
def piped(script):
    with subprocess.Popen(script, shell=True, stdout=subprocess.PIPE) as source:
        yield source.stdout


def capped_report(path, *arguments, **bounds):
    return json.loads(anemo("report", path, "--json", *arguments, **caps(**bounds)).stdout)


def stream(records, step=16, per_packet=24):
    """Each is (id, layout, *fields), and perhaps a text; they come `step` nanoseconds apart."""

    def pack(place, number, layout="", *fields):
        text = fields[-1] if fields and isinstance(fields[-1], str) else None
        values = fields if text is None else fields[:-1]
        return sample_stream.record(number, place * step & 0xFFFFFF, layout, *values, text=text)

    packed = [pack(place, *record) for place, record in enumerate(records)]
    return b"".join(
        sample_stream.packet(
            packed[at : at + per_packet], at * step, sequence=at // per_packet & 0xFFFF, before=at
        )
        for at in range(0, len(packed), per_packet)
    )


def slices(count, **members):
    """TEF. A member that is a function gets the event's number."""
    usual = {"name": "a", "ph": "X", "ts": lambda n: 10 * n, "dur": 5, "pid": 1, "tid": 1}
    members = usual | members
    return [{k: v(n) if callable(v) else v for k, v in members.items()} for n in range(count)]
