"""New planes on the real window's screen, under Xvfb. Times are for one frame, and files are read warm."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from bench_arrays import write_hpt
from harness import Bench, Run, require_same, timed


def in_window(bench: Bench, motion: str, path: Path, frames: int) -> Run:
    run = bench.command("xvfb-run", "-a", bench.program("window-probe"), motion, path, frames)
    return replace(run, **json.loads(run.answer.splitlines()[-1]))


def large_planes(bench: Bench) -> None:
    """NumPy starts with the values in memory, and only pools them."""
    path = bench.scratch / "planes.npy"
    planes = np.random.default_rng(5).standard_normal((9, 4096, 4096), "float32")
    np.save(path, planes)
    frames = len(planes) - 1

    def greatest_of_pooled(plane: np.ndarray) -> float:
        _, highs = (fold(fold(plane.reshape(512, 8, 512, 8), 1), 2) for fold in (np.min, np.max))
        return float(highs.max())

    def numpy_pool() -> Run:
        run = timed(lambda: [greatest_of_pooled(plane) for plane in planes[1:]])
        return replace(run, seconds=run.seconds / frames, cpu_seconds=run.cpu_seconds / frames)

    bench.race(
        "A new 4096 x 4096 float32 plane on screen, refined, to NumPy's pooling",
        partial(in_window, bench, "step", path, frames),
        numpy_pool,
        rounds=3,
    )


def playing(bench: Bench) -> None:
    path = bench.scratch / "frames.hpt"
    planes = np.random.default_rng(6).standard_normal((100, 1024, 1024), "float32")
    write_hpt(path, planes)
    run = in_window(bench, "play", path, 2 * len(planes))
    require_same(run.answer, 2 * [float(plane.max()) for plane in planes], "frames played")
    rate = 1 / run.seconds
    result = f"{rate:.1f} frames a second (CPU {1000 * run.cpu_seconds:.1f} ms each)"
    bench.report("Play 1024 x 1024 gzipped float32 planes", result, "at least 60", rate >= 60)


def run(bench: Bench) -> None:
    large_planes(bench)
    playing(bench)
