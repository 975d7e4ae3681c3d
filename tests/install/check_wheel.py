"""Tries an installed wheel under X11, in a folder with copies of some fixtures: check_wheel.py STEP..."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import tensorglass as tg

BIN = Path(sys.executable).parent
PROGRAMS = Path(tg.__file__).parent / "_programs"


def cli(*arguments: str) -> str:
    return subprocess.check_output([BIN / "tensorglass-cli", *arguments], text=True)


def screenshot(source: str, **environment: str) -> bytes:
    command = [BIN / "tensorglass", source, "--screenshot", "shot.png"]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "Fontconfig" not in done.stderr, done.stderr
    return Path("shot.png").read_bytes()


def formats() -> None:
    values = np.arange(35, dtype="i2").reshape(5, 7)
    np.savez_compressed("a.npz", values=values)
    cli("export", "a.npz", "-o", "a.parquet")
    for source, name in (("a.npz", "values"), ("a.parquet", "values"), ("latest.h5", "gzip/tree")):
        np.testing.assert_array_equal(tg.open(source)[name][...], values)
        screenshot(source)
    assert np.ptp(tg.open("picture.jpg")["data"][...]) > 0
    screenshot("picture.jpg")


def text() -> None:
    """Without a font, each letter would be the same box."""
    shutil.copy("a.npz", "b.npz")
    assert screenshot("a.npz") == screenshot("a.npz") != screenshot("b.npz")


def isolation() -> None:
    """The window and its helpers take nothing from the folders that the environment names."""
    decoys = Path("decoys").resolve()
    (decoys / "platforms").mkdir(parents=True)
    # Python itself starts under these settings, and needs the system's.
    for library in PROGRAMS.glob("lib/*.so*"):
        if not library.name.startswith(("libz.", "libexpat.")):
            (decoys / library.name).write_bytes(bytes(1024))
    shutil.copy(PROGRAMS / "lib/plugins/platforms/libqxcb.so", decoys / "platforms")
    environment = {
        "LD_LIBRARY_PATH": str(decoys),
        "QT_PLUGIN_PATH": str(decoys),
        "QT_QPA_PLATFORM_PLUGIN_PATH": str(decoys / "platforms"),
        "LD_DEBUG": "files",
        "LD_DEBUG_OUTPUT": "loaded",
    }
    for source in ("a.npz", "a.parquet", "latest.h5", "picture.jpg"):
        screenshot(source, **environment)
    loaded = "".join(log.read_text() for log in Path().glob("loaded.*"))
    assert "libqxcb.so" in loaded and str(decoys) not in loaded


def selection() -> None:
    """Waits for someone to drag a rectangle."""
    import torch

    view = tg.show(torch.nn.Linear(96, 64, bias=False))
    deadline = time.monotonic() + 60
    while len(picked := view.selection()) == 0:
        assert time.monotonic() < deadline, "nothing was selected"
        time.sleep(0.5)
    print("selected", picked)
    assert 0 < np.zeros((64, 96))[picked].size < 64 * 96
    view.close()


if __name__ == "__main__":
    for step in sys.argv[1:]:
        {check.__name__: check for check in (formats, text, isolation, selection)}[step]()
        print(f"{step}: passed")
