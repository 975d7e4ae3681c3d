"""`diff` of two 1 GiB checkpoints, beside loading both with safetensors and comparing in NumPy."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from harness import MIB, Bench, Run, timed
from safetensors.numpy import load_file, save_file

FIGURES = ("differing", "max_abs", "max_rel", "cosine")


def write_checkpoints(before: Path, after: Path) -> None:
    """Sixteen transformer layers of 64 MiB, in which every weight has moved a little."""
    rng = np.random.default_rng(7)
    shapes = {"qkv": (3072, 1024), "out": (1024, 1024), "up": (6144, 1024), "down": (1024, 6144)}
    arrays = {}
    for layer in range(16):
        for name, shape in shapes.items():
            arrays[f"layers.{layer}.{name}.weight"] = rng.random(shape, "float32") + 0.5
            arrays[f"layers.{layer}.{name}.bias"] = rng.random(shape[0], "float32") + 0.5
    save_file(arrays, before)
    for values in arrays.values():
        values += (rng.random(values.shape, "float32") - 0.5) / 100
    save_file(arrays, after)


def with_numpy(before: Path, after: Path) -> dict[str, dict[str, float]]:
    """Stays in float32 and ignores NaN, which is the quickest that NumPy does it."""
    first, second = load_file(before), load_file(after)
    answer = {}
    for name, values in first.items():
        a, b = values.ravel(), second[name].ravel()
        gaps = np.abs(a - b)
        cosine = np.dot(a, b) / np.sqrt(np.dot(a, a) * np.dot(b, b))
        figures = (float(gaps.max()), float((gaps / np.abs(b)).max()), float(cosine))
        answer[name] = dict(zip(FIGURES, (int(np.count_nonzero(a != b)), *figures), strict=True))
    return answer


def run(bench: Bench) -> None:
    before, after = bench.scratch / "before.safetensors", bench.scratch / "after.safetensors"
    write_checkpoints(before, after)

    def ours(*options: str) -> Run:
        result = bench.cli("diff", before, after, "--json", *options, status=1)
        rows = result.answer["arrays"]
        return replace(result, answer={row["name"]: {key: row[key] for key in FIGURES} for row in rows})

    result = bench.race(
        "Diff of two 1 GiB checkpoints, to safetensors and NumPy",
        ours,
        lambda: timed(lambda: with_numpy(before, after)),
        goal=5,
        tolerance=1e-3,  # NumPy's float32 sums drift.
        rounds=3,
    )
    bench.memory("The same, budget 512 MiB", result, under=612 * MIB)
    bench.memory("The same, budget 16 MiB", ours("--memory=16MiB"), under=116 * MIB)
