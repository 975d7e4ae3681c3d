"""Remakes tests/fixtures/tar, wrapped and table_shards with tarfile, GNU tar, pyarrow, pandas and datasets."""

import gzip
import io
import lzma
import shutil
import subprocess
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from make_fixtures import describe_fixture, npy_bytes, sample, write
from support import FIXTURES

LONG = "long/" + "folder/" * 15 + "é" * 30
ARRAYS = {"a": sample("float32"), LONG: sample("int16", (700,)), "z": sample("uint8", (0,))}


def tar_bytes(dialect: int) -> bytes:
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w", format=dialect) as tar:
        for name, array in ARRAYS.items():
            member = tarfile.TarInfo(f"./{name}.npy")
            member.size = len(npy_bytes(array))
            tar.addfile(member, io.BytesIO(npy_bytes(array)))
        for name, kind, target in [
            ("links/hard.npy", tarfile.LNKTYPE, "./a.npy"),
            ("links/soft.npy", tarfile.SYMTYPE, "../a.npy"),
            ("latest", tarfile.SYMTYPE, "links"),
            ("empty", tarfile.DIRTYPE, ""),
        ]:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, target
            tar.addfile(member)
    return content.getvalue()


def make_tars(folder: Path) -> None:
    linked = ARRAYS | {"links/hard": ARRAYS["a"], "links/soft": ARRAYS["a"]}
    write(folder / "ustar.tar", tar_bytes(tarfile.USTAR_FORMAT), "tar", linked)
    write(folder / "gnu.tgz", gzip.compress(tar_bytes(tarfile.GNU_FORMAT), mtime=0), "tar", linked)
    write(folder / "pax.tar.xz", lzma.compress(tar_bytes(tarfile.PAX_FORMAT)), "tar", linked)
    with tempfile.TemporaryDirectory() as scratch:
        np.save(Path(scratch, "a.npy"), ARRAYS["a"])
        for dialect in ("v7", "posix"):
            options = [f"--format={dialect}", "-b1", "--mtime=@0", "--owner=0", "--group=0"]
            subprocess.run(["tar", "cf", folder / f"{dialect}.tar", *options, "-C", scratch, "."], check=True)
            describe_fixture(folder / f"{dialect}.tar", "tar", {"a": ARRAYS["a"]})


def make_wrapped(folder: Path) -> None:
    plain, arrays = npy_bytes(ARRAYS[LONG]), {"data": ARRAYS[LONG]}
    write(folder / "a.npy.z", zlib.compress(plain), "npy", arrays)
    write(folder / "a.npy.lzma", lzma.compress(plain, lzma.FORMAT_ALONE), "npy", arrays)
    write(folder / "a.npy.lz4", pa.compress(plain, "lz4", asbytes=True), "npy", arrays)


def columns_of(table: pa.Table, group: str = "") -> dict[str, np.ndarray]:
    return {group + name: np.array(table[name].to_pylist()) for name in table.column_names}


def make_shards(folder: Path) -> None:
    table = pa.table({"label": np.arange(12) % 3, "x": np.arange(24.0).reshape(12, 2).tolist()})
    splits = columns_of(table[:9], "train/") | columns_of(table[9:], "test/")

    (data := folder / "hub/data").mkdir(parents=True)
    pq.write_table(table[:5], data / "train-00000-of-00002.parquet")
    pq.write_table(table[5:9], data / "train-00001-of-00002.parquet")
    pq.write_table(table[9:], data / "test-00000-of-00001.parquet")
    describe_fixture(folder / "hub", "parquet", splits)

    saved = datasets.DatasetDict(train=datasets.Dataset(table[:9]), test=datasets.Dataset(table[9:]))
    saved.save_to_disk(folder / "saved", num_shards={"train": 2, "test": 1})
    describe_fixture(folder / "saved", "arrow", splits)

    years = table.append_column("year", pa.array([2023] * 7 + [2024] * 5))
    pq.write_to_dataset(years, folder / "hive", ["year"], basename_template="part-{i}.parquet")
    describe_fixture(folder / "hive", "parquet", columns_of(years))

    frames = [pd.DataFrame({"n": [1, 2], "name": ["a", "b"]}), pd.DataFrame({"n": [0.5], "name": ["c"]})]
    with zipfile.ZipFile(folder / "parts.zip", "w") as archive:
        for number, frame in zip((2, 10), frames, strict=True):
            archive.writestr(zipfile.ZipInfo(f"out/part-{number}.csv"), frame.to_csv(index=False))
    describe_fixture(
        folder / "parts.zip", "csv", columns_of(pa.Table.from_pandas(pd.concat(frames, ignore_index=True)))
    )


if __name__ == "__main__":
    for name, make in [("tar", make_tars), ("wrapped", make_wrapped), ("table_shards", make_shards)]:
        shutil.rmtree(FIXTURES / name, ignore_errors=True)
        (FIXTURES / name).mkdir()
        make(FIXTURES / name)
