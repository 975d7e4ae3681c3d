"""`diff` pairs what NumPy and the `gguf` package have renamed, transposed and quantised, and nothing else."""

import itertools
import json

import gguf
import ml_dtypes
import numpy as np
import pandas as pd
import pytest
import zarr
from safetensors.numpy import save_file
from support import cli

WIDTH, LAYERS = 64, 4


def rows_of(a, b, *options):
    return json.loads(cli("diff", a, b, "--json", *options, status=1).stdout)["arrays"]


def check_pairs(rows, a, b, expected):
    """The pairs are those expected, and NumPy gets their figures by following `transposed`."""
    pairs = [row for row in rows if row["a"] and row["b"]]
    assert {row["a"]["name"]: row["b"]["name"] for row in pairs} == expected
    for row in pairs:
        x, y = (side[row[key]["name"]].astype("float64") for key, side in (("a", a), ("b", b)))
        y = y.transpose(row.get("transposed", range(y.ndim))).reshape(x.shape)
        assert row["differing"] == np.count_nonzero(x != y)
        assert row["rmse"] == pytest.approx(np.sqrt(np.mean((x - y) ** 2)), rel=1e-9)
        assert row["rmse"] < 0.2 * x.std() or not x.std()


def small_bert(rng):
    """As in a trained one, the norms lie near 1 and resemble each other. The keys' biases are zeros."""
    model = {"embeddings.word_embeddings.weight": rng.normal(0, 0.05, (500, WIDTH))}
    shared = rng.normal(1, 0.1, WIDTH)
    square = dict.fromkeys(["self.query", "self.key", "self.value", "output.dense"], (WIDTH, WIDTH))
    shapes = {f"attention.{name}": shape for name, shape in square.items()}
    shapes |= {"intermediate.dense": (4 * WIDTH, WIDTH), "output.dense": (WIDTH, 4 * WIDTH)}
    for layer in range(LAYERS):
        stem = f"encoder.layer.{layer}"
        for name, shape in shapes.items():
            model[f"{stem}.{name}.weight"] = rng.standard_t(5, shape) / 20
            model[f"{stem}.{name}.bias"] = rng.normal(0, 0 if "key" in name else 0.1, shape[0])
        for name in ("attention.output", "output"):
            model[f"{stem}.{name}.LayerNorm.weight"] = shared + rng.normal(0, 0.02, WIDTH)
    return {name: values.astype("float32") for name, values in model.items()}


@pytest.mark.parametrize("kind", ["F32", "F16", "BF16", "Q8_0", "Q5_1", "Q4_0"])
def test_against_gguf(kind, rng, tmp_path):
    model = small_bert(rng)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, LAYERS)
    expected = {name: names.get_name(name, try_suffixes=(".weight", ".bias")) for name in model}
    writer = gguf.GGUFWriter(tmp_path / "b.gguf", "bert")
    shipped = {}
    for name, values in reversed(model.items()):
        stored_as = gguf.GGMLQuantizationType[kind if values.ndim > 1 else "F32"]
        stored = gguf.quantize(values, stored_as)
        writer.add_tensor(expected[name], stored, raw_dtype=stored_as)
        shipped[expected[name]] = gguf.dequantize(stored, stored_as)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    model["pooler.dense.weight"] = rng.normal(0, 0.05, (WIDTH, WIDTH)).astype("float32")
    save_file(model, tmp_path / "a.safetensors")
    check_pairs(rows_of(tmp_path / "a.safetensors", tmp_path / "b.gguf"), model, shipped, expected)


@pytest.mark.parametrize("dtype", ["float32", "float16", ml_dtypes.bfloat16])
def test_names_that_say_nothing(dtype, rng, tmp_path):
    """Each side lacks some arrays, whose relatives must not take their place."""
    whole = small_bert(rng)
    numbers = dict(zip(whole, map(str, rng.permutation(len(whole))), strict=True))
    a = {name: values for name, values in whole.items() if ".1." not in name}
    b = {numbers[name]: values.T.astype(dtype, "C") for name, values in whole.items() if ".2." not in name}
    save_file(a, tmp_path / "a.safetensors")
    save_file(b, tmp_path / "b.safetensors")
    rows = rows_of(tmp_path / "a.safetensors", tmp_path / "b.safetensors")
    check_pairs(rows, a, b, {name: numbers[name] for name in a if numbers[name] in b and a[name].any()})
    assert all(row["why_unpaired"] for row in rows if not row["paired_by"])


@pytest.mark.parametrize("renamed", [False, True])
@pytest.mark.parametrize("shape", [(24, 24, 3, 3), (40, 1, 5, 7)])
def test_every_order_of_axes(shape, renamed, rng, tmp_path):
    orders = list(itertools.permutations(range(4)))
    a = {f"a{number}": rng.normal(size=shape) for number in range(len(orders))}
    expected = {name: name + "'" * renamed for name in a}
    b = {expected[name]: a[name].transpose(order) for name, order in zip(a, orders, strict=True)}
    np.savez_compressed(tmp_path / "a.npz", **a)
    group = zarr.open_group(tmp_path / "b.zarr", mode="w")
    for name, values in b.items():
        group.create_array(name, data=values, chunks=(9, 9, 9, 9))
    rows = rows_of(tmp_path / "a.npz", tmp_path / "b.zarr")
    check_pairs(rows, a, b, expected)
    assert [row["differing"] for row in rows] == [0] * len(a)
    assert [row["name"] for row in rows if row["status"] == "same"] == ["a0"] * (not renamed)
    assert not any(
        "transposed" in row for row in rows_of(tmp_path / "a.npz", tmp_path / "b.zarr", "--by-name")
    )


def test_the_table_holds_what_the_json_does(rng, tmp_path):
    w = rng.normal(size=(30, 20))
    np.savez(tmp_path / "a.npz", w=w, same=w[0], zero=w[1], gone=np.zeros(3))
    np.savez(tmp_path / "b.npz", v=w.T.astype("float16"), same=w[0], zero=0 * w[1])
    rows = rows_of(tmp_path / "a.npz", tmp_path / "b.npz", "-o", tmp_path / "out.csv")
    table = pd.read_csv(tmp_path / "out.csv").replace([np.nan, np.inf], None)
    for key in table.columns.intersection(rows[0]).drop("transposed"):
        assert table[key].tolist() == pytest.approx([row[key] for row in rows]), key
    assert table.loc[0, ["b_name", "b_shape", "transposed"]].tolist() == ["v", "(20, 30)", "(1, 0)"]
