"""Copies values into shared memory, and gives the entries that describe them.

An entry has "dtype", "shape", and one of these:

- "offset" and "strides", for numbers;
- "text" and "offsets", for strings, or with "pictures" for their files;
- "items" and "offsets", for lists of several lengths;
- "indices" and "entries", if it is sparse;
- "error".

It may have "validity", "classes", "axes", "attributes", "unit", "zone", "binary" and "auxiliary".
core/formats/python/shown_object.cpp reads it.
"""

from __future__ import annotations

import datetime
import io
import numbers
import os
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._shared_memory import SharedMemory

Entry = dict[str, Any]

# A cell of one of these is shown as its text.
_PRINTED = (datetime.date, datetime.time, datetime.timedelta, os.PathLike)
_SCALARS = (str, bytes, numbers.Number, np.generic, type(None), *_PRINTED)


def is_of(value: object, module: str, *names: str) -> bool:
    # A library that is still being imported may lack its classes.
    return any(isinstance(value, getattr(sys.modules.get(module), name, ())) for name in names)


def is_scalar(value: object) -> bool:
    return isinstance(value, _SCALARS) or is_of(value, "uuid", "UUID")


def is_picture(value: object) -> bool:
    return is_of(value, "PIL.Image", "Image")


def _is_missing(cell: object) -> bool:
    pandas = sys.modules.get("pandas")
    if cell is None or cell is np.ma.masked:
        return True
    return pandas is not None and (cell is pandas.NA or cell is pandas.NaT)


def refusal(what: str, name: str) -> TypeError:
    return TypeError(f"tensorglass cannot show {what}" + (f", as {name!r} is" if name else ""))


def type_of(value: object) -> str:
    return "an object of type " + f"{type(value).__module__}.{type(value).__qualname__}".removeprefix(
        "builtins."
    )


def as_text(value: object) -> str:
    """Without lone surrogates, which JSON cannot carry."""
    whole = "/".join(str(part) for part in value if part != "") if isinstance(value, tuple) else str(value)
    return whole.encode(errors="backslashreplace").decode()


def as_seen(picture: Any) -> Any:
    """Only grey, RGB and RGBA are drawn as they look."""
    if picture.mode in ("1", "L", "I", "F", "RGB", "RGBA") or picture.mode.startswith("I;16"):
        return picture
    has_alpha = picture.mode[-1] in "Aa" or "transparency" in picture.info
    return picture.convert("RGBA" if has_alpha else "RGB")


