"""Remakes tests/fixtures/twml with Apache Thrift's Python library, the tfrecord package and TensorBoard."""

import gzip
import hashlib
import json
import tempfile
from pathlib import Path

import numpy as np
import torch
import twml_wire as wire
from support import FIXTURES, canonical_bytes, dtype_name
from tfrecord.writer import TFRecordWriter
from torch.utils.tensorboard import SummaryWriter
from twml_samples import (
    LIST_MEMBERS,
    RAW_TYPES,
    Sample,
    coo,
    data_sample,
    expected_arrays,
    feature_id,
    listed,
    raw,
    tfrecord,
)
from twml_wire import Batch, DataRecord, Prediction, TensorRecord, blocks, encode

FOLDER = FIXTURES / "twml"


def describe(name: str, array: np.ndarray) -> dict[str, object]:
    digest = hashlib.sha256(canonical_bytes(array)).hexdigest()
    return {"name": name, "dtype": dtype_name(array.dtype), "shape": list(array.shape), "sha256": digest}


def write_expected(name: str, format_name: str, once: list[dict], others: list[dict]) -> None:
    def lines(entries: list[dict]) -> str:
        return ",".join(f"\n    {json.dumps(entry, ensure_ascii=False)}" for entry in entries)

    text = f'{{\n  "format": "{format_name}",\n  "arrays": [{lines(once)}\n  ],\n  "also": [{lines(others)}\n  ]\n}}\n'
    (FOLDER / f"{name}.expected.json").write_text(text, encoding="utf-8")


def write(name: str, content: bytes | None, samples: list[Sample], format_name: str = "twml") -> None:
    if content is not None:
        (FOLDER / name).write_bytes(content)
    once, others = ([describe(*item) for item in group.items()] for group in expected_arrays(samples))
    write_expected(name, format_name, once, others)


def tensor_sample() -> Sample:
    """Every member and raw dtype, with a shape that is present, absent and empty."""

    def numbers(dtype: str) -> np.ndarray:
        if dtype == "bool":
            return np.array([[True, False, True], [False, False, True]])
        if dtype.startswith("float"):
            return np.array([[0.1, -0.0, np.nan], [np.inf, np.finfo(dtype).max, -3]], dtype)
        return np.array([[np.iinfo(dtype).min, 0, 1], [2, 100, np.iinfo(dtype).max]], dtype)

    texts, blobs = np.array([["", "é"], ["😀", "a\nb"]]), np.array([[b"\xff\x00\x01", b""]])
    cases = [(raw, numbers(dtype)) for dtype in RAW_TYPES] + [
        (listed, numbers(dtype)) for dtype in LIST_MEMBERS
    ]
    cases += [(listed, texts), (listed, blobs), (raw, blobs)]
    pairs = [(make(array), array) for make, array in cases]
    for make in (raw, listed):
        values = numbers("float32")
        pairs += [(make(values, with_shape=False), values.ravel())]
        pairs += [(make(array), array) for array in (np.array(7, "int32"), np.zeros((0, 3), "int64"))]
    unshaped = listed(np.array([1.5, 2.5]))
    unshaped.as_double.dims = []
    pairs.append((unshaped, np.array([1.5, 2.5])))
    record = TensorRecord({number: tensor for number, (tensor, _) in enumerate(pairs)})
    return Sample(record, {str(number): array for number, (_, array) in enumerate(pairs)})


def sparse_sample() -> Sample:
    cube, words = np.zeros((3, 4, 5), "int32"), np.full((2, 2), "", "U3")
    cube[2, 0, 4], cube[0, 3, 1], words[1, 0] = 1 + 6, -5, "one"
    tensors = {
        1: coo(cube.shape, [(2, 0, 4), (0, 3, 1), (2, 0, 4)], raw(np.array([1, -5, 6], "int32"))),
        2: coo((2, 2), [(1, 0)], listed(np.array(["one"]))),
        3: coo((3,), [], raw(np.zeros(0, "float32"))),
    }
    return Sample(TensorRecord(sparse_tensors=tensors), {"1": cube, "2": words, "3": np.zeros(3, "float32")})


def write_huge_sparse() -> None:
    indices = [(999_999_999, 7), (0, 0), (123_456_789, 3)]
    tensor = coo((10**9, 8), indices, raw(np.array([2.5, -1, np.nan], "float32")))
    (FOLDER / "huge_sparse.bin").write_bytes(encode(TensorRecord(sparse_tensors={1: tensor})))
    once = {"name": "features/1", "dtype": "float32", "shape": [1, 10**9, 8]}
    write_expected("huge_sparse.bin", "twml", [once], [once | {"name": "records/0/1", "shape": [10**9, 8]}])


