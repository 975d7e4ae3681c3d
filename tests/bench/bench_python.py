"""The Python package, beside matplotlib, h5py and tensorstore. A picture is timed by watching the screen."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from unittest import mock

import h5py
import numpy as np
import psutil
import zarr
from bench_chunks import LEVEL, ROWS, checksummed, h5py_read
from bench_window import has_picture, watched_screen
from harness import GIB, MIB, Bench, Run, require_same, timed

# Cheap to make, so that the cold runs time little else.
PLANE = "np.add.outer(np.arange(4096, dtype='f4'), np.arange(4096, dtype='f4'))"


def seconds_of(script, rounds=9):
    return min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(rounds))


def importing(bench):
    def seconds(statement):
        timer = "time.perf_counter()"
        return seconds_of(f"import numpy, time; began = {timer}; {statement}; print({timer} - began)")

    alone = seconds("import tensorglass")
    bench.report("import tensorglass, after NumPy", f"{1000 * alone:.1f} ms", "under 20 ms", alone < 0.02)
    whole = seconds("from tensorglass import show, open")
    bench.report("The same with show and open, which load on first use", f"{1000 * whole:.1f} ms")


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        require_same(time.monotonic() < deadline, True, "the picture")
        time.sleep(0.002)


def windows_on(display):
    ours = [each for each in psutil.process_iter(["name", "environ"]) if each.info["name"] == "tensorglass"]
    own = os.environ["XDG_RUNTIME_DIR"], display
    return [
        each
        for each in ours
        if tuple(map((each.info["environ"] or {}).get, ["XDG_RUNTIME_DIR", "DISPLAY"])) == own
    ]


@contextmanager
def desktop(bench):
    with watched_screen(bench.scratch) as (display, pixels):
        folders = dict.fromkeys(["XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"], str(bench.scratch))
        with mock.patch.dict(os.environ, DISPLAY=display, **folders):
            try:
                yield display, pixels
            finally:
                for window in windows_on(display):
                    window.kill()


def cold(bench):
    """matplotlib only draws into memory."""
    ours, peers = [], []
    peer = f"import numpy as np, matplotlib.pyplot as plt; plt.imshow({PLANE}); plt.gcf().canvas.draw(); print(flush=True)"
    for _ in range(5):
        with desktop(bench) as (_, pixels):
            began = time.perf_counter()
            script = f"import numpy as np, tensorglass as tg; tg.show({PLANE})"
            with subprocess.Popen([sys.executable, "-c", script]):
                until(lambda pixels=pixels: has_picture(pixels))
                ours.append(Run(None, time.perf_counter() - began, 0))
        began = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, "-c", peer], stdout=subprocess.PIPE, env=os.environ | {"MPLBACKEND": "agg"}
        ) as process:
            process.stdout.readline()
            peers.append(Run(None, time.perf_counter() - began, 0))
    bench.ratio(
        "A cold interpreter to pixels of 4096 x 4096 float32, to imshow and draw", ours, peers, goal=3
    )


def warm(bench, tg, pixels):
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    def ours(plane):
        before = pixels.copy()
        tg.show(plane, "plane")
        until(lambda: (pixels != before).any(axis=2).sum() > 400)

    def peer(plane):
        figure = Figure()
        figure.add_subplot().imshow(plane)
        FigureCanvasAgg(figure).draw()

    ramp = np.add.outer(np.arange(4096, dtype="f4"), np.arange(4096, dtype="f4"))
    tg.show(ramp, "plane")
    until(lambda: has_picture(pixels))
    pairs = []
    for turn in range(7):
        plane = ramp if turn % 2 else -ramp
        time.sleep(0.5)
        shown = timed(lambda plane=plane: ours(plane))
        time.sleep(0.5)
        pairs.append((shown, timed(lambda plane=plane: peer(plane))))
    bench.ratio("show to pixels with the window open, to imshow and draw", *zip(*pairs, strict=True), goal=5)


def memory(bench, tg, display):
    def used():
        """Shared pages count once, whoever maps them."""
        private = sum(
            each.memory_info().rss - each.memory_info().shared for each in (window, psutil.Process())
        )
        return private + psutil.virtual_memory().shared

    (window,) = windows_on(display)
    values = np.ones((16384, 16384), "f4")
    before = used()
    view = tg.show(values[::-1], "large")
    view.screenshot(bench.scratch / "large.png")
    copies = (used() - before) / GIB
    bench.report("Copies of a 1 GiB array with a negative stride", f"{copies:.2f}", "one", copies < 1.15)
    view.close()

    frame, marks = np.random.default_rng(0).random((1024, 1024), "f4"), []
    for rounds in (200, 1000):
        for step in range(rounds):
            view = tg.show(frame + step, "frame")
            view.selection()  # So that the window takes every frame.
        time.sleep(1)
        marks.append(used())
    growth = (marks[1] - marks[0]) / MIB
    bench.report("Growth over 1,000 replacements of 4 MiB", f"{growth:.1f} MiB", "none", growth < 16)


def reading(bench, tg):
    import tensorstore

    values = np.random.default_rng(3).standard_normal((16384, 4096), "float32")
    hdf5, store = bench.scratch / "a.h5", bench.scratch / "a.zarr"
    with h5py.File(hdf5, "w") as file:
        file.create_dataset("values", data=values, chunks=(ROWS, 4096), compression=LEVEL)
    zarr.create_array(store, data=values, chunks=(ROWS, 4096), compressors=zarr.codecs.GzipCodec(level=LEVEL))
    spec = {"driver": "zarr3", "kvstore": {"driver": "file", "path": str(store)}}

    def ours(path):
        return checksummed(lambda: next(iter(tg.open(path).values()))[...])

    what = "open and read 256 MiB in gzipped chunks"
    bench.race(f"{what}, to h5py", lambda: ours(hdf5), lambda: h5py_read(hdf5, np.s_[:]), goal=2)
    bench.race(
        f"{what}, to tensorstore",
        lambda: ours(store),
        lambda: checksummed(lambda: tensorstore.open(spec).result().read().result()),
        goal=1,
    )
    np.save(bench.scratch / "a.npy", values)
    for what, path in (("an .npy", bench.scratch / "a.npy"), ("cached gzipped chunks", hdf5)):
        (lazy,) = tg.open(path).values()
        runs = [timed(lambda row=row, lazy=lazy: lazy[row % 500, 10:110]) for row in range(2000)]
        require_same(runs[-1].answer.tolist(), values[499, 10:110].tolist(), "a small read")
        seconds = statistics.median(run.seconds for run in runs)
        bench.report(f"100 values of {what}", f"{1000 * seconds:.3f} ms", "under 0.3 ms", seconds < 3e-4)


def run(bench: Bench) -> None:
    package = str(bench.build / "python")
    sys.path.append(package)
    import tensorglass as tg

    paths = os.pathsep.join([package, *filter(None, [os.environ.get("PYTHONPATH")])])
    with mock.patch.dict(os.environ, PYTHONPATH=paths):
        importing(bench)
        cold(bench)
    with desktop(bench) as (display, pixels):
        warm(bench, tg, pixels)
        memory(bench, tg, display)
    reading(bench, tg)
