"""What every command pays before its work: `ls` of a tiny file, from start to exit."""

import statistics
import subprocess
import time
from pathlib import Path

import numpy as np
from harness import Bench, require_same

GOAL_MS = 26 / 3


def listing_ms(bench: Bench, path: Path) -> float:
    # Not through `Bench.cli`, whose /usr/bin/time would add a start of its own.
    began = time.perf_counter()
    subprocess.run([bench.program("tensorglass-cli"), "ls", path], stdout=subprocess.DEVNULL, check=True)
    return 1000 * (time.perf_counter() - began)


def run(bench: Bench) -> None:
    values = np.arange(6, dtype="float32").reshape(2, 3)
    np.save(bench.scratch / "tiny.npy", values)
    np.savez(bench.scratch / "tiny.npz", data=values)
    for name, goal in (("tiny.npy", GOAL_MS), ("tiny.npz", None)):
        path = bench.scratch / name
        require_same("float32" in str(bench.cli("ls", path).answer), True, f"ls of {name}")
        median = statistics.median(listing_ms(bench, path) for _ in range(101))
        verdict = () if goal is None else (f"under {goal:.1f} ms", median < goal)
        bench.report(f"ls of {name}, from start to exit", f"{median:.1f} ms", *verdict)
