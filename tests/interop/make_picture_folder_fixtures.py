"""Remakes tests/fixtures/picture_folder with Pillow and pandas, and tests/fixtures/webdataset with its library.

What is expected of a WebDataset comes from the library's own reader.
"""

import gzip
import io
import json
import shutil
import tarfile
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import webdataset
from make_fixtures import describe
from PIL import Image
from support import FIXTURES

MISSING = b"<missing>"


def picture(number: int, kind: str = "PNG", mode: str = "RGB") -> bytes:
    """No two numbers give the same one, and their sizes differ."""
    pixels = np.random.default_rng(number).integers(0, 256, (3 + number % 3, 4 + number % 2, 3), "uint8")
    out = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(out, kind, lossless=True)
    return out.getvalue()


def pixels_of(file: bytes | None) -> np.ndarray | None:
    return None if file is None else np.asarray(Image.open(io.BytesIO(file)))


def items(name: str, values: Iterable[np.ndarray | None], dtype: str = "image") -> dict:
    """As `readWhole` in tests/support/reading.h spells them."""
    texts = [
        MISSING if one is None else f"{one.dtype} {one.shape}".encode() + one.tobytes() for one in values
    ]
    return strings(name, texts) | {"dtype": dtype}


def strings(name: str, values: Iterable[str | bytes | None]) -> dict:
    """NumPy's own strings would lose the zeros at their ends."""
    texts = [MISSING if one is None else one.encode() if isinstance(one, str) else one for one in values]
    joined = np.frombuffer(b"".join(len(one).to_bytes(8, "little") + one for one in texts), "uint8")
    return describe(name, joined) | {"dtype": "string", "shape": [len(texts)]}


def numbers(name: str, values: list, dtype: str = "int64") -> dict:
    stored = np.array(values, "float64" if None in values else dtype)
    return describe(name, stored) | {"dtype": dtype}


def expect(path: Path, format_name: str, arrays: list[dict], also: Iterable[dict] = ()) -> None:
    expected = {"format": format_name, "arrays": arrays} | ({"also": list(also)} if also else {})
    Path(f"{path}.expected.json").write_text(json.dumps(expected, indent=1) + "\n", encoding="utf-8")


def write_folder(path: Path, files: Mapping[str, bytes]) -> Path:
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


def write_zip(path: Path, files: Mapping[str, bytes]) -> Path:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return path


def write_tar(path: Path, files: Mapping[str, bytes]) -> Path:
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    path.write_bytes(gzip.compress(out.getvalue(), mtime=0) if path.suffix == ".gz" else out.getvalue())
    return path


def group(prefix: str, files: Mapping[str, bytes], paths: list[str]) -> list[dict]:
    return [
        items(f"{prefix}images", [pixels_of(files[one]) for one in paths]),
        strings(f"{prefix}paths", paths),
    ]


def picture_folders(out: Path) -> None:
    kinds = {
        "Z/10.PNG": "PNG",
        "Z/9.bmp": "BMP",
        "a/1.webp": "WEBP",
        "a/deep/0.tif": "TIFF",
        "loose.gif": "GIF",
    }
    files = {name: picture(number, kind) for number, (name, kind) in enumerate(kinds.items())}
    mean = np.float32([0.5, 0.25, 0.125])
    np.save(write_folder(out / "classes", files) / "mean.npy", mean)
    expect(
        out / "classes",
        "pictures",
        [*group("", files, list(kinds)), numbers("labels", [0, 0, 1, 1, None]), describe("mean", mean)],
    )

    train = ["pets/train/cat/1.png", "pets/train/dog/1.png", "pets/train/dog/2.png"]
    val, test = ["pets/val/dog/3.png"], ["pets/test/4.png"]
    files = {name: picture(number) for number, name in enumerate(test + val + train)}
    table = pd.DataFrame(
        {"file_name": ["dog/2.png", "cat/1.png"], "age": [7, 2], "text": ["a dog", "a, cat"]}
    )
    others = {
        "pets/val/metadata.jsonl": b'{"file_name": "dog/3.png", "age": 4}\n',
        "pets/train/metadata.csv": table.to_csv(index=False).encode(),
        "__MACOSX/pets/._4.png": b"\0\5",
    }
    arrays = [
        *group("train/", files, train),
        numbers("train/labels", [0, 1, 1]),
        numbers("train/age", [2, None, 7]),
        strings("train/text", ["a, cat", None, "a dog"]),
        *group("val/", files, val),
        numbers("val/labels", [1]),
        numbers("val/age", [4]),
        *group("test/", files, test),
    ]
    expect(write_zip(out / "splits.zip", files | others), "pictures", arrays)

    images = [f"VOC/JPEGImages/{number}.png" for number in range(3)]
    files = {name: picture(number) for number, name in enumerate(images)}
    masks = {f"VOC/SegmentationClass/{number}_mask.png": picture(number, mode="P") for number in (0, 2)}
    first, last = map(pixels_of, masks.values())
    arrays = [*group("", files, images), items("masks", [first, None, last])]
    expect(write_tar(out / "masks.tar.gz", files | masks), "pictures", arrays)


