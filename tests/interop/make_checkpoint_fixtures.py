"""Remakes the safetensors, shard, PyTorch and GGUF fixtures with those libraries."""

import json
import shutil
import struct
import zipfile
from collections.abc import Mapping
from pathlib import Path
from unittest import mock

import checkpoints
import distributed
import gguf
import ml_dtypes
import numpy as np
import programs
import safetensors
import torch
from checkpoints import array_of, save_gguf, tensor_of
from make_fixtures import describe, gzipped
from safetensors.torch import save_file
from support import BYTE_FLOAT_DTYPES, FIXTURES, SAFETENSORS_DTYPES, random_array
from torch.distributed.checkpoint import FileSystemReader

RNG = np.random.default_rng(6)


def expect(path: Path, format_name: str, arrays: Mapping[str, object]) -> None:
    """A tuple is the dtype, shape and reason of an array that cannot be read."""

    def entry(name: str, value: object) -> dict[str, object]:
        if isinstance(value, tuple):
            return dict(zip(("name", "dtype", "shape", "error"), (name, *value), strict=True))
        return describe(name, array_of(value))

    lines = ",\n".join(f"    {json.dumps(entry(*item))}" for item in arrays.items())
    listing = f"\n{lines}\n  " if lines else ""
    Path(f"{path}.expected.json").write_text(
        f'{{\n  "format": "{format_name}",\n  "arrays": [{listing}]\n}}\n'
    )


def every_dtype(dtypes: list[str]) -> dict[str, torch.Tensor]:
    return {dtype: tensor_of(random_array(RNG, dtype, (2, 3, 4))) for dtype in dtypes}


def write_safetensors(path: Path, tensors: dict[str, torch.Tensor], metadata: dict | None = None) -> None:
    save_file(tensors, path, metadata)
    content = path.read_bytes()
    header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
    expect(path, "safetensors", {name: tensors[name] for name in header if name in tensors})


def every_byte_float(folder: Path) -> None:
    """Packed here, since no library writes F6. safetensors checks the header all the same."""
    names = ["F8_E4M3", "F8_E4M3FNUZ", "F8_E5M2", "F8_E5M2FNUZ", "F8_E8M0", "F6_E2M3", "F6_E3M2", "F4"]
    header, data, arrays = {}, b"", {}
    for name, dtype in zip(names, BYTE_FLOAT_DTYPES, strict=True):
        bits = ml_dtypes.finfo(dtype).bits
        codes = np.arange(1 << bits).astype("uint8")
        planes = np.unpackbits(codes[:, None], axis=1, count=bits, bitorder="little")
        packed = np.packbits(planes, bitorder="little").tobytes()
        arrays[dtype] = codes.view(dtype).reshape(4, -1)
        offsets = [len(data), len(data) + len(packed)]
        header[dtype] = {"dtype": name, "shape": arrays[dtype].shape, "data_offsets": offsets}
        data += packed
    text = json.dumps(header).encode()
    path = folder / "byte_floats.safetensors"
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)
    assert len(safetensors.deserialize(path.read_bytes())) == len(names)
    expect(path, "safetensors", arrays)
    np.savez(folder / "byte_floats.npz", **{name: array.astype("float32") for name, array in arrays.items()})


def make_safetensors(folder: Path) -> None:
    tensors = every_dtype(SAFETENSORS_DTYPES) | {"float4": checkpoints.views()["float4"].clone()}
    write_safetensors(folder / "dtypes.safetensors", tensors)
    odd = {"rank0": torch.tensor(2.5), "empty": torch.zeros(0, 3), 'größe "a"/b.0': torch.arange(5)}
    write_safetensors(folder / "odd.safetensors", odd, {"format": "pt"})
    write_safetensors(folder / "no_tensors.safetensors", {})
    every_byte_float(folder)


