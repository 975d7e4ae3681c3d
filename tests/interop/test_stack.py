"""A stack has the values of torch.load and np.stack, and optimiser state has its own parameter's name."""

import json
import os

import h5py
import numpy as np
import pytest
import torch
import zarr
from PIL import Image
from safetensors.torch import save_file
from support import assert_identical, cli, cli_json, export, index_text, random_index
from torch import nn

STEPS = (5, 20, 100, 1000)


def stacked(folder, name, *arguments):
    return np.load(export(folder, folder.parent / "out.npy", name, "--stack", *arguments))


def arrays_of(folder, *arguments):
    return {row["name"]: row for row in cli_json("ls", folder, *arguments)["arrays"]}


def update(model, optimiser):
    sum((parameter**2).sum() for parameter in model.parameters()).backward()
    optimiser.step()
    optimiser.zero_grad()


@pytest.fixture
def run(tmp_path):
    folder = tmp_path / "run"
    folder.mkdir()
    return folder


def train(folder):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(6, 5), nn.BatchNorm1d(5), nn.Linear(5, 3))
    optimiser = torch.optim.Adam(model.parameters())
    losses = []
    for step in STEPS:
        saved = {"model": model.state_dict(), "optimizer": optimiser.state_dict(), "step": step}
        losses += [1 / (step + i) for i in range(6)]
        torch.save(saved | {"losses": losses, "loss": losses[-1]}, folder / f"step_{step}.pt")
        update(model, optimiser)
    (folder / "train.log").write_text("started\n")
    os.symlink("step_1000.pt", folder / "latest.pt")
    return [torch.load(folder / f"step_{step}.pt") for step in STEPS]


def test_a_run_is_the_stack_of_its_checkpoints(run):
    saved = train(run)
    rng = np.random.default_rng(0)
    for name in saved[0]["model"]:
        expected = np.stack([each["model"][name].numpy() for each in saved])
        assert_identical(stacked(run, f"model/{name}"), expected, name)
        index = random_index(rng, expected.shape)
        assert_identical(
            stacked(run, f"model/{name}", f"--slice={index_text(index)}"), np.array(expected[index])
        )
    assert arrays_of(run, "--stack")["model/0.weight"]["dims"][0] == "step"
    cli("check", run, "--stack")
    cli("find", run, "--stack", "--nan")


def test_state_that_begins_later_and_lists_that_grow(run):
    saved = train(run)
    later = np.stack([each["optimizer"]["state"][0]["exp_avg"].numpy() for each in saved[1:]])
    state = stacked(run, "optimizer/state/0/exp_avg")
    assert np.isnan(state[0]).all()
    assert_identical(state[1:], later)
    for row, each in zip(stacked(run, "losses"), saved, strict=True):
        assert row[: len(each["losses"])].tolist() == each["losses"]
        assert np.isnan(row[len(each["losses"]) :]).all()
    assert stacked(run, "loss").tolist() == [each["loss"] for each in saved]


@pytest.mark.parametrize("shape", [(7, 9), (1100, 1000)], ids=["small", "streamed by step"])
def test_gaps_stay_out_of_every_figure(run, shape):
    values = np.random.default_rng(1).normal(3, 1, (6, *shape)).astype("float32")
    for step, each in enumerate(values):
        tensor = torch.from_numpy(each.copy())
        torch.save(
            {"w": tensor[1:]} if step == 1 else {"v": tensor} if step == 2 else {"w": tensor},
            run / f"{step}.pt",
        )
    os.truncate(run / "4.pt", 200)
    present = values[[0, 3, 5]].astype("float64")
    figures = cli_json("stats", run, "w", "--stack")["arrays"][0]
    assert (figures["missing"], figures["zeros"], figures["nan"]) == (present.size, 0, 0)
    assert [figures[key] for key in ("min", "max", "mean", "std")] == pytest.approx(
        [present.min(), present.max(), present.mean(), present.std()]
    )
    values[[1, 2, 4]] = np.nan
    np.testing.assert_array_equal(stacked(run, "w"), values)
    np.testing.assert_allclose(stacked(run, "w", "--reduce=mean", "--axis=0"), present.mean(0), 1e-6)
    np.testing.assert_allclose(stacked(run, "w", "--reduce=std", "--axis=0"), present.std(0), 1e-5)
    norms = np.linalg.norm(values.astype("float64"), axis=(1, 2))
    np.testing.assert_allclose(stacked(run, "w", "--reduce=norm", "--axis=1,2"), norms, 1e-6)
    top = json.loads(cli("find", run, "w", "--stack", "--max", "--json", status=1).stdout)["matches"][0]
    assert tuple(top["index"]) == np.unravel_index(np.nanargmax(values), values.shape)
    for named in ([], ["w"]):
        assert "not everything was read" in cli("find", run, *named, "--stack", "--nan", status=2).stderr


