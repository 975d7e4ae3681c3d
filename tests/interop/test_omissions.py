"""No reader drops values in silence: it reads them, or else the source gets no all-clear."""

import bz2
import gzip
import json
import lzma
import shutil
import zipfile
from pathlib import Path

import h5py
import idx2numpy
import netCDF4
import numpy as np
import pytest
import zarr
import zstandard
from h5py import h5p, h5t, h5z
from hdf5_oddities import chunked, create, int12, pattern, view
from support import assert_identical, cli, cli_json, export

pytestmark = pytest.mark.filterwarnings("ignore")
CLEAN, NAN = np.arange(6.0), np.array([0, 1, 2, 3, 4, np.nan])


def with_nan(source: Path) -> list[str]:
    return [
        match["name"]
        for match in json.loads(cli("find", source, "--nan", "--json", status=1).stdout)["matches"]
    ]


def unread(source: Path) -> str:
    return cli("find", source, "--nan", status=2).stderr


@pytest.mark.parametrize("opener", [open, gzip.open, bz2.open, lzma.open, zstandard.open])
def test_arrays_saved_one_after_another(opener, tmp_path):
    arrays = [CLEAN, NAN, np.array([(1, np.nan)], "i2,f4"), np.ones((2, 3), "u1").T]
    for array in arrays:
        with opener(path := tmp_path / "log", "ab") as file:
            np.lib.format.write_array(file, array)
    assert with_nan(path) == ["data (2)", "data (3)/f1"]
    assert_identical(np.load(export(path, tmp_path / "out.npy", "data (4)")), arrays[3])


@pytest.mark.parametrize("mode", ["wb", "ab"])
def test_large_arrays_in_one_gzip_file(mode, tmp_path):
    with gzip.open(path := tmp_path / "log", "wb") as file:
        np.save(file, np.zeros(200_000))
        if mode == "wb":
            np.save(file, np.full(200_000, np.nan))
    if mode == "wb":
        assert set(with_nan(path)) == {"data (2)"}
        return
    cli("check", path)
    with gzip.open(path, "ab") as file:
        np.save(file, np.full(200_000, np.nan))
    assert "gunzip" in unread(path)


def test_a_gzip_member_after_padding(tmp_path):
    np.save(tmp_path / "a.npy", CLEAN), np.save(tmp_path / "b.npy", NAN)
    members = (gzip.compress((tmp_path / name).read_bytes()) + bytes(5000) for name in ("a.npy", "b.npy"))
    (path := tmp_path / "joined").write_bytes(b"".join(members))
    assert with_nan(path) == ["data (2)"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress, zstandard.compress])
def test_bytes_after_an_array(pack, tmp_path):
    np.save(tmp_path / "a.npy", CLEAN)
    for content in (tmp_path / "a.npy").read_bytes(), idx2numpy.convert_to_string(CLEAN):
        (path := tmp_path / "file").write_bytes(pack(content))
        cli("find", path, "--nan")
        for spoilt in pack(content + NAN.tobytes()), pack(content) + b"?" + pack(content)[1:]:
            path.write_bytes(spoilt)
            assert unread(path)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_what_lies_around_a_zip(save, tmp_path):
    with open(path := tmp_path / "twice.npz", "wb") as file:
        save(file, a=NAN, b=CLEAN)
        save(file, a=CLEAN)
    assert with_nan(path) == ["(earlier archive)/a"]

    save(tmp_path / "nan.npz", a=NAN), save(tmp_path / "clean.npz", a=CLEAN)
    path.write_bytes((tmp_path / "clean.npz").read_bytes() + (tmp_path / "nan.npz").read_bytes())
    assert np.isnan(np.load(path)["a"]).any()
    assert with_nan(path) == ["a"]

    with open(tmp_path / "clean.npz", "ab") as file:
        np.save(file, NAN)
    assert with_nan(tmp_path / "clean.npz") == ["(trailing bytes)"]


