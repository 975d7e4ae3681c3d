"""Slices of a huge file, and statistics and pooling beside NumPy. Files are read warm."""

import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path

import ml_dtypes
import numpy as np
from harness import GIB, MIB, Bench, Run, require_same, timed
from safetensors.numpy import save_file

FIGURES = {"min": np.nanmin, "max": np.nanmax, "mean": np.nanmean, "std": np.nanstd}


def our_statistics(bench: Bench, path: Path, *options: str) -> Run:
    run = bench.cli("stats", path, "--json", *options)
    return replace(run, answer={name: float(run.answer["arrays"][0][name]) for name in FIGURES})


def numpy_statistics(values: np.ndarray) -> Run:
    def figures() -> dict[str, float]:
        # Summed as bfloat16, the mean would be wrong in its first digit.
        wide = values.astype("float32") if values.itemsize == 2 else values
        return {name: float(figure(wide)) for name, figure in FIGURES.items()}

    return timed(figures)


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


def plain_read(bench: Bench, path: Path) -> Run:
    return replace(bench.command("dd", f"if={path}", "of=/dev/null", "bs=256K"), answer=None)


def statistics(bench: Bench) -> None:
    """NumPy starts with the values in memory; our time is the whole process, reading included."""
    path = bench.scratch / "values.safetensors"
    kinds = (("float32", 0, 15), ("bfloat16", 0, 15), ("float32", 1000, 10), ("float64", 0, 10))
    for name, nan_every, goal in kinds:
        dtype = np.dtype(ml_dtypes.bfloat16 if name == "bfloat16" else name)
        noise = np.random.default_rng(2).standard_normal(GIB // 16 // dtype.itemsize, "float32")
        values = np.tile((noise + 3).astype(dtype), 16)
        if nan_every:
            values[::nan_every] = np.nan
        save_file({"values": values}, path)
        ours = partial(our_statistics, bench, path)
        what = f"Statistics of 1 GiB {name}{' with NaN' if nan_every else ''}, to NumPy"
        bench.race(what, ours, partial(numpy_statistics, values), goal=goal, tolerance=1e-5, rounds=3)
        if goal == 15:
            rounds = [(ours(), plain_read(bench, path), bench.probe("pread", path)) for _ in range(7)]
            mine, one_core, all_cores = map(list, zip(*rounds, strict=True))
            require_same(all_cores[0].answer, path.stat().st_size, "the bytes read")
            bench.ratio("The same, to only reading the file with dd", mine, one_core, goal=0.6)
            bench.ratio("The same, to pread on all cores with no start-up", mine, all_cores, goal=0.6)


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
    for part in (huge_file, statistics, picture):
        part(bench)
