"""`timeline` of twenty 100 MiB checkpoints, beside a loop over torch.load that computes the same."""

from dataclasses import replace
from pathlib import Path

import torch
from harness import MIB, Bench, Run, timed

FIGURES = ("norm", "change", "nan", "inf")


def write_run(folder: Path, steps: int = 20) -> list[Path]:
    """Ten layers of 10 MiB, in which every weight moves a little at each step."""
    torch.manual_seed(7)
    shapes = {"qkv": (1536, 512), "out": (512, 512), "up": (1536, 512), "down": (512, 1536)}
    tensors = {}
    for layer in range(10):
        for name, shape in shapes.items():
            tensors[f"layers.{layer}.{name}.weight"] = torch.randn(shape)
            tensors[f"layers.{layer}.{name}.bias"] = torch.randn(shape[0])
    moves = {name: torch.randn_like(tensor) for name, tensor in tensors.items()}
    folder.mkdir()
    paths = [folder / f"step_{100 * step}.pt" for step in range(steps)]
    for step, path in enumerate(paths):
        for name, tensor in tensors.items():
            tensor.add_(moves[name], alpha=0.01 / (step + 1))
        torch.save(tensors, path)
    return paths


def with_torch(paths: list[Path]) -> dict[str, dict[str, list]]:
    """Stays in float32, and does not leave bad values out of the norms or look for the first."""
    answer: dict[str, dict[str, list]] = {}
    previous = {}
    for path in paths:
        tensors = torch.load(path)
        for name, tensor in tensors.items():
            change = (tensor - previous[name]).norm().item() if previous else None
            bad = (int(tensor.isnan().count_nonzero()), int(tensor.isinf().count_nonzero()))
            row = answer.setdefault(name, {key: [] for key in FIGURES})
            for key, figure in zip(FIGURES, (tensor.norm().item(), change, *bad), strict=True):
                row[key].append(figure)
        previous = tensors
    return answer


def run(bench: Bench) -> None:
    folder = bench.scratch / "run"
    paths = write_run(folder)

    def ours(*options: str) -> Run:
        result = bench.cli("timeline", folder, "--json", *options)
        rows = result.answer["arrays"]
        return replace(result, answer={row["name"]: {key: row[key] for key in FIGURES} for row in rows})

    result = bench.race(
        "Timeline of twenty 100 MiB checkpoints, to a loop over torch.load",
        ours,
        lambda: timed(lambda: with_torch(paths)),
        goal=5,
        tolerance=1e-3,  # PyTorch's float32 sums drift.
        rounds=3,
    )
    bench.memory("The same, budget 512 MiB", result, under=612 * MIB)
