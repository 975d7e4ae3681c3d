"""Ways to write an array with a format's own library. A new entry joins the slice and statistics tests."""

import gzip
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import idx2numpy
import numpy as np
import torch
from checkpoints import save_gguf, tensor_of
from safetensors.torch import save_file
from support import HPT_DTYPES, IDX_DTYPES, NUMPY_DTYPES, SAFETENSORS_DTYPES, save_hpt


@dataclass(frozen=True)
class Source:
    label: str
    dtypes: list[str]
    # Stores the array so that Tensorglass calls it `data`.
    save: Callable[[Path, np.ndarray], None]

    def write(self, folder: Path, array: np.ndarray) -> Path:
        # No extension: content alone must decide the format.
        path = folder / "source"
        self.save(path, array)
        return path


def save_npy(path: Path, array: np.ndarray, order: str = "C", byte_order: str = "<") -> None:
    with path.open("wb") as file:
        np.save(file, array.astype(array.dtype.newbyteorder(byte_order), order=order))


def save_npz(path: Path, array: np.ndarray, save: Callable[..., None], order: str = "C") -> None:
    with path.open("wb") as file:
        save(file, before=np.arange(3), data=np.asarray(array, order=order))


def save_idx(path: Path, array: np.ndarray, wrap: Callable[[bytes], bytes] = bytes) -> None:
    path.write_bytes(wrap(idx2numpy.convert_to_string(array)))


def save_hpt_map(path: Path, array: np.ndarray, codec: str) -> None:
    save_hpt(path, {"before": np.arange(3), "data": array}, codec)


def save_safetensors(path: Path, array: np.ndarray) -> None:
    save_file({"before": torch.arange(3), "data": tensor_of(array)}, path)


def save_torch(path: Path, array: np.ndarray, zipped: bool = True) -> None:
    torch.save(
        {"before": torch.arange(3), "data": tensor_of(array)}, path, _use_new_zipfile_serialization=zipped
    )


def save_torch_view(path: Path, array: np.ndarray) -> None:
    """Column-major, with gaps, and at an offset in its storage."""
    padded = tensor_of(np.stack([np.roll(array.T, 1), array.T], axis=-1))
    torch.save({"data": padded[..., 1].permute(*reversed(range(array.ndim)))}, path)


def save_gguf_plain(path: Path, array: np.ndarray) -> None:
    save_gguf(path, {"before": np.arange(3), "data": array})


TORCH_DTYPES = [*SAFETENSORS_DTYPES, "complex128"]
SAFETENSORS = Source("safetensors", SAFETENSORS_DTYPES, save_safetensors)
NPY = Source("npy", NUMPY_DTYPES, save_npy)
HPT = Source("hpt-none", list(HPT_DTYPES), partial(save_hpt_map, codec="NoCompression"))
SOURCES = [
    NPY,
    Source("npy-fortran", NUMPY_DTYPES, partial(save_npy, order="F")),
    Source("npy-big-endian", NUMPY_DTYPES, partial(save_npy, byte_order=">")),
    Source("npz-stored", NUMPY_DTYPES, partial(save_npz, save=np.savez)),
    Source("npz-deflated", NUMPY_DTYPES, partial(save_npz, save=np.savez_compressed)),
    Source("npz-deflated-fortran", NUMPY_DTYPES, partial(save_npz, save=np.savez_compressed, order="F")),
    Source("idx", IDX_DTYPES, save_idx),
    Source("idx-gzip", IDX_DTYPES, partial(save_idx, wrap=partial(gzip.compress, compresslevel=1))),
    SAFETENSORS,
    Source("pytorch", TORCH_DTYPES, save_torch),
    Source("pytorch-legacy", TORCH_DTYPES, partial(save_torch, zipped=False)),
    Source("pytorch-view", TORCH_DTYPES, save_torch_view),
    Source("gguf", ["int8", "int16", "int32", "int64", "float16", "float32", "float64"], save_gguf_plain),
    HPT,
    *(
        Source(f"hpt-{codec.lower()}", list(HPT_DTYPES), partial(save_hpt_map, codec=codec))
        for codec in ("Gzip", "Deflate", "Zlib")
    ),
]
