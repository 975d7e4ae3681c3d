"""Helpers that do not depend on what a test is about: programs, test values, slices and comparisons."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

import ml_dtypes
import numpy as np

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"

INTEGER_DTYPES = [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")]
REAL_DTYPES = ["bool", *INTEGER_DTYPES, "float16", "float32", "float64"]
NUMPY_DTYPES = [*REAL_DTYPES, "complex64", "complex128"]
FLOAT8_DTYPES = [f"float8_{kind}" for kind in ("e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz", "e8m0fnu")]
BYTE_FLOAT_DTYPES = [*FLOAT8_DTYPES, "float6_e2m3fn", "float6_e3m2fn", "float4_e2m1fn"]
SAFETENSORS_DTYPES = [*REAL_DTYPES, "complex64", "bfloat16", *FLOAT8_DTYPES]
IDX_DTYPES = ["uint8", "int8", "int16", "int32", "float32", "float64"]
HPT_DTYPES = {name: name[0] + str(np.iinfo(name).bits) for name in INTEGER_DTYPES} | {
    "bool": "bool",
    "float16": "f16",
    "bfloat16": "bf16",
    "float32": "f32",
    "float64": "f64",
    "complex64": "c32",
    "complex128": "c64",
}

Index = tuple[object, ...]


def run(variable: str, *arguments: object, status: int = 0) -> subprocess.CompletedProcess[str]:
    """Runs the program that an environment variable names, and insists on an exit status."""
    if variable not in os.environ:
        raise RuntimeError(f"set {variable} to the path of the program, as ./dev interop does")
    command = [os.environ[variable], *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=False)
    assert result.returncode == status, f"{command} exited with {result.returncode}: {result.stderr}"
    return result


def cli(*arguments: object, status: int = 0) -> subprocess.CompletedProcess[str]:
    return run("TENSORGLASS_CLI", *arguments, status=status)


def cli_json(*arguments: object) -> dict:
    return json.loads(cli(*arguments, "--json").stdout)


def hpt_reference(*arguments: object) -> None:
    run("HPT_REFERENCE", *arguments)


def save_hpt(path: Path, arrays: Mapping[str, np.ndarray], codec: str = "Gzip") -> None:
    with tempfile.TemporaryDirectory() as folder:
        arguments: list[object] = []
        for number, (name, array) in enumerate(arrays.items()):
            raw = Path(folder, str(number))
            raw.write_bytes(canonical_bytes(array))
            arguments += [name, HPT_DTYPES[array.dtype.name], ",".join(map(str, array.shape)), codec, raw]
        hpt_reference("pack", path, *arguments)


def load_hpt(path: Path, name: str, dtype: str) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "dump")
        hpt_reference("load", path, name, HPT_DTYPES[dtype], out)
        shape, _, raw = out.read_bytes().partition(b"\n")
    return np.frombuffer(raw, dtype).reshape(json.loads(shape))


def dtype_name(dtype: np.dtype) -> str:
    return "string" if dtype.kind in "US" else dtype.name


def canonical_bytes(array: np.ndarray) -> bytes:
    """Row-major little-endian bytes; each string is its length as 8 bytes, then its own bytes."""
    if array.dtype.kind in "US":
        items = [item.encode() if isinstance(item, str) else item for item in array.ravel().tolist()]
        return b"".join(len(item).to_bytes(8, "little") + item for item in items)
    if array.dtype.byteorder == ">":
        array = array.astype(array.dtype.newbyteorder("<"))
    return array.tobytes()


def as_exported_to_npy(array: np.ndarray) -> np.ndarray:
    return array.astype("float32") if array.dtype.name in ("bfloat16", *BYTE_FLOAT_DTYPES) else array


def assert_identical(actual: np.ndarray, expected: np.ndarray, context: str = "") -> None:
    """Compares bits, so the sign of a zero counts. Byte order and memory order do not."""
    assert dtype_name(actual.dtype) == dtype_name(expected.dtype), f"{context}: dtype {actual.dtype}"
    assert actual.shape == expected.shape, f"{context}: shape {actual.shape}, not {expected.shape}"
    if canonical_bytes(actual) != canonical_bytes(expected):
        np.testing.assert_array_equal(actual, expected, err_msg=context)
        raise AssertionError(f"{context}: equal values with different bits")


def random_array(rng: np.random.Generator, dtype: str, shape: tuple[int, ...]) -> np.ndarray:
    """Integers cover their whole range; floats include NaN, both infinities and -0.0 if they fit."""
    if dtype == "bool":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype in INTEGER_DTYPES:
        limits = np.iinfo(dtype)
        return rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    if dtype in BYTE_FLOAT_DTYPES:
        return rng.integers(0, 1 << ml_dtypes.finfo(dtype).bits, shape, "uint8").view(dtype)
    values = rng.normal(0, 100, shape).astype(dtype)
    if values.dtype.kind == "c":
        values.imag = rng.normal(0, 100, shape)
    if values.size >= 8:
        values.flat[rng.choice(values.size, 4, replace=False)] = [np.nan, np.inf, -np.inf, -0.0]
    return values


def random_axis_index(rng: np.random.Generator, length: int) -> int | slice:
    if length and rng.random() < 0.2:
        return int(rng.integers(-length, length))
    step = [None, None, 1, 2, 3, 7, -1, -1, -2, -5, length + 1, -length - 1][rng.integers(12)]
    reach = length + length // 2 + 2

    def bound() -> int | None:
        return None if rng.random() < 0.4 else int(rng.integers(-reach, reach))

    # Left to chance, most slices of several axes would be empty and would prove little.
    while True:
        index = slice(bound(), bound(), step)
        if range(length)[index] or rng.random() < 0.08:
            return index


def random_index(rng: np.random.Generator, shape: tuple[int, ...]) -> Index:
    items: list[object] = [random_axis_index(rng, length) for length in shape]
    start, stop = sorted(rng.integers(0, len(shape) + 1, 2))
    form = rng.random()
    if form < 0.3 or not items:
        items[start:stop] = [...]
    elif form < 0.45:
        del items[max(stop, 1) :]
    while rng.random() < 0.2:
        items.insert(rng.integers(len(items) + 1), None)
    return tuple(items)


def index_text(index: Index) -> str:
    def text(item: object) -> str:
        if isinstance(item, slice):
            parts = (item.start, item.stop) if item.step is None else (item.start, item.stop, item.step)
            return ":".join("" if part is None else str(part) for part in parts)
        return "..." if item is ... else str(item)

    return ", ".join(map(text, index))


def export(source: Path, out: Path, *arguments: object) -> Path:
    cli("export", source, *arguments, "-o", out)
    return out
