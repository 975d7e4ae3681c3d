"""One window opens, shows, reloads and closes many kinds of source, round after round, and must not grow.

TENSORGLASS_SOAK_SECONDS sets how long, which is two minutes unless it is given.
"""

import functools
import http.server
import os
import shutil
import socket
import statistics
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np
import psutil
from bench_window import watched_screen
from harness import MIB, Bench, require_same
from PIL import Image

FIXTURES = Path(__file__).parents[1] / "fixtures"
# The first rounds load libraries and fonts, start threads and make each view's widgets.
WARMING_ROUNDS = 3
SMALL_FILES = [
    "csv/pandas.csv",
    "gguf/quantised.gguf",
    "hdf5/layouts.h5",
    "netcdf/classic.nc",
    "nifti/qform.nii",
    "parquet/datasets.parquet",
    "scipy/csr.npz",
    "table_shards/hub",
    "twml/tensors.bin",
    "zarr/sharded",
]


def write_sources(folder, random):
    """Each source, with the flags of the views that it is shown in."""
    np.save(folder / "volume.npy", random.standard_normal((48, 400, 400), "f4"))
    np.savez_compressed(folder / "packed.npz", ramp=np.arange(2e6, dtype="f4").reshape(1000, -1))
    np.savez(folder / "model.npz", **{f"layer{n}/w": random.random((64, 96), "f4") for n in range(200)})
    np.savetxt(
        folder / "table.csv", random.random((20_000, 6)), delimiter=",", header="a,b,c,d,e,f", comments=""
    )
    np.savez(folder / "eval.npz", logits=random.random((300, 3), "f4"), emb=random.random((300, 8), "f4"))
    for number in range(300):
        (folder / f"photos/{number % 3}").mkdir(parents=True, exist_ok=True)
        pixels = random.integers(0, 255, (40 + number % 90, 120, 3), "u1")
        Image.fromarray(pixels).save(folder / f"photos/{number % 3}/{number}.jpg")
    (folder / "run").mkdir()
    for step in range(12):
        np.savez(folder / f"run/step_{step}.npz", w=random.random((200, 300), "f4"), b=random.random(300))
    views = ["heatmap", "image", "montage", "line", "lines", "table", "planes"]
    samples = ["gallery", "samples", "map", "confusion"]
    return {
        folder / "volume.npy": [
            {"view": view, "slice": "0, :40" if view == "lines" else ":"} for view in views
        ],
        folder / "packed.npz": [{}],
        folder / "model.npz": [{"array": "layer7/w"}, {"array": "layer8/w", "against": "layer9/w"}],
        folder / "table.csv": [{"array": "table", "view": "samples", "sort": "c", "where": "a > 0.5"}],
        folder / "photos": [{"view": view, "with": folder / "eval.npz"} for view in samples],
        folder / "run": [{"stack": True, "array": "w"}],
        **{FIXTURES / name: [{}] for name in SMALL_FILES},
    }


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    handler = functools.partial(QuietHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


class Window:
    def __init__(self, process, meter):
        self.process, self.meter = psutil.Process(process.pid), meter

    def figures(self):
        """Once it has come to rest."""
        time.sleep(1.5)
        while self.process.cpu_percent(0.5) > 2:
            pass
        self.meter.sendall(b"?")
        return {
            "RSS, MiB": self.process.memory_info().rss / MIB,
            "Heap in use, MiB": int.from_bytes(self.meter.recv(8), "little") / MIB,
            "Descriptors": self.process.num_fds(),
            "Threads": self.process.num_threads(),
            "Child processes": len(self.process.children(recursive=True)),
        }


@contextmanager
def metered_window(bench):
    runtime = bench.scratch / "desktop"
    runtime.mkdir(0o700)
    folders = dict.fromkeys(["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"], str(runtime))
    ours, theirs = socket.socketpair()
    meter = {
        "LD_PRELOAD": str(bench.program("bench-heap.so")),
        "TENSORGLASS_HEAP_METER": str(theirs.fileno()),
    }
    with (
        ours,
        theirs,
        watched_screen(bench.scratch) as (display, _),
        mock.patch.dict(os.environ, DISPLAY=display, QT_QPA_PLATFORM="xcb", **folders),
        subprocess.Popen(
            [bench.program("tensorglass")], env=os.environ | meter, pass_fds=[theirs.fileno()]
        ) as process,
    ):
        try:
            while not any(path.is_socket() for path in runtime.rglob("*")):
                require_same(process.poll(), None, "the window's start")
                time.sleep(0.01)
            yield Window(process, ours)
        finally:
            process.kill()


def one_round(tg, sources, folder, random):
    """Gives how many times something was opened, reloaded or shown. No name comes twice."""
    shot = folder.parent / "shot.png"
    folder.mkdir()
    count = 0

    def look(what, name=None, **flags):
        nonlocal count
        count += 1
        view = tg.show(what, name, **flags)
        view.screenshot(shot)
        return view

    views = []
    for source, flag_sets in sources.items():
        path = source
        if isinstance(source, Path):
            path = folder / source.name
            if source.is_dir():
                shutil.copytree(source, path, copy_function=shutil.copyfile)
            else:
                shutil.copyfile(source, path)
        views += [look(path, **flags) for flags in flag_sets][-1:]
    for _ in range(3):
        np.save(folder / "next.npy", random.random((500, 600), "f4"))
        (folder / "next.npy").rename(folder / "live.npy")
        live = look(folder / "live.npy")
        frame = look(random.random((700, 700), "f4"), f"frame of {folder.name}")
    images = random.integers(0, 255, (500, 28, 28), "u1")
    views += [live, frame, look({"images": images, "labels": images[:, 0, 0] % 10})]
    for view in views:
        view.close()
    shutil.rmtree(folder)
    return count


def run(bench: Bench) -> None:
    sys.path.append(str(bench.build / "python"))
    import tensorglass as tg

    seconds = float(os.environ.get("TENSORGLASS_SOAK_SECONDS", "120"))
    random = np.random.default_rng(0)
    sources = write_sources(bench.scratch, random)
    with served(bench.scratch) as url, metered_window(bench) as window:
        sources[f"{url}/model.npz"] = [{}]
        tg.show(np.eye(3), "keeps the window open")
        for number in range(WARMING_ROUNDS):
            one_round(tg, sources, bench.scratch / f"warming {number}", random)
        marks, opens, deadline = [window.figures()], 0, time.monotonic() + seconds
        while len(marks) < 6 or time.monotonic() < deadline:
            opens += one_round(tg, sources, bench.scratch / f"round {len(marks)}", random)
            marks.append(window.figures())
            print(opens, *(f"{value:.4g}" for value in marks[-1].values()), file=sys.stderr)

    # Qt's pools start threads as jobs overlap, each with a descriptor, and end them after half a minute.
    for what, room in zip(marks[0], (10, 2, 8, 8, 0), strict=True):
        first, last = (statistics.median(mark[what] for mark in part) for part in (marks[:3], marks[-3:]))
        bench.report(
            f"{what}, before and after {opens:,} opens, reloads and shows",
            f"{first:.4g} and {last:.4g}",
            f"at most {room} more" if room else "no more",
            last <= first + room,
        )
