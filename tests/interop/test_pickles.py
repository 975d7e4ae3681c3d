"""Pickles, joblib files and arrays of objects, against what Python's own libraries load from them."""

import bz2
import csv
import datetime
import gzip
import lzma
import os
import pickle

import cifar_samples
import joblib
import numpy as np
import pandas as pd
import pickle_samples as samples
import pytest
import scipy.sparse
import torch
from pickle_samples import objects
from sklearn.datasets import load_iris
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import cli_json, dtype_name, export

PROTOCOLS = pytest.mark.parametrize("protocol", range(6))


@pytest.fixture
def dump(tmp_path):
    """The file has no name that would tell its format."""

    def write(value, protocol=5):
        (tmp_path / "in").write_bytes(pickle.dumps(value, protocol))
        return tmp_path / "in"

    return write


def rows_of(path):
    return {row["name"]: row for row in cli_json("ls", path)["arrays"]}


def values(path, *arguments):
    return np.load(export(path, path.parent / "out.npy", *arguments))


def cells(path, *arguments):
    with export(path, path.parent / "out.csv", *arguments).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def check(path, arrays, format_name="pickle"):
    """A missing string is None, and any other missing value is masked."""
    listing = cli_json("ls", path)
    assert (listing["format"], listing.get("unread", [])) == (format_name, [])
    assert {row["name"]: (row["dtype"], tuple(row["shape"])) for row in listing["arrays"]} == {
        name: ("string" if array.dtype.hasobject else dtype_name(array.dtype), array.shape)
        for name, array in arrays.items()
    }
    for name, array in arrays.items():
        if array.dtype.hasobject:
            assert cells(path, name)[-len(array) :] == [[item or "<NA>"] for item in array], name
        else:
            wanted = array.astype(float).filled(np.nan) if np.ma.isMaskedArray(array) else array
            np.testing.assert_array_equal(values(path, name), wanted, name)


@PROTOCOLS
def test_every_protocol(protocol, dump):
    saved, arrays = samples.plain()
    check(dump(saved, protocol), arrays)


@pytest.mark.parametrize("protocol", range(3))
def test_python_2(protocol, rng, tmp_path):
    """Laid out as mnist.pkl.gz is. Zeros are valid text, and so must not be taken for it."""
    splits = tuple((rng.random((n, 784), "float32") * (n > 2), rng.integers(10, size=n)) for n in (5, 3, 2))
    (tmp_path / "in").write_bytes(gzip.compress(cifar_samples.old_pickle(splits, protocol)))
    check(tmp_path / "in", {f"{i}/{j}": splits[i][j] for i in range(3) for j in range(2)})


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_several_dumps_compressed(compress, tmp_path):
    array = np.arange(300.0)
    content = b"".join(pickle.dumps(value) for value in (array, 7, {"a": array}))
    (tmp_path / "in").write_bytes(compress(content))
    check(tmp_path / "in", {"data": array, "#3/a": array})
    (tmp_path / "in").write_bytes(compress(content[:-9]))
    assert list(rows_of(tmp_path / "in")) == ["data"]
    assert "truncated" in cli_json("ls", tmp_path / "in")["unread"][0]["error"]


def test_slices_of_bytes_that_are_spelt_as_text(rng, dump):
    array = rng.integers(256, size=(700, 3001), dtype="uint8")
    path = dump(array, 2)
    for row in (699, 0, 350):
        assert np.array_equal(values(path, f"--slice={row}, 5::7"), array[row, 5::7])
    check(path, {"data": array})


@pytest.mark.parametrize("compress", [0, 3, ("gzip", 3), ("bz2", 3), ("xz", 3), ("lzma", 3)], ids=str)
def test_joblib(compress, tmp_path):
    saved, arrays = samples.plain()
    joblib.dump(saved, tmp_path / "in", compress)
    check(tmp_path / "in", arrays, "joblib")


@pytest.mark.parametrize("save", [joblib.dump, lambda value, path: path.write_bytes(pickle.dumps(value))])
def test_scikit_learn(save, tmp_path):
    iris, path = load_iris(), tmp_path / "in"
    save(iris, path)
    for name in ("data", "target", "target_names", "feature_names"):
        np.testing.assert_array_equal(values(path, name), iris[name])
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(iris.data, iris.target)
    save(model, path)
    assert np.array_equal(values(path, "steps/1/1/coef_"), model[1].coef_)
    forest = RandomForestClassifier(20).fit(iris.data, iris.target)
    save(forest, path)
    assert np.array_equal(values(path, "estimators_/19/tree_/nodes/threshold"), forest[19].tree_.threshold)
    assert not cli_json("ls", path).get("unread")
    boosted = GradientBoostingClassifier(n_estimators=2).fit(iris.data, iris.target)
    save(boosted, path)
    assert np.array_equal(values(path, "estimators_/1/2/tree_/values"), boosted[1][2].tree_.value)


@PROTOCOLS
def test_tensors(protocol, dump):
    base = torch.arange(600.0).reshape(20, 30)
    tensors = {"base": base, "view": base[3:, ::2].T, "weight": torch.nn.Parameter(base.double())}
    check(dump(tensors, protocol), {name: tensor.detach().numpy() for name, tensor in tensors.items()})


@pytest.mark.parametrize("kind", ["csr", "csc", "coo", "bsr", "dia"])
def test_sparse_matrices(kind, rng, dump):
    matrix = scipy.sparse.random_array((12, 8), density=0.3, rng=rng).asformat(kind)
    check(dump(matrix), {"data": matrix.toarray()})


@PROTOCOLS
def test_a_data_frame(protocol, dump):
    path = dump(samples.frame(), protocol)
    check(path, samples.frame_arrays())
    assert list(rows_of(path)) == list(samples.frame())


