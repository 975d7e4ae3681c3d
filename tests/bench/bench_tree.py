"""The GUI thread's longest pause while the tree holds 100,000 arrays."""

import json
import os
import struct
from pathlib import Path

from harness import Bench, require_same

COUNT = 100_000


def write_safetensors(path: Path, names: list[str]) -> None:
    entries = {
        name: {"dtype": "F32", "shape": [2, 2], "data_offsets": [16 * i, 16 * i + 16]}
        for i, name in enumerate(names)
    }
    header = json.dumps(entries).encode()
    path.write_bytes(struct.pack("<Q", len(header)) + header + bytes(16 * len(names)))


def browse(bench: Bench, kind: str, names: list[str]) -> None:
    path = bench.scratch / f"{kind}.safetensors"
    write_safetensors(path, names)
    os.sync()
    runs = bench.window("tree", path)
    listed, _, _, selected, revealed, _, matching = runs
    require_same([selected.answer, revealed.answer, matching.answer], [COUNT, 1, 1], "the arrays selected")
    bench.report(f"List 100,000 {kind} arrays in the window, and scan them", f"{listed.seconds:.2f} s")
    bench.pause("while they are listed, expanded, scrolled, selected and filtered", runs)


def run(bench: Bench) -> None:
    browse(bench, "ungrouped", [f"layer_{i}" for i in range(COUNT)])
    parts = ("up.weight", "up.bias", "down.weight", "down.bias")
    browse(
        bench, "dotted", [f"layers.{i // 1000}.experts.{i // 4 % 250}.{parts[i % 4]}" for i in range(COUNT)]
    )
