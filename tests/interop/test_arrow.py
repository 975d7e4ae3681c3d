"""Parquet and Arrow files beside pyarrow, pandas, polars and datasets, both ways."""

import json
import os
import zipfile
from decimal import Decimal
from pathlib import Path

import arrow_samples as samples
import datasets
import ml_dtypes
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from safetensors.numpy import save_file
from support import assert_identical, cli, cli_json, export, index_text, random_index


def save_ipc(table, path, opener=pa.ipc.new_file, rows=None, **options):
    with opener(path, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, max_chunksize=rows)


WRITERS = {
    "default": pq.write_table,
    "pages": lambda table, path: pq.write_table(table, path, max_rows_per_page=700, write_page_index=False),
    "indexed": lambda table, path: pq.write_table(table, path, max_rows_per_page=700, write_page_index=True),
    "v2": lambda table, path: pq.write_table(
        table, path, row_group_size=25_000, data_page_version="2.0", compression="zstd", use_dictionary=False
    ),
    "polars": lambda table, path: pl.from_arrow(table).write_parquet(path, data_page_size=9000),
    "file": save_ipc,
    "lz4": lambda table, path: save_ipc(table, path, compression="lz4"),
    "stream": lambda table, path: save_ipc(table, path, pa.ipc.new_stream, 25_000, compression="zstd"),
    "polars ipc": lambda table, path: pl.from_arrow(table).write_ipc(path, compression="zstd"),
}


def listed(source):
    return {array["name"]: array for array in cli_json("ls", source)["arrays"]}


def comparable(value):
    if isinstance(value, list):
        return [comparable(item) for item in value]
    return "nan" if isinstance(value, float) and np.isnan(value) else value


def assert_reads_as(source, table, folder, rows=slice(None)):
    """What we read is seen through an export, which pyarrow reads."""
    out = export(source, folder / "out.parquet", "table", f"--slice={index_text((rows,))}")
    written = pq.read_table(out)
    ours, theirs = samples.leaves(written), samples.leaves(table)
    assert list(ours) == list(theirs)
    for name, (_, expected) in theirs.items():
        actual_kind, actual = ours[name]
        if actual_kind == pa.string() and any(isinstance(row, list) for row in expected):
            actual = (
                actual
                if any(isinstance(row, list) for row in actual)
                else [r and json.loads(r) for r in actual]
            )
        assert comparable(actual) == comparable(expected[rows]), name


@pytest.mark.parametrize("writer", ["default", "v2", "file", "stream"])
@pytest.mark.parametrize("sample", [samples.scalars, samples.nested])
def test_every_type(tmp_path, writer, sample):
    WRITERS[writer](sample(), tmp_path / "in")
    assert_reads_as(tmp_path / "in", sample(), tmp_path)


def long_table(rng, rows=40_000):
    def lists(lengths, nulls=None):
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        values = pa.array(rng.integers(0, 999, offsets[-1]), mask=nulls and rng.random(offsets[-1]) < nulls)
        return pa.ListArray.from_arrays(offsets, values, mask=nulls and pa.array(lengths == 0))

    return pa.table(
        {
            "gappy": pa.array(rng.random(rows), mask=rng.random(rows) < 0.3),
            "text": [f"{n} {'x' * (n % 90)}" for n in range(rows)],
            "even": lists(np.full(rows, 9)),
            "ragged": lists(rng.integers(0, 15, rows), 0.1),
        }
    )


@pytest.mark.parametrize("writer", WRITERS)
def test_rows_anywhere_in_long_columns(tmp_path, rng, writer):
    table = long_table(rng)
    WRITERS[writer](table, tmp_path / "in")
    assert listed(tmp_path / "in")["even"]["shape"] == [len(table), 9]
    assert_reads_as(tmp_path / "in", table, tmp_path, slice(None, None, -37))
    assert_reads_as(tmp_path / "in", table, tmp_path, slice(33_333, 33_340))


