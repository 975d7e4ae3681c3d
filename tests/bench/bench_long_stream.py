"""One long DEFLATE stream in each container that has one, beside rapidgzip on all cores.

Our time is the whole process. rapidgzip runs in this one, and is given the bare stream in a file.
"""

import gzip
import os
import struct
import zipfile
import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import rapidgzip
from bench_chunks import write_hpt
from harness import MIB, Bench, Run, require_same, timed

FASHION = Path("/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz")
CORES = len(os.sched_getaffinity(0))


def inflate(stream: Path, into: memoryview) -> int:
    """Fills the buffer again and again, and gives the number of bytes."""
    total = 0
    with rapidgzip.open(str(stream), parallelization=CORES) as file:
        while got := file.readinto(into):
            total += got
    return total


def peer_read(stream: Path, size: int, values: np.ndarray) -> Run:
    """Into fresh memory, as ours is. The values end the stream."""
    whole = np.empty(size, "uint8")
    run = timed(partial(inflate, stream, whole.data))
    require_same(run.answer, size, "rapidgzip's length")
    return replace(run, answer=zlib.crc32(whole[-values.nbytes :]))


def our_read(bench: Bench, path: Path) -> Run:
    """The probe's time leaves out only its start, and its checksum of the result."""
    start = bench.cli("--version")
    run = bench.probe("read", path, "...")
    return replace(run, seconds=run.seconds + start.seconds)


def our_statistics(bench: Bench, path: Path, *options: str) -> Run:
    run = bench.cli("stats", path, "--json", *options)
    return replace(run, answer=[float(run.answer["arrays"][0][key]) for key in ("min", "max", "mean")])


def race(bench: Bench, what: str, path: Path, stream: Path, values: np.ndarray) -> None:
    buffer = memoryview(bytearray(4 * MIB))
    size = inflate(stream, buffer)
    ours, peer = partial(our_read, bench, path), partial(peer_read, stream, size, values)
    require_same(peer().answer, zlib.crc32(values), "rapidgzip's values")
    bench.race(f"Read {what}, to rapidgzip", ours, peer, goal=1)

    figures = [float(values.min()), float(values.max()), float(values.mean(dtype="float64"))]
    bench.race(
        "Its statistics, to rapidgzip only inflating",
        partial(our_statistics, bench, path),
        lambda: replace(timed(partial(inflate, stream, buffer)), answer=figures),
        goal=1,
        tolerance=1e-7,
    )


def only_member(archive: Path) -> bytes:
    with zipfile.ZipFile(archive) as opened:
        (member,) = opened.infolist()
    content = archive.read_bytes()
    begin = 30 + sum(struct.unpack_from("<HH", content, 26))
    return content[begin : begin + member.compress_size]


def run(bench: Bench) -> None:
    # Like trained weights, these shrink by 7 %.
    weights = np.random.default_rng(3).standard_normal(64 * MIB, "float32") * np.float32(0.02)
    npy, npz, hpt, bare = (bench.scratch / name for name in ("w.npy.gz", "w.npz", "w.hpt", "bare"))
    with gzip.open(npy, "wb", 6) as file:
        np.save(file, weights)
    race(bench, "256 MiB of float32 in .npy.gz", npy, npy, weights)
    np.savez_compressed(npz, weights)
    bare.write_bytes(only_member(npz))
    race(bench, "the same in .npz", npz, bare, weights)
    bare.write_bytes(*write_hpt(hpt, weights))
    race(bench, "the same as a 1-D Hpt tensor", hpt, bare, weights)
    pixels = np.frombuffer(gzip.decompress(FASHION.read_bytes()), "uint8", offset=16)
    race(bench, "Fashion-MNIST's 45 MiB of images", FASHION, FASHION, pixels)

    ours = partial(our_statistics, bench, npy)
    bench.race("Statistics of the .npy.gz, to one thread", ours, partial(ours, "--threads=1"), rounds=3)
    bench.memory("The memory of that, budget 16 MiB", ours("--memory=16MiB"), under=116 * MIB)
