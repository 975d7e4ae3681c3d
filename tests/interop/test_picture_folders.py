"""Folders of pictures beside ImageFolder's rules and `datasets`, and WebDataset beside its library."""

import json
import os
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import pytest
import tifffile
import webdataset
from make_picture_folder_fixtures import picture, pixels_of, read_shards, write_folder, write_tar, write_zip
from support import assert_identical, cli_json, export


def values(source: Path, name: str, scratch: Path) -> np.ndarray:
    return np.load(export(source, scratch / "out.npy", name))


def names(source: Path) -> list[str]:
    return [array["name"] for array in cli_json("ls", source)["arrays"]]


def image_folder_samples(root: Path) -> list[tuple[str, int]]:
    """The order that torchvision's ImageFolder has: classes, then the folders below each, then files."""
    classes = sorted(entry.name for entry in os.scandir(root) if entry.is_dir())
    return [
        (os.path.relpath(os.path.join(folder, file), root), label)
        for label, name in enumerate(classes)
        for folder, _, files in sorted(os.walk(root / name, followlinks=True))
        for file in sorted(files)
    ]


@pytest.mark.parametrize("pack", [write_folder, write_zip, write_tar])
def test_classes_and_samples_come_in_imagefolders_order(
    pack, tmp_path: Path, rng: np.random.Generator
) -> None:
    words = ["a", "B", "a-b", "a b", "a.b", "10", "9", "é", "猫", "_"]
    paths = {"/".join(rng.choice(words, rng.integers(2, 5))) + ".png" for _ in range(150)}
    files = {path: picture(number) for number, path in enumerate(rng.permutation(sorted(paths)).tolist())}
    expected = image_folder_samples(write_folder(tmp_path / "plain", files))
    source = pack(tmp_path / "packed", files)
    found = zip(
        values(source, "paths", tmp_path).tolist(), values(source, "labels", tmp_path).tolist(), strict=True
    )
    assert list(found) == expected
    assert_identical(values(source, "images[77]", tmp_path), pixels_of(files[expected[77][0]]))


def test_links_and_empty_folders_count_as_in_imagefolder(tmp_path: Path) -> None:
    root = write_folder(tmp_path / "set", {"cat/1.png": picture(1), "zebra/2.png": picture(2)})
    write_folder(tmp_path / "elsewhere", {"3.png": picture(3)})
    (root / "empty").mkdir()
    (root / "dog").symlink_to(tmp_path / "elsewhere")
    (root / "kitten").symlink_to("cat")
    (root / "cat/4.png").symlink_to("../zebra/2.png")
    found = zip(
        values(root, "paths", tmp_path).tolist(), values(root, "labels", tmp_path).tolist(), strict=True
    )
    assert list(found) == image_folder_samples(root)


def load_imagefolder(root: Path) -> datasets.DatasetDict:
    loaded = datasets.load_dataset("imagefolder", data_dir=str(root), cache_dir=str(root.parent / "cache"))
    return loaded.cast_column("image", datasets.Image(decode=False))


def test_splits_and_labels_agree_with_datasets(tmp_path: Path) -> None:
    paths = [f"train/{name}/{n}.png" for name in ("ant", "bee", "cow") for n in (1, 10, 2)] + [
        "test/cow/1.png"
    ]
    root = write_folder(tmp_path / "set", {path: picture(number) for number, path in enumerate(paths)})
    for split, rows in load_imagefolder(root).items():
        expected = [os.path.relpath(row["image"]["path"], root) for row in rows]
        assert values(root, f"{split}/paths", tmp_path).tolist() == expected
        assert values(root, f"{split}/labels", tmp_path).tolist() == list(rows["label"])


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet"])
def test_metadata_is_joined_as_datasets_joins_it(kind: str, tmp_path: Path, rng: np.random.Generator) -> None:
    paths = [f"{folder}{number}.png" for folder in ("", "more/") for number in range(20)]
    root = write_folder(tmp_path / "set", {f"train/{path}": picture(n) for n, path in enumerate(paths)})
    table = pd.DataFrame({"file_name": rng.permutation(paths), "score": rng.integers(0, 999, 40) / 8})
    table["text"] = "a picture, at " + table["file_name"]
    if kind == "csv":
        table.to_csv(root / "train/metadata.csv", index=False)
    else:
        table["box"] = rng.integers(0, 99, (40, 4)).tolist()
        if kind == "jsonl":
            table.to_json(root / "train/metadata.jsonl", orient="records", lines=True)
        else:
            table.to_parquet(root / "train/metadata.parquet")
    rows = {os.path.relpath(row["image"]["path"], root): row for row in load_imagefolder(root)["train"]}
    order = values(root, "train/paths", tmp_path).tolist()
    assert sorted(order) == sorted(rows)
    for column in table.columns[1:]:
        assert values(root, f"train/{column}", tmp_path).tolist() == [rows[path][column] for path in order]


def test_no_page_of_a_tiff_is_lost(tmp_path: Path, rng: np.random.Generator) -> None:
    stack = rng.integers(0, 999, (5, 6, 7), "uint16")
    files = {f"{name}/{n}.tif": picture(n, "TIFF") for name in "ab" for n in range(20)}
    root = write_folder(tmp_path / "set", files)
    tifffile.imwrite(root / "b/stack.tif", stack, imagej=True, truncate=True)
    assert names(root) == ["images", "paths", "labels", "b/stack.tif"]
    assert_identical(values(root, "b/stack.tif", tmp_path), stack)

    for name in ("stacks/a/1.tif", "stacks/b/1.tif"):
        (tmp_path / name).parent.mkdir(parents=True)
        tifffile.imwrite(tmp_path / name, stack)
    assert names(tmp_path / "stacks") == ["a/1.tif", "b/1.tif"]


@pytest.mark.parametrize("extension", ["tar", "tar.gz"])
def test_shards_read_as_webdataset_reads_them(
    extension: str, tmp_path: Path, rng: np.random.Generator
) -> None:
    (tmp_path / "set").mkdir()
    with webdataset.ShardWriter(f"{tmp_path}/set/part-%d.{extension}", maxcount=150, verbose=0) as writer:
        for number in range(1651):
            fields = {"width": number, "name": f"n{number}"}
            vector = rng.normal(size=3).astype("float32")
            # Keys come again, but never twice in a row.
            writer.write(
                {
                    "__key__": f"v1.2/{number % 100}",
                    "JPG": picture(number % 7, "JPEG"),
                    "cls": number % 10,
                    "json": fields,
                    "emb.npy": vector,
                    "txt.gz": f"text {number}",
                }
            )
    root = tmp_path / "set"
    rows = read_shards(root / f"part-{number}.{extension}" for number in range(12))
    decoded = [webdataset.Decoder([])(row) for row in rows]
    assert sorted(names(root)) == sorted(["key", *(key for key in rows[0] if not key.startswith("__"))])
    assert values(root, "key", tmp_path).tolist() == [row["__key__"] for row in rows]
    for suffix in ("cls", "txt.gz", "emb.npy"):
        assert values(root, suffix, tmp_path).tolist() == [
            np.asarray(row[suffix]).tolist() for row in decoded
        ]
    assert [json.loads(text) for text in values(root, "json", tmp_path)] == [row["json"] for row in decoded]
    assert values(root, "json/width", tmp_path).tolist() == list(range(1651))
    assert_identical(values(root, "jpg[1650]", tmp_path), pixels_of(rows[1650]["jpg"]))