@pytest.mark.parametrize(
    "codec", ["none", "snappy", "gzip", "brotli", "zstd", "lz4", "v2", "polars", "stream"]
)
def test_lists_get_an_axis_only_if_all_have_one_length(tmp_path, rng, codec):
    values = rng.random(600_000)
    even = np.arange(0, len(values) + 1, 3)
    uneven = even.copy()
    uneven[-3] -= 1
    columns = {
        name: pa.ListArray.from_arrays(ends, values) for name, ends in [("even", even), ("uneven", uneven)]
    }
    pairs = {name: pa.ListArray.from_arrays(even[:66_667], lists) for name, lists in columns.items()}
    for name, table in [("flat", pa.table(columns)), ("deep", pa.table(pairs))]:
        if codec in WRITERS:
            WRITERS[codec](table, tmp_path / name)
        else:
            pq.write_table(table, tmp_path / name, compression=codec, use_dictionary=False)
    assert [array["shape"] for array in listed(tmp_path / "flat").values()] == [[200_000, 3], [200_000]]
    assert [array["shape"] for array in listed(tmp_path / "deep").values()] == [[66_666, 3, 3], [66_666]]
    item = np.load(export(tmp_path / "flat", tmp_path / "item.npy", "uneven[199998]"))
    assert item.tolist() == values[-7:-3].tolist()


def test_nulls_that_polars_writes_above_the_leaves(tmp_path):
    columns = {"point": [{"x": 1}, None, {"x": 3}], "pair": [[1, 2], None, [5, 6]], "one": [[1], None, [2]]}
    types = {"pair": pl.Array(pl.Int64, 2), "one": pl.Array(pl.Int64, 1)}
    pl.DataFrame(columns, schema_overrides=types).write_parquet(tmp_path / "in")
    ours = pq.read_table(export(tmp_path / "in", tmp_path / "out.parquet", "table")).to_pydict()
    assert ours == {
        "point/x": [1, None, 3],
        "pair": [[1, 2], [None, None], [5, 6]],
        "one": [[1], [None], [2]],
    }


def test_types_that_only_ipc_has(tmp_path):
    union = pa.UnionArray.from_dense(
        pa.array([0, 1, 0], "int8"), pa.array([0, 0, 1], "int32"), [pa.array([1, 2]), pa.array(["a"])]
    )
    after = {
        "views": pa.ListViewArray.from_arrays([3, 0, 1], [2, 3, 0], [1, 2, 3, 4, 5]),
        "numbers": pa.array([7, 9, 7]).dictionary_encode(),
        "small": pa.array([Decimal("-1.5"), None, Decimal("0.1")], pa.decimal32(3, 1)),
        "last": [1, 2, 3],
    }
    runs = pa.RunEndEncodedArray.from_arrays([3], ["r"])
    save_ipc(pa.table({"union": union, "runs": runs} | after), tmp_path / "in")
    ours = pq.read_table(export(tmp_path / "in", tmp_path / "out.parquet", "table", "--slice=:, 2:"))
    assert ours.to_pydict() == {name: pa.array(values).to_pylist() for name, values in after.items()}
    assert "dense_union" in cli("show", tmp_path / "in", "union", status=2).stderr


@pytest.mark.parametrize("deltas", [False, True])
def test_dictionaries_that_change(tmp_path, deltas):
    parts = [pa.array(words).dictionary_encode() for words in (["a", "b"], ["a", "b", "c", None], ["z", "a"])]
    table = pa.table({"word": pa.chunked_array(parts)})
    save_ipc(table, tmp_path / "in", pa.ipc.new_stream, emit_dictionary_deltas=deltas)
    pq.write_table(table, tmp_path / "groups", row_group_size=2)
    for source in (tmp_path / "in", tmp_path / "groups"):
        codes = np.load(export(source, tmp_path / "codes.npy", "word"))
        assert comparable(codes.tolist()) == [0, 1, 0, 1, 2, "nan", 3, 0]
        assert_reads_as(source, table, tmp_path)


@pytest.mark.parametrize("writer", ["default", "file", "stream"])
def test_a_table_without_rows(tmp_path, writer):
    for table in (samples.scalars(), samples.nested()):
        WRITERS[writer](pa.Table.from_batches([], table.schema), tmp_path / "in")
        assert {array["shape"][0] for array in listed(tmp_path / "in").values()} == {0}
        out = pq.read_table(export(tmp_path / "in", tmp_path / "out.parquet", "table"))
        assert (out.num_rows, out.column_names) == (0, list(listed(tmp_path / "in")))


