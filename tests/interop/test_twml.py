"""Files of records from Apache Thrift, tfrecord and TensorBoard, compared with the values that went in."""

import gzip
import io
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from support import assert_identical, cli, cli_json, export, index_text, random_index
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.compat.proto import event_pb2, graph_pb2, summary_pb2, tensor_shape_pb2
from tensorboard.summary import Writer
from tensorboard.util.tensor_util import make_ndarray, make_tensor_proto
from tfrecord import example_pb2
from tfrecord.writer import TFRecordWriter
from torch.utils.tensorboard import SummaryWriter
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


def values(path: Path, name: str) -> list:
    return np.load(export(path, path.with_name("out.npy"), name)).tolist()


def example(**lists: list) -> bytes:
    message = example_pb2.Example()
    for name, items in lists.items():
        feature = message.features.feature[name]
        (feature.float_list if isinstance(items[0], float) else feature.int64_list).value.extend(items)
    return message.SerializeToString()


def test_a_sequence_example(tmp_path: Path) -> None:
    path = tmp_path / "sequences"
    writer = TFRecordWriter(str(path))
    steps = {"tokens": ([[1, 2], [3, 4]], "int"), "n": ([[0.5], [], [1.5, 2.5]], "float")}
    writer.write({"n": (2, "int")}, steps | {"words": ([[b"a"], [b"bc"]], "byte")})
    writer.close()
    cli("check", path)
    expected = {
        "n": [2],
        "tokens": [[1, 2], [3, 4]],
        "n (steps)": [0.5, 1.5, 2.5],
        "n (steps) (lengths)": [1, 0, 2],
        "words": [["a"], ["bc"]],
    }
    assert {name: values(path, f"records/0/{name}") for name in expected} == expected


def test_the_last_of_a_repeated_key_or_kind_counts(tmp_path: Path) -> None:
    def field(number: int, content: bytes) -> bytes:
        return bytes([8 * number + 2, len(content)]) + content

    kinds = field(3, field(1, b"\x07")) + field(2, field(1, np.float32(2.5).tobytes()))
    record = (
        example(a=[np.nan], b=[1]) + example(a=[5, 6]) + field(1, field(1, field(1, b"c") + field(2, kinds)))
    )
    (path := tmp_path / "joined").write_bytes(tfrecord([record]))
    assert cli_json("check", path)["damaged"] == []
    for name, feature in example_pb2.Example.FromString(record).features.feature.items():
        assert values(path, f"records/0/{name}") == list(getattr(feature, feature.WhichOneof("kind")).value)


def test_other_messages_are_unsupported_and_their_checksums_count(rng, tmp_path: Path) -> None:
    shape = tensor_shape_pb2.TensorShapeProto(dim=[{"size": 3}], unknown_rank=True)
    messages = [shape, make_tensor_proto([1.0, np.nan]), summary_pb2.HistogramProto(min=1, bucket=[2])]
    records = [message.SerializeToString() for message in messages]
    records += [bytes([first, 0]) + rng.bytes(30) for first in range(20)]
    (path := tmp_path / "other").write_bytes(tfrecord(records))
    report = json.loads(cli("check", path, "--json", status=2).stdout)
    assert (report["damaged"], len(report["unchecked"])) == ([], len(records))
    path.write_bytes(tfrecord(records).replace(records[-1], records[-1][::-1]))
    assert "checksum" in cli("check", path, status=1).stdout


def test_a_log_from_pytorch(tmp_path: Path) -> None:
    with SummaryWriter(tmp_path / "run") as writer:
        writer.add_graph(torch.nn.Linear(2, 2), torch.ones(2))
        writer.add_hparams({"rate": 0.1}, {"best": 0.5})
        for step in range(300):
            writer.add_scalar("loss", 1 / (step + 1), 10 * step, walltime=1.7e9 + step / 4)
            writer.add_scalar("exact", step / 3, step, new_style=True, double_precision=True)
        writer.add_histogram("weights", torch.arange(9.0), 4)
        writer.add_image("picture", np.zeros((3, 4, 4)), 4)
        writer.add_audio("sound", np.zeros(8), 4)
        writer.add_text("note", "größe", 4)
        writer.add_pr_curve("curve", np.array([0, 1]), np.array([0.2, 0.7]), 4)
    cli("check", tmp_path / "run")
    assert cli_json("find", tmp_path / "run", "--nan")["total"] == 0

    (path,) = (tmp_path / "run").glob("events*")
    log = EventAccumulator(str(path), {"tensors": 0}).Reload()
    assert values(path, "features/loss") == [event.value for event in log.Scalars("loss")]
    assert values(path, "features/loss (step)") == [event.step for event in log.Scalars("loss")]
    for tag in "exact", "curve":
        expected = [make_ndarray(event.tensor_proto).tolist() for event in log.Tensors(tag)]
        assert values(path, f"features/{tag}") == expected
    assert values(path, "features/weights/bucket") == [log.Histograms("weights")[0].histogram_value.bucket]
    texts = [array["name"] for array in cli_json("ls", path)["arrays"] if array["dtype"] == "string"]
    assert [name.split("/")[2] for name in texts] == ["sound", "note"]
    assert values(path, texts[1]) == ["größe"]


