"""Finds the programs that a test has started, and reads their pictures."""

import contextlib
import subprocess
import sys
import time

import numpy as np
import psutil
from PIL import Image
from tensorglass._programs_path import program

WINDOW, CLI = program("tensorglass"), program("tensorglass-cli")


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return outcome


def run_python(script, *arguments):
    result = subprocess.run(
        [sys.executable, "-W", "error", "-c", script, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return result.stdout


class Desktop:
    def __init__(self, folder):
        self.folder = folder
        self.runtime = folder / "XDG_RUNTIME_DIR"

    def processes(self, name):
        """Only those that have inherited this test's own folder."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.name() == name and process.environ().get("XDG_RUNTIME_DIR") == str(self.runtime):
                    found.append(process)
        return found

    def windows(self):
        return self.processes("tensorglass")

    def window(self):
        """Once any launcher that has only passed something on has gone."""
        return eventually(lambda: len(windows := self.windows()) == 1 and windows[0])

    def frames_in(self, window):
        return sum("memfd:tensorglass " in each.path + " " for each in window.memory_maps(grouped=False))

    def picture(self, view):
        """The middle of the window, without the panels, whose figures come in their own time."""
        view.screenshot(self.folder / "picture.png")
        pixels = np.asarray(Image.open(self.folder / "picture.png").convert("RGB"))
        height, width, _ = pixels.shape
        return pixels[height // 5 : height * 7 // 10, width * 2 // 5 : width * 7 // 10]
