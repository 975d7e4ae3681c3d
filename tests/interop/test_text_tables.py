"""CSV and JSON Lines that pandas, polars, NumPy and Python wrote, and the CSV that we write."""

import csv
import json
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import NUMPY_DTYPES, assert_identical, cli, cli_json, export, random_array

PIECES = ["a", "b c", "é", ",", ";", "|", "\t", '"', "\n", "\r\n", " ", "1", "NA", "#", "😀"]


def random_text(rng):
    """It never looks like a formula, which an export would guard."""
    return "w" + "".join(rng.choice(PIECES, rng.integers(4)))


def random_table(rng, rows):
    """Columns of Python values, with None for a missing one. The first has none, and is of numbers."""
    makers = [
        lambda: int(rng.integers(-(2**63), 2**63)),
        lambda: int(rng.integers(-200, 200)),
        lambda: float(rng.normal() * 10.0 ** rng.integers(-300, 300)),
        lambda: round(float(rng.normal()), 2),
        lambda: bool(rng.integers(2)),
        lambda: random_text(rng),
    ]
    table = {"id": list(range(5, rows + 5))}
    for number in range(rng.integers(1, 7)):
        make, share = makers[rng.integers(len(makers))], rng.choice([0, 0.3])
        table[f"{random_text(rng)}{number}"] = [
            None if row and rng.random() < share else make() for row in range(rows)
        ]
    return table


def nullable(table):
    return pd.DataFrame({name: pd.array(values) for name, values in table.items()})


def with_python(path, table, **options):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **options).writerows([table, *zip(*table.values(), strict=True)])


