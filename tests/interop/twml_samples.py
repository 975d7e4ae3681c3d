"""Records made from NumPy arrays, each with the arrays that a reader should find in it."""

import struct
from dataclasses import dataclass, field

import mmh3
import numpy as np
from tfrecord.writer import TFRecordWriter
from twml_wire import LISTS, Coo, DataRecord, Raw, SparseTensor, Tensor

RAW_TYPES = {"float32": 0, "float64": 1, "int32": 2, "int64": 3, "uint8": 4, "int8": 6, "bool": 7}
LIST_MEMBERS = {"int32": "int32", "int64": "int64", "float32": "float", "float64": "double", "bool": "bool"}


def feature_id(name: str) -> int:
    left, mark, right = name.partition("#")
    text = name.encode("utf-16-le")
    if left and mark:
        text = mmh3.hash_bytes(left.encode("utf-16-le"))[:8] + right.encode("utf-16-le")
    return int.from_bytes(mmh3.hash_bytes(text)[:8], "little", signed=True)


def raw(array: np.ndarray, with_shape: bool = True) -> Tensor:
    dims = list(array.shape) if with_shape else None
    if array.dtype.kind == "S":
        return Tensor(
            as_raw=Raw(5, b"".join(struct.pack(">i", len(item)) + item for item in array.flat), dims)
        )
    return Tensor(as_raw=Raw(RAW_TYPES[array.dtype.name], array.tobytes(), dims))


def listed(array: np.ndarray, with_shape: bool = True) -> Tensor:
    member = {"U": "string", "S": "binary"}.get(array.dtype.kind) or LIST_MEMBERS[array.dtype.name]
    dims = list(array.shape) if with_shape else None
    return Tensor(**{f"as_{member}": LISTS[member](array.ravel().tolist(), dims)})


def coo(shape: tuple[int, ...], indices: object, values: Tensor) -> SparseTensor:
    """`indices` has a row for each entry."""
    return SparseTensor(
        Coo(list(shape), listed(np.array(indices, "int64").reshape(-1, len(shape)).T).as_int64, values)
    )


def tfrecord(payloads: list[bytes]) -> bytes:
    parts = (part for payload in payloads for part in (struct.pack("<Q", len(payload)), payload))
    return b"".join(part + TFRecordWriter.masked_crc(part) for part in parts)


@dataclass
class Sample:
    record: object
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    pairs: frozenset[str] = frozenset()  # Sparse continuous features, which do not stack.


def data_sample(number: int) -> Sample:
    """Has all nine kinds. Some features come and go, and one changes its shape."""
    fixed = (np.arange(6, dtype="float32") / 4 + number).reshape(2, 3)
    ragged = np.arange(number % 3 + 1, dtype="int32")
    dense = np.zeros((4, 5))
    dense[number % 4, 1], dense[3, 4] = number + 0.5, -2
    tags, weights = ["a", f"tag {number}"], {"x": 0.25, "é": float(number)}
    record = DataRecord(
        flags=[1] if number % 2 == 0 else None,
        continuous={-2: number * 1.5 if number != 1 else float("nan")},
        discrete={3: 2**62 + number} if number != 2 else None,
        texts={4: f"café {number}"},
        sparse_flags={5: tags},
        sparse_continuous={6: weights},
        blobs={7: b"\x00\xff" + bytes([number % 255 + 1])},
        tensors={8: raw(fixed), 10: listed(ragged)},
        sparse_tensors={9: coo(dense.shape, [(3, 4), (number % 4, 1)], listed(np.array([-2, number + 0.5])))},
    )
    arrays = {
        "1": True if record.flags else None,
        "-2": record.continuous[-2],
        "3": record.discrete and record.discrete[3],
        "4": record.texts[4],
        "5": tags,
        "6": list(weights.values()),
        "6/keys": list(weights),
        "7": record.blobs[7],
        "8": fixed,
        "10": ragged,
        "9": dense,
    }
    present = {name: np.asarray(value) for name, value in arrays.items() if value is not None}
    return Sample(record, present, frozenset({"6"}))


def expected_arrays(samples: list[Sample]) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """The arrays that hold each value once, and all the others."""
    once, others, stacked = {}, {}, set()
    for name in dict.fromkeys(name for sample in samples for name in sample.arrays):
        rows = [row for row, sample in enumerate(samples) if name in sample.arrays]
        parts = [samples[row].arrays[name] for row in rows]
        is_uniform = len({(part.dtype, part.shape) for part in parts}) == 1
        if is_uniform and parts[0].dtype.kind not in "US" and name not in samples[rows[0]].pairs:
            stacked.add(name)
            once[f"features/{name}"] = np.stack(parts)
            if len(rows) < len(samples):
                others[f"rows/{name}"] = np.array(rows)
    for row, sample in enumerate(samples):
        for name, array in sample.arrays.items():
            (others if name in stacked else once)[f"records/{row}/{name}"] = array
    return once, others