class Encoder:
    """Each `name` is only for the message of a TypeError."""

    def __init__(self, memory: SharedMemory) -> None:
        self._memory = memory

    def sequence(self, items: Sequence[Any], name: str) -> Entry:
        cells = np.empty(len(items), object)
        for place, item in enumerate(items):
            is_tensor = getattr(item, "shape", None) == () and not isinstance(item, np.generic)
            cells[place] = None if np.ma.is_masked(item) and is_tensor else item.item() if is_tensor else item
        return self.cells(cells, name)

    def labels(self, values: Iterable[Any]) -> Entry:
        """One text for each, though it be a tuple."""
        return self.strings(list(map(as_text, values)))

    def sparse(self, shape: Sequence[int], indices: NDArray[Any], entries: Entry) -> Entry:
        places = self.values(indices.astype("i8", copy=False), "")
        return {"dtype": entries["dtype"], "shape": shape, "indices": places, "entries": entries}

    def with_validity(self, entry: Entry, present: NDArray[np.bool_]) -> Entry:
        return entry if present.all() else {**entry, "validity": self.values(present, "")}

    def values(self, array: NDArray[Any], name: str) -> Entry:
        if isinstance(array, np.ma.MaskedArray):
            present = ~np.ma.getmaskarray(array)
            if array.dtype.kind == "O":
                return self.cells(np.where(present, array.data, np.array(None)), name)
            return self.with_validity(self.values(array.data, name), present)
        dtype = array.dtype
        if dtype.kind in "OSTU":
            return self.cells(array.astype(object, copy=False), name)
        if dtype.name in ("int2", "int4", "uint2", "uint4"):
            return self.values(array.astype("i1"), name)
        if dtype.kind in "mM" and (unit := np.datetime_data(dtype))[1] != 1:
            return self.values(array.astype(f"{dtype.kind}8[{unit[0]}]"), name)
        if dtype.name.startswith("void") or dtype.names or dtype.char in "gG":
            raise refusal(f"an array of {dtype}", name)
        offset, strides = self._memory.add(array)
        return {"dtype": dtype.name, "shape": array.shape, "offset": offset, "strides": strides}

    def strings(self, texts: Sequence[str | bytes]) -> Entry:
        parts = [
            text if isinstance(text, bytes) else text.encode(errors="backslashreplace") for text in texts
        ]
        extent = [self._memory.align(), self._memory.write(b"".join(parts))]
        return {"dtype": "string", "shape": [len(parts)], "text": extent, "offsets": self._offsets(parts)}

    def _offsets(self, parts: Sequence[Any]) -> Entry:
        return self.values(np.cumsum([0, *map(len, parts)], dtype="i8"), "")

    def cells(self, cells: NDArray[np.object_], name: str) -> Entry:
        """Python objects, which must be alike but for those that are missing."""
        flat = cells.reshape(-1).tolist()
        present = np.array([not _is_missing(cell) for cell in flat], bool)
        known = [cell for cell, is_there in zip(flat, present, strict=True) if is_there]
        examples = {type(cell): cell for cell in known}.values()

        def all_are(*types: type) -> bool:
            return all(isinstance(cell, types) for cell in examples)

        def filled(converted: Iterable[Any], blank: Any) -> list[Any]:
            rest = iter(converted)
            return [next(rest) if is_there else blank for is_there in present]

        if known and cells.ndim == 1 and all(map(is_picture, examples)):
            entry = {**self.strings(filled(map(_file_of, known), b"")), "pictures": True}
        elif known and cells.ndim == 1 and all_are(list, tuple, np.ndarray):
            return self._lists(filled(known, None), present, name)
        elif (all_are(int, float, complex, np.number, np.bool_) or all_are(np.datetime64)) and (
            exact := _exactly(known)
        ) is not None:
            values = np.zeros(len(flat), exact.dtype)
            values[present] = exact
            entry = self.values(values.reshape(cells.shape), name)
        elif all_are(bytes):
            entry = {**self.strings(filled(known, b"")), "binary": True}
        elif strangers := [cell for cell in examples if not _prints_as_itself(cell)]:
            raise refusal(f"an array that holds {type_of(strangers[0])}", name)
        else:
            entry = self.strings(filled(map(str, known), ""))
        return self.with_validity({**entry, "shape": cells.shape}, present.reshape(cells.shape))

    def _lists(self, rows: list[Any], present: NDArray[np.bool_], name: str) -> Entry:
        rows = [() if row is None else row for row in rows]
        if all(isinstance(row, np.ndarray) and row.ndim > 0 for row in rows if len(row)):
            arrays = [row for row in rows if len(row)]
            is_joinable = arrays and len({(row.shape[1:], row.dtype) for row in arrays}) == 1
        else:
            is_joinable = False
        if is_joinable:
            join = np.ma.concatenate if any(map(np.ma.isMaskedArray, arrays)) else np.concatenate
            items = self.values(join(arrays), name)
        else:
            items = self.sequence([cell for row in rows for cell in row], name)
        if "items" in items or "pictures" in items:
            raise refusal("lists of lists of several lengths", name)
        lengths = set(map(len, rows))
        if len(lengths) == 1 and present.all():
            return _split_rows(items, len(rows), lengths.pop())
        entry = {
            "dtype": items["dtype"],
            "shape": [len(rows)],
            "items": items,
            "offsets": self._offsets(rows),
        }
        return self.with_validity(entry, present)


def _split_rows(entry: Entry, rows: int, length: int) -> Entry:
    """The same values, with the first axis cut into so many rows of that length."""
    split = {**entry, "shape": [rows, length, *entry["shape"][1:]]}
    if "strides" in entry:
        split["strides"] = [length * entry["strides"][0], *entry["strides"]]
    if "validity" in entry:
        split["validity"] = _split_rows(entry["validity"], rows, length)
    return split


def _exactly(cells: list[Any]) -> NDArray[Any] | None:
    """None if no dtype holds them all, as NumPy would round large integers."""
    values = np.array(cells)
    rounds = values.dtype.kind in "fc" and any(
        isinstance(cell, int | np.integer) and abs(int(cell)) > 2**53 for cell in cells
    )
    return None if rounds or values.dtype.kind == "O" else values


def _prints_as_itself(cell: object) -> bool:
    return (
        is_scalar(cell)
        or isinstance(cell, list | tuple | dict | set)
        or is_of(cell, "pandas", "Period", "Interval")
    )


def _file_of(picture: Any) -> bytes:
    file = io.BytesIO()
    as_seen(picture).save(file, "TIFF", compression="raw")
    return file.getvalue()