def test_the_categories_and_decimals_of_polars(tmp_path):
    columns = {
        "enum": ["b", None, "a"],
        "words": [["x"], [], ["y", "x"]],
        "sums": [[Decimal("1.5")], [], None],
    }
    frame = pl.DataFrame(
        columns, schema_overrides={"enum": pl.Enum(["a", "b"]), "words": pl.List(pl.Categorical)}
    )
    for save in (frame.write_parquet, frame.write_ipc):
        save(tmp_path / "in")
        assert (
            pq.read_table(export(tmp_path / "in", tmp_path / "out.parquet", "table")).to_pydict() == columns
        )


def test_pandas(tmp_path):
    frame = samples.frame().assign(month=pd.period_range("1969-11", periods=4, freq="M"))
    frame.to_parquet(tmp_path / "in")
    codes = np.load(export(tmp_path / "in", tmp_path / "size.npy", "size"))
    assert np.nan_to_num(codes, nan=-1).tolist() == frame["size"].cat.codes.tolist()
    months = np.load(export(tmp_path / "in", tmp_path / "month.npy", "month"))
    assert months.astype(str).tolist() == frame["month"].astype(str).tolist()
    back = pd.read_parquet(export(tmp_path / "in", tmp_path / "out.parquet", "table")).set_index("id")
    pd.testing.assert_frame_equal(back[["size", "when"]], frame[["size", "when"]])

    pd.DataFrame({"a": [1, 2, 3]}, pd.RangeIndex(10, 4, -2, name="step")).to_parquet(tmp_path / "range")
    assert np.load(export(tmp_path / "range", tmp_path / "step.npy", "step")).tolist() == [10, 8, 6]


def test_an_export_keeps_the_types(tmp_path):
    table = samples.scalars().drop_columns(["large text", "view", "fixed", "uuid", "json", "null"])
    pq.write_table(table, tmp_path / "in")
    out = export(tmp_path / "in", tmp_path / "out.parquet", "table")
    assert pq.read_table(out).equals(table)
    narrow = [name for name in table.column_names if name != "wide"]
    pq.write_table(table.select(narrow), tmp_path / "narrow")
    out = export(tmp_path / "narrow", tmp_path / "narrow.parquet", "table")
    assert pl.read_parquet(out).equals(pl.from_arrow(table.select(narrow)))


def test_pandas_reads_back_integers_and_bools_with_nulls(tmp_path):
    table = pa.table(
        {
            "large": [2**53 + 1, None],
            'a "byte"': pa.array([None, 255], "uint8"),
            "flag": [True, None],
            "whole": [1, 2],
            "x": [0.5, None],
            "lists": [[1], None],
        }
    )
    pq.write_table(table, tmp_path / "in")
    out = export(tmp_path / "in", tmp_path / "out.parquet", "table")
    frame = pd.read_parquet(out)
    assert list(frame) == table.column_names
    assert [*map(str, frame.dtypes)] == ["Int64", "UInt8", "boolean", "int64", "float64", "object"]
    assert frame["large"][0] == 2**53 + 1
    assert pq.read_table(out).to_pydict() == table.to_pydict()
    assert pl.read_parquet(out).to_dict(as_series=False) == table.to_pydict()
    back = datasets.Dataset.from_parquet(str(out), cache_dir=str(tmp_path / "cache"))
    assert back.to_dict() == table.to_pydict()
    cli("diff", tmp_path / "in", out)


def test_datasets_reads_back_pictures_and_classes(tmp_path):
    given = samples.pictures()
    given.to_parquet(tmp_path / "in")
    out = export(tmp_path / "in", tmp_path / "out.parquet", "table")
    back = datasets.Dataset.from_parquet(str(out), cache_dir=str(tmp_path / "cache"))
    for name in ("image", "label", "tags"):
        assert back.features[name] == given.features[name]
    for ours, theirs in zip(back, given, strict=True):
        assert (ours["label"], ours["tags"], ours["patch"]) == (
            theirs["label"],
            theirs["tags"],
            theirs["patch"],
        )
        assert np.array_equal(np.asarray(ours["image"]), np.asarray(theirs["image"]))
    assert back.data["image"].to_pylist() == given.data["image"].to_pylist()


def test_pictures_that_are_only_named(tmp_path):
    folder = tmp_path / "set"
    (folder / "files").mkdir(parents=True)
    for path in (folder / "files/a.png", tmp_path / "outside.png"):
        path.write_bytes(samples.png(5))
    (folder / "notes.txt").write_text("private")
    paths = ["files/a.png", str(folder / "files/a.png"), "../outside.png", "absent.png", "notes.txt"]
    pq.write_table(pa.table({"image": [{"path": path, "bytes": None} for path in paths]}), folder / "in")
    for row in (0, 1):
        assert np.load(export(folder / "in", tmp_path / "a.npy", f"image[{row}]"))[0, 0].tolist() == [5, 6, 7]
    for row in (2, 3, 4):
        refusal = cli(
            "export", folder / "in", "image", f"--slice={row}", "-o", tmp_path / "a.parquet", status=2
        )
        assert "has only its path" in refusal.stderr


