"""Batches, audit and export of encoded pictures, against Pillow."""

import json

import numpy as np
import pytest
from PIL import Image, ImageOps
from support import cli, cli_json


@pytest.fixture
def photos(tmp_path):
    random = np.random.default_rng(0)
    root = tmp_path / "photos"
    kinds = [("RGB", "jpg"), ("L", "png"), ("P", "png"), ("CMYK", "jpg"), ("RGB", "webp"), ("RGB", "bmp")]
    for split in ("train", "test"):
        for number, (mode, extension) in enumerate(kinds):
            path = root / split / ("cat", "dog")[number // 3] / f"{number}.{extension}"
            path.parent.mkdir(parents=True, exist_ok=True)
            coarse = Image.fromarray(random.integers(0, 256, (4, 5, 3), "u1"))
            exif = Image.Exif()
            exif[0x0112] = 6 if number == 0 else 1
            coarse.resize(tuple(random.integers(20, 90, 2))).convert(mode).save(path, exif=exif)
    return root


def upright(path):
    return ImageOps.exif_transpose(Image.open(path)).convert("RGB")


def test_resized_batches(photos, tmp_path):
    def pixels(split):
        paths = sorted((photos / split).glob("*/*"))
        return np.stack([upright(path).resize((32, 24), Image.BILINEAR) for path in paths]) / 255

    cli("batches", photos, "--split", "test", "--resize", "24x32", "--batch-size", 6, "-o", tmp_path / "out")
    batch = np.load(tmp_path / "out/00000.npz")
    train = pixels("train")
    # Pillow rounds after each of its two passes.
    np.testing.assert_allclose(batch["images"] * train.std() + train.mean(), pixels("test"), atol=1.5 / 255)
    assert batch["targets"].ravel().tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("layout", ["NHW", "NHWC", "NCHW"])
def test_resized_arrays_keep_their_layout(tmp_path, layout):
    images = np.random.default_rng(0).random((2, 9, 12, 3), "f4")
    resized = np.array(
        [
            [Image.fromarray(plane).resize((7, 5), Image.BILINEAR) for plane in one]
            for one in images.transpose(0, 3, 1, 2)
        ]
    ).transpose(0, 2, 3, 1)
    arrange = {"NHW": lambda x: x[..., 0], "NHWC": lambda x: x, "NCHW": lambda x: x.transpose(0, 3, 1, 2)}[
        layout
    ]
    np.savez(tmp_path / "x.npz", images=arrange(images), labels=[0, 1])
    flags = ["--resize", "5x7", "--mean", 0, "--std", 1, "--batch-size", 2]
    cli("batches", tmp_path / "x.npz", *flags, "-o", tmp_path / "out")
    np.testing.assert_allclose(np.load(tmp_path / "out/00000.npz")["images"], arrange(resized), atol=1e-5)


def test_audit_finds_a_copy_in_another_format_and_a_cut_file(photos):
    upright(photos / "train/cat/0.jpg").save(photos / "test/dog/copy.png")
    (photos / "train/dog/cut.jpg").write_bytes((photos / "train/cat/0.jpg").read_bytes()[:-60])
    report = json.loads(cli("audit", photos, "--json", status=1).stdout)
    assert [sorted(group) for group in report["leakage"]] == [[["test", 6], ["train", 0]]]
    assert report["conflicts"] == report["leakage"]
    assert [(each["split"], each["index"]) for each in report["broken"]] == [("train", 6)]


def test_exports(photos, tmp_path):
    cli("export", photos, "train/images", "--original", "-o", tmp_path / "all")
    copies = {path.name: path.read_bytes() for path in (tmp_path / "all").rglob("*.*")}
    assert copies == {path.name: path.read_bytes() for path in (photos / "train").rglob("*.*")}
    for index, path in enumerate(sorted((photos / "train").glob("*/*"))):
        cli("export", photos, "train/images", f"--slice={index}", "-o", tmp_path / "one.npy")
        np.testing.assert_array_equal(np.load(tmp_path / "one.npy"), np.asarray(Image.open(path)))
        for source in ([photos, "train/images", f"--slice={index}"], [path]):
            cli("export", *source, "-o", tmp_path / "one.png")
            np.testing.assert_allclose(np.asarray(upright(tmp_path / "one.png"), int), upright(path), atol=1)


def test_statistics_cover_every_stored_value(photos):
    values = np.concatenate([np.asarray(Image.open(path)).ravel() for path in (photos / "test").glob("*/*")])
    (figures,) = cli_json("stats", photos, "test/images")["arrays"]
    assert (figures["count"], figures["mean"]) == (values.size, pytest.approx(values.mean()))


def test_diff_tells_palettes_apart_and_pairs_a_csv_with_its_array(tmp_path):
    for name, palette in (("a", [0, 0, 0, 255, 0, 0]), ("b", [0, 0, 0, 0, 0, 255])):
        picture = Image.fromarray(np.eye(3, dtype="u1"), "P")
        picture.putpalette(palette)
        (tmp_path / name).mkdir()
        for number in range(2):
            picture.save(tmp_path / name / f"{number}.png")
    cli("diff", tmp_path / "a", tmp_path / "b", status=1)
    cli("diff", tmp_path / "a/0.png", tmp_path / "b/0.png", status=1)
    cli("diff", tmp_path / "a/0.png", tmp_path / "a/1.png")
    np.save(tmp_path / "x.npy", np.arange(6.0).reshape(2, 3) / 7)
    cli("export", tmp_path / "x.npy", "-o", tmp_path / "x.csv")
    cli("diff", tmp_path / "x.npy", tmp_path / "x.csv")
