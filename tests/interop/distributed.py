"""Distributed checkpoints, saved by two real ranks that meet on loopback. Run as a script, it is a rank."""

import io
import os
import subprocess
import sys
from pathlib import Path

import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
from torch.distributed._shard.sharded_tensor import Shard, ShardedTensor, ShardMetadata
from torch.distributed.checkpoint._extension import ZStandard
from torch.distributed.checkpoint.filesystem import SerializationFormat
from torch.distributed.tensor import Replicate, distribute_tensor, init_device_mesh
from torch.distributed.tensor import Shard as Along

# The boxes of a 5 by 6 tensor, as (offsets, sizes, rank).
BOXES = {
    "quarters": [((0, 0), (2, 4), 0), ((0, 4), (2, 2), 1), ((2, 0), (3, 4), 1), ((2, 4), (3, 2), 0)],
    "bricks": [((0, 0), (2, 1), 1), ((0, 1), (2, 5), 0), ((2, 0), (3, 4), 0), ((2, 4), (3, 2), 1)],
}
PLACEMENTS = {
    "rows": Along(0),
    "columns": Along(1),
    "depth": Along(2),
    "short": Along(0),
    "large": Along(1),
    "replicated": Replicate(),
}
WRITERS = {
    "plain": {},
    "threads": {"thread_count": 3},
    "file_per_item": {"single_file_per_rank": False},
    "zstd": {"_extensions": [ZStandard()]},
    "safetensors": {"serialization_format": SerializationFormat.SAFETENSORS},
}
# Each variant has the tensors of `tensors` less these. Safetensors keeps one shard of a tensor for each file.
LEFT_OUT = {"safetensors": {*BOXES, "halves"}, "small": {"depth", "quarters", "halves", "empty"}}


def tensors(variant: str) -> dict[str, torch.Tensor]:
    torch.manual_seed(4)
    made = {
        "rows": torch.randn(5, 3),
        "columns": torch.randn(2, 7).bfloat16(),
        "depth": torch.arange(30).reshape(2, 3, 5),
        "short": torch.randn(1, 4),
        "replicated": torch.randn(3, 2).T,
        "quarters": torch.randn(5, 6),
        "bricks": torch.randn(5, 6).double(),
        "scalar": torch.tensor(2.5),
        "empty": torch.zeros(0, 3),
        "halves": torch.randn(3, dtype=torch.complex64).to(torch.complex32),
    }
    made["rows"][4, 1] = torch.nan
    if variant == "large":
        return {"large": torch.randn(2100, 2101)}
    return {name: tensor for name, tensor in made.items() if name not in LEFT_OUT.get(variant, ())}


def arrays(variant: str) -> dict[str, torch.Tensor]:
    """By the names that Tensorglass gives them."""
    return {f"model.{name}": tensor for name, tensor in tensors(variant).items()} | {
        "pair/1": torch.arange(3),
        "blob/0/scale": torch.ones(2),
    }


def spread(name: str, tensor: torch.Tensor, mesh: dist.DeviceMesh) -> object:
    if name in PLACEMENTS:
        return distribute_tensor(tensor, mesh, [PLACEMENTS[name]])
    if name not in BOXES:
        return tensor
    own = [
        Shard(tensor[y : y + h, x : x + w].clone(), ShardMetadata([y, x], [h, w], f"rank:{rank}/cpu"))
        for (y, x), (h, w), rank in BOXES[name]
        if rank == dist.get_rank()
    ]
    return ShardedTensor._init_from_local_shards(own, tensor.shape)


def run_rank(rank: int, variants: list[str]) -> None:
    dist.init_process_group("gloo", store=dist.FileStore("meeting", 2), rank=rank, world_size=2)
    mesh = init_device_mesh("cpu", (2,))
    blob = io.BytesIO()
    torch.save({"scale": torch.ones(2)}, blob)
    for variant in variants:
        model = {name: spread(name, tensor, mesh) for name, tensor in tensors(variant).items()}
        state = {"model": model, "step": 100, "pair": ("a", torch.arange(3)), "blob": blob}
        writer = dcp.FileSystemWriter(variant, sync_files=False, **WRITERS.get(variant, {}))
        dcp.save(state, storage_writer=writer, use_collectives=variant != "uncoordinated")
    dist.destroy_process_group()


def save(folder: Path, variants: list[str]) -> None:
    """Makes a checkpoint in `folder` for each variant, under its name."""
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    ranks = [
        subprocess.Popen([sys.executable, __file__, str(rank), *variants], cwd=folder, env=environment)
        for rank in range(2)
    ]
    try:
        assert [rank.wait(300) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    (folder / "meeting").unlink(missing_ok=True)


if __name__ == "__main__":
    run_rank(int(sys.argv[1]), sys.argv[2:])
