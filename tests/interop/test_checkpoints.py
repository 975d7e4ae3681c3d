"""What torch, safetensors and gguf write has the values that they read back from it."""

import contextlib
import gzip
import json
import os
import shutil
import subprocess

import checkpoints
import gguf
import numpy as np
import pytest
import torch
from checkpoints import array_of
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file
from support import (
    as_exported_to_npy,
    assert_identical,
    cli,
    cli_json,
    dtype_name,
    export,
    index_text,
    random_index,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")


def run_cli(*arguments):
    """For a command that may end with any status."""
    command = [os.environ["TENSORGLASS_CLI"], *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def nans_in(path):
    return [
        (match["name"], match["index"])
        for match in json.loads(run_cli("find", path, "--nan", "--json").stdout)["matches"]
    ]


def problems_of(path):
    """What `check` says is wrong or unread, which is nothing only if it ends with 0."""
    result = run_cli("check", path)
    return f"status {result.returncode}: {result.stdout}{result.stderr}" if result.returncode else ""


def check(path, values, out, rng=None):
    """The listing and every value; with `rng`, random slices too."""
    arrays = {name: array_of(value) for name, value in values.items()}
    listed = {item["name"]: (item["dtype"], tuple(item["shape"])) for item in cli_json("ls", path)["arrays"]}
    assert listed == {name: (dtype_name(array.dtype), array.shape) for name, array in arrays.items()}
    for name, array in arrays.items():
        for index in [(...,), *(random_index(rng, array.shape) for _ in range(3 if rng else 0))]:
            text = index_text(index)
            actual = np.load(export(path, out / "out.npy", name, f"--slice={text}"))
            assert_identical(
                actual, as_exported_to_npy(np.asarray(array[index], array.dtype)), f"{name}[{text}]"
            )


@pytest.mark.parametrize("zipped", [True, False], ids=["zip", "legacy"])
@pytest.mark.parametrize(
    "make", [checkpoints.views, checkpoints.sparse_and_quantised, checkpoints.numpy_arrays]
)
def test_kinds_of_tensor(make, zipped, rng, tmp_path):
    values = make()
    torch.save(values, tmp_path / "in", _use_new_zipfile_serialization=zipped)
    check(tmp_path / "in", values, tmp_path, rng)


@pytest.mark.parametrize("zipped", [True, False], ids=["zip", "legacy"])
@pytest.mark.parametrize("protocol", [1, 2, 3, 4, 5])
def test_protocols(protocol, zipped, tmp_path):
    checkpoint, arrays = checkpoints.training_checkpoint()
    extras = checkpoints.numpy_arrays()
    path = tmp_path / "in"
    torch.save(checkpoint | extras, path, pickle_protocol=protocol, _use_new_zipfile_serialization=zipped)
    check(path, arrays | extras, tmp_path)


def test_objects_and_cycles(tmp_path):
    network = checkpoints.small_network()
    network.conv.__dict__["owner"] = network
    tagged = torch.nn.Parameter(torch.ones(2))
    tagged.extra = torch.zeros(3)
    a, b = torch.arange(3), torch.arange(4)
    shared = {"a": a}
    saved = {
        "net": network,
        "pair": checkpoints.Pair(a, b),
        "x": shared,
        "y": shared,
        (1, "k"): b,
        "tagged": tagged,
    }
    saved["self"] = saved
    torch.save(saved, tmp_path / "in")
    values = {f"net/{name}": tensor for name, tensor in network.state_dict().items()}
    values |= {"pair/0": a, "pair/1": b, "x/a": a, "y/a": a, "(1, 'k')": b}
    check(tmp_path / "in", values | {"tagged": tagged, "tagged/extra": tagged.extra}, tmp_path)


def test_large_converted_tensors(rng, tmp_path):
    weights = torch.from_numpy(rng.normal(0, 1, (700, 901)).astype("float32"))
    scales, zeros = torch.from_numpy(rng.random(700) / 50), torch.from_numpy(rng.integers(0, 255, 700))
    values = {
        "by_channel": torch.quantize_per_channel(weights, scales, zeros, 0, torch.quint8),
        "conjugate": torch.complex(weights, weights.flip(0)).conj().T,
        "csr": (weights * (weights > 1)).to_sparse_csr(),
    }
    torch.save(values, tmp_path / "in")
    (tmp_path / "in.gz").write_bytes(gzip.compress((tmp_path / "in").read_bytes(), 1))
    for name in ("in", "in.gz"):
        check(tmp_path / name, values, tmp_path, rng)


@pytest.mark.parametrize("kind", checkpoints.QUANTISED)
def test_gguf_dequantises_as_the_library_does(kind, rng, tmp_path):
    stored, _ = checkpoints.random_blocks(rng, kind, (3, 101, 1280))
    checkpoints.save_gguf(tmp_path / "in", {"blk.0.weight": (kind, stored)})
    (tensor,) = gguf.GGUFReader(tmp_path / "in").tensors
    check(tmp_path / "in", {tensor.name: gguf.dequantize(tensor.data, tensor.tensor_type)}, tmp_path, rng)
    listing = cli_json("ls", tmp_path / "in", "--long")
    (listed,) = listing["arrays"]
    assert (listed["dtype"], listed["stored_type"], listed["stored_bytes"]) == ("float32", kind, stored.size)
    count = int(tensor.n_elements)
    assert listing["totals"] == {
        "arrays": 1,
        "values": count,
        "bytes": 4 * count,
        "stored_bytes": stored.size,
    }


def test_gguf_has_no_other_type_to_dequantise():
    known = set()
    for kind, (_, size) in gguf.GGML_QUANT_SIZES.items():
        with contextlib.suppress(NotImplementedError):
            gguf.dequantize(np.zeros(size, "uint8"), kind)
            known.add(kind.name)
    assert known == {"F32", "F16", "BF16", *checkpoints.QUANTISED}


@pytest.mark.parametrize("kind", checkpoints.QUANTISED)
def test_gguf_scales_that_are_not_finite(kind, rng, tmp_path):
    ggml_type = gguf.GGMLQuantizationType[kind]
    stored = rng.choice(
        np.array([0, 0x7C, 0x7F, 0x80, 0xFC, 0xFF], "uint8"), (500, gguf.GGML_QUANT_SIZES[ggml_type][1])
    )
    checkpoints.save_gguf(tmp_path / "in", {"w": (kind, stored)})
    with np.errstate(all="ignore"):
        expected = gguf.dequantize(stored, ggml_type)
    np.testing.assert_array_equal(
        np.load(export(tmp_path / "in", tmp_path / "out.npy")), expected, strict=True
    )


@pytest.mark.parametrize(
    ("name", "save"), [("model.safetensors", save_file), ("pytorch_model.bin", torch.save)]
)
def test_shards(name, save, rng, tmp_path):
    tensors = checkpoints.small_network().state_dict()
    index = checkpoints.save_shards(tmp_path / "model", tensors, name, save, 3)
    zipped = shutil.make_archive(tmp_path / "zipped", "zip", tmp_path, "model")
    for path in (index, index.parent, zipped):
        check(path, tensors, tmp_path, rng)


def test_a_real_model(tmp_path):
    hf_hub_download("distilbert/distilgpt2", "config.json")
    path = hf_hub_download("distilbert/distilgpt2", "model.safetensors")
    tensors = load_file(path)
    check(path, tensors, tmp_path)
    saved = tmp_path / "model.pt"
    torch.save(tensors, saved)
    check(saved, tensors, tmp_path)
    cli("diff", path, saved)
    saved.unlink()

    folder = path.removesuffix("model.safetensors")
    assert {array["name"] for array in cli_json("ls", folder)["arrays"]} >= set(tensors)
