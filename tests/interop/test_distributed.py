"""A checkpoint that two ranks saved with torch.distributed.checkpoint is one model."""

import pickle
import shutil

import distributed
import numpy as np
import pytest
from checkpoints import array_of
from support import assert_identical, cli, cli_json, export
from test_checkpoints import check, nans_in, problems_of
from test_snippets import run_script, serve  # noqa: F401 - a fixture.

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

VARIANTS = list(distributed.WRITERS)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("distributed")
    distributed.save(folder, [*VARIANTS, "large", "uncoordinated"])
    return folder


@pytest.fixture
def step(saved, tmp_path):
    return shutil.copytree(saved / "plain", tmp_path / "run" / "step_100")


def errors_in(path):
    return {array["name"]: array["error"] for array in cli_json("ls", path)["arrays"] if "error" in array}


def edit_metadata(folder, change):
    metadata = pickle.loads((folder / ".metadata").read_bytes())
    change(metadata)
    (folder / ".metadata").write_bytes(pickle.dumps(metadata))


@pytest.mark.parametrize("variant", [*VARIANTS, "large"])
def test_values(variant, saved, rng, tmp_path):
    check(saved / variant, distributed.arrays(variant), tmp_path, rng)
    assert not problems_of(saved / variant)


def test_ranks_with_metadata_of_their_own(saved, tmp_path):
    arrays = distributed.arrays("uncoordinated")
    sharded = {"model.rows", "model.columns", "model.depth", "model.short", "model.quarters", "model.bricks"}
    copies = {f"__1_0.distcp/{name}": arrays[name] for name in arrays.keys() - sharded - {"model.empty"}}
    for path in (saved / "uncoordinated", saved / "uncoordinated" / "__1.metadata"):
        check(path, arrays | copies, tmp_path)
        assert not problems_of(path)


def test_every_way_to_open_it(step, tmp_path, serve):  # noqa: F811
    inside = shutil.make_archive(tmp_path / "inside", "zip", step)
    around = shutil.make_archive(tmp_path / "around", "zip", step.parent, step.name)
    files = [step / ".metadata", step / "__1_0.distcp"]
    for path in (step, inside, around, *files, *map(serve, files)):
        check(path, distributed.arrays("plain"), tmp_path)
        assert not problems_of(path)
        assert_identical(
            run_script(path, "model.bricks")[0], array_of(distributed.tensors("plain")["bricks"])
        )


def test_steps_of_a_run(step, saved, tmp_path):
    shutil.copytree(saved / "zstd", step.parent / "later" / "step_200")
    np.save(step / "losses.npy", np.ones(3))
    arrays = {"step_100/losses": np.ones(3)}
    for folder in ("step_100", "later/step_200"):
        arrays |= {f"{folder}/{name}": value for name, value in distributed.arrays("plain").items()}
    for path in (step.parent, shutil.make_archive(tmp_path / "run", "zip", step.parent)):
        check(path, arrays, tmp_path)
        assert not problems_of(path)
    assert_identical(run_script(step.parent, "step_100/pair/1")[0], np.arange(3))


def test_a_nan_has_its_place_in_the_whole_tensor(step):
    assert nans_in(step) == [("model.rows", [4, 1])]


def test_a_missing_or_cut_shard(step):
    shard = step / "__1_0.distcp"
    shard.write_bytes(shard.read_bytes()[:100])
    for words in ("truncated", "missing"):
        for path, prefix in ((step, ""), (step.parent, "step_100/")):
            assert words in errors_in(path)[f"{prefix}model.rows"]
            assert f"{prefix}model.short" not in errors_in(path)
            assert "__1_0.distcp" in problems_of(path)
        shard.unlink(missing_ok=True)
    (step / "__0_0.distcp").unlink()
    assert "missing" in errors_in(step.parent)["step_100/model.short"]


def test_an_unfinished_save_lists_every_piece(step):
    pieces = len(pickle.loads((step / ".metadata").read_bytes()).storage_data)
    (step / ".metadata").unlink()
    for path in (step, step.parent, step / "__1_0.distcp"):
        assert "'.metadata'" in problems_of(path)
    # One of them is a number.
    assert len(cli_json("ls", step)["arrays"]) == pieces - 1
    assert len(nans_in(step)) == 1


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda tensor: tensor.chunks.pop(), "none of its shards holds the values from [3, 0] on"),
        (lambda tensor: tensor.chunks.append(tensor.chunks[0]), "overlap"),
        (lambda tensor: setattr(tensor, "size", (4, 3)), "outside the shape"),
    ],
)
def test_shards_that_do_not_fill_their_tensor(change, words, step):
    edit_metadata(step, lambda metadata: change(metadata.state_dict_metadata["model.rows"]))
    assert list(errors_in(step)) == ["model.rows"]
    assert words in errors_in(step)["model.rows"]


def test_bytes_that_the_metadata_does_not_describe(step):
    edit_metadata(step, lambda metadata: metadata.state_dict_metadata.pop("model.scalar"))
    assert "does not describe" in problems_of(step)


def test_an_unknown_extension(step):
    def encrypt(metadata):
        for place in metadata.storage_data.values():
            place.transform_descriptors = ["stream.secret/1"]

    edit_metadata(step, encrypt)
    assert "'stream.secret/1' is not supported" in errors_in(step)["model.rows"]


def test_a_shard_stays_inside_the_folder(step):
    def move(metadata):
        for place in metadata.storage_data.values():
            place.relative_path = "../step_100/" + place.relative_path

    edit_metadata(step, move)
    assert "outside the folder" in errors_in(step)["model.rows"]


def test_the_checksum_of_a_large_shard(saved, tmp_path):
    folder = shutil.copytree(saved / "large", tmp_path / "large")
    content = bytearray((folder / "__1_0.distcp").read_bytes())
    content[len(content) // 2] ^= 1
    (folder / "__1_0.distcp").write_bytes(content)
    export(folder, tmp_path / "out.npy", "model.large", "--slice=:, :1051")
    assert "CRC-32" in cli("export", folder, "model.large", "-o", tmp_path / "all.npy", status=2).stderr
