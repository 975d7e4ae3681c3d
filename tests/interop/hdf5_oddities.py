"""Makers for make_hdf5_fixtures.py: files that are legal but unusual, damaged by design, or at a limit."""

import ctypes
import zlib
from pathlib import Path

import h5py
import hdf5plugin
import ml_dtypes
import numpy as np
from h5py import h5a, h5d, h5p, h5s, h5t

V110 = ("v110", "v110")
# h5py wraps neither chunk options nor all the types of libhdf5 2.0.
LIBHDF5 = ctypes.CDLL(h5py.h5p.__file__)


def refused(dtype: str, shape: list[int], words: str) -> dict:
    return {"dtype": dtype, "shape": shape, "error": words}


def chunked(*shape: int) -> h5p.PropDCID:
    creation = h5p.create(h5p.DATASET_CREATE)
    creation.set_chunk(shape)
    return creation


def create(file: h5py.File, name: str, stored: h5t.TypeID, shape: tuple, creation=None, most=None):
    return h5py.Dataset(h5d.create(file.id, name.encode(), stored, h5s.create_simple(shape, most), creation))


def int12() -> h5t.TypeID:
    """Only libhdf5 reads it."""
    narrow = h5t.STD_I16LE.copy()
    narrow.set_precision(12)
    return narrow


def view(file: h5py.File, name: str, source: str, shape: tuple, part=..., holder: str = ".") -> None:
    layout = h5py.VirtualLayout(shape, "i2")
    layout[part] = h5py.VirtualSource(holder, source, shape)[part]
    file.create_virtual_dataset(name, layout, fillvalue=-1)


def pattern(file: h5py.File, name: str, holder: str, source: str) -> None:
    """Four values from each source that there is."""
    space = h5s.create_simple((0,), (h5s.UNLIMITED,))
    space.select_hyperslab((0,), (h5s.UNLIMITED,), (4,), (4,))
    creation = h5p.create(h5p.DATASET_CREATE)
    creation.set_virtual(space, holder.encode(), source.encode(), h5s.create_simple((4,)))
    h5d.create(file.id, name.encode(), h5t.STD_I16LE, space, creation)


def interleaved(file: h5py.File, name: str, *sources: tuple[str, str]) -> None:
    """A row from each source in turn, for as long as they are."""
    creation = h5p.create(h5p.DATASET_CREATE)
    creation.set_fill_value(np.array(-1, "i2"))
    for number, (holder, source) in enumerate(sources):
        space, rows = (h5s.create_simple((0, 2), (h5s.UNLIMITED, 2)) for _ in range(2))
        space.select_hyperslab((number, 0), (h5s.UNLIMITED, 1), (len(sources), 1), (1, 2))
        rows.select_hyperslab((0, 0), (1, 1), (1, 1), (h5s.UNLIMITED, 2))
        creation.set_virtual(space, holder.encode(), source.encode(), rows)
    h5d.create(file.id, name.encode(), h5t.STD_I16LE, space, creation)


def odd_chunks(file: h5py.File) -> dict:
    values = np.arange(35, dtype="i2").reshape(5, 7)
    arrays = {}
    for name, stored in (("edges", h5t.STD_I16LE), ("edges12", int12())):
        creation = chunked(3, 4)
        creation.set_shuffle()
        creation.set_deflate(1)
        assert LIBHDF5.H5Pset_chunk_opts(ctypes.c_int64(creation.id), 2) == 0  # Partial ones stay unfiltered.
        create(file, name, stored, (5, 7), creation, (9, h5s.UNLIMITED))[...] = arrays[name] = values
    twice = chunked(5, 4)
    twice.set_fletcher32()
    twice.set_filter(hdf5plugin.ZSTD_ID)
    twice.set_deflate(1)
    create(file, "twice", h5t.STD_I16LE, (5, 7), twice)[...] = arrays["twice"] = values
    early = chunked(3, 4)
    early.set_alloc_time(h5d.ALLOC_TIME_EARLY)
    create(file, "unindexed", h5t.STD_I16LE, (5, 7), early, (9, 9))[...] = arrays["unindexed"] = values
    file.create_dataset("never_filled", (4,), "i2", chunks=(2,), fillvalue=5, fill_time="never")[:2] = 1
    return arrays | {"never_filled": np.array([1, 1, 0, 0], "i2")}


