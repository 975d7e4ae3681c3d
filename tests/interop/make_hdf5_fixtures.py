"""Remakes tests/fixtures/hdf5 with h5py, hdf5plugin, netCDF4, h5netcdf and hdf5storage.

Each maker gives what went into its file: by name, the values or else what is listed in their place.
"""

import gzip
import json
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import h5py
import hdf5plugin
import hdf5storage
import ml_dtypes
import netCDF4
import numpy as np
from hdf5_oddities import V110, aliased, latest, limits, neighbours, odd, refused, unsound, view
from make_fixtures import describe, sample
from mat73_samples import as_version_5, mark, write_mat73
from netcdf4_samples import arrays_in, write_as_early_netcdf_c, write_groups, write_with_h5netcdf
from science_samples import MAT5_VARIABLES
from support import FIXTURES, NUMPY_DTYPES

# Once netCDF4 has been imported, h5py would take its plugins, which belong to another libhdf5.
hdf5plugin.register(force=True)

FOLDER = FIXTURES / "hdf5"
# A test writes a real path of the same length over it.
ABSOLUTE = "/" * 200 + "nowhere/secret.h5"
WORDS = np.array([["", "größe", "=1+1"], ["重み🙂", "two words", "z"]])


def put(group: h5py.Group, arrays: dict, **options) -> dict:
    for name, values in arrays.items():
        group.create_dataset(name, data=values, **options)
    return arrays


def put_as(file: h5py.File, name: str, values: np.ndarray, stored: h5py.h5t.TypeID, dcpl=None) -> dict:
    """Stores values in a type that NumPy lacks. Strings are stored as they are."""
    space = h5py.h5s.create_simple(values.shape)
    dataset = h5py.h5d.create(file.id, name.encode(), stored, space, dcpl=dcpl)
    dataset.write(h5py.h5s.ALL, h5py.h5s.ALL, values, mtype=stored if values.dtype.kind == "S" else None)
    return {name: values}


