"""`find`, and the histogram and CSV of `stats`, agree with NumPy in float64 and with Python's integers."""

import csv
import io
import json

import numpy as np
import pytest
from sources import NPY, SOURCES
from support import NUMPY_DTYPES, cli, cli_json, index_text, random_array

RESOURCES = [(), ("--memory=1", "--threads=3"), ("--threads=1",)]
HARD = {
    "all-nan": np.full((3, 70), np.nan, "float32"),
    "empty": np.zeros((4, 0), "float32"),
    "constant": np.full(99, 2.5),
    "scalar": np.array(np.inf),
    "offset": np.random.default_rng(0).normal(1e6, 1, 100_003).astype("float32"),
    "outlier": np.append(np.random.default_rng(0).normal(0, 1, 5000), 1e30),
    "labels": np.arange(1000, dtype="uint8") % 10,
}


def refuse(constant):
    raise AssertionError(f"{constant} is not JSON")


def check_find(path, array, options, mask, limit=None, name="data"):
    options = [*options, *([] if limit is None else ["--limit", limit])]
    printed = cli("find", path, name, *options, "--json", status=int(mask.any())).stdout
    found = json.loads(printed, parse_constant=refuse)
    assert found["total"] == mask.sum(), options
    assert [match["index"] for match in found["matches"]] == np.argwhere(mask)[:limit].tolist(), options
    values = [match["value"] for match in found["matches"]]
    if array.dtype.kind == "c":
        values = [complex(*map(float, parts)) for parts in values]
    elif array.dtype.kind == "f":
        values = list(map(float, values))
    np.testing.assert_array_equal(np.array(values, array.dtype), array[mask][:limit])


def check_every_question(path, array):
    values = np.abs(array.astype("complex128")) if array.dtype.kind == "c" else array.astype("float64")
    finite = np.isfinite(values)
    check_find(path, array, ["--nan"], np.isnan(values))
    check_find(path, array, ["--inf"], np.isinf(values))
    check_find(path, array, ["--nan", "--inf"], ~finite)
    check_find(path, array, ["--above", "0.1"], values > 0.1, limit=7)
    check_find(path, array, ["--below", "-1e2"], values < -100)
    check_find(path, array, ["--min"], finite & (values == values[finite].min(initial=np.inf)))
    check_find(path, array, ["--max"], finite & (values == values[finite].max(initial=-np.inf)), limit=0)


@pytest.mark.parametrize("dtype", NUMPY_DTYPES)
def test_every_dtype(dtype, rng, tmp_path):
    array = random_array(rng, dtype, (7, 19, 23))
    check_every_question(NPY.write(tmp_path, array), array)


@pytest.mark.parametrize("name", HARD)
def test_hard_arrays(name, tmp_path):
    check_every_question(NPY.write(tmp_path, HARD[name]), HARD[name])


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.label)
def test_order_is_row_major_whatever_the_resources(source, rng, tmp_path):
    array = random_array(rng, "float32", (5, 331, 301))
    path = source.write(tmp_path, array)
    for resources in RESOURCES:
        check_find(path, array, ["--above=250", *resources], array > 250)
        check_find(path, array, ["--below=0", *resources], array < 0, limit=1000)


def test_a_slice_gives_indices_of_the_array(tmp_path):
    array = np.zeros((4, 5))
    array[1, [0, 1, 4]] = np.nan
    options = (f"--slice={index_text((1, slice(None, None, -2)))}", "--nan")
    printed = cli("find", NPY.write(tmp_path, array), *options, status=1).stdout
    assert printed == "data[1, 4] = nan\ndata[1, 0] = nan\n2 matches\n"


@pytest.mark.parametrize(("dtype", "base"), [("int64", 2**53), ("int64", -(2**63)), ("uint64", 2**64 - 9)])
def test_large_integers_are_exact(dtype, base, tmp_path):
    steps = np.arange(9)
    array = np.array([base + step for step in steps.tolist()], dtype)
    path = NPY.write(tmp_path, array)
    check_find(path, array, [f"--above={base + 3}"], steps > 3)
    check_find(path, array, [f"--below={base + 5}"], steps < 5)
    check_find(path, array, ["--max"], steps == 8)
    histogram = cli_json("stats", path, "--histogram=4")["arrays"][0]["histogram"]
    assert histogram["counts"] == np.histogram(steps, 4)[0].tolist()


@pytest.mark.parametrize("name", HARD)
@pytest.mark.parametrize("clip", [0, 0.1, 5])
def test_histogram_and_clip(name, clip, tmp_path):
    path = NPY.write(tmp_path, HARD[name])
    values = HARD[name][np.isfinite(HARD[name])].astype("float64")
    expected = None
    if values.size:
        low = np.percentile(values, clip, method="higher")
        high = -np.percentile(-values, clip, method="higher")
        counts, edges = np.histogram(values, 50, (low, high))
        outside = {"below": (values < edges[0]).sum(), "above": (values > edges[-1]).sum()}
        expected = {"edges": edges.tolist(), "counts": counts.tolist(), **outside}
    for resources in RESOURCES:
        (actual,) = cli_json("stats", path, "--histogram=50", f"--clip={clip}", *resources)["arrays"]
        assert actual["histogram"] == expected


@pytest.mark.parametrize("resources", RESOURCES)
def test_overview_csv(resources, tmp_path):
    np.savez(tmp_path / "all.npz", **HARD, **{'=SUM(1,"2")': np.array(["text"])})
    printed = cli("stats", tmp_path / "all.npz", "--csv", "--histogram=32", *resources).stdout
    rows = {row["name"]: row for row in csv.DictReader(io.StringIO(printed))}
    assert rows.keys() == {*HARD, '\'=SUM(1,"2")'}
    for name, array in HARD.items():
        row, values = rows[name], array[np.isfinite(array)].astype("float64")
        assert (row["dtype"], row["shape"]) == (array.dtype.name, str(array.shape))
        counted = [array.size, array.nbytes, np.isnan(array).sum(), np.isinf(array).sum()]
        assert [int(row[key]) for key in ("count", "bytes", "nan", "inf")] == counted
        assert row["sparsity"] == (str((array == 0).mean()) if array.size else "")
        if not values.size:
            assert row["min"] == row["mean"] == row["histogram"] == ""
            continue
        assert [array.dtype.type(row[key]) for key in ("min", "max")] == [values.min(), values.max()]
        assert float(row["mean"]) == pytest.approx(values.mean(), rel=1e-13)
        assert float(row["std"]) == pytest.approx(values.std(), rel=1e-10)
        assert list(map(int, row["histogram"].split())) == np.histogram(values, 32)[0].tolist()
