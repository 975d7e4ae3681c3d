"""Remakes tests/fixtures with each format's own library.

Beside each FILE goes FILE.expected.json, computed from the values that went in.
The Hpt fixtures need the environment variable HPT_REFERENCE, the path of the built hpt_reference.
"""

import argparse
import bz2
import gzip
import hashlib
import io
import json
import lzma
import zipfile
from collections.abc import Mapping
from pathlib import Path
from unittest import mock

import idx2numpy
import numpy as np
import scipy.sparse
from support import (
    FIXTURES,
    IDX_DTYPES,
    NUMPY_DTYPES,
    canonical_bytes,
    dtype_name,
    hpt_reference,
)


def describe(name: str, array: np.ndarray) -> dict[str, object]:
    entry = {"name": name, "dtype": dtype_name(array.dtype), "shape": list(array.shape)}
    if array.dtype.hasobject:
        return entry | {"error": "pickle"}
    return entry | {"sha256": hashlib.sha256(canonical_bytes(array)).hexdigest()}


def write(path: Path, content: bytes, format_name: str, arrays: Mapping[str, np.ndarray]) -> None:
    path.write_bytes(content)
    describe_fixture(path, format_name, arrays)


def describe_fixture(path: Path, format_name: str, arrays: Mapping[str, np.ndarray]) -> None:
    lines = ",\n".join(f"    {json.dumps(describe(*item), ensure_ascii=False)}" for item in arrays.items())
    listing = f"\n{lines}\n  " if lines else ""
    text = f'{{\n  "format": "{format_name}",\n  "arrays": [{listing}]\n}}\n'
    Path(f"{path}.expected.json").write_text(text, encoding="utf-8")


def sample(dtype: str, shape: tuple[int, ...] = (2, 3, 4)) -> np.ndarray:
    """Values that differ by position and begin with the extremes of the type."""
    kind = np.dtype(dtype).kind
    index = np.arange(np.prod(shape, dtype=int))
    if kind == "b":
        return (index % 3 == 0).reshape(shape)
    if kind in "iu":
        values = (index * 7 - 40).astype(dtype)
        extremes = [np.iinfo(dtype).min, np.iinfo(dtype).max]
    else:
        values = (index * 0.3 - 3).astype(dtype)
        extremes = [np.nan, np.inf, -np.inf, -0.0, np.finfo(dtype).max, np.finfo(dtype).smallest_subnormal]
    values[: len(extremes)] = extremes[: values.size]
    if kind == "c":
        values.imag = index
    return values.reshape(shape)


def pickled() -> np.ndarray:
    return np.array([{"a": 1}, "text", None], dtype=object)


def fields_of(name: str, array: np.ndarray) -> dict[str, np.ndarray]:
    if not array.dtype.names:
        return {name: array}
    parts = (fields_of(f"{name}/{field}", array[field]) for field in array.dtype.names)
    return {key: values for part in parts for key, values in part.items()}


def record_samples() -> dict[str, np.ndarray]:
    def filled(dtype: object, shape: tuple[int, ...]) -> np.ndarray:
        records = np.zeros(shape, dtype)
        for first, values in enumerate(fields_of("", records).values()):
            numbers = np.arange(values.size).reshape(values.shape) * 3 + first
            values[...] = numbers % 2 if values.dtype == bool else numbers
        return records

    point = [("x", ">f4"), ("when", "<M8[ms]"), ("grid", "u1", (2,))]
    nested = [("ok", "?"), ("path", point, (3,)), ("name", ">U4"), ("cube", ("<i2", (2,)), (3,))]
    spread = {"names": ["a", "b"], "formats": ["u1", "<c8"], "offsets": [1, 7], "itemsize": 19}
    names = ["größe", "it's \"\\", "tab\t\x01\u200b", "a.b"]
    return {
        "records_nested": filled(nested, (4,)),
        "records_fortran": np.asfortranarray(filled(nested, (3, 2))),
        "records_padded": filled(spread | {"titles": ["The first", None]}, (5,)),
        "records_latin1": filled([(name, "<i2") for name in names], ()),
        "records_utf8": filled([("重み", "<f8"), ("tag", "S3")], (2,)),
    }


def gzipped(content: bytes) -> bytes:
    return gzip.compress(content, mtime=0)


