"""Folders of shards read as datasets, pyarrow, polars and pandas read them, and never silently short."""

import gzip
import io
import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image
from support import cli, cli_json, export

pytestmark = pytest.mark.filterwarnings("ignore")
TABLE = pa.table({"n": range(12), "text": [f"row {i}" for i in range(12)]})


def put(path: Path, content: pa.Table | dict | str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        path.write_text(content)
    elif path.suffix == ".csv":
        pa.table(content).to_pandas().to_csv(path, index=False)
    else:
        pq.write_table(pa.table(content), path)


def names(source: object) -> list[str]:
    return [array["name"] for array in cli_json("ls", source)["arrays"]]


@pytest.fixture
def column(tmp_path_factory):
    out = tmp_path_factory.mktemp("out") / "column.parquet"
    return lambda source, name: pq.read_table(export(source, out, name)).column(0).to_pylist()


@pytest.fixture
def serve(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("files", "groups"),
    [
        (["part-2.parquet", "part-10.parquet"], {"": [0, 1]}),
        (["a.parquet", "b.parquet"], {"": [0, 1]}),
        (["out/day1.csv", "out/day2.csv"], {"": [0, 1]}),
        (["only.csv"], {"": [0]}),
        (["x-00001-of-00002.parquet", "x-00002-of-00002.parquet"], {"": [0, 1]}),
        (["train.csv", "test.csv", "sample.csv"], {"train/": [0], "test/": [1], "sample.csv/": [2]}),
        (["mnist_train.csv", "mnist_val.csv"], {"train/": [0], "validation/": [1]}),
        (["dev.csv", "val.csv"], {"dev/": [0], "val/": [1]}),
        (["train.parquet", "train.csv"], {"train/": [0], "train.csv/": [1]}),
        (
            ["data/train_sft-00000-of-00001-0a1b.parquet", "data/extra-00000-of-00001-2c3d.parquet"],
            {"train_sft/": [0], "extra/": [1]},
        ),
        (
            ["en/train/0000.parquet", "en/train/0001.parquet", "en/test/0000.parquet"],
            {"train/": [0, 1], "test/": [2]},
        ),
        (["de/train/0000.parquet", "en/train-00000-of-00001.parquet"], {"de/train/": [0], "en/train/": [1]}),
        (["users/part-0.parquet", "items/part-0.parquet"], {"users/": [0], "items/": [1]}),
        (
            ["part-0.parquet", "_temporary/0/part-1.parquet"],
            {"part/": [0], "_temporary/0/part-1.parquet/": [1]},
        ),
    ],
)
@pytest.mark.parametrize("archive", [None, "gztar"])
def test_layouts(files, groups, archive, tmp_path, column):
    source = tmp_path / "set"
    for number, name in enumerate(files):
        put(source / name, TABLE.slice(3 * number, 3))
    if archive:
        source = shutil.make_archive(source, archive, source)
    assert sorted(names(source)) == sorted(group + name for group in groups for name in ("n", "text"))
    for group, shards in groups.items():
        assert column(source, group + "n") == [3 * shard + row for shard in shards for row in range(3)]
    cli("check", source)


@pytest.mark.parametrize(("other", "derived"), [("x", "file"), ("file", "file (2)")])
def test_a_join_by_columns_alone_is_visible(other, derived, tmp_path, column):
    put(tmp_path / "KNYC.csv", {"n": [1, 2], other: ["p", "q"]})
    put(tmp_path / "KSEA.csv", {"n": [3], other: ["r"]})
    warning = cli("ls", tmp_path).stderr
    assert "'KNYC.csv', 'KSEA.csv'" in warning
    assert f"'{derived}'" in warning
    assert column(tmp_path, derived) == [0, 0, 1]
    assert column(tmp_path, other) == ["p", "q", "r"]
    schema = pq.read_schema(export(tmp_path, tmp_path / ".out.parquet", derived))
    assert datasets.Features.from_arrow_schema(schema)[derived].names == ["KNYC.csv", "KSEA.csv"]


def test_named_shards_are_joined_without_a_word(tmp_path):
    for number in range(2):
        put(tmp_path / f"part-{number}.csv", TABLE)
    assert cli("ls", tmp_path).stderr == ""
    assert "no array" in cli("show", tmp_path, "file", status=2).stderr


def test_unrelated_tables_stay_apart(tmp_path):
    put(tmp_path / "a.csv", {"x": [1], "y": ["p"]})
    put(tmp_path / "b.csv", {"z": [1], "w": ["q"]})
    assert names(tmp_path) == ["a.csv/x", "a.csv/y", "b.csv/z", "b.csv/w"]


def photograph(level: int) -> dict:
    Image.new("L", (3 + level, 2), level).save(content := io.BytesIO(), "PNG")
    return {"bytes": content.getvalue(), "path": f"{level}.png"}


@pytest.mark.parametrize("remote", [False, True])
def test_saved_dataset_dict(remote, tmp_path, column, serve):
    features = datasets.Features(image=datasets.Image(), label=datasets.ClassLabel(names=["cat", "dog"]))
    rows = datasets.Dataset.from_dict(
        {"image": [photograph(i) for i in range(7)], "label": [0, 1] * 3 + [1]}, features
    )
    datasets.DatasetDict(train=rows, dev=rows.select([6])).save_to_disk(
        tmp_path, num_shards={"train": 3, "dev": 1}
    )
    datasets.load_from_disk(tmp_path)["train"].map(lambda _: {"label": 0})
    assert list(tmp_path.glob("train/cache-*.arrow"))
    source = serve if remote else tmp_path
    arrays = {array["name"]: array for array in cli_json("ls", source)["arrays"]}
    assert list(arrays) == ["train/image", "train/label", "dev/image", "dev/label"]
    assert "dog" in str(arrays["train/label"]["classes"])
    picture = np.load(export(source, tmp_path / ".out.npy", "train/image", "--slice=5"))
    assert np.array_equal(picture, rows[5]["image"])
    (tmp_path / ".out.npy").unlink()
    cli("check", source)

    (tmp_path / "train/data-00001-of-00003.arrow").unlink()
    assert "train/data-00001-of-00003.arrow" in cli("check", source, status=1).stdout
    shutil.rmtree(tmp_path / "dev")
    assert "split 'dev' is missing" in cli("check", source, status=1).stdout


def test_state_gives_the_order_and_info_the_classes(tmp_path):
    for name, first in [("b.arrow", 0), ("a.arrow", 1)]:
        with pa.ipc.new_stream(tmp_path / name, pa.schema({"label": pa.int64()})) as writer:
            writer.write_table(pa.table({"label": [first]}))
    put(
        tmp_path / "state.json",
        json.dumps({"_data_files": [{"filename": "b.arrow"}, {"filename": "a.arrow"}]}),
    )
    features = datasets.Features(label=datasets.ClassLabel(names=["cat", "dog"]))
    datasets.DatasetInfo(features=features).write_to_directory(tmp_path)
    assert "dog" in str(cli_json("ls", tmp_path)["arrays"][0]["classes"])
    assert np.load(export(tmp_path, tmp_path / "out.npy", "label")).tolist() == [0, 1]


def test_shards_by_a_starred_url(tmp_path, column, serve):
    for number in range(3):
        put(tmp_path / f"train-0000{number}-of-00003.parquet", TABLE.slice(4 * number, 4))
    url = serve + "/train-*-of-00003.parquet"
    assert column(url, "train/n") == list(range(12))
    (tmp_path / "train-00002-of-00003.parquet").unlink()
    assert "train-00002-of-00003" in cli("check", url, status=1).stdout


@pytest.mark.parametrize("writer", ["pyarrow", "polars"])
def test_hive_partitions(writer, tmp_path, column):
    table = TABLE.append_column("year", pa.array([9, 10, None] * 4)).append_column(
        "town", pa.array(["a/b", "é c"] * 6)
    )
    if writer == "pyarrow":
        pq.write_to_dataset(table, tmp_path, ["year", "town"])
        pq.write_metadata(TABLE.schema, tmp_path / "_common_metadata")
    else:
        pl.from_arrow(table).write_parquet(tmp_path, partition_by=["year", "town"])
    assert names(tmp_path) == table.column_names
    rows = zip(*(column(tmp_path, name) for name in table.column_names), strict=True)
    assert sorted(rows) == [tuple(row.values()) for row in table.to_pylist()]
    cli("check", tmp_path)


def test_spark_json_with_an_empty_part(tmp_path, column):
    for name, text in [("00000", '{"a":1}\n'), ("00001", ""), ("00003", '{"a":2.5,"b":"x"}\n{"b":"y"}\n')]:
        (tmp_path / f"part-{name}-5e1f-c000.json.gz").write_bytes(gzip.compress(text.encode()))
        (tmp_path / f".part-{name}-5e1f-c000.json.gz.crc").write_bytes(b"crc\0\0\0\2\0")
    (tmp_path / "_SUCCESS").touch()
    assert (column(tmp_path, "a"), column(tmp_path, "b")) == ([1, 2.5, None], [None, "x", "y"])
    cli("check", tmp_path)


@pytest.mark.parametrize(
    "parts",
    [
        [pa.array([1, 2], "int8"), pa.array([0.5])],
        [pa.array([200], "uint8"), pa.array([-1, None], "int16")],
        [pa.array([2**62 + 1], "uint64"), pa.array([-(2**62) - 1])],
        [pa.array([0.25], "float32"), pa.array([0.1])],
        [pa.nulls(2), pa.array(["a"]), pa.nulls(1)],
        [pa.nulls(2), pa.array([[1, 2], [3]])],
        [pa.array([[1, 2], None, [3, 4]]), pa.array([[5, 6, 7]]), pa.array([[0.5], []])],
        [pa.array([["a", "b"]]), pa.array([["c"]])],
        [pa.array([1], pa.timestamp("ms")), pa.array([1001], pa.timestamp("us"))],
        [pa.array(["a", "b"]).dictionary_encode(), pa.array(["c"])],
        [pa.array(["a", "b", None]).dictionary_encode(), pa.array(["c", "a"]).dictionary_encode()],
    ],
)
def test_harmless_differences(parts, tmp_path, column):
    for number, values in enumerate(parts):
        put(tmp_path / f"part-{number}.parquet", {"x": values})
    assert column(tmp_path, "x") == [value for values in parts for value in values.to_pylist()]


def test_an_integer_is_never_rounded(tmp_path):
    put(tmp_path / "part-0.parquet", {"x": [2**53 + 1]})
    put(tmp_path / "part-1.parquet", {"x": [0.5]})
    assert "cannot hold 9007199254740993" in cli("show", tmp_path, "x", status=2).stderr


@pytest.mark.parametrize(
    ("other", "words"), [({"x": ["a"]}, "disagree on the column 'x'"), ({}, "lacks the column 'x'")]
)
def test_shards_that_disagree(other, words, tmp_path, column):
    put(tmp_path / "part-0.parquet", {"n": [0], "x": [1]})
    put(tmp_path / "part-1.parquet", {"n": [1]} | other)
    report = cli("check", tmp_path, status=1).stdout
    assert words in report
    assert "part-1.parquet" in report
    assert column(tmp_path, "n") == [0, 1]


def test_files_that_only_look_like_shards(tmp_path):
    put(tmp_path / "a.parquet", {"n": [0], "x": [1]})
    put(tmp_path / "b.parquet", {"n": [1], "x": ["a"]})
    assert names(tmp_path) == ["a.parquet/n", "a.parquet/x", "b.parquet/n", "b.parquet/x"]
    assert "disagree on the column 'x'" in cli("ls", tmp_path).stderr


@pytest.mark.parametrize("content", [None, b"", b"PAR1 cut", b"version https://git-lfs.github.com/spec/v1\n"])
def test_a_lost_shard_is_never_silent(content, tmp_path):
    for number in (0, 2):
        put(tmp_path / f"data/train-0000{number}-of-00003.parquet", TABLE)
    if content is not None:
        (tmp_path / "data/train-00001-of-00003.parquet").write_bytes(content)
    lost = "train-00001-of-00003.parquet"
    assert lost in cli("check", tmp_path, status=1).stdout
    assert lost in cli("find", tmp_path, "train/n", "--nan", status=2).stderr
    assert lost in cli("show", tmp_path, "train/n").stderr


def test_a_delta_table_is_not_joined(tmp_path):
    for number in range(2):
        put(tmp_path / f"part-0000{number}.parquet", TABLE)
    put(tmp_path / "_delta_log/00000000000000000000.json", "{}")
    assert "n" not in names(tmp_path)
    assert "Delta Lake" in cli("ls", tmp_path).stderr


def test_kaggle_digits(tmp_path, rng):
    pixels = rng.integers(0, 256, (5, 784), "uint8")
    frame = pd.DataFrame(pixels, columns=[f"pixel{i}" for i in range(784)])
    frame[3:].to_csv(tmp_path / "test.csv", index=False)
    frame.insert(0, "label", range(5))
    frame[:3].to_csv(tmp_path / "train.csv", index=False)
    for split, rows in [("train", pixels[:3]), ("test", pixels[3:])]:
        images = np.load(export(tmp_path, tmp_path / ".out.npy", f"{split}/images"))
        assert np.array_equal(images, rows.reshape(-1, 28, 28))


def test_a_matrix_is_not_joined_from_columns_in_another_order(tmp_path, column):
    put(tmp_path / "part-0.csv", "a,b\n1,2\n")
    put(tmp_path / "part-1.csv", "b,a\n4,3\n")
    assert column(tmp_path, "a") == [1, 3]
    assert "no array" in cli("show", tmp_path, "data", status=2).stderr
