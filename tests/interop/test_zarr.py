"""Slices of what zarr-python has written equal its own."""

import json
import zipfile

import netCDF4
import numcodecs
import numpy as np
import pytest
import zarr
from support import assert_identical, cli, cli_json, export, index_text, random_array, random_index
from zarr_samples import CASES, as_we_read

pytestmark = pytest.mark.filterwarnings("ignore")
versions = pytest.mark.parametrize("version", [2, 3])


def check_slices(rng, source, name, expected, count, *options):
    for index in [(...,), *(random_index(rng, expected.shape) for _ in range(count))]:
        out = export(source, source.with_name("out.npy"), name, f"--slice={index_text(index)}", *options)
        actual, wanted = np.load(out), np.asarray(expected[index], expected.dtype)
        if wanted.dtype.kind == "S" and actual.dtype.kind == "U":
            actual = np.char.encode(actual)
        assert_identical(actual, wanted, f"{name}[{index_text(index)}]")


@versions
@pytest.mark.parametrize("kind", CASES)
def test_every_case(kind, version, rng, tmp_path):
    group = zarr.create_group(tmp_path / "store", zarr_format=version)
    for case in CASES[kind](version):
        for name, expected in as_we_read(case.name, np.asarray(case.write(group)[...])).items():
            check_slices(rng, tmp_path / "store", name, expected, 2)


@pytest.mark.parametrize(
    "options",
    [
        {"zarr_format": 2, "chunks": (9, 100, 64), "order": "F"},
        {"chunks": (16, 16, 32), "shards": (32, 128, 128)},
        {"chunks": (40, 300, 200), "compressors": None},
        {"chunks": (9, 331, 201), "compressors": [zarr.codecs.GzipCodec(level=1), zarr.codecs.ZstdCodec()]},
    ],
    ids=["fortran", "sharded", "read_in_part", "streamed"],
)
def test_large(options, rng, tmp_path):
    values = random_array(rng, "float32", (41, 331, 201))
    zarr.create_array(tmp_path / "a", data=values, **options)
    check_slices(rng, tmp_path / "a", "data", values, 4)
    check_slices(rng, tmp_path / "a", "data", values, 1, "--memory", "512KiB")


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("cname", "shuffle"), [("lz4", 1), ("zstd", 1), ("lz4hc", 0), ("lz4", 2)])
def test_columns_and_bands_of_large_chunks(cname, shuffle, order, rng, tmp_path):
    """A column decodes little of a Blosc chunk, and a band of whole chunks is decoded in its place."""
    for dtype in ("<f4", ">i2"):
        values = (rng.standard_normal((1300, 1100)) * 99).astype(dtype)
        options = {"compressors": numcodecs.Blosc(cname, shuffle=shuffle), "order": order, "overwrite": True}
        zarr.create_array(tmp_path / "a", data=values, chunks=(600, 1100), zarr_format=2, **options)
        for index in (np.s_[:, 1099], np.s_[::-3, 7], np.s_[601, :], np.s_[:, :], np.s_[::-1, ::-1]):
            out = export(tmp_path / "a", tmp_path / "out.npy", f"--slice={index_text(index)}")
            np.testing.assert_array_equal(np.load(out), values[index], index_text(index))


def test_statistics_chunk_by_chunk(rng, tmp_path):
    values = rng.standard_normal((2100, 1000))
    values[300:700] = 0  # Some chunks are then absent.
    zarr.create_array(tmp_path / "a", data=values, chunks=(128, 1000))
    (found,) = cli_json("stats", tmp_path / "a")["arrays"]
    expected = {"count": values.size, "zeros": 400_000, "max": values.max(), "std": values.std()}
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-12)


@versions
def test_zip_store(version, rng, tmp_path):
    values = random_array(rng, "int16", (20, 30))
    with zarr.storage.ZipStore(tmp_path / "a.zip", mode="w", compression=zipfile.ZIP_DEFLATED) as store:
        array = zarr.create_group(store, zarr_format=version).create_array("g/a", data=values, chunks=(7, 7))
        # Each of these adds a second member with a name that the zip has already.
        array.attrs["late"] = True
        array[3] = values[3] = 5
    check_slices(rng, tmp_path / "a.zip", "g/a", values, 4)
    assert cli_json("ls", tmp_path / "a.zip", "-l")["arrays"][0]["attributes"] == {"late": "true"}


def test_sub_arrays_in_version_2(rng, tmp_path):
    """zarr-python 2 wrote these, as NumPy's `descr`. Version 3 of the library cannot."""
    values = np.zeros(5, [("a", ">i2", (2, 3)), ("b", "S3")])
    values["a"] = random_array(rng, "int16", (5, 2, 3))
    (folder := tmp_path / "a").mkdir()
    metadata = {"zarr_format": 2, "shape": [7], "chunks": [5], "dtype": values.dtype.descr, "order": "C"}
    (folder / ".zarray").write_text(json.dumps(metadata | {"compressor": None, "fill_value": None}))
    (folder / "0").write_bytes(values.tobytes())
    check_slices(rng, folder, "data/a", np.concatenate([values["a"], np.zeros((2, 2, 3), "int16")]), 6)


NETCDF_OPTIONS = [
    *({"compression": name} for name in (None, "zlib", "zstd", "bzip2", "blosc_lz4")),
    {"compression": "zlib", "shuffle": False},
    {"compression": "zlib", "fletcher32": True},
]


@pytest.mark.parametrize("mode", ["zarr", "nczarr"])
def test_what_netcdf_writes(mode, rng, tmp_path):
    cases = [("f4", options) for options in NETCDF_OPTIONS]
    cases += [(dtype, {"compression": "zlib"}) for dtype in ("u1", "i2", "u8", "f8", str)]
    cases += [(">f8", {"compression": "zlib", "endian": "big"})]
    address = f"file://{tmp_path}/store#mode={mode},file"
    with netCDF4.Dataset(address, "w") as file:
        axes = file.createDimension("y", 40), file.createDimension("x", 60)
        for number, (dtype, options) in enumerate(cases):
            variable = file.createVariable(f"v{number}", dtype, axes, chunksizes=(20, 45), **options)
            # netCDF-C swaps the bytes of a big-endian variable's fill value.
            rows = 40 if "endian" in options else 20
            variable[:rows] = np.arange(60 * rows).reshape(rows, 60).astype(dtype)
    with netCDF4.Dataset(address) as file:
        file.set_auto_mask(False)
        for name, variable in file.variables.items():
            check_slices(rng, tmp_path / "store", name, variable[:].astype(variable.dtype), 1, "--raw")
        # Other releases of netCDF-C put numbers in quotes, or give no size.
        metadata = tmp_path / "store/v1/.zarray"
        written = metadata.read_text()
        for size in ', "elementsize": "0"', "":
            metadata.write_text(
                written.replace(', "elementsize": 0', size).replace('"level": 4', '"level": "4"')
            )
            check_slices(rng, tmp_path / "store", "v1", file["v1"][:], 0, "--raw")


def test_to_zarr_python_a_shuffle_of_size_0_does_nothing(rng, tmp_path):
    values = random_array(rng, "float32", (20,))
    zarr.create_array(tmp_path / "a", data=values, zarr_format=2, filters=[numcodecs.Shuffle(0)])
    check_slices(rng, tmp_path / "a", "data", values, 0)


def test_unknown_codec_is_named(tmp_path):
    zarr.create_array(tmp_path / "a", data=np.ones(4), compressors=zarr.codecs.numcodecs.JenkinsLookup3())
    assert "numcodecs.jenkins_lookup3" in cli("show", tmp_path / "a", status=2).stderr
