"""Whatever a checkpoint holds is listed or reported, and an ordinary one has nothing to report."""

import array
import collections
import gzip
import json
import pickle
import random
import shutil
import zipfile

import checkpoints
import gguf
import numpy as np
import programs
import pytest
import torch
from checkpoints import array_of
from programs import saved
from safetensors.torch import save, save_file
from support import assert_identical, cli_json
from test_checkpoints import check, nans_in, problems_of
from test_snippets import run_script
from torch.distributed.tensor import DTensor, Shard, init_device_mesh
from torch.testing._internal.distributed.fake_pg import FakeStore

pytestmark = pytest.mark.filterwarnings(
    "ignore::UserWarning", "ignore::DeprecationWarning", "ignore::FutureWarning"
)

NAN = torch.tensor([1.0, torch.nan])


def check_whole(path, values, out):
    """Also that nothing is reported, and that each array's script gives its values."""
    check(path, values, out)
    assert not problems_of(path)
    for name, value in values.items():
        assert_identical(run_script(path, name)[0], array_of(value), name)


def unpack(archive, folder):
    with zipfile.ZipFile(archive) as members:
        members.extractall(folder)


@pytest.mark.parametrize("name", programs.SAVERS)
def test_programs(name, tmp_path):
    check_whole(tmp_path / name, programs.SAVERS[name](tmp_path / name), tmp_path)


def test_weights_that_are_compiled_in(tmp_path):
    programs.save_compiled(tmp_path / "m.pt2", weights_on_disk=False)
    assert "AOTInductor" in problems_of(tmp_path / "m.pt2")


