"""Pictures, alone and inside other files, read as Pillow reads them."""

import gzip
import io

import h5py
import numpy as np
import pytest
import twml_wire as wire
from picture_samples import (
    animations,
    as_frames,
    as_seen,
    as_stored,
    drawn,
    is_seen_as_stored,
    png,
    png_chunk,
    saved,
    scene,
    stills,
)
from PIL import Image
from support import assert_identical, cli, cli_json, export
from tensorboard.compat.proto.summary_pb2 import Summary
from tfrecord.writer import TFRecordWriter
from torch.utils.tensorboard import SummaryWriter

STILLS = stills()
ANIMATIONS = animations()


def written(folder, content, name="file"):
    (folder / name).write_bytes(content)
    return folder / name


def read(path, *arguments):
    out = path.with_name("out.npy")
    out.unlink(missing_ok=True)
    return np.load(export(path, out, *arguments))


def listed(path, *options):
    return {
        array["name"]: (array["dtype"], array["shape"]) for array in cli_json("ls", path, *options)["arrays"]
    }


def write_records(path, records):
    writer = TFRecordWriter(str(path))
    for record in records:
        writer.write(record)
    writer.close()
    return path


@pytest.mark.parametrize("name", [name for name in STILLS if not name.endswith("tiff")])
def test_one_picture(tmp_path, name):
    content = STILLS[name]
    path = written(tmp_path, content)
    assert cli_json("ls", path)["format"] == name.rpartition(".")[2]
    assert_identical(read(path), as_stored(content))
    if not is_seen_as_stored(content):
        assert_identical(read(path, "picture"), as_seen(content))


@pytest.mark.parametrize(
    "name", ["mode_p", "mode_cmyk", "negative", *(f"turn{turn}" for turn in range(2, 9))]
)
def test_a_tiff_is_also_given_as_it_is_seen(tmp_path, name):
    content = STILLS[f"{name}.tiff"]
    assert_identical(read(written(tmp_path, content), "picture"), as_seen(content))


@pytest.mark.parametrize("name", ANIMATIONS)
def test_frames(tmp_path, name):
    path = written(tmp_path, ANIMATIONS[name])
    assert_identical(read(path, "data"), as_stored(ANIMATIONS[name]))
    assert_identical(read(path, "frames"), as_frames(ANIMATIONS[name]))


@pytest.mark.parametrize(("channels", "colours"), [(2, 4), (3, 2), (4, 6)])
def test_sixteen_bits_stay_whole(tmp_path, rng, channels, colours):
    values = rng.integers(0, 1 << 16, (9, 11, channels), "uint16")
    assert_identical(read(written(tmp_path, png(values, 16, colours, interlaced=True))), values)


def test_exif_is_found_after_many_pixels(tmp_path, rng):
    values = rng.integers(0, 256, (300, 500, 3), "uint8")
    exif = Image.Exif()
    exif[0x112] = 8
    plain = saved(Image.fromarray(values), "png")
    path = written(tmp_path, plain[:-12] + png_chunk(b"eXIf", exif.tobytes()[6:]) + plain[-12:])
    assert_identical(read(path, "picture"), np.rot90(values))


@pytest.mark.parametrize(
    "values", [scene(), scene(channels=4), scene()[..., 0], as_stored(STILLS["mode_i16.png"])]
)
def test_our_own_exports_read_back(tmp_path, values):
    np.save(tmp_path / "values.npy", values)
    path = export(tmp_path / "values.npy", tmp_path / "values.png")
    assert_identical(read(path), as_stored(path.read_bytes()))


@pytest.mark.parametrize(
    "name", ["turn6.jpeg", "mode_1.png", "mode_i16.png", "palette2_alpha.png", "mode_p.gif"]
)
def test_scripts_use_pillow(tmp_path, name):
    content = STILLS[name]
    path = written(tmp_path, gzip.compress(content))
    wanted = {"data": as_stored(content)} | (
        {} if is_seen_as_stored(content) else {"picture": as_seen(content)}
    )
    for array, values in wanted.items():
        script, names = cli("show", "--python", path, array, "--slice=::-2, 3:").stdout, {}
        assert "PIL.Image.open" in script
        exec(script, names)  # noqa: S102 - running it is the test.
        assert_identical(np.asarray(names["array"]), values[::-2, 3:], script)


