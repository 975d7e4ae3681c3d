"""MATLAB, TIFF and NIfTI files from SciPy, tifffile and nibabel, and what those libraries read from them."""

import struct
import warnings
from pathlib import Path

import nibabel
import numpy as np
import scipy.io
import scipy.sparse
import tifffile
from numpy.lib.recfunctions import structured_to_unstructured
from scipy.io.matlab import MatlabFunction, MatlabOpaque

RAMP = np.arange(24).reshape(2, 3, 4)
SPARSE = scipy.sparse.csc_array(np.array([[0, 1.5, 0, 0], [2, 0, 0, -3], [0, 0, 0, 4]]))
MAT4_VARIABLES = {
    "double": RAMP[0] / 4,
    "int16": RAMP[1].astype("int16") - 15,
    "complex": RAMP[0] + 1j * RAMP[1],
    "text": np.array(["one  ", "three"]),
    "sparse": SPARSE,
    "sparse_complex": SPARSE * (1 + 2j),
}
MAT5_VARIABLES = MAT4_VARIABLES | {
    "cube": RAMP.astype("float32"),
    "uint64": np.array([[2**64 - 1, 1]], "uint64"),
    "complex_single": (RAMP * (1 - 1j)).astype("complex64"),
    "logical": RAMP[0] % 3 == 0,
    "sparse_logical": SPARSE > 0,
    "empty": np.zeros((0, 3)),
    "unicode": np.array(["größe", "日本語のx"]),
    "s": {"x": 1.5, "inner": {"name": "deep"}},
    "records": np.array([[(1, "a"), (2.5, "bc")]], [("id", object), ("tag", object)]),
    "cells": np.array([[1.0, "two"], [np.eye(2), np.int8(4)]], object),
    "labels": np.array([["cat", ""], ["émeu", "dog"], ["x", "y"]], object),
}


