"""MAT 7.3 against SciPy's reading of the same variables in version 5, and against mat73 and h5py."""

import gzip

import h5py
import mat73
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from mat73_samples import as_records, as_version_5, mark, put, put_cell, put_sparse, write_mat73
from science_samples import MAT5_VARIABLES, SPARSE
from support import INTEGER_DTYPES, assert_identical, cli, cli_json, random_array
from test_science import SCIPY_FILES, check_all, read
from test_snippets import run_script

MATRIX = np.arange(6.0).reshape(2, 3)


def rows_of(path, *options):
    return {row["name"]: row for row in cli_json("ls", path, *options)["arrays"]}


def kinds_in(path):
    return {name: (row["dtype"], row["shape"]) for name, row in rows_of(path).items()}


@pytest.fixture
def path(tmp_path):
    return write_mat73(tmp_path / "x.mat", {"m": MATRIX})


@pytest.mark.parametrize(
    "options", [{}, {"store_python_metadata": True, "compress_size_threshold": 0}], ids=str
)
def test_same_as_version_5(options, tmp_path, rng):
    variables = MAT5_VARIABLES | {
        "integers": {dtype: random_array(rng, dtype, (3, 4, 5)) for dtype in INTEGER_DTYPES},
        "large": rng.normal(size=(300, 200)) + 1j * rng.normal(size=(300, 200)),
        "zeros": scipy.sparse.csc_array((3, 5)),
        "no_pages": np.zeros((2, 3, 0), "int8"),
        "no_cells": np.zeros((0, 2), object),
        "words": np.array([f"w{i}" for i in range(1200)], object).reshape(2, 30, 20),
        "grid": np.array([[(i + j / 8,) for j in range(3)] for i in range(2)], [("v", object)]),
    }
    path = write_mat73(tmp_path / "x.mat", variables, **options)
    scipy.io.savemat(tmp_path / "5.mat", variables)
    assert kinds_in(path) == kinds_in(tmp_path / "5.mat")
    assert cli_json("ls", path)["format"] == "hdf5"
    check_all(path, as_version_5(variables), tmp_path, rng)
    cli("check", path)


def test_same_as_mat73(tmp_path, rng):
    variables = {"a": rng.normal(size=(3, 4, 5)), "b": MATRIX > 2, "z": MATRIX * 1j, "p": SPARSE}
    path = write_mat73(tmp_path / "x.mat", variables)
    arrays = mat73.loadmat(path)
    check_all(path, arrays | {"p": arrays["p"].toarray()}, tmp_path, rng)


def test_a_file_that_matlab_wrote(tmp_path):
    expected = scipy.io.loadmat(SCIPY_FILES / "testdouble_7.4_GLNX86.mat")["testdouble"]
    check_all(SCIPY_FILES / "testhdf5_7.4_GLNX86.mat", {"testdouble": expected}, tmp_path)


@pytest.mark.parametrize(
    "storage", [{}, {"chunks": (2, 3, 4)}, {"chunks": (4, 1, 5), "compression": "gzip"}], ids=str
)
def test_storage(storage, path, tmp_path, rng):
    values = random_array(rng, "int16", (9, 7, 5))
    with h5py.File(path, "r+") as file:
        put(file, "big_endian", "int16", values.astype(">i2"), **storage)
        put(file, "narrow", "double", values, **storage)
        put(file, "pairs", "int16", as_records(values, ~values), **storage)
        mark(file.create_dataset("unwritten", (5, 7, 9), "f4", fillvalue=3, **storage), "single")
        put(file, "vector", "int16", values[0, 0], chunks=(2,) if storage else None)
    arrays = {
        "m": MATRIX,
        "big_endian": values,
        "narrow": values.astype("f8"),
        "pairs": values + 1j * ~values,
    }
    arrays |= {"unwritten": np.full((9, 7, 5), 3, "f4"), "vector": values[0, 0][:, None]}
    check_all(path, arrays, tmp_path, rng)


