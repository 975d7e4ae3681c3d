"""Writes tests/fixtures/parquet and tests/fixtures/arrow with pyarrow, pandas, polars and datasets."""

import hashlib
import io
import json
import shutil
import tempfile
from pathlib import Path

import arrow_samples as samples
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image
from support import FIXTURES

MISSING = b"<missing>"


def digest(strings: list[bytes]) -> str:
    return hashlib.sha256(b"".join(len(s).to_bytes(8, "little") + s for s in strings)).hexdigest()


def encoded(value: object, dtype: str) -> bytes:
    if value is None:
        return MISSING
    if dtype == "string":
        return value if isinstance(value, bytes) else value.encode()
    return np.array(value, dtype).tobytes()


def shape_of(value: object) -> tuple[int, ...] | None:
    """None unless the lists form an array."""
    if not isinstance(value, list):
        return ()
    inner = {shape_of(item) for item in value} or {()}
    return (len(value), *inner.pop()) if len(inner) == 1 and None not in inner else None


def flat(value: object) -> list:
    return [leaf for item in value for leaf in flat(item)] if isinstance(value, list) else [value]


def dtype_of(kind: pa.DataType, rows: list) -> str:
    if pa.types.is_temporal(kind):
        return str(next(value for value in flat(rows) if value is not None).dtype)
    if pa.types.is_decimal(kind) or pa.types.is_null(kind):
        return "float64"
    return (
        "string" if "string" in str(kind) or "binary" in str(kind) else np.dtype(kind.to_pandas_dtype()).name
    )


def regular(rows: list, dtype: str) -> dict:
    values = flat(rows)
    if dtype == "string":
        return {"dtype": dtype, "sha256": digest([encoded(value, dtype) for value in values])}
    stored = dtype
    if any(value is None for value in values):
        stored = {"f": "float64" if dtype == "float64" else "float32", "m": dtype, "M": dtype}.get(
            np.dtype(dtype).kind, "float64"
        )
    return {"dtype": dtype, "sha256": hashlib.sha256(np.array(values, stored).tobytes()).hexdigest()}


def items(rows: list, dtype: str) -> dict:
    inner = max(shape_of(row)[1:] for row in rows)

    def spelt(row: list) -> bytes:
        return f"{dtype} {(len(row), *inner)}".encode() + b"".join(encoded(v, dtype) for v in flat(row))

    return {
        "dtype": f"list of {dtype}",
        "sha256": digest([MISSING if row is None else spelt(row) for row in rows]),
    }


def pictures(files: list[bytes | None]) -> dict:
    arrays = [file and np.asarray(Image.open(io.BytesIO(file))) for file in files]
    spelt = [MISSING if a is None else f"{a.dtype} {a.shape}".encode() + a.tobytes() for a in arrays]
    return {"dtype": "image", "sha256": digest(spelt)}


def described(table: pa.Table) -> list[dict]:
    arrays = []
    for name, (kind, given) in samples.leaves(table).items():
        rows, shape = given, [len(given)]
        if name == "image/path":
            continue
        if name in ("image/bytes", "encoded"):
            array = pictures(rows)
        elif pa.types.is_dictionary(kind):
            names = table[name].combine_chunks().dictionary.to_pylist()
            array = regular([row and names.index(row) for row in rows], "int8")
        elif name == "jagged":
            array = regular([row and json.dumps(row) for row in rows], "string")
        elif shape_of(rows):
            array, shape = regular(rows, dtype_of(kind, rows)), shape_of(rows)
        else:
            array = items(rows, dtype_of(kind, rows))
        arrays.append({"name": name.removesuffix("/bytes"), "shape": shape} | array)
    return arrays


def describe(path: Path, table: pa.Table) -> None:
    lines = ",\n".join(json.dumps(array) for array in described(table))
    Path(f"{path}.expected.json").write_text(f'{{"format": "{path.parent.name}", "arrays": [\n{lines}\n]}}\n')


def parquet_files(folder: Path) -> None:
    pq.write_table(samples.scalars(), folder / "scalars.parquet", write_page_checksum=True)
    pq.write_table(samples.nested(), folder / "nested.parquet", compression="zstd")
    small = samples.nested().select(["point", "even on average", "ragged", "fixed"])
    options = {"max_rows_per_page": 2, "write_statistics": False}
    pq.write_table(small, folder / "groups.parquet", row_group_size=3, data_page_version="2.0", **options)
    pq.write_table(
        samples.scalars().select(["naive"]), folder / "int96.parquet", use_deprecated_int96_timestamps=True
    )
    samples.pictures().to_parquet(folder / "datasets.parquet")
    samples.frame().to_parquet(folder / "pandas.parquet")
    pl.from_arrow(small).write_parquet(folder / "polars.parquet")
    for path in list(folder.iterdir()):
        describe(path, pq.read_table(path))


def arrow_files(folder: Path) -> None:
    for name, table, opener, codec in [
        ("scalars.feather", samples.scalars(), pa.ipc.new_file, "lz4"),
        ("nested.arrow", samples.nested(), pa.ipc.new_file, None),
        ("nested.arrows", samples.nested(), pa.ipc.new_stream, "zstd"),
    ]:
        with opener(folder / name, table.schema, options=pa.ipc.IpcWriteOptions(compression=codec)) as writer:
            writer.write_table(table, max_chunksize=3)
        describe(folder / name, table)
    with tempfile.TemporaryDirectory() as saved:
        samples.pictures().save_to_disk(saved)
        shutil.copy(next(Path(saved).glob("*.arrow")), folder / "datasets.arrow")
    describe(folder / "datasets.arrow", pa.ipc.open_stream(folder / "datasets.arrow").read_all())
    pl.from_arrow(samples.scalars().select(["gappy", "view", "zoned"])).write_ipc(folder / "polars.arrow")
    describe(folder / "polars.arrow", pa.ipc.open_file(folder / "polars.arrow").read_all())


if __name__ == "__main__":
    for format_name, write in [("parquet", parquet_files), ("arrow", arrow_files)]:
        shutil.rmtree(FIXTURES / format_name, ignore_errors=True)
        (FIXTURES / format_name).mkdir()
        write(FIXTURES / format_name)
