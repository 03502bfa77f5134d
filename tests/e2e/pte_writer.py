"""Writes ExecuTorch's .pte files, laid out as its exporter does, and some of our own models."""

import math
import struct
import sys
import zlib
from dataclasses import dataclass
from enum import IntEnum

from tflite_writer import FlatBuffer, Table, Vector, byte, text, word, words

NHWC = [0, 2, 3, 1]


class Type(IntEnum):
    UINT8 = 0
    INT8 = 1
    INT32 = 3
    FLOAT32 = 6


class Kind(IntEnum):
    KERNEL = 1
    DELEGATE = 2
    MOVE = 3
    JUMP_IF_FALSE = 4
    FREE = 5


@dataclass(eq=False)
class Tensor:
    shape: list[int]
    type: Type = Type.INT8
    at: int | None = None  # its offset in a planned buffer
    buffer: int = 1
    data: bytes = b""
    order: list[int] | None = None
    is_dynamic: bool = False
    name: str = ""


def long(value: int) -> bytes:
    return struct.pack("<q", value)


def longs(values: list[int]) -> Vector:
    return Vector(len(values), b"".join(map(long, values)))


def constant(shape: list[int], type: Type = Type.INT8, value: int | None = None) -> Tensor:
    values = [i * 37 % 41 - 20 if value is None else value for i in range(math.prod(shape))]
    code = {Type.INT8: "b", Type.INT32: "i", Type.FLOAT32: "f"}[type]
    return Tensor(shape, type, data=struct.pack(f"<{len(values)}{code}", *values))


class Method:
    def __init__(self, name: str, buffer_sizes: list[int]) -> None:
        self.name, self.buffer_sizes = name, [0, *buffer_sizes]
        self.values: list[Tensor | Table] = []
        self.operators: list[tuple[str, str]] = []
        self.delegates: list[tuple[str, bytes]] = []
        self.instructions: list[tuple[int, int, list[int] | int]] = []
        self.inputs: list[int] = []
        self.outputs: list[int] = []

    def value(self, item: object) -> int:
        """A list's items are values of their own."""
        if isinstance(item, Tensor):
            if item not in self.values:
                self.values.append(item)
            return self.values.index(item)
        body: Table
        if isinstance(item, list):
            items = [self.value(each) for each in item]
            is_tensors = isinstance(item[0], Tensor)
            kind, body = (10, {0: words(items)}) if is_tensors else (7, {0: longs(items)})
        elif isinstance(item, bool):
            kind, body = 3, {0: byte(item)}
        elif isinstance(item, int):
            kind, body = 2, {0: long(item)}
        elif isinstance(item, float):
            kind, body = 4, {0: struct.pack("<d", item)}
        else:
            kind, body = 1, {}
        self.values.append({0: byte(kind), 1: body})
        return len(self.values) - 1

    def call(self, name: str, *arguments: object, outputs: int = 1) -> None:
        """The last `outputs` arguments are filled, and then come again as the result."""
        stem, _, overload = name.partition(".")
        if (operator := (stem, overload or "out")) not in self.operators:
            self.operators.append(operator)
        result = [arguments[-1] if outputs == 1 else list(arguments[-outputs:])] if outputs else []
        values = [self.value(item) for item in [*arguments, *result]]
        self.instructions.append((Kind.KERNEL, self.operators.index(operator), values))

    def delegate(self, backend: str, blob: bytes, *tensors: Tensor) -> None:
        self.instructions.append((Kind.DELEGATE, len(self.delegates), [*map(self.value, tensors)]))
        self.delegates.append((backend, blob))

    def ends(self, first: Tensor, last: Tensor) -> "Method":
        self.inputs, self.outputs = [self.value(first)], [self.value(last)]
        return self

    def fingerprint(self) -> int:
        """As docs/wire-format.md defines it."""

        def string(value: str) -> bytes:
            return word(len(value)) + value.encode()

        def listed(vector: Vector) -> bytes:
            return word(vector.count) + vector.items

        parts = [string(self.name), listed(longs(self.buffer_sizes))]
        parts += [string(name) + string(overload) for name, overload in self.operators]
        tensors = [value for value in self.values if isinstance(value, Tensor)]
        parts += [word(tensor.type) + listed(words(tensor.shape)) for tensor in tensors]
        for kind, subject, rest in self.instructions:
            parts += [word(kind), word(subject)]
            parts += [listed(words(rest))] if isinstance(rest, list) else []
        return zlib.crc32(b"".join(parts)) or 1


