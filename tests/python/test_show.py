"""What `show` takes, and what comes back."""

import argparse
import collections
import datetime
import io

import dateutil.tz
import ml_dtypes
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse
import tensorglass as tg
import xarray as xr
from PIL import Image

pytestmark = pytest.mark.usefixtures("desktop")
PLANE = np.random.default_rng(0).integers(0, 100, (12, 16)).astype("f4")


def rows_where(table, condition):
    return tg.show(table, "rows", where=condition, select="all").selection().tolist()


def test_every_form_of_a_matrix_gives_one_picture(desktop):
    wide = np.zeros((24, 48), "f4")
    wide[::-2, ::3] = PLANE
    forms = {
        "fortran": np.asfortranarray(PLANE),
        "strided": wide[::-2, ::3],
        "big-endian": PLANE.astype(">f4"),
        "bfloat16": PLANE.astype(ml_dtypes.bfloat16),
        "lists": PLANE.tolist(),
        "objects": PLANE.astype(object),
        "masked": np.ma.masked_array(PLANE),
    }
    expected = desktop.picture(tg.show(PLANE, "x", view="heatmap"))
    assert not np.array_equal(desktop.picture(tg.show(PLANE[::-1], "x")), expected)
    for name, form in forms.items():
        assert np.array_equal(desktop.picture(tg.show(form, "x")), expected), name
    for layout in (scipy.sparse.csr_array, scipy.sparse.csc_matrix, scipy.sparse.coo_array):
        assert np.array_equal(desktop.picture(tg.show(layout(PLANE), "x")), expected), layout


@pytest.mark.parametrize("seed", range(3))
def test_any_strides_keep_each_value_in_its_place(seed):
    random = np.random.default_rng(seed)
    whole = random.integers(0, 1000, (900, 40, 30))
    view = whole.transpose(0, *random.permutation([1, 2]))[:: random.choice([-1, 2]), ::-1, 1:]
    column = np.broadcast_to(view[:, :1, 5], (len(view), 3))
    table = {"images": view, "column": column}
    assert rows_where(table, "images[7] > 500 and column[2] < 300") == list(
        np.flatnonzero((view.reshape(len(view), -1)[:, 7] > 500) & (column[:, 2] < 300))
    )


def test_later_changes_do_not_reach_the_window(desktop):
    values = PLANE.copy()
    expected = desktop.picture(tg.show(values, "x"))
    view = tg.show(values, "x")
    values[:] = 0
    assert np.array_equal(desktop.picture(view), expected)


def test_a_rectangle_comes_back_as_an_index_and_outlasts_a_replacement():
    volume = np.arange(4 * 12 * 16.0).reshape(4, 12, 16)
    view = tg.show(volume, "x", slice="2, ::-1, ::2", view="heatmap", cells=(9, 1, 3, 2))
    assert np.array_equal(volume[view.selection()], volume[2, ::-1, ::2][9:12, 1:3])
    tg.show(volume + 1, "x")
    tg.show(PLANE)
    assert view.selection() == (2, slice(2, None, -1), slice(2, 5, 2))
    tg.show(volume[:2], "x")
    assert view.selection().size == 0


def test_nothing_selected_indexes_nothing():
    assert PLANE[tg.show(PLANE).selection()].size == 0


def test_a_reshaped_rectangle_is_refused():
    with pytest.raises(tg.Error, match="reshaped"):
        tg.show(PLANE, reshape=(16, 12), view="heatmap", cells=(0, 0, 2, 2)).selection()


def test_a_dict_of_results_is_a_dataset():
    labels = np.arange(30) % 3
    pred = np.where(np.arange(30) % 7 == 0, 2, labels)
    dataset = {"images": np.zeros((30, 8, 8), "u1"), "labels": labels, "pred": pred}
    view = tg.show(dataset, mistakes=True, select="all")
    assert view.selection().tolist() == np.flatnonzero(pred != labels).tolist()


