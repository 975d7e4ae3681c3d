"""Reading over ssh beside scp, from a real sshd on loopback with and without delay."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
from harness import Bench, Run

SERVER = Path(__file__).parents[1] / "support/ssh_server.py"


@contextmanager
def serving(home: Path, delay: float) -> Iterator[Path]:
    """Gives the ssh that reaches the server, which is also first on the PATH."""
    with tempfile.TemporaryDirectory() as settings:
        command = [sys.executable, str(SERVER), settings, "--home", str(home), "--delay", str(delay)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
            if not (server.stdout and server.stdout.readline()):
                raise SystemExit("sshd did not start")
            with mock.patch.dict(os.environ, PATH=f"{settings}/bin:{os.environ['PATH']}"):
                yield Path(settings, "bin/ssh")


def whole_array(bench: Bench, ssh: Path, delay: float) -> None:
    copy = bench.scratch / "copy.npy"

    def ours() -> Run:
        run = bench.cli("stats", "ssh://box/~/whole.npy", "--json")
        return replace(run, answer=run.answer["arrays"][0]["mean"])

    def peer() -> Run:
        run = bench.command("scp", "-q", "-S", ssh, "box:whole.npy", copy)
        return replace(run, answer=float(np.load(copy).mean(dtype=float)))

    what = f"Statistics of a 128 MiB array over ssh, to scp alone, {delay * 1000:.0f} ms delay"
    bench.race(what, ours, peer, goal=0.8, tolerance=1e-6, rounds=3)


def folder(bench: Bench, ssh: Path, delay: float) -> None:
    def ours() -> Run:
        run = bench.cli("ls", "ssh://box/~/run", "--json")
        return replace(run, answer=len(run.answer["arrays"]))

    def peer() -> Run:
        run = bench.command("scp", "-qr", "-S", ssh, "box:run", bench.scratch / "copy")
        return replace(run, answer=len(list((bench.scratch / "copy").rglob("*.npy"))))

    what = f"Listing 100 small files in 20 folders over ssh, to scp -r, {delay * 1000:.0f} ms delay"
    bench.race(what, ours, peer, rounds=1)


def run(bench: Bench) -> None:
    np.save(bench.scratch / "whole.npy", np.random.default_rng(1).random(1 << 25, np.float32))
    for number in range(100):
        path = bench.scratch / f"run/{number // 5}/{number}.npy"
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, np.arange(number))
    # A file that was written a moment ago is read only once that second has passed.
    for path in bench.scratch.rglob("*"):
        os.utime(path, (1e9, 1e9))
    for delay in (0, 0.05):
        with serving(bench.scratch, delay) as ssh:
            whole_array(bench, ssh, delay)
            if delay:
                folder(bench, ssh, delay)
