"""NetCDF, and Zarr with named dimensions, against xarray."""

import gzip
import json
import zipfile

import numpy as np
import pytest
import scipy.io
import xarray
import zarr
from cf_samples import NETCDF3, VARIABLES, as_xarray_reads, values_of, write_netcdf, write_zarr
from support import assert_identical, cli, cli_json, export, index_text, random_index
from test_snippets import run_script

KINDS = [*NETCDF3, "zarr2", "zarr3", "NETCDF4", "NETCDF4_CLASSIC"]


def written(kind, folder):
    if not kind.startswith("zarr"):
        return write_netcdf(folder / "x.nc", kind)
    return write_zarr(folder / "x.zarr", int(kind[-1]), write_netcdf(folder / "x.nc", "NETCDF4"))


def read(source, folder, *arguments):
    return np.load(export(source, folder / "out.npy", *arguments))


@pytest.mark.parametrize("kind", KINDS)
def test_every_variable(kind, tmp_path, rng):
    path = written(kind, tmp_path)
    variables = as_xarray_reads(path)
    rows = {row["name"]: row for row in cli_json("ls", path)["arrays"]}
    assert rows.keys() == variables.keys()
    for name, variable in variables.items():
        assert tuple(rows[name].get("dims", ())) == variable.dims
        assert rows[name].get("units") == variable.attrs.get("units")
        for index in ((...,), random_index(rng, variable.shape)):
            expected = np.asarray(values_of(variable)[index])
            assert_identical(read(path, tmp_path, name, f"--slice={index_text(index)}"), expected, name)


@pytest.mark.parametrize("kind", KINDS)
def test_raw_values(kind, tmp_path):
    path = written(kind, tmp_path)
    for name, variable in as_xarray_reads(path, decode_cf=False).items():
        if variable.dtype.kind in "iuf":
            assert_identical(read(path, tmp_path, name, "--raw"), variable.values, name)


@pytest.mark.parametrize("kind", [KINDS[0], *KINDS[3:]])
def test_scripts(kind, tmp_path):
    path = written(kind, tmp_path)
    for name in ("sst", "time_bnds", "plain", "station", "scalar"):
        for flags in ((), ("--raw",)):
            options = (*flags, "--slice=" + ("..." if name == "scalar" else "::-2"))
            array, script = run_script(path, name, *options)
            assert_identical(array, read(path, tmp_path, name, *options), script)
    assert "xr.open_dataset" in run_script(path, "sst")[1]


@pytest.mark.parametrize(
    "units",
    [
        "days since 1850-1-1",
        "Days since 1900-01-01 00:00:00 UTC",
        "hours since 1800-01-01 00:00:0.0",
        "hour since 2000-01-01T12:30Z",
        "hrs since 2000-01-01",
        "minutes since 1999-12-31 23:59:59.5 -06:00",
        "seconds since 1970-01-01 00:00:00 0:00",
        "seconds since 19811231",
        "milliseconds since 2016-02-29",
        "days since 2000",
        "days since 1500-03-01",
        "days since 0001-01-01 00:00:00",
    ],
)
@pytest.mark.parametrize("calendar", ["standard", "proleptic_gregorian"])
@pytest.mark.parametrize("dtype", ["i4", "f4", "f8"])
def test_times(units, calendar, dtype, tmp_path, rng):
    start = 730_000 if "0001" in units else 150_000 if "1500" in units else 0
    counts = start + np.sort(rng.uniform(0, 30_000, 5))
    path = write_netcdf(
        tmp_path / "t.nc",
        NETCDF3[0],
        {"t": (dtype, ("lon",), counts, {"units": units, "calendar": calendar})},
    )
    assert_identical(read(path, tmp_path, "t"), as_xarray_reads(path)["t"].values)


