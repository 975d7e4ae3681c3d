"""Checkpoints made with torch, safetensors and gguf, for the fixtures and the tests alike."""

import argparse
import collections
import io
import json
import pathlib
import pickle
from collections.abc import Callable, Mapping
from pathlib import Path

import gguf
import ml_dtypes
import numpy as np
import torch

QUANTISED = ["Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q8_0", "Q2_K", "Q3_K", "Q4_K", "Q5_K", "Q6_K"]
QUANTISED += ["IQ1_S", "IQ1_M", "IQ2_XXS", "IQ2_XS", "IQ2_S", "IQ3_XXS", "IQ3_S", "IQ4_NL", "IQ4_XS"]
QUANTISED += ["TQ1_0", "TQ2_0", "MXFP4", "NVFP4"]

Pair = collections.namedtuple("Pair", ["first", "second"])


def tensor_of(array: np.ndarray) -> torch.Tensor:
    if not array.size:
        return torch.empty(array.shape, dtype=getattr(torch, array.dtype.name))
    raw = torch.frombuffer(bytearray(array.tobytes()), dtype=getattr(torch, array.dtype.name))
    return raw.reshape(array.shape)


def array_of(value: torch.Tensor | np.ndarray) -> np.ndarray:
    """The values that PyTorch means, in the dtype that Tensorglass gives them."""
    if isinstance(value, np.ndarray):
        return value
    tensor = value.detach().dequantize() if value.is_quantized else value.detach().to_dense()
    if tensor.dtype == torch.complex32:
        tensor = tensor.to(torch.complex64)
    flat = torch.empty(tensor.numel(), dtype=tensor.dtype).copy_(tensor.reshape(-1))
    raw = flat.view(torch.uint8).numpy()
    if tensor.dtype == torch.float4_e2m1fn_x2:
        halves = np.stack([raw & 15, raw >> 4], axis=-1)
        return halves.view(ml_dtypes.float4_e2m1fn).reshape(*tensor.shape[:-1], -1)
    return raw.view(str(tensor.dtype).removeprefix("torch.")).reshape(tuple(tensor.shape))


def small_network() -> torch.nn.Module:
    torch.manual_seed(1)
    layers = {"conv": torch.nn.Conv1d(1, 2, 3), "head": torch.nn.Sequential(torch.nn.BatchNorm1d(2))}
    return torch.nn.Sequential(collections.OrderedDict(layers))


def training_checkpoint() -> tuple[dict, dict[str, np.ndarray]]:
    """As Lightning lays one out, and the arrays in it."""
    network = small_network()
    optimiser = torch.optim.Adam(network.conv.parameters(), lr=0.25)
    network(torch.randn(4, 1, 5)).square().sum().backward()
    optimiser.step()
    best = torch.tensor(0.125)
    checkpoint = {
        "epoch": 7,
        "state_dict": network.state_dict(),
        "optimizer_states": [optimiser.state_dict()],
        "callbacks": {"Best{'mode': 'min'}": {"score": best, "path": pathlib.PurePosixPath("a")}},
        "hyper_parameters": argparse.Namespace(rate=np.float32(0.1), device=torch.device("cpu"), seed=2**64),
    }
    arrays = {f"state_dict/{name}": tensor for name, tensor in network.state_dict().items()}
    for number, state in optimiser.state_dict()["state"].items():
        arrays |= {f"optimizer_states/0/state/{number}/{name}": tensor for name, tensor in state.items()}
    arrays["callbacks/Best{'mode': 'min'}/score"] = best
    return checkpoint, {name: array_of(tensor) for name, tensor in arrays.items()}


def views() -> dict[str, torch.Tensor]:
    torch.manual_seed(2)
    base = torch.randn(4, 5, 6)
    waves = torch.randn(3, 4, dtype=torch.complex64)
    return {
        "base": base,
        "tied": base,
        "permuted": base.permute(2, 0, 1),
        "stepped": base[1:, ::2, 3],
        "expanded": base[2, 1].expand(3, 2, 6),
        "windows": base.flatten().unfold(0, 7, 3),
        "scalar": base[3, 4, 5],
        "empty": base[4:],
        "parameter": torch.nn.Parameter(base[0].T),
        "conjugate": waves.conj().T,
        "negated": waves.clone().conj().imag,
        "negated_integers": torch._neg_view(torch.arange(-3, 3, dtype=torch.int16)),
        "negated_halves": torch._neg_view(torch.randn(5).bfloat16()),
        "complex32": torch.randn(3, 4, dtype=torch.complex64).to(torch.complex32)[1:, ::2],
        "float4": torch.arange(24, dtype=torch.uint8).mul(11).view(torch.float4_e2m1fn_x2).view(4, 6)[1:, 2:],
    }


def sparse_and_quantised() -> dict[str, torch.Tensor]:
    torch.manual_seed(3)
    dense = torch.randn(6, 7) * (torch.rand(6, 7) < 0.3)
    weights = torch.randn(3, 4, 2, 5)
    scales, zeros = torch.rand(4, dtype=torch.float64) / 9, torch.tensor([0, 3, -5, 1])
    by_channel = torch.quantize_per_channel(weights, scales, zeros, 1, torch.qint8)
    return {
        "coo": dense.reshape(2, 3, 7).to_sparse(),
        "repeats": torch.sparse_coo_tensor([[2, 0, 2], [1, 3, 1]], [5, 6, 7], (3, 4)),
        "no_entries": torch.zeros(2, 3).to_sparse(),
        "csr": dense.to_sparse_csr(),
        "csc": dense.double().to_sparse_csc(),
        "quint8": torch.quantize_per_tensor(weights, 0.03, 120, torch.quint8)[1:].transpose(0, 3),
        "qint32": torch.quantize_per_tensor(weights, 1e-5, -7, torch.qint32),
        "by_channel": by_channel,
        "channels_last": by_channel.contiguous(memory_format=torch.channels_last),
    }


