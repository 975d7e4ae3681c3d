"""The real window beside Debian's silx, on one virtual screen, with a watchdog on our GUI thread."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
from harness import Bench, Run, require_same, timed, typical


def range_of(values: np.ndarray) -> list[float]:
    """The window centres signed values on zero."""
    largest = float(np.abs(values).max())
    return [-largest, largest]


@contextmanager
def watched_screen(folder: Path) -> Iterator[tuple[str, np.ndarray]]:
    """An empty X display, and its live pixels."""
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-fbdir", folder, "-screen", "0", "1600x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            display = ":" + server.stdout.readline().strip()
            dump = np.memmap(folder / "Xvfb_screen0", "uint8", "r")
            yield display, dump[-1000 * 1600 * 4 :].reshape(1000, 1600, 4)[::20, ::20, :3]
        finally:
            server.terminate()


def has_window(pixels: np.ndarray) -> bool:
    return pixels.any(axis=2).sum() > 100


def has_picture(pixels: np.ndarray) -> bool:
    """The window itself is grey, but for a row or two."""
    return (np.ptp(pixels, axis=2) > 40).sum() > 400


def until_seen(bench: Bench, command: list, is_seen: Callable[[np.ndarray], bool]) -> Run:
    with watched_screen(bench.scratch) as (display, pixels):
        environment = os.environ | {"DISPLAY": display, "XDG_CONFIG_HOME": str(bench.scratch / "settings")}
        began = time.perf_counter()
        with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as program:
            try:
                while not is_seen(pixels):
                    require_same([program.poll(), time.perf_counter() - began < 60], [None, True], "a launch")
                    time.sleep(0.004)
                seconds = time.perf_counter() - began
                kib = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{program.pid}/status").read_text())[0]
            finally:
                program.kill()
    return Run(None, seconds, 0, int(kib) * 1024)


def launch(bench: Bench, path: Path, values: np.ndarray) -> None:
    """Both programs are watched from outside. silx's time ends before it has drawn any picture."""
    ours, saves, peers = [], [], []
    os.sync()
    for _ in range(5):
        ours.append(until_seen(bench, [bench.program("tensorglass"), path], has_picture))
        saves.append(
            bench.command(bench.program("tensorglass"), path, "--screenshot", bench.scratch / "shot.png")
        )
        peers.append(until_seen(bench, ["/usr/bin/silx", "view", "--fresh", path], has_window))
    bench.ratio("Launch to the first picture of a 2 GiB .npy, to silx view's window", ours, peers, goal=10)
    saved = bench.ratio(
        "The same, on to the refined picture, a screenshot and the exit", saves, peers, goal=15
    )
    bench.memory(
        "The memory of that, against a tenth of silx's", saved, under=typical(peers).peak_bytes // 10
    )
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
    centred = [[run.answer[0], range_of(np.array(run.answer[1]))] for run in peers]
    require_same([run.answer for run in wholes], centred, "the planes' ranges")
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
