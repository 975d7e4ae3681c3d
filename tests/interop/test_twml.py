"""Files of records from Apache Thrift and the tfrecord package, compared with the values that went in."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from support import assert_identical, cli, cli_json, export, index_text, random_index
from tfrecord.writer import TFRecordWriter
from twml_samples import coo, data_sample, expected_arrays, feature_id, raw, tfrecord
from twml_wire import DataRecord, TensorRecord, blocks, encode

CONTAINERS = {"bare": b"".join, "blocks": lambda records: b"".join(blocks(records)), "tfrecord": tfrecord}


@pytest.fixture(scope="module")
def many() -> tuple[list[bytes], dict[str, np.ndarray]]:
    """Enough for several runs, and for a summary."""
    samples = [data_sample(number) for number in range(3000)]
    once, others = expected_arrays(samples)
    joined = {"values/10": np.concatenate([sample.arrays["10"] for sample in samples])}
    return [encode(sample.record) for sample in samples], once | others | joined


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize("container", CONTAINERS)
def test_slices_across_records(container, compress, many, rng, tmp_path: Path) -> None:
    records, arrays = many
    path = tmp_path / "part-0"
    path.write_bytes(compress(CONTAINERS[container](records)))
    assert cli_json("check", path)["damaged"] == []
    across = [name for name in arrays if not name.startswith("records/")]
    for name in [*across, "records/2999/8", "records/1500/9", "records/77/5"]:
        for index in (...,), random_index(rng, arrays[name].shape):
            out = export(path, tmp_path / "out.npy", name, f"--slice={index_text(index)}")
            assert_identical(np.load(out), np.asarray(arrays[name][index]), f"{name}[{index_text(index)}]")


def test_a_summary_counts_each_value_once(many, tmp_path: Path) -> None:
    records, arrays = many
    path = tmp_path / "part-0"
    path.write_bytes(CONTAINERS["blocks"](records))
    total = sum(array.size for name, array in arrays.items() if name.startswith("records/"))
    assert sum(array["count"] for array in cli_json("stats", path)["arrays"]) == total
    listing = cli_json("ls", path)
    assert (listing["records"], listing["summarised"]) == (3000, True)
    discrete = next(feature for feature in listing["features"] if feature["name"] == "3")
    assert (discrete["records"], discrete["min"], discrete["max"]) == (2999, 2**62, 2**62 + 2999)


def test_a_small_file_is_listed_whole(tmp_path: Path) -> None:
    samples = [data_sample(number) for number in range(5)]
    path = tmp_path / "part-0"
    path.write_bytes(b"".join(encode(sample.record) for sample in samples))
    once, others = expected_arrays(samples)
    listed = {array["name"]: tuple(array["shape"]) for array in cli_json("ls", path)["arrays"]}
    assert listed == {name: array.shape for name, array in (once | others).items()}


def test_sparse_statistics_and_entries(rng, tmp_path: Path) -> None:
    indices, values = rng.integers(0, (30, 40), (200, 2)), rng.normal(size=200)
    dense = np.zeros((30, 40))
    np.add.at(dense, tuple(indices.T), values)
    path = tmp_path / "record"
    path.write_bytes(encode(TensorRecord(sparse_tensors={1: coo(dense.shape, indices, raw(values))})))
    for part, expected in (("indices", indices), ("values", values)):
        assert_identical(
            np.load(export(path, tmp_path / "out.npy", "records/0/1", "--sparse", part)), expected
        )
    (figures,) = cli_json("stats", path, "records/0/1", "--slice=::-2, 3:")["arrays"]
    part = dense[::-2, 3:]
    assert (figures["count"], figures["zeros"]) == (part.size, np.sum(part == 0))
    np.testing.assert_allclose(
        [figures[name] for name in ("min", "max", "mean", "std")],
        [part.min(), part.max(), part.mean(), part.std()],
    )


def test_names_hash_as_in_an_independent_implementation(rng, tmp_path: Path) -> None:
    names = ["".join(rng.choice(list("abZ.#/ é😀"), length)) + "x" for length in range(40)]
    (tmp_path / "spec").write_text(json.dumps(names))
    (tmp_path / "record").write_bytes(encode(DataRecord(flags=[feature_id(name) for name in names])))
    listing = cli_json("ls", tmp_path / "record", "--names", tmp_path / "spec")
    assert [feature["name"] for feature in listing["features"]] == names


def test_a_sequence_example_says_what_is_not_read(tmp_path: Path) -> None:
    path = tmp_path / "sequences"
    writer = TFRecordWriter(str(path))
    writer.write({"length": (2, "int")}, {"tokens": ([[1], [2]], "int")})
    writer.close()
    assert cli("show", path, "records/0/length").stdout == "[2]\n"
    assert "SequenceExample" in cli("show", path, "records/0/tokens", status=2).stderr
