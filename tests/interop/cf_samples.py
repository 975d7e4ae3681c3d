"""Variables that use each of the CF conventions, written by netCDF4, and what xarray makes of them."""

import warnings
from pathlib import Path

import netCDF4
import numpy as np
import xarray

NETCDF3 = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"]
MAP = ("time", "lat", "lon")
RAMP = np.arange(60).reshape(3, 4, 5)
f4, f8 = np.float32, np.float64


def holed(values: np.ndarray, *fills: object) -> np.ndarray:
    values = values.copy()
    values.flat[1 : 1 + len(fills)] = fills
    return values


def characters(*words: bytes) -> np.ndarray:
    return np.array(words, "S6").view("S1").reshape(len(words), 6)


# Each has its dtype, dimensions, stored values and attributes.
VARIABLES = {
    "time": ("f8", ("time",), [0, 31.25, 59.1], {"units": "days since 2020-01-01", "bounds": "time_bnds"}),
    "time_bnds": ("f8", ("time", "nv"), [[0, 31], [31, 59], [59, 90]], {}),
    "lat": ("f4", ("lat",), [-45, -15, 15, 45], {"units": "degrees_north"}),
    "lon": ("f4", ("lon",), [0, 72, 144, 216, 288], {"units": "degrees_east"}),
    "sst": (
        "i2", MAP, holed(RAMP * 50, -32768),
        {"_FillValue": -32768, "scale_factor": f8(0.01), "add_offset": f8(273.15), "units": "K"},
    ),
    "single": ("i2", MAP, RAMP - 7, {"scale_factor": f4(0.1), "add_offset": f4(3.3)}),
    "single_of_int32": ("i4", MAP, RAMP * 99991, {"scale_factor": f4(0.1), "add_offset": f4(3.3)}),
    "only_scaled": ("i1", MAP, RAMP, {"scale_factor": f4(0.3)}),
    "only_offset": ("i2", MAP, RAMP, {"add_offset": f4(0.3)}),
    "masked_float": ("f4", MAP, holed(RAMP * 1.0, 1e20, -0.0), {"_FillValue": 1e20}),
    "masked_byte": ("i1", ("lat", "lon"), holed(RAMP[0], -1), {"_FillValue": -1}),
    "masked_int": ("i4", MAP, holed(RAMP, -9), {"missing_value": np.int32(-9)}),
    "unsigned": ("i1", MAP, holed(RAMP - 30, -1), {"_Unsigned": "true", "_FillValue": -1}),
    "unsigned_whole": ("i2", ("lon",), [-1, 0, 1, -32768, 5], {"_Unsigned": "true"}),
    "flags": ("i1", ("lon",), [1, 0, 0, 1, 1], {"dtype": "bool"}),
    "plain": ("i4", ("lon",), [5, 4, 3, 2, 1], {"units": "1"}),
    "scalar": ("i2", (), 7, {"scale_factor": f8(0.5)}),
    "station": ("S1", ("lat", "length"), characters(b"north", b"", b"a b", b"sixsix"), {}),
    "label": ("S1", ("time", "length"), characters("größ".encode(), b"b", b"c"), {"_Encoding": "utf-8"}),
    "reanalysis": ("f8", ("time",), [17067072, 17067078.5, 17067816], {"units": "hours since 1-1-1 00:00:0.0"}),
    "zoned": ("i4", ("time",), [0, -9, 86400], {"units": "seconds since 2001-02-03T04:05:06+01:30", "_FillValue": -9}),
    "lead": ("i4", ("time",), [6, 12, 18], {"units": "hours", "dtype": "timedelta64[s]"}),
    "sunshine": ("f4", ("time",), [6, 7.5, 8], {"units": "hours"}),
}  # fmt: skip


def add_variable(file: netCDF4.Dataset, name: str, *described: object, **options: object) -> None:
    dtype, dimensions, values, attributes = described
    attributes = dict(attributes)
    variable = file.createVariable(
        name, dtype, dimensions, fill_value=attributes.pop("_FillValue", None), **options
    )
    variable.set_auto_maskandscale(False)
    variable.set_auto_chartostring(False)
    variable.setncatts(attributes)
    variable[...] = np.asarray(values).astype(dtype)


def write_netcdf(path: Path, file_format: str, variables: dict = VARIABLES, **options: object) -> Path:
    with netCDF4.Dataset(path, "w", format=file_format) as file:
        file.title = "sea surface"
        for name, length in {"time": None, "lat": 4, "lon": 5, "nv": 2, "length": 6}.items():
            file.createDimension(name, length)
        for name, described in variables.items():
            add_variable(file, name, *described, **options)
    return path


def write_zarr(path: Path, version: int, netcdf: Path, *names: str) -> Path:
    with warnings.catch_warnings(action="ignore"), xarray.open_dataset(netcdf) as dataset:
        (dataset[list(names)] if names else dataset).to_zarr(path, zarr_format=version, mode="w")
    return path


def as_xarray_reads(path: Path, **options: object) -> dict[str, xarray.Variable]:
    with warnings.catch_warnings(action="ignore"), xarray.open_dataset(path, **options) as dataset:
        return {name: variable.load() for name, variable in dataset.variables.items()}


def values_of(variable: xarray.Variable) -> np.ndarray:
    """Text becomes what an export to .npy gives."""
    values = variable.values
    if values.dtype.kind == "S":
        return np.char.decode(values)
    return np.array(values.tolist(), str) if values.dtype.kind in "OT" else values
