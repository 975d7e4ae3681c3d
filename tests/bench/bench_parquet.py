"""Parquet and Arrow beside datasets and pyarrow: first thumbnails, one row of a giant group, whole columns."""

import contextlib
import io
import os
import re
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from harness import GIB, MIB, Bench, Run, require_same, timed
from PIL import Image

PICTURES = 60_000
GROUP_BYTES = 2 * GIB
BUDGET = 64 * MIB

# Streaming is its quickest way, since it then converts nothing to its cache.
FIRST_PICTURES = """
import sys, datasets
rows = datasets.load_dataset("parquet", data_files=sys.argv[1], split="train", streaming=True)
print(sum(row["image"].convert("RGB").size == (32, 32) for row in rows.take(100)))
"""


def thumbnails(bench: Bench) -> None:
    """Pictures as in CIFAR-10, in a file that datasets wrote."""
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(bench.scratch / "hf")}
    os.environ.update(offline)
    import datasets  # It reads those variables when it is imported.

    rng, files = np.random.default_rng(1), []
    for _ in range(PICTURES):
        pixels = rng.integers(0, 200, 3) + rng.integers(0, 56, (32, 32, 3))
        Image.fromarray(pixels.astype("uint8")).save(file := io.BytesIO(), "png", compress_level=1)
        files.append({"bytes": file.getvalue(), "path": None})
    features = datasets.Features({"image": datasets.Image(), "label": datasets.ClassLabel(num_classes=10)})
    path, shot = bench.scratch / "pictures.parquet", bench.scratch / "shot.png"
    columns = {"image": files, "label": rng.integers(0, 10, PICTURES)}
    datasets.Dataset.from_dict(columns, features=features).to_parquet(path)

    def ours() -> Run:
        run = bench.command(bench.program("tensorglass"), path, "--screenshot", shot)
        coloured = np.ptp(np.asarray(Image.open(shot).convert("RGB")), axis=2) > 20
        return replace(run, answer=bool(coloured.mean() > 0.1))

    def peer() -> Run:
        run = bench.command(sys.executable, "-c", FIRST_PICTURES, path)
        return replace(run, answer=str(run.answer).strip() == "100")

    what = f"Launch to a saved screen of thumbnails from {PICTURES:,} in Parquet, to 100 from datasets"
    require_same(bench.race(what, ours, peer, goal=5).answer, True, what)


def with_helpers(bench: Bench, *arguments: object) -> Run:
    """Runs the command line, and adds up the peak memory of all its processes."""
    peaks: dict[str, int] = {}
    began = time.perf_counter()
    with subprocess.Popen([bench.program("tensorglass-cli"), *map(str, arguments)]) as program:
        while program.poll() is None:
            with contextlib.suppress(OSError):  # A thread or a helper has just ended.
                lists = Path(f"/proc/{program.pid}/task").glob("*/children")
                for pid in [str(program.pid), *" ".join(path.read_text() for path in lists).split()]:
                    for kib in re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
                        peaks[pid] = int(kib) * 1024
            time.sleep(0.001)
    require_same([program.returncode, len(peaks) > 1], [0, True], "the status, and having seen a helper")
    return Run(None, time.perf_counter() - began, 0, sum(peaks.values()))


def save_batch(table: pa.Table, path: Path) -> None:
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table)


def giant_group(bench: Bench) -> None:
    values = np.random.default_rng(2).random((GROUP_BYTES // 2048, 512), "float32")
    lists = pa.ListArray.from_arrays(np.arange(len(values) + 1) * 512, values.ravel())
    table, row = pa.table({"embedding": lists}), len(values) - 1000
    path, out = bench.scratch / "giant", bench.scratch / "row.npy"
    for what, save in [
        ("Parquet row group", lambda: pq.write_table(table, path, row_group_size=len(table))),
        ("Arrow record batch", lambda: save_batch(table, path)),
    ]:
        save()
        os.sync()
        run = with_helpers(bench, "export", path, f"--slice={row}", "-o", out, f"--memory={BUDGET}")
        require_same(np.load(out).tolist(), values[row].tolist(), what)
        bench.memory(f"One row of a 2 GiB {what}, with the helper", run, under=BUDGET + 100 * MIB)


def long_column(bench: Bench) -> None:
    values = np.random.default_rng(3).random(GROUP_BYTES // 20, "float32")
    path, out, row = bench.scratch / "long.parquet", bench.scratch / "row.npy", len(values) * 9 // 10
    pq.write_table(pa.table({"a": values}), path, row_group_size=len(values))

    def our_row() -> Run:
        return replace(bench.cli("export", path, f"--slice={row}", "-o", out), answer=float(np.load(out)))

    def our_mean() -> Run:
        run = bench.cli("stats", path, "a", "--json")
        return replace(run, answer=run.answer["arrays"][0]["mean"])

    def their_mean() -> float:
        column = pq.read_table(path)["a"]
        return (pc.min_max(column), pc.stddev(column), pc.mean(column))[-1].as_py()

    what = f"of {len(values) // 10**6} million in one row group, to pyarrow"
    bench.race(f"One value {what}", our_row, lambda: timed(lambda: pq.read_table(path)["a"][row].as_py()))
    bench.race(f"Statistics {what}", our_mean, lambda: timed(their_mean), tolerance=1e-6)


def run(bench: Bench) -> None:
    thumbnails(bench)
    giant_group(bench)
    long_column(bench)
