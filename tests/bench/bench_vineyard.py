"""A plane and statistics from shared memory, and what a GlobalTensor moves over RPC."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import vineyard
from bench_arrays import FIGURES
from harness import MIB, Bench, require_same, timed
from vineyard.data.tensor import make_global_tensor

ROOT = Path(__file__).resolve().parents[2]


@contextmanager
def daemon(command, family, address):
    """Runs a server, from when it listens at `address` to the end of the block."""
    environment = os.environ | {"MY_HOST_NAME": "127.0.0.1"}
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while process.poll() is None:
            with socket.socket(family) as line:
                if line.connect_ex(address) == 0:
                    break
            time.sleep(0.05)
        else:
            raise SystemExit(f"{command} exited with {process.returncode}")
        yield
    finally:
        process.kill()
        process.wait()


def vineyardd(path, *options):
    return daemon([sys.executable, "-m", "vineyard", f"--socket={path}", *options], socket.AF_UNIX, str(path))


def shared_memory(bench: Bench) -> None:
    path = bench.scratch / "v.sock"
    location = f"vineyard://{path}"
    with vineyardd(path, "--meta=local", "--rpc=false", "--size=2560Mi"):
        client = vineyard.connect(str(path))
        values = np.random.default_rng(1).standard_normal((512, 1024, 1024), "float32")
        values += 3
        values[:, 7, 7] = np.nan
        client.put(values, persist=True, name="large")
        client.put(values[298:303], persist=True, name="small")
        expected = [float(np.nanmin(values[300])), float(np.nanmax(values[300]))]
        del values

        def plane(name, index):
            run = bench.probe("plane", location, name, index)
            require_same(run.answer["range"], expected, f"plane of {name}")
            return replace(run, answer=run.answer["range"], peak_bytes=run.answer["added_bytes"])

        # The work is the same, so the goal allows a tenth for noise.
        run = bench.race(
            "Show a plane of 2 GiB over IPC, to one of 20 MiB",
            partial(plane, "large", 300),
            partial(plane, "small", 2),
            goal=0.9,
            rounds=41,
        )
        bench.memory("Memory that it adds, shared pages included", run, under=50 * MIB)

        def ours():
            run = bench.cli("stats", location, "large", "--json")
            return replace(run, answer={name: run.answer["arrays"][0][name] for name in FIGURES})

        def python_client():
            stored = client.get(client.get_name("large"))
            return {name: float(figure(stored)) for name, figure in FIGURES.items()}

        what = "Statistics of 2 GiB over IPC, to the Python client"
        bench.race(what, ours, partial(timed, python_client), goal=10, tolerance=1e-5, rounds=3)


def loopback_bytes() -> int:
    return int(Path("/proc/net/dev").read_text().split(" lo:")[1].split()[0])


def measure_cluster(bench: Bench) -> dict:
    """Opens ports, so it runs only inside a network namespace of its own."""
    etcd = next(path for path in (Path("/usr/bin/etcd"), ROOT / "build/etcd/usr/bin/etcd") if path.exists())
    with ExitStack() as servers:
        command = [etcd, f"--data-dir={bench.scratch / 'etcd'}"]
        servers.enter_context(daemon(command, socket.AF_INET, ("127.0.0.1", 2379)))
        clients = []
        for port in (9600, 9601):
            path = bench.scratch / f"{port}.sock"
            servers.enter_context(vineyardd(path, "--meta=etcd", "--size=256Mi", f"--rpc_socket_port={port}"))
            clients.append(vineyard.connect(str(path)))
        parts = np.random.default_rng(2).random((4, 4, 2048, 2048), "float32")
        members = [
            clients[at[1] % 2].put(parts[at], partition_index=at, persist=True) for at in np.ndindex(4, 4)
        ]
        clients[0].sync_meta()
        clients[0].put_name(make_global_tensor(clients[0], members).id, "global")

        before = loopback_bytes()
        run = bench.cli("stats", "vineyard://127.0.0.1:9600", "--slice=4096:6144, 2048:4096", "--json")
        moved = loopback_bytes() - before
        require_same(run.answer["arrays"][0]["mean"], float(parts[2, 1].mean(dtype="float64")), "mean", 1e-9)
        return {"moved": moved, "whole": parts.nbytes}


def cluster(bench: Bench) -> None:
    what = "Read 1 of 16 partitions over RPC"
    command = (ROOT / "tests/vineyard/isolated.sh", sys.executable, __file__, bench.build, bench.scratch)
    result = json.loads(bench.command(*command).answer)
    if "skipped" in result:
        bench.report(what, f"skipped: no network namespace ({result['skipped']})")
        return
    share = result["whole"] / result["moved"]
    moved = f"1/{share:.2f} ({result['moved'] / MIB:.2f} of {result['whole'] / MIB:.0f} MiB, with headers)"
    bench.report(what, moved, "a sixteenth", 15.8 < share <= 16)


def run(bench: Bench) -> None:
    shared_memory(bench)
    cluster(bench)


if __name__ == "__main__":
    if "TENSORGLASS_ISOLATED" in os.environ:
        print(json.dumps(measure_cluster(Bench(Path(sys.argv[1]), Path(sys.argv[2])))))
    else:
        print(json.dumps({"skipped": os.environ["TENSORGLASS_NOT_ISOLATED"]}))
