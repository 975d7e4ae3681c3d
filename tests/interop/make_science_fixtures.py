"""Remakes tests/fixtures/matlab, tiff and nifti. Each library's own reading gives the expected values."""

import json
from pathlib import Path

import nibabel
import numpy as np
import scipy.io
from make_fixtures import describe, describe_fixture
from PIL import Image
from science_samples import (
    MAT4_VARIABLES,
    MAT5_VARIABLES,
    as_nibabel_reads,
    as_scipy_reads,
    as_tifffile_reads,
    big_endian_mat5,
    picture,
    write_nifti,
    write_pyramid,
    write_tiff,
)
from support import FIXTURES


def describe_with_error(path: Path, format_name: str, arrays: dict[str, np.ndarray], **unreadable) -> None:
    listing = [*(describe(*item) for item in arrays.items()), unreadable]
    text = json.dumps({"format": format_name, "arrays": listing}, indent=2)
    Path(f"{path}.expected.json").write_text(text + "\n", encoding="utf-8")


def matlab(folder: Path) -> None:
    scipy.io.savemat(folder / "version4.mat", MAT4_VARIABLES, format="4")
    scipy.io.savemat(folder / "plain.mat", MAT5_VARIABLES)
    scipy.io.savemat(folder / "compressed.mat", MAT5_VARIABLES, do_compression=True)
    for name in ("version4.mat", "plain.mat", "compressed.mat"):
        arrays = {key: value for key, value in as_scipy_reads(folder / name).items() if value is not None}
        describe_fixture(folder / name, "matlab", arrays)
    (folder / "big_endian.mat").write_bytes(big_endian_mat5())
    arrays = {
        "narrow": np.arange(250.0, 256).reshape(3, 2).T,
        "mixed": np.array([[-300 + 1j, 7 + 2j]]),
        "wide": np.array(["é\U0001f600!"]),
    }
    reason = "MATLAB object of class 'datetime'"
    describe_with_error(
        folder / "big_endian.mat", "matlab", arrays, name="when", dtype="datetime", shape=[], error=reason
    )


def tiff(folder: Path) -> None:
    imagej = {"axes": "TZCYX", "spacing": 0.5, "unit": "um", "finterval": 0.1}
    hyperstack = picture("uint16", (4, 3, 2, 5, 6))
    paths = [
        write_tiff(folder / "shaped.tif", picture("float32", (2, 1, 3, 5, 7)), byteorder=">", bigtiff=True),
        write_tiff(folder / "imagej.tif", hyperstack, imagej=True, metadata=imagej, resolution=(4, 4)),
        write_tiff(folder / "one_ifd.tif", hyperstack, imagej=True, metadata=imagej, truncate=True),
        write_pyramid(folder / "pyramid.ome.tif"),
        write_tiff(folder / "packed.tif", picture("uint16", (5, 7)) % 4096, bitspersample=12),
        write_tiff(folder / "complex.tif", picture("complex64", (3, 5, 7)), compression="lzma", metadata=None),
        write_tiff(folder / "lzw.tif", picture("int16", (3, 9, 7)), compression="lzw", predictor=2,
                   rowsperstrip=4, photometric="rgb", planarconfig="separate", byteorder=">"),
        write_tiff(folder / "zstd.tif", picture("float64", (18, 20)), compression="zstd", predictor=3,
                   tile=(16, 16)),
        write_tiff(folder / "jpeg.tif", picture("uint8", (20, 24, 3)), compression="jpeg", photometric="rgb",
                   rowsperstrip=16),
    ]  # fmt: skip
    Image.fromarray(picture("bool", (9, 21))).save(folder / "fax.tif", compression="group4")
    Image.fromarray(picture("uint8", (9, 7))).convert("P").save(
        folder / "palette.tif", compression="packbits"
    )
    for path in [*paths, folder / "fax.tif", folder / "palette.tif"]:
        describe_fixture(path, "tiff", as_tifffile_reads(path))
    path = write_tiff(folder / "png.tif", picture("uint8", (5, 7)), compression="png")
    describe_with_error(path, "tiff", {}, name="data", dtype="uint8", shape=[5, 7], error="compression, PNG,")


def nifti(folder: Path) -> None:
    (folder / "pair").mkdir(exist_ok=True)
    volume = picture("float32", (3, 4, 5, 2))
    colours = picture("uint8", (2, 3, 4, 3)).view([(name, "u1") for name in "RGB"])[..., 0]
    tilted = [[1, 0, 0, 0], [0, -1.6, 1.2, 0], [0, 1.2, 1.6, 0], [0, 0, 0, 1]]
    for path in (
        write_nifti(folder / "scaled.nii", volume, stored="int16", order=">"),
        write_nifti(folder / "oblique.nii.gz", volume, nibabel.Nifti2Image, affine=tilted, only_qform=True),
        write_nifti(folder / "qform.nii", picture("complex64", (3, 4, 5)), only_qform=True),
        write_nifti(folder / "rgb.nii", colours),
        write_nifti(folder / "pair" / "volume.hdr", volume, nibabel.Nifti1Pair),
    ):
        describe_fixture(path, "nifti", {"data": as_nibabel_reads(path)})


if __name__ == "__main__":
    for make in (matlab, tiff, nifti):
        (FIXTURES / make.__name__).mkdir(exist_ok=True)
        make(FIXTURES / make.__name__)
