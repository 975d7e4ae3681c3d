"""Statistics of a CSV of 1 GiB beside pandas, and one row of it."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from harness import GIB, MIB, Bench, Run, require_same, timed


def write_table(path: Path, size: int) -> int:
    """Columns as a log of measurements has them. Gives the number of rows."""
    rng, rows = np.random.default_rng(0), 100_000
    columns = {
        "id": rng.integers(0, 10**9, rows),
        "label": rng.integers(0, 10, rows),
        "kind": rng.choice(["train", "validation", "test"], rows),
        "price": np.where(rng.random(rows) < 0.05, np.nan, rng.uniform(0, 1000, rows).round(2)),
    }
    frame = pd.DataFrame(columns | {f"x{number}": rng.normal(size=rows) for number in range(6)})
    header, _, body = frame.to_csv(index=False).encode().partition(b"\n")
    copies = max(1, size // len(body))
    with path.open("wb") as file:
        file.write(header + b"\n")
        for _ in range(copies):
            file.write(body)
    return rows * copies


def run(bench: Bench, size: int = GIB) -> None:
    path = bench.scratch / "table.csv"
    rows = write_table(path, size)

    def ours() -> Run:
        done = bench.cli("stats", path, "--json")
        figures = {
            array["name"]: [float(array[key]) for key in ("count", "min", "max", "mean")]
            for array in done.answer["arrays"]
            if array["mean"] is not None
        }
        return Run(figures, done.seconds, done.cpu_seconds, done.peak_bytes)

    def theirs() -> dict:
        figures = pd.read_csv(path).describe()
        return {name: figures[name][["count", "min", "max", "mean"]].tolist() for name in figures}

    what = "Statistics of a 1 GiB CSV"
    mine = bench.race(
        f"{what}, to pandas' read_csv and describe",
        ours,
        lambda: timed(theirs),
        goal=3,
        tolerance=1e-9,
        rounds=3,
    )
    bench.memory(what, mine, under=612 * MIB)
    last = bench.cli("show", path, "label", "--slice=-1")
    with path.open("rb") as file:
        file.seek(-1000, os.SEEK_END)
        require_same(int(last.answer), int(file.readlines()[-1].split(b",")[1]), "the last row")
    bench.memory(f"Open it, and show the last of {rows:,} rows", last, under=100 * MIB)
