"""`stats --json` agrees with NumPy working in float64."""

import numpy as np
import pytest
from sources import NPY, SAFETENSORS, SOURCES
from support import (
    FLOAT8_DTYPES,
    INTEGER_DTYPES,
    REAL_DTYPES,
    cli_json,
    index_text,
    random_array,
    random_index,
)


def check_stats(path, array, index=(...,)):
    text = index_text(index)
    (actual,) = cli_json("stats", path, "data", f"--slice={text}")["arrays"]
    selected = np.ravel(array[index])
    values = selected.astype("float64")
    finite = values[np.isfinite(values)]

    exact = {
        "name": "data",
        "count": values.size,
        "nan": np.isnan(values).sum(),
        "inf": np.isinf(values).sum(),
        "zeros": (values == 0).sum(),
    }
    if not finite.size:
        exact |= dict.fromkeys(["min", "max", "mean", "std"])
    elif selected.dtype.kind in "biu":
        exact |= {"min": int(selected.min()), "max": int(selected.max())}
    assert {key: actual[key] for key in exact} == exact, text
    if not finite.size:
        return

    # A float may be printed with only the digits that its own type needs.
    extremes = np.array([actual["min"], actual["max"]], selected.dtype).astype("float64")
    assert extremes.tolist() == [finite.min(), finite.max()], text
    rounding = 1e-14 * np.abs(finite).max()
    assert actual["mean"] == pytest.approx(finite.mean(), rel=0, abs=1e-6 * finite.std() + rounding), text
    assert actual["std"] == pytest.approx(finite.std(), rel=1e-6, abs=rounding), text


@pytest.mark.parametrize("dtype", [*REAL_DTYPES, "bfloat16", *FLOAT8_DTYPES])
def test_every_dtype(dtype, rng, tmp_path):
    array = random_array(rng, dtype, (13, 37, 29))
    array[rng.random(array.shape) < 0.01] = 0
    path = (NPY if dtype in REAL_DTYPES else SAFETENSORS).write(tmp_path, array)
    check_stats(path, array)
    for _ in range(5):
        check_stats(path, array, random_index(rng, array.shape))


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.label)
def test_several_chunks(source, rng, tmp_path):
    array = random_array(rng, "float32", (7, 331, 301))
    path = source.write(tmp_path, array)
    check_stats(path, array)
    check_stats(path, array, random_index(rng, array.shape))


@pytest.mark.parametrize(
    ("dtype", "offset"), [("float32", 1e6), ("float64", 1e9), ("int32", 2e9), ("int64", 1e12)]
)
def test_large_offset(dtype, offset, rng, tmp_path):
    array = (offset + rng.normal(0, 3, 1_000_003)).astype(dtype)
    check_stats(NPY.write(tmp_path, array), array)


@pytest.mark.parametrize("dtype", INTEGER_DTYPES)
def test_integer_extremes_are_exact(dtype, tmp_path):
    limits = np.iinfo(dtype)
    array = np.array([limits.min + 1, 5, limits.max - 1], dtype)
    check_stats(NPY.write(tmp_path, array), array)


@pytest.mark.parametrize(
    "values", [[], [np.nan] * 70, [np.inf, -np.inf, np.nan]], ids=["empty", "nan", "mixed"]
)
def test_no_finite_value(values, tmp_path):
    array = np.array(values, "float32")
    check_stats(NPY.write(tmp_path, array), array)
