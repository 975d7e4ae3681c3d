"""Remakes tests/fixtures/picture, and the pictures inside TFRecord and HDF5. Pillow gives the expected values."""

import hashlib
import json
from pathlib import Path

import h5py
import numpy as np
import tifffile
from make_fixtures import describe
from picture_samples import animations, as_frames, as_seen, as_stored, is_seen_as_stored, stills
from PIL import Image
from support import FIXTURES, canonical_bytes
from tfrecord.writer import TFRecordWriter

CHOSEN = """mode_l.jpeg mode_cmyk.jpeg turn6.jpeg progressive.jpeg restarts.jpeg ycck.jpeg
mode_i16.png mode_la.png bits_interlaced.png grey2.png palette2_alpha.png rgb_key.png late_exif.png
mode_rgba.webp lossless.webp turn8.webp interlaced.gif mode_l.gif
mode_1.bmp mode_rgb.bmp os2.bmp 565.bmp fields.bmp rle4.bmp rle8.bmp""".split()  # noqa: SIM905
TIFF_ITEMS = ["turn5", "mode_p", "mode_cmyk", "mode_f", "fax", "tiles", "planes", "premultiplied", "negative"]


def write_expected(path: Path, format_name: str, arrays: list[dict], also: list[dict]) -> None:
    def lines(entries: list[dict]) -> str:
        return ",".join(f"\n    {json.dumps(entry)}" for entry in entries)

    text = f'{{\n  "format": "{format_name}",\n  "arrays": [{lines(arrays)}\n  ],\n  "also": [{lines(also)}\n  ]\n}}\n'
    Path(f"{path}.expected.json").write_text(text, encoding="utf-8")


def describe_items(name: str, files: list[bytes]) -> dict:
    """As `readWhole` spells them."""
    spelt = [f"{item.dtype} {item.shape}".encode() + canonical_bytes(item) for item in map(as_stored, files)]
    digest = hashlib.sha256(b"".join(len(item).to_bytes(8, "little") + item for item in spelt))
    return {"name": name, "dtype": "image", "shape": [len(files)], "sha256": digest.hexdigest()}


def single_pictures(files: dict[str, bytes]) -> None:
    folder = FIXTURES / "picture"
    folder.mkdir(exist_ok=True)
    for name, content in ({name: files[name] for name in CHOSEN} | animations()).items():
        (folder / name).write_bytes(content)
        arrays = [describe("data", as_stored(content))]
        if name not in CHOSEN:
            arrays.append(describe("frames", as_frames(content)))
        also = [] if is_seen_as_stored(content) else [describe("picture", as_seen(content))]
        write_expected(folder / name, Path(name).suffix[1:], arrays, also)


def large_jpegs() -> None:
    """Of over a megapixel, but smooth enough to be small. One corner has detail in every coefficient."""
    for name, mode, options in (
        ("grey", "L", {}),
        ("restarts", "RGB", {"restart_marker_blocks": 7}),
        ("progressive", "RGB", {"progressive": True, "restart_marker_rows": 9}),
    ):
        y, x = np.mgrid[:1032, :1048]
        values = np.stack([40 + y // 7, 60 + x // 8, 200 - (x + y) // 16], axis=-1).astype("uint8")
        values[:32, :32] += np.random.default_rng(0).integers(0, 50, (32, 32, 1), "uint8")
        image = Image.fromarray(values).convert(mode)
        image.save(FIXTURES / "picture" / f"large_{name}.jpeg", quality=85, optimize=True, **options)


def records(files: dict[str, bytes]) -> None:
    path = FIXTURES / "twml" / "pictures.tfrecord"
    pictures = [files[name] for name in ("turn6.jpeg", "mode_p.png", "mode_l.gif")]
    writer = TFRecordWriter(str(path))
    for label, picture in enumerate(pictures):
        writer.write({"image": (picture, "byte"), "label": (label, "int")})
    writer.close()
    arrays = [describe_items("features/image", pictures), describe("features/label", np.arange(3)[:, None])]
    also = [describe(f"records/{number}/image", as_seen(picture)) for number, picture in enumerate(pictures)]
    write_expected(path, "tfrecord", arrays, [*also, describe_items("table/image", pictures)])


def datasets(files: dict[str, bytes]) -> None:
    path = FIXTURES / "hdf5" / "pictures.h5"
    tiffs = [files[f"{name}.tiff"] for name in TIFF_ITEMS]
    padded = [files[name] for name in ("mode_l.jpeg", "mode_1.png", "mode_1.bmp")]
    with h5py.File(path, "w") as file:
        lists = file.create_dataset("lists", (len(tiffs),), h5py.vlen_dtype("uint8"))
        for index, content in enumerate(tiffs):
            lists[index] = np.frombuffer(content, "uint8")
        file["one"] = np.void(files["mode_p.png"])
        file["strings"] = np.array(padded)
    held = {"lists": tiffs, "one": [files["mode_p.png"]], "strings": padded}
    write_expected(path, "hdf5", [describe_items(*item) for item in held.items()], [])


def tiff_pictures(files: dict[str, bytes]) -> None:
    for name, sample in (("turned.tif", "turn6.tiff"), ("cmyk.tif", "mode_cmyk.tiff")):
        path = FIXTURES / "tiff" / name
        path.write_bytes(files[sample])
        arrays = [describe("data", tifffile.imread(path))]
        write_expected(path, "tiff", arrays, [describe("picture", as_seen(files[sample]))])


if __name__ == "__main__":
    for make in (single_pictures, records, datasets, tiff_pictures):
        make(stills())
    large_jpegs()
