"""Arrays of which few chunks were written, which are read through a list of those."""

import h5py
import numpy as np
import pytest
import zarr
from support import cli, cli_json

SHAPE, CHUNKS, FILL = (403, 60, 301), (4, 7, 3), 2.5
ZARR = {
    "zarr2": {"zarr_format": 2},
    "zarr3": {},
    "shards": {"shards": (8, 14, 9)},
}
HDF5 = {
    "b-tree": ("earliest", None),
    "fixed array": ("latest", None),
    "extensible array": ("latest", (403, None, 301)),
    "b-tree 2": ("latest", (None, 60, None)),
}


def write(kind, path, cells):
    def fill_in(array):
        for index, value in cells.items():
            array[index] = value

    if kind in ZARR:
        fill_in(
            zarr.create_array(path, shape=SHAPE, chunks=CHUNKS, dtype="f4", fill_value=FILL, **ZARR[kind])
        )
        return
    libver, maxshape = HDF5[kind]
    with h5py.File(path, "w", libver=libver) as file:
        fill_in(file.create_dataset("data", SHAPE, "f4", chunks=CHUNKS, fillvalue=FILL, maxshape=maxshape))


@pytest.mark.parametrize("kind", [*ZARR, *HDF5])
def test_statistics_search_and_diff(kind, rng, tmp_path):
    cells = {tuple(map(int, rng.integers(SHAPE))): float(rng.integers(-99, 99)) for _ in range(60)}
    cells[402, 59, 300] = -500.0
    expected = np.full(SHAPE, FILL)
    for index, value in cells.items():
        expected[index] = value
    write(kind, tmp_path / "a", cells)
    write(kind, tmp_path / "b", {**cells, (200, 30, 100): 1000.0})

    for text, part in ((":", expected), ("5:390, 3:, :299", expected[5:390, 3:, :299])):
        row = cli_json("stats", tmp_path / "a", "data", f"--slice={text}")["arrays"][0]
        assert (row["count"], row["min"], row["max"]) == (part.size, part.min(), part.max())
        assert (row["mean"], row["std"]) == pytest.approx((part.mean(), part.std()), rel=1e-9)
    assert "402, 59, 300" in cli("find", tmp_path / "a", "--min", status=1).stdout
    difference = cli("diff", tmp_path / "a", tmp_path / "b", status=1).stdout
    assert str(1000 - expected[200, 30, 100]).removesuffix(".0") in difference
