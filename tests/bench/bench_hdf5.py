"""A gzip-chunked array beside h5py and bare libdeflate, and a large group. Our times include the helper's start."""

import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path

import h5py
import numpy as np
from harness import Bench, Run, timed


def h5py_read(path: Path, index: tuple[slice | int, ...]) -> Run:
    def read() -> np.ndarray:
        with h5py.File(path) as file:
            return file["weights"][index]

    run = timed(read)
    return replace(run, answer=zlib.crc32(run.answer))


def compressed(bench: Bench) -> None:
    path, rows = bench.scratch / "weights.h5", 64
    weights = np.random.default_rng(3).standard_normal((16384, 4096), "float32")
    with h5py.File(path, "w") as file:
        data = file.create_dataset("weights", data=weights, chunks=(rows, 4096), compression="gzip")
        chunks = map(data.id.get_chunk_info, range(data.id.get_num_chunks()))
        extents = [number for chunk in chunks for number in (chunk.byte_offset, chunk.size)]
    for what, text, index in (("256 MiB", "...", np.s_[:, :]), ("one column", ":, 0", np.s_[:, 0])):
        ours = partial(bench.probe, "read", path, text)
        bench.race(f"Read {what} of gzipped HDF5, to h5py", ours, partial(h5py_read, path, index), goal=2.5)
        sizes = (rows, weights[0].nbytes, weights[index][0].nbytes)
        bare = partial(bench.probe, "hdf5-inflate", path, *sizes, *extents)
        bench.race("The same, to bare libdeflate on all cores", ours, bare, goal=0.85)

    with h5py.File(path, "w") as file:
        file.create_dataset("weights", data=weights, compression="gzip", shuffle=True)
    for what, text, index in (("256 MiB", "...", np.s_[:, :]), ("one column", ":, 0", np.s_[:, 0])):
        ours, peer = partial(bench.probe, "read", path, text), partial(h5py_read, path, index)
        bench.race(f"Read {what} in h5py's own shuffled tiles, to h5py", ours, peer, goal=2.5)


def large_group(bench: Bench) -> None:
    path, count = bench.scratch / "many.h5", 50_000
    with h5py.File(path, "w") as file:
        group = file.create_group("runs")
        for number in range(count):
            group[f"run{number}"] = np.arange(4)

    def h5py_page() -> list[object]:
        with h5py.File(path) as file:
            group = file["runs"]
            names = sorted(group, key=lambda name: (len(name), name))
            page = [(data.name, data.shape, data.dtype) for data in map(group.get, names[:500])]
        return [len(names), page[-1][0].removeprefix("/")]

    ours = partial(bench.probe, "hdf5-page", path, "runs")
    run = bench.race("First page of 50,000 HDF5 datasets, to h5py", ours, partial(timed, h5py_page))
    bench.report("The same, in seconds", f"{run.seconds:.3f} s", "about 0.1 s")


def run(bench: Bench) -> None:
    compressed(bench)
    large_group(bench)