def test_scipy_in_a_zip_and_gzipped(tmp_path):
    path = tmp_path / "x.nc"
    xarray.Dataset(as_xarray_reads(write_netcdf(tmp_path / "a.nc", NETCDF3[0])))[["sst"]].to_netcdf(
        path, engine="scipy"
    )
    with scipy.io.netcdf_file(path, mmap=False) as file:
        stored = file.variables["sst"].data
    with zipfile.ZipFile(tmp_path / "x.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, "x.nc")
    (tmp_path / "x.gz").write_bytes(gzip.compress(path.read_bytes()))
    for source, name in ((tmp_path / "x.zip", "x.nc/sst"), (tmp_path / "x.gz", "sst")):
        assert_identical(read(source, tmp_path, name), as_xarray_reads(path)["sst"].values)
        assert_identical(read(source, tmp_path, name, "--raw"), stored)
        assert_identical(run_script(source, name)[0], as_xarray_reads(path)["sst"].values)


def test_coordinates_of_the_wrong_length_spoil_only_themselves(tmp_path):
    path = write_zarr(tmp_path / "x.zarr", 3, write_netcdf(tmp_path / "x.nc", "NETCDF4"), "sst")
    expected = as_xarray_reads(path)["sst"].values
    metadata = path / "lat" / "zarr.json"
    metadata.write_text(json.dumps(json.loads(metadata.read_text()) | {"shape": [3]}))
    assert "'lat' has length 4, but 3 coordinates" in cli("stats", path, "sst").stderr
    assert_identical(read(path, tmp_path, "sst"), expected)


def test_several_missing_values(tmp_path):
    variable = (*VARIABLES["plain"][:3], {"missing_value": np.int32([5, 2]), "_FillValue": 1})
    path = write_netcdf(tmp_path / "x.nc", NETCDF3[0], {"v": variable})
    assert_identical(read(path, tmp_path, "v"), as_xarray_reads(path)["v"].values)


@pytest.mark.parametrize("dtype", ["f8", "i4"])
def test_durations_are_not_cut_to_the_named_unit(dtype, tmp_path, rng):
    attributes = {"units": "days" if dtype == "f8" else "milliseconds", "dtype": "timedelta64[s]"}
    path = write_netcdf(
        tmp_path / "x.nc", NETCDF3[0], {"v": (dtype, ("lon",), rng.uniform(0, 3000, 5), attributes)}
    )
    difference = read(path, tmp_path, "v") - as_xarray_reads(path)["v"].values
    assert abs(difference).max() < np.timedelta64(1, "us")


def test_a_date_with_its_year_last_is_not_guessed(tmp_path):
    attributes = {"units": "days since 01-01-1970", "calendar": "proleptic_gregorian"}
    path = write_netcdf(tmp_path / "x.nc", NETCDF3[0], {"v": ("i4", ("lon",), range(5), attributes)})
    assert "'01-01-1970' is not a date" in cli("show", path).stderr


def test_zarr_scalars_and_missing_values_in_json(tmp_path):
    dataset = xarray.Dataset({"s": ((), 3.5)})
    dataset.to_zarr(
        tmp_path / "s.zarr",
        encoding={"s": {"dtype": "i2", "scale_factor": 0.5, "_FillValue": -1}},
        consolidated=False,
    )
    assert read(tmp_path / "s.zarr" / "s", tmp_path) == 3.5
    for dtype, missing in (("u8", 2**64 - 1), ("f2", 0.1)):
        options = {"dimension_names": ["x"], "attributes": {"missing_value": missing}}
        zarr.create_array(tmp_path / dtype, data=np.array([1, missing], dtype), **options)
        np.testing.assert_array_equal(read(tmp_path / dtype, tmp_path), [1, np.nan])


@pytest.mark.parametrize("operation", ["mean", "sum", "min", "max", "std"])
def test_reductions_leave_out_what_is_masked(operation, tmp_path, rng):
    stored = np.where(rng.random((3, 4, 5)) < 0.4, -32768, rng.integers(0, 900, (3, 4, 5)))
    stored[:, 0, 0] = stored[0, 1] = -32768
    path = write_netcdf(
        tmp_path / "x.nc", NETCDF3[0], {"sst": ("i2", VARIABLES["sst"][1], stored, VARIABLES["sst"][3])}
    )
    sst = as_xarray_reads(path)["sst"]
    for axis in (0, 2):
        expected = getattr(sst, operation)(sst.dims[axis], **({"min_count": 1} if operation == "sum" else {}))
        np.testing.assert_allclose(
            read(path, tmp_path, "--reduce", operation, "--axis", axis), expected, atol=1e-9
        )
