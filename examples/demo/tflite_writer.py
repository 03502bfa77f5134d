"""Writes a .tflite file with the standard library alone. Tables are keyed by field position."""

import struct
import zlib
from dataclasses import dataclass, field
from enum import IntEnum


class Type(IntEnum):
    FLOAT32 = 0
    INT32 = 2
    UINT8 = 3
    BOOL = 6
    INT8 = 9


class Builtin(IntEnum):
    ADD = 0
    AVERAGE_POOL_2D = 1
    CONV_2D = 3
    DEPTHWISE_CONV_2D = 4
    DEQUANTIZE = 6
    FULLY_CONNECTED = 9
    LOGISTIC = 14
    MAX_POOL_2D = 17
    SVDF = 27
    CUSTOM = 32
    TRANSPOSE_CONV = 67
    QUANTIZE = 114
    BATCH_MATMUL = 126
    CALL_ONCE = 129


@dataclass
class Vector:
    count: int
    items: bytes


# Bytes are a scalar, a dictionary is a table, and a list is a vector of tables.
Table = dict[int, "bytes | Vector | Table | list[Table]"]


@dataclass
class Tensor:
    name: str
    shape: list[int]
    type: Type = Type.INT8
    scales: list[float] = field(default_factory=list)  # with zero points of 0
    data: bytes = b""
    is_variable: bool = False


@dataclass
class Operator:
    code: int
    inputs: list[int]
    outputs: list[int]
    options: tuple[int, Table] | None = None  # its place in the union, and its fields
    custom: str = ""


@dataclass
class Subgraph:
    tensors: list[Tensor]
    operators: list[Operator]
    inputs: list[int]
    outputs: list[int]


def byte(value: int) -> bytes:
    return bytes([value])


def word(value: int) -> bytes:
    return struct.pack("<i", value)


def words(values: list[int]) -> Vector:
    return Vector(len(values), b"".join(map(word, values)))


def text(value: str) -> Vector:
    return Vector(len(value.encode()), value.encode() + b"\0")


class FlatBuffer:
    """Offsets must point forwards, so each object is written before those it refers to."""

    def __init__(self, root: Table, magic: bytes = b"TFL3") -> None:
        self.bytes = bytearray(bytes(4) + magic)
        self.link(0, root)

    def append(self, content: bytes, alignment: int, after: int = 0) -> int:
        self.bytes += bytes(-(len(self.bytes) + after) % alignment) + content
        return len(self.bytes) - len(content)

    def link(self, slot: int, value: Vector | Table | list[Table]) -> None:
        if isinstance(value, Vector):
            at = self.append(word(value.count) + value.items, 16, after=4)
        elif isinstance(value, list):
            at = self.append(word(len(value)) + bytes(4 * len(value)), 4)
            for index, item in enumerate(value):
                self.link(at + 4 + 4 * index, item)
        else:
            at = self.table(value)
        self.bytes[slot : slot + 4] = word(at - slot)

    def table(self, fields: Table) -> int:
        """Each field gets eight bytes, which aligns any of them."""
        offsets = {position: 8 + 8 * order for order, position in enumerate(fields)}
        slots = [offsets.get(position, 0) for position in range(max(fields, default=-1) + 1)]
        size = 8 + 8 * len(fields)
        vtable = self.append(
            struct.pack(f"<{2 + len(slots)}H", 4 + 2 * len(slots), size, *slots), 2
        )
        at = self.append(bytes(size), 8)
        self.bytes[at : at + 4] = word(at - vtable)
        for position, value in fields.items():
            slot = at + offsets[position]
            if isinstance(value, bytes):
                self.bytes[slot : slot + len(value)] = value
            else:
                self.link(slot, value)
        return at


def tensor_table(tensor: Tensor, buffers: list[bytes]) -> Table:
    table: Table = {0: words(tensor.shape), 1: byte(tensor.type), 3: text(tensor.name)}
    table[5] = byte(tensor.is_variable)
    if tensor.data:
        if tensor.data not in buffers:
            buffers.append(tensor.data)
        table[2] = word(buffers.index(tensor.data))
    if count := len(tensor.scales):
        scales = Vector(count, struct.pack(f"<{count}f", *tensor.scales))
        table[4] = {2: scales, 3: Vector(count, bytes(8 * count))}
    return table


def operator_table(operator: Operator, codes: list[Table]) -> Table:
    code: Table = {0: byte(min(operator.code, 127)), 3: word(operator.code)}
    if operator.custom:
        code[1] = text(operator.custom)
    if code not in codes:
        codes.append(code)
    table: Table = {0: word(codes.index(code))}
    table[1], table[2] = words(operator.inputs), words(operator.outputs)
    if operator.options:
        table[3], table[4] = byte(operator.options[0]), operator.options[1]
    return table


def tflite(subgraphs: list[Subgraph], weights_after: bool = False) -> bytes:
    """With `weights_after`, constants follow the FlatBuffer, as those of very large models do."""
    buffers = [b""]
    codes: list[Table] = []
    graphs: list[Table] = [
        {
            0: [tensor_table(tensor, buffers) for tensor in graph.tensors],
            1: words(graph.inputs),
            2: words(graph.outputs),
            3: [operator_table(operator, codes) for operator in graph.operators],
        }
        for graph in subgraphs
    ]

    def build(offset: int) -> bytes:
        tables: list[Table] = [{}]
        for data in buffers[1:]:
            place: Table = {1: struct.pack("<Q", offset), 2: struct.pack("<Q", len(data))}
            tables.append(place if weights_after else {0: Vector(len(data), data)})
            offset += len(data)
        return bytes(FlatBuffer({0: word(3), 1: codes, 2: graphs, 4: tables}).bytes)

    return build(len(build(0))) + b"".join(buffers) if weights_after else build(0)


def fingerprint(subgraphs: list[Subgraph]) -> int:
    """As docs/wire-format.md defines it."""
    values: list[int] = []
    for graph in subgraphs:
        values.append(len(graph.operators))
        for op in graph.operators:
            values += [op.code, len(op.inputs), *op.inputs, len(op.outputs), *op.outputs]
        values.append(len(graph.tensors))
        for tensor in graph.tensors:
            values += [tensor.type, len(tensor.shape), *tensor.shape]
    return zlib.crc32(words(values).items) or 1
