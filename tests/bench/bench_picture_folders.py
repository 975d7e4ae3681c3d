"""A folder of 200,000 pictures, beside the listing that torchvision's ImageFolder makes of it."""

import io
import os
import re
import subprocess
import time
from pathlib import Path

import numpy as np
from bench_window import has_picture, watched_screen
from harness import MIB, Bench, Run, require_same, timed, typical
from PIL import Image

COUNT = 200_000


def make_folder(root: Path, classes: int) -> Path:
    """Most files are hard links, which spares the disk and costs a listing the same."""
    rng = np.random.default_rng(0)
    paths = []
    for number in range(COUNT):
        folder = root / (f"class{number % classes:03}" if classes else "")
        if number < max(classes, 1):
            folder.mkdir(parents=True)
        paths.append(folder / f"picture_{number:07}.jpg")
        if number < 1000:
            out = io.BytesIO()
            colours = rng.permuted(np.tile(np.uint8([255, 0, 128]), (2, 2, 1)), axis=2)
            Image.fromarray(colours).resize((160, 120), Image.Resampling.NEAREST).save(out, "JPEG")
            paths[-1].write_bytes(out.getvalue())
        else:
            os.link(paths[number % 1000], paths[-1])
    return root


def image_folder_count(root: Path) -> int:
    """The steps of ImageFolder's listing, without the seconds that importing torchvision takes."""
    extensions = (".jpg", ".jpeg", ".png", ".ppm", ".bmp", ".pgm", ".tif", ".tiff", ".webp")
    walk = sorted(os.walk(root, followlinks=True))
    paths = [os.path.join(folder, name) for folder, _, names in walk for name in sorted(names)]
    return sum(path.lower().endswith(extensions) for path in paths)


def cpu_ticks(process: int) -> int:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])


def watch_window(bench: Bench, root: Path) -> tuple[Run, Run]:
    """Up to the first thumbnails, and on until the window has been at rest for two seconds."""
    with watched_screen(bench.scratch) as (display, pixels):
        environment = os.environ | {
            "DISPLAY": display,
            "QT_QPA_PLATFORM": "xcb",
            "XDG_CONFIG_HOME": str(bench.scratch / "settings"),
        }
        began = time.perf_counter()
        with subprocess.Popen([bench.program("tensorglass"), root], env=environment) as program:

            def so_far() -> Run:
                require_same([program.poll(), time.perf_counter() - began < 120], [None, True], "a launch")
                kib = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{program.pid}/status").read_text())[0]
                cpu = cpu_ticks(program.pid) / os.sysconf("SC_CLK_TCK")
                return Run(None, time.perf_counter() - began, cpu, int(kib) * 1024)

            try:
                while not has_picture(pixels):
                    so_far()
                    time.sleep(0.004)
                first = last = so_far()
                while True:
                    time.sleep(2)
                    if (now := so_far()).cpu_seconds - last.cpu_seconds < 0.05:
                        return first, now
                    last = now
            finally:
                program.kill()


def run(bench: Bench) -> None:
    for what, classes in (("in 200 classes", 200), ("in one folder", 0)):
        root = make_folder(bench.scratch / str(classes), classes)

        def listing(root: Path = root) -> Run:
            listed = bench.cli("ls", root, "--json")
            return Run(listed.answer["arrays"][0]["shape"][0], listed.seconds, listed.cpu_seconds)

        def peer(root: Path = root) -> Run:
            return timed(lambda: image_folder_count(root))

        whole = bench.race(f"List 200,000 pictures {what}, to ImageFolder's way", listing, peer, rounds=3)
        firsts, rests = zip(*(watch_window(bench, root) for _ in range(3)), strict=True)
        bench.ratio("Launch to their first thumbnails, to the whole listing", list(firsts), [whole], goal=1)
        bench.memory("The window, once it has listed them", typical(list(rests)), under=300 * MIB)