def test_zip_members_with_one_name(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.npz", "w") as archive:
        for array in NAN, NAN, CLEAN:
            with archive.open("a.npy", "w") as member:
                np.save(member, array)
    assert sorted(with_nan(path)) == ["a (replaced 2)", "a (replaced)"]
    assert_identical(np.load(export(path, tmp_path / "out.npy", "a")), np.load(path)["a"])


@pytest.mark.parametrize("version", [2, 3])
def test_a_rewritten_zarr_zip_is_clean(version, tmp_path):
    with zarr.storage.ZipStore(path := tmp_path / "a.zip", mode="w") as store:
        group = zarr.create_group(store, zarr_format=version)
        group.create_array("a", data=NAN)[:] = CLEAN
        group.attrs["late"] = True
    assert cli("find", path, "--nan").stdout == "0 matches\n"


def test_a_packed_copy_in_an_mnist_folder(tmp_path):
    content = idx2numpy.convert_to_string(np.zeros((2, 3, 3), "f4"))
    (tmp_path / "train-images-idx3-ubyte").write_bytes(content)
    for name, pack in ("gz", gzip.compress), ("xz", lzma.compress):
        (copy := tmp_path / f"train-images-idx3-ubyte.{name}").write_bytes(pack(content))
        cli("check", tmp_path)
        copy.write_bytes(pack(content[:-4] + b"\x7f\xc0\0\0"))
        assert "differs from 'train-images-idx3-ubyte'" in unread(tmp_path)
        copy.unlink()
    np.save(tmp_path / "mean.npy", NAN)
    assert with_nan(tmp_path) == ["mean"]


def test_zarr_with_only_consolidated_metadata(tmp_path):
    group = zarr.create_group(path := tmp_path / "store", zarr_format=2)
    group.create_array("listed", data=NAN)
    group.create_array("unwritten", shape=1, dtype="f4", fill_value=np.nan)
    zarr.consolidate_metadata(path)
    group.create_array("later", data=NAN)
    np.save(path / "stray.npy", NAN)
    (path / ".zgroup").unlink(), (path / "listed/.zarray").unlink(), shutil.rmtree(path / "unwritten")
    assert with_nan(path) == ["later", "listed", "stray", "unwritten"]


@pytest.mark.parametrize("version", [2, 3])
def test_zarr_chunks_without_metadata(version, tmp_path):
    group = zarr.create_group(tmp_path, zarr_format=version)
    group.create_array("kept", data=CLEAN)
    group.create_array("lost", data=NAN.reshape(2, 3), chunks=(1, 1))
    (tmp_path / "lost" / (".zarray" if version == 2 else "zarr.json")).unlink()
    assert unread(tmp_path).count("'lost/' holds chunks, but no metadata") == 1


def test_linked_folders_beside_zarr(tmp_path):
    (run := tmp_path / "run").mkdir()
    zarr.create_array(tmp_path / "disk/a.zarr", data=NAN)
    np.save(tmp_path / "disk/b.npy", NAN)
    (run / "disk").symlink_to("../disk"), (tmp_path / "disk/back").symlink_to("../run")
    (run / "notes.md").write_text("text"), (run / ".gitignore").write_text("text")
    assert with_nan(run) == ["disk/a.zarr", "disk/b"]
    assert cli_json("ls", run)["passed_over"] == {".md": 1, "hidden": 1}


def test_long_attributes_are_arrays(rng, tmp_path):
    table = rng.normal(size=(50, 30)).astype(">f4")
    table[7, 7] = np.nan
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file["g/x"] = CLEAN
        for name in "/", "g", "g/x":
            file[name].attrs.update(table=table, short=NAN, names=[b"a"] * 2000)
    names = ["g/x@table", "@table", "g@table"]
    assert with_nan(path) == names
    for name in names:
        assert_identical(
            np.load(export(path, tmp_path / "out.npy", name, "--slice=3:, ::-2")), table[3:, ::-2]
        )
    assert [group["totals"]["values"] for group in cli_json("ls", path, "-l")["groups"]] == [1506]


def test_bytes_after_hdf5(tmp_path):
    file = netCDF4.Dataset("unused", "w", memory=1)
    file.createVariable("x", "f4")[:] = 1
    padded = bytes(file.close())
    (path := tmp_path / "a.nc").write_bytes(padded)
    cli("check", path)
    path.write_bytes(2 * padded)
    assert "the bytes after that are not shown" in unread(path)


def nbit() -> h5p.PropDCID:
    creation = chunked(30, 37)
    creation.set_filter(h5z.FILTER_NBIT)
    return creation


def nested() -> h5t.TypeID:
    record = h5t.create(h5t.COMPOUND, 8)
    record.insert(b"a", 0, h5t.array_create(int12(), (3,)))
    record.insert(b"b", 6, h5t.STD_U16LE)
    return record


LIBRARY_FILTERS = {
    "nbit": lambda file: create(file, "x", int12(), (30, 37), nbit()),
    "nbit_whole": lambda file: create(file, "x", h5t.STD_I16LE, (30, 37), nbit()),
    "nbit_record": lambda file: create(file, "x", nested(), (30, 37), nbit()),
} | {
    f"{dtype}_{options}": lambda file, dtype=dtype, options=options: file.create_dataset(
        "x", (30, 37), dtype, chunks=(30, 37), **options
    )
    for dtype, options in [
        ("i4", {"scaleoffset": 0}),
        ("i2", {"scaleoffset": 16}),
        ("f4", {"scaleoffset": 2}),
        *((dtype, {"compression": "szip"}) for dtype in ("u1", ">i2", "f4", "f8")),
        ("i2", {"compression": "szip", "compression_opts": ("ec", 10)}),
    ]
}


@pytest.mark.parametrize("case", LIBRARY_FILTERS)
def test_a_short_chunk_that_libhdf5_would_fill_from_memory(case, rng, tmp_path):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        dataset = LIBRARY_FILTERS[case](file)
        dataset[...] = rng.integers(0, 9, (30, 37)).astype(dataset.dtype)
        skipped, stored = dataset.id.read_direct_chunk((0, 0))
    assert skipped == 0
    cli("check", path)
    with h5py.File(path, "w") as file:
        LIBRARY_FILTERS[case](file).id.write_direct_chunk((0, 0), stored[:-3])
    assert "ends before its values do" in cli("check", path, status=1).stdout


@pytest.mark.parametrize("whole_folder", [False, True])
def test_export_spares_every_file_that_hdf5_names(whole_folder, tmp_path):
    (folder := tmp_path / "data/sub").mkdir(parents=True)
    linked = [folder / f"{name}.h5" for name in ("chained", "deep", "raw", "part0", "part1", "part2")]
    linked += [tmp_path / "above.h5", tmp_path / "absolute.h5"]
    for path in [*linked, folder / "free.h5"]:
        with h5py.File(path, "w") as file:
            file["w"] = np.arange(4, dtype="i2")
    with h5py.File(folder / "link.h5", "w") as file:
        file["next"] = h5py.ExternalLink("chained.h5", "w")
        file["back"] = h5py.ExternalLink("../top.h5", "/")
        view(file, "view", "w", (4,), holder="deep.h5")
    with h5py.File(top := folder.parent / "top.h5", "w") as file:
        file["w"], file["a/b/loop"] = CLEAN, file
        file["a/b/link"] = h5py.ExternalLink("sub/link.h5", "next")
        file["a/above"] = h5py.ExternalLink("../above.h5", "w")
        file["a/absolute"] = h5py.ExternalLink(linked[-1], "w")
        file.create_dataset("a/raw", (4,), "i2", external=[("sub/raw.h5", 0, 8)])
        pattern(file, "a/pattern", "sub/part%b.h5", "w")
    source = (top.parent, "top.h5/w") if whole_folder else (top, "w")
    for path in [*linked, folder / "link.h5"]:
        before = path.read_bytes()
        assert "refusing to overwrite" in cli("export", *source, "-o", path, status=2).stderr
        assert path.read_bytes() == before
    cli("export", top, "w", "-o", folder / "free.h5")