def npy_bytes(array: np.ndarray, version: tuple[int, int] | None = None) -> bytes:
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version=version)
    return stream.getvalue()


def make_npy(folder: Path) -> None:
    words = [["", "a", "größe"], ["重み", "🙂 ok", "in\0side"]]
    arrays = {dtype: sample(dtype) for dtype in NUMPY_DTYPES}
    for dtype in map(np.dtype, NUMPY_DTYPES):
        if dtype.itemsize > 1:
            arrays[f"{dtype.name}_big_endian"] = sample(dtype.name).astype(dtype.newbyteorder(">"))
    arrays |= {
        "fortran": np.asfortranarray(sample("float32", (3, 4, 5))),
        "fortran_big_endian": np.asfortranarray(sample("int16", (5, 7)).astype(">i2")),
        "rank0": np.array(2.5),
        "rank1": sample("int32", (9,)),
        "rank6": sample("int16", (2, 1, 3, 2, 1, 4)),
        "empty": np.zeros(0, "float32"),
        "empty_middle_axis": np.zeros((2, 0, 3), "int64"),
        "special_floats": np.array([np.nan, np.inf, -np.inf, -0.0, 0.0, 5e-324, 0.1]),
        "beyond_2_53": np.array([2**53 + 1, -(2**53) - 1, 2**63 - 1, -(2**63)], "int64"),
        "unicode": np.array(words, "<U7"),
        "unicode_big_endian": np.array(words, ">U7"),
        "unicode_fortran": np.asfortranarray(np.array(words, "<U7")),
        "unicode_rank0": np.array("alone"),
        "bytes": np.array([b"", b"abc", b"full5", b"a\0b", b"\xff\xfe"], "S5"),
        "pickled": pickled(),
        "datetime": sample("int64").view("M8[us]"),
        "timedelta_big_endian": sample("int64").view("m8[D]").astype(">m8[D]"),
    }
    for name, array in arrays.items():
        write(folder / f"{name}.npy", npy_bytes(array), "npy", {"data": array})
    for name, array in record_samples().items():
        write(folder / f"{name}.npy", npy_bytes(array), "npy", fields_of("data", array))

    data = sample("float32", (6, 5))
    for major in (1, 2, 3):
        write(folder / f"version{major}.npy", npy_bytes(data, (major, 0)), "npy", {"data": data})
    write(folder / "gzipped.npy.gz", gzipped(npy_bytes(data)), "npy", {"data": data})
    write(folder / "misleading.hpt", npy_bytes(data), "npy", {"data": data})


def npz_bytes(arrays: Mapping[str, np.ndarray], compressed: bool, stream: io.BytesIO | None = None) -> bytes:
    stream = stream or io.BytesIO()
    (np.savez_compressed if compressed else np.savez)(stream, **arrays)
    return stream.getvalue()


class Pipe(io.BytesIO):
    """Cannot seek, which makes zipfile put the sizes in descriptors after the data."""

    def seek(self, *_: int) -> int:
        raise OSError("not seekable")


def make_npz(folder: Path) -> None:
    mixed = {
        "weights": sample("float32", (4, 5)),
        "labels": sample("uint8", (10,)),
        "big_endian": sample("int32").astype(">i4"),
        "fortran": np.asfortranarray(sample("float64", (3, 4))),
        "scalar": np.array(7, "int64"),
        "nothing": np.zeros((0, 3), "float16"),
        "words": np.array(["one", "zwölf"]),
    }
    names = ["layer/0/weight", "layer/0/bias", "with space", "größe 重み", "dotted.name", "twice.npy"]
    named = {name: sample("int16", (length,)) for length, name in enumerate(names, 3)}
    with_object = {"before": sample("int8"), "objects": pickled(), "after": sample("float32")}
    rows, columns = np.indices((700, 500), "int32")
    large = {"rows": np.where(columns % 97 == 0, rows, -(columns % 5))}

    write(folder / "stored.npz", npz_bytes(mixed, False), "npz", mixed)
    write(folder / "deflated.npz", npz_bytes(mixed, True), "npz", mixed)
    write(folder / "streamed.npz", npz_bytes(mixed, True, Pipe()), "npz", mixed)
    write(folder / "empty.npz", npz_bytes({}, False), "npz", {})
    write(folder / "names.npz", npz_bytes(named, True), "npz", named)
    write(folder / "object_member.npz", npz_bytes(with_object, False), "npz", with_object)
    write(folder / "large_member.npz", npz_bytes(large, True), "npz", large)
    records = record_samples()["records_nested"]
    write(folder / "records.npz", npz_bytes({"log": records}, True), "npz", fields_of("log", records))

    # With the limits lowered, zipfile writes the records that it would for more than 4 GiB.
    with mock.patch.multiple(zipfile, ZIP64_LIMIT=0, ZIP_FILECOUNT_LIMIT=0):
        for name, compressed in (("zip64_stored.npz", False), ("zip64_deflated.npz", True)):
            content = npz_bytes(mixed, compressed)
            assert b"PK\x06\x06" in content and b"PK\x06\x07" in content
            write(folder / name, content, "npz", mixed)


