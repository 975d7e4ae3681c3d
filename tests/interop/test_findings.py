"""Outliers against scikit-learn, and the names of tokens."""

import json

import gguf
import numpy as np
import pytest
from safetensors.numpy import save_file
from sklearn import datasets
from sklearn.neighbors import NearestNeighbors
from support import cli, cli_json


def expected_outliers(vectors):
    count = len(vectors)
    stretches = min(count, 2048)
    edges = count * np.arange(stretches + 1) // stretches
    references = edges[:-1] + (np.arange(stretches) * 2654435761 % 2**32 >> 8) % np.diff(edges)
    nearest = NearestNeighbors(n_neighbors=11).fit(vectors[references]).kneighbors(vectors)[0]
    distances = np.where(np.isin(np.arange(count), references), nearest[:, 10], nearest[:, 9])
    lower, median, upper = np.percentile(distances, [25, 50, 75], method="lower")
    found = np.flatnonzero(distances > max(upper * (upper / lower) ** 1.75, 1.5 * median))
    found = found[np.argsort(-distances[found], kind="stable")]
    return found.tolist(), distances[found] / median


def audit(*arguments, status):
    return json.loads(cli("audit", *arguments, "--outliers", "--json", status=status).stdout)


@pytest.mark.parametrize("count", [300, 6000])
def test_outliers_in_an_embedding(count, tmp_path, rng):
    vectors = rng.normal(size=(count, 12)) + 1e6 + 20 * rng.integers(0, 3, (count, 1))
    vectors[:5] += rng.normal(0, 9, (5, 12))
    np.savez(tmp_path / "eval.npz", embedding=vectors, loss=np.zeros(count))
    report = audit(tmp_path / "eval.npz", "--embedding", "embedding", status=1)
    found, scores = expected_outliers(vectors)
    assert [index for _, index in report["outliers"]] == found
    assert set(found[:5]) == set(range(5))
    np.testing.assert_allclose(report["outlier_scores"], scores, rtol=1e-4)


def test_outliers_among_pictures(tmp_path):
    images = datasets.load_digits().images.astype("u1")
    np.savez(tmp_path / "clean.npz", images=images)
    assert audit(tmp_path / "clean.npz", status=0)["outliers"] == []
    train, test = images[:1000].copy(), images[1000:].copy()
    train[7], test[9] = 16 - train[7], 16 - test[9]
    np.savez(tmp_path / "set.npz", x_train=train, x_test=test)
    found = audit(tmp_path / "set.npz", status=1)["outliers"]
    assert sorted(found[:2]) == [["test", 9], ["train", 7]]
    assert len(found) < 0.005 * len(images)


def test_too_few_samples_give_no_all_clear(tmp_path):
    np.savez(tmp_path / "few.npz", images=datasets.load_digits().images[:20])
    assert "at least 50" in audit(tmp_path / "few.npz", status=2)["unread"][0]["error"]


ROWS = np.array([[1, 0], [1, 0.1], [1, 0.2], [1, 0.3]], "f4")


def names_near_the_first(*arguments):
    return [each["name"] for each in cli_json("similar", *arguments, "--to", 0)["neighbours"]]


def test_tokens_beside_a_model(tmp_path):
    save_file({"wte.weight": ROWS, "wpe.weight": ROWS}, tmp_path / "model.safetensors")
    tokenizer = {"decoder": {"type": "ByteLevel"}, "model": {"vocab": {"a": 0, "Ġcat": 1, "Ċ": 2}}}
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    assert names_near_the_first(tmp_path / "model.safetensors", "wte.weight") == [" cat", "\n", None]
    name = next(each["name"] for each in cli_json("ls", tmp_path)["arrays"] if "wte" in each["name"])
    assert "' cat'" in cli("similar", tmp_path, name, "--to", 0).stdout
    assert (
        "name"
        not in cli_json("similar", tmp_path / "model.safetensors", "wpe.weight", "--to", 0)["neighbours"][0]
    )


@pytest.mark.parametrize(("model", "space"), [("gpt2", "Ġ"), ("llama", "▁")])
def test_tokens_in_gguf(model, space, tmp_path):
    writer = gguf.GGUFWriter(tmp_path / "a.gguf", "llama")
    writer.add_tokenizer_model(model)
    writer.add_token_list(["a", space + "cat", "<s>", "dog"])
    writer.add_tensor("token_embd.weight", ROWS)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    assert names_near_the_first(tmp_path / "a.gguf", "token_embd.weight") == [" cat", "<s>", "dog"]
    assert names_near_the_first(tmp_path) == [" cat", "<s>", "dog"]


def test_tokens_of_a_split_gguf_from_any_part(tmp_path):
    writer = gguf.GGUFWriter(tmp_path / "a.gguf", "llama", split_max_tensors=1)
    writer.add_token_list(["a", "b", "c", "d"])
    writer.add_tensor("norm.weight", np.ones(2, "float32"))
    writer.add_tensor("token_embd.weight", np.float32([[1, 0], [1, 3], [1, 1], [1, 2]]))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    assert names_near_the_first(tmp_path / "a-00002-of-00002.gguf", "token_embd.weight") == ["c", "d", "b"]