def test_sound_is_no_picture(tmp_path):
    features = json.dumps({"info": {"features": {"clip": {"_type": "Audio"}}}})
    table = pa.table({"clip": [{"bytes": b"RIFF", "path": "a.wav"}]}, metadata={"huggingface": features})
    pq.write_table(table, tmp_path / "in")
    assert list(listed(tmp_path / "in")) == ["clip/bytes", "clip/path"]


def test_arrays_as_columns(tmp_path, rng):
    cube = rng.random((6, 4, 5)).astype("float32")
    np.save(tmp_path / "cube.npy", cube)
    for index in [(...,), (1, 2, 3), (None, 2), *(random_index(rng, cube.shape) for _ in range(8))]:
        expected = np.atleast_1d(cube[index])
        if 0 not in expected.shape[1:]:
            out = export(tmp_path / "cube.npy", tmp_path / "out.parquet", f"--slice={index_text(index)}")
            assert pq.read_table(out).column(0).to_pylist() == expected.tolist(), index

    times = {unit: np.array([-13, "NaT", 650], f"M8[{unit}]") for unit in ("Y", "M", "W", "h", "s")}
    columns = times | {"raw": np.array([b"a", b"\xff", b""])}
    np.save(tmp_path / "records.npy", np.rec.fromarrays(columns.values(), names=list(columns)))
    out = pq.read_table(export(tmp_path / "records.npy", tmp_path / "out.parquet", "data"))
    assert out["raw"].to_pylist() == [b"a", b"\xff", b""]
    for unit, values in times.items():
        assert np.array_equal(out[unit].to_numpy(), values, equal_nan=True)

    save_file({"a": np.array([1.5, -2], ml_dtypes.bfloat16)}, tmp_path / "w")
    assert pl.read_parquet(export(tmp_path / "w", tmp_path / "out.parquet", "a"))["a"].to_list() == [1.5, -2]


@pytest.mark.parametrize("writer", ["default", "file", "stream"])
def test_python_recipes(tmp_path, writer, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(os.environ["TENSORGLASS_CLI"]).parent), prepend=os.pathsep)
    table = samples.nested().select(["fixed", "matrix", "tensor"])
    WRITERS[writer](table.append_column("s", pa.array([{"x": n / 2} for n in range(4)])), tmp_path / "in")
    with zipfile.ZipFile(tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(tmp_path / "in", "t.parquet")
    for source in (tmp_path / "in", tmp_path / "all.zip"):
        for name in listed(source):
            script, names = cli("show", "--python", source, name, "--slice=::-2").stdout, {}
            exec(script, names)  # noqa: S102 - running it is the test.
            assert "pyarrow" in script
            assert_identical(
                names["array"], np.load(export(source, tmp_path / "a.npy", name, "--slice=::-2"))
            )


def upstream_files():
    """Set PARQUET_TESTING to a clone of apache/parquet-testing."""
    folder = os.environ.get("PARQUET_TESTING")
    return sorted(Path(folder, "data").rglob("*.parquet")) if folder else []


@pytest.mark.parametrize("path", upstream_files(), ids=lambda path: path.name)
def test_parquet_testing(tmp_path, path):
    refusals = {
        "corrupt-checksum": "CRC checksum",
        "large_string_map": "over the limit",
        "incorrect_map": "Map keys",
    }
    if reason := next((words for name, words in refusals.items() if name in path.name), None):
        assert reason in cli("export", path, "table", "-o", tmp_path / "out.parquet", status=2).stderr
        return
    if "spark" in path.name:  # pyarrow overflows, so these are from the file's description.
        ticks = [
            1704141296123456,
            1704070800000000,
            253402225200000000,
            1735599600000000,
            None,
            9089380393200000000,
        ]
        assert_reads_as(path, pa.table({"a": pa.array(ticks, pa.timestamp("us"))}), tmp_path)
    else:
        assert_reads_as(path, pq.ParquetFile(path).read(), tmp_path)
