"""Thumbnails of large JPEGs and of tiny PNGs beside Pillow's, both on one thread."""

import io
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from harness import Bench, Run, timed
from PIL import Image

SIDE = 256


def photograph(seed: int) -> Image.Image:
    """Detail at every scale, with a sensor's noise, which makes about 3 MB at a camera's quality."""
    rng = np.random.default_rng(seed)
    total = rng.normal(128, 3, (3000, 4000, 1)).astype("float32")
    for cell, strength in ((500, 0.5), (50, 0.2), (5, 0.12)):
        coarse = Image.fromarray(rng.integers(0, 256, (3000 // cell, 4000 // cell, 3), "uint8"))
        fine = np.asarray(coarse.resize((4000, 3000), Image.Resampling.BICUBIC), "float32")
        total = total + strength * (fine - 128)
    return Image.fromarray(total.clip(0, 255).astype("uint8"))


def pillow_thumbnails(files: list[bytes], times: int) -> list[Image.Image]:
    def thumbnail(file: bytes) -> Image.Image:
        image = Image.open(io.BytesIO(file))
        image.draft("RGB", (SIDE, SIDE))
        image.thumbnail((SIDE, SIDE))
        image.load()
        return image

    return [[thumbnail(file) for _ in range(times)][-1] for file in files]


def race(bench: Bench, what: str, paths: list[Path], times: int, goal: float | None = None) -> None:
    files = [path.read_bytes() for path in paths]

    def peer() -> Run:
        run = timed(partial(pillow_thumbnails, files, times))
        greens = [np.asarray(image.convert("RGB"))[..., 1] for image in run.answer]
        return replace(
            run, answer=[[green.shape[1], green.shape[0], float(green.mean())] for green in greens]
        )

    bench.race(what, partial(bench.probe, "thumbnails", SIDE, times, *paths), peer, goal=goal, tolerance=0.01)


def run(bench: Bench) -> None:
    photographs = [photograph(seed) for seed in range(3)]
    for kind, options in (("", {}), ("progressive ", {"progressive": True})):
        paths = [bench.scratch / f"{number}.jpg" for number in range(len(photographs))]
        for image, path in zip(photographs, paths, strict=True):
            image.save(path, quality=90, **options)
        race(bench, f"Thumbnails of 12-megapixel {kind}JPEGs, to Pillow's draft and thumbnail", paths, 3, 1.5)
    tiny = bench.scratch / "tiny.png"
    photographs[0].resize((28, 28)).convert("L").save(tiny)
    race(bench, "Thumbnails of 10,000 PNGs of 28 by 28, to Pillow", [tiny], 10_000)
