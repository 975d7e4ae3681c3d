"""Listing checkpoints, whatever their size and however many tensors they have, and dequantising GGUF."""

import json
import struct
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import gguf
import numpy as np
import torch
from harness import GIB, MIB, Bench, Run, require_same, timed
from safetensors import safe_open

Shapes = dict[str, list[int]]


def our_listing(bench: Bench, path: Path) -> Run:
    run = bench.cli("ls", path, "--json")
    return replace(run, answer={array["name"]: array["shape"] for array in run.answer["arrays"]})


def safetensors_listing(path: Path) -> Shapes:
    with safe_open(path, "numpy") as file:
        return {name: file.get_slice(name).get_shape() for name in file.offset_keys()}


def torch_listing(path: Path) -> Shapes:
    return {name: list(tensor.shape) for name, tensor in torch.load(path, mmap=True).items()}


def gguf_listing(path: Path) -> Shapes:
    return {tensor.name: list(tensor.data.shape) for tensor in gguf.GGUFReader(path).tensors}


def hollow_safetensors(path: Path, shapes: Shapes) -> None:
    """These three leave a hole where the values belong, so a huge file takes no space."""
    header, end = {}, 0
    for name, (rows, columns) in shapes.items():
        header[name] = {
            "dtype": "F32",
            "shape": [rows, columns],
            "data_offsets": [end, end + 4 * rows * columns],
        }
        end += 4 * rows * columns
    text = json.dumps(header).encode()
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(text)) + text)
        file.truncate(file.tell() + end)


def hollow_torch(path: Path, shapes: Shapes) -> None:
    with torch.serialization.skip_data():
        torch.save({name: torch.empty(shape) for name, shape in shapes.items()}, path)


def hollow_gguf(path: Path, shapes: Shapes) -> None:
    writer = gguf.GGUFWriter(path, "llama")
    for name, (rows, columns) in shapes.items():
        writer.add_tensor_info(name, (rows, columns), np.dtype("float32"), 4 * rows * columns)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    writer.close()
    with path.open("ab") as file:
        file.truncate(file.tell() + 32 + sum(4 * rows * columns for rows, columns in shapes.values()))


def bytes_read(bench: Bench, path: Path) -> int:
    """The kernel adds a child's count to its parent's when it ends."""
    script = '"$0" ls "$1" > /dev/null && grep rchar /proc/$$/io'
    return int(bench.command("sh", "-c", script, bench.program("tensorglass-cli"), path).answer.split()[1])


def listing(
    bench: Bench, label: str, write: Callable[[Path, Shapes], None], peer: Callable[[Path], Shapes]
) -> None:
    path, counts = bench.scratch / "model", []
    for rows in (16, 16 * 1024):
        shapes = {f"layers.{number}.weight": [rows, 1024] for number in range(256)}
        write(path, shapes)
        run = our_listing(bench, path)
        require_same(run.answer, shapes, label)
        counts.append(bytes_read(bench, path))
    assert path.stat().st_size > 16 * GIB
    result = f"{counts[1] / 1024:.0f} KiB in {run.seconds:.3f} s; {counts[0] / 1024:.0f} KiB for 16 MiB"
    bench.report(f"Bytes read to list 16 GiB of {label}", result, "under 1 MiB", counts[1] < MIB)

    write(path, {f"layers.{number // 10}.part{number % 10}.weight": [2, 4] for number in range(100_000)})
    what = f"List 100,000 tensors of {label}, to its library"
    run = bench.race(what, partial(our_listing, bench, path), partial(timed, partial(peer, path)), rounds=1)
    bench.report("The same, our time and memory", f"{run.seconds:.2f} s, {run.peak_bytes / MIB:.0f} MiB")
    path.unlink()


def a_million(bench: Bench) -> None:
    path, count = bench.scratch / "million.safetensors", 1_000_000
    parts = ("gate_proj", "up_proj", "down_proj", "norm")
    names = (
        f"model.layers.{i // 4000}.mlp.experts.{i // 4 % 1000}.{parts[i % 4]}.weight" for i in range(count)
    )
    hollow_safetensors(path, {name: [2, 4] for name in names})
    run = our_listing(bench, path)
    require_same(len(run.answer), count, "the tensors listed")
    each = run.peak_bytes // count
    what = "Memory to list a million tensors of safetensors"
    bench.report(what, f"{each} bytes each, in {run.seconds:.1f} s", "under 400 bytes", each < 400)
    path.unlink()


def dequantising(bench: Bench) -> None:
    path, kind = bench.scratch / "quantised.gguf", gguf.GGMLQuantizationType.Q4_K
    blocks = np.random.default_rng(1).integers(0, 256, (8192, 32, 144), "uint8")
    blocks[..., :4] = np.array([0.01, 0.02], "float16").view("uint8")
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tensor("weight", blocks.reshape(8192, -1), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()

    def ours() -> Run:
        run = bench.cli("stats", path, "--json")
        return replace(run, answer=run.answer["arrays"][0]["mean"])

    def library() -> float:
        return float(gguf.dequantize(gguf.GGUFReader(path).tensors[0].data, kind).mean(dtype="float64"))

    bench.race(
        "Mean of 67 million Q4_K values, to gguf", ours, partial(timed, library), tolerance=1e-9, rounds=3
    )


def run(bench: Bench) -> None:
    listing(bench, "safetensors", hollow_safetensors, safetensors_listing)
    listing(bench, "PyTorch", hollow_torch, torch_listing)
    listing(bench, "GGUF", hollow_gguf, gguf_listing)
    a_million(bench)
    dequantising(bench)
