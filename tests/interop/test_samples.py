"""Queries against pandas, and confusion, neighbours and maps against scikit-learn."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn import datasets, metrics
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness
from support import cli, cli_json

ROWS = 5000


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "label": random.integers(0, 10, ROWS),
            "pred": random.integers(0, 10, ROWS),
            "loss": np.where(random.random(ROWS) < 0.1, np.nan, random.normal(1, 2, ROWS).round(1)),
            "score": random.integers(0, 11, ROWS).astype("f4") / 10,
            "big": 2**62 + random.integers(0, 3, ROWS),
            "flag": random.random(ROWS) < 0.5,
            "a name": random.choice(["text", "it's", "Zebra", "éa", "", None], ROWS),
            "time": pd.date_range("2024-03-01", periods=ROWS, freq="17min", tz="Europe/Paris"),
        }
    )
    path = tmp_path_factory.mktemp("table") / "x.parquet"
    frame.to_parquet(path, row_group_size=1200)
    return path, pd.read_parquet(path)


@pytest.mark.parametrize(
    "expression",
    [
        "label != pred and loss > 2",
        "label in [1, 7]",
        "label not in (1, 7.0) | loss < 0 & flag",
        "label == [2, 3]",
        '`a name` == "text"',
        "`a name` != 'it\\'s'",
        "`a name` > 'Z'",
        "`a name` in ['', 'éa']",
        "`a name`.str.contains('^t|a$') or `a name`.str.startswith('it')",
        "`a name`.str.len() == 2",
        "loss != 0.5",
        "not loss > 1",
        "~(loss <= 1) and ~flag",
        "loss.isna() or `a name`.notna() and flag == False",
        "1 < label <= pred < 8",
        "score == 0.3 or score > 0.7",
        "score * 3 <= 0.9",
        "big == 4611686018427387905",
        "big - 4611686018427387904 == label",
        "-label ** 2 < -10 + pred // 3 * 2",
        "(label - 5) % 3 == 1 and loss // -2 == -1",
        "label / pred > 2",
        "abs(loss) < 1e-1 or sqrt(loss) > 2",
        "loss.between(0, 1) and label.isin([0, 9])",
        "index % 1000 == 7",
        "time >= '2024-03-31 03:00+02:00' and time < '2024-04-02T00:00:00.5Z'",
    ],
)
def test_where(table, expression):
    path, frame = table
    expected = frame.query(expression, engine="python").index.tolist()
    assert 0 < len(expected) < ROWS
    report = cli_json("samples", path, f"--where={expression}")
    assert (report["total"], report["indices"]) == (len(expected), expected)


def test_random_conditions(table):
    path, frame = table
    random = np.random.default_rng(1)

    def number(depth):
        if depth == 0:
            return random.choice(["label", "pred", "loss", "2", "-3", "0.5"])
        return f"({number(depth - 1)} {random.choice(['+', '-', '*'])} {number(0)})"

    def condition(depth):
        if depth == 0:
            sign = random.choice(["==", "!=", "<", "<=", ">", ">="])
            return f"{random.choice(['label', 'loss'])} {sign} {number(random.integers(3))}"
        joint = random.choice(["and", "or", "&", "|", "and not"])
        return f"{condition(depth - 1)} {joint} ({condition(random.integers(depth))})"

    for _ in range(40):
        expression = condition(2)
        expected = frame.query(expression, engine="python").index.tolist()
        assert cli_json("samples", path, f"--where={expression}")["indices"] == expected, expression


@pytest.mark.parametrize("column", ["label", "loss", "score", "big", "flag", "a name", "time"])
@pytest.mark.parametrize("descending", [False, True])
def test_sort(table, column, descending):
    path, frame = table
    expected = frame.query("pred > 1").sort_values(column, ascending=not descending, kind="stable")
    flags = ["--where", "pred > 1", "--sort", column, *["--descending"] * descending]
    assert cli_json("samples", path, *flags)["indices"] == expected.index.tolist()
    report = cli_json("samples", path, *flags, "--limit", 30, "--memory", "1MiB", "--threads", 1)
    assert (report["total"], report["indices"]) == (len(expected), expected.index[:30].tolist())
    for name in ("label", "loss", "score", "big", "flag", "a name"):
        assert report["columns"][name] == [None if pd.isna(value) else value for value in expected[name][:30]]


def test_written_samples_keep_their_columns(table, tmp_path):
    path, frame = table
    cli("samples", path, "--where", "label == 3", "--sort", "loss", "-o", tmp_path / "out.parquet")
    expected = frame.query("label == 3").sort_values("loss", kind="stable")
    written = pd.read_parquet(tmp_path / "out.parquet")
    assert written.pop("indices").tolist() == expected.index.tolist()
    pd.testing.assert_frame_equal(written, expected.reset_index(drop=True))


@pytest.fixture
def digits(tmp_path):
    data = datasets.load_digits()
    random = np.random.default_rng(0)
    logits = 3 * np.eye(10)[data.target] + random.normal(0, 1.2, (len(data.target), 10))
    np.savez(tmp_path / "digits.npz", images=data.images, labels=data.target)
    np.savez(tmp_path / "eval.npz", logits=logits, probs=softmax(logits, 1), pred=logits.argmax(1))
    return data, logits


@pytest.mark.parametrize("column", ["logits", "probs", "pred"])
def test_confusion(digits, tmp_path, column):
    data, logits = digits
    report = cli_json(
        "confusion", tmp_path / "digits.npz", "--with", tmp_path / "eval.npz", "--predictions", column
    )
    precision, recall, *_ = metrics.precision_recall_fscore_support(data.target, logits.argmax(1))
    assert report["classes"] == list(range(10))
    assert report["matrix"] == metrics.confusion_matrix(data.target, logits.argmax(1)).tolist()
    assert report["accuracy"] == pytest.approx(metrics.accuracy_score(data.target, logits.argmax(1)))
    np.testing.assert_allclose([report["precision"], report["recall"]], [precision, recall])


def test_logits_and_probabilities_give_the_same_suspects(digits, tmp_path):
    def suspects(column):
        flags = ["--with", tmp_path / "eval.npz", "--predictions", column, "--json"]
        return json.loads(cli("audit", tmp_path / "digits.npz", *flags, status=1).stdout)["suspect_labels"]

    assert suspects("logits") == suspects("probs") != []


@pytest.mark.parametrize(("metric", "theirs"), [("cosine", "cosine"), ("l2", "euclidean")])
def test_similar(tmp_path, metric, theirs):
    vectors = np.random.default_rng(0).normal(size=(9000, 70)).astype("f4")
    vectors[5] = 0
    np.save(tmp_path / "x.npy", vectors)
    distances = metrics.pairwise_distances(vectors[[7]].astype("f8"), vectors.astype("f8"), metric=theirs)[0]
    expected = np.argsort(distances, kind="stable")[1:]
    found = cli_json("similar", tmp_path / "x.npy", "--to", 7, "--metric", metric, "--limit", 9000)[
        "neighbours"
    ]
    assert [each["index"] for each in found] == expected.tolist()
    np.testing.assert_allclose([each["distance"] for each in found], distances[expected], rtol=1e-9)


@pytest.mark.parametrize("width", [3, 64, 300, 1500])
def test_pca(tmp_path, width):
    random = np.random.default_rng(0)
    vectors = 1e4 + random.normal(size=(700, width)) / np.arange(1, width + 1) ** 0.3
    vectors[3, 1] = np.nan
    np.save(tmp_path / "x.npy", vectors)
    assert "1 sample" in cli("map", tmp_path / "x.npy", "--method", "pca", "-o", tmp_path / "map.npy").stderr
    points = np.load(tmp_path / "map.npy")
    assert points.dtype == np.float32
    assert np.isnan(points[3]).all()
    expected = PCA(2, svd_solver="full").fit_transform(np.delete(vectors, 3, 0))
    np.testing.assert_allclose(np.delete(points, 3, 0), expected, atol=2e-3)


def test_umap_keeps_neighbours(digits, tmp_path):
    data, _ = digits
    cli("map", tmp_path / "digits.npz", "-o", tmp_path / "map.npy")
    assert trustworthiness(data.data, np.load(tmp_path / "map.npy"), n_neighbors=10) > 0.98
