"""`export --reduce` and `batches` agree with NumPy."""

import gzip
import warnings
from pathlib import Path

import numpy as np
import pytest
from sources import NPY, SOURCES
from support import NUMPY_DTYPES, cli, export, index_text, random_array, random_index

FASHION = Path("/usr/share/datasets/fashion-mnist")
OPERATIONS = ["mean", "sum", "min", "max", "std", "norm", "absmax"]


def by_numpy(operation, values, axes):
    if operation == "norm":
        return np.asarray(np.linalg.vector_norm(values, axis=axes))
    if operation == "absmax":
        sizes = np.abs(values)
        return np.max(sizes.astype(f"u{sizes.itemsize}") if sizes.dtype.kind == "i" else sizes, axes)
    return getattr(np, operation)(values, axes)


def check_reduction(path, array, operation, axes, index=(...,), options=()):
    selected = np.asarray(array[index])
    # NumPy would round at each step in a narrow float; we round once.
    wide = {"f": "float64", "c": "complex128"}.get(array.dtype.kind, array.dtype)
    arguments = ["data", f"--slice={index_text(index)}", "--reduce", operation, *options]
    arguments += [] if axes is None else ["--axis", ",".join(map(str, axes))]
    with warnings.catch_warnings(action="ignore"):
        try:
            dtype = by_numpy(operation, selected, axes).dtype
        except ValueError:
            cli("export", path, *arguments, "-o", path.with_name("out.npy"), status=2)
            return
        expected = by_numpy(operation, selected.astype(wide), axes).astype(dtype)
    actual = np.load(export(path, path.with_name("out.npy"), *arguments))
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), arguments
    if dtype.kind in "biu" or operation in ("min", "max"):
        np.testing.assert_array_equal(actual, expected, str(arguments))
    else:
        finite = np.isfinite(expected)
        np.testing.assert_array_equal(np.isfinite(actual), finite, str(arguments))
        compared = finite | (dtype.kind != "c")
        rounding = max(np.finfo(dtype).eps, 1e-11)
        np.testing.assert_allclose(
            actual[compared], expected[compared], rounding, 1e-10, err_msg=str(arguments)
        )


@pytest.mark.parametrize("dtype", NUMPY_DTYPES)
def test_every_dtype(dtype, rng, tmp_path):
    array = random_array(rng, dtype, (6, 11, 9))
    if dtype in ("int64", "uint64"):
        array //= array.size  # Or NumPy's sum would wrap.
    path = NPY.write(tmp_path, array)
    for operation in OPERATIONS:
        check_reduction(path, array, operation, None)
        for _ in range(3):
            index = random_index(rng, array.shape)
            rank = np.ndim(array[index])
            axes = rng.permutation(rank)[: rng.integers(1, 3)]
            axes = tuple(int(axis - rank * rng.integers(2)) for axis in axes)
            check_reduction(path, array, operation, axes or None, index)


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.label)
def test_several_chunks(source, rng, tmp_path):
    array = random_array(rng, "float32", (701, 31, 29))
    path = source.write(tmp_path, array)
    for operation, axes in zip(OPERATIONS, [(0,), (1, 2), (1,), (0, 2), (0,), (0, 1), (2,)], strict=True):
        check_reduction(path, array, operation, axes, options=["--memory=256KiB"])


def test_batches_of_fashion_mnist(tmp_path):
    def load(name, header):
        return np.frombuffer(gzip.decompress((FASHION / name).read_bytes()), np.uint8, offset=header)

    cli("batches", FASHION, "--split", "test", "--budget", "1MiB", "-o", tmp_path)
    batches = [np.load(path) for path in sorted(tmp_path.iterdir())]
    assert [len(batch["images"]) for batch in batches] == [334] * 29 + [314]
    images, targets = (np.concatenate([batch[key] for batch in batches]) for key in ("images", "targets"))
    assert (images.dtype, targets.dtype) == (np.float32, np.uint32)
    expected = (load("t10k-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28) / 255 - 0.286041) / 0.353024
    np.testing.assert_allclose(images, expected, rtol=0, atol=1e-5)
    np.testing.assert_array_equal(targets, load("t10k-labels-idx1-ubyte.gz", 8)[:, None])
