"""Remakes waves.hpt. The real hpt crate writes it, through hpt_reference."""

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

HERE = Path(__file__).resolve().parent
MAX_WAVES_BYTES = 1_200_000


def rounded(values: Array, steps: int) -> Array:
    """Multiples of 1/steps, a power of two, leave the low bytes zero and so compress well."""
    # Adding zero turns -0.0 into 0.0.
    result: Array = np.round(values * steps) / steps + 0.0
    return result.astype("<f4")


def plane(rows: int, columns: int, half_height: float) -> Array:
    """Points of the complex plane around zero, with square pixels."""
    y, x = np.indices((rows, columns))
    points: Array = (x - (columns - 1) / 2 - 1j * (y - (rows - 1) / 2)) * 2 * half_height / rows
    return points


def interference() -> Array:
    """Three sources circle the centre. They advance a third of a turn, so playback loops."""
    points = plane(192, 256, 1.0)
    frames = np.zeros((24, *points.shape))
    for number, frame in enumerate(frames):
        time = number / len(frames)
        for source in range(3):
            position = 0.46j * np.exp(2j * np.pi * (source + time) / 3)
            distance = np.abs(points - position)
            frame += (
                np.cos(27 * distance - 4 * np.pi * time) * np.exp(-0.4 * distance**2) / (1 + distance / 2)
            )
    return rounded(frames, 32)


def julia() -> Array:
    oversampling = 3
    z = plane(256 * oversampling, 384 * oversampling, 1.05)
    depth = np.full(z.shape, 400.0)
    inside = np.ones(z.shape, bool)
    for step in range(400):
        z[inside] = z[inside] ** 2 + (-0.7885 + 0.1465j)
        escaped = inside & (np.abs(z) > 16)
        depth[escaped] = step + 3 - np.log2(np.log2(np.abs(z[escaped])))
        inside &= ~escaped
    stops = np.log([2, 10, 25, 60, 130, 400])
    palette = np.array(
        [(6, 8, 32), (18, 34, 96), (24, 132, 176), (236, 244, 226), (250, 164, 48), (120, 16, 60)]
    )
    colours = np.stack([np.interp(np.log(depth), stops, channel) for channel in palette.T], axis=-1)
    pixels: Array = colours.reshape(256, oversampling, 384, oversampling, 3).mean(axis=(1, 3))
    return np.round(pixels).astype(np.uint8)


def vortices() -> Array:
    """The phase winds around each zero, under a Gaussian envelope."""
    z = plane(96, 128, 1.5)
    field = (z**3 - 0.6) * np.conj(z - 0.1j) * np.exp((2j - 1.1) * np.abs(z) ** 2)
    field /= np.abs(field).max()
    return rounded(np.stack([field.real, field.imag], axis=-1), 2048).view("<c8")[..., 0]


def chirp() -> Array:
    time = np.linspace(0, 1, 4096)
    return rounded(np.sin(2 * np.pi * (3 * time + 45 * time**3)) * np.sin(np.pi * time) ** 2, 4096)


def attention() -> Array:
    """Four heads: local, periodic, first-token and blockwise. Returns bfloat16 bits."""
    query, key = np.indices((48, 48))
    gap = np.abs(query - key)
    scores = np.stack(
        [
            -gap / 5,
            1.5 * np.cos(np.pi * gap / 4),
            2.0 * (key == 0) - gap / 16,
            2.5 * (query // 12 == key // 12),
        ]
    )
    weights = np.exp(scores + np.random.default_rng(0).normal(0, 0.25, scores.shape))
    weights /= weights.sum(axis=-1, keepdims=True)
    bits: Array = (weights.astype("<f4").view("<u4") + 0x8000) >> 16
    return bits.astype("<u2")


def glitches() -> Array:
    points = plane(24, 32, 1.5)
    values = rounded(np.sin(2 * points.real) * np.cos(2 * points.imag), 256)
    values[7, 21] = np.nan
    values[16, 9] = np.inf
    return values


def write_waves(hpt_reference: Path) -> None:
    tensors = [
        ("interference", "f32", interference()),
        ("julia", "u8", julia()),
        ("vortices", "c32", vortices()),
        ("chirp", "f32", chirp()),
        ("attention", "bf16", attention()),
        ("glitches", "f32", glitches()),
    ]
    out = HERE / "waves.hpt"
    command: list[str | Path] = [hpt_reference, "pack", out]
    with tempfile.TemporaryDirectory() as folder:
        for name, dtype, values in tensors:
            raw = Path(folder, name)
            raw.write_bytes(values.tobytes())
            command += [name, dtype, ",".join(map(str, values.shape)), "Gzip", raw]
        subprocess.run(command, check=True)
    if (size := out.stat().st_size) > MAX_WAVES_BYTES:
        raise SystemExit(f"{out.name} has {size} bytes, more than the {MAX_WAVES_BYTES} worth embedding")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hpt_reference", type=Path, help="the built tests/interop/hpt_reference program")
    write_waves(parser.parse_args().hpt_reference)


if __name__ == "__main__":
    main()
