"""`open`, against NumPy and the libraries that wrote the files."""

import concurrent.futures
import gzip
import io
import json
import multiprocessing
import operator
import subprocess
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tensorglass as tg
import xarray as xr
from PIL import Image
from windows import CLI, eventually, run_python

FIXTURES = Path(__file__).parents[1] / "fixtures"
VALUES = np.random.default_rng(0).normal(size=(40, 30, 50)).astype("f4")


@pytest.fixture
def array(tmp_path):
    np.savez_compressed(tmp_path / "a.npz", w=VALUES)
    return tg.open(tmp_path / "a.npz")["w"]


def random_key(random):
    def bound():
        return random.choice([None, int(random.integers(-60, 60))])

    def part():
        kind = random.integers(5)
        step = random.choice([None, 1, 3, -1, -4])
        return (
            None
            if kind == 0
            else int(random.integers(-35, 35))
            if kind == 1
            else slice(bound(), bound(), step)
        )

    parts = [part() for _ in range(random.integers(5))]
    if random.random() < 0.3:
        parts.insert(random.integers(len(parts) + 1), ...)
    if random.random() < 0.3:
        parts.insert(0, random.integers(-41, 41, random.integers(4)))
    return tuple(parts)


def test_indexing_is_numpys(array):
    random = np.random.default_rng(1)
    for key in [*(random_key(random) for _ in range(500)), VALUES[:, 0, 0] > 0, [[1, 2], [3, 3]], (1, 2, 3)]:
        try:
            expected = VALUES[key]
        except IndexError:
            with pytest.raises(IndexError):
                array[key]
        else:
            assert type(array[key]) is type(expected), key
            np.testing.assert_array_equal(array[key], expected, str(key), strict=True)
    for key in ("a", 1.5, True, (0, [1, 2])):
        with pytest.raises(IndexError):
            array[key]


