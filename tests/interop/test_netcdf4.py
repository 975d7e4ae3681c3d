"""What NetCDF-4 adds to NetCDF-3, and exports to .h5, against xarray."""

import warnings

import h5py
import numpy as np
import pytest
import xarray
from cf_samples import NETCDF3, VARIABLES, as_xarray_reads, values_of, write_netcdf, write_zarr
from netcdf4_samples import (
    FEW,
    arrays_in,
    variables_in,
    write_as_early_netcdf_c,
    write_groups,
    write_with_h5netcdf,
)
from support import assert_identical, cli, cli_json, export, index_text, random_index
from test_snippets import run_script

ENGINES = ["netcdf4", "h5netcdf"]


def read(source, *arguments):
    return np.load(export(source, source.with_name("out.npy"), *arguments))


def rows_of(source, *options):
    return {row["name"]: row for row in cli_json("ls", source, *options)["arrays"]}


def opened(path, engine="netcdf4", **options):
    with warnings.catch_warnings(action="ignore"):
        return xarray.load_dataset(path, engine=engine, **options)


def write_without_properties(path):
    with h5py.File(write_with_h5netcdf(path), "r+") as file:
        del file.attrs["_NCProperties"]
    return path


@pytest.mark.parametrize(
    "write", [write_groups, write_as_early_netcdf_c, write_with_h5netcdf, write_without_properties]
)
def test_every_variable(write, tmp_path, rng):
    path = write(tmp_path / "x.nc")
    arrays, rows = arrays_in(path), rows_of(path)
    assert cli_json("ls", path)["format"] == "hdf5"
    assert rows.keys() == arrays.keys()
    for name, variable in variables_in(path).items():
        assert name not in rows or tuple(rows[name]["dims"]) == variable.dims
    for name, values in arrays.items():
        if values.dtype.hasobject:
            for number, item in enumerate(values):
                assert_identical(read(path, name, f"--slice={number}"), item, name)
            continue
        for index in ((...,), random_index(rng, values.shape)):
            expected = np.asarray(values[index])
            assert_identical(read(path, name, f"--slice={index_text(index)}"), expected, name)


def test_an_unmarked_file_whose_dimension_comes_last(tmp_path):
    """As early h5netcdf wrote it."""
    with h5py.File(path := tmp_path / "x.nc", "w") as file:
        file.create_dataset("x", (2,), "f4").make_scale(
            "This is a netCDF dimension but not a netCDF variable."
        )
        for number in range(20):
            file.create_dataset(f"a{number}", data=[1, 2]).dims[0].attach_scale(file["x"])
    assert rows_of(path).keys() == as_xarray_reads(path).keys()


def test_scripts_in_groups(tmp_path):
    path = write_groups(tmp_path / "x.nc")
    for name in ("sea/deep/heat", "packed", "x", "short_i8"):
        for flags in ((), ("--raw",)):
            array, script = run_script(path, name, *flags)
            assert_identical(array, read(path, name, *flags), script)
    assert 'group="sea/deep"' in run_script(path, "sea/deep/heat")[1]


@pytest.mark.parametrize("track_order", [False, True])
def test_plain_hdf5_is_not_decoded(track_order, tmp_path):
    with h5py.File(path := tmp_path / "x.h5", "w", track_order=track_order) as file:
        data = file.create_dataset("data", data=np.int16([[1, -9, 3], [4, 5, 6]]))
        data.attrs.update({"scale_factor": 0.5, "_FillValue": np.int16(-9), "units": "K"})
        file["axes/y"], file["axes/x"] = [0.5, 1.5], [1, 2]
        file["axes/y"].attrs["units"] = "mm"
        for axis, name in enumerate(("axes/y", "axes/x")):
            file[name].make_scale("height" if axis == 0 else "")
            data.dims[axis].attach_scale(file[name])
        stored = data[:]
    rows = rows_of(path)
    assert (rows["data"]["dims"], rows["data"].get("units")) == (["height", "x"], None)
    assert rows["axes/y"]["units"] == "mm"
    assert "'x' has length 3, but a scale of shape (2,)" in cli("stats", path, "data").stderr
    assert_identical(read(path, "data"), stored)

    out = export(path, tmp_path / "out.h5", "data")
    assert_identical(read(out, "data"), stored)
    for engine in ENGINES:
        back = opened(out, engine)["data"]
        assert_identical(back.values, stored)
        assert (list(back.coords), back.height.values.tolist()) == (["height"], [0.5, 1.5])
        assert back.attrs["unapplied_scale_factor"] == 0.5


