"""Decoding a packed variable beside xarray, and one plane of a huge NetCDF-3, TIFF or NIfTI file."""

import zlib
from functools import partial
from pathlib import Path

import netCDF4
import nibabel
import numpy as np
import tifffile
import xarray
from bench_arrays import FIGURES, our_statistics
from harness import GIB, MIB, Bench, require_same, timed

SIDE = 2048
PLANES = 20 * GIB // (2 * SIDE * SIDE)
CHOSEN = 1700
SCALE, OFFSET = 0.0078125, 273.0


def packed_variable(file: netCDF4.Dataset, steps: int) -> netCDF4.Variable:
    file.set_fill_off()
    for name, length in {"time": steps, "lat": SIDE, "lon": SIDE}.items():
        file.createDimension(name, length)
    variable = file.createVariable("sst", "i2", ("time", "lat", "lon"), fill_value=-32768)
    variable.setncatts({"scale_factor": SCALE, "add_offset": OFFSET, "units": "K"})
    variable.set_auto_maskandscale(False)
    return variable


def xarray_statistics(path: Path) -> dict[str, float]:
    with xarray.open_dataset(path) as dataset:
        values = dataset["sst"].load()
        return {name: float(getattr(values, name)()) for name in FIGURES}


def statistics(bench: Bench, plane: np.ndarray) -> None:
    path = bench.scratch / "packed.nc"
    for file_format in ("NETCDF3_64BIT_OFFSET", "NETCDF4"):
        with netCDF4.Dataset(path, "w", format=file_format) as file:
            variable = packed_variable(file, GIB // plane.nbytes)
            for step in range(len(variable)):
                variable[step] = np.roll(plane, step)
        bench.race(
            f"Decoded statistics of 1 GiB packed as int16 in {file_format}, to xarray",
            partial(our_statistics, bench, path),
            partial(timed, partial(xarray_statistics, path)),
            goal=8,
            tolerance=1e-9,
            rounds=1,
        )
        path.unlink()


def huge_netcdf(path: Path, plane: np.ndarray) -> tuple[str, np.ndarray]:
    with netCDF4.Dataset(path, "w", format="NETCDF3_64BIT_DATA") as file:
        packed_variable(file, PLANES)[CHOSEN] = plane
    return str(CHOSEN), np.where(plane == -32768, np.nan, plane * SCALE + OFFSET)


def huge_tiff(path: Path, plane: np.ndarray) -> tuple[str, np.ndarray]:
    stack = tifffile.memmap(path, shape=(PLANES, SIDE, SIDE), dtype="int16", bigtiff=True)
    stack[CHOSEN] = plane
    stack.flush()
    return str(CHOSEN), plane


def huge_nifti(path: Path, plane: np.ndarray) -> tuple[str, np.ndarray]:
    header = nibabel.Nifti2Header()
    header.set_data_shape((SIDE, SIDE, PLANES))
    header.set_data_dtype("int16")
    header.set_slope_inter(SCALE, OFFSET)
    with path.open("wb") as file:
        header.write_to(file)
        file.truncate(header.get_data_offset() + PLANES * plane.nbytes)
        file.seek(header.get_data_offset() + CHOSEN * plane.nbytes)
        file.write(plane.tobytes("F"))
    return f"..., {CHOSEN}", nibabel.load(path).dataobj[..., CHOSEN]


def run(bench: Bench) -> None:
    plane = np.random.default_rng(1).integers(-2000, 4000, (SIDE, SIDE), "int16")
    plane[: SIDE // 2, : SIDE // 2] = -32768
    statistics(bench, plane)
    out = bench.scratch / "plane.npy"
    for name, write in (("x.nc", huge_netcdf), ("x.tif", huge_tiff), ("x.nii", huge_nifti)):
        path = bench.scratch / name
        text, expected = write(path, plane)
        exported = bench.cli("export", path, f"--slice={text}", "-o", out)
        require_same(zlib.crc32(np.load(out).tobytes()), zlib.crc32(expected.tobytes()), name)
        bench.memory(f"Export one plane of a 20 GiB {path.suffix} file", exported, under=150 * MIB)
        path.unlink()