def make_scipy(folder: Path) -> None:
    dense = sample("int16", (6, 8)) * (np.arange(48).reshape(6, 8) % 5 < 2)
    dense[2] = 0
    repeats = ([1.5, 2.0, 0.25, -4.0], ([3, 0, 3, 1], [2, 4, 2, 0]))
    matrices = {
        "csr": scipy.sparse.csr_matrix(dense),
        "csr_flat": scipy.sparse.csr_array(dense[1] != 0),
        "csr_empty": scipy.sparse.csr_array((3, 4)),
        "csc": scipy.sparse.csc_array(dense.astype("complex64")),
        "bsr": scipy.sparse.bsr_array(dense, blocksize=(3, 2)),
        "dia": scipy.sparse.dia_array(dense),
        "coo": scipy.sparse.coo_matrix(repeats, (4, 5)),
        "coo_rank3": scipy.sparse.coo_array(dense.reshape(2, 3, 8)),
    }
    for name, matrix in matrices.items():
        scipy.sparse.save_npz(stream := io.BytesIO(), matrix, compressed=name != "csr")
        members = np.load(io.BytesIO(stream.getvalue()))
        write(folder / f"{name}.npz", stream.getvalue(), "npz", {"matrix": matrix.toarray(), **members})


def make_idx(folder: Path) -> None:
    def add(name: str, array: np.ndarray, wrap=bytes) -> None:
        write(folder / name, wrap(idx2numpy.convert_to_string(array)), "idx", {"data": array})

    def in_members(content: bytes) -> bytes:
        # The first cut is inside the header, the second inside an element, and one member is empty.
        return b"".join(map(gzipped, (content[:6], content[6:101], b"", content[101:])))

    def with_file_name(content: bytes) -> bytes:
        stream = io.BytesIO()
        with gzip.GzipFile("images-idx3-ubyte", "wb", fileobj=stream, mtime=0) as file:
            file.write(content)
        return stream.getvalue()

    for dtype in IDX_DTYPES:
        add(f"{dtype}.idx", sample(dtype))
        add(f"{dtype}.idx.gz", sample(dtype), gzipped)
    add("labels-idx1-ubyte", sample("uint8", (10,)))
    add("images-idx3-ubyte.gz", sample("uint8", (3, 28, 28)), with_file_name)
    add("rank4.idx", sample("int16", (2, 3, 4, 5)))
    add("multi_member.idx.gz", sample("int32", (6, 5, 4)), in_members)
    add("int16.idx.xz", sample("int16", (6, 5, 4)), lzma.compress)
    add("float32.idx.bz2", sample("float32", (6, 5, 4)), bz2.compress)
    add("misleading.npy", sample("uint8", (4, 5)), gzipped)


def make_hpt(folder: Path) -> None:
    hpt_reference("write", folder)


MAKERS = {"hpt": make_hpt, "idx": make_idx, "npy": make_npy, "npz": make_npz, "scipy": make_scipy}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=MAKERS, default=list(MAKERS), help="formats to remake")
    parser.add_argument("--out", type=Path, default=FIXTURES, help="where the folder of each format goes")
    arguments = parser.parse_args()
    for name in arguments.only:
        folder = arguments.out / name
        folder.mkdir(parents=True, exist_ok=True)
        MAKERS[name](folder)


if __name__ == "__main__":
    main()
