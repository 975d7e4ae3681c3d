"""Tars, compressed files, folders of very many files, and what lies beside a model."""

import bz2
import gzip
import io
import json
import lzma
import os
import pickle
import resource
import subprocess
import tarfile
import zlib
from pathlib import Path

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard
from make_fixtures import npy_bytes
from PIL import Image
from safetensors.numpy import save_file
from support import assert_identical, cli, cli_json, export

PACKERS = {"": bytes, ".gz": gzip.compress, ".xz": lzma.compress, ".zst": zstandard.compress}


def tar_of(members: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as tar:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return content.getvalue()


def names(source: Path) -> list[str]:
    return [array["name"] for array in cli_json("ls", source)["arrays"]]


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_cut_tar_keeps_its_first_members(suffix, tmp_path, rng):
    arrays = {name: rng.random(60_000) for name in "abc"}
    whole = PACKERS[suffix](tar_of({f"{name}.npy": npy_bytes(array) for name, array in arrays.items()}))
    (path := tmp_path / "cut").write_bytes(whole[: len(whole) * 5 // 6])
    assert_identical(np.load(export(path, tmp_path / "b.npy", "b")), arrays["b"])
    assert "truncated: it ends inside 'c.npy'" in cli("check", path, status=1).stdout
    cli("find", path, "--nan", status=2)


def test_a_changed_byte_in_a_gzipped_tar_is_found(tmp_path):
    content = bytearray(
        gzip.compress(tar_of({"a.npy": npy_bytes(np.zeros(100_000)), "b.npy": npy_bytes(np.ones(3))}), 0)
    )
    content[5000] ^= 1
    (path := tmp_path / "a.tgz").write_bytes(content)
    assert "checksum" in cli("stats", path, "a", status=2).stderr


@pytest.mark.parametrize("dialect", ["gnu", "posix"])
def test_a_sparse_member_is_named(dialect, tmp_path):
    np.save(tmp_path / "z.npy", np.arange(3))
    with (tmp_path / "holes.npy").open("wb") as file:
        for piece in range(40):
            file.seek(piece << 16)
            file.write(b"x")
    subprocess.run(
        ["tar", "cSf", "a.tar", f"--format={dialect}", "holes.npy", "z.npy"], cwd=tmp_path, check=True
    )
    assert "holes.npy: it is a sparse member" in cli("find", tmp_path / "a.tar", "--nan", status=2).stderr
    assert names(tmp_path / "a.tar") == ["z"]


@pytest.mark.parametrize(
    ("kind", "count"), [("npy", 3000), ("xz", 400), ("h5", 300), ("parquet", 300), ("csv", 300)]
)
def test_more_files_than_descriptors(kind, count, tmp_path):
    for number in range(count):
        path, values = tmp_path / f"part-{number}.{kind}", np.array([number])
        if kind == "h5":
            with h5py.File(path, "w") as file:
                file.create_dataset("x", data=values, chunks=number % 2 == 0 or None)
        elif kind == "parquet":
            pq.write_table(pa.table({"x": values}), path)
        elif kind == "csv":
            path.write_text(f"x\n{number}\n")
        else:
            path.write_bytes(
                lzma.compress(npy_bytes(values), preset=0) if kind == "xz" else npy_bytes(values)
            )
    done = subprocess.run(
        [os.environ["TENSORGLASS_CLI"], "stats", tmp_path, "--json"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128)),
        capture_output=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert sum(row["mean"] * row["count"] for row in json.loads(done.stdout)["arrays"]) == sum(range(count))


@pytest.mark.parametrize("pack", [lzma.compress, bz2.compress, zstandard.compress])
def test_unrelated_files_are_told_by_their_start(pack, tmp_path, monkeypatch):
    np.save(tmp_path / "a.npy", np.arange(3))
    notes = b"a line of notes\n" * 200_000
    (tmp_path / "notes.txt.xz").write_bytes(pack(notes))
    (tmp_path / "metrics.csv.xz").write_bytes(pack(b"step,loss\n" + b"1,0.5\n" * 400_000))
    with monkeypatch.context() as patch:
        patch.setenv("TMPDIR", str(tmp_path / "absent"))  # So unpacking would fail.
        cli("check", tmp_path)
        (tmp_path / "backup").write_bytes(pack(tar_of({"small.npy": npy_bytes(np.ones(2)), "notes": notes})))
        assert names(tmp_path) == ["a"]
        assert "backup: it is a compressed tar" in cli("find", tmp_path, "--nan", status=2).stderr
    (tmp_path / "unnamed").write_bytes(pack(npy_bytes(np.zeros(400_000))))
    (tmp_path / "backup").write_bytes(pack(tar_of({"README": b"hello", "b": npy_bytes(np.zeros(400_000))})))
    assert names(tmp_path) == ["a", "backup/b", "unnamed"]


def test_zlib_takes_no_file_that_only_begins_like_it(tmp_path):
    for length in (0x0178, 0x5E78, 0x9C78, 0xDA78):
        header = json.dumps({"w": {"dtype": "U8", "shape": [2], "data_offsets": [0, 2]}}).ljust(length)
        (path := tmp_path / "w").write_bytes(length.to_bytes(8, "little") + header.encode() + b"\1\2")
        assert names(path) == ["w"]
    (path := tmp_path / "squares.csv").write_text("x^2,y\n" + "4,2\n" * 2000)
    assert names(path) == ["x^2", "y"]


def test_what_follows_a_zlib_stream_is_not_dropped(tmp_path):
    stream = zlib.compress(npy_bytes(np.arange(3)))
    (path := tmp_path / "a").write_bytes(stream * 2)
    assert names(path) == ["data", "data (2)"]
    path.write_bytes(stream + b"something else")
    assert "what follows it" in cli("show", path, status=2).stderr


@pytest.mark.parametrize("weights", ["model.safetensors", "last.safetensors"])
def test_logs_and_figures_beside_a_model(weights, tmp_path):
    save_file({"w": np.ones(3, "float32")}, tmp_path / weights)
    (tmp_path / "config.json").write_text('{"layers": 2}')
    before = names(tmp_path)
    (tmp_path / "metrics.csv").write_text("step,loss\n1,nan\n")
    (tmp_path / "ragged.csv").write_text("step,loss\n" + "1,0.5\n" * 50 + "2,0.4,9,9\n3,0.2\n")
    (tmp_path / "cut.jsonl").write_text('{"step": 1}\n{"step": 2}\n{"ste')
    with (tmp_path / "steps.csv").open("w") as file:
        file.writelines(["step,loss\n", "1,0.5\n" * 6_000_000])
    (tmp_path / "merges.txt").write_text("a,b\nc,d\n")
    (tmp_path / "args.pkl").write_bytes(pickle.dumps({"rate": 0.1}))
    for name in ("loss.png", "sample.webp", "figure"):
        Image.new("RGB", (8, 8)).save(tmp_path / name, None if "." in name else "PNG")
    assert names(tmp_path) == before
    cli("check", tmp_path)
    assert "steps.csv is passed over" in cli("ls", tmp_path).stderr
    (tmp_path / "labels.csv").write_text("label,name\n1,cat\n")
    assert sorted(names(tmp_path)) == sorted([*before, "labels.csv/label", "labels.csv/name"])
