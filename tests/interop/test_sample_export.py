"""What the window exports of samples, as NumPy, pandas, datasets and Pillow read it."""

import io
import json
import os
import subprocess
from decimal import Decimal
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.special import log_softmax
from support import cli_json

NAMES = ["cat", "=dog()", "eel", "unused"]
DATASET, SPLIT, SHOWN = "The cleaned dataset", "The cleaned split", "What is shown"
CLASS_FOLDERS, PARQUET_FOLDER = "A folder of pictures", "Parquet, a folder"


def export(source, array, *exports, **script):
    """Each export is a scope, a path, and maybe a format. See tests/ui/export/scripted_export.cpp."""
    script |= {"source": source, "array": array, "exports": [[*each, ""][:3] for each in exports]}
    program = Path(os.environ["TENSORGLASS_CLI"]).with_name("ui-tests")
    environment = os.environ | {"TENSORGLASS_EXPORTS": json.dumps(script, default=str)}
    result = subprocess.run(
        [program, "ScriptedExport"], env=environment, capture_output=True, text=True, timeout=120, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr


def said(path):
    return Path(f"{path}.said").read_text()


def load(path, tmp_path):
    where = {"path": str(path)} if path.is_dir() else {"path": "parquet", "data_files": str(path)}
    return datasets.load_dataset(**where, cache_dir=str(tmp_path / "cache"))


def classes_of(path):
    return {array["name"]: array.get("classes") for array in cli_json("ls", path)["arrays"]}


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """A dataset with a model's scores for one split and edits in both, and its exports."""
    folder, random = tmp_path_factory.mktemp("edited"), np.random.default_rng(0)
    arrays = {"class_names": np.array(NAMES)}
    for split, count in (("train", 7), ("test", 5)):
        arrays[f"{split}/images"] = random.integers(0, 256, (count, 6, 5, 4), "u1")
        arrays[f"{split}/labels"] = np.arange(count, dtype="u1") % 3
    arrays["train/weight"] = np.arange(1, 8, dtype="i2")
    np.savez(folder / "set.npz", **arrays)
    logits = random.normal(0, 3, (5, 3)).astype("f4")
    np.savez(folder / "eval.npz", logits=logits, remark=np.array(list("abcde")))
    edits = [
        {"array": "train/images", "index": 1, "excluded": True},
        {"array": "train/images", "index": 2, "labels": "train/labels", "label": "0", "tag": "odd"},
        {"array": "test/images", "index": 0, "excluded": True},
        {"array": "test/images", "index": 3, "labels": "test/labels", "label": "1"},
    ]
    export(
        folder / "set.npz",
        "test/images",
        *((DATASET, folder / f"clean.{extension}") for extension in ("npz", "parquet", "csv")),
        (DATASET, folder / "files", PARQUET_FOLDER),
        (DATASET, folder / "pngs", CLASS_FOLDERS),
        (DATASET, folder / "idx", "IDX"),
        (SPLIT, folder / "split.npz"),
        (SHOWN, folder / "shown.npz"),
        join=folder / "eval.npz",
        edits=edits,
        only=[["test", 3], ["train", 2], ["train", 1], ["test", 1]],
    )
    arrays["train/labels"][2], arrays["test/labels"][3] = 0, 1
    return folder, arrays | {"logits": logits}, {"train": [0, 2, 3, 4, 5, 6], "test": [1, 2, 3, 4]}


def assert_same(ours, expected):
    np.testing.assert_array_equal(ours, expected, strict=True)


def test_a_cleaned_npz_keeps_its_splits_and_reopens(edited):
    folder, arrays, kept = edited
    out = np.load(folder / "clean.npz")
    for split, indices in kept.items():
        assert out[f"{split}/indices"].tolist() == indices
        for name in ("images", "labels"):
            assert_same(out[f"{split}/{name}"], arrays[f"{split}/{name}"][indices])
    assert_same(out["test/logits"], arrays["logits"][1:])
    assert_same(out["test/pred"], arrays["logits"][1:].argmax(axis=1))
    assert_same(out["train/weight"], arrays["train/weight"][kept["train"]])
    assert out["train/tags"].tolist() == ["", "odd", "", "", "", ""]
    assert out["class_names"].tolist() == NAMES
    assert "train/logits" not in out
    assert "10 samples in 2 splits, without 2 excluded" in said(folder / "clean.npz")
    eels = cli_json("samples", folder / "clean.npz", "--split", "train", "--where", "label == 'eel'")
    assert eels["columns"]["indices"] == [5]
    assert_same(np.load(folder / "split.npz")["labels"], arrays["test/labels"][1:])


def test_what_a_split_lacks_is_missing_in_an_npz(edited):
    folder, arrays, _ = edited
    out = np.load(folder / "shown.npz")
    samples = [("test", 3), ("train", 2), ("test", 1)]
    assert list(zip(out["split"], out["indices"], strict=True)) == samples
    for name in ("images", "labels"):
        assert_same(out[name], np.stack([arrays[f"{split}/{name}"][index] for split, index in samples]))
    assert_same(out["weight"], np.array([np.nan, 3, np.nan]))
    assert_same(out["logits"], np.stack([arrays["logits"][3], np.full(3, np.nan, "f4"), arrays["logits"][1]]))
    assert "remark" not in out
    assert "missing string: 'remark'" in said(folder / "shown.npz")


def test_datasets_reads_pictures_and_class_labels(edited, tmp_path):
    folder, arrays, kept = edited
    one, apart = load(folder / "clean.parquet", tmp_path)["train"], load(folder / "files", tmp_path)
    assert set(apart) == set(kept)
    for split, indices in kept.items():
        for rows in (one.select(np.flatnonzero(np.array(one["split"]) == split)), apart[split]):
            assert rows.features["label"].names == NAMES
            assert list(rows["index"]) == indices
            assert list(rows["label"]) == arrays[f"{split}/labels"][indices].tolist()
            assert_same(np.stack(list(map(np.asarray, rows["image"]))), arrays[f"{split}/images"][indices])
    assert list(apart["test"]["weight"]) == [None] * 4
    assert list(apart["test"]["logits"]) == arrays["logits"][1:].tolist()
    assert list(apart["train"]["logits"]) == [[None] * 3] * 6
    reopened = classes_of(folder / "files")
    assert reopened["train/label"] == reopened["test/label"] == classes_of(folder / "clean.parquet")["label"]


def test_a_csv_has_a_row_for_each_sample(edited):
    folder, arrays, kept = edited
    frame = pd.read_csv(folder / "clean.csv")
    assert list(frame)[:4] == ["index", "split", "label", "class"]
    for split, indices in kept.items():
        rows, labels = frame[frame.split == split], arrays[f"{split}/labels"][indices].tolist()
        assert rows["index"].tolist() == indices
        assert rows.label.tolist() == labels
        assert rows["class"].tolist() == [["cat", "'=dog()", "eel"][label] for label in labels]
    assert frame.weight.isna().tolist() == (frame.split == "test").tolist()
    assert frame.pred.dropna().tolist() == arrays["logits"][1:].argmax(axis=1).tolist()
    assert "several values for each sample: 'logits'" in said(folder / "clean.csv")


def test_class_folders_and_idx_files(edited):
    folder, arrays, kept = edited
    assert len(list((folder / "pngs").rglob("*.png"))) == 10
    for split, indices in kept.items():
        images, labels = arrays[f"{split}/images"][indices], arrays[f"{split}/labels"][indices]
        for index, image, label in zip(indices, images, labels, strict=True):
            path = folder / "pngs" / split / ["0_cat", "1__dog_", "2_eel"][label] / f"{index:05}.png"
            assert_same(np.asarray(Image.open(path)), image)
        assert (folder / f"idx-{split}-images-idx4-ubyte").read_bytes()[20:] == images.tobytes()
        assert (folder / f"idx-{split}-labels-idx1-ubyte").read_bytes()[8:] == labels.tobytes()
    assert (folder / "idx-classes.txt").read_text().splitlines() == NAMES


@pytest.mark.parametrize(
    ("stored", "label", "expected"),
    [
        (np.eye(3, dtype="f4"), "0", np.eye(3, dtype="f4")[[0, 0, 2]]),
        (np.array([[0], [1], [2]], "i2"), "2", np.array([[0], [2], [2]], "i2")),
        (np.array([0, 1, 2], "f8"), "0", np.array([0, 0, 2], "f8")),
        (np.array([0, 1, 2], "u1"), "300", np.array([0, 300, 2])),
        (np.array([1, 2, 3], "u1"), "new", np.array([1, 4, 3], "u1")),
        (np.array(["a", "b", "c"]), "long", np.array(["a", "long", "c"])),
        (np.arange(24, dtype="i4").reshape(3, 8), "0", np.r_[0:8, 0, 9:24].astype("i4").reshape(3, 8)),
    ],
)
def test_corrected_labels_keep_their_form(tmp_path, rng, stored, label, expected):
    images = rng.normal(size=(3, 3, 5, 6)).astype("f4")
    np.savez(tmp_path / "set.npz", images=images, labels=stored)
    edits = [{"array": "images", "index": 1, "labels": "labels", "label": label}]
    outs = [(DATASET, tmp_path / "out.npz"), (DATASET, tmp_path / "out.parquet")]
    export(tmp_path / "set.npz", "images", *outs, edits=edits)
    assert_same(np.load(tmp_path / "out.npz")["labels"], expected)
    assert ("written as int64" in said(tmp_path / "out.npz")) == (label == "300")
    rows = load(tmp_path / "out.parquet", tmp_path)["train"]
    assert rows.features["label"].int2str(rows[1]["label"]) == label
    assert_same(np.array(list(rows["image"]), "f4"), images)


def test_encoded_pictures_keep_their_bytes(tmp_path, rng):
    paths = [
        f"{split}/{name}/{number}.jpg" for split in ("test", "train") for name in "ab" for number in "01"
    ]
    for path in paths:
        (tmp_path / "in" / path).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(rng.integers(0, 256, (8, 9, 3), "u1")).save(tmp_path / "in" / path)
    outs = [(DATASET, tmp_path / f"out.{extension}") for extension in ("npz", "parquet", "csv")]
    edits = [{"array": "test/images", "index": 0, "labels": "test/labels", "label": "1"}]
    export(tmp_path / "in", "train/images", *outs, (DATASET, tmp_path / "out", CLASS_FOLDERS), edits=edits)
    table, frame = pd.read_parquet(tmp_path / "out.parquet"), pd.read_csv(tmp_path / "out.csv")
    assert sorted(frame.path) == paths
    assert [image["bytes"] for image in table.image] == [
        (tmp_path / "in" / path).read_bytes() for path in frame.path
    ]
    assert frame[frame.split == "test"]["class"].tolist() == list("babb")
    pixels = [
        np.asarray(Image.open(io.BytesIO(image["bytes"]))) for image in table[table.split == "test"].image
    ]
    assert_same(np.load(tmp_path / "out.npz")["test/images"], np.stack(pixels))
    moved = tmp_path / "out/test/b"
    assert {path.read_bytes() for path in moved.iterdir()} == {
        (tmp_path / "in" / paths[index]).read_bytes() for index in (0, 2, 3)
    }


def test_a_table_keeps_its_columns_and_its_splits(tmp_path):
    frame = pd.DataFrame(
        {
            "index": [7, 8, 9],
            "label": pd.Categorical(["no", "yes", "no"]),
            "price": [Decimal("1.10"), Decimal("2.25"), None],
            "text": ["=1+1", "b", None],
            "tokens": [[1], [2, 3], []],
        }
    )
    (tmp_path / "in").mkdir()
    for split in ("test", "train"):
        frame.to_parquet(tmp_path / "in" / f"{split}.parquet")
    edits = [
        {"array": "train", "index": 1, "excluded": True},
        {"array": "test", "index": 0, "labels": "test/label", "label": "1"},
    ]
    outs = [(DATASET, tmp_path / f"out.{extension}") for extension in ("npz", "csv")]
    export(tmp_path / "in", "train", *outs, (DATASET, tmp_path / "out", PARQUET_FOLDER), edits=edits)
    expected = {"train": frame.drop(1), "test": frame.assign(label=pd.Categorical(["yes", "yes", "no"]))}
    arrays, text = np.load(tmp_path / "out.npz"), pd.read_csv(tmp_path / "out.csv")
    for split, rows in expected.items():
        out = pd.read_parquet(tmp_path / "out" / f"{split}.parquet")
        pd.testing.assert_frame_equal(out.set_index("index_").rename_axis(None), rows, check_index_type=False)
        assert arrays[f"{split}/label_categories"][arrays[f"{split}/label"]].tolist() == rows.label.tolist()
        assert text[text.split == split].label.tolist() == rows.label.tolist()
    assert text.text[0] == "'=1+1"
    assert "several lengths: 'tokens'" in said(tmp_path / "out.npz")


def png(shade):
    file = io.BytesIO()
    Image.new("L", (4, 4), shade).save(file, "PNG")
    return file.getvalue()


def pictures(*shades):
    return [{"bytes": png(shade), "path": f"{shade}.png"} for shade in shades]


def write_splits(folder, **splits):
    folder.mkdir()
    for split, columns in splits.items():
        pd.DataFrame(columns).to_parquet(folder / f"{split}.parquet")


@pytest.mark.parametrize("array", ["train", "test", "train/image"])
def test_splits_that_number_their_classes_differently(tmp_path, array):
    classes = {"train": ["cat", "dog", "fox"], "test": ["cat", "fox", "fox"]}
    more = {"image": pictures(1, 2, 3)} if "image" in array else {"size": [1, 2, 3]}
    write_splits(tmp_path / "in", **{k: more | {"label": pd.Categorical(v)} for k, v in classes.items()})
    outs = [(DATASET, tmp_path / "out.parquet"), (DATASET, tmp_path / "out.npz")]
    outs += [(DATASET, tmp_path / "out", CLASS_FOLDERS)] * ("image" in array)
    edits = [{"array": "test", "index": 0, "labels": "test/label", "label": "1"}]
    export(tmp_path / "in", array, *outs, edits=[] if "image" in array else edits)
    arrays, frame = np.load(tmp_path / "out.npz"), pd.read_parquet(tmp_path / "out.parquet")
    if "image" in array:
        for split, names in classes.items():
            assert arrays["class_names"][arrays[f"{split}/labels"]].tolist() == names
            assert frame[frame.split == split].label.tolist() == arrays[f"{split}/labels"].tolist()
        assert sorted(path.name for path in (tmp_path / "out/test").iterdir()) == ["cat", "fox"]
        return
    for split, names in (classes | {"test": ["fox"] * 3}).items():
        assert arrays[f"{split}/label_categories"][arrays[f"{split}/label"]].tolist() == names
        assert frame[frame.split == split].label.tolist() == names


def test_splits_with_their_own_lists_of_names(tmp_path, rng):
    arrays = {"train/class_names": ["cat", "dog", "fox"], "test/class_names": ["cat", "fox"]}
    for split, labels in (("train", [0, 1, 2]), ("test", [1, 0, 1])):
        arrays |= {f"{split}/images": rng.integers(0, 256, (3, 6, 6), "u1"), f"{split}/labels": labels}
    np.savez(tmp_path / "set.npz", **arrays)
    export(tmp_path / "set.npz", "test/images", (DATASET, tmp_path / "out.npz"))
    out = np.load(tmp_path / "out.npz")
    assert out["class_names"][out["test/labels"]].tolist() == ["fox", "cat", "fox"]


@pytest.mark.parametrize("array", ["x_train", "x_test"])
def test_given_labels_and_new_classes_fit_the_sources(tmp_path, rng, array):
    images = rng.integers(0, 256, (3, 6, 6), "u1")
    np.savez(tmp_path / "set.npz", x_train=images, y_train=[0, 1, 2], x_test=images, class_names=NAMES)
    given = enumerate(["2", "cat", "fish"])
    edits = [{"array": "x_test", "index": index, "labels": "", "label": label} for index, label in given]
    edits.append({"array": "x_train", "index": 0, "labels": "y_train", "label": "fish"})
    outs = [(DATASET, tmp_path / "all.npz"), (SPLIT, tmp_path / "one.npz")]
    export(tmp_path / "set.npz", array, *outs, edits=edits)
    both, one, split = np.load(tmp_path / "all.npz"), np.load(tmp_path / "one.npz"), array[2:]
    assert (both["train/labels"].tolist(), both["test/labels"].tolist()) == ([4, 1, 2], [2, 0, 4])
    assert one["labels"].tolist() == both[f"{split}/labels"].tolist()
    assert one["split"].tolist() == [split] * 3
    assert both["class_names"].tolist() == one["class_names"].tolist() == [*NAMES, "fish"]


def test_a_table_without_labels_takes_those_of_the_other_split(tmp_path):
    train = {"size": [1, 2], "species": pd.Categorical(["cat", "dog"])}
    write_splits(tmp_path / "in", train=train, test={"size": [3, 4]})
    given = enumerate(["dog", "0"])
    edits = [{"array": "test", "index": index, "labels": "", "label": label} for index, label in given]
    export(tmp_path / "in", "test", (DATASET, tmp_path / "out.csv"), edits=edits)
    frame = pd.read_csv(tmp_path / "out.csv").sort_values("size")
    assert frame.species.tolist() == ["cat", "dog", "dog", "cat"]


@pytest.mark.parametrize("column", ["images", "depth", "masks"])
@pytest.mark.parametrize("form", ["folders", "parquet"])
def test_further_pictures_are_no_splits(tmp_path, form, column):
    first = {"images": 0, "depth": 10, "masks": 20}
    shades = {
        split: {name: [start + low, start + low + 1] for name, low in first.items()}
        for split, start in (("train", 1), ("test", 101))
    }
    if form == "parquet":
        tables = {split: {name: pictures(*own[name]) for name in own} for split, own in shades.items()}
        write_splits(tmp_path / "in", **tables)
    for split, own in shades.items() if form == "folders" else ():
        for name in own:
            (tmp_path / "in" / split / name).mkdir(parents=True)
            for index, shade in enumerate(own[name]):
                (tmp_path / "in" / split / name / f"{index}.png").write_bytes(png(shade))
    edits = [{"array": f"train/{column}", "index": 0, "excluded": True}]
    export(tmp_path / "in", f"train/{column}", (DATASET, tmp_path / "out.parquet"), edits=edits)
    frame = pd.read_parquet(tmp_path / "out.parquet").sort_values(["split", "index"])
    assert frame.split.tolist() == ["test", "test", "train"]
    expected = shades["test"][column] + shades["train"][column][1:]
    assert [image["bytes"] for image in frame.image] == list(map(png, expected))


def test_other_labels_are_written_with_their_corrections(tmp_path):
    columns = {"image": pictures(1, 2), "other": pictures(3, 4), "fine_label": [5, 6], "coarse_label": [0, 1]}
    pd.DataFrame(columns).to_parquet(tmp_path / "in.parquet")
    given = {"fine_label": "6", "coarse_label": "1"}
    edits = [{"array": "image", "index": 0, "labels": name, "label": label} for name, label in given.items()]
    export(tmp_path / "in.parquet", "image", (DATASET, tmp_path / "out.parquet"), edits=edits)
    frame = pd.read_parquet(tmp_path / "out.parquet")
    assert (frame.label.tolist(), frame.coarse_label.tolist()) == ([6, 6], [1, 1])
    assert "left out" not in said(tmp_path / "out.parquet")


def test_an_embedding_is_exported_from_every_split(tmp_path):
    rows = np.arange(10, dtype="f4").reshape(2, 5)
    np.savez(tmp_path / "in.npz", **{"train/emb": rows, "test/emb": -rows})
    export(tmp_path / "in.npz", "train/emb", (DATASET, tmp_path / "out.npz"), view="samples")
    assert_same(np.load(tmp_path / "out.npz")["test/emb"], -rows)


def test_the_built_in_samples_loss_is_that_of_its_logits():
    sample = np.load(Path(__file__).resolve().parents[2] / "resources/sample/fashion-mnist.npz")
    losses = -log_softmax(sample["logits"].astype("f8"), axis=1)
    np.testing.assert_allclose(sample["loss"], losses[np.arange(1000), sample["labels"]], 1e-6, 1e-9)
