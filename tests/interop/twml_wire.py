"""twml's structs for Apache Thrift's Python library, as its compiler describes them, and the block format."""

import struct
from collections.abc import Iterable, Iterator
from dataclasses import make_dataclass

from thrift.protocol.TBase import TBase
from thrift.protocol.TBinaryProtocol import TBinaryProtocol, TBinaryProtocolAccelerated
from thrift.Thrift import TType
from thrift.transport.TTransport import TMemoryBuffer

MARKER = bytes.fromhex("29d8d50658cd4c29b2bc57992171bdff")

BOOL, I32, I64, DOUBLE = ((kind, None) for kind in (TType.BOOL, TType.I32, TType.I64, TType.DOUBLE))
TEXT, BINARY = (TType.STRING, "UTF8"), (TType.STRING, "BINARY")


def list_of(item: tuple, kind: int = TType.LIST) -> tuple:
    return kind, (*item, False)


def map_of(key: tuple, item: tuple) -> tuple:
    return TType.MAP, (*key, *item, False)


def nested(cls: type) -> tuple:
    return TType.STRUCT, [cls, cls.thrift_spec]


def define(name: str, fields: dict[int, tuple[str, tuple]]) -> type:
    spec = [None] * (max(fields) + 1)
    for number, (field, (kind, arguments)) in fields.items():
        spec[number] = (number, kind, field, arguments, None)
    members = [(field, object, None) for field, _ in fields.values()]
    return make_dataclass(name, members, bases=(TBase,), namespace={"thrift_spec": tuple(spec)}, slots=True)


DIMS = ("dims", list_of(I64))
Raw = define("Raw", {1: ("dtype", I32), 2: ("packed", BINARY), 3: DIMS})
LIST_ITEMS = {
    "string": TEXT,
    "int32": I32,
    "int64": I64,
    "float": DOUBLE,
    "double": DOUBLE,
    "bool": BOOL,
    "binary": BINARY,
}
LISTS = {name: define(name, {1: ("items", list_of(item)), 2: DIMS}) for name, item in LIST_ITEMS.items()}
Tensor = define(
    "Tensor",
    {1: ("as_raw", nested(Raw))}
    | {n: (f"as_{name}", nested(cls)) for n, (name, cls) in enumerate(LISTS.items(), 2)},
)
Coo = define("Coo", {1: DIMS, 2: ("coords", nested(LISTS["int64"])), 3: ("values", nested(Tensor))})
SparseTensor = define("SparseTensor", {1: ("as_coo", nested(Coo))})
TENSORS = ("tensors", map_of(I64, nested(Tensor)))
SPARSE_TENSORS = ("sparse_tensors", map_of(I64, nested(SparseTensor)))
DATA_FIELDS = {
    1: ("flags", list_of(I64, TType.SET)),
    2: ("continuous", map_of(I64, DOUBLE)),
    3: ("discrete", map_of(I64, I64)),
    4: ("texts", map_of(I64, TEXT)),
    5: ("sparse_flags", map_of(I64, list_of(TEXT, TType.SET))),
    6: ("sparse_continuous", map_of(I64, map_of(TEXT, DOUBLE))),
    7: ("blobs", map_of(I64, BINARY)),
    8: TENSORS,
    9: SPARSE_TENSORS,
}
DataRecord = define("DataRecord", DATA_FIELDS)
TensorRecord = define("TensorRecord", {1: TENSORS, 2: SPARSE_TENSORS})
Batch = define("Batch", {1: ("records", list_of(nested(DataRecord))), 2: ("shared", nested(DataRecord))})
Prediction = define("Prediction", {1: ("record", nested(DataRecord))})


def encode(value: TBase, protocol: type = TBinaryProtocol) -> bytes:
    buffer = TMemoryBuffer()
    value.write(protocol(buffer))
    return buffer.getvalue()


def encode_fast(value: TBase) -> bytes:
    return encode(value, TBinaryProtocolAccelerated)


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def block(records: Iterable[bytes], class_name: bytes = b"com.twitter.ml.api.DataRecord") -> bytes:
    body = b"\x08\x01\x12" + varint(len(class_name)) + class_name
    body += b"".join(b"\x1a" + varint(len(record)) + record for record in records)
    return MARKER + struct.pack("<i", len(body)) + body


def blocks(records: list[bytes], size: int = 100) -> Iterator[bytes]:
    return (block(records[first : first + size]) for first in range(0, len(records), size))
