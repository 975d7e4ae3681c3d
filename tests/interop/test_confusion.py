"""A large and mostly empty confusion matrix, as the command and the window count it, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from support import cli_json


def test_many_classes_with_gaps(tmp_path, rng):
    label = pd.array(rng.integers(0, 300, 2000), "Int64")
    pred = pd.array(np.where(rng.random(2000) < 0.6, label, rng.integers(50, 350, 2000)), "Int64")
    label[5::97] = pred[7::89] = None
    frame = pd.DataFrame({"label": label, "pred": pred})
    frame.to_csv(tmp_path / "t.csv", index=False)
    report = cli_json("confusion", tmp_path / "t.csv", "--labels", "label", "--predictions", "pred")

    both = frame.dropna().to_numpy(int).T
    classes = sorted(set(label.dropna()) | set(pred.dropna()))
    shares = metrics.precision_recall_fscore_support(*both, labels=classes, zero_division=np.nan)[:2]
    assert report["classes"] == classes
    assert report["left_out"] == len(frame) - both.shape[1]
    assert report["matrix"] == metrics.confusion_matrix(*both, labels=classes).tolist()
    assert report["accuracy"] == pytest.approx(metrics.accuracy_score(*both))
    np.testing.assert_allclose(np.array([report["precision"], report["recall"]], float), shares)


@pytest.mark.parametrize("ends", [["0", "1", "2"], ["ant", "bee", "cow"]])
def test_a_column_of_scores_for_each_class(tmp_path, rng, ends):
    names = np.array(["ant", "bee", "cow"])
    label, scores = rng.choice(names, 200), rng.dirichlet([1, 1, 1], 200)
    columns = {f"prob_{ends[k]}": scores[:, k] for k in (2, 0, 1)}
    pd.DataFrame({"label": label, **columns}).to_csv(tmp_path / "t.csv", index=False)
    report = cli_json("confusion", tmp_path / "t.csv", "--predictions", "prob_*")
    assert report["matrix"] == metrics.confusion_matrix(label, names[scores.argmax(1)]).tolist()


@pytest.mark.parametrize("named", ["benign", "malignant"])
def test_a_lone_score_is_of_the_class_that_it_names(tmp_path, rng, named):
    label, score = rng.choice(["benign", "malignant"], 100), rng.random(100)
    pd.DataFrame({"label": label, f"prob_{named}": score}).to_csv(tmp_path / "t.csv", index=False)
    report = cli_json("confusion", tmp_path / "t.csv", "--predictions", f"prob_{named}")
    assert report["accuracy"] == pytest.approx(np.mean((label == named) == (score > 0.5)))
