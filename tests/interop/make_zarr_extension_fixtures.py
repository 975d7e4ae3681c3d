"""Remakes the stores in tests/fixtures/zarr_extensions, which need zarr 3.5 and cast-value-rs.

Those need Python 3.12, so `./dev interop` does not run this. Their own reading gives the expected values.
"""

import tempfile
from pathlib import Path

import numpy as np
import zarr
from make_fixtures import describe_fixture
from make_zarr_fixtures import zip_folder
from support import FIXTURES
from zarr.codecs import CastValue, ScaleOffset, TransposeCodec

FOLDER = FIXTURES / "zarr_extensions"
RAMP = np.arange(84).reshape(12, 7)
HOLED = np.where(RAMP % 11 == 0, np.nan, RAMP / 7 + 270)
NAN_AS_ZERO = {"encode": [("NaN", 0)], "decode": [(0, "NaN")]}
PACKED = [ScaleOffset(offset=269, scale=10), CastValue(data_type="uint8", scalar_map=NAN_AS_ZERO)]

GRIDS = {
    "uneven": (RAMP.astype("i2"), {"chunks": [[1, 2, 2, 2, 5], [4, 3]]}),
    "overhanging": (RAMP.astype("f4"), {"chunks": [[5, 4, 3], 3], "filters": [TransposeCodec(order=(1, 0))]}),
    "sharded": (RAMP[:, :6], {"chunks": (2, 2), "shards": [[2, 6, 4], [4, 2]]}),
    "sparse": (np.where(RAMP > 60, RAMP, 0), {"chunks": (2, 7), "shards": [[4, 8], [7]]}),
    "text": (RAMP.astype("U2"), {"chunks": [[7, 5], [1, 6]], "dtype": str}),
}
CODECS = {
    "packed32": (HOLED.astype("f4"), {"filters": PACKED, "fill_value": np.nan, "chunks": (5, 4)}),
    "packed64": (HOLED, {"filters": [ScaleOffset(scale=10), CastValue(data_type="uint16", scalar_map=NAN_AS_ZERO)], "fill_value": np.nan, "chunks": (2, 7), "shards": (6, 7)}),
    "integers": (RAMP.astype("i4") - 40, {"filters": [ScaleOffset(offset=-5, scale=-3)]}),
    "huge": (RAMP.astype("u8") + 2**63, {"filters": [ScaleOffset(offset=2**63), CastValue(data_type="uint8")], "fill_value": 2**63}),
    "halves": (HOLED, {"filters": [CastValue(data_type="float16")]}),
    "clamped": (RAMP * 9 - 300, {"filters": [CastValue(data_type="int8", out_of_range="clamp")]}),
    "wrapped": ((RAMP * 3).astype("u1"), {"filters": [CastValue(data_type="int8", out_of_range="wrap")]}),
    "upward": (RAMP + 2**40, {"filters": [CastValue(data_type="float32", rounding="towards-positive")]}),
}  # fmt: skip


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    zarr.config.set({"array.rectilinear_chunks": True, "json_indent": None})
    for name, cases in {"rectilinear": GRIDS, "values": CODECS}.items():
        with tempfile.TemporaryDirectory() as scratch:
            root = zarr.create_group(scratch)
            for key, (values, options) in cases.items():
                root.create_array(key, shape=values.shape, **{"dtype": values.dtype, **options})[...] = values
            if "overhanging" in root:
                root["overhanging"].resize((7, 7))
            read = {
                key: np.array(root[key][...].tolist(), values.dtype) for key, (values, _) in cases.items()
            }
            zip_folder(Path(scratch), FOLDER / f"{name}.zip")
        describe_fixture(FOLDER / f"{name}.zip", "zarr", read)


if __name__ == "__main__":
    main()
