"""CIFAR in each of its forms, against the arrays that torchvision's steps make of the same batches."""

import pickle

import cifar_samples as cifar
import numpy as np
import pytest
from support import cli, cli_json, export

FORMS = pytest.mark.parametrize(("classes", "form"), list(cifar.FOLDERS))


def check(path, arrays, out, format_name):
    listing = cli_json("ls", path)
    assert listing["format"] == format_name
    assert {row["name"]: tuple(row["shape"]) for row in listing["arrays"]} == {
        name: array.shape for name, array in arrays.items()
    }
    for name, array in arrays.items():
        assert np.array_equal(np.load(export(path, out / "out.npy", name)), array), name
    (out / "out.npy").unlink()
    return listing


def unread(path):
    return " ".join(row["error"] for row in cli_json("ls", path).get("unread", []))


@FORMS
def test_every_way_to_a_set(classes, form, rng, tmp_path):
    contents, arrays = cifar.files(classes, form, 7, rng)
    root = tmp_path / "root"
    root.mkdir()
    name = f"cifar-{classes}"
    archive = cifar.pack(root, classes, form, contents)
    check(archive, arrays, tmp_path, name)
    check(root, arrays, tmp_path, name)
    folder = cifar.unpack(root / cifar.FOLDERS[classes, form], contents)
    check(folder, arrays, tmp_path, name)
    check(root, arrays, tmp_path, name)
    assert not unread(root)
    cifar.unpack(tmp_path / "project" / "data" / "mine", contents)
    check(tmp_path / "project", arrays, tmp_path, name)
    test = next(path for path in folder.iterdir() if path.name.startswith("test"))
    check(test, {key: value for key, value in arrays.items() if key.startswith("test/")}, tmp_path, name)


def test_the_samples_are_pickles_that_python_loads(rng):
    contents, arrays = cifar.files(10, "python", 3, rng)
    loaded = pickle.loads(contents["test_batch"], encoding="latin1")
    assert np.array_equal(loaded["data"].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1), arrays["test/images"])


@pytest.mark.parametrize("protocol", range(6))
def test_a_batch_that_python_3_saved_again(protocol, rng, tmp_path):
    contents, arrays = cifar.files(100, "python", 3, rng)
    (tmp_path / "copy").write_bytes(pickle.dumps(pickle.loads(contents["test"], encoding="bytes"), protocol))
    arrays = {name: array for name, array in arrays.items() if name.startswith("test/")}
    check(tmp_path / "copy", arrays, tmp_path, "cifar-100")


@pytest.mark.parametrize("form", ["python", "binary"])
def test_missing_and_cut_batches_are_named(form, rng, tmp_path):
    contents, arrays = cifar.files(10, form, 4, rng)
    suffix = ".bin" if form == "binary" else ""
    del contents[f"data_batch_2{suffix}"]
    contents[f"data_batch_5{suffix}"] = contents[f"data_batch_5{suffix}"][:5000]
    folder = cifar.unpack(tmp_path / "set", contents)
    assert f"data_batch_2{suffix}: the batch is missing" in unread(folder)
    assert f"data_batch_5{suffix}: the file is truncated" in unread(folder)
    kept = [*range(4), *range(8, 17 if form == "binary" else 16)]
    shown = cli("show", folder, "train/labels").stdout
    assert str(arrays["train/labels"][kept]) in shown


def test_an_archive_that_differs_from_the_folder_beside_it(rng, tmp_path):
    cifar.pack(tmp_path, 10, "python", cifar.files(10, "python", 2, rng)[0])
    cifar.unpack(tmp_path / cifar.FOLDERS[10, "python"], cifar.files(10, "python", 2, rng)[0])
    assert "cifar-10-python.tar.gz: it differs" in unread(tmp_path)


def test_several_sets_are_groups(rng, tmp_path):
    arrays = {"extra": np.arange(3)}
    root = tmp_path / "root"
    for classes in (10, 100):
        contents, own = cifar.files(classes, "python", 2, rng)
        folder = cifar.unpack(root / cifar.FOLDERS[classes, "python"], contents)
        arrays |= {f"{folder.name}/{name}": array for name, array in own.items()}
    np.save(root / "extra.npy", arrays["extra"])
    check(root, arrays, tmp_path, "folder")


def test_other_files_with_the_same_names(rng, tmp_path):
    rng.integers(50_000, size=3074 * 5, dtype="uint16").tofile(tmp_path / "train.bin")
    (tmp_path / "test").write_bytes(pickle.dumps({"data": np.ones((2, 3072), "uint8"), "labels": [1, 2]}))
    listing = cli_json("ls", tmp_path)
    assert [row["name"] for row in listing["arrays"]] == ["test/data", "test/labels"]
    assert "train.bin" in str(listing["unread"])
