"""The Map view draws each sample where NumPy and scikit-learn put it."""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from test_gallery import screenshot

# Those of the first classes, in sorted order.
COLOURS = [0x2B7BD0, 0xF28A1E, 0x2FA04A, 0xD93636, 0x9163CF, 0x9A6236, 0xF08FC0, 0xC4C01F]


def drawn_places(screen: np.ndarray) -> np.ndarray:
    """The middle of each class's only point. The legend lies further right."""
    packed = screen[..., :3].astype(int) @ [1 << 16, 1 << 8, 1]
    places = []
    for colour in COLOURS:
        rows, columns = np.nonzero(packed == colour)
        is_point = columns < columns.min() + 10
        places.append([columns[is_point].mean(), rows[is_point].mean()])
    return np.array(places)


def assert_same_shape(pixels: np.ndarray, places: np.ndarray) -> None:
    """With one scale for both axes, and y up."""
    upright = (pixels - pixels.mean(axis=0)) * [1, -1]
    centred = places - places.mean(axis=0)
    scale = np.linalg.norm(upright) / np.linalg.norm(centred)
    assert np.ptp(upright, axis=0).max() > 400
    assert np.abs(upright - scale * centred).max() < 1


def test_two_columns_are_drawn_as_they_are(tmp_path):
    places = np.random.default_rng(1).uniform(0, [60, 100], (8, 2))
    # A float32 could not tell these apart.
    np.savez(tmp_path / "a.npz", xy=places + 1e12, labels=np.arange(8))
    screen = screenshot(tmp_path / "a.npz", "--array=xy", "--view=map", "--labels=labels")
    assert_same_shape(drawn_places(screen), places)


def test_a_table_is_mapped_from_its_standardised_measurements(tmp_path):
    random = np.random.default_rng(2)
    frame = pd.DataFrame(
        random.normal(size=(9, 3)) * [1, 1000, 0.01] + 50, columns=["width", "mass", "ratio"]
    )
    frame.loc[8, "mass"] = np.nan
    measured = StandardScaler().fit_transform(frame)[:8]
    others = {"Id": np.arange(9), "label": np.arange(9), "loss": random.random(9), "blank": np.nan, "same": 3}
    frame.assign(**others).to_parquet(tmp_path / "a.parquet")
    screen = screenshot(tmp_path / "a.parquet", "--view=map", "--method=pca")
    assert_same_shape(drawn_places(screen), PCA(2).fit_transform(measured))