def float_type(exponent: int, mantissa: int) -> h5py.h5t.TypeID:
    made = h5py.h5t.IEEE_F32LE.copy()
    made.set_fields(exponent + mantissa, mantissa, exponent, 0, mantissa)
    made.set_size((1 + exponent + mantissa) // 8)
    made.set_ebias(2 ** (exponent - 1) - 1)
    return made


def types(path: Path) -> dict:
    with h5py.File(path, "w") as file:
        arrays = put(file, {dtype: sample(dtype) for dtype in NUMPY_DTYPES})
        arrays |= put(
            file, {f"big/{code}": sample(code).astype(">" + code) for code in ("i2", "f2", "f8", "c8")}
        )
        arrays |= put(file, {"scalar": np.array(2.5), "empty": np.zeros((3, 0), "i4")})
        arrays |= put(file, {"enum": np.array([0, 7, 1], h5py.enum_dtype({"R": 0, "G": 1, "B": 7}, "u2"))})
        file["null"], arrays["null"] = h5py.Empty("f4"), np.zeros(0, "f4")
        times = arrays["times"] = np.array(["2020-02-29", "NaT"], "M8[s]")
        file["times"] = times.astype(h5py.opaque_dtype(times.dtype))
        file["opaque"], arrays["opaque"] = np.void(b"a\0c"), np.frombuffer(b"a\0c", "u1")

        arrays |= put(file, {"text/fixed": np.char.encode(WORDS)})
        file["text/varying"], arrays["text/varying"] = WORDS.astype(h5py.string_dtype()), WORDS
        file["text/scalar"], arrays["text/scalar"] = "größe", np.array("größe")
        for name, pad, stored in (("ended", 0, b"ab\0xy"), ("spaced", 2, b"ab   ")):
            text = h5py.h5t.C_S1.copy()
            text.set_size(5)
            text.set_strpad(pad)
            put_as(file, f"text/{name}", np.array([stored, b"abcde"]), text)
            arrays[f"text/{name}"] = np.array(["ab", "abcde"])

        narrow = h5py.h5t.STD_I16BE.copy()
        narrow.set_precision(12)
        narrow.set_offset(3)
        arrays |= put_as(file, "int12", np.array([-2048, -1, 0, 2047], "i2"), narrow)
        exact = np.array([-1.5, 0.0, 2.0**100, np.inf], "f4")
        arrays |= put_as(file, "float24", exact, float_type(8, 15))
        put_as(file, "bfloat16", exact, float_type(8, 7))
        arrays["bfloat16"] = exact.astype(ml_dtypes.bfloat16)

        file["long"], arrays["long"] = np.ones(2, np.longdouble), refused("float128", [2], "cannot hold")
        file.create_dataset("ragged", (2,), h5py.vlen_dtype("i4"))[0] = [1, 2, 3]
        arrays["ragged"] = {"dtype": "list of int32", "shape": [2]}
        file["refs"] = np.array([file["big/f2"].ref, file["text"].ref, h5py.Reference()], h5py.ref_dtype)
        arrays["refs"] = np.array(["/big/f2", "/text", ""])

        file.attrs["title"] = "größe"
        file["text"].attrs["names"] = ["a", "b"]
        file["float32"].attrs.update(
            {
                "big": np.uint64(2**64 - 1),
                "complex": 1 - 2j,
                "flag": True,
                "grid": np.array([[0.1, 2], [3, 4]], "f4"),
                "many": np.arange(2000, dtype="u1"),
                "none": h5py.Empty("i4"),
                "record": np.array((1, b"x"), "i4,S2"),
            }
        )
        arrays["float32@many"] = file["float32"].attrs["many"]
    return arrays


def layouts(path: Path) -> dict:
    values = sample("int32", (9, 14))
    filters = {
        "plain": {},
        "gzip": {"compression": "gzip"},
        "all": {"compression": "gzip", "shuffle": True, "fletcher32": True},
        "checked": {"fletcher32": True},
        "lzf": {"compression": "lzf", "shuffle": True},
        "blosc": hdf5plugin.Blosc("lz4"),
        "zstd": hdf5plugin.Zstd(),
        "szip": {"compression": "szip"},
    }
    arrays = {}
    with h5py.File(path, "w") as file:
        for name, options in filters.items():
            arrays |= put(file, {name: values}, chunks=(5, 8), **options)
        arrays |= put(file, {"scaled": np.arange(126).reshape(9, 14)}, scaleoffset=0, compression="lzf")
        arrays |= put(file, {"lz4": values}, **hdf5plugin.LZ4())
        words = arrays["words"] = np.resize(WORDS, 40)
        file.create_dataset(
            "words", data=words.astype(h5py.string_dtype()), chunks=(32,), **hdf5plugin.Zstd()
        )

        # Its chunk skips gzip, and keeps the shuffle.
        masked = file.create_dataset("masked", (4,), "i2", compression="gzip", shuffle=True)
        masked.id.write_direct_chunk((0,), bytes([1, 2, 3, 4, 0, 0, 0, 1]), filter_mask=0b10)
        arrays["masked"] = np.array([1, 2, 3, 260], "i2")

        file.create_dataset("holes", (9, 14), ">f4", chunks=(4, 4), fillvalue=-7)[5, 2:6] = 1
        arrays["holes"] = np.full((9, 14), -7, "f4")
        arrays["holes"][5, 2:6] = 1
        file.create_dataset("no_chunks", (5,), "i2", chunks=(2,), fillvalue=3)
        arrays["no_chunks"] = np.full(5, 3, "i2")
        file.create_dataset("unwritten", (2, 3), "f8", fillvalue=np.inf)
        arrays["unwritten"] = np.full((2, 3), np.inf)
        compact = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        compact.set_layout(h5py.h5d.COMPACT)
        arrays |= put_as(file, "compact", values, h5py.h5t.STD_I32BE, compact)
    return arrays


def records(path: Path) -> dict:
    point = np.dtype([("x", ">f4"), ("y", "i2", (2,))], align=True)
    rows = np.zeros(7, np.dtype([("id", "u1"), ("tag", "S3"), ("at", point, (3,)), ("ok", "?")], align=True))
    rows["id"], rows["tag"], rows["ok"] = np.arange(7), b"ab", sample("bool", (7,))
    rows["at"]["x"], rows["at"]["y"] = sample("float32", (7, 3)), sample("int16", (7, 3, 2))
    named = np.array([("größe", 1.5), ("", -2)], [("name", h5py.string_dtype()), ("value", "f8")])
    with h5py.File(path, "w", libver=("v110", "v110")) as file:
        file["type"] = rows.dtype
        file["flat"], file["named"] = rows, named
        file.create_dataset("packed", data=rows, dtype=file["type"], chunks=(3,), compression="gzip")
        file.create_dataset("unwritten", (7,), rows.dtype, fillvalue=rows[1])
    arrays = {"named/name": named["name"].astype(str), "named/value": named["value"]}
    for name, table in (("flat", rows), ("packed", rows), ("unwritten", rows[[1] * 7])):
        fields = {"id": table["id"], "tag": table["tag"], "at/x": table["at"]["x"], "at/y": table["at"]["y"]}
        arrays |= {f"{name}/{field}": values for field, values in (fields | {"ok": table["ok"]}).items()}
    return arrays


def links(path: Path) -> dict:
    values = sample("int16", (4,))
    with h5py.File(path, "w", userblock_size=512) as file:
        arrays = put(file, {"layers/10/w": values + 1, "layers/2/w": values})
        file["layers/2/up"], file["layers/2/top"] = file["layers"], h5py.SoftLink("/")
        file["alias"] = h5py.SoftLink("layers")
        file["tied"], file["soft"] = file["layers/2/w"], h5py.SoftLink("/layers/2/w")
        file["dangling"], file["round"] = h5py.SoftLink("/nowhere"), h5py.SoftLink("/round")
        file.create_dataset("unwritten", (2,), "u1")
    return arrays | {
        "tied": values,
        "soft": values,
        "unwritten": np.zeros(2, "u1"),
        "dangling": refused("link", [], "'/nowhere', which does not exist"),
        "round": refused("link", [], "in a circle"),
    }


def virtual(file: h5py.File, name: str, *sources: tuple[str, str]) -> None:
    """A row for each source, and one that is left to the fill value."""
    layout = h5py.VirtualLayout((len(sources) + 1, 4), "i2")
    for row, source in enumerate(sources):
        layout[row] = h5py.VirtualSource(*source, shape=(4,))
    file.create_virtual_dataset(name, layout, fillvalue=-1)


def outward(path: Path) -> dict:
    """The tests put a file where each name that leads outside would find one."""
    values = sample("int16", (4,))
    (FOLDER / "beside").mkdir()
    with h5py.File(FOLDER / "beside/part.h5", "w") as part:
        put(part, {"group/w": values}, compression="lzf")
        part["back"] = h5py.ExternalLink("../" + path.name, "/")
    (FOLDER / "beside/raw").write_bytes(b"xx" + values.tobytes())
    with h5py.File(path, "w") as file:
        file["linked"] = h5py.ExternalLink("beside/part.h5", "/")
        file["link_up"] = h5py.ExternalLink("beside/../../secret.h5", "/w")
        file["link_root"] = h5py.ExternalLink("/nowhere/secret.h5", "/w")
        file["link_lost"] = h5py.ExternalLink("lost.h5", "/w")
        file.create_dataset("raw", (4,), "i2", external=[("beside/raw", 2, 3), ("beside/raw", 5, 5)])
        file.create_dataset("raw_short", (4,), "i2", external=[("beside/raw", 4, 8)])
        file.create_dataset("raw_up", (4,), "i2", external=[("../secret.h5", 0, 8)])
        file.create_dataset("raw_root", (4,), "i2", external=[(ABSOLUTE, 0, 8)])
        file["own"] = values + 1
        virtual(file, "view", ("beside/part.h5", "group/w"), (".", "own"))
        virtual(file, "view_up", ("../secret.h5", "w"))
        virtual(file, "view_lost", (".", "lost"))
        virtual(file, "view_raw", (".", "raw_root"))
    outside = "outside the source's folder"
    return {
        "linked/group/w": values,
        "link_up": refused("link", [], outside),
        "link_root": refused("link", [], outside),
        "link_lost": refused("link", [], "'lost.h5', which is missing"),
        "own": values + 1,
        "raw": values,
        "raw_short": refused("int16", [4], "truncated"),
        "raw_up": refused("int16", [4], outside),
        "raw_root": refused("int16", [4], outside),
        "view": np.array([values, values + 1, [-1] * 4], "i2"),
        "view_up": refused("int16", [2, 4], outside),
        "view_lost": refused("int16", [2, 4], "'.:lost' is missing"),
        "view_raw": refused("int16", [2, 4], "external storage"),
    }


def netcdf(path: Path) -> dict:
    arrays = {"time": np.arange(3.0), "x": np.arange(5, dtype="i4"), "sea/heat": sample("float32", (3, 5))}
    with netCDF4.Dataset(path, "w") as file:
        for name, length in (("time", None), ("x", 5)):
            file.createDimension(name, length)
            file.createVariable(name, arrays[name].dtype, (name,))[:] = arrays[name]
        heat = file.createVariable("sea/heat", "f4", ("time", "x"), zlib=True, fletcher32=True, fill_value=-9)
        heat.units = "K"
        heat[:2] = arrays["sea/heat"][:2]
        heat[2, 0] = 1
    arrays["sea/heat"][2] = [1, *[np.nan] * 4]
    return arrays


def by_xarray(write: Callable[[Path], Path]) -> Callable[[Path], dict]:
    def make(path: Path) -> dict:
        return {
            name: {"dtype": f"list of {values[0].dtype}", "shape": [len(values)]}
            if values.dtype.hasobject
            else values
            for name, values in arrays_in(write(path)).items()
        }

    return make


def plugins(path: Path) -> dict:
    """Each chunk has whole blocks, a shorter one, and a few items that are not shuffled."""
    values = np.arange(2 * 61, dtype="u2").reshape(2, 61) * 9
    filters = {f"bitshuffle_{name}": hdf5plugin.Bitshuffle(16, name) for name in ("none", "lz4", "zstd")}
    arrays = {}
    with h5py.File(path, "w") as file:
        for name, options in (filters | {"lz4": hdf5plugin.LZ4(50), "bzip2": hdf5plugin.BZip2()}).items():
            arrays |= put(file, {name: values}, chunks=(1, 61), **options)
            view(file, f"{name}_view", name, values.shape)
            arrays[f"{name}_view"] = values.astype("i2")
        file.create_dataset("blosc2", data=values, **hdf5plugin.Blosc2())
    return arrays | {"blosc2": refused("uint16", [2, 61], "(number 32026) is not supported")}


def scales(path: Path) -> dict:
    """Plain HDF5, with dimension scales, and with bfloat16 as Keras stores it."""
    arrays = {"image": sample("int16", (2, 3)), "axes/y": np.array([0.5, 1.5])}
    with h5py.File(path, "w") as file:
        put(file, arrays)
        file["axes/y"].make_scale()
        file["axes/y"].attrs["units"] = "mm"
        file["image"].dims[0].attach_scale(file["axes/y"])
        file["image"].attrs["scale_factor"] = 2.0
        arrays |= put(file, {"kernel": np.array([[1, -2.5, 3]], ml_dtypes.bfloat16)})
        file["kernel"].attrs["dtype"] = "bfloat16"
    return arrays


def swmr(path: Path) -> dict:
    """As a writer leaves it that ends without closing it."""
    values = sample("int32", (40, 3))
    with h5py.File(path, "w", libver=V110) as file:
        data = file.create_dataset("data", (0, 3), "i4", maxshape=(None, 3), chunks=(8, 3))
        file.swmr_mode = True
        data.resize(40, 0)
        data[:] = values
        data.flush()
        left = path.read_bytes()
    path.write_bytes(left)
    return {"data": values}


def matlab(path: Path) -> dict:
    arrays = {"m": sample("float64", (2, 3)), "z": sample("complex128", (2, 3))}
    hdf5storage.savemat(str(path), arrays | {"s": {"n": arrays["m"]}}, store_python_metadata=False)
    return arrays | {"s/n": arrays["m"]}


def matlab_classes(path: Path) -> dict:
    write_mat73(path, MAT5_VARIABLES | {"nobody": np.zeros((0, 1), [("id", object), ("x", object)])})
    with h5py.File(path, "r+") as file:
        mark(file.create_dataset("when", data=np.uint32([[0xDD000000, 2]])), "datetime", object_decode=3)
    when = {"dtype": "datetime", "shape": [], "error": "MATLAB object of class 'datetime'"}
    return as_version_5(MAT5_VARIABLES) | {"when": when}


def keras(path: Path) -> dict:
    """In the layout of Keras 2's save_weights, and gzipped whole."""
    with tempfile.TemporaryFile() as plain:
        with h5py.File(plain, "w") as file:
            file.attrs["layer_names"] = np.array([b"dense", b"dropout"])
            file.create_group("dense").attrs["weight_names"] = [b"dense/kernel:0", b"dense/bias:0"]
            file.create_group("dropout").attrs["weight_names"] = np.array([])
            weights = {"kernel:0": sample("float32", (6, 4)), "bias:0": sample("float32", (4,))}
            arrays = put(file, {f"dense/dense/{name}": values for name, values in weights.items()})
        plain.seek(0)
        path.write_bytes(gzip.compress(plain.read(), mtime=0))
    return arrays


def listing_order(name: str) -> list:
    """Natural within each group. The fields of a record keep their own order, and attributes come last."""
    if "@" in name:
        return ["~", name]
    parts = name.split("/")[: 1 if name.startswith(("flat/", "packed/", "unwritten/")) else None]
    return [re.sub(r"\d+", lambda number: number[0].zfill(9), part) for part in parts]


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    for make in (unsound, neighbours, aliased, limits):
        make(FOLDER / f"{make.__name__}.h5")
    makers = {f"{make.__name__}.h5": make for make in (types, layouts, records, links, outward, odd)}
    makers |= {f"{make.__name__}.h5": make for make in (plugins, scales, swmr, latest)}
    makers |= {
        "matlab_classes.mat": matlab_classes,
        "netcdf_groups.nc": by_xarray(write_groups),
        "netcdf_early.nc": by_xarray(write_as_early_netcdf_c),
        "h5netcdf.nc": by_xarray(write_with_h5netcdf),
    }
    for file, make in (makers | {"netcdf.nc": netcdf, "matlab.mat": matlab, "keras.h5.gz": keras}).items():
        arrays = make(FOLDER / file)
        entries = [
            {"name": name} | arrays[name] if isinstance(arrays[name], dict) else describe(name, arrays[name])
            for name in sorted(arrays, key=listing_order)
        ]
        lines = ",\n".join(f"    {json.dumps(entry, ensure_ascii=False)}" for entry in entries)
        text = f'{{\n  "format": "hdf5",\n  "arrays": [\n{lines}\n  ]\n}}\n'
        (FOLDER / f"{file}.expected.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
