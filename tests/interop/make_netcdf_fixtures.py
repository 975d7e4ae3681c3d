"""Remakes tests/fixtures/netcdf, and the Zarr stores that xarray writes. Its reading gives the expected values."""

import tempfile
from pathlib import Path

from cf_samples import NETCDF3, VARIABLES, as_xarray_reads, values_of, write_netcdf, write_zarr
from make_fixtures import describe_fixture
from make_zarr_fixtures import zip_folder
from support import FIXTURES

FOLDER = FIXTURES / "netcdf"


def describe(path: Path, format_name: str, read: Path | None = None) -> None:
    variables = as_xarray_reads(read or path)
    describe_fixture(path, format_name, {name: values_of(each) for name, each in variables.items()})


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for name, file_format in zip(("classic", "offset64", "data64"), NETCDF3, strict=True):
        describe(write_netcdf(FOLDER / f"{name}.nc", file_format), "netcdf")
    # A record of one variable has no padding.
    describe(
        write_netcdf(
            FOLDER / "one_record_variable.nc", NETCDF3[0], {"v": ("i1", ("time", "lon"), [range(5)] * 3, {})}
        ),
        "netcdf",
    )
    write_netcdf(FOLDER / "odd.nc", NETCDF3[0], {
        "time": ("i4", ("time",), [0, 30, 60], {"units": "days since 2000-01-01", "calendar": "360_day"}),
        "future": ("i4", ("time",), [0, 30, 200_000], {"units": "days since 2000-01-01"}),
        "sst": (*VARIABLES["sst"][:3], VARIABLES["sst"][3] | {"scale_factor": "a hundredth"}),
    })  # fmt: skip
    for version in (2, 3):
        with tempfile.TemporaryDirectory() as scratch:
            store = write_zarr(
                Path(scratch, "x.zarr"), version, FOLDER / "classic.nc", "sst", "masked_float", "station"
            )
            zip_folder(store, FOLDER / f"xarray_v{version}.zip")
            describe(FOLDER / f"xarray_v{version}.zip", "zarr", store)


if __name__ == "__main__":
    main()