def test_a_list_of_classes_orders_the_scores():
    classes = ["shirt", "bag", "coat"]
    dataset = {
        "images": np.zeros((4, 8, 8), "u1"),
        "labels": [*classes, "bag"],
        "logits": np.eye(3)[[0, 1, 2, 2]],
        "classes": classes,
    }
    assert tg.show(dataset, mistakes=True, select="all").selection().tolist() == [3]


def test_pandas_columns_keep_their_meaning():
    frame = pd.DataFrame(
        {
            "n": pd.array([1, None, 2**60 + 1], "Int64"),
            "kind": pd.Categorical(["cat", "dog", None]),
            "size": pd.Categorical([10, 30, 20]),
            "text": ["é", None, "\U0001f600"],
            "when": pd.to_datetime(["2024-07-01 12:00", None, "2024-01-01 00:00"]).tz_localize(
                "Europe/Paris"
            ),
            "day": [datetime.date(2024, 1, day) for day in (1, 2, 3)],
            "vector": [np.array([1.0, 2]), np.array([3.0, 4]), np.array([5.0, 6])],
            "tokens": [[1], [], [2, None]],
            7: [0.5, np.nan, 2],
        },
        index=["a", "b", "c"],
    )
    for condition, rows in {
        f"n == {2**60 + 1}": [2],
        "n.isna()": [1],
        "kind == 'dog'": [1],
        "size > 15": [1, 2],
        "text == 'é' or text.isna()": [0, 1],
        "when == '2024-07-01 10:00Z'": [0],
        "when == '2024-01-01 00:00'": [2],
        "day == '2024-01-02'": [1],
        "vector[1] == 4": [1],
        "`7` > 1": [2],
        "`row name` == 'b'": [1],
    }.items():
        assert rows_where(frame, condition) == rows, condition
    tokens = next(each for each in tg.snapshot(frame).statistics if each["name"] == "tokens")
    assert (tokens["count"], tokens["max"]) == (2, 2)


def test_a_rectangle_of_a_frame_passes_over_its_index():
    frame = pd.DataFrame({"a": [1, 2, 3], "b": [4, 5, 6]}, index=[7, 8, 9])
    for cells, values in {(0, 1, 2, 1): [[1], [2]], (2, 0, 1, 3): [[3, 6]], (0, 0, 1, 1): [[]]}.items():
        assert frame.iloc[tg.show(frame, view="table", cells=cells).selection()].values.tolist() == values


def test_masks_inside_lists_hold():
    masked = np.ma.masked_greater([1.0, 99, 3], 50)
    for whole in (list(masked), pd.DataFrame({"cells": [masked, masked[:2]]})):
        (figures,) = tg.snapshot(whole).statistics
        assert (figures["min"], figures["max"]) == (1, 3)


@pytest.mark.parametrize(
    "zone", ["Asia/Tokyo", "dateutil/Asia/Tokyo", "+09:00", dateutil.tz.tzoffset(None, 32400)]
)
def test_times_keep_their_zone(zone):
    times = pd.to_datetime(["2024-07-01 03:00", "2024-07-01 12:00"]).tz_localize(zone)
    frame = pd.DataFrame(
        {"own": times, "arrow": pd.array(times, pd.ArrowDtype(pa.timestamp("s", "Asia/Tokyo")))}
    )
    assert rows_where(frame, "own == '2024-07-01 12:00' and arrow == '2024-07-01 03:00Z'") == [1]


def test_tuples_label_an_axis():
    stacked = xr.DataArray(PLANE, dims=("y", "x"), name="a").stack(z=("y", "x"))
    for whole in (stacked.to_dataset(), stacked.to_series()):
        assert tg.snapshot(whole).statistics[0]["count"] == PLANE.size


def test_arrow_tables_and_records_are_tables():
    table = pa.table({"a": [1, None, 3], "b": ["x", "y", "z"]})
    assert rows_where(table, "a > 1") == [2]
    assert rows_where([{"step": 1, "loss": 0.5}, {"step": 2}], "loss.isna()") == [1]
    assert rows_where({"train": table.slice(1)}, "b == 'y'") == [0]
    assert rows_where(np.array([(1, b"x"), (5, b"y")], [("a", ">i2"), ("b", "S1")]), "a == 5") == [1]


