"""A gzip-chunked Zarr array beside zarr-python, and opening a store of many chunks. Files are read warm."""

import json
import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import zarr
from harness import Bench, Run, require_same, timed


def our_read(bench: Bench, path: Path, text: str) -> Run:
    """The whole process, which also takes the checksum that is its answer."""
    run = bench.command(bench.program("bench-probe"), "read", path, text)
    return replace(run, answer=json.loads(str(run.answer))["answer"])


def peer_read(path: Path, column: int | None) -> Run:
    index = (slice(None), slice(None) if column is None else column)
    run = timed(lambda: zarr.open_array(path, mode="r")[index])
    return replace(run, answer=zlib.crc32(np.ascontiguousarray(run.answer)))


def gzipped(bench: Bench) -> None:
    path = bench.scratch / "values.zarr"
    noise = np.random.default_rng(3).standard_normal((16384, 4096), "float32")
    # Noise hardly compresses, and leaves libdeflate its least lead over zlib.
    for kind, values in (("noise", noise), ("two-digit readings", noise.round(2))):
        gzip = zarr.codecs.GzipCodec(level=4)
        zarr.create_array(path, data=values, chunks=(256, 1024), compressors=gzip, overwrite=True)
        for what, text, column in (("", "...", None), ("one column of ", ":, 2000", 2000)):
            bench.race(
                f"Read {what}256 MiB of {kind} in gzipped Zarr, to zarr-python",
                partial(our_read, bench, path, text),
                partial(peer_read, path, column),
                goal=2,
            )


def many_chunks(bench: Bench) -> None:
    path, count = bench.scratch / "many.zarr", 200_000
    zarr.create_array(path, shape=(count,), chunks=(1,), dtype="uint8", compressors=None, zarr_format=2)
    for number in range(count):
        (path / str(number)).touch()
    run = bench.cli("ls", bench.scratch, "--json")
    require_same("many.zarr" in str(run.answer), True, "the listing")
    bench.report(f"List a folder with a Zarr array of {count:,} chunk files", f"{run.seconds:.3f} s")


def run(bench: Bench) -> None:
    gzipped(bench)
    many_chunks(bench)
