"""Names of axes and of classes, as the formats' own libraries write them."""

import h5py
import numpy as np
import pytest
import zarr
from support import cli_json


def listed(path):
    return {row["name"]: row for row in cli_json("ls", path)["arrays"]}


def test_hdf5_dimension_labels_and_enums(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        labelled = file.create_dataset("labelled", data=np.zeros((2, 3, 4)))
        labelled.dims[0].label, labelled.dims[2].label = "time", "x"
        file.create_dataset("animal", data=[1, 0], dtype=h5py.enum_dtype({"dog": 1, "cat": 0}, "u1"))
        file.create_dataset("level", data=[7], dtype=h5py.enum_dtype({"high": 7, "low": -2}, ">i2"))
        file["flag"] = [True]
    rows = listed(tmp_path / "a.h5")
    assert rows["labelled"]["dims"] == ["time", None, "x"]
    assert rows["animal"] == {"name": "animal", "dtype": "uint8", "shape": [2], "classes": ["cat", "dog"]}
    assert (rows["level"]["classes"], rows["level"]["codes"]) == (["low", "high"], [-2, 7])
    assert "classes" not in rows["flag"]


@pytest.mark.parametrize(
    "options",
    [
        {"zarr_format": 3, "dimension_names": ["y", "x"]},
        {"zarr_format": 2, "attributes": {"_ARRAY_DIMENSIONS": ["y", "x"]}},
    ],
)
def test_zarr_dimension_names(tmp_path, options):
    zarr.create_array(tmp_path / "a.zarr", shape=(2, 3), dtype="f4", **options)
    assert listed(tmp_path / "a.zarr")["data"]["dims"] == ["y", "x"]
