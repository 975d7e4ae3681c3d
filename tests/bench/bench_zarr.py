"""Compressed Zarr arrays beside tensorstore, and stores of many chunks, stored or absent."""

import json
import shutil
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import tensorstore
import zarr
from bench_chunks import LEVEL, ROWS
from harness import MIB, Bench, Run, require_same, timed

# Each with its goal for the whole array.
COMPRESSORS = {
    "gzip": (zarr.codecs.GzipCodec(level=LEVEL), 1.5),
    "zstd": (zarr.codecs.ZstdCodec(), 2),
    "Blosc with LZ4": (zarr.codecs.BloscCodec(cname="lz4", shuffle="shuffle"), 2),
    "Blosc with zstd": (zarr.codecs.BloscCodec(cname="zstd", shuffle="shuffle"), 2),
}


def our_read(bench: Bench, path: Path, text: str) -> Run:
    """From the process's start to its exit, and so with a checksum of only the last MiB."""
    run = bench.command(bench.program("bench-probe"), "read", path, text, MIB)
    return replace(run, answer=json.loads(run.answer)["answer"])


def our_statistics(bench: Bench, path: Path) -> Run:
    run = bench.cli("stats", path, "--json")
    return replace(run, answer=[run.answer["arrays"][0][name] for name in ("count", "mean", "std")])


def statistics_of(values: np.ndarray) -> list[float]:
    return [values.size, float(values.mean(dtype="float64")), float(values.std(dtype="float64"))]


def last_checksum(values: np.ndarray) -> int:
    return zlib.crc32(values.ravel().view("uint8")[-MIB:])


def tensorstore_read(path: Path, index: tuple, digest: Callable[[np.ndarray], object] = last_checksum) -> Run:
    """Only the reading is timed."""
    spec = {"driver": "zarr3", "kvstore": {"driver": "file", "path": str(path)}}
    run = timed(lambda: tensorstore.open(spec).result()[index].read().result())
    return replace(run, answer=digest(run.answer))


def compressed(bench: Bench, rows: int = 16384) -> None:
    """Our time is the whole process. tensorstore's is from opening the array to having the values."""
    path = bench.scratch / "values.zarr"
    values = np.random.default_rng(3).standard_normal((rows, 4096), "float32")
    for name, (compressor, whole_goal) in COMPRESSORS.items():
        zarr.create_array(path, data=values, chunks=(ROWS, 4096), compressors=compressor)
        require_same(bench.probe("read", path, "...").answer, zlib.crc32(values), name)
        parts = (("256 MiB", "...", np.s_[:, :], whole_goal), ("one column", ":, 0", np.s_[:, 0], 1.2))
        for what, text, index, goal in parts:
            ours, peer = partial(our_read, bench, path, text), partial(tensorstore_read, path, index)
            bench.race(f"Read {what} of Zarr in {name}, to tensorstore", ours, peer, goal=goal, rounds=7)
        ours, peer = (
            partial(our_statistics, bench, path),
            partial(tensorstore_read, path, (...,), statistics_of),
        )
        what = f"Statistics of that array in {name}, to tensorstore's reading alone"
        bench.race(what, ours, peer, goal=whole_goal, tolerance=1e-7)
        shutil.rmtree(path)


def nearly_empty(bench: Bench) -> None:
    path = bench.scratch / "empty.zarr"
    array = zarr.create_array(path, shape=(100_000, 100_000), chunks=(100, 100), dtype="float32")
    for number in range(100):
        array[number * 997, number * 7919 % 100_000] = number
    run = bench.cli("stats", path, "--json")
    require_same(run.answer["arrays"][0]["max"], 99, "the largest value")
    bench.report("Statistics of a million chunks, of which 100 are stored", f"{run.seconds:.3f} s")


def run(bench: Bench) -> None:
    path, count = bench.scratch / "many.zarr", 200_000
    zarr.create_array(path, shape=(count,), chunks=(1,), dtype="uint8", compressors=None, zarr_format=2)
    for number in range(count):
        (path / str(number)).touch()
    run = bench.cli("ls", bench.scratch, "--json")
    require_same("many.zarr" in str(run.answer), True, "the listing")
    bench.report(f"List a folder with a Zarr array of {count:,} chunk files", f"{run.seconds:.3f} s")
    nearly_empty(bench)
    compressed(bench)
