"""Each format's own library reads back what we export."""

import csv
import zipfile

import idx2numpy
import numpy as np
import pytest
import torch
from checkpoints import array_of
from PIL import Image
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from sources import NPY, SAFETENSORS
from support import (
    FIXTURES,
    FLOAT8_DTYPES,
    HPT_DTYPES,
    IDX_DTYPES,
    REAL_DTYPES,
    SAFETENSORS_DTYPES,
    as_exported_to_npy,
    assert_identical,
    cli,
    export,
    load_hpt,
    random_array,
)


@pytest.fixture
def exported(tmp_path):
    def export_array(array, suffix, *options):
        source = (SAFETENSORS if array.dtype.name in ("bfloat16", *FLOAT8_DTYPES) else NPY).write(
            tmp_path, array
        )
        return export(source, tmp_path / f"out.{suffix}", "data", *options)

    return export_array


@pytest.mark.parametrize("dtype", [*HPT_DTYPES, *FLOAT8_DTYPES])
def test_npy(dtype, rng, exported):
    array = random_array(rng, dtype, (3, 4, 5))
    assert_identical(np.load(exported(array, "npy")), as_exported_to_npy(array))


@pytest.mark.parametrize("dtype", [*HPT_DTYPES, *FLOAT8_DTYPES])
def test_npz(dtype, rng, exported):
    array = random_array(rng, dtype, (3, 4, 5))
    with np.load(exported(array, "npz")) as archive:
        assert archive.files == ["data"]
        assert_identical(archive["data"], as_exported_to_npy(array))


@pytest.mark.parametrize("shape", [(), (0, 3), (7, 331, 301)], ids=str)
def test_npz_shapes_and_names(shape, rng, exported):
    array = random_array(rng, "float32", shape)
    out = exported(array, "npz", "--as", "layer/größe 1")
    with zipfile.ZipFile(out) as archive:
        assert archive.testzip() is None
    with np.load(out) as archive:
        assert_identical(archive["layer/größe 1"], array)


@pytest.mark.parametrize("dtype", SAFETENSORS_DTYPES)
@pytest.mark.parametrize("shape", [(), (0, 3), (7, 331, 301)], ids=str)
def test_safetensors(dtype, shape, rng, exported):
    array = random_array(rng, dtype, shape)
    name = 'größe "重み" 🙂'
    assert_identical(array_of(load_file(exported(array, "safetensors", "--as", name))[name]), array)


def test_safetensors_keeps_float4_and_metadata(rng, tmp_path):
    packed = torch.from_numpy(random_array(rng, "uint8", (900, 301)))
    metadata = {"format": "pt", "note": 'two\nlines, "größe"'}
    save_file({"data": packed.view(torch.float4_e2m1fn_x2)}, tmp_path / "in", metadata)
    with safe_open(export(tmp_path / "in", tmp_path / "out.safetensors", "--slice=::-1"), "pt") as file:
        assert file.metadata() == metadata
        assert file.get_tensor("data").dtype == torch.float4_e2m1fn_x2
        assert torch.equal(file.get_tensor("data").view(torch.uint8), packed.flip(0))


@pytest.mark.parametrize("dtype", IDX_DTYPES)
@pytest.mark.parametrize("shape", [(9,), (3, 4, 5), (7, 331, 301)], ids=str)
def test_idx(dtype, shape, rng, exported):
    array = random_array(rng, dtype, shape)
    assert_identical(idx2numpy.convert_from_file(str(exported(array, "idx"))), array)


@pytest.mark.parametrize("dtype", [dtype for dtype in HPT_DTYPES if dtype != "bool"])
def test_hpt(dtype, rng, exported):
    array = random_array(rng, dtype, (3, 4, 5))
    assert_identical(load_hpt(exported(array, "hpt"), "data", dtype), array)


@pytest.mark.parametrize("dtype", FLOAT8_DTYPES)
def test_hpt_widens_float8(dtype, rng, exported):
    array = random_array(rng, dtype, (30, 40))
    assert_identical(load_hpt(exported(array, "hpt"), "data", "float32"), array.astype("float32"))


def test_hpt_bool(rng, exported):
    array = random_array(rng, "bool", (3, 4, 5))
    out = exported(array, "hpt")
    # The crate writes bool but cannot load it, so have it load the same bytes as u8.
    before, label, after = out.read_bytes().rpartition(b'"bool"')
    assert label
    out.write_bytes(before + b'"u8"' + after)
    assert_identical(load_hpt(out, "data", "uint8"), array.view("uint8"))


@pytest.mark.parametrize("shape", [(1,), (7, 331, 301), (510, 1024), (700_001,), (3, 300_000)], ids=str)
def test_hpt_chunking(shape, rng, exported):
    array = random_array(rng, "int32", shape)
    assert_identical(load_hpt(exported(array, "hpt"), "data", "int32"), array)


def test_hpt_slice(rng, exported):
    array = random_array(rng, "float64", (900, 700))
    out = exported(array, "hpt", "--slice=::-2, 3:650")
    assert_identical(load_hpt(out, "data", "float64"), array[::-2, 3:650])


@pytest.mark.parametrize("name", ["b(1)", 'say "hi"', "back\\slash", "größe 重み", "a/b", "place_holder0"])
def test_hpt_names(name, rng, exported):
    array = random_array(rng, "uint8", (2, 3))
    assert_identical(load_hpt(exported(array, "hpt", "--as", name), name, "uint8"), array)


@pytest.mark.parametrize("dtype", [dtype for dtype in REAL_DTYPES if dtype != "bool"])
def test_csv_loses_no_digit(dtype, rng, exported):
    array = random_array(rng, dtype, (17, 9))
    if array.dtype.kind == "f":
        array[0, :2] = np.finfo(dtype).max, np.finfo(dtype).smallest_subnormal
    assert_identical(np.loadtxt(exported(array, "csv"), dtype, delimiter=",", encoding="ascii"), array)


def test_csv_quotes_strings(exported):
    rows = [["plain", "a,b", 'say "hi"'], ["two\nlines", "", "größe"]]
    with exported(np.array(rows), "csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == rows


@pytest.mark.parametrize(("shape", "mode"), [((31, 45), "L"), ((31, 45, 3), "RGB"), ((31, 45, 4), "RGBA")])
def test_png_keeps_pixels(shape, mode, rng, exported):
    # A narrow range shows whether the values were stretched.
    array = rng.integers(40, 200, shape, "uint8")
    with Image.open(exported(array, "png")) as image:
        assert_identical(np.asarray(image.convert(mode)), array)


def test_refuses_a_lossy_export(rng, tmp_path):
    source = NPY.write(tmp_path, random_array(rng, "int64", (3, 4)))
    out = tmp_path / "out.idx"
    out.write_bytes(b"old")
    assert cli("export", source, "-o", out, status=2).stderr.strip()
    assert out.read_bytes() == b"old"


def test_numpy_reads_member_names_written_in_the_c_locale(tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    out = export(FIXTURES / "npy" / "rank1.npy", tmp_path / "out.npz", "--as", "größe 重み")
    assert np.load(out).files == ["größe 重み"]
