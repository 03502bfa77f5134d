"""Command streams for an Ethos-U, and files around them in the forms that Vela writes.
vela_models.py FOLDER writes the sample model, its debug database and a trace of it."""

import struct
import sys
from pathlib import Path

from sample_models import with_plan
from tflite_writer import Builtin, Operator, Subgraph, Tensor, Type, fingerprint
from timeline import BLOCKED, IDLE_ROLE, PREEMPTED, Timeline

U55, U65, U85 = range(3)
CONSTANTS, ARENA, FAST, INTERNAL = 0, 1, 2, 0x103
STOP, CONV, DEPTHWISE, POOL, ELEMENTWISE, DMA = 0, 2, 3, 5, 6, 0x10
# The first registers of a feature map: its precision, tile sizes, region and bases.
INPUT, SECOND_INPUT = (0x105, 0x10A, 0x10F, 0x00), (0x185, 0x18A, 0x18F, 0x80)
OUTPUT = (0x114, 0x11A, 0x11F, 0x10)


class Commands:
    """Like Vela, it sets a register only to change it."""

    def __init__(self):
        self.bytes, self.registers, self.starts = b"", {}, []

    def put(self, code, parameter=0, word=None):
        command = struct.pack("<2H", code, parameter)
        if word is not None:
            command = struct.pack("<2HI", code | 0x4000, word >> 32, word & 0xFFFFFFFF)
        if self.registers.get(command[:2]) != command:
            self.bytes += command
        self.registers[command[:2]] = command

    def sizes(self, first, *values):
        for code, value in enumerate(values, first):
            self.put(code, value - 1)

    def start(self, code, mode=0):
        if code not in (STOP, DMA):
            self.starts.append(len(self.bytes))
        self.bytes += struct.pack("<2H", code, mode)
        return self

    def feature_map(self, registers, shape, base, region=ARENA):
        """Of int8, in one tile, with the channels last."""
        precision, tiles, region_register, bases = registers
        height, width, depth = shape
        self.put(precision, 1)
        self.sizes(tiles, width, height, height)
        self.put(region_register, region)
        for code, word in ((0, base), (4, depth), (5, width * depth)):
            self.put(bases + code, word=word)
        if registers == INPUT:
            self.sizes(0x104, depth)
        if registers == OUTPUT:
            self.sizes(0x111, width, height, depth)

    def kernel(self, height, width, stride=(1, 1), dilation=(1, 1), padding=(0, 0, 0, 0)):
        """The padding is at the top, left, right and bottom."""
        self.put(0x120, dilation[1] * (width - 1))
        self.put(0x121, dilation[0] * (height - 1))
        down, across = (step - 1 for step in stride)
        fields = across % 2 | down % 2 << 1 | across // 2 << 6 | down // 2 << 9
        self.put(0x122, fields | dilation[1] - 1 << 3 | dilation[0] - 1 << 4)
        for code, size in enumerate(padding, 0x100):
            self.put(code, size)

    def weights(self, region, base, size, scales, block, core=0):
        """The scales come first."""
        self.put(0x128, region)
        self.put(0x129, region)
        for code, word in enumerate((base + scales, size, base, scales), 0x90 if core else 0x20):
            self.put(code, word=word)
        self.sizes(0x115, *block[::-1])

    def copy(self, source, target, size):
        for code, (region, base) in enumerate((source, target)):
            self.put(0x130 + code, region)
            self.put(0x30 + code, word=base)
        self.put(0x32, word=size)
        self.start(DMA)

    def payload(self, product=U55, macs_log2=7, version=0):
        """With the header that the driver reads."""
        count = len(self.bytes) // 4
        configuration = [1 | 0x10 << 16, product << 28 | version << 4 | macs_log2, 0x10060000]
        run = 2 | count >> 16 << 8 | (count & 0xFFFF) << 16
        return b"COP1" + struct.pack("<7I", *configuration, 5, 5, 5, run) + self.bytes


def front():
    """A convolution in two halves, with weights that are copied first, and a dilated depthwise."""
    commands = Commands()
    commands.copy((CONSTANTS, 0), (ARENA, 1840), 320)
    for half in range(2):
        commands.feature_map(INPUT, (9, 16, 3), 1024 + 384 * half)
        commands.feature_map(OUTPUT, (4, 8, 8), 256 * half)
        commands.kernel(3, 3, stride=(2, 2), padding=(0, 0, 1, 0))
        commands.weights(ARENA, 1840, 240, 80, block=(2, 8))
        commands.start(CONV)
    commands.feature_map(INPUT, (8, 8, 8), 0)
    commands.feature_map(OUTPUT, (8, 8, 8), 512)
    commands.kernel(3, 2, dilation=(2, 1), padding=(2, 0, 1, 2))
    commands.weights(CONSTANTS, 320, 64, 80, block=(4, 6))
    return commands.start(DEPTHWISE).start(STOP)


