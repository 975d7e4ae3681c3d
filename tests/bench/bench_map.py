"""The Map view: its first picture, and panning and lassoing among a million points.

A frame is one move of the mouse, after which every point is rendered anew and the window is painted with the
result. The next move waits for that. The moved copy of the last frame, which is painted meanwhile, is not counted.
"""

from pathlib import Path

import numpy as np
from harness import Bench, require_same

FASHION = Path("/usr/share/datasets/fashion-mnist")


def inside(points: np.ndarray, polygon: np.ndarray) -> np.ndarray:
    """By the even-odd rule."""
    x, y = points.T
    odd = np.zeros(len(points), bool)
    for (x0, y0), (x1, y1) in zip(polygon, np.roll(polygon, -1, axis=0), strict=True):
        beside = np.flatnonzero((y0 > y) != (y1 > y))
        odd[beside] ^= x[beside] < x0 + (y[beside] - y0) * (x1 - x0) / (y1 - y0)
    return odd


def first_picture(bench: Bench) -> None:
    first, whole, refined = bench.window("watch-map", FASHION)
    what = "Opening 60,000 images to the first picture of their map, of a few thousand"
    bench.report(what, f"{first.seconds:.2f} s", "under 2 s", first.seconds < 2)
    bench.report("The same, to the principal components of all", f"{first.seconds + whole.seconds:.2f} s")
    bench.report("From there to the finished UMAP", f"{refined.seconds:.2f} s, in {refined.answer} pictures")
    bench.pause("making that map", [first, whole, refined])


def million_points(bench: Bench) -> None:
    random = np.random.default_rng(0)
    labels = random.integers(0, 10, 1_000_000)
    points = random.uniform(-4, 4, (10, 2))[labels] + random.normal(size=(len(labels), 2))
    # Whole numbers of 1/1024 over a span of 16, which the window's float32 holds exactly.
    points = (points.clip(-8, 8) * 1024).round() / 1024
    points[:2] = [[-8, -8], [8, 8]]
    path = bench.scratch / "million.npz"
    np.savez(path, embedding=points.astype("f4"), labels=labels)
    *drags, selecting = bench.window("work-map", path)
    answer = selecting.answer
    width, height = answer["canvas"][0]
    for what, drag in zip(["Pan", "Pan, zoomed into the crowd,", "Lasso"], drags, strict=True):
        rate = drag.answer / drag.seconds
        result = f"{rate:.0f} frames a second (CPU {1000 * drag.cpu_seconds / drag.answer:.1f} ms each)"
        bench.report(
            f"{what} among a million points, {width:g} x {height:g}", result, "at least 60", rate >= 60
        )
    bench.pause("panning and lassoing", drags)

    low, high = np.array(answer["first_two"])
    expected = np.flatnonzero(inside(low + (points + 8) / 16 * (high - low), np.array(answer["lasso"])))
    require_same([answer["count"], answer["sum"]], [len(expected), int(expected.sum())], "the lasso")
    bench.report(f"Selecting the {len(expected):,} inside that lasso", f"{selecting.seconds:.2f} s")
    bench.pause("selecting them", [selecting])


def run(bench: Bench) -> None:
    for part in (first_picture, million_points):
        part(bench)