def test_a_dtype_that_changes(run):
    tensors = [torch.randn(4, 3).to(dtype) for dtype in (torch.float32, torch.bfloat16, torch.float16)]
    for step, tensor in enumerate(tensors):
        save_file({"w": tensor}, run / f"model-{step}.safetensors")
    assert_identical(stacked(run, "w"), np.stack([tensor.float().numpy() for tensor in tensors]))


def save_hdf5(path, values):
    with h5py.File(path, "w") as file:
        file.create_dataset("data", data=values, chunks=(3, 4), compression="gzip")


def save_zarr(path, values):
    array = zarr.open_group(path).create_array(
        "data", shape=values.shape, dtype=values.dtype, chunks=(2, 3), shards=(4, 6)
    )
    array[:] = values


def save_trainer_folder(path, values):
    path.mkdir()
    (path / "config.json").write_text("{}")
    save_file({"data": torch.from_numpy(values)}, path / "model.safetensors")
    torch.save({"state": {}, "param_groups": []}, path / "optimizer.pt")


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("t{}.npy", lambda path, values: np.save(path, np.asfortranarray(values))),
        ("t{}.npz", lambda path, values: np.savez_compressed(path, data=values)),
        ("weights.{}-0.35.h5", save_hdf5),
        ("state_{}.zarr", save_zarr),
        ("checkpoint-{}", save_trainer_folder),
        ("frame{}.png", lambda path, values: Image.fromarray(values).save(path)),
        ("sparse{}.pt", lambda path, values: torch.save(torch.from_numpy(values).to_sparse(), path)),
    ],
)
def test_steps_of_any_format(run, name, save):
    values = np.random.default_rng(2).integers(0, 9, (len(STEPS), 8, 11), "uint8")
    for step, each in zip(STEPS, values, strict=True):
        save(run / name.format(step), each)
    assert_identical(stacked(run, "data"), values)
    assert_identical(stacked(run, "data", "--slice=::-2, 5:1:-1, 3"), values[::-2, 5:1:-1, 3])


def test_nearly_empty_steps_cost_what_is_stored(run):
    for step in (1, 2):
        array = zarr.create_array(
            run / f"{step}.zarr", shape=(10**6, 10**6), chunks=(10, 10), dtype="float32"
        )
        array[7000 * step, 31] = step
    figures = cli_json("stats", run, "--stack")["arrays"][0]
    assert (figures["max"], figures["zeros"]) == (2, 2 * 10**12 - 2)
    found = json.loads(cli("find", run, "--stack", "--above=0", "--json", status=1).stdout)["matches"]
    assert [match["index"] for match in found] == [[0, 7000, 31], [1, 14000, 31]]


class Tied(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(9, 4)
        self.register_buffer("mask", torch.ones(3, 3))
        self.layers = nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1d(4), nn.Linear(4, 4), nn.Linear(4, 4))
        self.out = nn.Linear(4, 2, bias=False)
        self.head = nn.Linear(4, 9, bias=False)
        self.head.weight = self.embedding.weight


def by_decay(model):
    return [{"params": [p for p in model.parameters() if (p.ndim == 1) == flat]} for flat in (True, False)]


def with_a_frozen_layer(model):
    model.layers[2].requires_grad_(False)
    return [p for p in model.parameters() if p.requires_grad]


@pytest.mark.parametrize(
    ("parameters", "least"),
    [
        (Tied.parameters, 10),
        (Tied.named_parameters, 10),
        (by_decay, 10),
        (with_a_frozen_layer, 2),
        (lambda model: [{"params": model.layers[i].parameters()} for i in (3, 2)], 0),
        (lambda model: list(model.parameters())[::-1], 2),
        (lambda model: [model.layers[2].weight], 0),
    ],
)
def test_optimiser_state_has_its_own_parameter_or_none(tmp_path, parameters, least):
    model = Tied()
    optimiser = torch.optim.AdamW(parameters(model))
    update(model, optimiser)
    saved = {"model": model.state_dict(), "ema": Tied().state_dict(), "optimizer": optimiser.state_dict()}
    torch.save(saved, tmp_path / "x.pt")
    names = {parameter: name for name, parameter in model.named_parameters()}
    truth = [names[parameter] for group in optimiser.param_groups for parameter in group["params"]]
    rows = arrays_of(tmp_path / "x.pt")
    given = [rows[f"optimizer/state/{number}/exp_avg"].get("parameter") for number in range(len(truth))]
    assert all(name in (None, right) for name, right in zip(given, truth, strict=True)), given
    assert sum(name is not None for name in given) >= least


def test_a_short_list_is_an_array_but_not_the_only_one(tmp_path):
    saved = {
        "w": torch.ones(2),
        "losses": [0.5, 0.25],
        "history": {"acc": [0.1]},
        "config": {"betas": [0.9, 0.99]},
    }
    torch.save(saved, tmp_path / "x.pt")
    assert set(arrays_of(tmp_path / "x.pt")) == {"w", "losses", "history/acc"}
    assert np.load(export(tmp_path / "x.pt", tmp_path / "out.npy", "losses")).tolist() == [0.5, 0.25]
    assert np.load(export(tmp_path / "x.pt", tmp_path / "only.npy")).tolist() == [1, 1]
