"""Tables for Parquet and Arrow files, and what their leaf columns hold by pyarrow's account."""

import datetime as dt
import io
import uuid
from decimal import Decimal

import datasets
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from PIL import Image


def png(shade: int, size: tuple[int, int] = (3, 2)) -> bytes:
    pixels = (np.arange(size[0] * size[1] * 3).reshape(size[1], size[0], 3) + shade).astype("uint8")
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png")
    return file.getvalue()


def scalars() -> pa.Table:
    moment = dt.datetime(2024, 3, 31, 1, 30, 0, 250, tzinfo=dt.UTC)
    moments = [moment, moment - dt.timedelta(days=30000), None, moment + dt.timedelta(hours=1)]
    columns = {
        name: np.array([np.iinfo(name).min, 0, 7, np.iinfo(name).max], name)
        for name in ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
    }
    columns |= {name: np.array([-1.5, 0, np.inf, 0.1], name) for name in ("float16", "float32", "float64")}
    return pa.table(
        columns
        | {
            "bool": [True, False, False, True],
            "gappy": [1, None, None, 4],
            "gappy bool": [None, True, False, None],
            "text": ["", "é", None, "longer than twelve bytes"],
            "large text": pa.array(["a", "b", "c", "d"], pa.large_string()),
            "view": pa.array(["a", None, "also longer than twelve bytes", ""], pa.string_view()),
            "binary": [b"\xff\x00", b"", b"x", None],
            "fixed": pa.array([b"ab", None, b"\0\0", b"cd"], pa.binary(2)),
            "uuid": pa.array([uuid.UUID(int=n * 2**100 + 255).bytes for n in range(4)], pa.uuid()),
            "json": pa.array(['{"a": 1}', "[]", "null", "2"], pa.json_()),
            "null": pa.nulls(4),
            "decimal": pa.array(
                [Decimal("-0.05"), None, Decimal("0.00"), Decimal("12.30")], pa.decimal128(7, 2)
            ),
            "wide": pa.array([Decimal("-" + "9" * 45 + ".125")] * 4, pa.decimal256(60, 3)),
            "date": [dt.date(1969, 12, 31), dt.date(2024, 2, 29), None, dt.date(1, 1, 1)],
            "zoned": pa.array(moments, pa.timestamp("us", "Europe/Paris")),
            "naive": pa.array([-1, 0, 1, 2**62], pa.timestamp("ns")),
            "time": pa.array([0, 1, 86_399_999, None], pa.time32("ms")),
            "duration": pa.array([-5, 0, None, 9], pa.duration("s")),
            "category": pa.DictionaryArray.from_arrays(
                pa.array([2, 0, None, 2], "int8"), ["b", "unused", "a"]
            ),
        }
    )


def nested() -> pa.Table:
    cube = np.arange(4 * 2 * 3 * 4, dtype="int16").reshape(4, 2, 3, 4)
    return pa.table(
        {
            "point": [{"x": 1, "in": {"y": "a"}}, None, {"x": None, "in": None}, {"x": 4, "in": {"y": None}}],
            "even": [[1.5, 2], [3, 4], [5, None], [7, 8]],
            "even on average": [[1, 2], [3], [4, 5, 6], [7, 8]],
            "ragged": pa.array([[1, None], None, [], [2, 3, 4]], pa.large_list(pa.int32())),
            "single or null": [[1], None, [], [2]],
            "words": [["a"], [], ["b", None], None],
            "fixed": pa.array([[1, 2], [3, 4], [5, 6], [7, 8]], pa.list_(pa.uint8(), 2)),
            "matrix": np.arange(24).reshape(4, 3, 2).tolist(),
            "boxes": [[[1, 2], [3, 4]], [], None, [[5, 6]]],
            "jagged": [[[1], [2, 3]], [None], None, [[], [None]]],
            "objects": [[{"id": 1, "tag": "a"}, None], [], None, [{"id": 2, "tag": None}]],
            "map": pa.array([[("a", 1), ("b", None)], [], None, [("c", 3)]], pa.map_(pa.string(), pa.int8())),
            "tensor": pa.FixedShapeTensorArray.from_numpy_ndarray(cube),
            "turned": pa.FixedShapeTensorArray.from_numpy_ndarray(cube.transpose(0, 2, 3, 1)),
        }
    )


