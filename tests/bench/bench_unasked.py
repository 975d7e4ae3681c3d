"""How many bytes the window reads after it has opened a source, when nobody touches it."""

import os
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from bench_urls import serving
from harness import GIB, MIB, Bench, require_same


def bytes_read_by(pid: int) -> int:
    return int(re.findall(r"rchar:\s*(\d+)", Path(f"/proc/{pid}/io").read_text())[0])


def left_alone(bench: Bench, source: object, count: Callable[[int], int]) -> int:
    """What `count` gives for the window's process, once that has stood still for three seconds."""
    environment = os.environ | {
        "QT_QPA_PLATFORM": "offscreen",
        "XDG_CONFIG_HOME": str(bench.scratch / "settings"),
        "XDG_RUNTIME_DIR": str(bench.scratch),
    }
    command = [bench.program("tensorglass"), str(source)]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as window:
        try:
            began = moved = time.monotonic()
            seen = 0
            while time.monotonic() - moved < 3 and time.monotonic() - began < 120:
                time.sleep(0.1)
                require_same(window.poll(), None, "the window's exit status")
                # Its timers cause a few small reads.
                if (now := count(window.pid)) > seen + MIB:
                    seen, moved = now, time.monotonic()
            return count(window.pid)
        finally:
            window.kill()


def zeros(path: Path, shape: tuple[int, ...]) -> Path:
    """A file of holes, which takes no room."""
    np.lib.format.open_memmap(path, "w+", "float32", shape)
    return path


def run(bench: Bench) -> None:
    values = np.random.default_rng(1).standard_normal((16384, 16384), "float32")
    for name, save in (("plane.npy", np.save), ("plane.npz", np.savez)):
        path = bench.scratch / name
        save(path, values)
        passes = left_alone(bench, path, bytes_read_by) / path.stat().st_size
        what = f"Read unasked of a local 1 GiB {path.suffix}, in times its size"
        bench.report(what, f"{passes:.2f}", "1 to 1.15, with the preview", 1 <= passes <= 1.15)
        path.unlink()

    vast = zeros(bench.scratch / "vast.npy", (350_000, 350_000))
    read = left_alone(bench, vast, bytes_read_by)
    bench.report(
        "Read unasked of a local 456 GiB array", f"{read / MIB:.0f} MiB", "at most 8 GiB", read <= 8 * GIB
    )

    for path in (zeros(bench.scratch / "large.npy", (16384, 32768)), vast):
        with serving(bench.scratch, 0) as (url, sent):
            read = left_alone(bench, f"{url}/{path.name}", lambda _, sent=sent: sum(sent))
        what = f"Fetched unasked of a remote {path.stat().st_size / GIB:.0f} GiB array"
        bench.report(
            what, f"{read / MIB:.1f} MiB in {len(sent)} requests", "at most 32 MiB", 0 < read <= 32 * MIB
        )
