"""The GUI thread's longest step while the tree holds 100,000 arrays."""

import json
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
    runs = [str(bench.command(bench.program("bench-scroll"), "--tree", path).answer) for _ in range(3)]
    counts = {"select": COUNT, "reveal": 1, "filter": 2}
    for lines in zip(*(run.splitlines() for run in runs), strict=True):
        what = lines[0].split(":")[0]
        longest, _, total, count = min([float(word) for word in line.split()[1:]] for line in lines)
        if what in counts:
            require_same(int(count), counts[what], f"rows after {what}")
        bench.report(
            f"Longest step of the GUI thread, 100,000 {kind} arrays: {what}",
            f"{longest:.1f} ms (done in {total:.0f} ms)",
            "under 50 ms",
            longest < 50,
        )


def run(bench: Bench) -> None:
    browse(bench, "ungrouped", [f"layer_{i}" for i in range(COUNT)])
    parts = ("up.weight", "up.bias", "down.weight", "down.bias")
    browse(
        bench, "dotted", [f"layers.{i // 1000}.experts.{i // 4 % 250}.{parts[i % 4]}" for i in range(COUNT)]
    )