def as_json_lines(path, table):
    rows = (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def table_of(path, tmp_path):
    """What we read, by way of an export that polars parses under the dtypes that we list."""
    kinds = {"int64": pl.Int64, "float64": pl.Float64, "bool": pl.Boolean, "string": pl.String}
    schema = {array["name"]: kinds[array["dtype"]] for array in cli_json("ls", path)["arrays"]}
    out = export(path, tmp_path / "out.csv", "table", "--memory=1MiB")
    with out.open(newline="", encoding="utf-8") as file:  # polars leaves the quotes in a name doubled.
        assert next(csv.reader(file)) == list(schema)
    return pl.read_csv(out, has_header=False, skip_rows=1, schema=schema).to_dict(as_series=False)


WRITERS = {
    "pandas.csv": lambda path, table: nullable(table).to_csv(path, index=False),
    "pandas.tsv.gz": lambda path, table: nullable(table).to_csv(path, index=False, sep="\t"),
    "german.csv": lambda path, table: nullable(table).to_csv(path, index=False, sep=";", decimal=","),
    "utf16.csv": lambda path, table: nullable(table).to_csv(path, index=False, encoding="utf-16"),
    "polars.csv": lambda path, table: pl.DataFrame(table).write_csv(path),
    "pipes.csv": lambda path, table: pl.DataFrame(table).write_csv(path, separator="|", include_bom=True),
    "python.csv": with_python,
    "quoted.csv": lambda path, table: with_python(path, table, quoting=csv.QUOTE_NONNUMERIC),
    "polars.jsonl": lambda path, table: pl.DataFrame(table).write_ndjson(path),
    "python.jsonl": as_json_lines,
}


@pytest.mark.parametrize("name", WRITERS)
def test_tables(name, rng, tmp_path):
    for rows in (1, 2, 3, 5, 30, 3000):
        table = random_table(rng, rows)
        WRITERS[name](tmp_path / name, table)
        if name == "quoted.csv":  # It writes None as an empty string.
            table = {
                key: [value or "" for value in values] if isinstance(values[0], str) else values
                for key, values in table.items()
            }
        assert repr(table_of(tmp_path / name, tmp_path)) == repr(table)


def test_floats_are_rounded_correctly(rng, tmp_path):
    texts = [f"{rng.integers(10**18)}.{rng.integers(10**18)}e{rng.integers(-345, 300)}" for _ in range(5000)]
    # The hardest lie next to halfway between two floats.
    for value in rng.uniform(-1, 1, 20_000) * 10.0 ** rng.integers(-2, 15, 20_000):
        halfway = (Decimal(value) + Decimal(np.nextafter(value, 0))) / 2
        texts += [f"{Decimal(f'{halfway:.{digits}e}'):f}" for digits in (3, 16, 18, 19)]
    (tmp_path / "a.csv").write_text("\n".join(texts))
    assert_identical(np.load(export(tmp_path / "a.csv", tmp_path / "a.npy")), np.array([*map(float, texts)]))


@pytest.mark.parametrize("zone", [None, "UTC", "Asia/Kolkata", "America/New_York"])
@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_times(unit, zone, rng, tmp_path):
    times = rng.integers(0, 2 * 10**18, 50).astype("datetime64[ns]").astype(f"datetime64[{unit}]")
    column = pd.Series(times).dt.tz_localize("UTC").dt.tz_convert(zone)
    column.rename("t").to_csv(tmp_path / "a.csv", index=False)
    for path in (tmp_path / "a.csv", export(tmp_path / "a.csv", tmp_path / "b.csv", "table")):
        assert_identical(np.load(export(path, tmp_path / "a.npy", "t")), times)


@pytest.mark.parametrize("delimiter", [" ", ",", "\t", ", ", ";"])
def test_savetxt(delimiter, rng, tmp_path):
    for dtype, shape in (
        ("float64", (40, 3)),
        ("float64", (1, 9)),
        ("float64", (9,)),
        ("complex128", (5, 2)),
    ):
        values = random_array(rng, dtype, shape)
        np.savetxt(tmp_path / "a.txt", values, delimiter=delimiter, header="x y, z\nmore", footer="end")
        np.testing.assert_array_equal(
            np.load(export(tmp_path / "a.txt", tmp_path / "a.npy")), values, strict=True
        )


@pytest.mark.parametrize("dtype", NUMPY_DTYPES)
def test_our_matrices_read_back(dtype, rng, tmp_path):
    for shape in ((30, 4), (1, 9), (9,), (1,)):
        values = random_array(rng, dtype, shape)
        np.save(tmp_path / "a.npy", values)
        back = np.load(export(export(tmp_path / "a.npy", tmp_path / "a.csv"), tmp_path / "b.npy"))
        np.testing.assert_array_equal(back.astype(dtype), values, strict=True)


@pytest.mark.parametrize(
    "table",
    [
        {"a": ["", None, "x", "<NA>", None]},
        {"a": ["1 2", "3|4"]},
        {"0": [1, None, None], "1": ["2", "3", None]},
        {"# n": ["NA", "True", None], " b ": [" x", "# y", None], "c": [1.5, 2.5, None]},
        {"day": ["2024-01-01", "2024-01-02"], "list": ["1,5", "2,5"], "n": [1.5, 2.0]},
        {"a": ["1", "2"], "b": ["3", "x"]},
        {"late": [None] * 150 + ["1"], "flag": ["True"] * 151, "n": list(range(151))},
        {"land": ["US", "NA", None], "n": [1, 2, 3]},
    ],
)
def test_our_tables_read_back(table, tmp_path):
    as_json_lines(tmp_path / "a.jsonl", table)
    first = export(tmp_path / "a.jsonl", tmp_path / "a.csv", "table")
    cli("diff", tmp_path / "a.jsonl", first, status=0)
    frame = pd.read_csv(first, dtype=str, keep_default_na=False, na_values=["", "<NA>"])
    expected = {
        name: [None if value in (None, "", "<NA>") else str(value) for value in values]
        for name, values in table.items()
    }
    assert {name: [None if pd.isna(value) else value for value in frame[name]] for name in frame} == expected


def test_in_a_zip_beside_notes(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("t.csv", "a,b\n1,x\n2,y\n")
        archive.writestr("m.txt", "1.5 2\n3 4\n")
        archive.writestr("notes.txt", "a,b\n1,2\n")
        archive.writestr("log.json", '{"a":1}\n{"a":2}\n')
    assert cli_json("ls", tmp_path / "a.zip")["passed_over"] == {".json": 1, ".txt": 1}
    assert np.load(export(tmp_path / "a.zip", tmp_path / "a.npy", "m.txt/data")).tolist() == [
        [1.5, 2],
        [3, 4],
    ]
    assert np.load(export(tmp_path / "a.zip", tmp_path / "a.npy", "t.csv/a")).tolist() == [1, 2]


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.txt"])
def test_python_scripts(name, rng, tmp_path):
    values = random_array(rng, "float64", (6, 3))
    header = {"header": "a,b,c", "comments": "", "delimiter": ","} if "csv" in name else {}
    np.savetxt(tmp_path / name, values, **header)
    for array, expected in (("data", values), ("b" if header else "1", values[:, 1])):
        script, names = cli("show", tmp_path / name, array, "--slice=::-2", "--python").stdout, {}
        assert "pd.read_csv(" in script
        exec(script, names)  # noqa: S102 - running it is the test.
        assert_identical(names["array"], expected[::-2], script)


def columns_of(text, tmp_path):
    (tmp_path / "in.csv").write_text(text)
    out = export(tmp_path / "in.csv", tmp_path / "out.parquet", "table")
    return pl.read_parquet(out).to_dict(as_series=False)


@pytest.mark.parametrize("word", ["NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "#N/A"])
def test_missing_words_among_text(word, tmp_path):
    read = columns_of(f'a,n\nx,1\n{word},2\n"{word}",3\nNone,4\nNan,5\n', tmp_path)
    assert read["a"] == ["x", None, word, "None", "Nan"]
    assert pd.read_csv(tmp_path / "in.csv")["a"].isna()[1]
    np.save(tmp_path / "a.npy", np.array([["a", "b"], ["x", word]]))
    assert columns_of(export(tmp_path / "a.npy", tmp_path / "a.csv").read_text(), tmp_path)["b"] == [word]


def test_na_among_codes(tmp_path):
    read = columns_of('land,r,n\nUS,"US",1\nNA,NA,2\nnull,"DE",3\n', tmp_path)
    assert (read["land"], read["r"]) == (["US", "NA", None], ["US", None, "DE"])
    assert "'NA' is taken for a code" in cli("ls", tmp_path / "in.csv").stdout


def test_numbers_in_quotes(tmp_path):
    read = columns_of('town,pop,zip,"id",x\n"A, B","24702","007","1",0.5\nC,"8","120","2",1.5\n', tmp_path)
    assert (read["pop"], read["zip"], read["id"]) == ([24702, 8], ["007", "120"], ["1", "2"])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("state,2022\nAlabama,-29.17\nAlaska,-14\nIowa,9.5\n", ["state", "2022"]),
        ("1990,2010,state\n0.5,1.5,Iowa\n", ["1990", "2010", "state"]),
        ("state,2020\n" + "".join(f"s{i},{50_000 + i}\n" for i in range(5)), ["state", "2020"]),
        ("model,1,5\na,0.1,0.2\nb,0.3,0.4\nc,0.5,0.6\n", ["model", "1", "5"]),
        ("a,1,1\nb,0.1,0.2\nc,0.3,0.4\nd,0.5,0.6\n", ["0", "1", "2"]),
        ("a,5\nb,0.1\na,0.3\nb,0.5\n", ["0", "1"]),
        ("a,5\nb,0.1\nc,3\nd,0.5\n", ["0", "1"]),
        ("".join(f"film{i},{1990 + 3 * i}\n" for i in range(8)), ["0", "1"]),
        (
            "id,Rank,,,,,Age\n,a,b,c,d,e,Response\n7,1,2,3,4,5,30\n8,5,4,3,2,1,40\n",
            ["id", "Rank", *(f"Unnamed: {i}" for i in range(2, 6)), "Age"],
        ),
        ("Survey,by us,,\nid,a,b,c\n7,1,2,3\n8,3,2,1\n", ["id", "a", "b", "c"]),
    ],
)
def test_headers(text, names, tmp_path):
    assert list(columns_of(text, tmp_path)) == names
