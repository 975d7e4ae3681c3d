"""`timeline` gives the figures of a loop over torch.load, and finds where a planted NaN began."""

import json
from itertools import pairwise
from pathlib import Path

import gguf
import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import save_file
from support import cli

DTYPES = [
    *(torch.float16, torch.bfloat16, torch.float32, torch.float64, torch.float8_e4m3fn, torch.float8_e5m2),
    *(torch.bool, torch.uint8, torch.int8, torch.int32, torch.int64, torch.complex64, torch.complex128),
]


def timeline(*arguments: object, status: int = 0) -> dict:
    answer = json.loads(cli("timeline", *arguments, "--json", status=status).stdout)
    return answer | {"arrays": {row["name"]: row for row in answer["arrays"]}}


def widened(tensor: torch.Tensor) -> torch.Tensor:
    tensor = tensor.dequantize() if tensor.is_quantized else tensor.to_dense()
    return tensor.to(torch.complex128 if tensor.is_complex() else torch.float64)


def assert_as_in_torch(row: dict, tensors: list[torch.Tensor]) -> None:
    def norm(values: torch.Tensor) -> float | None:
        return torch.linalg.vector_norm(values).item() if values.numel() else None

    steps = [widened(tensor) for tensor in tensors]
    norms = [norm(x[x.isfinite()]) for x in steps]
    changes = [norm((x - before)[x.isfinite() & before.isfinite()]) for before, x in pairwise(steps)]
    for key, figures in (("norm", norms), ("change", [None, *changes])):
        ours, theirs = np.array(row[key], float), np.array(figures, float)
        np.testing.assert_allclose(ours, theirs, rtol=1e-11, err_msg=f"{key} of {row['name']}")
    for ours, change, before in zip(row["relative_change"][1:], changes, norms, strict=False):
        if change and before:
            assert ours == pytest.approx(change / before, rel=1e-11)
    assert row["nan"] == [int(x.isnan().sum()) for x in steps]
    assert row["inf"] == [int(x.isinf().sum()) for x in steps]
    bad = [(x.isnan() if x.isnan().any() else x.isinf()).nonzero() for x in steps]
    assert row["first_bad"] == [places[0].tolist() if len(places) else None for places in bad]


def train(folder: Path, planted_at: int) -> list[dict]:
    """One weight becomes NaN, and the next update spreads that everywhere."""
    torch.manual_seed(0)
    model = torch.nn.Sequential()
    model.fc1, model.relu, model.fc2 = torch.nn.Linear(20, 8), torch.nn.ReLU(), torch.nn.Linear(8, 1)
    optimizer = torch.optim.Adam(model.parameters())
    for step in range(100, 1200, 100):
        optimizer.zero_grad()
        model(torch.randn(16, 20)).square().mean().backward()
        optimizer.step()
        if step == planted_at:
            model.fc1.weight.data[3, 17] = torch.nan
        torch.save(
            {"model": model.state_dict(), "optimizer": optimizer.state_dict()}, folder / f"step_{step}.pt"
        )
    return [torch.load(folder / f"step_{step}.pt") for step in range(100, 1200, 100)]


def test_a_planted_nan_is_found_where_it_began(tmp_path: Path) -> None:
    saved = train(tmp_path, planted_at=700)
    lines = cli("timeline", tmp_path, status=1).stdout.splitlines()
    assert "First NaN at step 700 (step_700.pt), in model/fc1.weight[3, 17]." in lines
    answer = timeline(tmp_path, status=1)
    origin = {"name": "model/fc1.weight", "index": [3, 17], "nan": 1, "inf": 0, "count": 160}
    assert answer["onset"] == {"step": 700, "file": "step_700.pt", "position": 6, "arrays": [origin]}
    for name in saved[0]["model"]:
        assert_as_in_torch(answer["arrays"][f"model/{name}"], [step["model"][name] for step in saved])
    moments = [step["optimizer"]["state"][0]["exp_avg_sq"] for step in saved]
    assert_as_in_torch(answer["arrays"]["optimizer/state/0/exp_avg_sq"], moments)
    chosen = timeline(tmp_path, "model/fc2.bias", "optimizer/state/1", status=1)
    assert chosen["onset"]["step"] == 800
    assert len(chosen["arrays"]) == 4
    assert "no array" in cli("timeline", tmp_path, "nothing", status=2).stderr


