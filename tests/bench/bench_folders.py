"""Folders of very many files, tars, shards of a table, and an array beside a large backup."""

import io
import json
import tarfile
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import zstandard
from harness import MIB, Bench, Run, require_same, timed, typical


def maxima(run: Run) -> Run:
    return replace(run, answer=sorted(row["max"] for row in run.answer["arrays"]))


def limited_stats(bench: Bench, folder: Path) -> Run:
    """With 256 descriptors."""
    command = ["prlimit", "--nofile=256", bench.program("tensorglass-cli"), "stats", folder, "--json"]
    run = bench.command(*command)
    return maxima(replace(run, answer=json.loads(run.answer)))


def many_files(bench: Bench) -> None:
    (folder := bench.scratch / "npy").mkdir()
    for number in range(10_000):
        np.save(folder / f"{number}.npy", np.full(1000, number, "float32"))
    bench.race(
        "Statistics of 10,000 .npy files with 256 descriptors, against np.load and max",
        lambda: limited_stats(bench, folder),
        lambda: timed(lambda: sorted(np.load(path).max().item() for path in folder.iterdir())),
    )

    def from_tar(path: Path) -> list[float]:
        with tarfile.open(path) as tar:
            files = (tar.extractfile(member) for member in tar if member.isfile())
            return sorted(np.load(io.BytesIO(file.read())).max().item() for file in files)

    for name, mode in [("a.tar", "w"), ("a.tar.gz", "w:gz")]:
        with tarfile.open(path := bench.scratch / name, mode) as tar:
            tar.add(folder, ".")
        bench.race(
            f"The same in {name}, against tarfile",
            lambda path=path: maxima(bench.cli("stats", path, "--json")),
            lambda path=path: timed(lambda: from_tar(path)),
            rounds=3,
        )


def many_hdf5_files(bench: Bench) -> None:
    def maximum(path: Path) -> float:
        with h5py.File(path) as file:
            return file["x"][:].max().item()

    (folder := bench.scratch / "hdf5").mkdir()
    for number in range(1000):
        with h5py.File(folder / f"{number}.h5", "w") as file:
            file["x"] = np.full(1000, number, "float32")
    bench.race(
        "Statistics of 1,000 HDF5 files with 256 descriptors, against h5py",
        lambda: limited_stats(bench, folder),
        lambda: timed(lambda: sorted(map(maximum, folder.iterdir()))),
        rounds=3,
    )


def shards(bench: Bench) -> None:
    (folder := bench.scratch / "shards").mkdir()
    rng = np.random.default_rng(1)
    for number in range(200):
        pq.write_table(
            pa.table({name: rng.random(20_000) for name in "abcd"}), folder / f"part-{number}.parquet"
        )
    bench.race(
        "Statistics of 200 Parquet shards, against pyarrow's read_table and max",
        lambda: maxima(bench.cli("stats", folder, "--json")),
        lambda: timed(lambda: sorted(pc.max(column).as_py() for column in pq.read_table(folder).columns)),
        rounds=3,
    )


def beside_a_backup(bench: Bench) -> None:
    (folder := bench.scratch / "mine").mkdir()
    np.save(folder / "a.npy", np.arange(3))
    alone = [bench.cli("ls", folder, "--json") for _ in range(5)]
    member = tarfile.TarInfo("home/mail")
    member.size = 3000 * MIB
    with zstandard.open(folder / "backup.tar.zst", "wb") as file:
        file.write(member.tobuf())
        for _ in range(3000):
            file.write(b"a line of notes\n" * (MIB // 16))
        file.write(bytes(1024))
    beside = [bench.cli("ls", folder, "--json") for _ in range(5)]
    require_same(beside[0].answer["arrays"], alone[0].answer["arrays"], "the arrays beside a backup")
    extra = 1000 * (typical(beside).seconds - typical(alone).seconds)
    bench.report(
        "Extra time of `ls` for a 3 GB backup.tar.zst in the folder",
        f"{extra:.0f} ms",
        "under 100 ms",
        extra < 100,
    )


def run(bench: Bench) -> None:
    many_files(bench)
    many_hdf5_files(bench)
    shards(bench)
    beside_a_backup(bench)
