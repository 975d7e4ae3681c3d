"""Tensorglass and h5py agree on what is in a file, whichever of them wrote it."""

import gzip
import os
import subprocess
import threading
import zipfile

import h5py
import hdf5plugin
import ml_dtypes
import netCDF4
import numpy as np
import pytest
from support import (
    FIXTURES,
    NUMPY_DTYPES,
    assert_identical,
    cli,
    cli_json,
    export,
    random_array,
)
from test_slices import check_slices, random_indices

# Once netCDF4 has been imported, h5py would take its plugins, which belong to another libhdf5.
hdf5plugin.register(force=True)

STORAGE = {
    "contiguous": {},
    "chunked": {"chunks": True},
    "gzip": {"compression": "gzip"},
    "gzip-shuffle-fletcher": {"compression": "gzip", "shuffle": True, "fletcher32": True},
    "lzf": {"compression": "lzf"},
    "blosc-zstd": hdf5plugin.Blosc("zstd", shuffle=hdf5plugin.Blosc.BITSHUFFLE),
    "zstd": hdf5plugin.Zstd(),
    "bzip2": hdf5plugin.BZip2(),
    "lz4": hdf5plugin.LZ4(),
    "lz4-blocks": hdf5plugin.LZ4(nbytes=100),
    "bitshuffle": hdf5plugin.Bitshuffle(cname="none"),
    "bitshuffle-lz4": hdf5plugin.Bitshuffle(),
    "bitshuffle-zstd": hdf5plugin.Bitshuffle(nelems=24, cname="zstd"),
}
every_storage = pytest.mark.parametrize("storage", STORAGE.values(), ids=STORAGE)


def save(path, array, libver=None, **options):
    with h5py.File(path, "w", libver=libver) as file:
        file.create_dataset("data", data=array, **options)
    return path


@every_storage
def test_every_dtype(storage, rng, tmp_path):
    for dtype in NUMPY_DTYPES:
        shape = tuple(rng.integers(1, 10, rng.integers(1, 5)).tolist())
        array = random_array(rng, dtype, shape)
        stored = array.astype(array.dtype.newbyteorder(rng.choice(["<", ">"])))
        chunks = {"chunks": tuple(int(rng.integers(1, n + 1)) for n in shape)} if storage else {}
        path = save(tmp_path / "source", stored, **{**storage, **chunks})
        check_slices(path, array, random_indices(rng, array, 1))


@pytest.mark.parametrize("storage", ["lz4", "bitshuffle", "bitshuffle-lz4", "bitshuffle-zstd"])
@pytest.mark.parametrize("dtype", ["u1", "u2", "S3", "f8", "S100"])
def test_chunks_of_many_blocks(storage, dtype, rng, tmp_path):
    array = rng.integers(0, 200, 20_013).astype(dtype)
    path = save(tmp_path / "source", array, chunks=array.shape, **STORAGE[storage])
    check_slices(path, array, [(...,)])


@pytest.mark.parametrize("libver", ["earliest", "v110", "latest"])
@pytest.mark.parametrize("maxshape", [None, (70, None, 31), (None, None, None)], ids=str)
def test_every_chunk_index(libver, maxshape, rng, tmp_path):
    array = rng.integers(0, 50, (70, 33, 31))
    path = tmp_path / "source"
    with h5py.File(path, "w", libver=libver) as file:
        data = file.create_dataset(
            "data", array.shape, "i8", chunks=(3, 4, 5), maxshape=maxshape, compression="gzip", fillvalue=-1
        )
        array[20:41] = -1
        data[:20], data[41:] = array[:20], array[41:]
    check_slices(path, array, random_indices(rng, array, 4))
    check_slices(path, array, random_indices(rng, array, 1), "--memory", "64KiB")


