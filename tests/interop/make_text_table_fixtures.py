"""Remakes tests/fixtures/csv and tests/fixtures/jsonl with pandas, polars, NumPy and Python's own modules."""

import csv
import gzip
import hashlib
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from support import FIXTURES, canonical_bytes, dtype_name


def describe(name: str, values: np.ndarray, dtype: str = "") -> dict[str, object]:
    """`dtype` is for a column that is hashed as another: see `readWhole` in tests/support/reading.h."""
    digest = hashlib.sha256(canonical_bytes(values)).hexdigest()
    return {
        "name": name,
        "dtype": dtype or dtype_name(values.dtype),
        "shape": list(values.shape),
        "sha256": digest,
    }


def write(
    name: str, content: str | bytes, format_name: str, arrays: list[dict], also: list[dict] | None = None
) -> None:
    path = FIXTURES / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    expected = {"format": format_name, "arrays": arrays} | ({"also": also} if also else {})
    Path(f"{path}.expected.json").write_text(json.dumps(expected, indent=1) + "\n")


def main() -> None:
    columns = {
        "id": np.array([-(2**63), 7, 2**63 - 1]),
        "x": np.array([0.1, -1234.5e-300, np.inf]),
        "flag": np.array([True, False, True]),
        "text": np.array(['a, "b"', "007", "é\nline"]),
        "day": np.array(["2024-02-29", "1969-12-31", "2000-01-01"], "datetime64[D]"),
        "time": np.array(["2024-02-29T12:00:00.000001", "1969-12-31T23:59", "2000-01-01"], "datetime64[us]"),
    }
    described = [describe(*column) for column in columns.items()]
    frame = pd.DataFrame(columns).assign(gaps=pd.array([1, None, 3], "Int64"), note=["a", None, "NA"])
    gaps = [
        describe("gaps", np.array([1, np.nan, 3]), "int64"),
        describe("note", np.array(["a", "<missing>", "<missing>"])),
    ]
    write("csv/pandas.csv", frame.to_csv(), "csv", [describe("Unnamed: 0", np.arange(3)), *described, *gaps])
    semicolons = frame.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
    write("csv/spreadsheet.csv", f"\ufeffResults;;;;;;;\r\n\r\n{semicolons}", "csv", described + gaps)
    write("csv/utf16.tsv", frame.to_csv(index=False, sep="\t").encode("utf-16"), "tsv", described + gaps)
    write(
        "csv/polars.csv.gz",
        gzip.compress(pl.DataFrame(columns).write_csv().encode(), mtime=0),
        "csv",
        described,
    )

    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([["code", "n"], ["12", 2**64 - 1], ["", 0]])
    unsigned = describe("n", np.array([2**64 - 1, 0], "uint64"))
    write("csv/python.csv", text.getvalue(), "csv", [describe("code", np.array(["12", ""])), unsigned])

    matrix = np.array([[0.1, np.nan, -0.0], [1e300, -np.inf, 5e-324]])
    for name, values in (
        ("savetxt.txt", matrix),
        ("complex.txt", np.array([[1 + 2j, -0.5j], [3, 1e-9 - 1j]])),
    ):
        text = io.StringIO()
        np.savetxt(text, values, header="made by\nnumpy")
        parts = [describe(str(number), column) for number, column in enumerate(values.T)]
        write(f"csv/{name}", text.getvalue(), "csv", parts, [describe("data", values)])

    plain = {name: columns[name] for name in ("id", "flag", "text")}
    write(
        "jsonl/polars.jsonl",
        pl.DataFrame(plain).write_ndjson(),
        "jsonl",
        [describe(*item) for item in plain.items()],
    )
    rows = [
        {"x": np.nan, "box": {"at": [[1, 2], [3, 4]]}, "tokens": [5], "any": 1},
        {"x": 2, "box": {"at": [[5, 6], [7, 8]]}, "tokens": [1, 2], "any": {"a": "é"}},
    ]
    items = np.array(
        [f"int64 ({len(row['tokens'])},)".encode() + bytes(np.array(row["tokens"])) for row in rows], object
    )
    ragged = b"".join(len(item).to_bytes(8, "little") + item for item in items)
    nested = [
        describe("x", np.array([np.nan, 2])),
        describe("box/at", np.arange(1, 9).reshape(2, 2, 2)),
        {
            "name": "tokens",
            "dtype": "list of int64",
            "shape": [2],
            "sha256": hashlib.sha256(ragged).hexdigest(),
        },
        describe("any", np.array([json.dumps(row["any"]) for row in rows])),
    ]
    write("jsonl/nested.jsonl", "".join(json.dumps(row) + "\n" for row in rows), "jsonl", nested)


if __name__ == "__main__":
    main()
