"""What the onnx package writes has the values that it reads back from it."""

import gzip
import shutil

import numpy as np
import onnx
import onnx_samples as samples
import pytest
from onnx import numpy_helper
from support import as_exported_to_npy, assert_identical, cli, cli_json, export, index_text, random_index
from test_snippets import run_script, serve  # noqa: F401 - a fixture.

WEIGHTS = {
    "fc.bias": np.arange(3, dtype="float32"),
    "fc.weight": np.arange(3000, dtype="float32").reshape(3, 1000),
    "head.weight": np.arange(900, dtype="float64").reshape(30, 30),
}


def check(source, arrays, out, prefix=""):
    listing = cli_json("ls", source)
    assert sorted(each["name"] for each in listing["arrays"]) == sorted(prefix + name for name in arrays)
    assert "unread" not in listing
    for name, values in arrays.items():
        assert_identical(np.load(export(source, out / "out.npy", prefix + name)), values, name)


@pytest.mark.parametrize("kind", samples.NUMBER_TYPES)
def test_every_type_in_either_field(kind, rng, tmp_path):
    # An odd count, and several runs of varints.
    values = samples.random_values(rng, kind, (3, 67, 71))
    tensors = [numpy_helper.from_array(values, "raw"), samples.typed(values, "typed")]
    tensors += [samples.typed(values[0, 0, :1].reshape(()), "scalar"), samples.typed(values[:0], "empty")]
    onnx.save(samples.model_of(tensors), path := tmp_path / "model", format="protobuf")
    for tensor in tensors:
        expected = as_exported_to_npy(samples.values_of(tensor))
        for index in [(...,), *(random_index(rng, expected.shape) for _ in range(3 * (expected.size > 1)))]:
            actual = np.load(export(path, tmp_path / "out.npy", tensor.name, f"--slice={index_text(index)}"))
            assert_identical(actual, np.asarray(expected[index]), f"{tensor.name}[{index_text(index)}]")
    array, script = run_script(path, "raw", "--slice=1")
    assert "numpy_helper" in script
    np.testing.assert_array_equal(array, as_exported_to_npy(samples.values_of(tensors[0]))[1], strict=True)


def test_tensors_outside_the_initialisers(tmp_path):
    model, arrays = samples.tensors_in_odd_places()
    onnx.save(model, path := tmp_path / "model.onnx")
    check(path, arrays, tmp_path)
    for name in ("If_0/else_branch/w", "inner", "matrix", "fill/value", "scaled"):
        array, script = run_script(path, name)
        assert "numpy_helper" in script
        assert_identical(array, arrays[name], script)


@pytest.mark.parametrize("in_one_file", [True, False])
def test_external_data_wherever_it_lies(in_one_file, tmp_path, serve):  # noqa: F811
    (folder := tmp_path / "model").mkdir()
    options = {"all_tensors_to_one_file": in_one_file, "location": "weights.bin"}
    path = samples.save(folder / "m.onnx", WEIGHTS, save_as_external_data=True, **options)
    assert len(list(folder.iterdir())) == (2 if in_one_file else 3)
    for source in (path, serve(path)):
        check(source, WEIGHTS, tmp_path)
    for source in (folder, shutil.make_archive(tmp_path / "a", "zip", folder)):
        check(source, WEIGHTS, tmp_path, "m.onnx/")
    array, script = run_script(folder, "m.onnx/fc.weight")
    assert "numpy_helper" in script
    assert_identical(array, WEIGHTS["fc.weight"])


def test_external_data_in_a_hugging_face_cache(tmp_path):
    (blobs := tmp_path / "models--me--tiny" / "blobs").mkdir(parents=True)
    (snapshot := blobs.parent / "snapshots" / "abc" / "onnx").mkdir(parents=True)
    samples.save(snapshot / "model.onnx", WEIGHTS, save_as_external_data=True, location="model.onnx_data")
    for number, file in enumerate(sorted(snapshot.iterdir())):
        file.rename(blobs / str(number))
        file.symlink_to(f"../../../blobs/{number}")
    check(snapshot / "model.onnx", WEIGHTS, tmp_path)
    check(snapshot.parent, WEIGHTS, tmp_path, "onnx/model.onnx/")
    assert_identical(run_script(snapshot / "model.onnx", "fc.weight")[0], WEIGHTS["fc.weight"])


def test_a_compressed_model_and_one_at_a_url(tmp_path, serve):  # noqa: F811
    path = samples.save(tmp_path / "model", WEIGHTS)
    (packed := tmp_path / "packed").write_bytes(gzip.compress(path.read_bytes()))
    for source in (packed, serve(path)):
        check(source, WEIGHTS, tmp_path)
        assert_identical(run_script(source, "fc.weight")[0], WEIGHTS["fc.weight"])


@pytest.mark.parametrize("make", [numpy_helper.from_array, samples.typed])
@pytest.mark.parametrize(("name", "shape"), [("", (2, 3)), ("x", ()), ("begins as zlib does", (29, 3))])
def test_a_lone_tensor(make, name, shape, rng, tmp_path):
    values = samples.random_values(rng, "INT64", shape)
    onnx.save_tensor(make(values, name), path := tmp_path / "input_0.pb")
    check(path, {name or "data": values}, tmp_path)
    assert_identical(run_script(path, name or "data")[0], values)


def test_packed_integers_are_listed_as_stored(rng, tmp_path):
    path = samples.save(tmp_path / "model", {"w": samples.random_values(rng, "INT4", (4, 512))})
    (listed,) = cli_json("ls", path)["arrays"]
    assert (listed["dtype"], listed["stored_type"], listed["stored_bytes"]) == ("int8", "int4", 1024)
    assert cli("ls", path).stdout.splitlines()[1].split()[1:6] == ["int4", "(4,", "512)", "1", "KiB"]