def make_shards(folder: Path) -> None:
    tensors = dict(checkpoints.small_network().state_dict())
    for name, save, format_name in (
        ("model.safetensors", lambda *arguments: save_file(*arguments, {"format": "pt"}), "safetensors"),
        ("pytorch_model.bin", torch.save, "pytorch"),
    ):
        index = checkpoints.save_shards(folder / format_name, tensors, name, save, 2)
        expect(index.parent, format_name, tensors)
        expect(index, format_name, tensors)


def big_endian(source: Path, target: Path, item_size: int) -> None:
    """What a big-endian machine saves, for tensors whose numbers are all of one size."""
    with zipfile.ZipFile(source) as little, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as big:
        for member in little.infolist():
            content = little.read(member)
            if "/data/" in member.filename:
                content = np.frombuffer(content, f"u{item_size}").byteswap().tobytes()
            content = b"big" if member.filename.endswith("byteorder") else content
            big.writestr(zipfile.ZipInfo(member.filename), content, zipfile.ZIP_DEFLATED)


# The legacy format would copy each module's source code and path into the fixture.
@mock.patch("torch.serialization.get_source_lines_and_file", lambda _: (["pass"], 0, "module.py"))
def make_pytorch(folder: Path) -> None:
    def write(
        name: str, saved: object, arrays: Mapping[str, object] | None = None, **options: object
    ) -> Path:
        torch.save(saved, folder / name, _use_new_zipfile_serialization="legacy" not in name, **options)
        expect(folder / name, "pytorch", saved if arrays is None else arrays)
        return folder / name

    checkpoint, arrays = checkpoints.training_checkpoint()
    network = checkpoints.small_network()
    for kind in ("", "_legacy"):
        write(f"dtypes{kind}.pt", every_dtype([*SAFETENSORS_DTYPES, "complex128"]))
        write(f"views{kind}.pt", checkpoints.views())
        write(f"training{kind}.ckpt", checkpoint, arrays)
        write(f"module{kind}.pth", network, network.state_dict())
        write(f"sparse_quantised{kind}.pt", checkpoints.sparse_and_quantised())
    write("numpy_legacy.pt", checkpoints.numpy_arrays())
    write("numpy_protocol5.pt", checkpoints.numpy_arrays(), pickle_protocol=5)
    write("odd_places.pt", *checkpoints.odd_places())
    write("no_tensors.pt", {"epoch": 3}, {})
    lone = torch.arange(6.0).reshape(2, 3)
    for name in ("lone.pt", "lone_legacy.pt"):
        path = write(name, lone, {"data": lone})
        Path(f"{path}.gz").write_bytes(gzipped(path.read_bytes()))
        expect(Path(f"{path}.gz"), "pytorch", {"data": lone})

    unreadable = {
        "meta": (torch.empty(2, 3, device="meta"), ("float32", [2, 3], "meta device")),
        "blocks": (torch.eye(4).to_sparse_bsr(2), ("float32", [4, 4], "sparse_bsr")),
        "hybrid": (torch.eye(3).to_sparse(1), ("float32", [3, 3], "dense or batch axes")),
        "bits": (torch.zeros(2, dtype=torch.uint8).view(torch.bits8), ("bits8", [2], "not supported")),
        "objects": (np.array([[None, 1]]), ("object", [1, 2], "pickled")),
        "sound": (lone, lone),
    }
    write("unreadable.pt", *({name: pair[i] for name, pair in unreadable.items()} for i in (0, 1)))

    swapped = {name: checkpoints.views()[name] for name in ("stepped", "conjugate", "negated")}
    torch.save(swapped, folder / "little.pt")
    big_endian(folder / "little.pt", folder / "big_endian.pt", 4)
    (folder / "little.pt").unlink()
    assert all(
        torch.equal(value, swapped[name]) for name, value in torch.load(folder / "big_endian.pt").items()
    )
    expect(folder / "big_endian.pt", "pytorch", swapped)

    torch.serialization.set_crc32_options(False)
    write("no_checksums.pt", {"a": lone})
    torch.serialization.set_crc32_options(True)