def write_examples() -> None:
    writer, samples = TFRecordWriter(str(FOLDER / "examples.tfrecord")), []
    for number in range(3):
        arrays = {
            "image/class/label": np.array([number - 2**62]),
            "image/encoded": np.array([b"\x89PNG\x00" + bytes([number + 1]), b""]),
            "weights": np.array([0.1, number], "float32"),
        }
        kinds = {"i": "int", "S": "byte", "f": "float"}
        writer.write({name: (array.tolist(), kinds[array.dtype.kind]) for name, array in arrays.items()})
        samples.append(Sample(None, arrays))
    writer.close()
    # Protobuf chooses the order of a map.
    content = (FOLDER / "examples.tfrecord").read_bytes()
    for sample in samples:
        sample.arrays = dict(sorted(sample.arrays.items(), key=lambda item: content.index(item[0].encode())))
    write("examples.tfrecord", None, samples, "tfrecord")


def write_events() -> None:
    """The step and the time of each event are features too."""
    samples = [Sample(None)]
    with tempfile.TemporaryDirectory() as folder:
        with SummaryWriter(folder) as writer:
            for step, loss in enumerate([0.5, np.nan]):
                weights = torch.arange(6.0).reshape(2, 3) * step
                writer.add_scalar("train/loss", loss, step, walltime=7.0)
                writer.add_tensor("weights", weights, step, walltime=7.0)
                for tag, values in ("train/loss", np.array(loss, "float32")), ("weights", weights.numpy()):
                    arrays = {tag: values, f"{tag} (step)": np.array(step), "(wall time)": np.array(7.0)}
                    samples.append(Sample(None, arrays))
        (log,) = Path(folder).iterdir()
        write("events.tfrecord", log.read_bytes(), samples, "tensorboard")


def write_named() -> None:
    (FOLDER / "named").mkdir(exist_ok=True)
    names = ["meta.user_id", "user.topics#sports", "café.😀", "a/b"]
    spec = {"features": [{"featureName": name, "featureId": feature_id(name)} for name in names]}
    (FOLDER / "named/data_spec.json").write_text(json.dumps(spec, indent=1) + "\n")
    record = DataRecord(continuous={feature_id(name): float(n) for n, name in enumerate(names)} | {5: 4.0})
    write(
        "named/part-0",
        encode(record),
        [Sample(record, {name: np.array(float(n)) for n, name in enumerate([*names, "5"])})],
    )


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    samples = [data_sample(number) for number in range(3)]
    records = [encode(sample.record) for sample in samples]
    containers = {
        "back_to_back.bin": b"".join(records),
        "blocks.bin": b"".join(blocks(records, 2)),
        "thrift.tfrecord": tfrecord(records),
    }
    for name, content in containers.items():
        write(name, content, samples)
    halves = (gzip.compress(part, mtime=0) for part in blocks(records, 2))
    write("blocks.bin.gz", b"".join(halves), samples)
    for name, sample in (("tensors.bin", tensor_sample()), ("sparse.bin", sparse_sample())):
        write(name, encode(sample.record), [sample])
    write("prediction.bin", encode(Prediction(samples[0].record)), samples[:1])

    own = [DataRecord(continuous={1: 0.5}), DataRecord(continuous={1: 1.5, 2: 9.0})]
    plain = [
        Sample(record, {str(key): np.array(value) for key, value in record.continuous.items()})
        for record in own
    ]
    write("batch_response.bin", encode(Batch(own)), plain)
    plain[0].arrays["2"] = np.array(7.0)
    write("batch_request.bin", encode(Batch(own, DataRecord(continuous={2: 7.0}))), plain)

    extra = wire.map_of(wire.TEXT, wire.list_of(wire.nested(DataRecord)))
    newer = wire.define("Newer", wire.DATA_FIELDS | {40: ("extra", extra)})
    unknown = encode(newer(extra={"x": own}))[:-1]
    write("unknown_fields.bin", unknown + encode(newer(continuous={1: 0.5, 2: 7.0}, extra={})), plain[:1])
    write_huge_sparse()
    write_examples()
    write_events()
    write_named()


if __name__ == "__main__":
    main()
