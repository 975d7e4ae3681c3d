"""A million twml records: scanning beside Thrift's accelerated Python decoder, and opening one of them."""

import gzip
import shutil
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from harness import MIB, Bench, Run, require_same, timed
from thrift.protocol.TBinaryProtocol import TBinaryProtocolAccelerated
from thrift.transport.TTransport import TMemoryBuffer

sys.path.append(str(Path(__file__).resolve().parents[1] / "interop"))
from twml_wire import DataRecord, Raw, Tensor, block, encode_fast

RECORDS = 1_000_000
IN_BLOCK = 100
SCORE = 10


def write_files(blocks: Path, bare: Path) -> np.ndarray:
    """Each record has 2 flags, 12 reals, 3 integers, a string and a tensor of 16 floats. Gives the scores."""
    rng = np.random.default_rng(5)
    scores = rng.standard_normal(RECORDS)
    with blocks.open("wb") as blocks_file, bare.open("wb") as bare_file:
        for first in range(0, RECORDS, IN_BLOCK):
            reals = rng.integers(0, 1000, (IN_BLOCK, 11)) / 8
            tensors = rng.standard_normal((IN_BLOCK, 16), "float32")
            records = [
                encode_fast(
                    DataRecord(
                        flags={1, 2 + number % 3},
                        continuous=dict(enumerate([float(scores[number]), *others], SCORE)),
                        discrete={30: number, 31: number % 7, 32: -number},
                        texts={40: f"user {number}"},
                        tensors={50: Tensor(as_raw=Raw(0, tensor.tobytes(), [16]))},
                    )
                )
                for number, others, tensor in zip(
                    range(first, RECORDS), reals.tolist(), tensors, strict=False
                )
            ]
            blocks_file.write(block(records))
            bare_file.write(b"".join(records))
    return scores


def thrift_scan(content: bytes) -> list[object]:
    """Starts from bare records in memory, and tallies one feature where we tally all."""
    protocol = TBinaryProtocolAccelerated(TMemoryBuffer(content), fallback=False)
    decode, spec, scores = protocol._fast_decode, [DataRecord, DataRecord.thrift_spec], []
    for _ in range(RECORDS):
        record = DataRecord()
        decode(record, protocol, spec)
        scores.append(record.continuous[SCORE])
    return [len(scores), min(scores), max(scores)]


def our_scan(bench: Bench, path: Path) -> Run:
    run = bench.cli("ls", path, "--json")
    score = next(feature for feature in run.answer["features"] if feature["id"] == SCORE)
    return replace(run, answer=[run.answer["records"], score["min"], score["max"]])


def opening(bench: Bench, what: str, path: Path) -> None:
    seconds = bench.probe("records", path, 30).answer
    result = ", ".join(f"{value * 1000:.2f} ms" for value in seconds)
    bench.report(
        f"Open a record of the first, middle and last tenth, {what}",
        result,
        "within 2x",
        max(seconds) < 2 * min(seconds),
    )


def run(bench: Bench) -> None:
    blocks, bare, packed = (bench.scratch / name for name in ("blocks", "bare", "blocks.gz"))
    scores = write_files(blocks, bare)
    with blocks.open("rb") as source, gzip.open(packed, "wb", 1) as target:
        shutil.copyfileobj(source, target)

    peer = partial(timed, partial(thrift_scan, bare.read_bytes()))
    for what, path in (("in blocks", blocks), ("back to back", bare), ("gzipped", packed)):
        title = f"Scan a million records {what}, to Thrift's Python"
        ours = bench.race(title, partial(our_scan, bench, path), peer, goal=8, rounds=3)
        bench.memory("Memory of that scan", ours, under=200 * MIB)
        opening(bench, what, path)

    stats = bench.cli("stats", blocks, f"features/{SCORE}", "--json")
    require_same(stats.answer["arrays"][0]["std"], float(scores.std()), "std of one feature", 1e-9)
    bench.memory("Scan, then statistics of one feature", stats, under=200 * MIB)
