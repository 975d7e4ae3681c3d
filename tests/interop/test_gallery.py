"""What the window draws of encoded pictures, beside what Pillow makes of them."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

TILE = 128


def screenshot(folder: Path, *arguments: object) -> np.ndarray:
    window = Path(os.environ["TENSORGLASS_CLI"]).with_name("tensorglass")
    out = folder.parent / "window.png"
    command = [window, folder, *map(str, arguments), "--theme=light", "--screenshot", out]
    subprocess.run(command, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}, timeout=120, check=True)
    return np.asarray(Image.open(out).convert("RGB")).astype(np.int16)


def least_error(screen: np.ndarray, tile: Image.Image) -> float:
    """The mean difference from the part of the screen that is most like the tile."""
    wanted = np.asarray(tile.convert("RGB")).astype(np.int16)
    height, width = wanted.shape[:2]
    rows, columns = screen.shape[0] - height + 1, screen.shape[1] - width + 1
    # A few pixels rule out nearly every place, so that the whole is compared in few.
    ys, xs = np.nonzero(np.abs(screen[:rows, :columns, 0] - wanted[0, 0, 0]) <= 12)
    for y in np.linspace(0, height - 1, 5, dtype=int):
        for x in np.linspace(0, width - 1, 5, dtype=int):
            alike = np.abs(screen[ys + y, xs + x] - wanted[y, x]).max(axis=1) <= 12
            ys, xs = ys[alike], xs[alike]
    places = zip(ys, xs, strict=True)
    return min(
        (np.abs(screen[y : y + height, x : x + width] - wanted).mean() for y, x in places), default=255
    )


def blotches(rng: np.random.Generator, width: int, height: int) -> Image.Image:
    """Smooth enough for any filter to shrink it alike, and unlike itself when turned."""
    coarse = Image.fromarray(rng.integers(0, 256, (6, 6, 3), np.uint8))
    return coarse.resize((width, height), Image.Resampling.BICUBIC)


def as_seen(path: Path) -> Image.Image:
    picture = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
    scale = TILE / max(picture.size)
    size = (round(picture.width * scale), round(picture.height * scale))
    return picture.resize(size, Image.Resampling.BOX if scale < 1 else Image.Resampling.NEAREST)


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    (tmp_path / "pictures").mkdir()
    return tmp_path / "pictures"


def expect_pillows_thumbnails(folder: Path) -> None:
    (folder / "broken.jpg").write_bytes(b"\xff\xd8\xff\xe0")
    screen = screenshot(folder)
    errors = {
        path.name: least_error(screen, as_seen(path)) for path in folder.iterdir() if path.stem != "broken"
    }
    assert max(errors.values()) < 2, errors


def test_thumbnails_are_upright(folder: Path, rng: np.random.Generator) -> None:
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        blotches(rng, 1024, 512).save(folder / f"{orientation}.jpg", exif=exif, quality=95)
    expect_pillows_thumbnails(folder)


def test_every_format_has_its_colours(folder: Path, rng: np.random.Generator) -> None:
    modes = {"jpg": "CMYK", "png": "L", "gif": "P", "webp": "RGB", "bmp": "RGB", "tif": "RGB"}
    for extension, mode in modes.items():
        blotches(rng, 384, 512).convert(mode).save(folder / f"picture.{extension}")
    expect_pillows_thumbnails(folder)


def test_small_pictures_are_enlarged_exactly(folder: Path, rng: np.random.Generator) -> None:
    for name, shape in (("a", (128, 128, 3)), ("b", (128, 96)), ("c", (4, 8, 3)), ("d", (64, 128, 3))):
        Image.fromarray(rng.integers(0, 256, shape, np.uint8)).save(folder / f"{name}.png")
    wide = rng.integers(0, 256, (128, 128), np.uint8)
    wide[0, :2] = 0, 255
    Image.fromarray(wide.astype(np.uint16) * 16 + 100).save(folder / "wide.png")
    screen = screenshot(folder)
    assert [least_error(screen, as_seen(folder / f"{name}.png")) for name in "abcd"] == [0] * 4
    assert least_error(screen, Image.fromarray(wide)) == 0


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_mask_is_upright(folder: Path, rng: np.random.Generator, orientation: int) -> None:
    labels = np.kron(rng.integers(0, 2, (8, 16), np.uint8), np.ones((8, 8), np.uint8))
    exif = Image.Exif()
    exif[0x0112] = orientation
    for kind, picture in (("images", blotches(rng, 128, 64)), ("masks", Image.fromarray(labels * 255))):
        (folder / kind).mkdir()
        picture.save(folder / kind / "a.png", exif=exif)
    # The label 255 is white, and 0 black.
    assert least_error(screenshot(folder, "--array=masks"), as_seen(folder / "masks/a.png")) == 0
