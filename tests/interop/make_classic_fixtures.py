"""Writes tests/fixtures/pickle, joblib, objects and cifar."""

import gzip
import hashlib
import json
import pickle
import shutil
from collections.abc import Mapping
from pathlib import Path

import cifar_samples as cifar
import joblib
import numpy as np
import pickle_samples as samples
import torch
from make_fixtures import describe
from support import FIXTURES


def entry(name: str, value: np.ndarray | list) -> dict[str, object]:
    """A list stands for Items. See `readWhole` in tests/support/reading.h for how those are spelt."""
    if isinstance(value, list):
        spelt = [f"{item.dtype} {item.shape}".encode() + item.tobytes() for item in value]
        digest = hashlib.sha256(b"".join(len(item).to_bytes(8, "little") + item for item in spelt))
        dtype = "image" if value[0].ndim == 3 else f"list of {value[0].dtype}"
        return {"name": name, "dtype": dtype, "shape": [len(value)], "sha256": digest.hexdigest()}
    if np.ma.isMaskedArray(value):
        wide = value if value.dtype.kind == "f" else value.astype("float64")
        return describe(name, wide.filled(np.nan)) | {"dtype": value.dtype.name}
    if value.dtype.hasobject:
        return describe(name, np.array(["<missing>" if item is None else item for item in value]))
    return describe(name, value)


def expect(path: Path, format_name: str, arrays: Mapping[str, np.ndarray | list]) -> None:
    lines = ",\n".join(f"    {json.dumps(entry(*item))}" for item in arrays.items())
    text = f'{{\n  "format": "{format_name}",\n  "arrays": [\n{lines}\n  ]\n}}\n'
    Path(f"{path}.expected.json").write_text(text)


def fresh(name: str) -> Path:
    shutil.rmtree(FIXTURES / name, ignore_errors=True)
    (FIXTURES / name).mkdir()
    return FIXTURES / name


def pickles(folder: Path) -> None:
    def write(name: str, content: bytes, arrays: Mapping[str, np.ndarray]) -> None:
        (folder / name).write_bytes(content)
        expect(folder / name, "pickle", arrays)

    saved, arrays = samples.plain()
    for protocol in (0, 2, 5):
        write(f"protocol{protocol}.pkl", pickle.dumps(saved, protocol), arrays)
    pair = (arrays["long"], np.arange(30))
    write("python2.pkl.gz", gzip.compress(cifar.old_pickle(pair), mtime=0), {"0": pair[0], "1": pair[1]})
    write(
        "dumps.pkl", pickle.dumps(pair[1]) + pickle.dumps({"a": pair[1]}), {"data": pair[1], "#2/a": pair[1]}
    )
    tensor = torch.arange(6.0).reshape(2, 3).T
    write("tensor.pkl", pickle.dumps({"w": tensor}), {"w": tensor.numpy()})
    write("frame.pkl", pickle.dumps(samples.frame(), 5), samples.frame_arrays())


def joblibs(folder: Path) -> None:
    saved, arrays = samples.plain()
    for name, compress in {"plain.joblib": 0, "zlib.joblib": 3}.items():
        joblib.dump(saved, folder / name, compress)
        expect(folder / name, "joblib", arrays)


def object_arrays(folder: Path) -> None:
    ragged = [np.arange(3), np.arange(4).reshape(2, 2), np.arange(0)]
    np.savez(
        folder / "objects.npz",
        strings=samples.objects("cat", None, "émeu"),
        numbers=np.array([[1, None], [2.5, 4]], object),
        ragged=samples.objects(*ragged),
        lists=samples.objects([1, 2], [], [3]),
        pictures=samples.objects(samples.png(2), samples.png(20)),
        records=np.array([(1, "x"), (-2, "yz")], [("n", "i2"), ("name", object)]),
    )
    arrays = {
        "strings": samples.objects("cat", None, "émeu"),
        "numbers": np.ma.masked_invalid([[1, np.nan], [2.5, 4]]),
        "ragged": ragged,
        "lists": [np.array(items, "int64") for items in ([1, 2], [], [3])],
        "pictures": [samples.picture(2), samples.picture(20)],
        "records/n": np.array([1, -2], "int16"),
        "records/name": np.array(["x", "yz"]),
    }
    expect(folder / "objects.npz", "npz", arrays)
    np.save(folder / "dict.npy", {"w": np.eye(2), "names": ["a", "b"], "step": 3})
    expect(folder / "dict.npy", "npy", {"w": np.eye(2), "names": np.array(["a", "b"])})


def cifars(folder: Path) -> None:
    rng = np.random.default_rng(10)
    for classes, form in cifar.FOLDERS:
        contents, arrays = cifar.files(classes, form, 2, rng)
        expect(cifar.pack(folder, classes, form, contents), f"cifar-{classes}", arrays)
        if classes == 10:
            name = "test_batch.bin" if form == "binary" else "test_batch"
            (folder / name).write_bytes(contents[name])
            expect(folder / name, "cifar-10", {key: arrays[key] for key in arrays if key.startswith("test/")})


if __name__ == "__main__":
    pickles(fresh("pickle"))
    joblibs(fresh("joblib"))
    object_arrays(fresh("objects"))
    cifars(fresh("cifar"))