def pictures(count: int = 5) -> datasets.Dataset:
    features = datasets.Features(
        {
            "image": datasets.Image(),
            "label": datasets.ClassLabel(names=["cat", "dog", "émeu"]),
            "tags": datasets.List(datasets.ClassLabel(names=["small", "large"])),
            "patch": datasets.Array2D((2, 3), "float32"),
            "encoded": datasets.Value("binary"),
        }
    )
    rows = range(count)
    columns = {
        "image": [None if n == 3 else {"bytes": png(n, (3 + n, 2)), "path": f"{n}.png"} for n in rows],
        "label": [n % 3 for n in rows],
        "tags": [[n % 2] * (n % 3) for n in rows],
        "patch": [np.arange(6).reshape(2, 3) + n for n in rows],
        "encoded": [png(9 * n) for n in rows],
    }
    return datasets.Dataset.from_dict(columns, features=features)


def frame() -> pd.DataFrame:
    columns = {
        "size": pd.Categorical(["S", "L", None, "S"], ["S", "M", "L"], ordered=True),
        "count": pd.array([1, None, 3, 4], "Int16"),
        "when": pd.date_range("2024-10-27", periods=4, freq="h", tz="Europe/Paris"),
    }
    return pd.DataFrame(columns, index=pd.Index(list("wxyz"), name="id"))


def regrouped(items: list, lengths: list[int | None]) -> list:
    rest = iter(items)
    return [None if length is None else [next(rest) for _ in range(length)] for length in lengths]


def leaves_of(name: str, array: pa.Array) -> dict[str, tuple[pa.DataType, list]]:
    """Each leaf's type, and its rows as Python's lists. Times are NumPy's."""
    kind = array.type
    if isinstance(kind, pa.FixedShapeTensorType) and array.null_count == 0 and len(array):
        # By the specification, since to_numpy_ndarray does not undo a permutation of three axes rightly.
        stored = array.storage.flatten().to_numpy().reshape(-1, *kind.shape)
        axes = [axis + 1 for axis in kind.permutation or range(len(kind.shape))]
        return {name: (kind.value_type, stored.transpose(0, *axes).tolist())}
    if isinstance(kind, pa.UuidType):
        return {name: (pa.string(), [value and str(value) for value in array.to_pylist()])}
    if isinstance(kind, pa.BaseExtensionType):
        return leaves_of(name, array.storage)
    if pa.types.is_dictionary(kind):
        return {name: (kind, array.to_pylist())}
    if pa.types.is_struct(kind):
        fields = zip(kind, array.flatten(), strict=True)
        return {k: v for field, child in fields for k, v in leaves_of(f"{name}/{field.name}", child).items()}
    if pa.types.is_map(kind):
        entries = pa.struct([kind.key_field.with_name("key"), kind.item_field.with_name("value")])
        return leaves_of(name, array.view(pa.list_(entries)))
    if kind.num_fields:
        lengths = pc.list_value_length(array).to_pylist()
        inner = leaves_of(name, array.flatten())
        return {key: (leaf, regrouped(items, lengths)) for key, (leaf, items) in inner.items()}
    if pa.types.is_temporal(kind):
        unit = getattr(kind, "unit", "D" if kind.bit_width == 32 else "ms")
        make = np.timedelta64 if pa.types.is_time(kind) or pa.types.is_duration(kind) else np.datetime64
        ticks = array.view(f"int{kind.bit_width}").to_pylist()
        return {name: (kind, [None if tick is None else make(tick, unit) for tick in ticks])}
    return {name: (kind, array.to_pylist())}


def leaves(table: pa.Table) -> dict[str, tuple[pa.DataType, list]]:
    columns = zip(table.column_names, table.columns, strict=True)
    return {k: v for name, column in columns for k, v in leaves_of(name, column.combine_chunks()).items()}
