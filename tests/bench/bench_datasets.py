"""Fashion-MNIST beside Python's gzip, indexed_gzip and a NumPy audit; memory at ten times its size."""

import gzip
import struct
import zlib
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from harness import MIB, Bench, Run, require_same, timed

FASHION = Path("/usr/share/datasets/fashion-mnist")
IMAGES = FASHION / "train-images-idx3-ubyte.gz"
HEADER, PIXELS, PAGE = 16, 784, 256


def load(prefix: str) -> tuple[np.ndarray, np.ndarray]:
    images, labels = (
        gzip.decompress((FASHION / f"{prefix}-{name}-ubyte.gz").read_bytes())
        for name in ("images-idx3", "labels-idx1")
    )
    pixels = np.frombuffer(images, np.uint8, offset=HEADER).reshape(-1, PIXELS)
    return pixels, np.frombuffer(labels, np.uint8, offset=8)


def first_page(bench: Bench) -> None:
    def quarter() -> int:
        with gzip.open(IMAGES) as file:
            return zlib.crc32(file.read(HEADER + 15_000 * PIXELS)[HEADER : HEADER + PAGE * PIXELS])

    bench.race(
        f"First {PAGE} thumbnails and all labels, to a quarter of gzip",
        partial(bench.probe, "first-page", IMAGES, PAGE),
        partial(timed, quarter),
        goal=1,
    )


def random_samples(bench: Bench) -> None:
    indices = np.random.default_rng(1).integers(0, 60_000, 100).tolist()
    bench.race(
        "100 random samples after indexing, to indexed_gzip",
        partial(bench.probe, "random-samples", IMAGES, *indices),
        lambda: bench.debian_peer("samples", IMAGES, HEADER, PIXELS, *indices)[0],
        goal=10,
        rounds=3,
    )


def scrolling(bench: Bench) -> None:
    bench.pause("scrolling 60,000 gzipped samples", bench.window("gallery", IMAGES), under=33)


def numpy_audit() -> dict:
    splits, blank, seen = [], [], defaultdict(list)
    for name, prefix in (("train", "train"), ("test", "t10k")):
        images, labels = load(prefix)
        classes = {str(label): int(count) for label, count in enumerate(np.bincount(labels))}
        splits.append({"name": name, "count": len(images), "classes": classes})
        blank += [[name, int(index)] for index in np.flatnonzero(images.min(1) == images.max(1))]
        for index, image in enumerate(images):
            seen[image.tobytes()].append([name, index])
    return {"splits": splits, "duplicates": [same for same in seen.values() if len(same) > 1], "blank": blank}


def audit(bench: Bench) -> None:
    def ours() -> Run:
        run = bench.cli("audit", FASHION, "--json")
        return replace(run, answer={key: run.answer[key] for key in ("splits", "duplicates", "blank")})

    bench.race("Audit 70,000 samples, to NumPy and a dict", ours, partial(timed, numpy_audit), goal=1)


def ten_times(bench: Bench) -> None:
    """Copy k is the training split plus k, so no sample comes twice."""
    images, labels = load("train")
    folder, out = bench.scratch / "large", bench.scratch / "out"
    folder.mkdir()
    (folder / "train-labels-idx1-ubyte").write_bytes(
        struct.pack(">II", 2049, 600_000) + labels.tobytes() * 10
    )
    total = np.zeros(PIXELS)
    with gzip.open(folder / "train-images-idx3-ubyte.gz", "wb", compresslevel=1) as file:
        file.write(struct.pack(">IIII", 2051, 600_000, 28, 28))
        for copy in range(10):
            file.write((images + np.uint8(copy)).tobytes())
            total += (images + np.uint8(copy)).sum(0)

    budget, under = "--memory=64MiB", 164 * MIB
    run = bench.cli("audit", folder, "--json", budget)
    require_same(run.answer["splits"][0]["classes"]["3"], 60_000, "audit of 600,000")
    bench.memory("Audit 600,000 gzipped samples, budget 64 MiB", run, under=under)

    mean = bench.scratch / "mean.npy"
    run = bench.cli("export", folder, "train/images", "--reduce=mean", "--axis=0", "-o", mean, budget)
    require_same(np.load(mean).ravel().tolist(), (total / 600_000).tolist(), "mean of 600,000", 1e-12)
    bench.memory("Their mean image", run, under=under)

    run = bench.cli("batches", folder, "--budget=32MiB", "--mean=0", "--std=1", "-o", out, budget)
    last = np.load(max(out.iterdir()))["images"][-1].ravel()
    require_same(np.rint(last * 255).tolist(), (images[-1] + np.uint8(9)).tolist(), "the last sample")
    bench.memory("Their batches", run, under=under)


def run(bench: Bench) -> None:
    for part in (first_page, random_samples, scrolling, audit, ten_times):
        part(bench)
