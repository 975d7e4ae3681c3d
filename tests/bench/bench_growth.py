"""Each job at ten times the size, on one thread and two, and from a cold page cache. Whole processes."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import h5py
import numpy as np
from bench_tree import write_safetensors
from harness import MIB, Bench, Run, require_same, typical

SMALL, LARGE = 24, 240  # Planes of 4 MiB.
BUDGET = "--memory=64MiB"


def write_inputs(folder: Path, planes: int) -> None:
    folder.mkdir()
    plane = np.random.default_rng(1).standard_normal((1024, 1024), "float32")
    values = np.broadcast_to(plane, (planes, *plane.shape))
    np.save(folder / "a.npy", values)
    np.save(folder / "b.npy", values)
    with h5py.File(folder / "a.h5", "w") as file:
        data = file.create_dataset("data", values.shape, "float32", chunks=(1, 256, 1024), compression="gzip")
        data[0] = plane
        for row in range(0, 1024, 256):
            _, chunk = data.id.read_direct_chunk((0, row, 0))
            for number in range(1, planes):
                data.id.write_direct_chunk((number, row, 0), chunk)
    write_safetensors(folder / "many.safetensors", [f"layer_{i}" for i in range(planes * 400)])


def jobs(bench: Bench, folder: Path) -> dict[str, Callable[..., Run]]:
    plain, packed = folder / "a.npy", folder / "a.h5"
    arguments = {
        "stats": ("stats", plain, "--json"),
        "stats of gzipped chunks": ("stats", packed, "--json"),
        "find": ("find", plain, "--nan", "--json"),
        "diff": ("diff", plain, folder / "b.npy", "--json"),
        "diff across formats": ("diff", plain, packed, "--json"),
        "export": ("export", plain, "-o", folder / "out.safetensors"),
        "mean over an axis": ("export", plain, "--reduce=mean", "--axis=0", "-o", folder / "out.npy"),
        "one column": ("show", packed, "--slice=:, 5, 7"),
        "one plane": ("export", packed, "--slice=3", "-o", folder / "out.npy"),
        "ls": ("ls", folder / "many.safetensors", "--json"),
    }
    return {what: partial(bench.cli, *words, BUDGET) for what, words in arguments.items()}


def drop_from_page_cache(path: Path) -> None:
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def cold(bench: Bench, path: Path) -> None:
    def from_disk(*command: object) -> Run:
        drop_from_page_cache(path)
        return replace(bench.command(*command), answer=None)

    ours = partial(from_disk, bench.program("tensorglass-cli"), "stats", path)
    peer = partial(from_disk, "dd", f"if={path}", "of=/dev/null", "bs=256K")
    bench.race("Statistics of 960 MiB from a cold page cache, to dd", ours, peer, goal=0.6, rounds=3)


def run(bench: Bench) -> None:
    small, large = bench.scratch / "small", bench.scratch / "large"
    write_inputs(small, SMALL)
    write_inputs(large, LARGE)
    os.sync()
    for (what, on_small), on_large in zip(
        jobs(bench, small).items(), jobs(bench, large).values(), strict=True
    ):
        rounds = [(on_small(), on_large("--threads=2"), on_large("--threads=1")) for _ in range(3)]
        tenth, two, one = (typical(list(runs)) for runs in zip(*rounds, strict=True))
        require_same(one.answer, two.answer, f"{what} on one thread and two", 1e-12)
        growth, more = two.seconds / tenth.seconds, (two.peak_bytes - tenth.peak_bytes) / MIB
        bench.report(
            f"Ten times the size: {what}",
            f"{growth:.1f}x the time ({two.seconds:.2f} s), {more:+.0f} MiB ({two.peak_bytes / MIB:.0f} MiB); "
            f"two threads {one.seconds / two.seconds:.1f}x one",
            "at most 10x" if what == "ls" else "at most 10x, +32 MiB",
            growth <= 10 and (more <= 32 or what == "ls"),  # A listing is held in memory.
        )
    cold(bench, large / "a.npy")