def back():
    """Adds a constant to each pixel, and takes the largest of each channel."""
    commands = Commands()
    commands.feature_map(INPUT, (8, 8, 8), 0)
    commands.feature_map(SECOND_INPUT, (1, 1, 8), 464, CONSTANTS)
    commands.feature_map(OUTPUT, (8, 8, 8), 512)
    commands.put(0x180, 0b011)
    commands.start(ELEMENTWISE, 1)
    commands.feature_map(INPUT, (8, 8, 8), 512)
    commands.feature_map(OUTPUT, (1, 1, 8), 0)
    commands.kernel(8, 8)
    return commands.start(POOL, 0).start(STOP)


SCRATCH_BYTES = 2160
PLAN = [-1, -1, -1, 0, 0, 1024, 512, 0, 0]


def graph(first=None):
    """Two layers for the NPU, and one between them that it cannot do."""
    streams = [front().payload() if first is None else first, back().payload()]
    tensors = [
        *(Tensor("commands", [len(data)], Type.UINT8, data=data) for data in streams),
        Tensor("flash", [480], Type.UINT8, data=bytes(480)),
        Tensor("scratch", [SCRATCH_BYTES], Type.UINT8),
        Tensor("scratch_fast", [SCRATCH_BYTES], Type.UINT8),
        Tensor("in", [1, 17, 16, 3]),
        Tensor("filtered", [1, 8, 8, 8]),
        Tensor("squashed", [1, 8, 8, 8]),
        Tensor("out", [1, 8]),
    ]
    operators = [
        Operator(Builtin.CUSTOM, [0, 2, 3, 4, 5], [6], custom="ethos-u"),
        Operator(Builtin.LOGISTIC, [6], [7]),
        Operator(Builtin.CUSTOM, [1, 2, 3, 4, 7], [8], custom="ethos-u"),
    ]
    return Subgraph(tensors, operators, [5], [8])


def model(first=None):
    return with_plan(graph(first), PLAN)


def blob(payload, is_external=False):
    """What ExecuTorch's backend for the Ethos-U keeps in a .pte file."""
    blocks = {"vela_bin_stream": b"", "cmd_data": payload, "weight_data": bytes(470)}
    blocks |= {"scratch_size": struct.pack("<I", SCRATCH_BYTES), "vela_end_stream": b""}
    return b"".join(
        struct.pack("<16sIB11x", name.encode(), len(data), is_external and name == "cmd_data")
        + data
        + bytes(-len(data) % 16)
        for name, data in blocks.items()
    )


def database(version=3):
    """Vela 4 counts ids from 1, adds the layers' own numbers, and points at a command's start."""
    first, past = (1, 0) if version == 4 else (0, 4)
    names = ["Conv2DBias", "DepthwiseConv2DBias", "Sigmoid", "Add", "MaxPool"]
    shapes = ["8,8,8"] * 4 + ["1,1,8"]
    key = ',"ext_key"' * first
    sources = [f'"id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d"{key}']
    optimised = ['"id","source_id","operator"']
    for number, (name, shape) in enumerate(zip(names, shapes, strict=True)):
        sources.append(f'{first + number},"{name}",1,1,{shape}' + f",{number}" * first)
        optimised.append(f'{20 - number},{first + number},"{name}"')
    queue = ['"offset","cmdstream_id","optimised_id"']
    for stream, (commands, layers) in enumerate([(front(), [0, 0, 1]), (back(), [3, 4])], first):
        for start, layer in zip(commands.starts, layers, strict=True):
            queue.append(f"{start + past},{stream},{20 - layer}")
    text = "<?xml version='1.0' encoding='UTF-8'?>\n<debug source=\"net.tflite\">\n"
    for name, rows in (("source", sources), ("optimised", optimised), ("queue", queue)):
        lines = "".join(row + "\r\n" for row in rows)
        text += f'  <table name="{name}"><![CDATA[{lines}]]></table>\n'
    return (text + "</debug>\n").encode()


def trace(folder, first_wait=490):
    """The CPU works for 10 us of each NPU layer, and sleeps for the rest: 490 us and 240. The layer
    between them takes 250 us."""
    line = Timeline(thread=1)
    line.name("model", 1, "net")
    line.name("operator", 1, "ethos-u")
    line.name("operator", 2, "LOGISTIC")
    line.at(0, "model", 0, fingerprint([graph()]), 2900, 400, SCRATCH_BYTES, 2600, 1, 1)
    line.at(0, "thread_role", 2, IDLE_ROLE)
    line.at(0, "thread_switch", 1, PREEMPTED)
    for _ in range(8):
        line.at(line.time + 10, "inference_begin", 1)
        for index, wait in enumerate([first_wait, 0, 240]):
            line.at(line.time, "layer_begin", 1, 0, index, 1 if wait else 2)
            if wait:
                line.at(line.time + 10, "thread_switch", 2, BLOCKED)
                line.at(line.time + wait, "thread_ready", 1)
                line.at(line.time, "thread_switch", 1, PREEMPTED)
            line.at(line.time + (0 if wait else 250), "layer_end")
        line.at(line.time, "inference_end", 1)
    return line.save(folder)


def save(folder):
    """Gives the paths of the trace, the model and the database."""
    (folder / "net_vela.tflite").write_bytes(model())
    (folder / "net_debug.xml").write_bytes(database())
    return trace(folder), folder / "net_vela.tflite", folder / "net_debug.xml"


if __name__ == "__main__":
    print(*save(Path(sys.argv[1])), sep="\n")