def tensor_table(tensor: Tensor, constants: list[bytes]) -> Table:
    order = bytes(tensor.order or range(len(tensor.shape)))
    table: Table = {0: byte(tensor.type), 2: words(tensor.shape), 3: Vector(len(order), order)}
    if tensor.data:
        if tensor.data not in constants:
            constants.append(tensor.data)
        table[5] = word(constants.index(tensor.data))
    if tensor.at is not None:
        table[6] = {0: word(tensor.buffer), 1: word(tensor.at)}
    if tensor.is_dynamic:
        table[8] = byte(1)
    if tensor.name:
        table[9] = {1: text(tensor.name), 2: byte(tensor.at is None)}
    return {0: byte(5), 1: table}


def method_table(method: Method, constants: list[bytes], blobs: list[bytes]) -> Table:
    instructions: list[Table] = [
        {0: byte(kind), 1: {0: word(of), 1: words(rest) if isinstance(rest, list) else word(rest)}}
        for kind, of, rest in method.instructions
    ]
    delegates: list[Table] = []
    for backend, blob in method.delegates:
        blobs.append(blob)
        delegates.append({0: text(backend), 1: {0: byte(1), 1: word(len(blobs))}, 2: []})
    return {
        0: text(method.name),
        2: [tensor_table(v, constants) if isinstance(v, Tensor) else v for v in method.values],
        3: words(method.inputs),
        4: words(method.outputs),
        5: [{0: words([]), 1: words([]), 2: instructions}],
        6: [{0: text(name), 1: text(overload)} for name, overload in method.operators],
        7: delegates,
        8: longs(method.buffer_sizes),
    }


def end_to_end(parts: list[bytes]) -> tuple[bytes, list[int]]:
    """With each one's offset, which is a multiple of 16."""
    whole, offsets = b"", []
    for part in parts:
        whole += bytes(-len(whole) % 16)
        offsets.append(len(whole))
        whole += part
    return whole, offsets


def pte(*methods: Method) -> bytes:
    """Segments follow the FlatBuffer: one with the constants, and one for each delegate."""
    constants, blobs = [b""], list[bytes]()
    root: Table = {1: [method_table(method, constants, blobs) for method in methods]}
    weights, weight_offsets = end_to_end(constants)
    segments, offsets = end_to_end([weights, *blobs])
    sizes = map(len, [weights, *blobs])
    root[4] = [{0: long(at), 1: long(size)} for at, size in zip(offsets, sizes, strict=True)]
    root[5] = {1: longs(weight_offsets)}
    program = FlatBuffer(root, b"ET12eh00" + word(32) + bytes(24)).bytes
    start = len(program) + -len(program) % 16
    program[16:40] = long(len(program)) + long(start) + long(len(segments))
    return bytes(program).ljust(start, b"\0") + segments


def quantize(method: Method, source: Tensor, result: Tensor) -> None:
    method.call("cortex_m::quantize_per_tensor", source, 0.25, 0, -128, 127, 1, result)


def dequantize(method: Method, source: Tensor, result: Tensor) -> None:
    method.call("cortex_m::dequantize_per_tensor", source, 0.25, 0, -128, 127, 1, result)


def classifier(channels: int = 4) -> Method:
    """A convolution, a delegate's call, pooling, a reshape that was dropped, and a dense layer."""
    size, half = 64 * channels, 1 << 30
    method = Method("forward", [2 * size, 64])
    image = Tensor([1, 1, 8, 8], Type.FLOAT32, at=0, order=NHWC)
    coarse = Tensor([1, 1, 8, 8], at=size, order=NHWC)
    features, shifted = (Tensor([1, channels, 8, 8], at=at, order=NHWC) for at in (0, size))
    pooled, flat = Tensor([1, channels, 2, 2], at=0, order=NHWC), Tensor([1, 4 * channels], at=0)
    scores, result = Tensor([1, 3], at=size), Tensor([1, 3], Type.FLOAT32, at=0)
    scratch = [Tensor([64], Type.UINT8, at=0, buffer=2) for _ in range(2)]
    weights = [constant([channels, 3, 3, 1]), constant([channels], Type.INT32)]
    scaling = [constant([channels], Type.INT32, value) for value in (half, -4)]
    quantize(method, image, coarse)
    options = [[1, 1], [1, 1], [1, 1], 0, 0, *scaling, -128, 127]
    method.call("cortex_m::quantized_conv2d", coarse, *weights, *options, scratch[0], features)
    method.delegate("OffsetBackend", bytes(range(24)), features, shifted)
    window = [[4, 4], [4, 4], [0, 0], False, 0, half, 1]
    method.call("cortex_m::quantized_avg_pool2d", shifted, *window, scratch[1], pooled)
    dense = [constant([3, 4 * channels]), constant([3], Type.INT32), None, 0, 0, 0, [half], [-4]]
    method.call("cortex_m::quantized_linear", flat, *dense, 127, -128, scores)
    dequantize(method, scores, result)
    return method.ends(image, result)


