"""Saved edits, written as docs/curation.md describes them, against the same done with NumPy and pandas."""

import json
import re
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import cli, cli_json


@pytest.fixture(autouse=True)
def data_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("TENSORGLASS_EDITS", raising=False)


def save_edits(source: Path, array: str, count: int, edits: list[dict], *flags: str) -> None:
    """As a window leaves them that is killed before it has taken their fingerprints."""
    told = re.search(r"would be in '(.*)'", cli("samples", source, "--edits", *flags).stderr)
    assert told
    path = Path(told[1])
    assert path.parent == source.parent / "home/tensorglass/edits"
    edits = [edit | {"fingerprints": [None] * len(edit["indices"])} for edit in edits]
    sets = [{"array": array, "count": count, "opened": time.time_ns() // 1000, "edits": edits}]
    head = {"format": "tensorglass-edits", "version": 1, "source": str(source), "modified": 0}
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(head | {"sets": sets}))


def test_a_cleaned_set_is_what_numpy_makes(tmp_path, rng):
    images = rng.integers(0, 256, (20, 6, 6), dtype="u1")
    labels = np.arange(20) % 4
    source = tmp_path / "set.npz"
    np.savez(source, x_test=images, y_test=labels, x_train=images[::-1], y_train=labels)
    edits = [
        {"excluded": True, "indices": [0, 7]},
        {"labels": [{"array": "y_test", "label": "0"}], "tags": ["dark", "odd"], "indices": [3]},
        {"labels": [{"array": "y_test", "label": "hat"}], "indices": [5]},
    ]
    save_edits(source, "x_test", 20, edits, "--split=test")
    cli("samples", source, "--split=test", "--edits", "--where", "not excluded", "-o", tmp_path / "clean.npz")
    corrected = labels.copy()
    corrected[[3, 5]] = 0, 4
    clean = np.load(tmp_path / "clean.npz")
    np.testing.assert_array_equal(clean["x_test"], np.delete(images, [0, 7], axis=0))
    np.testing.assert_array_equal(clean["y_test"], np.delete(corrected, [0, 7]))
    assert clean["indices"][clean["tags"] == "dark,odd"].tolist() == [3]
    assert cli_json("samples", source, "--split=test", "--edits", "--where=label == 'hat'")["indices"] == [5]
    assert cli_json("samples", source, "--split=train", "--edits", "--where=excluded")["total"] == 0
    assert cli_json("samples", source, "--split=test")["columns"] == {"y_test": labels.tolist()}


def test_labels_take_the_codes_of_the_whole_source(tmp_path, rng):
    images, source = rng.integers(0, 256, (3, 6, 6), dtype="u1"), tmp_path / "set.npz"
    np.savez(source, x_train=images, y_train=[0, 1, 0], x_test=images, class_names=["cat", "dog", "bird"])
    given = enumerate(["1", "bird", "fish"])
    edits = [{"labels": [{"array": "", "label": label}], "indices": [index]} for index, label in given]
    save_edits(source, "x_test", 3, edits, "--split=test")
    cli("samples", source, "--split=test", "--edits", "-o", tmp_path / "out.npz")
    assert np.load(tmp_path / "out.npz")["label"].tolist() == [1, 2, 3]


def test_each_column_of_labels_has_its_corrections(tmp_path):
    source = tmp_path / "rows.parquet"
    pd.DataFrame({"fine": [1, 2], "coarse": ["a", "b"]}).to_parquet(source)
    labels = [{"array": "fine", "label": "7"}, {"array": "coarse", "label": "b"}]
    save_edits(source, "table", 2, [{"labels": labels, "indices": [0]}])
    cli("samples", source, "--edits", "-o", tmp_path / "out.parquet")
    out = pd.read_parquet(tmp_path / "out.parquet")
    assert (out.fine.tolist(), out.coarse.tolist()) == ([7, 2], ["b", "b"])


def test_a_table_keeps_its_own_columns_and_a_change_is_told(tmp_path):
    frame = pd.DataFrame({"label": ["cat", "dog", "cat"], "tags": ["a", "b", "c"]})
    source = tmp_path / "rows.parquet"
    frame.to_parquet(source)
    edits = [{"labels": [{"array": "label", "label": "eel"}], "tags": ["new"], "indices": [2]}]
    save_edits(source, "table", 3, edits)
    assert "'tags_'" in cli("samples", source, "--edits", "-o", tmp_path / "out.parquet").stderr
    expected = frame.assign(
        label=["cat", "dog", "eel"], excluded=False, tags_=["", "", "new"], indices=range(3)
    )
    assert pd.read_parquet(tmp_path / "out.parquet").to_dict() == expected.to_dict()

    time.sleep(0.02)  # The times of files advance in steps.
    frame[::-1].to_parquet(source, index=False)
    changed = cli("samples", source, "--edits", "--json")
    assert "the edits of 1 sample are not applied" in changed.stderr
    assert json.loads(changed.stdout)["columns"]["label"] == ["cat", "dog", "cat"]
