"""Models made with the onnx package, for the fixtures and the tests alike."""

from collections.abc import Iterable
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from support import random_array

NUMBER_TYPES = [name for name in TensorProto.DataType.keys() if name not in ("UNDEFINED", "STRING")]  # noqa: SIM118
SMALL_INTEGERS = {"int4": "int8", "uint4": "uint8", "int2": "int8", "uint2": "uint8"}


def random_values(rng: np.random.Generator, kind: str, shape: tuple[int, ...]) -> np.ndarray:
    dtype = helper.tensor_dtype_to_np_dtype(TensorProto.DataType.Value(kind))
    if dtype.name in SMALL_INTEGERS:
        limits = ml_dtypes.iinfo(dtype)
        return rng.integers(limits.min, limits.max + 1, shape).astype(dtype)
    return random_array(rng, dtype.name, shape)


def typed(values: np.ndarray, name: str) -> TensorProto:
    """With its values in the repeated field of its type, and not in raw_data."""
    tensor = numpy_helper.from_array(values, name)
    field = helper.tensor_dtype_to_field(tensor.data_type)
    if field in ("float_data", "double_data"):
        numbers = np.frombuffer(tensor.raw_data, "f4" if field == "float_data" else "f8")
    elif values.dtype.name.startswith("float6"):
        numbers = values.view("u1")
    else:
        numbers = np.frombuffer(
            tensor.raw_data, f"{'i' if values.dtype.kind == 'i' else 'u'}{values.itemsize}"
        )
    tensor.ClearField("raw_data")
    getattr(tensor, field).extend(numbers.ravel().tolist())
    return tensor


def values_of(tensor: TensorProto, folder: Path | None = None) -> np.ndarray:
    """What the library reads, in the dtype that we give it."""
    values = numpy_helper.to_array(tensor, str(folder or ""))
    if values.dtype.hasobject:
        return values.astype(str)
    return values.astype(SMALL_INTEGERS[values.dtype.name]) if values.dtype.name in SMALL_INTEGERS else values


def model_of(tensors: Iterable[TensorProto], nodes: Iterable[onnx.NodeProto] = (), **more) -> onnx.ModelProto:
    graph = helper.make_graph(list(nodes), "main", [], [], list(tensors), **more)
    return helper.make_model(graph, producer_name="samples")


def save(path: Path, arrays: dict[str, np.ndarray], **options) -> Path:
    tensors = [numpy_helper.from_array(values, name) for name, values in arrays.items()]
    onnx.save(model_of(tensors), path, format="protobuf", **options)
    return path


def sparse(values: np.ndarray, name: str, *, is_flat: bool) -> onnx.SparseTensorProto:
    indices = np.flatnonzero(values) if is_flat else np.argwhere(values)
    return helper.make_sparse_tensor(
        numpy_helper.from_array(values[values != 0], name), typed(indices, ""), values.shape
    )


def tensors_in_odd_places() -> tuple[onnx.ModelProto, dict[str, np.ndarray]]:
    """A model, and all that is listed of it."""
    grid = np.arange(12, dtype="float32").reshape(3, 4)
    few = np.where(grid % 5 == 1, grid, 0)
    arrays = {
        "If_0/else_branch/w": grid + 2,
        "If_0/then_branch/w": grid + 1,
        "coordinates": few,
        "fill/value": np.array([7], "int32"),
        "fit/coefficients": np.arange(17, dtype="float32"),
        "fit/intercepts": np.array([1, np.nan], "float32"),
        "inner": grid.T.copy(),
        "integers": np.array([-1, 300], "int64"),
        "matrix": grid * 2,
        "outer": grid,
        "positions": few.astype("int16"),
        "scalar": np.array(0.5, "float32"),
        "scaled": grid * 3,
        "words": np.array(["größe", ""]),
    }

    def tensor(key: str, name: str = "") -> TensorProto:
        return numpy_helper.from_array(arrays[key], name)

    def branch(name: str, *more: TensorProto) -> onnx.GraphProto:
        add = helper.make_node("Add", ["outer", "w"], [f"{name}_out"], f"add_{name}")
        return helper.make_graph([add], name, [], [], [tensor(f"If_0/{name}_branch/w", "w"), *more])

    nodes = [
        helper.make_node("Constant", [], ["matrix"], value=tensor("matrix")),
        helper.make_node("Constant", [], ["scalar"], value_float=0.5),
        helper.make_node("Constant", [], ["integers"], value_ints=[-1, 300]),
        helper.make_node("Constant", [], ["words"], value_strings=["größe", ""]),
        helper.make_node("ConstantOfShape", ["integers"], ["filled"], "fill", value=tensor("fill/value")),
        helper.make_node(
            "LinearRegressor",
            ["x"],
            ["y"],
            "fit",
            coefficients=arrays["fit/coefficients"].tolist(),
            intercepts=[1.0, np.nan],
            targets=2,
        ),
        helper.make_node(
            "If",
            ["flag"],
            ["chosen"],
            "If_0",
            then_branch=branch("then", tensor("inner", "inner")),
            else_branch=branch("else"),
        ),
    ]
    entries = [
        sparse(few, "coordinates", is_flat=False),
        sparse(arrays["positions"], "positions", is_flat=True),
    ]
    model = model_of([tensor("outer", "outer")], nodes, sparse_initializer=entries)
    model.graph.input.append(helper.make_tensor_value_info("x", TensorProto.FLOAT, ["batch", 17]))
    model.graph.output.append(helper.make_tensor_value_info("y", TensorProto.FLOAT, [None, 2]))
    constant = helper.make_node("Constant", [], ["scaled"], value=tensor("scaled"))
    model.functions.append(helper.make_function("local", "Scale", [], ["scaled"], [constant], []))
    helper.set_model_props(model, {"licence": "none"})
    return model, arrays
