"""MATLAB, TIFF and NIfTI against SciPy, tifffile and nibabel, on their output and on their own test files."""

import gzip
import zipfile
from pathlib import Path

import nibabel
import numpy as np
import pytest
import scipy.io
import scipy.sparse
import tifffile
from PIL import Image
from science_samples import (
    MAT4_VARIABLES,
    MAT5_VARIABLES,
    as_nibabel_reads,
    as_scipy_reads,
    as_tifffile_reads,
    picture,
    write_nifti,
    write_pyramid,
    write_tiff,
)
from support import (
    INTEGER_DTYPES,
    NUMPY_DTYPES,
    assert_identical,
    cli,
    cli_json,
    export,
    index_text,
    random_array,
    random_index,
)
from test_snippets import run_script, serve  # noqa: F401 - a fixture.

SCIPY_FILES = Path(scipy.io.__file__).parent / "matlab" / "tests" / "data"
NIBABEL_FILES = Path(nibabel.__file__).parent / "tests" / "data"


def read(source, folder, *arguments):
    return np.load(export(source, folder / "out.npy", *arguments))


def check_all(path, arrays, folder, rng=None):
    rows = {row["name"]: row for row in cli_json("ls", path)["arrays"]}
    assert rows.keys() == arrays.keys()
    for name, values in arrays.items():
        if values is None:
            assert "MATLAB object" in rows[name]["error"]
        elif values.size == 0:
            # SciPy gives some empty values another shape than MATLAB does.
            assert 0 in rows[name]["shape"] or read(path, folder, name).tolist() == [""]
        else:
            for index in [(...,), *([random_index(rng, values.shape)] if rng else [])]:
                actual = read(path, folder, name, f"--slice={index_text(index)}")
                assert_identical(actual, np.asarray(values[index]), name)


@pytest.mark.parametrize("options", [{"format": "4"}, {}, {"do_compression": True}], ids=str)
def test_matlab(options, tmp_path, rng):
    variables = dict(MAT4_VARIABLES if "format" in options else MAT5_VARIABLES)
    if "format" not in options:
        variables |= {f"r_{dtype}": random_array(rng, dtype, (3, 4, 5)) for dtype in INTEGER_DTYPES}
    # These are too large to be looked into on opening.
    variables["large"] = rng.normal(size=(300, 200)) + 1j * rng.normal(size=(300, 200))
    variables["large_sparse"] = scipy.sparse.random_array((500, 400), density=0.4, rng=rng) * (1 + 2j)
    scipy.io.savemat(tmp_path / "x.mat", variables, **options)
    check_all(tmp_path / "x.mat", as_scipy_reads(tmp_path / "x.mat"), tmp_path, rng)


def test_files_that_matlab_wrote(tmp_path):
    paths = [path for path in SCIPY_FILES.glob("test*.mat") if "hdf5" not in path.name]
    assert len(paths) > 80
    for path in paths:
        check_all(path, as_scipy_reads(path), tmp_path)


@pytest.mark.parametrize("dtype", NUMPY_DTYPES)
def test_tiff_dtypes_and_storage(dtype, tmp_path, rng):
    kind = np.dtype(dtype).kind
    for compression in (None, "lzw", "zlib", "packbits", "zstd", "lzma"):
        layout = [{}, {"rowsperstrip": 5}, {"tile": (16, 32)}][rng.integers(3)]
        samples = [None, "contig", "separate"][rng.integers(3)] if kind != "b" else None
        shape = {None: (2, 3, 21, 37), "contig": (2, 21, 37, 3), "separate": (2, 3, 21, 37)}[samples]
        path = write_tiff(
            tmp_path / "x.tif",
            random_array(rng, dtype, shape),
            compression=compression,
            predictor=compression is not None and kind in "iuf" and dtype[-2:] != "64" or None,
            byteorder="<>"[rng.integers(2)],
            bigtiff=bool(rng.integers(2)),
            planarconfig=samples,
            metadata=[None, {}][rng.integers(2)],
            **layout,
        )
        check_all(path, as_tifffile_reads(path), tmp_path, rng)


@pytest.mark.parametrize("bits", [2, 3, 4, 7, 10, 12, 14])
def test_tiff_packed_widths(bits, tmp_path, rng):
    values = rng.integers(0, 1 << bits, (2, 9, 13), "uint8" if bits < 8 else "uint16")
    check_all(write_tiff(tmp_path / "x.tif", values, bitspersample=bits), {"data": values}, tmp_path, rng)


@pytest.mark.parametrize("shape", [(), (5,), (1, 1), (4, 1), (3, 1, 4, 1, 5, 1), (0, 3)], ids=str)
@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.filterwarnings("ignore:.*zero-size")
def test_tiff_odd_shapes(shape, compression, tmp_path, rng):
    values = random_array(rng, "int16", shape)
    path = write_tiff(tmp_path / "x.tif", values, compression=compression, photometric=None)
    assert_identical(read(path, tmp_path), values)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(("sample_format", "bits"), [(3, 24), (5, 32), (5, 64), (2, 24), (2, 40), (2, 4)])
def test_tiff_types_that_tifffile_does_not_write(sample_format, bits, order, tmp_path, rng):
    stored = random_array(rng, "int8", (5, bits))
    path = write_tiff(tmp_path / "x.tif", stored, byteorder=order, metadata=None)
    with tifffile.TiffFile(path, mode="r+") as file:
        for name, value in (("ImageWidth", 8), ("BitsPerSample", bits), ("SampleFormat", sample_format)):
            file.pages.first.tags[name].overwrite(value)
    if sample_format != 2:
        expected = tifffile.imread(path)
    elif bits == 4:
        expected = np.stack([stored >> 4, stored << 4 >> 4], -1)
    else:
        endian = "little" if order == "<" else "big"
        expected = np.array([int.from_bytes(one, endian, signed=True) for one in stored.reshape(40, -1)])
    np.testing.assert_array_equal(read(path, tmp_path), expected.reshape(5, 8))


