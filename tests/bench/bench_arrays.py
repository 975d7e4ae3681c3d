"""Slices of a huge file, statistics beside NumPy, and compressed Hpt beside zlib. Files are read warm."""

import gzip
import json
import math
import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from harness import GIB, MIB, Bench, Run, require_same, timed

FIGURES = {"min": np.nanmin, "max": np.nanmax, "mean": np.nanmean, "std": np.nanstd}


def our_statistics(bench: Bench, path: Path, *options: str) -> Run:
    run = bench.cli("stats", path, "--json", *options)
    return replace(run, answer={name: float(run.answer["arrays"][0][name]) for name in FIGURES})


def numpy_statistics(values: np.ndarray) -> Run:
    return timed(lambda: {name: float(figure(values)) for name, figure in FIGURES.items()})


def huge_file(bench: Bench) -> None:
    path, out = bench.scratch / "huge.npy", bench.scratch / "part.npy"
    huge = np.lib.format.open_memmap(path, "w+", "float32", (1024, 4096, 4096))
    rng = np.random.default_rng(1)
    plane, column = rng.random((4096, 4096), "float32"), rng.random(1024, "float32")
    column[700] = plane[9, 5]
    huge[700], huge[:, 9, 5] = plane, column
    huge.flush()

    for what, text, expected in (("plane", "700", plane), ("column", ":, 9, 5", column)):
        run = bench.cli("export", path, f"--slice={text}", "-o", out)
        require_same(zlib.crc32(np.load(out)), zlib.crc32(expected), what)
        bench.memory(f"Export one {what} of a 64 GiB .npy", run, under=150 * MIB)
        run = bench.probe("read", path, text)
        require_same(run.answer, zlib.crc32(expected), what)
        bench.memory(f"Hold one {what} of a 64 GiB .npy", run, under=150 * MIB)

    planes = 8 * GIB // plane.nbytes
    run = our_statistics(bench, path, f"--slice=640:{640 + planes}", "--memory=64MiB")
    total = plane.sum(dtype="float64") + column[640 : 640 + planes].sum(dtype="float64") - column[700]
    require_same(run.answer["mean"], float(total / (planes * plane.size)), "mean of 8 GiB", 1e-9)
    bench.memory("Statistics of 8 GiB, budget 64 MiB", run, under=164 * MIB)


def statistics(bench: Bench) -> None:
    """NumPy starts with the values in memory; our time includes reading the file."""
    path = bench.scratch / "values.npy"
    for dtype, nan_every in (("float32", 0), ("float32", 1000), ("float64", 0)):
        values = np.random.default_rng(2).standard_normal(GIB // 2 // np.dtype(dtype).itemsize, dtype) + 3
        if nan_every:
            values[::nan_every] = np.nan
        np.save(path, values)
        what = f"Statistics of 512 MiB {dtype}{' with NaN' if nan_every else ''}, to NumPy"
        race = partial(bench.race, peer=partial(numpy_statistics, values), tolerance=1e-5, rounds=3)
        race(what, partial(bench.probe, "statistics", path), goal=10)
        race("The same, counting our program's start", partial(our_statistics, bench, path))


def write_hpt(path: Path, values: np.ndarray) -> list[bytes]:
    """Cuts and compresses as the hpt crate does, and gives the chunks."""
    rows = values.reshape(-1, values.shape[-1])
    step = max(1, (MIB - 1) // rows[0].nbytes)
    chunks, indices, offset = [], [], 30
    for first in range(0, len(rows), step):
        part = rows[first : first + step]
        chunks.append(gzip.compress(part.tobytes(), 6))
        indices.append([first, offset, len(chunks[-1]), part.nbytes])
        offset += len(chunks[-1])
    entry = {
        "begin": 30,
        "name": "values",
        "shape": values.shape,
        "strides": [stride // values.itemsize for stride in values.strides],
        "size": values.size,
        "dtype": "f32",
        "compress_algo": "Gzip",
        "endian": "Native",
        "indices": indices,
    }
    path.write_bytes(b"".join([b"FASTTENSOR%20d" % offset, *chunks, json.dumps({"values": entry}).encode()]))
    return chunks


def zlib_read(chunks: list[bytes], size: int) -> Run:
    """Only inflates, from memory: it neither reads the file nor joins the chunks."""
    room = math.ceil(size / len(chunks)) + MIB
    run = timed(lambda: [zlib.decompress(chunk, 31, room) for chunk in chunks])
    return replace(run, answer=zlib.crc32(b"".join(run.answer)))


def compressed(bench: Bench) -> None:
    path = bench.scratch / "values.hpt"
    weights = np.random.default_rng(3).standard_normal((8192, 4096), "float32")
    # A 1-D tensor is a single stream, which no second thread can enter.
    for what, values, goal in (("weights", weights, 2.5), ("weights in one chunk", weights.ravel(), None)):
        chunks = write_hpt(path, values)
        bench.race(
            f"Read 128 MiB of gzipped Hpt {what}, to zlib",
            partial(bench.probe, "read", path, "..."),
            partial(zlib_read, chunks, values.nbytes),
            goal=goal,
        )
        run = our_statistics(bench, path, "--memory=16MiB")
        require_same(run.answer, numpy_statistics(values).answer | {"mean": run.answer["mean"]}, what, 1e-5)
        require_same(run.answer["mean"], float(values.mean(dtype="float64")), what, 1e-9)
        bench.memory("Statistics of the same, budget 16 MiB", run, under=116 * MIB)


def picture(bench: Bench) -> None:
    path = bench.scratch / "plane.npy"
    plane = np.random.default_rng(4).standard_normal((8192, 8192), "float32")
    np.save(path, plane)

    def numpy_pool() -> list[float]:
        lows, highs = (fold(fold(plane.reshape(1024, 8, 1024, 8), 1), 2) for fold in (np.min, np.max))
        return [float(lows.min()), float(highs.max())]

    bench.race(
        "Pool 8192 x 8192 float32 for the screen, to NumPy",
        partial(bench.probe, "pool", path),
        partial(timed, numpy_pool),
    )


def run(bench: Bench) -> None:
    for part in (huge_file, statistics, compressed, picture):
        part(bench)
