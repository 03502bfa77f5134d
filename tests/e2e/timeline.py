"""Writes Anemo's stream from docs/wire-format.md, for timelines that can be added up by hand."""

import struct
import zlib

US = 1000  # a tick, in nanoseconds

RECORDS = {
    "overhead": (4, "IB"),
    "recorder_enter": (5, "B"),
    "recorder_exit": (6, ""),
    "info": (7, "IBBB"),
    "firmware": (8, "QQQII"),
    "cost": (9, "HHB"),
    "name": (10, "IB"),
    "scope_begin": (16, "B"),
    "scope_end": (17, "B"),
    "function_enter": (20, "I"),
    "function_exit": (21, "I"),
    "function_total": (22, "QQII"),
    "mark": (24, "iH"),
    "counter": (25, "iH"),
    "log": (28, ""),
    "interrupt_enter": (32, "h"),
    "interrupt_exit": (33, ""),
    "thread_switch": (34, "IB"),
    "thread_ready": (35, "I"),
    "thread_priority": (36, "Ih"),
    "thread_stop": (37, "IB"),
    "kernel_call": (40, "IB"),
    "kernel_value": (41, "II"),
    "kernel_wait": (42, "IB"),
    "inference_begin": (48, "H"),
    "inference_end": (49, "H"),
    "layer_begin": (50, "BBBB"),
    "layer_end": (53, ""),
    "model": (54, "QIIIIIHB"),
    "memory": (56, "IIIIIB"),
    "cpu_load": (57, "HB"),
    "temperature": (58, "iB"),
    "layout": (68, "B"),
    "allocation": (80, ""),
    "wait_timeout": (138, "B"),
    "thread_birth": (160, "I"),
    "inference_failed": (161, "Hh"),
    "processor": (162, "I"),
    "summed_switch": (164, "I"),
    "deadline": (167, "I"),
    "thread_role": (168, "IB"),
    "left_out": (169, "IB"),
    "flow_begin": (180, "IH"),
    "flow_step": (181, "IH"),
    "flow_end": (182, "IH"),
    "flow_deadline": (183, "IH"),
    "release": (196, "II"),
    "arena": (224, "QHh"),
}
NAME_KINDS = ["scope", "mark", "counter", "model", "operator", "thread", "interrupt", "object"]
PREEMPTED, BLOCKED, ASLEEP, EXITED = 1, 2, 3, 5
ALL_CLASSES, THREADS_CLASS = (1 << 17) - 1, 1 << 5
SEMAPHORE_GIVE, SEMAPHORE_TAKE, MUTEX_LOCK, MUTEX_UNLOCK = 1, 2, 4, 5
STACK, HEAP = 0, 1
IDLE_ROLE, RECORDER_ROLE = 1, 2


class Timeline:
    """One boot of one CPU, with a packet for each record. Times are in microseconds."""

    def __init__(self, thread=0, cpu=0, version=2):
        self.bytes, self.version = bytearray(), version
        self.time = self.count = self.depth = self.dropped = self.flags = 0
        self.thread, self.cpu = thread, cpu

    def at(self, time, record, *values, text=None, rest=b""):
        number, layout = RECORDS[record]
        body = struct.pack(f"<I{layout}", number | (time & 0xFFFFFF) << 8, *values) + rest
        if text is not None:
            body += (text if isinstance(text, bytes) else text.encode()) + b"\0"
        bits = 8 * (40 + len(body))
        header = struct.pack("<IBBHQI", 0xC1FC1FC1, self.version, self.cpu, bits, time, 10**6)
        header += struct.pack("<HBB", self.count & 0xFFFF, self.depth, self.flags)
        header += struct.pack("<III", self.count, self.dropped, self.thread)
        self.bytes += header + struct.pack("<I", zlib.crc32(header + body)) + body
        self.time, self.count, self.flags = time, self.count + 1, 0
        self.depth += {"interrupt_enter": 1, "interrupt_exit": -1}.get(record, 0)
        if record == "thread_switch":
            self.thread = values[0]

    def name(self, kind, key, text):
        self.at(self.time, "name", key, NAME_KINDS.index(kind), text=text)

    def span(self, start, end, kind, *values):
        first, last = ("enter", "exit") if kind in ("function", "interrupt") else ("begin", "end")
        self.at(start, f"{kind}_{first}", *values)
        self.at(end, f"{kind}_{last}", *(() if kind in ("interrupt", "layer") else values))

    def drop(self, events):
        self.dropped += events
        self.flags = 1

    def save(self, folder):
        path = folder / "trace.ctf"
        path.write_bytes(self.bytes)
        return path