def test_every_picture_as_an_item(tmp_path):
    path = write_records(tmp_path / "all", [{"image": (content, "byte")} for content in STILLS.values()])
    assert listed(path)["features/image"] == ("image", [len(STILLS)])
    for index, (name, content) in enumerate(STILLS.items()):
        assert_identical(read(path, "features/image", f"--slice={index}"), as_stored(content), name)
        assert_identical(read(path, f"records/{index}/image"), as_seen(content), name)


def test_records_that_lack_a_picture_or_hold_a_broken_one(tmp_path):
    good = STILLS["mode_rgb.jpeg"]
    images = [good, None, good[:300], b"not a picture", good]
    records = [{"label": (1, "int"), "text": (b"GIF89a is a format", "byte")} for _ in images]
    for record, image in zip(records, images, strict=True):
        record.update({"image": (image, "byte")} if image else {})
    path = write_records(tmp_path / "some", records)
    arrays = listed(path)
    assert (arrays["features/image"], arrays["records/0/text"]) == (("image", [4]), ("string", [1]))
    assert read(path, "rows/image").tolist() == [0, 2, 3, 4]
    assert_identical(read(path, "features/image", "--slice=3"), as_stored(good))
    for index, reason in ((1, "truncated"), (2, "not a JPEG")):
        out = tmp_path / "broken.npy"
        assert reason in cli("export", path, "features/image", f"--slice={index}", "-o", out, status=2).stderr
    assert listed(path, "--raw")["features/image"] == ("string", [4, 1])
    assert read(path, "records/0/image", "--raw").tolist() == [good]


def test_blobs_of_twml(tmp_path):
    files = [saved(drawn("RGB", seed=seed), "png") for seed in range(3)]
    path = written(tmp_path, b"".join(wire.encode(wire.DataRecord(blobs={7: file})) for file in files))
    assert_identical(read(path, "features/7", "--slice=2"), as_stored(files[2]))
    assert_identical(read(path, "records/1/7"), as_stored(files[1]))


def test_images_of_tensorboard(tmp_path):

    files = [saved(drawn("RGB", seed=seed), "png") for seed in range(2)]
    with SummaryWriter(tmp_path / "run") as writer:
        writer.add_image("old", scene(), 0, dataformats="HWC")
        tensor = {"dtype": 7, "tensor_shape": {"dim": [{"size": 4}]}, "string_val": [b"21", b"13", *files]}
        writer.file_writer.add_summary(Summary(value=[{"tag": "new", "tensor": tensor}]), 0)
    path = next((tmp_path / "run").iterdir())
    assert_identical(read(path, "features/old", "--slice=0"), scene())
    assert_identical(read(path, "features/new (image 2)", "--slice=0"), as_stored(files[1]))


def test_datasets_of_hdf5(tmp_path):
    files = [
        b"broken",
        *(STILLS[name] for name in ("mode_rgb.jpeg", "mode_1.bmp", "lossless.webp", "fax.tiff")),
    ]
    path = tmp_path / "pictures.h5"
    with h5py.File(path, "w") as file:
        lists = file.create_dataset("lists", (len(files),), h5py.vlen_dtype("uint8"))
        for index, content in enumerate(files):
            lists[index] = np.frombuffer(content, "uint8")
        file.create_dataset("strings", data=np.array(files), chunks=(2,), compression="gzip")
        file["opaque"] = np.array(files).view(f"V{max(map(len, files))}")
        file["one"] = np.void(files[1])
        file["words"] = np.array([b"BM is how a bitmap begins, and this sentence too"])
        file["numbers"] = np.frombuffer(files[1], "uint8")
    arrays = listed(path)
    assert [arrays[name][0] for name in ("one", "words", "numbers")] == ["image", "string", "uint8"]
    for name in ("lists", "strings", "opaque"):
        assert arrays[name] == ("image", [len(files)])
        for index in range(1, len(files)):
            assert_identical(read(path, name, f"--slice={index}"), as_stored(files[index]), name)
    assert_identical(read(path, "one", "--slice=0"), np.asarray(Image.open(io.BytesIO(files[1]))))
    assert read(path, "one", "--raw").tobytes() == files[1]
    assert read(path, "lists", "--raw", "--slice=2").tobytes() == files[2]
