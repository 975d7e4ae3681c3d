"""The package with the libraries that are too large for tests/python: PyTorch, JAX, PySide and IPython."""

import os
import subprocess
import sys
from pathlib import Path

import datasets
import jax.numpy as jnp
import numpy as np
import polars
import pytest
import tensorglass as tg
import torch

PLANE = torch.arange(-6.0, 6).reshape(3, 4)


def figures(value, **flags):
    (own,) = tg.snapshot(value, **flags).statistics
    return own["count"], own["min"], own["max"], own["mean"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "make",
    [
        lambda: (PLANE.clone().requires_grad_() * 1).T,
        lambda: PLANE.to(torch.bfloat16).T,
        lambda: PLANE.to(torch.float8_e4m3fn),
        PLANE.to_sparse,
        PLANE.to_sparse_csr,
        lambda: PLANE.to_sparse(1),
        lambda: torch.quantize_per_tensor(PLANE, 0.5, 3, torch.qint8),
        lambda: torch.complex(PLANE, -PLANE).conj().imag,
        lambda: list(PLANE.flatten()),
        lambda: jnp.asarray(PLANE.numpy(), jnp.bfloat16),
        lambda: {"params": {"w": jnp.asarray(PLANE.numpy(), jnp.int4)}},
    ],
)
def test_tensors(make):
    assert figures(make()) == (12, -6, 5, -0.5)


def test_polars_and_datasets_are_tables():
    frame = polars.DataFrame({"id": [2**60 + 1, 2**60 + 3], "text": ["a", None], "lists": [[1], [2, 3]]})
    dataset = datasets.Dataset.from_dict({"label": [0, 1, 1]}).cast_column(
        "label", datasets.ClassLabel(names=["cat", "dog"])
    )
    assert [(each["name"], each["max"]) for each in tg.snapshot(frame).statistics] == [
        ("id", 2**60 + 3),
        ("text", None),
        ("lists", 3),
    ]
    assert tg.snapshot(dataset.select([2, 0]), where="label == 'dog'").statistics[0]["count"] == 2


def test_a_module_has_its_weights_buffers_and_gradients():
    model = torch.nn.Sequential(torch.nn.Linear(4, 3), torch.nn.BatchNorm1d(3), torch.nn.Linear(3, 1))
    model(PLANE).square().sum().backward()
    model.append(torch.nn.LazyLinear(2)).append(torch.nn.Linear(2, 2, device="meta"))
    for name, tensor in [("1.running_var", model[1].running_var), ("grad/2.weight", model[2].weight.grad)]:
        assert figures(model, array=name)[:3] == (3, tensor.min().item(), tensor.max().item())
    with pytest.raises(tg.Error, match="meta device"):
        tg.snapshot(model, array="4.weight")


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_data_loader(tmp_path, method):
    values = np.arange(600.0).reshape(50, 3, 4)
    np.savez_compressed(tmp_path / "a.npz", x=values)
    loader = torch.utils.data.DataLoader(
        tg.open(tmp_path / "a.npz")["x"], batch_size=8, num_workers=2, multiprocessing_context=method
    )
    np.testing.assert_array_equal(torch.cat(list(loader)), values)


@pytest.mark.parametrize(
    "runner", [["-m", "IPython", "--no-banner"], ["-m", "pdb", "-c", "continue", "-c", "quit"]]
)
def test_beside_pyside(tmp_path, runner):
    (tmp_path / "job.py").write_text("""
import os, numpy as np, PySide6, tensorglass as tg
from PySide6.QtCore import QCoreApplication
application = QCoreApplication([])
os.environ["QT_PLUGIN_PATH"] = os.environ["QT_QPA_PLATFORM_PLUGIN_PATH"] = PySide6.__path__[0] + "/Qt/plugins"
view = tg.show(np.eye(5), view="heatmap", cells=(1, 1, 2, 2))
print(view.selection())
view.close()
""")
    folders = dict.fromkeys(["XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "IPYTHONDIR"], str(tmp_path))
    paths = os.pathsep.join([str(Path(tg.__file__).parents[1]), os.environ.get("PYTHONPATH", "")])
    environment = os.environ | folders | {"QT_QPA_PLATFORM": "offscreen", "PYTHONPATH": paths}
    said = subprocess.check_output(
        [sys.executable, *runner, tmp_path / "job.py"], env=environment, text=True, timeout=120
    )
    assert "(slice(1, 3, None), slice(1, 3, None))" in said
