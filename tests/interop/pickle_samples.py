"""What people pickle, and the arrays that each value stands for."""

import collections
import datetime
import io

import numpy as np
import pandas as pd
import scipy.sparse
from PIL import Image

Point = collections.namedtuple("Point", "x y")


class Run:
    def __init__(self) -> None:
        self.weights = np.arange(6.0).reshape(2, 3)
        self.note = "ä\n\\"


def objects(*items: object) -> np.ndarray:
    array = np.empty(len(items), object)
    for position, item in enumerate(items):
        array[position] = item
    return array


def png(side: int) -> bytes:
    file = io.BytesIO()
    Image.fromarray(picture(side)).save(file, "png")
    return file.getvalue()


def picture(side: int) -> np.ndarray:
    return np.random.default_rng(side).integers(256, size=(side, side + 1, 3), dtype="uint8")


def plain() -> tuple[dict, dict[str, np.ndarray]]:
    long = (np.arange(1500) * 37 % 256).astype("uint8").reshape(30, 50)
    records = np.array(
        [(1, 2.5, [3, 4]), (5, 6.5, [7, 8])], np.dtype([("n", "u1"), ("x", ">f8"), ("pair", "i2", 2)], True)
    )
    matrix = np.eye(4, 5, 1) * [1, 2, 3, 4, 5]
    arrays = {
        "long": long,
        "fortran": np.asfortranarray(long.astype(">i2")),
        "empty": np.zeros((0, 2)),
        "times": np.array(["2024-02-29", "NaT"], "M8[s]"),
        "text": np.array(["ä", "bc"]),
    }
    saved = arrays | {
        "labels": [3, 1, 2],
        "names": ["cat", "émeu 🙂", "a\nb\\"],
        "floats": [0.1, -1e300, float("inf")],
        "records": records,
        "strings": objects("x", "yz"),
        "run": Run(),
        "point": Point(np.ones(2), 3),
        "ordered": collections.OrderedDict(a=np.arange(2)),
        "csr": scipy.sparse.csr_matrix(matrix),
        "rows": [{"id": i, "name": f"n{i}"} for i in range(17)],
        "seed": 2**70,
    }
    return saved, arrays | {
        "labels": np.array([3, 1, 2]),
        "names": np.array(saved["names"]),
        "floats": np.array(saved["floats"]),
        **{f"records/{name}": records[name] for name in records.dtype.names},
        "strings": np.array(["x", "yz"]),
        "run/weights": Run().weights,
        "point/0": np.ones(2),
        "ordered/a": np.arange(2),
        "csr": matrix,
        "rows/id": np.arange(17),
        "rows/name": np.array([f"n{i}" for i in range(17)]),
    }


def frame() -> pd.DataFrame:
    """Columns of one dtype lie apart, so that each block has to be taken to pieces."""
    times = pd.to_datetime(["2024-02-29 12:00", None, "1960-01-01 00:00"])
    return pd.DataFrame(
        {
            "a": [1, 2, 3],
            "x": [0.5, np.nan, 2.5],
            "b": [4, 5, 6],
            "text": ["u", None, "äö"],
            "object": pd.Series(["p", np.nan, "q"], dtype=object),
            "y": [7.0, 8.0, 9.0],
            "c": [7, 8, 9],
            "flag": [True, False, True],
            "python": pd.array(["v", None, "w"], "string[python]"),
            "kind": pd.Categorical(["dog", None, "cat"]),
            "size": pd.Categorical([30, 10, None]),
            "masked": pd.array([1, None, 3], "Int16"),
            "maybe": pd.array([True, None, False], "boolean"),
            "arrow": pd.array([1.5, None, 3.5], "float32[pyarrow]"),
            "bits": pd.array([False, None, True], "bool[pyarrow]"),
            "when": times,
            "paris": times.tz_localize("Europe/Paris"),
            "wait": pd.to_timedelta([1, None, 3], "s"),
            "month": times.to_period("M"),
            "day": [datetime.date(2024, 2, 29), None, datetime.date(1, 1, 1)],
            "d": [10, 11, 12],
            "vector": [np.arange(2.0) + i for i in range(3)],
        }
    )


def frame_arrays() -> dict[str, np.ndarray]:
    """A missing string or item is None, and any other value is masked."""
    table = frame()

    def masked(values: list, dtype: str) -> np.ndarray:
        return np.ma.array([value or 0 for value in values], dtype, mask=[value is None for value in values])

    special = {
        "kind": masked([1, None, 0], "int8"),
        "size": masked([30, 10, None], "int64"),
        "masked": masked([1, None, 3], "int16"),
        "maybe": masked([True, None, False], "bool"),
        "arrow": masked([1.5, None, 3.5], "float32"),
        "bits": masked([False, None, True], "bool"),
        "paris": table["paris"].dt.tz_convert(None).to_numpy(),
        "month": table["when"].to_numpy().astype("M8[M]"),
        "day": np.array(table["day"].tolist(), "M8[D]"),
        "vector": np.stack(table["vector"]),
    } | {name: table[name].to_numpy(object, na_value=None) for name in ("text", "object", "python")}
    return {name: special[name] if name in special else table[name].to_numpy() for name in table}
