"""Times, records and SciPy's sparse arrays, beside NumPy and SciPy."""

import csv

import numpy as np
import pytest
import scipy.sparse
from make_fixtures import fields_of, record_samples
from support import assert_identical, cli, cli_json, export, index_text, random_index

UNITS = ["Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns", "ps", "fs", "as"]


def check_slices(rng, path, name, expected, count=4):
    for index in [(...,), *(random_index(rng, expected.shape) for _ in range(count))]:
        out = export(path, path.with_name("out.npy"), name, f"--slice={index_text(index)}")
        assert_identical(np.load(out), np.asarray(expected[index], expected.dtype), f"{name}{index}")


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("kind", "Mm")
def test_times(kind, unit, rng, tmp_path):
    # Further out, NumPy's own calendar overflows.
    reach = 2**63 // 8 if kind == "M" and unit in ("Y", "W", "D") else 2**63 - 1
    spread = rng.integers(-(2**59), 2**59, 60) >> np.arange(60)
    ticks = np.array([0, -1, 1, reach, -reach, -(2**63), *spread])
    times = ticks.view(f"{kind}8[{unit}]")
    np.save(path := tmp_path / "a.npy", times.astype(times.dtype.newbyteorder(rng.choice(["<", ">"]))))

    assert cli_json("ls", path)["arrays"][0]["dtype"] == times.dtype.name
    check_slices(rng, path, "data", times, 1)
    texts = export(path, tmp_path / "a.csv").read_text().splitlines()
    assert [text.lstrip("'") for text in texts] == [str(time) for time in times]
    assert cli("show", path, "--slice=4").stdout.splitlines()[-1] == str(times[4])
    shown = cli("show", path, "--slice=:6").stdout
    assert shown.split("'")[1::2] == [str(time) for time in times[:6]]

    figures, known = cli_json("stats", path)["arrays"][0], np.delete(ticks, 5)
    assert [figures[key] for key in ("nan", "min", "max")] == [1, -reach, reach]
    assert figures["mean"] == pytest.approx(sum(map(int, known)) / known.size, abs=1e-12 * reach)


def test_times_in_steps(rng, tmp_path):
    times = np.array([[5, -7], [0, -(2**63)]]).view("M8[15m]")
    np.save(tmp_path / "a.npy", times)
    check_slices(rng, tmp_path / "a.npy", "data", times.astype("M8[m]"))


@pytest.mark.filterwarnings("ignore:Stored array in format 3.0")
@pytest.mark.parametrize("name", record_samples())
def test_fields(name, rng, tmp_path):
    records = record_samples()[name]
    np.save(tmp_path / "a.npy", records)
    np.savez_compressed(tmp_path / "a.npz", r=records)
    for path, root in ((tmp_path / "a.npy", "data"), (tmp_path / "a.npz", "r")):
        fields = fields_of(root, records)
        assert [array["name"] for array in cli_json("ls", path)["arrays"]] == list(fields)
        for field, values in fields.items():
            check_slices(rng, path, field, values, 2)


def test_table(rng, tmp_path):
    records = np.zeros(30_000, [("n", ">i8"), ("word", "U4"), ("pair", "u1", (2,))])
    records["n"], records["word"], records["pair"] = rng.integers(0, 2**62, records.size), "a,é", (1, 2)
    np.savez_compressed(tmp_path / "a.npz", r=records)
    with export(tmp_path / "a.npz", tmp_path / "a.csv", "r").open(encoding="utf-8") as file:
        assert list(csv.reader(file)) == [
            ["n", "word", "pair"],
            *([str(n), "a,é", "[1 2]"] for n in records["n"]),
        ]


def sparse_file(path, matrix, rng):
    scipy.sparse.save_npz(path, matrix, compressed=bool(rng.integers(2)))
    return path


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr"])
@pytest.mark.parametrize("shape", [(12, 18), (900, 600), (2, 600_000)], ids=str)
def test_sparse(form, shape, rng, tmp_path):
    dense = (rng.integers(1, 1000, shape) * (rng.random(shape) < 0.6)).astype("int32")
    matrix = scipy.sparse.csr_array(dense)
    matrix = matrix.tobsr((2, 3)) if form == "bsr" else matrix.asformat(form)
    check_slices(rng, sparse_file(tmp_path / "a.npz", matrix, rng), "matrix", dense, 3)


@pytest.mark.parametrize("shape", [(9,), (700, 800), (5, 60, 70)], ids=str)
def test_unsorted_repeats_add_up_in_little_memory(shape, rng, tmp_path):
    coordinates = tuple(rng.integers(0, length, 600_000) for length in shape)
    matrix = scipy.sparse.coo_array((rng.integers(-9, 9, 600_000), coordinates), shape)
    path, dense = sparse_file(tmp_path / "a.npz", matrix, rng), matrix.toarray()
    check_slices(rng, path, "matrix", dense, 2)
    figures = cli_json("stats", path, "matrix", "--memory=1MiB")["arrays"][0]
    assert [figures[key] for key in ("zeros", "min", "max")] == [(dense == 0).sum(), dense.min(), dense.max()]


@pytest.mark.parametrize("length", [5, 9, 14])
def test_diagonals(length, rng, tmp_path):
    matrix = scipy.sparse.dia_array((rng.normal(size=(5, length)), [0, -6, 3, 8, -20]), (7, 9))
    path = sparse_file(tmp_path / "a.npz", matrix, rng)
    check_slices(rng, path, "matrix", matrix.toarray(), 8)
    assert cli_json("ls", path)["arrays"][0]["stored"] == matrix.nnz
