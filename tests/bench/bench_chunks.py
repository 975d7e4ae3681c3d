"""One gzip-chunked array as Hpt, HDF5 and Zarr, beside h5py, zarr-python and bare libdeflate.

Each time runs from opening the file to having the values, inside a process that has started.
"""

import gzip
import json
import os
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import zarr
from harness import MIB, Bench, Run, require_same, timed

LEVEL, ROWS = 4, 64
PARTS = (("256 MiB", "...", np.s_[:, :]), ("one column", ":, 0", np.s_[:, 0]))


def write_hpt(path: Path, values: np.ndarray) -> list[bytes]:
    """Cuts and compresses as the hpt crate does, and gives the chunks."""
    rows = values.reshape(-1, values.shape[-1])
    step = max(1, (MIB - 1) // rows[0].nbytes)
    chunks, indices, offset = [], [], 30
    for first in range(0, len(rows), step):
        part = rows[first : first + step]
        chunks.append(gzip.compress(part.tobytes(), LEVEL))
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


def checksummed(read: Callable[[], object]) -> Run:
    run = timed(read)
    return replace(run, answer=zlib.crc32(np.ascontiguousarray(run.answer)))


def h5py_read(path: Path, index: tuple) -> Run:
    def read() -> np.ndarray:
        with h5py.File(path) as file:
            return file["values"][index]

    return checksummed(read)


def zarr_read(path: Path, index: tuple) -> Run:
    return checksummed(lambda: zarr.open_array(path, mode="r")[index])


def three_formats(bench: Bench, values: np.ndarray) -> None:
    paths = {name: bench.scratch / name for name in ("Hpt", "HDF5", "Zarr")}
    chunks = (ROWS, values.shape[1])
    write_hpt(paths["Hpt"], values)
    zarr.create_array(
        paths["Zarr"], data=values, chunks=chunks, compressors=zarr.codecs.GzipCodec(level=LEVEL)
    )
    with h5py.File(paths["HDF5"], "w") as file:
        data = file.create_dataset("values", data=values, chunks=chunks, compression=LEVEL)
        stored = map(data.id.get_chunk_info, range(data.id.get_num_chunks()))
        extents = [number for chunk in stored for number in (chunk.byte_offset, chunk.size)]
    os.sync()
    for what, text, index in PARTS:
        sizes = (ROWS, values[0].nbytes, values[index][0].nbytes)
        contenders = {name: partial(bench.probe, "read", path, text) for name, path in paths.items()} | {
            "h5py": partial(h5py_read, paths["HDF5"], index),
            "zarr-python": partial(zarr_read, paths["Zarr"], index),
            "libdeflate on all cores": partial(bench.probe, "inflate", paths["HDF5"], *sizes, *extents),
        }
        runs: dict[str, list[Run]] = {name: [] for name in contenders}
        expected = zlib.crc32(np.ascontiguousarray(values[index]))
        for _ in range(5):
            for name, read in contenders.items():
                runs[name].append(read())
                require_same(runs[name][-1].answer, expected, name)
        for name in paths:
            for peer, goal in (("h5py", 2.5), ("zarr-python", 2), ("libdeflate on all cores", 0.85)):
                bench.ratio(f"Read {what} of gzipped {name}, to {peer}", runs[name], runs[peer], goal=goal)


def shuffled_tiles(bench: Bench, values: np.ndarray) -> None:
    path = bench.scratch / "tiles.h5"
    with h5py.File(path, "w") as file:
        file.create_dataset("values", data=values, compression="gzip", shuffle=True)
    for what, text, index in PARTS:
        ours, peer = partial(bench.probe, "read", path, text), partial(h5py_read, path, index)
        bench.race(f"Read {what} in h5py's own shuffled tiles, to h5py", ours, peer, goal=2.5)


def one_stream(bench: Bench, values: np.ndarray) -> None:
    """A 1-D Hpt tensor is a single stream. zlib inflates it from memory."""
    path = bench.scratch / "flat.hpt"
    (chunk,) = write_hpt(path, values)
    peer = partial(checksummed, lambda: np.frombuffer(zlib.decompress(chunk, 31, values.nbytes), "uint8"))
    ours = partial(bench.probe, "read", path, "...")
    bench.race("Read 128 MiB of gzipped Hpt in one chunk, to zlib", ours, peer, goal=2.5, rounds=3)
    run = bench.cli("stats", path, "--json", "--memory=16MiB")
    require_same(run.answer["arrays"][0]["mean"], float(values.mean(dtype="float64")), "its mean", 1e-9)
    bench.memory("Statistics of the same, budget 16 MiB", run, under=116 * MIB)


def run(bench: Bench) -> None:
    values = np.random.default_rng(3).standard_normal((16384, 4096), "float32")
    three_formats(bench, values)
    shuffled_tiles(bench, values)
    one_stream(bench, values[:8192].ravel())
