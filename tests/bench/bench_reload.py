"""What the real window reads while a job writes logs and checkpoints into the folder that it shows."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness import MIB, Bench

CHECKPOINTS = 8
SIZE = 64 * MIB


def bytes_read(window: subprocess.Popen) -> int:
    return int(Path(f"/proc/{window.pid}/io").read_text().split()[1])


def read_for(window: subprocess.Popen, change: Callable[[], None], at_least: int = 0) -> int:
    """Counts until the window has read nothing for longer than it may put off a reload."""
    before = last = bytes_read(window)
    change()
    began = moved = time.monotonic()
    while last - before < at_least or time.monotonic() - moved < 4:
        if window.poll() is not None or time.monotonic() - began > 120:
            raise SystemExit("the window did not follow the folder")
        time.sleep(0.1)
        # Its event loop reads a few bytes whenever a worker wakes it.
        if (now := bytes_read(window)) > last + 4096:
            moved = time.monotonic()
        last = now
    return last - before


def run(bench: Bench) -> None:
    folder = bench.scratch / "run"
    folder.mkdir()
    weights = np.random.default_rng(5).random((4, 2048, SIZE // (16 * 2048)), "float32")

    def save(step: int) -> None:
        np.savez(
            bench.scratch / "draft.npz", **{f"layer{i}": values + step for i, values in enumerate(weights)}
        )
        (bench.scratch / "draft.npz").rename(folder / f"step{step}.npz")

    def log(name: str, lines: int = 40) -> None:
        for step in range(lines):
            with (folder / name).open("a") as file:
                print(f'{{"step": {step}, "loss": 0.5}}', file=file)
            time.sleep(0.1)

    for step in range(CHECKPOINTS):
        save(step)
    for name in ("train.log", "metrics.jsonl"):
        log(name, 1)
    homes = {f"XDG_{kind}": str(bench.scratch) for kind in ("CONFIG_HOME", "DATA_HOME", "RUNTIME_DIR")}
    environment = os.environ | homes | {"QT_QPA_PLATFORM": "offscreen"}
    command = [bench.program("tensorglass"), folder]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as window:
        try:
            read_for(window, lambda: None, at_least=CHECKPOINTS * SIZE)
            whole = f"beside {CHECKPOINTS * SIZE // MIB} MiB of checkpoints"
            for name in ("train.log", "metrics.jsonl"):
                read = read_for(window, lambda name=name: log(name))
                what = f"Read for 40 lines in {name}, {whole}"
                bench.report(what, f"{read / 1024:.0f} KiB", "under 1 MiB", read < MIB)
            passes = read_for(window, lambda: save(CHECKPOINTS), at_least=SIZE) / SIZE
            what = f"Read for a new checkpoint, {whole}"
            bench.report(what, f"{passes:.2f} times its size", "under 1.1 times", passes < 1.1)
        finally:
            window.kill()