def test_lines_of_many_chunks(rng, tmp_path):
    """Chunks are looked up in batches, along the axis on which a read moves."""
    array = rng.integers(0, 1000, (75, 70, 3))
    path = save(tmp_path / "source", array, chunks=(1, 2, 2), compression="gzip")
    check_slices(path, array, [np.s_[:, 69, 2], np.s_[::-2, 3], np.s_[74, :, 0], np.s_[3:, 9:13], (...,)])


@pytest.mark.parametrize("fill", [0, 0xFF])
def test_checksums_of_long_chunks(fill, tmp_path):
    array = np.full(3_000_001, fill, "u1")
    check_slices(save(tmp_path / "source", array, chunks=array.shape, fletcher32=True), array, [(-1,)])


@pytest.mark.parametrize("storage", STORAGE, ids=str)
def test_strings_of_varying_length(storage, rng, tmp_path):
    array = np.array(["größe重み🙂"[: number % 9] + str(number) for number in range(9000)]).reshape(30, 300)
    # libhdf5 gives such strings no checksum, and these plugins no size of an item.
    options = {} if storage.startswith(("gzip-shuffle", "blosc", "bitshuffle")) else STORAGE[storage]
    path = save(tmp_path / "source", array.astype(h5py.string_dtype()), **options)
    check_slices(path, array, random_indices(rng, array, 2))


def test_virtual_datasets_of_sources_that_have_grown(rng, tmp_path):
    array = rng.integers(0, 9, (3, 30, 20))
    path = tmp_path / "source"
    with h5py.File(path, "w") as file:
        parts = [
            file.create_dataset(f"part{number}", data=plane, maxshape=(None, None), compression="gzip")
            for number, plane in enumerate(array)
        ]
        layout = h5py.VirtualLayout(array.shape, array.dtype)
        for number, part in enumerate(parts):
            layout[number] = h5py.VirtualSource(part)
            part.resize(30 + 7 * number, axis=0)
            part[30:] = 99
        assert_identical(file.create_virtual_dataset("data", layout)[:, :, :], array)
    assert_identical(np.load(export(path, tmp_path / "out.npy", "data")), array)
    with h5py.File(path, "r+") as file:
        file["part0"].resize(21, axis=1)
    assert "does not fit what is mapped" in cli("stats", path, "data", status=2).stderr


@pytest.mark.parametrize("storage", ["gzip", "lzf", "blosc-zstd", "zstd", "bzip2", "lz4", "bitshuffle-lz4"])
def test_virtual_datasets(storage, rng, tmp_path):
    array = rng.integers(0, 9, (4, 30, 200))
    layout = h5py.VirtualLayout(array.shape, array.dtype)
    for number, plane in enumerate(array):
        part = save(tmp_path / f"{number}.h5", plane, **STORAGE[storage])
        layout[number] = h5py.VirtualSource(str(part) if number % 2 else part.name, "data", plane.shape)
    with h5py.File(tmp_path / "source", "w") as file:
        file.create_virtual_dataset("data", layout)
    check_slices(tmp_path / "source", array, random_indices(rng, array, 3))
    (tmp_path / "2.h5").unlink()
    assert "'2.h5', which is missing" in cli("stats", tmp_path / "source", status=2).stderr


@pytest.mark.parametrize("name", ["link", "view"])
def test_an_absolute_name_does_not_lead_outside(name, tmp_path):
    secret, path = save(tmp_path / "secret", np.arange(4)), tmp_path / "inner/source"
    path.parent.mkdir()
    layout = h5py.VirtualLayout((4,), "i8")
    layout[:] = h5py.VirtualSource(str(secret), "data", (4,))
    with h5py.File(path, "w") as file:
        file["link"] = h5py.ExternalLink(str(secret), "data")
        file.create_virtual_dataset("view", layout)
        assert file[name][3] == 3
    assert "outside the source's folder" in cli("show", path, name, status=2).stderr


def test_no_plugin_is_loaded(tmp_path, monkeypatch):
    monkeypatch.setenv("HDF5_PLUGIN_PATH", hdf5plugin.PLUGIN_PATH)
    path = save(tmp_path / "source", np.zeros(999), **hdf5plugin.Blosc2())
    assert "(number 32026) is not supported" in cli("show", path, status=2).stderr