def numpy_arrays() -> dict[str, np.ndarray]:
    values = np.arange(24, dtype="float32").reshape(2, 3, 4) * -1.5
    return {
        "plain": values,
        "fortran": np.asfortranarray(values.astype("int16")),
        "permuted": values.copy().transpose(1, 0, 2),
        "big_endian": values.astype(">f8"),
        "rank0": np.array(7, "uint8"),
        "empty": np.zeros((0, 2)),
        "strings": np.array(["größe", ""]),
        "times": np.array(["2024-02-29T12:00", "NaT"], "datetime64[ms]"),
    }


def odd_places() -> tuple[dict, dict[str, object]]:
    """Numbers that are not simply tensors in a dict, and the arrays that they give, in order."""
    inner = io.BytesIO()
    torch.save({"scale": torch.arange(2.0)}, inner)
    losses = [0.5 * step for step in range(20)]
    table = collections.OrderedDict(size=3)
    table.average = torch.arange(4)
    ragged = np.array([np.ones(2), np.arange(3)], object)
    masked = np.ma.array(np.arange(6.0).reshape(2, 3), mask=[[0, 1, 0], [1, 1, 0]]).T
    saved = {
        "losses": losses,
        "short": [1.0, 2.0],
        "spoilt": (1, np.nan),
        "loss": np.inf,
        "scalars": [np.float32(loss) for loss in losses],
        "scalar": np.float16("nan"),
        "pairs": list(enumerate(losses)),
        "flags": [True, False] * 9,
        "window": collections.deque(range(17), 17),
        "file": inner,
        "pickled": pickle.dumps({"a": np.ones(3)}),
        "bytes": bytes(range(100, 200)),
        "ragged": ragged,
        "masked": masked,
        "keys": {torch.arange(5): 1},
        "table": table,
    }
    return saved, {
        "losses": np.array(losses),
        "short": np.array([1.0, 2.0]),
        "spoilt": np.array([1, np.nan]),
        "loss": np.array(np.inf),
        "scalars": np.array(losses, "float32"),
        "scalar": np.array(np.nan, "float16"),
        "pairs": np.array(saved["pairs"]),
        "flags": np.array(saved["flags"]),
        "window": np.arange(17),
        "file/0/scale": torch.arange(2.0),
        "pickled/a": np.ones(3),
        "bytes": np.arange(100, 200, dtype="uint8"),
        "ragged/0": ragged[0],
        "ragged/1": ragged[1],
        "masked": masked.filled(np.nan),
        "masked/mask": masked.mask,
        "(unnamed)/0": torch.arange(5),
        "(unnamed)/1": table.average,
    }


def save_shards(
    folder: Path, tensors: Mapping[str, torch.Tensor], name: str, save: Callable, count: int
) -> Path:
    """Lays out shards as transformers does for a model file called `name`. Gives the index."""
    folder.mkdir(exist_ok=True)
    stem, suffix = name.split(".")
    files = [f"{stem}-{number + 1:05}-of-{count:05}.{suffix}" for number in range(count)]
    places = {key: files[position % count] for position, key in enumerate(tensors)}
    for file in files:
        save({key: tensors[key] for key in tensors if places[key] == file}, folder / file)
    size = sum(tensor.nbytes for tensor in tensors.values())
    index = folder / f"{name}.index.json"
    index.write_text(json.dumps({"metadata": {"total_size": size}, "weight_map": places}, indent=2) + "\n")
    return index


def random_blocks(
    rng: np.random.Generator, kind: str, shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """Random bits, as the library cannot quantise to every type, and its values for them. All are finite."""
    ggml_type = gguf.GGMLQuantizationType[kind]
    values, size = gguf.GGML_QUANT_SIZES[ggml_type]
    blocks = rng.integers(0, 256, (np.prod(shape) // values, size), "uint8")
    with np.errstate(invalid="ignore", over="ignore"):
        while (bad := ~np.isfinite(gguf.dequantize(blocks, ggml_type)).all(axis=1)).any():
            blocks[bad] = rng.integers(0, 256, (bad.sum(), size), "uint8")
    stored = blocks.reshape(*shape[:-1], -1)
    return stored, gguf.dequantize(stored, ggml_type)


def save_gguf(
    path: Path,
    tensors: Mapping[str, np.ndarray | tuple[str, np.ndarray]],
    describe: Callable[[gguf.GGUFWriter], None] = lambda _: None,
    endian: gguf.GGUFEndian = gguf.GGUFEndian.LITTLE,
    **splitting: object,
) -> None:
    """A pair is the name of a ggml type, and bytes of that type."""
    writer = gguf.GGUFWriter(path, "llama", endianess=endian, **splitting)
    describe(writer)
    for name, tensor in tensors.items():
        if isinstance(tensor, tuple):
            writer.add_tensor(name, tensor[1], raw_dtype=gguf.GGMLQuantizationType[tensor[0]])
        else:
            writer.add_tensor(name, tensor.copy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