def test_a_match_in_a_log_gives_its_record(tmp_path: Path) -> None:
    writer = Writer(str(tmp_path))
    for step in range(3):
        writer.add_scalar("rate", 0.1, step)
        writer.add_scalar("loss", np.nan if step == 2 else 1.0, step)
    writer.close()
    (match,) = json.loads(cli("find", tmp_path, "--nan", "--json", status=1).stdout)["matches"]
    assert (match["name"].split("/", 1)[1], match["index"], match["record"]) == ("features/loss", [2], 6)


def test_tensors_in_events(tmp_path: Path) -> None:
    tensors = [make_tensor_proto(np.arange(6).astype(dtype).reshape(2, 3)) for dtype in "?bBhHiefdq"]
    tensors += [make_tensor_proto(np.array(-3).astype(dtype), shape=(2, 2)) for dtype in "?bhiefdq"]
    summary = summary_pb2.Summary(value=[{"tag": "t", "tensor": tensor} for tensor in tensors])
    events = [event_pb2.Event(file_version="brain.Event:2"), event_pb2.Event(summary=summary)]
    (path := tmp_path / "log").write_bytes(tfrecord([event.SerializeToString() for event in events]))
    for number, tensor in enumerate(tensors, 1):
        name = f"records/1/t ({number})" if number > 1 else "records/1/t"
        assert_identical(np.load(export(path, tmp_path / "out.npy", name)), make_ndarray(tensor), name)


def with_nan(path: Path) -> list[tuple]:
    matches = json.loads(cli("find", path, "--nan", "--json", status=1).stdout)["matches"]
    return [(match["name"], match["index"]) for match in matches]


def test_the_weights_of_a_frozen_graph(tmp_path: Path) -> None:
    def constant(name: str, array: np.ndarray) -> dict:
        return {"name": name, "op": "Const", "attr": {"value": {"tensor": make_tensor_proto(array)}}}

    weights = np.array([[1, 2], [np.nan, 4]], "f4")
    nodes = [constant("w", weights), constant("shape", np.array([2, 2])), constant("no", np.float32("nan"))]
    function = {"signature": {"name": "f"}, "node_def": [constant("half", weights.astype("f2"))]}
    graph = graph_pb2.GraphDef(node=nodes, library={"function": [function]})
    # Early releases of tensorboardX state no version.
    event = event_pb2.Event(wall_time=1.7e9, graph_def=graph.SerializeToString())
    (path := tmp_path / "log").write_bytes(tfrecord([event.SerializeToString()]))
    assert with_nan(path) == [("features/(graph)/w", [0, 1, 0]), ("features/(graph)/f/half", [0, 1, 0])]
    assert "shape" not in [feature["name"].split("/")[-1] for feature in cli_json("ls", path)["features"]]


def test_tensors_in_the_strings_of_an_example(tmp_path: Path) -> None:
    def write(context: dict, steps: dict | None = None) -> None:
        writer = TFRecordWriter(str(path))
        writer.write(context, steps)
        writer.close()

    path, array = tmp_path / "examples", np.array([[1, 2, 3], [4, np.nan, 6]], "f4")
    tensor, clean = (make_tensor_proto(each).SerializeToString() for each in (array, np.ones(2)))
    write({"x": (tensor, "byte"), "cut": (tensor[:-1], "byte"), "other": (b"\x08\x01\x12\x01a", "byte")})
    assert with_nan(path) == [("features/x (tensor)", [0, 1, 1])]
    assert_identical(np.load(export(path, tmp_path / "out.npy", "records/0/x (tensor)")), array)
    assert len(cli_json("ls", path)["features"]) == 4

    write({"n": (2, "int")}, {"frames": ([[clean], [tensor]], "byte")})
    assert with_nan(path) == [("features/frames (tensor 2)", [0, 1, 1])]

    np.save(saved := io.BytesIO(), array)
    write({"x": (saved.getvalue(), "byte"), "n": (2, "int")})
    assert "a .npy file inside a record" in cli("find", path, "--nan", status=2).stderr