def branching() -> Method:
    """It jumps over its second instruction. The delegate fails if the first input is large."""
    method = Method("gate", [96])
    first, last = (Tensor([1, 16], Type.FLOAT32, at=0) for _ in range(2))
    coarse, shifted = Tensor([1, 16], at=64), Tensor([1, 16], at=80)
    method.instructions.append((Kind.JUMP_IF_FALSE, method.value(False), 2))
    quantize(method, first, shifted)
    quantize(method, first, coarse)
    method.delegate("OffsetBackend", b"\1\2", coarse, shifted)
    method.instructions.append((Kind.MOVE, method.value(1), method.value(2)))
    dequantize(method, shifted, last)
    return method.ends(first, last)


def failing() -> Method:
    """Its second kernel takes only int8, and is given floats."""
    method = Method("broken", [48])
    first, last = (Tensor([1, 4], Type.FLOAT32, at=at) for at in (0, 16))
    coarse = Tensor([1, 4], at=32)
    quantize(method, first, coarse)
    method.call("cortex_m::pad", first, [0, 0, 0, 0], [0, 0, 0, 0], 0, last)
    dequantize(method, coarse, last)
    return method.ends(first, last)


def long_chain() -> Method:
    """Forty instructions, of which each pair undoes itself."""
    method = Method("long", [32])
    first = last = Tensor([1, 4], Type.FLOAT32, at=0)
    for _ in range(20):
        quantize(method, last, coarse := Tensor([1, 4], at=16))
        dequantize(method, coarse, last := Tensor([1, 4], Type.FLOAT32, at=0))
    return method.ends(first, last)


def getter() -> Method:
    method = Method("version", [])
    method.outputs = [method.value(7)]
    return method


def several() -> list[Method]:
    return [failing(), classifier(), branching(), long_chain(), getter()]


def portable() -> Method:
    """PyTorch's own operators, a list of results, a view, state, and weights in another file."""
    method = Method("forward", [4096])
    places = iter(range(0, 4096, 256))

    def floats(*shape: int, is_dynamic: bool = False) -> Tensor:
        return Tensor(list(shape), Type.FLOAT32, at=next(places), is_dynamic=is_dynamic)

    def convolve(source: Tensor, shape: list[int], transposed: bool, result: Tensor) -> None:
        options = [[1, 1], [0, 0], [1, 1], transposed, [0, 0], 2]
        weights = constant(shape, Type.FLOAT32)
        method.call("aten::convolution", source, weights, None, *options, result)

    image, small, large = floats(1, 2, 4, 4), floats(1, 4, 2, 2), floats(1, 2, 3, 3)
    convolve(image, [4, 1, 3, 3], False, small)
    convolve(small, [4, 1, 2, 2], True, large)
    pooled, indices = floats(1, 2, 1, 1), floats(1, 2, 1, 1)
    pooling = [[3, 3], [1, 1], [0, 0], [1, 1], False, pooled, indices]
    method.call("aten::max_pool2d_with_indices", large, *pooling, outputs=2)
    flat, dense = Tensor([1, 2], Type.FLOAT32), floats(1, 5)
    method.call("executorch_prim::et_view.default", pooled, [1, 2], flat, outputs=0)
    outside = Tensor([2, 5], Type.FLOAT32, name="dense.weight")
    method.call("aten::addmm", constant([5], Type.FLOAT32), flat, outside, 1, 1, dense)
    state, joined = Tensor([1, 5], Type.FLOAT32, at=next(places), name="state"), floats(2, 5)
    method.call("aten::cat", [dense, state], 0, joined)
    custom, result = floats(2, 5, is_dynamic=True), floats(2, 3, is_dynamic=True)
    method.call("acme::filter", joined, custom)
    method.call("aten::mm", custom, constant([5, 3], Type.FLOAT32), result)
    method.instructions.append((Kind.FREE, method.value(custom), 0))
    return method.ends(image, result)


if __name__ == "__main__":
    sys.stdout.buffer.write(pte(*several()))