def is_one_string(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind == "U" and value.ndim == 1 and len(value) <= 1


def flattened(name: str, typed, stored) -> dict[str, np.ndarray | None]:
    """Our names for what loadmat gives with and without mat_dtype, which drops imaginary parts.

    An object that nobody decodes is None.
    """
    if isinstance(typed, MatlabFunction | MatlabOpaque):
        return {name: None}
    if scipy.sparse.issparse(stored):
        dense = stored.toarray()
        return {name: dense.astype({"b": "bool", "c": "complex128"}.get(typed.dtype.kind, "float64"))}
    if not typed.dtype.hasobject:
        if stored.dtype.kind == "c":
            return {name: stored.astype("complex64" if typed.dtype.name == "float32" else "complex128")}
        return {name: typed}
    if not typed.dtype.names and all(map(is_one_string, typed.flat)):
        return {name: np.array(["".join(cell) for cell in typed.flat], "U").reshape(typed.shape)}
    arrays: dict[str, np.ndarray | None] = {}
    for index in np.ndindex(typed.shape):
        label = str(max(index)) if max(typed.shape) == typed.size else ",".join(map(str, index))
        if not typed.dtype.names and typed[index] is not None:
            arrays |= flattened(f"{name}/{label}", typed[index], stored[index])
        for field in typed.dtype.names or ():
            path = f"{name}/{field}" if typed.size == 1 else f"{name}/{label}/{field}"
            arrays |= flattened(path, typed[index][field], stored[index][field])
    return arrays


def as_scipy_reads(path: Path) -> dict[str, np.ndarray | None]:
    with warnings.catch_warnings(action="ignore"):
        typed, stored = (scipy.io.loadmat(path, mat_dtype=flag) for flag in (True, False))
    arrays: dict[str, np.ndarray | None] = {}
    for name, _, class_name in scipy.io.whosmat(path):
        if name.startswith("__"):
            continue
        value = typed[name]
        # mat_dtype applies neither to sparse matrices nor to MAT 4.
        if class_name in ("logical", "double") and value.dtype.kind != "c":
            value = value.astype("bool" if class_name == "logical" else "float64")
        arrays |= flattened(name, value, stored[name])
    return arrays


def big_endian_mat5() -> bytes:
    """What MATLAB writes and SciPy does not: narrowed doubles, UTF-16, an object and its subsystem data."""

    def element(kind: int, content: bytes) -> bytes:
        return struct.pack(">II", kind, len(content)) + content + bytes(-len(content) % 8)

    def matrix(flags: int, shape: tuple[int, ...], name: bytes, *parts: bytes) -> bytes:
        lengths = element(5, struct.pack(f">{len(shape)}i", *shape)) if shape else b""
        head = element(6, struct.pack(">II", flags, 0)) + lengths + element(1, name)
        return element(14, head + b"".join(parts))

    handle = matrix(13, (2, 1), b"", element(6, struct.pack(">II", 0xDD000000, 2)))
    body = (
        matrix(6, (2, 3), b"narrow", element(2, bytes(range(250, 256))))
        + matrix(0x806, (1, 2), b"mixed", element(3, struct.pack(">2h", -300, 7)), element(2, b"\1\2"))
        + matrix(4, (1, 4), b"wide", element(4, "é\U0001f600!".encode("utf-16-be")))
        + matrix(17, (), b"when", element(1, b"MCOS"), element(1, b"datetime"), handle)
    )
    header = b"MATLAB 5.0 MAT-file".ljust(116) + struct.pack(">Q", 128 + len(body)) + b"\1\0MI"
    return header + body + matrix(9, (1, 8), b"", element(2, bytes(8)))


def picture(dtype: str, shape: tuple[int, ...]) -> np.ndarray:
    values = np.arange(np.prod(shape)).reshape(shape) * 37 % 1001
    if dtype == "bool":
        return values % 5 < 2
    kind = np.dtype(dtype).kind
    return (values * (0.25 - 1j if kind == "c" else 0.25 if kind == "f" else 1) - 100).astype(dtype)


def write_tiff(path: Path, values: np.ndarray, **options) -> Path:
    tifffile.imwrite(path, values, **({"photometric": "minisblack"} | options))
    return path


def write_pyramid(path: Path, **options) -> Path:
    values = picture("uint16", (2, 3, 32, 48))
    metadata = {
        "axes": "CZYX",
        "PhysicalSizeX": 0.1,
        "PhysicalSizeZ": 2,
        "Channel": {"Name": ["DAPI", "GFP"]},
    }
    with tifffile.TiffWriter(path, **options) as writer:
        storage = {"tile": (32, 32), "compression": "zlib", "photometric": "minisblack"}
        writer.write(values, subifds=1, metadata=metadata, **storage)
        writer.write(values[..., ::2, ::2], subfiletype=1, **storage)
        writer.write(picture("uint8", (5, 7, 3)), photometric="rgb")
    return path


def as_tifffile_reads(path: Path) -> dict[str, np.ndarray]:
    arrays = {}
    with tifffile.TiffFile(path) as file:
        for number, series in enumerate(file.series):
            for depth, level in enumerate(series.levels):
                parts = [f"series_{number}"] * (number > 0) + [f"level_{depth}"] * (depth > 0)
                arrays["_".join(parts) or "data"] = level.asarray()
    return arrays


def write_nifti(path: Path, values: np.ndarray, kind=nibabel.Nifti1Image, order="<", **options) -> Path:
    """`stored` is the dtype to which nibabel scales the values."""
    affine = options.get("affine", [[-2, 0, 0, 10], [0, 0.1, 0, -0.3], [0, 0, 3, 5], [0, 0, 0, 1]])
    image = kind(values, np.array(affine), kind.header_class(endianness=order))
    image.set_data_dtype(options.get("stored", values.dtype))
    image.header.set_xyzt_units("mm", "sec")
    if options.get("only_qform"):
        image.set_qform(image.affine, 1)
        image.set_sform(None, 0)
    image.to_filename(path)
    return path


def as_nibabel_reads(path: Path) -> np.ndarray:
    values = np.asanyarray(nibabel.load(path).dataobj)  # type: ignore[attr-defined]
    return structured_to_unstructured(values) if values.dtype.names else values