@pytest.mark.parametrize("flags", [(), ("--compress",), ("--raw",)], ids=str)
def test_xarray_reads_our_exports(flags, tmp_path, rng):
    path = write_netcdf(tmp_path / "x.nc", "NETCDF4")
    dataset = opened(path)
    for name, variable in dataset.variables.items():
        is_text = variable.dtype.kind in "SUO"
        if is_text and "--raw" in flags:
            continue
        index = tuple(item for item in random_index(rng, variable.shape) if item is not None) or (...,)
        option = f"--slice={index_text(index)}"
        out = export(path, tmp_path / "out.h5", name, option, *flags)
        expected = dataset[name][index].copy()
        for each in (expected, *expected.coords.values()) if name != "time_bnds" else ():
            each.attrs.pop("bounds", None)
        if is_text:
            expected = expected.copy(data=values_of(expected.variable))
        for engine in ENGINES:
            xarray.testing.assert_identical(opened(out, engine)[name], expected)
        assert_identical(read(out, name), read(path, name, option), name + option)
        if variable.dtype.kind in "biuf":
            with h5py.File(out) as file:
                raw = ["--raw"] * ("--raw" in flags)
                assert_identical(np.asarray(file[name][()]), read(path, name, option, *raw), name)


def test_exports_have_the_coordinates_of_outer_groups(tmp_path):
    path = write_groups(tmp_path / "x.nc")
    for engine in ENGINES:
        heat = opened(export(path, tmp_path / "out.h5", "sea/deep/heat"), engine, group="sea/deep").heat
        assert_identical(heat.time.values, as_xarray_reads(path)["time"].values)
        assert (heat.y.values.tolist(), heat.y.units) == ([10, 20], "m")
        height = opened(export(path, tmp_path / "out.h5", "land/height"), engine, group="land").height
        assert (height.dims, list(height.coords)) == (("y",), [])
        assert opened(export(path, tmp_path / "out.h5", "x"), engine).x.dims == ("y", "x_2")
        named = opened(export(path, tmp_path / "out.h5", "name", "--slice=None"), engine).name
        assert (named.dims, named.name_2.values.tolist()) == (("dim_0", "name_2"), ["ab", "cde"])


def test_attributes_that_no_longer_hold(tmp_path):
    stale = {"valid_range": np.int16([0, 3000]), "coordinates": "height lat", "grid_mapping": "crs"}
    variables = FEW | {"sst": (*FEW["sst"][:3], FEW["sst"][3] | stale | {"long_name": "heat"})}
    variables["time"] = (*FEW["time"][:3], FEW["time"][3] | {"calendar": "360_day"})
    path = write_netcdf(tmp_path / "x.nc", NETCDF3[0], variables)
    with h5py.File(export(path, tmp_path / "out.h5", "sst")) as file:
        kept = dict(file["sst"].attrs)
        assert kept.keys() == {"DIMENSION_LIST", "units", "long_name", "coordinates"}
        assert kept["coordinates"] == "lat"
        assert "bounds" not in file["time"].attrs
    with h5py.File(export(path, tmp_path / "out.h5", "sst", "--raw")) as file:
        assert {"valid_range", "scale_factor", "_FillValue"} < file["sst"].attrs.keys()
    bounds = opened(export(path, tmp_path / "out.h5", "time_bnds")).time_bnds
    assert bounds.values.tolist() == opened(path).time_bnds.values.tolist()


@pytest.mark.parametrize("version", [2, 3])
def test_a_raw_export_of_zarr(version, tmp_path):
    path = write_zarr(tmp_path / "x.zarr", version, write_netcdf(tmp_path / "x.nc", "NETCDF4", VARIABLES))
    for name in ("sst", "masked_float"):
        back = opened(export(path, tmp_path / "out.h5", name, "--raw"))[name]
        assert_identical(back.values, as_xarray_reads(path)[name].values)
