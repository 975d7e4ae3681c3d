"""The real window beside Debian's silx, on one virtual screen, with a watchdog on our GUI thread."""

import re
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
from harness import Bench, Run, require_same, timed, typical


def range_of(plane: np.ndarray) -> list[float]:
    return [float(plane.min()), float(plane.max())]


def silx_view(path: Path) -> Run:
    """Until its window is on the screen, which is before it has drawn a picture."""
    began = time.perf_counter()
    with subprocess.Popen(["/usr/bin/silx", "view", "--fresh", path], stderr=subprocess.DEVNULL) as silx:
        try:
            wanted = ["xdotool", "search", "--onlyvisible", "--pid", str(silx.pid)]
            while subprocess.run(wanted, capture_output=True, check=False).returncode != 0:
                require_same(silx.poll(), None, "silx view's exit status")
                time.sleep(0.02)
            seconds = time.perf_counter() - began
            kib = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{silx.pid}/status").read_text())[0]
        finally:
            silx.kill()
    return Run(None, seconds, 0, int(kib) * 1024)


def launch(bench: Bench, path: Path, values: np.ndarray) -> None:
    """Our time runs on until the refined picture has been saved as a PNG and the program has ended."""
    peers = []

    def ours() -> Run:
        run = bench.command(bench.program("tensorglass"), path, "--screenshot", bench.scratch / "shot.png")
        return replace(run, answer=None)

    def peer() -> Run:
        peers.append(silx_view(path))
        return peers[-1]

    run = bench.race(
        "Launch to the first picture of a 2 GiB .npy, to silx view's window", ours, peer, goal=10
    )
    bench.memory("The same, in a tenth of silx's memory", run, under=typical(peers).peak_bytes // 10)
    opened = bench.window("open", path)
    require_same(opened[0].answer, range_of(values[0]), "the first picture")
    bench.pause("opening it", opened)


def planes(bench: Bench) -> None:
    path = bench.scratch / "planes.npy"
    values = np.random.default_rng(1).standard_normal((32, 4096, 4096), "float32")
    np.save(path, values)
    launch(bench, path, values)

    np.save(path, values[:9])
    firsts, wholes, peers = [], [], []
    for _ in range(2):
        steps = bench.window("planes", path)[1:]
        firsts += steps[::2]
        for first, rest in zip(steps[::2], steps[1::2], strict=True):
            wholes.append(replace(rest, seconds=first.seconds + rest.seconds))
        peers += bench.debian_peer("planes", path, *(run.answer[0] for run in steps[1::2]))[1:]
    require_same([run.answer for run in wholes], [run.answer for run in peers], "the planes' ranges")
    bench.ratio("A new 4096 x 4096 plane on screen, to silx", firsts, peers, goal=20)
    bench.ratio("The same, refined from every value", wholes, peers)
    bench.pause("showing new planes", firsts + wholes)


def expanding(bench: Bench) -> None:
    path = bench.scratch / "many.h5"
    with h5py.File(path, "w") as file:
        file["first"] = np.eye(8)
        for number in range(50_000):
            file[f"runs/run{number}"] = np.arange(4)
    runs = []

    def ours() -> Run:
        runs.append(bench.window("expand", path)[-1])
        return runs[-1]

    what = "Expand a group of 50,000 HDF5 datasets, to silx"
    bench.race(what, ours, lambda: bench.debian_peer("expand", path)[0], goal=100, rounds=2)
    bench.pause("expanding it", runs)


def playing(bench: Bench) -> None:
    """The planes take more than the cache holds, and each is a chunk."""
    path, count = bench.scratch / "film.h5", 241
    rng = np.random.default_rng(2)
    with h5py.File(path, "w") as file:
        film = file.create_dataset(
            "film", (count, 1024, 1024), "float32", chunks=(1, 1024, 1024), compression=1
        )
        for frame in range(count):
            film[frame] = rng.standard_normal((1024, 1024), "float32")
        expected = [[count // 2, range_of(film[frame])] for frame in (count // 2, -1)]
        peer = timed(lambda: [film[frame][0, 0] for frame in range(30)])
    limit = count / bench.probe("read", path, ":, 0, 0").seconds
    goal = min(60, limit)
    runs = bench.window("play", path)[1:]
    require_same([run.answer for run in runs], expected, "the last frames")
    for what, run in zip(("Scrub", "Play"), runs, strict=True):
        rate = count // 2 / run.seconds
        result = (
            f"{rate:.0f} frames/s (inflating alone {limit:.0f}; h5py's reading alone {30 / peer.seconds:.0f})"
        )
        bench.report(
            f"{what} through gzipped 1024 x 1024 planes of float32",
            result,
            f"at least {goal:.0f}",
            rate >= goal,
        )
    bench.pause("scrubbing and playing", runs)


def run(bench: Bench) -> None:
    for part in (planes, expanding, playing):
        part(bench)