def test_a_pattern_of_sources_opens_no_external_storage(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "secret").write_bytes(b"1234")
    space = h5py.h5s.create_simple((4,), (h5py.h5s.UNLIMITED,))
    space.select_hyperslab((0,), (h5py.h5s.UNLIMITED,), (4,), (4,))
    creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    creation.set_virtual(space, b".", b"part%b", h5py.h5s.create_simple((4,)))
    path = tmp_path / "inner/source"
    with h5py.File(path, "w") as file:
        file.create_dataset("part0", (4,), "u1", external=[(str(tmp_path / "secret"), 0, 4)])
        h5py.h5d.create(file.id, b"data", h5py.h5t.STD_U8LE, space, dcpl=creation)
        assert file["data"][:].tobytes() == b"1234"
    assert "external" in cli("show", path, "data", status=2).stderr


@pytest.mark.parametrize("wrap", ["gzip", zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_inside_an_archive(wrap, rng, tmp_path):
    array = random_array(rng, "float32", (300, 500))
    plain, packed = save(tmp_path / "plain", array, compression="lzf"), tmp_path / "packed"
    if wrap == "gzip":
        packed.write_bytes(gzip.compress(plain.read_bytes(), 1))
    else:
        with zipfile.ZipFile(packed, "w", wrap) as archive:
            archive.write(plain, "model.weights.h5")
    assert_identical(np.load(export(packed, tmp_path / "out.npy")), array)


@pytest.mark.parametrize("storage", ["contiguous", "gzip", "zstd"])
def test_the_latest_format(storage, rng, tmp_path):
    for dtype in NUMPY_DTYPES:
        array = random_array(rng, dtype, (9, 11))
        check_slices(save(tmp_path / "source", array, "latest", **STORAGE[storage]), array, [(...,)])


def test_exports_have_the_oldest_superblock(tmp_path):
    path = export(FIXTURES / "hdf5/latest.h5", tmp_path / "out.h5", "complex", "--compress")
    assert path.read_bytes()[8] == 0


@pytest.mark.parametrize("over", [0, 1])
def test_the_limit_of_an_attribute(over, tmp_path):
    with h5py.File(tmp_path / "source", "w", libver=("v110", "v110")) as file:
        file.create_dataset("data", data=1).attrs["large"] = np.zeros(2**28 + over, "u1")
    text = cli_json("ls", tmp_path / "source", "-l")["arrays"][0]["attributes"]["large"]
    assert "limit of 256 MiB" in text if over else text.startswith("[0, 0, ")


@pytest.mark.parametrize("over", [0, 1])
def test_the_limit_of_a_list_of_links(over, tmp_path):
    """Each link counts as its name and 16 bytes."""
    with h5py.File(tmp_path / "source", "w", libver=("v110", "v110")) as file:
        group = file.create_group("group")
        for number in range(2**13):
            group[str(number).ljust(2**15 - 16 + (over if number == 0 else 0), "x")] = file
    result = cli("ls", tmp_path / "source", status=2 * over)
    assert ("limit of 256 MiB" in result.stderr) == bool(over)


def test_netcdf_strings_that_were_never_written(tmp_path):
    with netCDF4.Dataset(tmp_path / "source", "w") as file:
        file.createDimension("t", None)
        file.createVariable("data", str, ("t",), chunksizes=(2,), fill_value="none")[4] = "last"
    check_slices(tmp_path / "source", np.array(["none"] * 4 + ["last"]), [(...,)])


def test_netcdf(rng, tmp_path):
    array = random_array(rng, "float32", (40, 50))
    with netCDF4.Dataset(tmp_path / "source", "w") as file:
        file.createDimension("t", None)
        file.createDimension("x", 50)
        file.createVariable("data", "f4", ("t", "x"), zlib=True, shuffle=True, fletcher32=True)[:] = array
    check_slices(tmp_path / "source", array, random_indices(rng, array, 4))


@pytest.mark.parametrize("libver", ["earliest", "v110"])
def test_a_file_that_is_being_written(libver, tmp_path):
    path = save(tmp_path / "source", np.arange(3), (libver, "v110"))
    with h5py.File(path, "a", libver=(libver, "v110")) as file:
        assert "has the file open for writing" in cli("ls", path, status=2).stderr
        if libver == "v110":
            file.swmr_mode = True
            assert cli_json("ls", path)["arrays"][0]["shape"] == [3]
    assert cli_json("ls", path)["arrays"][0]["shape"] == [3]


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("compression", [None, "gzip"])
def test_a_file_that_grows_while_it_is_read(axis, compression, tmp_path):
    """A step that the writer has made room for, but not yet written, holds zeros."""
    with h5py.File(tmp_path / "source", "w", libver=("v110", "v110")) as file:
        shape, most = [(1, 50), (50, 1)][axis], [(None, 50), (50, None)][axis]
        data = file.create_dataset("data", shape, "i4", maxshape=most, chunks=(3, 3), compression=compression)
        data[...] = 1
        file.swmr_mode = True
        done = threading.Event()

        def grow():
            while not done.wait(0.001):
                data.resize(data.shape[axis] + 1, axis)
                data[(slice(None),) * axis + (-1,)] = data.shape[axis]
                data.flush()

        writer = threading.Thread(target=grow)
        writer.start()
        try:
            seen = [np.load(export(tmp_path / "source", tmp_path / "out.npy")) for _ in range(8)]
        finally:
            done.set()
            writer.join()
    assert seen[-1].size > seen[0].size
    for values in seen:
        steps = np.moveaxis(values, axis, -1)
        assert (steps[:, :-1] == np.arange(1, steps.shape[1])).all()
        assert np.isin(steps[:, -1], (0, steps.shape[1])).all()


@pytest.mark.parametrize("dtype", ["u1", "i8", "f2", "f4", "c16"])
def test_lists_of_varying_length(dtype, rng, tmp_path):
    lists = [random_array(rng, np.dtype(dtype).name, (length,)) for length in (3, 0, 9, 1, 5000, 2)]
    with h5py.File(path := tmp_path / "source", "w") as file:
        rows = file.create_dataset("rows", (7,), h5py.vlen_dtype(dtype), chunks=(2,), compression="lzf")
        grid = file.create_dataset("grid", (2, 3), h5py.vlen_dtype(dtype))
        for number, values in enumerate(lists):
            rows[number] = grid[divmod(number, 3)] = values
    for name in ("rows", "grid"):
        for number, values in enumerate(lists):
            assert_identical(np.load(export(path, tmp_path / "out.npy", name, f"--slice={number}")), values)
    assert [row["shape"] for row in cli_json("ls", path)["arrays"]] == [[6], [7]]
    cli("check", path)


@pytest.mark.parametrize("storage", ["contiguous", "gzip"])
def test_opaque_bytes_take_a_dtype(storage, tmp_path):
    array = np.arange(-6, 6).reshape(3, 4).astype(ml_dtypes.bfloat16)
    path = save(tmp_path / "source", array, **STORAGE[storage])
    assert cli_json("ls", path)["arrays"][0]["shape"] == [3, 4, 2]
    check_slices(path, array, [(...,), (1, slice(None, None, -1))], "--dtype=bfloat16")
    with h5py.File(path, "r+") as file:
        file["data"].attrs["dtype"] = "bfloat16"  # As Keras does.
    check_slices(path, array, [(...,)])


@pytest.mark.parametrize("shape", [(), (0, 3), (5,), (3, 301, 1001), (2, 300_001)], ids=str)
@pytest.mark.parametrize("memory", ["256KiB", "256MiB"])
def test_compressed_exports(shape, memory, rng, tmp_path):
    array = rng.integers(0, 100, shape, "i4")
    np.save(tmp_path / "in.npy", array)
    out = export(tmp_path / "in.npy", tmp_path / "out.h5", "--compress", "--memory", memory)
    with h5py.File(out, "r+") as file:
        file["added"] = np.arange(1000)
        assert_identical(np.asarray(file["data"][()]), np.asarray(array))
        if array.size > 1000:
            assert (file["data"].compression, file["data"].shuffle) == ("gzip", True)
            assert out.stat().st_size < array.nbytes / 3


def test_exports_keep_attributes(tmp_path):
    attributes = {"text": "größe", "names": ["a", "b"], "flag": True, "z": 1j, "scale_factor": np.float32(2)}
    attributes |= {"grid": np.eye(2, dtype="f2"), "long": np.arange(8192), "CLASS": "IMAGE"}
    with h5py.File(path := tmp_path / "source", "w") as file:
        file.create_dataset("data", data=[b"a", b"bc"], track_order=True).attrs.update(attributes)
    for flags in ((), ("--compress",)):
        with h5py.File(path) as theirs, h5py.File(export(path, tmp_path / "out.h5", "data", *flags)) as ours:
            assert (list(ours), ours["data"][:].tolist()) == (["data"], [b"a", b"bc"])
            assert ours["data"].attrs.keys() == attributes.keys()
            for name, value in theirs["data"].attrs.items():
                np.testing.assert_array_equal(ours["data"].attrs[name], value, strict=True)


@pytest.mark.parametrize("dtype", [*NUMPY_DTYPES, "M8[ns]", "m8[D]"])
def test_h5py_reads_what_we_write(dtype, rng, tmp_path):
    is_time = "8[" in dtype
    array = random_array(rng, "int64" if is_time else dtype, (90, 1100)).view(dtype)
    np.save(tmp_path / "in.npy", array)
    out = export(tmp_path / "in.npy", tmp_path / "out.h5", "--slice=::-1, 3:", "--as", "größe/x")
    with h5py.File(out, "r+") as file:
        assert_identical(file["größe/x"][:], array[::-1, 3:])
        file["added"] = np.arange(1000)
        assert_identical(file["größe/x"][:], array[::-1, 3:])


def test_h5py_reads_our_strings_and_bfloat16(tmp_path):
    source, out = FIXTURES / "hdf5/types.h5", tmp_path / "out.h5"
    with h5py.File(source) as theirs:
        with h5py.File(export(source, out, "text/varying")) as ours:
            assert ours["text/varying"].asstr()[:].tolist() == theirs["text/varying"].asstr()[:].tolist()
        with h5py.File(export(source, out, "bfloat16")) as ours:
            assert ours["bfloat16"].id.get_type().get_size() == ml_dtypes.bfloat16(0).itemsize
            assert_identical(ours["bfloat16"][:], theirs["bfloat16"][:])


def test_one_changed_byte_never_crashes_us(rng, tmp_path):
    """A crash of libhdf5 is an error like any other."""
    array = np.arange(64, dtype="i2").reshape(8, 8)
    path = tmp_path / "source"
    with h5py.File(path, "w") as file:
        file.create_dataset("data", data=array, chunks=(4, 8), compression="gzip").attrs["unit"] = 1.5
    intact = path.read_bytes()
    used = [at for at in range(len(intact)) if any(intact[max(0, at - 3) : at + 1])]
    for at in rng.choice(used, 300, replace=False):
        path.write_bytes(intact[:at] + bytes([intact[at] ^ 0xFF]) + intact[at + 1 :])
        command = [os.environ["TENSORGLASS_CLI"], "show", path, "data", "--slice=:8, :8"]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=False)
        assert result.returncode in (0, 2), f"byte {at}: {result.stderr}"
        assert "internal error" not in result.stderr, f"byte {at}"
        assert result.returncode == 0 or len(result.stderr.splitlines()) == 1, f"byte {at}: {result.stderr}"