def test_xarray_has_north_up(desktop):
    field = xr.DataArray(PLANE, {"lat": np.arange(12.0), "lon": np.arange(16.0)}, attrs={"units": "K"})
    rising = desktop.picture(tg.show(field, "t", view="heatmap"))
    assert np.mean(desktop.picture(tg.show(field[::-1], "t")) != rising) < 0.02
    assert tg.snapshot(field.to_dataset(name="heat")).statistics[0]["name"] == "heat"


def test_pictures_look_as_pillow_shows_them(desktop):
    red = Image.new("RGB", (9, 9), (255, 0, 0))
    for mode in ("RGB", "P", "CMYK", "RGBA"):
        middle = desktop.picture(tg.show(red.convert(mode), mode))
        assert tuple(middle[len(middle) // 2, middle.shape[1] // 2]) == (255, 0, 0), mode
    album = tg.show([red, Image.new("L", (5, 7))] * 9, select="1,4")
    assert (desktop.picture(album) == (255, 0, 0)).all(axis=-1).any()
    assert album.selection().tolist() == [1, 4]


def test_nested_objects_are_named_by_their_keys():
    pair = collections.namedtuple("pair", "left right")(PLANE, [PLANE + 1, {3: PLANE + 2}])
    whole = {
        "step": 5,
        "note": "text",
        "none": None,
        "args": argparse.Namespace(lr=1),
        "pair": pair,
        "empty": np.zeros((0, 3)),
    }
    assert tg.snapshot(whole, array="pair/right/1/3").statistics[0]["max"] == PLANE.max() + 2
    assert tg.snapshot(whole, array="step").statistics[0]["max"] == 5


def test_a_path_opens_as_a_source(tmp_path, monkeypatch):
    tg.show(PLANE)
    np.save(tmp_path / "a.npy", PLANE)
    monkeypatch.chdir(tmp_path)
    assert tg.show("a.npy", view="heatmap", cells=(1, 2, 3, 4)).selection() == np.s_[1:4, 2:6]
    with pytest.raises(tg.Error, match=r"b\.npy: cannot open it"):
        tg.show("b.npy")
    (tmp_path / "b.npy").write_bytes(b"\x93NUMPY")
    with pytest.raises(tg.Error, match=r"b\.npy"):
        tg.show(tmp_path / "b.npy").screenshot(tmp_path / "b.png")


def test_a_snapshot_needs_no_display(desktop, monkeypatch):
    for variable in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(variable, raising=False)
    with pytest.raises(tg.Error, match=r"no display.*snapshot"):
        tg.show(PLANE)
    shot = tg.snapshot(np.ma.masked_greater(PLANE, 90))
    assert Image.open(io.BytesIO(shot._repr_png_())).size == (1360, 800)
    (figures,) = shot.statistics
    assert figures["missing"] == np.sum(PLANE > 90)
    assert figures["mean"] == pytest.approx(PLANE[PLANE <= 90].mean())
    assert not any((desktop.folder / "XDG_CONFIG_HOME").iterdir())
    with pytest.raises(tg.Error, match="colour"):
        tg.snapshot(PLANE, colour="red")


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (object(), "of type object"),
        ({"a": {"b": iter([])}}, "of type list_iterator, as 'a/b' is"),
        (np.array([io.BytesIO()]), "holds an object of type _io.BytesIO"),
        (np.zeros(2, np.longdouble), "float128"),
        (np.zeros(2, "V2"), "V2"),
    ],
)
def test_an_unsupported_object_is_named_and_opens_nothing(desktop, value, words):
    with pytest.raises(TypeError, match=words):
        tg.show(value)
    assert not desktop.windows()


def test_an_object_that_contains_itself_is_refused():
    loop = {}
    loop["loop"] = loop
    with pytest.raises(TypeError, match="contains itself"):
        tg.show(loop)