def test_lists_of_torchscript(tmp_path):
    class Lists(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.losses, self.tensors, self.table = [1.0, np.nan], [NAN], {"a": NAN}

        def forward(self, x):
            return x

    programs.script(Lists()).save(str(tmp_path / "in"))
    check_whole(
        tmp_path / "in", {"losses": np.array([1, np.nan]), "tensors/0": NAN, "table/a": NAN}, tmp_path
    )


@pytest.mark.parametrize("zipped", [True, False], ids=["zip", "legacy"])
@pytest.mark.parametrize("protocol", [2, 5])
def test_values_in_odd_places(protocol, zipped, tmp_path):
    value, arrays = checkpoints.odd_places()
    torch.save(value, tmp_path / "in", pickle_protocol=protocol, _use_new_zipfile_serialization=zipped)
    (check_whole if zipped else check)(tmp_path / "in", arrays, tmp_path)
    assert not problems_of(tmp_path / "in")


@pytest.mark.parametrize(
    "holder",
    [
        {NAN},
        frozenset([NAN]),
        {(1, NAN): 2},
        collections.Counter({"a": np.nan}),
        collections.defaultdict(list, a=[NAN]),
        [None, 1.0, np.nan],
        [[1.0], [2.0, np.nan]],
        complex(1, np.nan),
        np.complex64(np.nan),
        np.array([[NAN.numpy(), None]], object),
        bytearray(saved(NAN)),
        save({"a": NAN}),
        gzip.compress(pickle.dumps(NAN.numpy())),
        torch.nested.nested_tensor([NAN, NAN[:1]], layout=torch.jagged),
    ],
    ids=lambda holder: type(holder).__name__,
)
def test_a_nan_is_found_wherever_it_is(holder, tmp_path):
    torch.save({"a": torch.ones(2), "holder": holder}, tmp_path / "in")
    assert len(nans_in(tmp_path / "in")) == 1


@pytest.mark.parametrize("code", "bBhHiIlLqQfd")
def test_arrays_of_the_standard_library(code, tmp_path):
    values = array.array(code, [1, np.nan] if code in "fd" else [1, 100, 127])
    torch.save({"a": values}, tmp_path / "in", pickle_protocol=4)
    check_whole(tmp_path / "in", {"a": np.array(values)}, tmp_path)


class Keywords:
    def __getnewargs_ex__(self):
        return (), {"loss": np.nan}


def test_numbers_that_no_name_leads_to(tmp_path):
    table = torch.nn.Linear(1, 1).state_dict()
    table.losses, table.step = [1.0, np.nan], 3
    torch.save([table, Keywords()], tmp_path / "in", pickle_protocol=4)
    assert nans_in(tmp_path / "in") == [("(unnamed)/0", [1]), ("(unnamed)/1", [])]


def test_tensors_that_wrap_others(tmp_path):
    torch.distributed.init_process_group("fake", store=FakeStore(), rank=0, world_size=1)
    try:
        sharded = DTensor.from_local(NAN, init_device_mesh("cpu", (1,)), [Shard(0)])
        jagged = torch.nested.nested_tensor([NAN, NAN[:1]], layout=torch.jagged)
        torch.save({"a": sharded, "b": torch.nn.Parameter(sharded), "c": jagged}, tmp_path / "in")
    finally:
        torch.distributed.destroy_process_group()
    assert not problems_of(tmp_path / "in")
    names = [name for name, _ in nans_in(tmp_path / "in")]
    assert names == ["a/_local_tensor", "b/_local_tensor", "c/_values"]
    assert_identical(run_script(tmp_path / "in", names[0])[0], NAN.numpy())


def test_an_ordinary_training_state_is_clean(tmp_path):
    network = torch.nn.Sequential(*(torch.nn.Linear(1, 1) for _ in range(10)))
    optimiser = torch.optim.AdamW(network.parameters())
    state = {
        "optimizer": optimiser.state_dict(),
        "scheduler": torch.optim.lr_scheduler.StepLR(optimiser, 3).state_dict(),
        "python": random.getstate(),
        "numpy": np.random.RandomState(1).get_state(),
        "cpu": torch.get_rng_state(),
    }
    torch.save(state, tmp_path / "in")
    arrays = {"python/1": np.array(state["python"][1]), "numpy/1": state["numpy"][1], "cpu": state["cpu"]}
    check_whole(tmp_path / "in", arrays, tmp_path)


@pytest.mark.parametrize("zipped", [True, False], ids=["zip", "legacy"])
def test_several_saves_in_one_file(zipped, tmp_path):
    with (tmp_path / "in").open("wb") as file:
        for value in ({"a": torch.ones(2)}, NAN, {"a": torch.zeros(3)}):
            torch.save(value, file, _use_new_zipfile_serialization=zipped)
    arrays = {"a": torch.ones(2), "#2": NAN, "#3/a": torch.zeros(3)}
    check_whole(tmp_path / "in", arrays, tmp_path)
    with (tmp_path / "in").open("ab") as file:
        file.write(b"\1\2\3")
    check(tmp_path / "in", arrays, tmp_path)
    assert "3 bytes after the end" in problems_of(tmp_path / "in")


@pytest.mark.parametrize("member", ["data/7", "constants/7", "data/weights/weight_9"])
def test_a_storage_that_no_tensor_names(member, tmp_path):
    torch.save({"a": torch.ones(2)}, tmp_path / "in.pt")
    with zipfile.ZipFile(tmp_path / "in.pt", "a") as archive:
        archive.writestr(f"in/{member}", NAN.numpy().tobytes())
    assert f"'{member}'" in problems_of(tmp_path / "in.pt")


def test_unpacked_checkpoints_in_a_folder(tmp_path):
    torch.save({"a": NAN}, tmp_path / "one.pt")
    arrays = {"one/a": NAN, "one/more": np.ones(2)}
    for name in ("frozen.pt", "exported.pt2"):
        stem = name.split(".")[0]
        arrays |= {f"{stem}/{key}": value for key, value in programs.SAVERS[name](tmp_path / name).items()}
    for name in ("one.pt", "frozen.pt", "exported.pt2"):
        unpack(tmp_path / name, tmp_path / "all")
    np.save(tmp_path / "all/one/more.npy", np.ones(2))
    check_whole(tmp_path / "all", arrays, tmp_path)
    check_whole(tmp_path / "all/one", {"a": NAN, "more": np.ones(2)}, tmp_path)
    check_whole(shutil.make_archive(tmp_path / "all", "zip", tmp_path / "all"), arrays, tmp_path)


def test_both_copies_of_a_model(tmp_path):
    folder = tmp_path / "model"
    checkpoints.save_shards(folder, {"a": torch.ones(2)}, "model.safetensors", save_file, 1)
    checkpoints.save_shards(folder, {"a": NAN}, "pytorch_model.bin", torch.save, 1)
    check_whole(folder, {"a": torch.ones(2), "pytorch_model-00001-of-00001.bin/a": NAN}, tmp_path)
    (folder / "pytorch_model-00001-of-00001.bin").unlink()
    assert not problems_of(folder)


def test_a_tensor_that_is_in_two_shards(tmp_path):
    save_file({"a": torch.ones(2)}, tmp_path / "one")
    save_file({"a": NAN, "b": NAN.clone()}, tmp_path / "two")
    (tmp_path / "index.json").write_text(json.dumps({"weight_map": {"a": "one", "b": "two"}}))
    check_whole(tmp_path / "index.json", {"a": torch.ones(2), "b": NAN, "two/a": NAN}, tmp_path)


def test_a_missing_shard_deeper_in_a_folder(tmp_path):
    checkpoints.save_shards(
        tmp_path / "step", {"a": torch.ones(2), "b": NAN}, "model.safetensors", save_file, 2
    )
    assert not problems_of(tmp_path)
    (tmp_path / "step/model-00002-of-00002.safetensors").unlink()
    assert "model-00002-of-00002.safetensors" in problems_of(tmp_path)


@pytest.mark.parametrize("name", ["model.safetensors", "pytorch_model.bin"])
def test_an_index_that_is_left_from_another_form(name, tmp_path):
    folder = tmp_path / "run/model"
    folder.parent.mkdir()
    checkpoints.save_shards(folder, {"a": torch.ones(2)}, "model.safetensors", save_file, 1)
    (folder / "model-00001-of-00001.safetensors").unlink()
    (folder / "config.json").write_text("{}")
    assert problems_of(folder)
    assert problems_of(folder.parent)
    (torch.save if name.endswith(".bin") else save_file)({"a": NAN}, folder / name)
    check_whole(folder, {"a": NAN}, tmp_path)
    assert not problems_of(folder.parent)


def test_a_missing_shard_of_a_variant(tmp_path):
    tensors = {"a": torch.ones(2), "b": NAN}
    index = checkpoints.save_shards(tmp_path / "unet", tensors, "model.safetensors", save_file, 2)
    index.rename(index.with_suffix(".fp16.json"))
    assert not problems_of(tmp_path)
    (tmp_path / "unet/model-00002-of-00002.safetensors").unlink()
    assert "model-00002-of-00002.safetensors" in problems_of(tmp_path)


@pytest.mark.parametrize("prefix", ["./", "model\\"], ids=["bsdtar", "powershell"])
def test_other_ways_to_name_a_zips_members(prefix, tmp_path):
    checkpoints.save_shards(tmp_path / "model", {"a": NAN}, "model.safetensors", save_file, 1)
    with zipfile.ZipFile(path := tmp_path / "model.zip", "w") as archive:
        for file in (tmp_path / "model").iterdir():
            archive.writestr(prefix + file.name, file.read_bytes())
    check_whole(path, {"a": NAN}, tmp_path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(prefix + "weights.raw", NAN.numpy().tobytes())
    assert "weights.raw" in problems_of(path)


def test_a_repository_in_the_cache_of_hugging_face(tmp_path):
    for folder in ("snapshots/abc", ".no_exist/abc"):
        (tmp_path / "cache" / folder).mkdir(parents=True)
    torch.save({"a": NAN}, tmp_path / "cache/snapshots/abc/pytorch_model.bin")
    (marker := tmp_path / "cache/.no_exist/abc/model.safetensors").touch()
    assert not problems_of(tmp_path / "cache")
    assert not problems_of(shutil.make_archive(tmp_path / "cache", "zip", tmp_path / "cache"))
    save_file({"a": NAN}, marker)
    assert "it is hidden" in problems_of(tmp_path / "cache")


def test_data_under_the_name_of_a_note(tmp_path):
    torch.save(NAN, tmp_path / "a.pt")
    notes = {"step": "1000\n", "ids": "1\n2\n", "version": "1.5\n", "hosts": "10.0.0.1\n10.0.0.2\n"}
    for name, text in (notes | {"notes": "GGUF files come later", "title": "# 1.5 2.5\n"}).items():
        (tmp_path / f"{name}.txt").write_text(text)
    assert not problems_of(tmp_path)
    np.savetxt(tmp_path / "short.txt", NAN)
    np.savetxt(tmp_path / "long.dat", np.full((99, 9), -0.5))
    np.savetxt(tmp_path / "titled.csv", np.eye(2), delimiter=",", header="x,y")
    (tmp_path / "results.out").write_bytes(pickle.dumps(NAN.numpy()))
    listed = str(cli_json("ls", tmp_path))
    assert all(name in listed for name in ("short.txt", "long.dat", "titled.csv", "results.out"))


@pytest.mark.parametrize("length", [3, 300_001])
@pytest.mark.parametrize("kind", ["safetensors", "gguf"])
def test_bytes_after_a_compressed_model(kind, length, tmp_path):
    def gzipped(*parts):
        (tmp_path / "in").write_bytes(b"".join(gzip.compress(part, 1) for part in parts))
        return tmp_path / "in"

    def zipped(content):
        with zipfile.ZipFile(tmp_path / "in", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("model", content)
        return tmp_path / "in"

    checkpoints.save_gguf(tmp_path / "model", {"a": np.ones(length, "float32")})
    model = (tmp_path / "model").read_bytes() if kind == "gguf" else save({"a": torch.ones(length)})
    for whole in {model, model.rstrip(b"\0")}:  # GGUF's last padding is optional.
        assert not problems_of(gzipped(whole))
        assert not problems_of(gzipped(whole[:40], whole[40:]))
        assert not problems_of(zipped(whole))
    assert problems_of(gzipped(model + model))
    assert problems_of(gzipped(model, model))
    assert problems_of(zipped(model + model))


def test_a_split_gguf_model(tmp_path):
    arrays = {name: np.full(3, number, "float32") for number, name in enumerate("abc")}
    (folder := tmp_path / "model").mkdir()
    checkpoints.save_gguf(folder / "m.gguf", arrays, split_max_tensors=1, small_first_shard=True)
    parts = sorted(folder.iterdir())
    for source in (parts[0], parts[2], folder):
        check_whole(source, arrays, tmp_path)
        listing = cli_json("ls", source, "--long")
        assert (listing["format"], listing["attributes"]["general.architecture"]) == ("gguf", "llama")
    shutil.copytree(folder, tmp_path / "all" / "one")
    checkpoints.save_gguf(tmp_path / "all" / "x.gguf", arrays, split_max_tensors=2)
    checkpoints.save_gguf(tmp_path / "all" / "y.gguf", arrays, split_max_tensors=2)
    several = {f"{model}/{name}": arrays[name] for model in ("one", "x", "y") for name in arrays}
    check_whole(tmp_path / "all", several, tmp_path)

    shutil.copy(parts[1], parts[2])
    assert "it is not part 3" in problems_of(parts[1])
    parts[2].unlink()
    for path in (parts[0], folder):
        assert parts[2].name in problems_of(path)
    parts[0].unlink()
    assert parts[0].name in problems_of(folder)


@pytest.mark.parametrize("endian", gguf.GGUFEndian)
def test_gguf_beyond_its_tensors(endian, tmp_path):
    def describe(writer):
        writer.add_array("scores", [0.5] * 20 + [np.nan])
        writer.add_float64("limit", np.inf)
        writer.add_array("finite", [0.5] * 20)

    path = tmp_path / "in"
    checkpoints.save_gguf(path, {"a": np.ones(3)}, describe, endian)
    arrays = {
        "a": np.ones(3),
        "scores": np.array([0.5] * 20 + [np.nan], "float32"),
        "limit": np.array(np.inf),
    }
    check(path, arrays, tmp_path)
    assert not problems_of(path)
    assert_identical(run_script(path, "scores")[0], arrays["scores"])
    path.write_bytes(path.read_bytes() + bytes(100))
    assert "outside every tensor" in problems_of(path)


def test_the_checksum_of_a_storage_that_has_only_small_views(tmp_path):
    torch.save(torch.zeros(17 << 20).chunk(8), tmp_path / "in")
    assert not problems_of(tmp_path / "in")
    with (tmp_path / "in").open("r+b") as file:
        file.seek(1 << 20)
        file.write(b"\1")
    assert "CRC-32" in problems_of(tmp_path / "in")
