"""Remakes tests/fixtures/zarr with zarr-python, whose own reading gives the expected values."""

import re
import shutil
import tempfile
import zipfile
from pathlib import Path

import netCDF4
import numpy as np
import zarr
from make_fixtures import describe_fixture, sample
from support import FIXTURES
from zarr_samples import CASES, Case, as_we_read

FOLDER = FIXTURES / "zarr"


def expected(written: list[zarr.Array]) -> dict[str, np.ndarray]:
    def natural(array: zarr.Array) -> list[object]:
        return [int(part) if part.isdigit() else part for part in re.split(r"(\d+)", array.path + "/")]

    arrays = {}
    for array in sorted(written, key=natural):
        arrays |= as_we_read(array.path, np.asarray(array[...]))
    return arrays


def zip_folder(folder: Path, path: Path, prefix: str = "") -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            member = zipfile.ZipInfo(prefix + file.relative_to(folder).as_posix())
            archive.writestr(
                member, file.read_bytes(), zipfile.ZIP_DEFLATED if prefix else zipfile.ZIP_STORED
            )


def small_group(path: Path, version: int) -> list[zarr.Array]:
    attributes = {"title": "größe", "odd": [float("nan"), -float("inf"), 2**70], "deep": {"a": None}}
    root = zarr.create_group(path, zarr_format=version, attributes=attributes)
    root.create_group("run", attributes={"seed": 7})
    gzip = {"id": "gzip"} if version == 2 else zarr.codecs.GzipCodec()
    options = {"fill_value": -1, "attributes": {"units": "K"}, "compressors": gzip}
    heat = Case("run/heat", sample("float32", (7, 9)), options).write(root)
    steps = Case("steps", sample("int64", (6,)), {"chunks": (6,), "compressors": None}).write(root)
    return [heat, steps]


def write_netcdf() -> None:
    """netCDF-C's shuffle states no size. zarr-python misreads it, so netCDF4 gives the expected values."""
    arrays = {name: sample(name, (7, 9)) for name in ("float64", "int16")}
    arrays["text"] = arrays["int16"].astype(str)
    with tempfile.TemporaryDirectory() as scratch:
        address = f"file://{scratch}/store#mode=nczarr,file"
        with netCDF4.Dataset(address, "w") as file:
            axes = file.createDimension("y", 7), file.createDimension("x", 9)
            for name, values in arrays.items():
                options = {"compression": "zlib", "chunksizes": (4, 9)}
                file.createVariable(name, str if name == "text" else name, axes, **options)[:] = values
        with netCDF4.Dataset(address) as file:
            file.set_auto_mask(False)
            arrays = {name: file[name][:].astype(values.dtype) for name, values in arrays.items()}
        # It has a fill value, so it reads as xarray would give it.
        arrays["int16"] = arrays["int16"].astype("float32")
        zip_folder(Path(scratch, "store"), FOLDER / "netcdf.zip")
    describe_fixture(FOLDER / "netcdf.zip", "zarr", arrays)


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    for version in (2, 3):
        for name, cases in CASES.items():
            with tempfile.TemporaryDirectory() as scratch, zarr.config.set(json_indent=None):
                group = zarr.create_group(scratch, zarr_format=version)
                arrays = expected([case.write(group) for case in cases(version)])
                zip_folder(Path(scratch), FOLDER / f"{name}_v{version}.zip")
                describe_fixture(FOLDER / f"{name}_v{version}.zip", "zarr", arrays)
        path = FOLDER / f"group_v{version}"
        arrays = expected(small_group(path, version))
        describe_fixture(path, "zarr", arrays)
        zarr.consolidate_metadata(path)

    zip_folder(FOLDER / "group_v2", FOLDER / "enclosed.zip", "my.zarr/")
    describe_fixture(FOLDER / "enclosed.zip", "zarr", arrays)

    array = zarr.create_array(FOLDER / "sharded", shape=(7, 9), dtype="int32", chunks=(2, 3), shards=(4, 6))
    array[:6, :6] = sample("int32", (6, 6))
    describe_fixture(FOLDER / "sharded", "zarr", {"data": array[...]})
    write_netcdf()


if __name__ == "__main__":
    main()
