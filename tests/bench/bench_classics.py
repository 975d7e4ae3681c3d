"""A large pickle beside pickle.load, and CIFAR-10's download beside tarfile and pickle."""

import io
import pickle
import tarfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from harness import MIB, Bench, Run, timed


def write_cifar(path: Path) -> None:
    """Values of 7 bits compress about as the photographs do."""
    rng = np.random.default_rng(0)
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for name in [*(f"data_batch_{number}" for number in range(1, 6)), "test_batch"]:
            data = rng.integers(128, size=(10_000, 3072), dtype="uint8")
            content = pickle.dumps({"data": data, "labels": rng.integers(10, size=10_000).tolist()}, 4)
            member = tarfile.TarInfo(f"cifar-10-batches-py/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


def last_pixel(path: Path) -> int:
    with tarfile.open(path, "r|gz") as archive:
        batches = {Path(member.name).name: pickle.load(archive.extractfile(member)) for member in archive}
    return int(batches["data_batch_5"]["data"][-1, -1])


def last_value(path: Path) -> int:
    with path.open("rb") as file:
        return int(pickle.load(file)["values"][-1])


def run(bench: Bench) -> None:
    def shown(path: Path, name: str, index: str) -> Run:
        done = bench.cli("show", path, name, f"--slice={index}")
        return replace(done, answer=int(str(done.answer).split()[-1]))

    archive = bench.scratch / "cifar-10-python.tar.gz"
    write_cifar(archive)
    bench.race(
        "CIFAR-10's .tar.gz, to its last image: tarfile and pickle",
        lambda: shown(archive, "train/images", "-1, -1, -1, -1"),
        lambda: timed(lambda: last_pixel(archive)),
    )
    path = bench.scratch / "large.pkl"
    path.write_bytes(pickle.dumps({"values": np.arange(64 * MIB)}, 5))
    ours = bench.race(
        "One value of a 512 MiB pickle: pickle.load",
        lambda: shown(path, "values", "-1"),
        lambda: timed(lambda: last_value(path)),
    )
    bench.memory("One value of a 512 MiB pickle", ours, under=100 * MIB)
