"""The gallery of encoded pictures: its first screen beside Hugging Face's `datasets`, its pauses and its memory."""

import io
import os
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from harness import MIB, Bench, require_same
from PIL import Image

FIRST_HUNDRED = """
import sys, datasets
rows = datasets.load_dataset("parquet", data_files=sys.argv[1], split="train", cache_dir=sys.argv[2])
print(len([picture.convert("RGB") for picture in rows.cast_column("image", datasets.Image())[:100]["image"]]))
"""


def encoded(rng: np.random.Generator, width: int, height: int, kind: str) -> bytes:
    """Blotches with some grain, which compress about as a photograph does."""
    smooth = Image.fromarray(rng.integers(20, 236, (9, 12, 3), np.uint8)).resize((width, height))
    file = io.BytesIO()
    grain = rng.integers(0, 16, (height, width, 1), np.uint8)
    Image.fromarray(np.asarray(smooth) + grain).save(file, kind, quality=90)
    return file.getvalue()


def linked_folder(folder: Path, files: list[bytes], count: int, classes: int) -> Path:
    """Hard links, so that a large folder takes little room."""
    for number in range(count):
        path = folder / f"class{number % classes:03}" / f"{number:06}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        if number < len(files):
            path.write_bytes(files[number])
        else:
            twin = number % len(files)
            path.hardlink_to(folder / f"class{twin % classes:03}" / f"{twin:06}.jpg")
    return folder


def first_screen(bench: Bench) -> None:
    rng = np.random.default_rng(1)
    files = [encoded(rng, 32, 32, "png") for _ in range(6000)]
    pictures = [{"bytes": files[number % len(files)], "path": f"{number}.png"} for number in range(60_000)]
    path = bench.scratch / "train.parquet"
    # `datasets` too writes pictures in groups of 100 rows.
    pq.write_table(pa.table({"image": pictures, "label": np.arange(60_000) % 10}), path, row_group_size=100)
    os.sync()
    ours, peers = [], []
    for _ in range(4):
        ours.append(
            bench.command(bench.program("tensorglass"), path, "--screenshot", bench.scratch / "a.png")
        )
        peer = (sys.executable, "-c", FIRST_HUNDRED, path, bench.scratch / "cache")
        peers.append(bench.command("env", "HF_HUB_OFFLINE=1", f"HF_HOME={bench.scratch}", *peer))
    opened = bench.window("thumbnails", path)
    require_same([opened[0].answer[1], int(peers[0].answer)], [60_000, 100], "the pictures")
    # The peer's first run fills its cache.
    what = f"Launch to a screenshot of {opened[0].answer[0]} of 60,000 in Parquet, to 100 from datasets"
    bench.ratio(what, ours[1:], peers[1:], goal=5)


def photographs(bench: Bench) -> None:
    rng = np.random.default_rng(2)
    files = [encoded(rng, 4000, 3000, "jpeg") for _ in range(4)]
    runs = bench.window("thumbnails", linked_folder(bench.scratch / "photographs", files, 600, 3))
    bench.report("First screen of 12-megapixel JPEGs", f"{runs[0].answer[0]} in {runs[0].seconds:.2f} s")
    bench.pause("opening and scrolling 12-megapixel JPEGs", runs)


def large_folder(bench: Bench) -> None:
    rng = np.random.default_rng(3)
    files = [encoded(rng, 320, 240, "jpeg") for _ in range(100)]
    folder = linked_folder(bench.scratch / "many", files, 200_000, 200)
    runs = bench.window("thumbnails", folder)
    require_same(runs[-1].answer[1], 200_000, "the number of pictures")
    result = f"{runs[0].seconds:.2f} s, with {runs[0].answer[1]:,} listed"
    bench.report(
        "First screen of a folder of 200,000", result, "before the listing ends", runs[0].answer[1] < 200_000
    )
    bench.pause("listing and scrolling them", runs)
    whole = bench.command(bench.program("bench-window"), "thumbnails", folder)
    bench.memory("The memory of that", whole, under=300 * MIB)


def run(bench: Bench) -> None:
    for part in (first_screen, photographs, large_folder):
        part(bench)
