"""Remakes the ONNX fixtures with the onnx package."""

import shutil

import numpy as np
import onnx
import onnx_samples as samples
from make_fixtures import describe_fixture
from onnx import numpy_helper
from support import FIXTURES


def main() -> None:
    rng = np.random.default_rng(20)
    folder = FIXTURES / "onnx"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "external").mkdir(parents=True)

    # In the order of the tree, which is that of the numbers in their names.
    kinds = {f"t{number}_{kind}": kind for number, kind in enumerate(samples.NUMBER_TYPES)}
    arrays = {name: samples.random_values(rng, kind, (3, 1, 5)) for name, kind in kinds.items()}
    for name, make in (("raw.onnx", numpy_helper.from_array), ("typed.onnx", samples.typed)):
        tensors = [make(values, key) for key, values in arrays.items()]
        onnx.save(samples.model_of(tensors), folder / name)
        describe_fixture(folder / name, "onnx", {each.name: samples.values_of(each) for each in tensors})

    model, listed = samples.tensors_in_odd_places()
    onnx.save(model, folder / "places.onnx")
    describe_fixture(folder / "places.onnx", "onnx", listed)

    weights = {
        "fc.bias": np.arange(3, dtype="float32"),
        "fc.weight": np.arange(24, dtype="float32").reshape(3, 8),
        "head.weight": np.arange(30, dtype="float64").reshape(5, 6),
    }
    path = folder / "external" / "model.onnx"
    samples.save(path, weights, save_as_external_data=True, location="model.onnx_data", size_threshold=64)
    describe_fixture(path, "onnx", weights)
    describe_fixture(path.parent, "folder", {f"model.onnx/{name}": each for name, each in weights.items()})

    onnx.save_tensor(numpy_helper.from_array(weights["fc.weight"]), folder / "input_0.pb")
    describe_fixture(folder / "input_0.pb", "onnx", {"data": weights["fc.weight"]})


if __name__ == "__main__":
    main()
