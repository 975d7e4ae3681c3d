"""A slice of a freshly written file, exported to .npy, equals NumPy's own slice."""

import numpy as np
import pytest
from sources import NPY, SOURCES
from support import (
    as_exported_to_npy,
    assert_identical,
    cli,
    export,
    index_text,
    random_array,
    random_index,
)

every_source = pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.label)


def check_slices(path, array, indices, *options):
    for index in indices:
        text = index_text(index)
        out = export(path, path.with_name("out.npy"), "data", f"--slice={text}", *options)
        expected = as_exported_to_npy(np.asarray(array[index], array.dtype))
        assert_identical(np.load(out), expected, f"{array.dtype}{list(array.shape)}[{text}]")


def random_indices(rng, array, count):
    return [(...,), *(random_index(rng, array.shape) for _ in range(count))]


@every_source
def test_every_dtype(source, rng, tmp_path):
    for dtype in source.dtypes:
        shape = tuple(rng.integers(1, 10, rng.integers(1, 6)).tolist())
        array = random_array(rng, dtype, shape)
        check_slices(source.write(tmp_path, array), array, random_indices(rng, array, 4))


@every_source
@pytest.mark.parametrize("shape", [(7, 331, 301), (700_001,)], ids=str)
def test_several_chunks(source, shape, rng, tmp_path):
    array = random_array(rng, "int32", shape)
    path = source.write(tmp_path, array)
    backwards = (slice(None, None, -1),) * (array.ndim - 1) + (slice(5, 9),)
    check_slices(path, array, [backwards, (..., -1), *random_indices(rng, array, 12)])
    # A budget below the size of one chunk may slow a job, but must not change its result.
    check_slices(path, array, random_indices(rng, array, 3), "--memory", "512KiB", "--threads", "1")


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1, 1, 1)], ids=str)
def test_degenerate_shapes(shape, rng, tmp_path):
    array = random_array(rng, "float64", shape)
    check_slices(NPY.write(tmp_path, array), array, random_indices(rng, array, 8))


def test_strings(rng, tmp_path):
    array = np.array(["größe重み🙂"[: number % 9] + str(number) for number in range(60)]).reshape(3, 4, 5)
    check_slices(NPY.write(tmp_path, array), array, random_indices(rng, array, 12))


@pytest.mark.parametrize("text", ["3", "-4", "0, 4", "0, 0, 0", "::0", "..., ...", "1.5", "1:2:3:4"])
def test_refuses_what_numpy_refuses(text, tmp_path):
    path = NPY.write(tmp_path, np.zeros((3, 4)))
    out = tmp_path / "out.npy"
    assert cli("export", path, f"--slice={text}", "-o", out, status=2).stderr.strip()
    assert not out.exists()