@pytest.mark.filterwarnings("ignore")
def test_every_kind_of_tensor(tmp_path: Path) -> None:
    torch.manual_seed(1)
    steps = []
    for step in range(4):
        values = 9 * torch.randn(70, 1001, dtype=torch.complex128)
        tensors = {
            str(dtype)[6:]: (values if dtype.is_complex else values.real.abs()).to(dtype) for dtype in DTYPES
        }
        tensors["transposed"] = torch.randn(301, 500).T
        tensors["scalar"] = torch.tensor(1.5 * step)
        tensors["sparse"] = (torch.randn(50, 60) * (torch.rand(50, 60) < 0.1)).to_sparse()
        tensors["quantised"] = torch.quantize_per_tensor(torch.randn(40, 9), 0.05 + step / 99, 3, torch.qint8)
        tensors["promoted"] = torch.randn(5000).to(torch.bfloat16 if step < 2 else torch.float32)
        for name in ("float16", "bfloat16", "float64", "complex64", "transposed") if step == 2 else ():
            tensors[name][69, 5] = tensors[name][68, 300] = torch.nan
            tensors[name][1, 1] = -torch.inf
        torch.save(tensors, tmp_path / f"{step}.pt")
        steps.append(tensors)
    answer = timeline(tmp_path, status=1)
    assert answer["arrays"].keys() == steps[0].keys()
    for name, row in answer["arrays"].items():
        assert_as_in_torch(row, [step[name] for step in steps])
    starved = timeline(tmp_path, "--memory=1", "--threads=5", status=1)
    assert starved["arrays"]["float32"] == answer["arrays"]["float32"]


def test_compressed_and_quantised_files(tmp_path: Path) -> None:
    rng = np.random.default_rng(2)
    values = [rng.normal(size=(64, 512)).astype("float32") for _ in range(3)]
    kind = gguf.GGMLQuantizationType.Q4_0
    for folder in ("npz", "gguf"):
        (tmp_path / folder).mkdir()
    for step, array in enumerate(values):
        np.savez_compressed(tmp_path / "npz" / f"{step}.npz", w=array, other=array[0])
        writer = gguf.GGUFWriter(tmp_path / "gguf" / f"{step}.gguf", "llama")
        writer.add_tensor("w", gguf.quantize(array, kind), raw_dtype=kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
    assert_as_in_torch(timeline(tmp_path / "npz")["arrays"]["w"], [torch.tensor(x) for x in values])
    restored = [torch.tensor(gguf.dequantize(gguf.quantize(x, kind), kind)) for x in values]
    assert_as_in_torch(timeline(tmp_path / "gguf")["arrays"]["w"], restored)


def test_saved_numbers_and_growing_lists(tmp_path: Path) -> None:
    losses = [0.75, 0.5, float("nan")]
    for step, loss in enumerate(losses):
        saved = {
            "w": torch.ones(4),
            "loss": loss,
            "rate": 0.5**step / 8,
            "losses": [3.0, 4.0, *losses[:step]],
        }
        torch.save(saved, tmp_path / f"{step}.pt")
    answer = timeline(tmp_path, status=1)
    assert answer["onset"]["arrays"] == [{"name": "loss", "index": [], "nan": 1, "inf": 0, "count": 1}]
    assert answer["arrays"]["loss"]["norm"] == [0.75, 0.5, None]
    assert answer["arrays"]["rate"]["change"] == [None, 1 / 16, 1 / 32]
    assert answer["arrays"]["losses"]["norm"][0] == pytest.approx(5)


def test_gaps_are_marked_and_deny_the_all_clear(tmp_path: Path) -> None:
    run = tmp_path / "run"
    run.mkdir()
    for step in range(3):
        late = {"=late": torch.ones(9)} if step else {}
        save_file({"w": torch.full((4,), step + 1.0)} | late, run / f"{step}.safetensors")
    assert cli("timeline", run).stdout.endswith("No NaN or Inf in 2 tensors over 3 steps.\n")

    (run / "3.safetensors").write_bytes((run / "2.safetensors").read_bytes()[:40])
    result = cli("timeline", run, "-o", tmp_path / "out.csv", status=2)
    assert "in what was read" in result.stdout
    assert "3.safetensors" in result.stderr
    table = pd.read_csv(tmp_path / "out.csv")
    np.testing.assert_array_equal(table[table.name == "w"].norm, [2, 4, 6, np.nan])
    late = table[table.name == "'=late"]
    np.testing.assert_array_equal(late.change, [np.nan, np.nan, 0, np.nan])
    assert late.gap.notna().tolist() == [True, False, False, True]
    assert len(timeline(run, status=2)["unread"]) == 1