def odd_strings(file: h5py.File) -> dict:
    words = np.full((3, 5), "none")
    words[0, 0] = "one"
    options = {"fillvalue": "none", "chunks": (2, 2), "compression": "gzip"}
    file.create_dataset("text_holes", (3, 5), h5py.string_dtype(), **options)[0, 0] = "one"
    rows = np.array([(1, ("a", "bc"))] * 40, [("id", "u1"), ("names", h5py.string_dtype(), (2,))])
    file.create_dataset("text_rows", data=rows, compression="gzip")
    spaced = h5t.C_S1.copy()
    spaced.set_size(3)
    spaced.set_strpad(h5t.STR_SPACEPAD)
    create(file, "text_spaced", spaced, (2,), chunked(1))[0] = b"a"
    return {
        "text_holes": words,
        "text_rows/id": rows["id"],
        "text_rows/names": rows["names"].astype(str),
        "text_spaced": np.array(["a", ""]),
    }


def odd_views(file: h5py.File) -> dict:
    rows = np.arange(8, dtype="i2").reshape(4, 2)
    arrays = {"part0": rows[:2].ravel(), "part1": rows[2:].ravel(), "rows_a": rows, "rows_b": rows[:2] + 50}
    for name, values in arrays.items():
        file.create_dataset(name, data=values, compression="gzip")
    file["single"] = arrays["single"] = np.array(7, "i2")
    pattern(file, "view_pattern", ".", "part%b")
    interleaved(file, "view_turns", (".", "rows_a"), (".", "rows_b"))
    view(file, "view_view", "view_turns", (7, 2), np.s_[1:])
    view(file, "view_view_pattern", "view_pattern", (8,), np.s_[1:])
    view(file, "view_single", "single", ())
    view(file, "view_appended", "rows_a", (3, 2))
    turns = np.full((7, 2), -1, "i2")
    turns[::2], turns[1:4:2] = arrays["rows_a"], arrays["rows_b"]
    pattern(file, "view_pattern_up", "../secret%b.h5", "w")
    interleaved(file, "view_turns_lost", ("lost.h5", "w"))
    return arrays | {
        "view_pattern": rows.ravel(),
        "view_turns": turns,
        "view_view": np.concatenate([turns[5:6], turns[1:]]),
        "view_view_pattern": refused("int16", [8], "a pattern of sources"),
        "view_single": arrays["single"],
        "view_appended": rows[:3],
        "view_pattern_up": refused("unknown", [], "outside the source's folder"),
        "view_turns_lost": refused("unknown", [], "'lost.h5', which is missing"),
    }


def odd(path: Path) -> dict:
    with h5py.File(path, "w", libver=V110) as file:
        return odd_chunks(file) | odd_strings(file) | odd_views(file)


