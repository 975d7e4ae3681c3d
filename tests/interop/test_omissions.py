"""No reader drops values in silence: it reads them, or else the source gets no all-clear."""

import bz2
import gzip
import json
import lzma
import shutil
import tarfile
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
    assert sorted(with_nan(path)) == ["later", "listed", "stray", "unwritten"]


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


def save_naming(path: Path, other: str | Path) -> None:
    """A file that takes `w` from `other`, through a link and through a virtual dataset."""
    path.parent.mkdir(parents=True, exist_ok=True)
    layout = h5py.VirtualLayout(NAN.shape, "f8")
    layout[:] = h5py.VirtualSource(str(other), "w", NAN.shape)
    with h5py.File(path, "w") as file:
        file["link"], file["soft"] = h5py.ExternalLink(str(other), "w"), h5py.SoftLink("/link")
        file.create_virtual_dataset("view", layout)


def save_part(path: Path, values: np.ndarray) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        file["w"] = values
    return path


NAMING = ["link", "soft", "view"]


def test_hdf5_in_a_linked_folder(tmp_path):
    (run := tmp_path / "run").mkdir()
    save_part(tmp_path / "disk/data/part.h5", NAN)
    save_naming(tmp_path / "disk/data/beside.h5", "part.h5")
    save_naming(tmp_path / "disk/data/sub/below.h5", "../part.h5")
    (run / "data").symlink_to("../disk/data")
    found = [f"data/{file}.h5/{name}" for file in ("beside", "sub/below") for name in NAMING]
    assert sorted(with_nan(run)) == sorted([*found, "data/part.h5/w"])

    # From behind the link, ".." is not the folder that was opened.
    save_part(tmp_path / "disk/up.h5", NAN), save_part(run / "up.h5", CLEAN)
    save_naming(tmp_path / "disk/data/up.h5", "../up.h5")
    (tmp_path / "disk/data/out.h5").symlink_to("../up.h5")
    save_naming(tmp_path / "disk/data/through.h5", "out.h5")
    save_naming(run / "into.h5", "data/part.h5")
    for file in "data/up.h5", "data/through.h5", "into.h5":
        for name in NAMING:
            assert "outside the source's folder" in cli("show", run, f"{file}/{name}", status=2).stderr


def test_a_namesake_stands_in_only_for_an_absolute_name_that_is_gone(tmp_path):
    part = save_part(tmp_path / "elsewhere/part.h5", NAN)
    save_part(tmp_path / "run/part.h5", CLEAN)
    save_naming(path := tmp_path / "run/main.h5", part)
    with h5py.File(path) as file:
        assert all(np.isnan(file[name][-1]) for name in NAMING)
    for name in NAMING:
        assert "outside the source's folder" in cli("show", path, name, status=2).stderr
    assert with_nan(tmp_path) == ["elsewhere/part.h5/w", *(f"run/main.h5/{name}" for name in NAMING)]
    part.unlink()
    for name in NAMING:
        assert_identical(np.load(export(path, tmp_path / "out.npy", name)), CLEAN)


def test_a_user_block_is_passed_over_only_if_it_is_text(tmp_path):
    with h5py.File(path := tmp_path / "a.h5", "w", userblock_size=512) as file:
        file["w"] = CLEAN
    with open(path, "r+b") as file:
        file.write('{"note":\t"größe"}\n'.encode())
    cli("find", path, "--nan")

    # The third member begins at offset 2048, where a user block may end.
    save_part(tmp_path / "run/b.h5", CLEAN), np.save(tmp_path / "run/a.npy", NAN)
    with tarfile.open(path := tmp_path / "run.tar", "w", format=tarfile.GNU_FORMAT) as archive:
        archive.add(tmp_path / "run", "run")
    assert with_nan(path) == ["run/a"]
    path.write_bytes(b"\1" + path.read_bytes()[1:])
    assert "binary data comes before" in unread(path)


def test_long_attributes_with_items_of_varying_length(tmp_path):
    rows = np.zeros(1500, [("name", h5py.string_dtype()), ("x", "f4")])
    rows["name"], rows["x"][-1] = "a", np.nan
    ragged = np.array([np.zeros(3), np.full(1500, np.nan)], object)
    with h5py.File(path := tmp_path / "a.h5", "w", libver="v108") as file:
        file.attrs["rows"] = rows
        file.attrs.create("short", np.array([CLEAN, CLEAN[:2]], object), dtype=h5py.vlen_dtype("f8"))
    assert with_nan(path) == ["@rows/x"]
    with h5py.File(path, "w") as file:
        file.attrs.create("ragged", ragged, dtype=h5py.vlen_dtype("f8"))
    assert "@ragged" in unread(path)


@pytest.mark.parametrize("values", [CLEAN, np.full(1500, np.nan)])
def test_an_attribute_in_the_latest_format_hides_no_other(values, tmp_path):
    with h5py.File(path := tmp_path / "a.h5", "w", libver="latest") as file:
        file["w"] = CLEAN
        file.attrs.update(done=True, values=values)
    cli("find", path, "--nan", status=0 if values is CLEAN else 1)


@pytest.mark.parametrize("version", [2, 3])
def test_files_among_zarr_chunks(version, tmp_path):
    zarr.create_array(
        path := tmp_path / "run/a", data=CLEAN.reshape(2, 3), chunks=(1, 1), zarr_format=version
    )
    (path / "README.md").write_text("text"), (path / "0.4f2a.partial").write_bytes(bytes(8))
    cli("find", path, "--nan")
    np.save(path / "2024.npy", NAN)
    for source in path, path.parent, shutil.make_archive(tmp_path / "run", "zip", path.parent):
        assert "2024.npy' lies among an array's chunks" in unread(source)


def test_a_zarr_array_written_over_one_of_version_2(tmp_path):
    zarr.create_array(tmp_path, data=NAN, zarr_format=2)
    # As after a migration, which keeps the chunks.
    zarr.create_array(tmp_path, shape=6, dtype="f8", chunk_key_encoding={"name": "v2", "separator": "."})
    assert "unread" not in json.loads(cli("find", tmp_path, "--nan", "--json", status=1).stdout)
    (tmp_path / "zarr.json").unlink()
    zarr.create_array(tmp_path, data=CLEAN)
    assert "'.zarray' describes another array" in unread(tmp_path)
    assert with_nan(tmp_path / ".zarray") == ["data"]


def test_saved_indices_are_no_mnist_files(tmp_path):
    np.savez(tmp_path / "train_images_idx.npz", a=CLEAN, b=CLEAN)
    np.save(tmp_path / "test_images_idx.npy", CLEAN), np.save(tmp_path / "test_labels_idx.npy", CLEAN[:2])
    assert cli_json("check", tmp_path)["checked"] == 4


def test_checksums_and_notes_in_an_mnist_folder(tmp_path):
    (tmp_path / "train-images-idx3-ubyte").write_bytes(idx2numpy.convert_to_string(np.zeros((2, 3, 3), "u1")))
    for ending in "md5", "gz.sha256", "txt":
        (tmp_path / f"train-images-idx3-ubyte.{ending}").write_text("text")
    assert cli_json("check", tmp_path)["passed_over"] == {".md5": 1, ".sha256": 1, ".txt": 1}
    (tmp_path / "train-labels-idx1-ubyte.gz").write_text("<html>Not found</html>")
    assert "train-labels-idx1-ubyte.gz" in unread(tmp_path)
