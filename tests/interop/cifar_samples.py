"""Small sets in CIFAR's four layouts. The published pickles are Python 2's, so these are spelt as it spells them."""

import gzip
import io
import pickle
import struct
import tarfile
from pathlib import Path

import numpy as np

FOLDERS = {
    (10, "python"): "cifar-10-batches-py",
    (10, "binary"): "cifar-10-batches-bin",
    (100, "python"): "cifar-100-python",
    (100, "binary"): "cifar-100-binary",
}


class OldPickler(pickle._Pickler):
    """Writes text and bytes as Python 2's str, and NumPy's modules by their names of that time."""

    def save_string(self, value: str | bytes) -> None:
        content = value.encode() if isinstance(value, str) else value
        if not self.bin:
            self.write(b"S" + repr(content)[1:].encode() + b"\n")
        elif len(content) < 256:
            self.write(b"U" + bytes([len(content)]) + content)
        else:
            self.write(b"T" + struct.pack("<i", len(content)) + content)
        self.memoize(value)

    dispatch = pickle._Pickler.dispatch | {str: save_string, bytes: save_string}


def old_pickle(value: object, protocol: int = 2) -> bytes:
    file = io.BytesIO()
    OldPickler(file, protocol).dump(value)
    return file.getvalue().replace(b"cnumpy._core.", b"cnumpy.core.")


def class_names(count: int, stem: str = "class") -> list[str]:
    return [f"{stem} {number}" for number in range(count)]


def batch(classes: int, label: str, rows: int, rng: np.random.Generator) -> dict[str, object]:
    """The images are ramps, which compress well and differ along each axis."""
    data = (np.arange(3072) % 251 + rng.integers(256, size=(rows, 1))).astype("uint8")
    labels = rng.integers(classes, size=rows).tolist()
    names = [f"thing_s_{number:06}.png" for number in rng.integers(9999, size=rows)]
    if classes == 10:
        return {"data": data, "labels": labels, "batch_label": label, "filenames": names}
    coarse = [fine // 5 for fine in labels]
    return {
        "filenames": names,
        "batch_label": label,
        "fine_labels": labels,
        "coarse_labels": coarse,
        "data": data,
    }


def binary(content: dict) -> bytes:
    labels = [content[key] for key in ("labels", "coarse_labels", "fine_labels") if key in content]
    return np.column_stack([*labels, content["data"]]).astype("uint8").tobytes()


def arrays_of(split: str, batches: list[dict], form: str) -> dict[str, np.ndarray]:
    """As torchvision puts them together."""
    data = np.vstack([content["data"] for content in batches])
    arrays = {f"{split}/images": data.reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)}
    for key in ("labels", "fine_labels", "coarse_labels", "filenames"):
        if key in batches[0] and (form == "python" or key != "filenames"):
            values = np.concatenate([content[key] for content in batches])
            arrays[f"{split}/{key.removeprefix('fine_')}"] = (
                values if form == "python" else values.astype("uint8")
            )
    return arrays


def files(classes: int, form: str, rows: int, rng: np.random.Generator) -> tuple[dict[str, bytes], dict]:
    """The files by name, and the arrays that they stand for."""
    names = [f"data_batch_{number}" for number in range(1, 6)] if classes == 10 else ["train"]
    train = {
        name: batch(classes, f"training batch {number} of {len(names)}", rows, rng)
        for number, name in enumerate(names, 1)
    }
    test = {"test_batch" if classes == 10 else "test": batch(classes, "testing batch 1 of 1", rows, rng)}
    arrays = arrays_of("train", [*train.values()], form) | arrays_of("test", [*test.values()], form)
    fine, coarse = class_names(classes), class_names(20, "group")
    if form == "python":
        meta = {"batches.meta": {"num_cases_per_batch": rows, "label_names": fine, "num_vis": 3072}}
        if classes == 100:
            meta = {"meta": {"fine_label_names": fine, "coarse_label_names": coarse}}
        return {name: old_pickle(content) for name, content in (train | test | meta).items()}, arrays
    lists = {"batches.meta.txt": fine}
    if classes == 100:
        lists = {"fine_label_names.txt": fine, "coarse_label_names.txt": coarse}
    texts = {name: "\n".join([*lines, "", ""]).encode() for name, lines in lists.items()}
    return {f"{name}.bin": binary(content) for name, content in (train | test).items()} | texts, arrays


def unpack(folder: Path, contents: dict[str, bytes]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    return folder


def pack(parent: Path, classes: int, form: str, contents: dict[str, bytes]) -> Path:
    """The members of the downloads are in no order."""
    tar = io.BytesIO()
    with tarfile.open(fileobj=tar, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, content in sorted((contents | {"readme.html": b"<meta>"}).items(), reverse=True):
            member = tarfile.TarInfo(f"{FOLDERS[classes, form]}/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    path = parent / f"cifar-{classes}-{form}.tar.gz"
    path.write_bytes(gzip.compress(tar.getvalue(), 6, mtime=0))
    return path
