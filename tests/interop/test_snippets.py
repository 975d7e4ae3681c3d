"""The scripts of `show --python` are run, and must leave in `array` what was stored."""

import bz2
import gzip
import json
import lzma
import math
import os
import tarfile
import threading
import zipfile
import zlib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

import h5py
import hdf5plugin
import idx2numpy
import numpy as np
import onnx_samples
import pytest
import scipy.sparse
import torch
import zarr
import zstandard
from checkpoints import save_gguf
from safetensors.numpy import save_file
from support import FIXTURES, assert_identical, cli, cli_json, index_text, random_index

# netCDF4, if it was imported first, points libhdf5 at filters of its own.
hdf5plugin.register(force=True)

ODD = "a \"b\" 'c' \\n\n{d} é\U0001f600\u202e"
VALUES = np.arange(5 * 6 * 7, dtype="float32").reshape(5, 6, 7)


def run_script(source, name, *options):
    script = cli("show", "--python", *options, "--", source, name).stdout
    names = {}
    exec(script, names)  # noqa: S102 - running it is the test.
    return np.asarray(names["array"]), script


def check(source, name, values, library, rng, slices=6):
    for index in [(...,), *(random_index(rng, values.shape) for _ in range(slices))]:
        array, script = run_script(source, name, f"--slice={index_text(index)}")
        assert library in script
        assert_identical(array, np.asarray(values[index]), script)
    array, script = run_script(source, name, "--reshape=-1,2", "--slice=::-3, 1")
    assert_identical(array, values.reshape(-1, 2)[::-3, 1], script)


def save_numpy(save, path, *unnamed, **named):
    with path.open("wb") as file:
        save(file, *unnamed, **named)


def save_hdf5(path):
    with h5py.File(path, "w") as file:
        file.create_dataset(f"g/{ODD}", data=VALUES, chunks=(2, 3, 4), **hdf5plugin.Zstd())


def save_zarr_zip(path):
    with zarr.storage.ZipStore(path, mode="w") as store:
        zarr.create_array(store, name='g/it\'s "x"', data=VALUES, chunks=(2, 3, 4))


# Each with the array's name, and what its script must use.
FILES = {
    "npy": (lambda path: save_numpy(np.save, path, VALUES), "data", "numpy"),
    "npz": (lambda path: save_numpy(np.savez_compressed, path, **{ODD: VALUES}), ODD, "np.load("),
    "idx": (lambda path: path.write_bytes(idx2numpy.convert_to_string(VALUES)), "data", '">f4"'),
    "safetensors": (lambda path: save_file({ODD: VALUES}, path), ODD, "safe_open("),
    "pytorch": (
        lambda path: save_numpy(lambda file: torch.save({ODD: [{3: torch.tensor(VALUES)}]}, file), path),
        f"{ODD}/0/3",
        "weights_only=True",
    ),
    "gguf": (lambda path: save_gguf(path, {ODD: VALUES}), ODD, "GGUFReader("),
    "onnx": (lambda path: onnx_samples.save(path, {ODD: VALUES}), ODD, "onnx.load("),
    "hdf5": (save_hdf5, f"g/{ODD}", "h5py.File("),
    "zarr": (save_zarr_zip, 'g/it\'s "x"', "zarr.open_array("),
}


class Ranges(SimpleHTTPRequestHandler):
    def send_head(self):
        path = Path(self.translate_path(self.path))
        if "Range" not in self.headers or not path.is_file():
            return super().send_head()
        whole = path.read_bytes()
        first, last = self.headers["Range"].removeprefix("bytes=").split("-")
        start = int(first) if first else max(0, len(whole) - int(last))
        part = whole[start : int(last) + 1 if first and last else None]
        self.send_response(206)
        self.send_header("Content-Range", f"bytes {start}-{start + len(part) - 1}/{len(whole)}")
        self.send_header("Content-Length", str(len(part)))
        self.end_headers()
        self.wfile.write(part)
        return None


