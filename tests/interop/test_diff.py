"""`diff --json` agrees with NumPy working in float64, and with Python's integers where that would round."""

import json

import numpy as np
import pandas as pd
import pytest
import zarr
from support import NUMPY_DTYPES, cli, random_array


def diff(folder, a, b, *options, differs):
    np.save(folder / "a.npy", a)
    np.savez_compressed(folder / "b.npz", data=b)
    output = cli("diff", folder / "a.npy", folder / "b.npz", "--json", *options, status=int(differs)).stdout
    (row,) = json.loads(output, parse_constant=pytest.fail)["arrays"]
    assert row["status"] == ("changed" if differs else "same")
    return row


def check(folder, a, b, *options, atol=0.0, rtol=0.0):
    wide = "complex128" if "c" in (a.dtype.kind, b.dtype.kind) else "float64"
    x, y = a.astype(wide).ravel(), b.astype(wide).ravel()
    differs = ~np.isclose(x, y, rtol, atol, equal_nan=True)
    row = diff(folder, a, b, f"--atol={atol}", f"--rtol={rtol}", *options, differs=differs.any())
    finite = np.isfinite(x) & np.isfinite(y)
    assert (row["differing"], row["nonfinite"]) == (differs.sum(), (differs & ~finite).sum())

    x, y = x[finite], y[finite]
    gaps = np.abs(x - y)
    with np.errstate(all="ignore"):
        expected = {
            "max_abs": gaps.max() if gaps.size else np.nan,
            "max_rel": np.where(gaps > 0, gaps / np.abs(y), 0).max() if gaps.size else np.nan,
            "cosine": np.vdot(x, y).real / np.linalg.norm(x) / np.linalg.norm(y),
            "rmse": np.sqrt(np.sum(gaps**2) / gaps.size),
            "relative_l2": np.linalg.norm(gaps) / np.linalg.norm(y),
        }
    for key, value in expected.items():
        assert row[key] == (pytest.approx(value, rel=1e-12, abs=1e-13) if np.isfinite(value) else None), key


@pytest.mark.parametrize("dtype", NUMPY_DTYPES)
def test_across_dtypes(dtype, rng, tmp_path):
    a = random_array(rng, dtype, (13, 37, 29))
    check(tmp_path, a, a)
    for other in (dtype, *rng.choice(NUMPY_DTYPES, 3)):
        check(tmp_path, a, random_array(rng, other, a.shape), atol=20.0, rtol=0.7)


@pytest.mark.parametrize("options", [(), ("--threads=1",), ("--threads=5", "--memory=100KiB")])
@pytest.mark.parametrize("order", ["C", "F"])
def test_large_mean_under_any_resources(options, order, rng, tmp_path):
    a = rng.normal(1e6, 1, (701, 503))
    check(tmp_path, a, np.asarray(a + rng.normal(0, 1, a.shape), "float32", order), *options, rtol=1e-6)


def test_tolerances_round_as_numpy_does(rng, tmp_path):
    b = rng.normal(0, 1e-3, 50_000)
    check(tmp_path, b + (0.1 + 0.3 * np.abs(b)), b, atol=0.1, rtol=0.3)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ([], []),
        ([np.nan] * 70, [np.nan] * 70),
        ([np.nan] * 70, [1.0] * 70),
        ([3.0] * 70, [3.0] * 70),
        ([0.0] * 70, [-0.0] * 70),
        ([1.0, 2.0], [0.0, 2.0]),
        ([np.inf, -np.inf, np.inf, 1.0], [np.inf, np.inf, 1.0, 2.0]),
        (2.5, 3.5),
    ],
)
def test_edges(a, b, tmp_path):
    check(tmp_path, np.array(a), np.array(b))
    check(tmp_path, np.array(a), np.array(b), rtol=10.0)


def test_figures_beyond_float64(tmp_path):
    row = diff(tmp_path, np.array([1.5e308]), np.array([-1.5e308]), differs=True)
    assert (row["max_abs"], row["max_rel"], row["cosine"]) == (None, 2, -1)
    assert (row["rmse"], row["relative_l2"]) == (None, 2)


@pytest.mark.parametrize("scale", [1e-300, 1e-170, 1e170, 1e300])
def test_squares_beyond_float64(scale, tmp_path):
    row = diff(tmp_path, np.array([3, 8]) * scale, np.array([3, 4]) * scale, differs=True)
    assert [row["rmse"] / scale, row["relative_l2"]] == pytest.approx([8**0.5, 0.8])
    row = diff(tmp_path, np.array([1, scale]), np.array([1, 0.0]), differs=True)
    assert [row["rmse"] / scale, row["relative_l2"] / scale] == pytest.approx([0.5**0.5, 1])


@pytest.mark.parametrize("dtype", ["int64", "uint64", "float64"])
def test_integers_beyond_2_53(dtype, rng, tmp_path):
    a = rng.integers(2**60, 2**62, 5_000)
    b = (a + rng.integers(-1, 2, a.size)).astype(dtype)
    gaps = [abs(x - int(y)) for x, y in zip(a.tolist(), b.tolist(), strict=True)]
    row = diff(tmp_path, a, b, differs=True)
    assert (row["differing"], row["max_abs"]) == (np.count_nonzero(gaps), max(gaps))
    assert row["rmse"] == pytest.approx(np.sqrt(np.mean(np.square(gaps))))


@pytest.mark.parametrize(
    ("kind", "coarse", "fine"),
    [("M8", "Y", "D"), ("M8", "M", "s"), ("M8", "W", "ms"), ("m8", "Y", "M"), ("m8", "h", "ns")],
)
def test_times_of_different_units(kind, coarse, fine, rng, tmp_path):
    a = rng.integers(-9000, 9000, 300).astype(f"{kind}[{coarse}]")
    a[0] = "NaT"
    b = a.astype(f"{kind}[{fine}]")
    diff(tmp_path, a, b, differs=False)
    b[5] += np.timedelta64(7, fine)
    row = diff(tmp_path, a, b, differs=True)
    assert (row["differing"], row["max_abs"]) == (1, 7)


def test_strings(tmp_path):
    a = np.array(["a", "", "é"])
    diff(tmp_path, a, a.astype("U9"), differs=False)
    assert diff(tmp_path, a, np.array(["a", " ", "e"]), differs=True)["differing"] == 2
    assert diff(tmp_path, a, np.zeros(3), differs=True)["differing"] == 3


def test_rmse_counts_absent_chunks_and_not_missing_values(tmp_path):
    def figures(a, b):
        (row,) = json.loads(cli("diff", tmp_path / a, tmp_path / b, "--json", status=1).stdout)["arrays"]
        return [row["differing"], row["rmse"], row["relative_l2"]]

    for name, fill in (("a.zarr", 5), ("b.zarr", 2)):
        zarr.create_array(tmp_path / name, shape=(90, 70), chunks=(40, 40), dtype="int16", fill_value=fill)
    assert figures("a.zarr", "b.zarr") == pytest.approx([6300, 3, 1.5])
    for name, values in (("a.parquet", [5, None, 5, None]), ("b.parquet", [2, 100, 2, None])):
        pd.DataFrame({"x": pd.array(values, "Int64")}).to_parquet(tmp_path / name)
    assert figures("a.parquet", "b.parquet") == pytest.approx([3, 3, 1.5])