def test_tiff_of_metamorph(tmp_path):
    values = picture("uint16", (3, 5, 6))
    path = write_tiff(tmp_path / "x.stk", values[0], metadata=None, extratags=[(33629, 4, 3, (0, 0, 0))])
    path.write_bytes(path.read_bytes() + values[1:].tobytes())
    check_all(path, {"data": values}, tmp_path)


def test_tiff_with_scattered_directories_at_a_url(tmp_path, serve):  # noqa: F811 - a fixture.
    values = picture("uint8", (20, 200, 300))
    first, *others = map(Image.fromarray, values)
    first.save(tmp_path / "x.tif", save_all=True, append_images=others)
    check_all(serve(tmp_path / "x.tif"), {"data": values}, tmp_path)


@pytest.mark.parametrize("compression", ["group3", "group4", "tiff_ccitt", "jpeg", "tiff_lzw"])
def test_tiff_from_libtiff(compression, tmp_path):
    is_fax = compression not in ("jpeg", "tiff_lzw")
    values = picture("bool", (300, 401)) if is_fax else picture("uint8", (300, 401, 3))
    Image.fromarray(values).save(tmp_path / "x.tif", compression=compression)
    check_all(tmp_path / "x.tif", as_tifffile_reads(tmp_path / "x.tif"), tmp_path)


def test_tiff_series_levels_and_volumes(tmp_path, rng):
    with tifffile.TiffWriter(tmp_path / "plain.tif") as writer:
        for shape in ((40, 60), (20, 30), (7, 9), (10, 15), (7, 9)):
            writer.write(random_array(rng, "uint8", shape), metadata=None)
    volume = random_array(rng, "uint16", (5, 20, 33))
    sparse = (None if number % 3 else volume[0, :16, :16] for number in range(6))
    tifffile.imwrite(tmp_path / "sparse.tif", sparse, shape=(32, 48), dtype="uint16", tile=(16, 16))
    for path in (
        tmp_path / "plain.tif",
        tmp_path / "sparse.tif",
        write_pyramid(tmp_path / "x.ome.tif"),
        write_tiff(tmp_path / "volume.tif", volume, volumetric=True, tile=(2, 16, 16), compression="lzw"),
        write_tiff(tmp_path / "modulo.ome.tif", picture("uint8", (2, 5, 6, 7)), metadata={"axes": "THYX"}),
    ):
        check_all(path, as_tifffile_reads(path), tmp_path, rng)


@pytest.mark.parametrize(
    "kind", [nibabel.Nifti1Image, nibabel.Nifti2Image, nibabel.Nifti1Pair, nibabel.Nifti2Pair]
)
def test_nifti(kind, tmp_path, rng):
    for dtype in (*INTEGER_DTYPES, "float32", "float64", "complex64", "complex128", "scaled"):
        name = ("x.nii" if "Image" in kind.__name__ else "x.img") + ["", ".gz"][rng.integers(2)]
        shape = (3, 4, 5, 2, 3)[: rng.integers(1, 6)]
        values = rng.normal(size=shape) if dtype == "scaled" else random_array(rng, dtype, shape)
        stored = "int16" if dtype == "scaled" else dtype
        path = write_nifti(tmp_path / name, values, kind, "<>"[rng.integers(2)], stored=stored)
        check_all(path, {"data": as_nibabel_reads(path)}, tmp_path, rng)
    assert_identical(read(path, tmp_path, "--raw"), nibabel.load(path).dataobj.get_unscaled())
    for flags in ((), ("--raw",)):
        assert_identical(run_script(path, "data", *flags)[0], read(path, tmp_path, *flags))


def test_files_of_nibabel(tmp_path):
    paths = list(NIBABEL_FILES.glob("*.nii*"))
    assert len(paths) > 5
    for path in paths:
        check_all(path, {"data": as_nibabel_reads(path)}, tmp_path)


def test_wherever_they_lie_with_their_scripts(tmp_path):
    values = picture("float32", (4, 5, 6))
    folder = tmp_path / "folder"
    folder.mkdir()
    scipy.io.savemat(folder / "a.mat", {"s": {"v": values}}, do_compression=True)
    write_tiff(folder / "b.tif", values, compression="zlib")
    write_nifti(folder / "c.nii", values)
    write_nifti(folder / "d.hdr", values, nibabel.Nifti1Pair)
    with zipfile.ZipFile(tmp_path / "x.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.iterdir()):
            archive.write(path, path.name)
    for source in (folder, tmp_path / "x.zip"):
        check_all(source, dict.fromkeys(("a.mat/s/v", "b.tif", "c.nii", "d.hdr"), values), tmp_path)
        cli("check", source)
        for name in ("a.mat/s/v", "b.tif", "c.nii", "d.hdr"):
            assert_identical(run_script(source, name, "--slice=1, ::-2")[0], values[1, ::-2])
    for file, name, library in (
        ("a.mat", "s/v", "loadmat"),
        ("b.tif", "data", "imread"),
        ("c.nii", "data", "nibabel"),
    ):
        packed = tmp_path / f"{file}.gz"
        packed.write_bytes(gzip.compress((folder / file).read_bytes()))
        for source in (folder / file, packed):
            array, script = run_script(source, name)
            assert library in script
            assert_identical(array, values)
            assert_identical(read(source, tmp_path, name), values)
