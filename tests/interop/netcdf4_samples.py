"""Files that use what NetCDF-4 has beyond NetCDF-3, and what xarray makes of all their groups."""

from pathlib import Path

import h5py
import netCDF4
import numpy as np
import xarray
from cf_samples import VARIABLES, add_variable, as_xarray_reads, characters, values_of, write_netcdf

FEW = {name: VARIABLES[name] for name in ("time", "time_bnds", "lat", "lon", "sst", "station")}


def write_groups(path: Path) -> Path:
    """Each variable of `time` is as long as it was written, and the longest lies in a group."""
    with netCDF4.Dataset(path, "w") as file:
        for name, length in {"time": None, "step": None, "y": 2, "x": 3, "name": 2, "length": 6}.items():
            file.createDimension(name, length)
        add_variable(
            file, "time", "i4", ("time",), [0, 1], {"units": "days since 2020-01-01", "_FillValue": -1}
        )
        add_variable(file, "y", "f4", ("y",), [10, 20], {"units": "m"})
        add_variable(file, "x", "f4", ("y", "x"), [[1, 2, 3], [4, 5, 6]], {})
        add_variable(file, "name", "S1", ("name", "length"), characters(b"ab", b"cde"), {})
        packing = {"_FillValue": -9, "scale_factor": np.float32(0.5), "units": "K", "comment": ""}
        add_variable(file, "packed", "i2", ("time", "y"), [[1, -9], [3, 4]], packing, zlib=True)
        for dtype in ("i1", "u2", "i8", "u8", "f4", "f8"):
            file.createVariable(f"short_{dtype}", dtype, ("time",))[0] = 1
        file.createVariable("unfilled", "i2", ("time",), fill_value=False)[0] = 1
        file.createVariable("unwritten", "f4", ("y", "time"), fill_value=7)
        file.createVariable("words", str, ("time",))[0] = "größe"
        file.createVariable("steps", "i4", ("step",))[:3] = [1, 2, 3]
        kind = file.createEnumType("u1", "kind_t", {"sea": 0, "land": 1, "none": 255})
        file.createVariable("kind", kind, ("y",))[:] = np.uint8([1, 0])
        file.createVariable("kind_masked", kind, ("y",), fill_value=255)[0] = 1
        point = file.createCompoundType(np.dtype([("a", "f4"), ("b", "i2")], align=True), "point_t")
        file.createVariable("point", point, ("y",))[:] = np.array([(1.5, 2), (3, 4)], point.dtype)
        file.createVariable("lists", file.createVLType("i4", "list_t"), ("time",))[1] = np.int32([7, 8])

        add_variable(file, "sea/deep/heat", "i2", ("time", "y"), np.arange(8).reshape(4, 2), packing)
        land = file.createGroup("land")
        land.createDimension("y", 2)
        add_variable(land, "height", "f8", ("y",), [5, 6], {})
    return path


def write_as_early_netcdf_c(path: Path) -> Path:
    """Before 4.4 there was no _NCProperties, and before 4.3 mostly no ids."""
    write_netcdf(path, "NETCDF4", FEW)
    with h5py.File(path, "r+") as file:
        for holder in (file, *file.values()):
            for name in {"_NCProperties", "_Netcdf4Dimid", "_Netcdf4Coordinates"} & set(holder.attrs):
                del holder.attrs[name]
    return path


def write_with_h5netcdf(path: Path, **options: object) -> Path:
    with xarray.open_dataset(write_netcdf(path.with_suffix(".tmp"), "NETCDF4", FEW)) as dataset:
        dataset.assign(words=("time", ["a", "größe", ""])).to_netcdf(path, engine="h5netcdf", **options)
    path.with_suffix(".tmp").unlink()
    return path


def variables_in(path: Path, group: str = "") -> dict[str, xarray.Variable]:
    variables = {group + name: each for name, each in as_xarray_reads(path, group="/" + group).items()}
    with netCDF4.Dataset(path) as file:
        inner = list((file[group.rstrip("/")] if group else file).groups)
    for name in inner:
        variables |= variables_in(path, f"{group}{name}/")
    return variables


def arrays_in(path: Path) -> dict[str, np.ndarray]:
    """A compound variable gives its fields, and lists stay objects."""
    arrays = {}
    for name, variable in variables_in(path).items():
        values = variable.values
        if values.dtype.names:
            arrays |= {f"{name}/{field}": values[field] for field in values.dtype.names}
        else:
            arrays[name] = values if isinstance(values.flat[0], np.ndarray) else values_of(variable)
    return arrays