def sample(number: int) -> dict:
    whole = {
        "__key__": f"part/{number:04}",
        "png": picture(number),
        "seg.png": picture(number, mode="L"),
        "cls": number % 3,
        "txt": f"número {number}",
        "json": {"score": number / 4, "even": number % 2 == 0, "box": [1, 2]},
        "npy": np.arange(6, dtype="float32").reshape(2, 3) + number,
        "ids.npy": np.arange(number, dtype="int16"),
        "bin": bytes([number, 0, 255]),
    }
    return {key: value for key, value in whole.items() if number != 1 or key not in ("seg.png", "cls", "txt")}


def read_shards(shards: Iterable[Path]) -> list[dict]:
    return list(webdataset.WebDataset([str(shard) for shard in shards], shardshuffle=False))


def webdataset_columns(prefix: str, shards: Iterable[Path]) -> list[dict]:
    rows = read_shards(shards)

    def column(suffix: str, decode: object = bytes) -> list:
        return [decode(row[suffix]) if suffix in row else None for row in rows]

    def load(file: bytes) -> np.ndarray:
        return np.load(io.BytesIO(file))

    return [
        strings(f"{prefix}key", column("__key__", str)),
        strings(f"{prefix}bin", column("bin")),
        numbers(f"{prefix}cls", column("cls", int)),
        items(f"{prefix}ids.npy", column("ids.npy", load), "list of int16"),
        strings(f"{prefix}json", column("json")),
        describe(f"{prefix}npy", np.stack(column("npy", load))),
        items(f"{prefix}png", column("png", pixels_of)),
        items(f"{prefix}seg.png", column("seg.png", pixels_of)),
        strings(f"{prefix}txt", column("txt")),
    ]


def write_shard(path: Path, samples: Iterable[dict]) -> Path:
    out = io.BytesIO()
    with webdataset.TarWriter(out, mtime=0, format=tarfile.USTAR_FORMAT) as writer:
        for one in samples:
            writer.write(one)
    path.write_bytes(gzip.compress(out.getvalue(), mtime=0) if path.suffix == ".gz" else out.getvalue())
    return path


def webdatasets(out: Path) -> None:
    one = write_shard(out / "samples.tar", map(sample, range(3)))
    scores = numbers("json/score", [0, 0.25, 0.5], "float64")
    expect(one, "webdataset", webdataset_columns("", [one]), [scores])

    (out / "shards").mkdir()
    parts = {"train-9.tar.gz": (0, 1), "train-10.tar.gz": (2,), "test-0.tar.gz": (3, 4)}
    *train, test = (
        write_shard(out / "shards" / name, map(sample, numbers)) for name, numbers in parts.items()
    )
    expect(
        out / "shards",
        "webdataset",
        webdataset_columns("train/", train) + webdataset_columns("test/", [test]),
    )


def main() -> None:
    for name, make in (("picture_folder", picture_folders), ("webdataset", webdatasets)):
        shutil.rmtree(FIXTURES / name, ignore_errors=True)
        (FIXTURES / name).mkdir()
        make(FIXTURES / name)


if __name__ == "__main__":
    main()
