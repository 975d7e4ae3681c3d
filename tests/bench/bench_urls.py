"""What reading from a URL transfers and takes, from a server on loopback with and without delay."""

import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from harness import MIB, Bench, Run, require_same, timed
from safetensors.numpy import save_file


class Server(ThreadingHTTPServer):
    folder: Path
    delay: float
    sent: list[int]  # The size of each answer.
    request_queue_size = 64


class RangeHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_GET(self) -> None:
        time.sleep(self.server.delay)
        path = self.server.folder / self.path.lstrip("/")
        body = b""
        if not path.is_file():
            self.send_response(404)
        elif wanted := self.headers["Range"]:
            first, last = map(int, wanted.removeprefix("bytes=").split("-"))
            with path.open("rb") as file:
                file.seek(first)
                body = file.read(last + 1 - first)
            self.send_response(206)
            self.send_header("Content-Range", f"bytes {first}-{first + len(body) - 1}/{path.stat().st_size}")
        else:
            body = path.read_bytes()
            self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.server.sent.append(len(body))
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving(folder: Path, delay: float) -> Iterator[tuple[str, list[int]]]:
    with Server(("127.0.0.1", 0), RangeHandler) as server:
        server.folder, server.delay, server.sent = folder, delay, []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", server.sent
        finally:
            server.shutdown()


def one_tensor(bench: Bench, file: str, expected: np.ndarray, delay: float) -> None:
    out = bench.scratch / "out.npy"
    with serving(bench.scratch, delay) as (url, sent):
        run = bench.cli("export", f"{url}/{file}", "t40", "-o", out)
    require_same(np.load(out).tobytes(), expected.tobytes(), file)
    bench.report(
        f"A 1 MiB tensor of a remote 64 MiB {file}, {delay * 1000:.0f} ms delay",
        f"{sum(sent) / MIB:.2f} MiB in {len(sent)} requests ({run.seconds:.2f} s)",
        "under 4 MiB",
        sum(sent) < 4 * MIB,
    )


def whole_array(bench: Bench, values: np.ndarray, delay: float) -> None:
    np.save(bench.scratch / "whole.npy", values)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with serving(bench.scratch, delay) as (url, _):

        def ours() -> Run:
            run = bench.cli("stats", f"{url}/whole.npy", "--json")
            return replace(run, answer=run.answer["arrays"][0]["mean"])

        def peer() -> float:
            with direct.open(f"{url}/whole.npy") as reply:
                body = reply.read()
            return float(np.frombuffer(body, np.float32, offset=len(body) - values.nbytes).mean(dtype=float))

        size = f"{values.nbytes / MIB:.0f} MiB"
        what = f"Statistics of a remote {size} array, to one download and a mean, {delay * 1000:.0f} ms delay"
        bench.race(what, ours, partial(timed, peer), goal=0.8 if delay else None, tolerance=1e-6)


def run(bench: Bench) -> None:
    values = np.random.default_rng(1).random((64, 512, 512), np.float32)
    tensors = {f"t{i}": plane for i, plane in enumerate(values)}
    save_file(tensors, bench.scratch / "model.safetensors")
    np.savez(bench.scratch / "arrays.npz", **tensors)
    for delay in (0, 0.05):
        for file in ("model.safetensors", "arrays.npz"):
            one_tensor(bench, file, tensors["t40"], delay)
        whole_array(bench, values, delay)
    whole_array(bench, np.tile(values, (4, 1, 1)), 0.05)