def test_a_source_is_a_mapping(tmp_path):
    names = ["b", "é/\udcff"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        np.save(tmp_path / name, VALUES[0, 0])
    with tg.open(tmp_path) as source:
        assert len(source) == 2
        assert all(np.array_equal(each, VALUES[0, 0]) for each in source.values())
        assert "c" not in source
        with pytest.raises(KeyError):
            source["c"]
        first = next(iter(source.values()))
    with pytest.raises(tg.Error, match="closed"):
        first[0]


def cli(*arguments, **options):
    return subprocess.run([CLI, *map(str, arguments)], capture_output=True, check=False, **options)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("folder", sorted(path.name for path in FIXTURES.iterdir() if path.is_dir()))
def test_every_fixture_has_the_names_and_figures_of_the_command_line(folder):
    for expected in sorted((FIXTURES / folder).glob("*.expected.json"))[::3]:
        path = str(expected).removesuffix(".expected.json")
        if not (printed := cli("stats", path, "--json").stdout):
            continue
        source, listed = tg.open(path), json.loads(printed)["arrays"]
        assert len(source) == len(listed), path
        for name, figures in list(zip(source, listed, strict=True))[:12]:
            lazy = source[name]
            if "error" in figures:
                with pytest.raises(tg.Error):
                    lazy.stats()
                continue
            assert lazy.stats() == figures, path
            if (
                lazy.dtype.kind in "fiu"
                and figures["max"] is not None
                and lazy.size < 1e7
                and not figures["missing"]
            ):
                values = np.asarray(lazy)
                assert (values.shape, values.dtype) == (lazy.shape, lazy.dtype)
                assert values[np.isfinite(values)].max().item() == figures["max"], (path, name)


def test_a_folder_of_steps_is_a_stack(tmp_path):
    for step in (2, 10, 30):
        np.savez(tmp_path / f"step_{step}.npz", w=VALUES[step], **({"late": VALUES[0]} if step > 2 else {}))
    run = tg.open(tmp_path, stack=True)
    assert run["w"].dims[0] == "step"
    assert np.array_equal(run["w"][:, 3], VALUES[[2, 10, 30], 3])
    assert np.isnan(run["late"][0]).all()
    assert np.array_equal(run["late"][1], VALUES[0])


def test_meaning_comes_along(tmp_path):
    field = xr.DataArray(VALUES[0], dims=("y", "x"), attrs={"units": "K", "range": [1.5, np.nan], "n": 3})
    field.encoding = {"dtype": "i2", "scale_factor": 0.01, "_FillValue": -99}
    field.to_dataset(name="t").to_netcdf(tmp_path / "a.nc", engine="scipy")
    lazy = tg.open(tmp_path / "a.nc")["t"]
    assert (lazy.dims, lazy.units, lazy.attrs["n"]) == (("y", "x"), "K", 3)
    np.testing.assert_array_equal(lazy.attrs["range"], [1.5, np.nan])
    np.testing.assert_array_equal(lazy, xr.load_dataset(tmp_path / "a.nc").t)
    assert tg.open(tmp_path / "a.nc", raw=True)["t"].dtype == "i2"


def test_tables_give_columns_and_rows(tmp_path):
    columns = {
        "n": [1, None, 3],
        "big": [2**60 + 1, None, 0],
        "text": ["é", None, ""],
        "bytes": [b"\xff", b"", b"a"],
    }
    pq.write_table(pa.table({**columns, "lists": [[1], None, [2, 3]]}), tmp_path / "a.parquet")
    source = tg.open(tmp_path / "a.parquet")
    np.testing.assert_array_equal(source["n"], [1, np.nan, 3])
    with pytest.raises(tg.Error, match="none holds 1152921504606846977"):
        source["big"][:]
    assert [list(source[name]) for name in ("text", "bytes")] == [columns["text"], columns["bytes"]]
    assert [None if each is None else each.tolist() for each in source["lists"][::-1]] == [[2, 3], None, [1]]
    table = source["table"]
    assert (len(table), table["text"][0], table[2, 0]) == (3, "é", 3)
    assert table[[2, 0], :3:2].tolist() == [(3.0, ""), (1.0, "é")]


def test_pictures_give_pixels(tmp_path):
    (tmp_path / "cat").mkdir()
    pixels = np.random.default_rng(0).integers(0, 256, (3, 6, 5, 3), "u1")
    for number, each in enumerate([*pixels, pixels[0, :2]]):
        Image.fromarray(each).save(tmp_path / f"cat/{number}.png")
    images = tg.open(tmp_path)["images"]
    np.testing.assert_array_equal(images[1, ::-1, 0], pixels[1, ::-1, 0], strict=True)
    np.testing.assert_array_equal(images[[2, 0]], pixels[[2, 0]], strict=True)
    assert [each.shape for each in images[2:]] == [(6, 5, 3), (2, 5, 3)]


def test_faults_have_the_command_lines_sentence(tmp_path):
    np.save(tmp_path / "a.npy", VALUES)
    lazy = tg.open(tmp_path / "a.npy")["data"]
    (tmp_path / "a.npy").write_bytes((tmp_path / "a.npy").read_bytes()[:50])
    with pytest.raises(tg.Error, match="shrank"):
        lazy[...]
    with pytest.raises(tg.Error) as raised:
        tg.open(tmp_path / "a.npy")
    assert cli("ls", tmp_path / "a.npy", text=True).stderr == f"tensorglass-cli: {raised.value}\n"


def test_threads_share_an_array(array):
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        rows = list(pool.map(array.__getitem__, [row % 40 for row in range(400)]))
    np.testing.assert_array_equal(rows, np.tile(VALUES, (10, 1, 1)))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_share_an_array(array, method):
    array[0]
    with multiprocessing.get_context(method).Pool(2) as pool:
        rows = pool.starmap(operator.getitem, [(array, row) for row in range(40)])
    np.testing.assert_array_equal(rows, VALUES)
    np.testing.assert_array_equal(array, VALUES)


def test_a_forked_worker_leaves_its_parents_source_open(tmp_path):
    np.save(tmp_path / "a.npy", VALUES)
    script = """
import os, sys, warnings, tensorglass as tg
warnings.simplefilter("ignore", DeprecationWarning)
lazy = tg.open(sys.argv[1])["data"]
first = lazy[0, 0, 0]
os.remove(sys.argv[1])
if os.fork() == 0:
    differs = lazy[0, 0, 0] != first
    del lazy
    os._exit(int(differs))
assert os.wait()[1] == 0 and lazy[0, 0, 0] == first
"""
    run_python(script, tmp_path / "a.npy")


def test_an_interrupted_read_stops_and_a_killed_reader_is_replaced(desktop):
    np.lib.format.open_memmap(desktop.folder / "huge.npy", "w+", "f4", (1 << 36,))
    script = """
import os, signal, sys, time, psutil, tensorglass as tg
from pathlib import Path
sys.path.insert(0, sys.argv[2])
from windows import Desktop, eventually
lazy = tg.open(sys.argv[1] + "/huge.npy")["data"]
(reader,) = Desktop(Path(sys.argv[1])).processes("tensorglass-cli")
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.2)
try:
    lazy.stats()
except KeyboardInterrupt:
    print("interrupted")
eventually(lambda: reader.cpu_percent(0.1) == 0)
assert reader.io_counters().read_chars < 1 << 36 and lazy[-1] == 0
reader.kill()
try:
    lazy[0]
except tg.Error as error:
    print(error)
assert lazy[0] == 0
"""
    said = run_python(script, desktop.folder, Path(__file__).parent)
    assert said.startswith("interrupted\nthe process that reads for tensorglass.open has ended")
    eventually(lambda: not desktop.processes("tensorglass-cli"))


def test_a_source_that_is_dropped_lets_go_of_its_file(desktop):
    np.save(desktop.folder / "a.npy", VALUES)
    script = """
import os, sys, warnings, tensorglass as tg
warnings.simplefilter("ignore", DeprecationWarning)
from pathlib import Path
sys.path.insert(0, sys.argv[2])
from windows import Desktop, eventually
lazy = tg.open(sys.argv[1] + "/a.npy")["data"]
(reader,) = Desktop(Path(sys.argv[1])).processes("tensorglass-cli")
assert lazy[0].any() and reader.open_files()
del lazy
eventually(lambda: not reader.open_files())
if os.fork() == 0:
    kept = tg.open(sys.argv[1] + "/a.npy")
    os._exit(len(kept) - 1)
assert os.wait()[1] == 0
eventually(lambda: not reader.open_files())
"""
    run_python(script, desktop.folder, Path(__file__).parent)


def test_a_copied_script_uses_it_where_a_format_has_no_library():
    path = FIXTURES / "hpt/multichunk.hpt"
    names = {}
    exec(cli("show", path, "grid", "--slice=3, 9::-4", "--python", text=True).stdout, names)  # noqa: S102
    assert names["array"].tolist() == [3009, 3005, 3001]


def test_the_command_line_reads_standard_input():
    file = io.BytesIO()
    np.save(file, VALUES)
    for data, highest in ((gzip.compress(file.getvalue()), VALUES.max()), (b"a,b\n1,2\n7,4\n", 7)):
        assert json.loads(cli("stats", "-", "--json", input=data).stdout)["arrays"][0]["max"] == highest
    assert cli("ls", "-", input=b"").stderr.startswith(b"tensorglass-cli: standard input: it is empty")
