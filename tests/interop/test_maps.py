"""Pictures of NetCDF variables have north up, as xarray plots them."""

import numpy as np
import pytest
import xarray
from PIL import Image
from support import cli, export

MISSING = (0xD0, 0xCC, 0xC2)


def written(path, rng, name, coordinates, attributes):
    values = rng.integers(0, 256, (3, 6, 8)).astype("f4")
    values[:, 0, :2] = 0, 255
    values[:, 1, 2] = np.nan
    coords = {"time": [0, 1, 2], name: (name, coordinates, attributes), "lon": np.arange(8.0)}
    variable = xarray.DataArray(values, dims=list(coords), coords=coords, name="v")
    variable.to_netcdf(path, format="NETCDF3_CLASSIC")
    return variable


@pytest.mark.parametrize("rows", [":", "::-1"])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("name", "attributes"), [("lat", {}), ("depth", {"positive": "down"})])
def test_which_way_is_up(name, attributes, order, rows, tmp_path, rng):
    path = tmp_path / "a.nc"
    variable = written(path, rng, name, np.arange(6.0)[::order], attributes)
    expected = variable.sortby(name, ascending=name == "depth").values[1]
    is_missing = np.isnan(expected)

    plane = np.array(Image.open(export(path, tmp_path / "a.png", "v", f"--slice=1, {rows}")))
    assert np.array_equal((plane == MISSING).all(axis=2), is_missing)
    green = plane[~is_missing][np.argsort(expected[~is_missing]), 1]  # It rises all along viridis.
    assert np.array_equal(green, np.sort(green))

    tiles = export(path, tmp_path / "b.png", "v", f"--slice=1:2, {rows}", "--montage=0")
    colours = np.where(is_missing[..., None], MISSING, expected[..., None])
    assert np.array_equal(np.array(Image.open(tiles))[..., :3], colours)


def test_three_time_steps_are_not_colours(tmp_path, rng):
    written(tmp_path / "a.nc", rng, "lat", np.arange(6.0), {})
    assert (
        "choose a slice" in cli("export", tmp_path / "a.nc", "v", "-o", tmp_path / "a.png", status=2).stderr
    )