def test_objects_are_not_their_handles(path):
    with h5py.File(path, "r+") as file:
        mark(put(file, "when", "datetime", np.uint32([[0xDD000000, 2]])), "datetime", object_decode=3)
        mark(file.create_group("f"), "function_handle", object_decode=1)["matlabroot"] = [1]
        put(file, "unmarked", "table", [[1]])
        file["#subsystem#/MCOS"] = [1]
    rows = rows_of(path)
    assert rows.keys() == {"m", "when", "f", "unmarked"}
    for name, class_name in {"when": "datetime", "f": "function_handle", "unmarked": "table"}.items():
        assert rows[name]["dtype"] == class_name
        assert f"MATLAB object of class '{class_name}'" in rows[name]["error"]


def test_raw_and_unmarked_datasets_are_as_in_h5py(tmp_path):
    path = write_mat73(tmp_path / "x.mat", {"m": MATRIX, "t": "hi", "b": MATRIX > 2, "e": np.zeros((0, 3))})
    with h5py.File(path, "r+") as file:
        file["extra/plain"] = MATRIX
        stored = {name: file[name][()] for name in "mtbe"}
    for name, values in stored.items():
        assert_identical(read(path, tmp_path, name, "--raw"), values, name)
    assert_identical(read(path, tmp_path, "extra/plain"), MATRIX)


def test_a_struct_with_long_field_names_has_only_its_fields(tmp_path):
    fields = {f"{'x' * 50}{i}": MATRIX for i in range(30)}
    assert rows_of(write_mat73(tmp_path / "x.mat", {"s": fields})).keys() == {f"s/{name}" for name in fields}


def test_damage_spoils_only_its_value(path):
    with h5py.File(path, "r+") as file:
        cell = put_cell(file, "c", [file["m"].ref, h5py.Reference(), h5py.Reference()])
        cell[2, 0] = cell.ref
        mark(put(file, "full", "double", np.uint64([2, 3])), "double", empty=1)
        put(file, "numbers", "cell", MATRIX)
        put(file, "text", "double", [[b"a"]])
        put_sparse(file, "p", SPARSE)
        file["p/jc"][-1] = 99
        mark(file.create_dataset("vast", (10**6, 10**6), h5py.ref_dtype, chunks=(9, 9)), "cell")
    reasons = {
        "c/1": "leads nowhere",
        "c/2": "contains it",
        "full": "marked as empty",
        "numbers": "not stored as",
    }
    reasons |= {"text": "needs numbers", "p": "states 99 entries", "vast": "over the limit"}
    rows = rows_of(path)
    assert {name for name, row in rows.items() if "error" not in row} == {"m", "c/0"}
    for name, reason in reasons.items():
        assert reason in rows[name]["error"]


def test_shared_cells_are_entered_once(path, tmp_path):
    with h5py.File(path, "r+") as file:
        inner = file["m"]
        for level in range(40):
            inner = put_cell(file.require_group("#refs#"), f"level{level}", [inner.ref] * 2)
        put_cell(file, "c", [inner.ref])
    assert len(rows_of(path)) == 3
    assert_identical(read(path, tmp_path, "c/0" + "/1" * 40), MATRIX)


def test_scripts_give_our_values(tmp_path):
    path = write_mat73(tmp_path / "x.mat", MAT5_VARIABLES)
    packed = tmp_path / "x.mat.gz"
    packed.write_bytes(gzip.compress(path.read_bytes()))
    arrays = as_version_5(MAT5_VARIABLES)
    for name in ("cube", "logical", "s/x", "complex", "text", "sparse", "cells/1,0", "labels"):
        array, script = run_script(packed if name == "logical" else path, name, "--slice=::-1")
        assert ("h5py" in script) == (name in ("cube", "logical", "s/x"))
        assert_identical(array, arrays[name][::-1], name)
    assert_identical(run_script(path, "cube", "--raw")[0], arrays["cube"].T)
    assert_identical(run_script(path, "cells/1,1", "--raw")[0], arrays["cells/1,1"])
