"""`find --nan` beside NumPy on a mapped file. The file is read warm."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from harness import MIB, Bench, Run, timed


def our_search(bench: Bench, path: Path, *options: str) -> Run:
    run = bench.cli("find", path, "--json", *options, status=1)
    return replace(run, answer=[match["index"] for match in run.answer["matches"]])


def numpy_search(path: Path) -> Run:
    return timed(lambda: np.argwhere(np.isnan(np.load(path, mmap_mode="r"))).tolist())


def run(bench: Bench) -> None:
    path = bench.scratch / "values.npy"
    rng = np.random.default_rng(3)
    values = rng.random(1 << 28, "float32")
    values[rng.integers(values.size, size=100)] = np.nan
    for shape in ((1 << 14, 1 << 14), (1 << 28,)):
        np.save(path, values.reshape(shape))
        what = f"find --nan in 1 GiB of float32 {shape}"
        ours = partial(our_search, bench, path, "--nan")
        found = bench.race(f"{what}, to NumPy", ours, partial(numpy_search, path), goal=2)
        bench.memory(what, found, under=612 * MIB)
    ours, reads = zip(
        *((our_search(bench, path, "--nan"), bench.probe("pread", path)) for _ in range(5)), strict=True
    )
    bench.ratio("The same, to pread on all cores with no start-up", list(ours), list(reads))
    many = our_search(bench, path, "--below=0.002", "--memory=16MiB")
    bench.memory(f"find, listing {len(many.answer):,} matches, budget 16 MiB", many, under=116 * MIB)