def packed(options: dict, size: int) -> bytes:
    """What a filter makes of so many zeros."""
    with h5py.File("unused", "w", driver="core", backing_store=False) as file:
        dataset = file.create_dataset("x", data=np.zeros(size // 2, "i2"), chunks=(size // 2,), **options)
        skipped, stored = dataset.id.read_direct_chunk((0,))
    assert skipped == 0
    return stored


def unsound(path: Path) -> None:
    """Chunks of 2,048 bytes that decode to another size, and views of more than their source has."""
    filters = {
        "gzip": {"compression": "gzip"},
        "lzf": {"compression": "lzf"},
        "szip": {"compression": "szip"},
        "blosc": hdf5plugin.Blosc("zstd"),
        "zstd": hdf5plugin.Zstd(),
        "bzip2": hdf5plugin.BZip2(),
        "lz4": hdf5plugin.LZ4(),
        "bitshuffle": hdf5plugin.Bitshuffle(),
    }
    with h5py.File(path, "w", libver=V110) as file:
        for codec, options in filters.items():
            for fault, size in (("short", 1024), ("long", 4096)):
                name = f"{codec}_{fault}"
                dataset = file.create_dataset(name, (1024,), "i2", chunks=(1024,), **options)
                dataset.id.write_direct_chunk((0,), packed(options, size))
                view(file, f"{name}_view", name, (1024,))
        texts = file.create_dataset("texts", (128,), h5py.string_dtype(), chunks=(128,), compression="gzip")
        texts.id.write_direct_chunk((0,), zlib.compress(bytes(1024)))
        for name, inner in (("twice", (h5py.h5z.FILTER_DEFLATE, 0, (1,))), ("nbit", (h5py.h5z.FILTER_NBIT,))):
            creation = chunked(1024)
            creation.set_filter(*inner)
            creation.set_filter(hdf5plugin.ZSTD_ID)
            bomb = packed(filters["zstd"], 1 << 20)
            create(file, name, int12(), (1024,), creation).id.write_direct_chunk((0,), bomb)
        file["four"], file["next"] = np.arange(4, dtype="i2"), np.arange(100, 108, dtype="i2")
        view(file, "beyond", "four", (8,), np.s_[1:])
        file["wide"] = np.arange(8, dtype="i2").reshape(2, 4)
        view(file, "widened", "wide", (2, 2))
        view(file, "other_rank", "next", (2, 4), np.s_[1:])


def predefined(name: str) -> h5t.TypeID:
    LIBHDF5.H5Tcopy.restype = ctypes.c_int64
    return h5t.typewrap(LIBHDF5.H5Tcopy(ctypes.c_int64.in_dll(LIBHDF5, f"H5T_{name}_g")))


def tiny_float(exponent: int, mantissa: int) -> h5t.TypeID:
    """As H5T_FLOAT_F4E2M1 and its like, which h5py's libhdf5 is too old to have."""
    made = predefined("FLOAT_F8E4M3")
    made.set_fields(exponent + mantissa, mantissa, exponent, 0, mantissa)
    made.set_precision(1 + exponent + mantissa)
    made.set_ebias(2 ** (exponent - 1) - 1)
    return made


def put_bits(file: h5py.File, name: str, stored: h5t.TypeID, values: np.ndarray, creation=None) -> None:
    """The values are laid out as the type says, so libhdf5 converts nothing."""
    create(file, name, stored, values.shape, creation).id.write(h5s.ALL, h5s.ALL, values, mtype=stored)


def latest_types(file: h5py.File) -> dict:
    """Those that libhdf5 has added since 1.10."""
    z = np.array([1.5 - 2j, 0, -0.25 + 3j])
    arrays = {"native/c8": z.astype("c8"), "native/c16_big": z, "native/halves": z.astype("c8")}
    single = predefined("COMPLEX_IEEE_F32LE")
    put_bits(file, "native/c8", single, z.astype("c8"))
    put_bits(file, "native/c16_big", predefined("COMPLEX_IEEE_F64BE"), z.astype(">c16"))
    put_bits(file, "native/halves", predefined("COMPLEX_IEEE_F16LE"), z.view("f8").astype("f2").view("u4"))
    create(file, "native/long", predefined("NATIVE_LDOUBLE_COMPLEX"), (2,))
    arrays["native/long"] = refused("complex256", [2], "cannot hold")
    pair = h5t.create(h5t.COMPOUND, 16)
    pair.insert(b"a", 0, single)
    pair.insert(b"b", 8, single)
    for name, stored in (("one", single), ("record", pair)):
        attribute = h5a.create(file["native/c8"].id, name.encode(), stored, h5s.create(h5s.SCALAR))
        attribute.write(z.astype("c8")[::2].copy(), mtype=stored)
    for dtype, stored in (
        ("bfloat16", predefined("FLOAT_BFLOAT16LE")),
        ("float8_e4m3fn", predefined("FLOAT_F8E4M3")),
        ("float8_e5m2", predefined("FLOAT_F8E5M2")),
        ("float6_e2m3fn", tiny_float(2, 3)),
        ("float6_e3m2fn", tiny_float(3, 2)),
        ("float4_e2m1fn", tiny_float(2, 1)),
    ):
        values = np.array([-1.5, 0.5, ml_dtypes.finfo(dtype).max], dtype)
        put_bits(file, f"native/{dtype}", stored, values.view(f"u{values.itemsize}"))
        arrays[f"native/{dtype}"] = values
    linked = h5t.create(h5t.COMPOUND, 65)
    linked.insert(b"id", 0, h5t.STD_U8LE)
    linked.insert(b"to", 1, predefined("STD_REF"))
    creation = chunked(2)
    creation.set_deflate(1)
    create(file, "revised", linked, (2,), creation).id.write(
        h5s.ALL, h5s.ALL, np.array([3, 4], [("id", "u1")])
    )
    return arrays | {"revised/id": np.uint8([3, 4]), "revised/to": refused("reference", [2], "HDF5 1.12")}


def latest(path: Path) -> dict:
    """Each type and index of chunks that libver='latest' stores otherwise than libhdf5 1.10."""
    values = np.arange(35, dtype="i2").reshape(5, 7)
    rows = np.array([(1, 2.5), (3, -4)], [("id", "u1"), ("x", "f4")])
    arrays = {"bool": values % 3 == 0, "complex": values * 1j, "half": values.astype("f2")}
    with h5py.File(path, "w", libver="latest", fs_strategy="page", fs_page_size=512) as file:
        file.update(arrays | {"rows": rows})
        for name, options in {
            "single": {"chunks": (5, 7)},
            "fixed": {"chunks": (3, 4)},
            "growing": {"chunks": (3, 4), "maxshape": (None, 7)},
            "tree": {"chunks": (3, 4), "maxshape": (None, None)},
        }.items():
            file.create_dataset(f"gzip/{name}", data=values, compression="gzip", **options)
            arrays[f"gzip/{name}"] = values
        # Mappings that share a file name store it once.
        layout = h5py.VirtualLayout((2, 5, 7), "i2")
        for number, name in enumerate(("gzip/fixed", "gzip/tree")):
            layout[number] = h5py.VirtualSource(".", name, (5, 7))
        file.create_virtual_dataset("view", layout)
        file.create_group("native")
        arrays |= latest_types(file)
    return arrays | {"rows/id": rows["id"], "rows/x": rows["x"], "view": np.stack([values] * 2)}


def neighbours(path: Path) -> None:
    """Each way to reach beside/part.h5 and beside/raw, and a pattern of files for the tests to supply."""
    with h5py.File(path, "w", libver=V110) as file:
        file["link"] = h5py.ExternalLink("beside/part.h5", "group/w")
        file.create_dataset("raw", (4,), "i2", external=[("beside/raw", 2, 8)])
        view(file, "view", "group/w", (4,), holder="beside/part.h5")
        pattern(file, "pattern", "%b.h5", "group/w")
        file.create_dataset("raw_root", (4,), "i2", external=[("/nowhere/raw", 2, 8)])
        view(file, "view_root", "group/w", (4,), holder="/nowhere/secret.h5")


def aliased(path: Path) -> None:
    with h5py.File(path, "w", libver=V110) as file:
        file["data/x"], file["view/all"] = np.zeros(3, "i2"), h5py.SoftLink("/data")


def limits(path: Path) -> None:
    """A name that ends in 0 is at its limit, and one that ends in 1 just beyond it."""
    with h5py.File(path, "w", libver=V110) as file:
        for over in (0, 1):
            axes = h5t.array_create(h5t.STD_U8LE, (1,) * 32)
            create(file, f"rank{over}", h5t.array_create(axes, (1,)) if over else axes, (1,) * 32)
            nested = h5t.STD_U8LE
            for _ in range(128 + over):
                inner, nested = nested, h5t.create(h5t.COMPOUND, 1)
                nested.insert(b"f", 0, inner)
            create(file, f"type{over}", nested, (1,))
            for name, stored in ((f"chunk{over}", h5t.STD_I16LE), (f"chunk12_{over}", int12())):
                creation = chunked(2**30 + over)
                creation.set_deflate(1)
                dataset = create(file, name, stored, (2**30 + over,), creation)
                dataset.id.write_direct_chunk((0,), zlib.compress(b"ab"))
            create(file, f"size{over}", h5t.STD_I16LE, (2**62 - 1 + over,), chunked(4), (h5s.UNLIMITED,))
        file["/".join(["g"] * 128) + "/x"] = file["/".join(["g"] * 129) + "/x"] = np.int8(7)