def empty_debug_members(path: Path) -> None:
    """TorchScript's hold the paths and the source code of the files that made the model."""
    with zipfile.ZipFile(path) as archive:
        members = [(member, archive.read(member)) for member in archive.infolist()]
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in members:
            archive.writestr(member, b"" if "debug" in member.filename else content)


def make_programs(folder: Path) -> None:
    for name, save in programs.SAVERS.items():
        if name not in ("two_programs.pt2", "export_2_8.pt2"):
            expect(folder / name, "pytorch", save(folder / name))
        if name in ("frozen.pt", "mobile.ptl", "quantised_script.pt"):
            empty_debug_members(folder / name)


def make_distributed(folder: Path) -> None:
    variants = ["small", "zstd", "safetensors"]
    distributed.save(folder, variants)
    for variant in variants:
        arrays = distributed.arrays(variant)
        order = list(FileSystemReader(folder / variant).read_metadata().state_dict_metadata)
        names = sorted(arrays, key=lambda name: order.index(name.split("/")[0]))
        expect(folder / variant, "pytorch", {name: arrays[name] for name in names})


def describe_gguf(writer: gguf.GGUFWriter) -> None:
    writer.add_custom_alignment(64)
    writer.add_float32("epsilon", 1e-5)
    writer.add_uint64("large", 2**64 - 1)
    writer.add_int8("small", -3)
    writer.add_bool("flag", True)
    writer.add_array("tokens", [f"t{number}" for number in range(20)])
    writer.add_array("nested", [[1, 2], [3]])


def make_gguf(folder: Path) -> None:
    dtypes = ("float32", "float16", "float64", "int8", "int16", "int32", "int64")
    plain = {dtype: random_array(RNG, dtype, (2, 3, 4)) for dtype in dtypes}
    halves = random_array(RNG, "bfloat16", (3, 5))
    save_gguf(folder / "plain.gguf", plain | {"bf16": ("BF16", halves.view("uint8"))}, describe_gguf)
    expect(folder / "plain.gguf", "gguf", plain | {"bf16": halves})
    save_gguf(folder / "big_endian.gguf", plain, describe_gguf, gguf.GGUFEndian.BIG)
    expect(folder / "big_endian.gguf", "gguf", plain)

    stored, arrays = {}, {}
    for kind in checkpoints.QUANTISED:
        is_small = gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType[kind]][0] == 32
        blocks, arrays[kind] = checkpoints.random_blocks(RNG, kind, (2, 96 if is_small else 512))
        stored[kind] = (kind, blocks)
    stored["Q1_0"], arrays["Q1_0"] = ("Q1_0", np.zeros((2, 18), "uint8")), ("Q1_0", [2, 128], "not supported")
    # The library cannot dequantise this one: a float32 scale, 256 levels, and sums that are not needed.
    blocks = np.zeros((2, 1), [("scale", "f4"), ("levels", "i1", 256), ("sums", "i2", 16)])
    blocks["scale"], blocks["levels"] = [[0.3], [-7.1]], RNG.integers(-128, 128, (2, 1, 256))
    stored["Q8_K"], arrays["Q8_K"] = ("Q8_K", blocks.view("uint8")), blocks["scale"] * blocks["levels"][:, 0]
    save_gguf(folder / "quantised.gguf", stored)
    expect(folder / "quantised.gguf", "gguf", arrays)


def main() -> None:
    for name, make in (
        ("safetensors", make_safetensors),
        ("shards", make_shards),
        ("pytorch", make_pytorch),
        ("gguf", make_gguf),
        ("programs", make_programs),
        ("distcp", make_distributed),
    ):
        shutil.rmtree(FIXTURES / name, ignore_errors=True)
        (FIXTURES / name).mkdir()
        make(FIXTURES / name)


if __name__ == "__main__":
    main()