@pytest.fixture
def serve(tmp_path):
    servers = []

    def url_of(path, handler=Ranges):
        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=tmp_path)))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,)).start()
        return f"http://127.0.0.1:{servers[-1].server_port}/{quote(str(path.relative_to(tmp_path)))}"

    yield url_of
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize("label", FILES)
def test_file_wherever_it_lies(label, rng, tmp_path, serve):
    save, name, library = FILES[label]
    path = tmp_path / "folder" / ODD
    path.parent.mkdir()
    save(path)
    check(path, name, VALUES, library, rng, slices=25)
    check(serve(path), name, VALUES, library, rng, slices=1)
    check(serve(path, SimpleHTTPRequestHandler), name, VALUES, library, rng, slices=1)

    for module in (gzip, bz2, lzma, zstandard):
        packed = tmp_path / module.__name__
        packed.write_bytes(module.compress(path.read_bytes()))
        check(packed, name, VALUES, library, rng, slices=1)

    with zipfile.ZipFile(tmp_path / "zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(tmp_path / "gzip", f"inner/{ODD}")
    (tmp_path / "zlib").write_bytes(zlib.compress(path.read_bytes()))
    with tarfile.open(tmp_path / "tar", "w:gz") as archive:
        archive.add(tmp_path / "zlib", f"./inner/{ODD}")
    for around in (
        path.parent,
        tmp_path / "zip",
        serve(tmp_path / "zip"),
        tmp_path / "tar",
        serve(tmp_path / "tar"),
    ):
        (listed,) = cli_json("ls", around)["arrays"]
        check(around, listed["name"], VALUES, library, rng, slices=1)


def test_zarr_folder(rng, tmp_path, serve):
    path = tmp_path / "around" / ODD
    zarr.create_array(path, data=VALUES, chunks=(2, 3, 4))
    check(path, "data", VALUES, "zarr", rng)
    check(path.parent, ODD, VALUES, "zarr", rng)
    check(serve(path), "data", VALUES, "zarr", rng)


def test_shards_by_their_index(rng, serve, tmp_path):
    save_file({ODD: VALUES}, tmp_path / "part #1")
    index = tmp_path / "model.safetensors.index.json"
    index.write_text(json.dumps({"weight_map": {ODD: "part #1"}}))
    for source in (index, tmp_path, serve(index)):
        check(source, ODD, VALUES, "safe_open(", rng, slices=1)


def test_secrets_of_a_url_stay_out(tmp_path, serve):
    np.save(tmp_path / "a.npy", VALUES)
    array, script = run_script(serve(tmp_path / "a.npy").replace("//", "//me:hush@") + "?key=hush", "data")
    assert "hush" not in script
    assert_identical(array, VALUES)


def test_sparse_matrix(rng, tmp_path):
    values = VALUES.reshape(30, 7) * (rng.random((30, 7)) < 0.3)
    scipy.sparse.save_npz(tmp_path / "m.npz", scipy.sparse.coo_matrix(values))
    check(tmp_path / "m.npz", "matrix", values, "load_npz(", rng, slices=25)


class Marker:
    """Makes a folder if its pickle is ever run."""

    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_pickled_code_is_not_run(rng, tmp_path):
    name = f"-{ODD}"
    save_numpy(
        partial(torch.save, {name: torch.tensor(VALUES), "x": Marker(tmp_path / "ran")}), tmp_path / ODD
    )
    check(tmp_path / ODD, name, VALUES, "tg.open", rng)
    assert not (tmp_path / "ran").exists()


def comparable(array):
    if array.dtype.kind in "OSTU":
        items = array.ravel().tolist()
        return np.array(
            [item.decode(errors="surrogateescape") if isinstance(item, bytes) else item for item in items],
            "U",
        ).reshape(array.shape)
    return array


@pytest.mark.parametrize(
    "fixture",
    sorted(
        str(path.relative_to(FIXTURES)).removesuffix(".expected.json")
        for path in FIXTURES.glob("*/*.expected.json")
        if "error" not in json.loads(path.read_text())
    ),
)
def test_fixture_agrees_with_export(fixture, rng, tmp_path):
    source = FIXTURES / fixture
    wrong = {}
    for listed in cli_json("ls", source)["arrays"][:60]:
        name, shape = listed["name"], tuple(listed["shape"])
        if "error" in listed or "\0" in name or math.prod(shape) > 1e7:
            continue
        if listed["dtype"] == "image" or listed["dtype"].startswith("list of"):
            continue  # Arrays of items have no script.
        option = f"--slice={index_text(random_index(rng, shape))}"
        try:
            cli("export", option, "-o", tmp_path / "expected.npy", "--", source, name)
        except AssertionError:
            continue  # Such as strings that .npy cannot hold.
        try:
            array, script = run_script(source, name, option)
            np.testing.assert_array_equal(
                comparable(array), comparable(np.load(tmp_path / "expected.npy")), script
            )
            assert array.shape == np.load(tmp_path / "expected.npy").shape
        except Exception as error:  # noqa: BLE001 - every array is reported.
            wrong[name] = f"{option}: {error!r:.300}"
    assert not wrong, "\n".join(map(str, wrong.items()))