def test_a_data_frame_in_joblib_and_in_a_checkpoint(tmp_path):
    joblib.dump(samples.frame(), tmp_path / "in")
    check(tmp_path / "in", samples.frame_arrays(), "joblib")
    torch.save({"log": samples.frame()}, tmp_path / "in")
    check(
        tmp_path / "in", {f"log/{name}": array for name, array in samples.frame_arrays().items()}, "pytorch"
    )


def test_columns_keep_their_names_in_any_order(rng, dump):
    table = pd.DataFrame({f"c{i}": rng.random(4).astype(rng.choice(["f4", "f8"])) for i in range(12)})
    for changed in (table.iloc[:, ::-1], table[rng.permutation(table.columns)], table.iloc[:, ::3].copy()):
        check(dump(changed), {name: changed[name].to_numpy() for name in changed})


def test_indexes(dump):
    table = pd.DataFrame({"key": ["b", "a", "b"], "n": [1, 2, 3], "index": [4.0, 5.0, 6.0]})
    check(dump(table.iloc[::-2, 2:]), {"index (index)": np.array([2, 0]), "index": np.array([6.0, 4.0])})
    grouped = table.groupby(["key", "n"]).agg(["min", "max"])
    flat = {"key": np.array(["a", "b", "b"]), "n": np.array([2, 1, 3])}
    check(
        dump(grouped), flat | {f"index/{name}": grouped["index", name].to_numpy() for name in ("min", "max")}
    )
    check(dump(pd.DataFrame(np.eye(2))), {"0": np.eye(2)[0], "1": np.eye(2)[1]})
    check(dump(pd.DataFrame([[1, 2]], columns=[7, "a"])), {"7": np.array([1]), "a": np.array([2])})
    series = pd.Series([1.5, 2.5], pd.date_range("2024", periods=2))
    check(dump(series), {"data": series.to_numpy(), "index": series.index.to_numpy()})
    check(dump({"s": table["n"], "i": table.columns}), {"s": np.array([1, 2, 3]), "i": np.array(list(table))})


def test_a_column_that_cannot_be_read_spoils_only_itself(dump):
    rows = rows_of(dump(pd.DataFrame({"mixed": [1, "a"], "n": [1, 2], "bins": pd.cut([1, 2], 2)})))
    assert "(int, str)" in rows["mixed"]["error"]
    assert "Interval" in rows["bins"]["error"]
    assert ("error" in rows["n"], rows["bins"]["shape"]) == (False, [2])


@pytest.mark.filterwarnings("ignore:Custom dtypes")
def test_arrays_of_objects(tmp_path):
    moment = datetime.datetime(2024, 2, 29, 1, 2, 3, 456789)
    cases = [
        (
            np.asfortranarray(np.array([["a", "b"], ["c", ""]], object)),
            {"data": np.array([["a", "b"], ["c", ""]])},
        ),
        (np.array(["a", "bc"], np.dtypes.StringDType()), {"data": np.array(["a", "bc"])}),
        (objects(np.str_("a"), "b" * 2000), {"data": np.array(["a", "b" * 2000])}),
        (objects(1, None, np.int8(3)), {"data": np.ma.array([1, 0, 3], mask=[0, 1, 0])}),
        (objects(moment, None), {"data": np.array([moment, None], "M8[us]")}),
        (objects(np.ones(300), np.zeros(300)), {"data": np.stack([np.ones(300), np.zeros(300)])}),
        (
            np.array([["a", 1], ["b", 2]], object),
            {"data/0": np.array(["a", "b"]), "data/1": np.array([1, 2])},
        ),
        (objects({"w": np.ones(2)}, {"w": np.ones(3)}), {"0/w": np.ones(2), "1/w": np.ones(3)}),
        (np.array(scipy.sparse.eye(3).tocsr(), object), {"data": np.eye(3)}),
    ]
    for array, arrays in cases:
        np.save(tmp_path / "in.npy", array)
        check(tmp_path / "in.npy", arrays, "npy")


def test_items_and_pictures(dump):
    path = dump({"ids": [list(range(n)) for n in range(20)], "photos": [samples.png(3), samples.png(30)]})
    assert [row["dtype"] for row in rows_of(path).values()] == ["list of int64", "image"]
    assert values(path, "ids[4]").tolist() == [0, 1, 2, 3]
    assert np.array_equal(values(path, "photos[1]"), samples.picture(30))


def test_an_array_of_objects_before_another(tmp_path):
    with (tmp_path / "in.npy").open("wb") as file:
        for array in (objects("a"), np.arange(3), objects(2.5)):
            np.save(file, array)
    check(
        tmp_path / "in.npy",
        {"data": np.array(["a"]), "data (2)": np.arange(3), "data (3)": np.array([2.5])},
        "npy",
    )


def test_what_is_not_understood_is_reported(tmp_path):
    saved = {"mixed": [1, "a"] * 20, "lil": scipy.sparse.lil_array((2, 2)), "away": np.ones(3)}
    (tmp_path / "in").write_bytes(pickle.dumps(saved, 5, buffer_callback=lambda _: False))
    rows = rows_of(tmp_path / "in")
    for name, words in {"mixed": "(int, str)", "lil": "tocsr", "away": "out of band"}.items():
        assert words in rows[name]["error"]


class Command:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.system, (f"touch {self.path}",)


@PROTOCOLS
def test_nothing_is_run(protocol, dump, tmp_path):
    check(dump([Command(tmp_path / "ran"), np.ones(2)], protocol), {"1": np.ones(2)})
    assert not (tmp_path / "ran").exists()
