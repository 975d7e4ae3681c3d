"""The quick paths of queries against pandas: comparisons as stored, the radix sort, and the top few."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import cli_json

ROWS = 30_000


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    random = np.random.default_rng(0)
    odd = random.choice([np.nan, np.inf, -np.inf, -0.0, 0.0, 1e300], ROWS)
    close = np.where(random.random(ROWS) < 0.2, odd, 1 + random.integers(0, 9000, ROWS) * 2.0**-52)
    stems = ["", "a", "a\0", "folder/of/pictures/", "folder/of/pictures/é", "1234567", "12345678"]
    columns = {
        "close": pa.array(close, mask=random.random(ROWS) < 0.1),
        "rising": np.arange(ROWS) // 7,
        "wide": random.choice([-(2**63), 0, 2**62], ROWS) + random.integers(0, 2000, ROWS),
        "huge": random.integers(0, 2**64, ROWS, "u8"),
        "small": random.integers(-5, 5, ROWS, "i1"),
        "single": (random.integers(-9, 9, ROWS) / 10).astype("f4"),
        "rare": np.where(random.random(ROWS) < 0.001, random.random(ROWS), np.nan),
        "path": [stems[stem] + str(end or "") for stem, end in random.integers(0, [7, 40], (ROWS, 2))],
        "a`b": pd.to_timedelta(random.integers(-300, 300, ROWS), "min"),
    }
    path = tmp_path_factory.mktemp("table") / "x.parquet"
    pq.write_table(pa.table(columns), path, row_group_size=4100)
    return path, pd.read_parquet(path)


@pytest.mark.parametrize(
    "expression",
    [
        "small >= -2 and -0.3 <= single",
        "single == -0.1 or single in [0.5, 0] and small not in [-1, 2.0, 2.5]",
        "single != close and close > small",
        "close not in [0, 1] and small < single",
        "wide <= -9223372036854775000 or wide > 4611686018427388904 or small == wide",
        "huge > 9223372036854775808 and small.between(-1.5, rising)",
        "wide < 9223372036854775808 and 3 > small",
        "`a``b` > '90 minutes' or `a``b` <= '-2 h'",
    ],
)
def test_where(table, expression):
    path, frame = table
    expected = frame.query(expression, engine="python").index.tolist()
    assert 0 < len(expected) < ROWS
    report = cli_json("samples", path, f"--where={expression}", "--limit", 5000)
    assert (report["total"], report["indices"]) == (len(expected), expected[:5000])


@pytest.mark.parametrize("column", ["close", "rising", "wide", "huge", "rare", "path"])
@pytest.mark.parametrize("descending", [False, True])
def test_sort(table, column, descending):
    path, frame = table
    expected = frame.query("small != 0").sort_values(column, ascending=not descending, kind="stable")
    flags = ["--where", "small != 0", "--sort", column, *["--descending"] * descending]
    for limit in (0, 1, 100, 3000, ROWS):
        report = cli_json("samples", path, *flags, "--limit", limit)
        assert (report["total"], report["indices"]) == (len(expected), expected.index[:limit].tolist())
        for name in ("small", "rising", "wide", "huge"):
            assert report["columns"][name] == expected[name][:limit].tolist()
