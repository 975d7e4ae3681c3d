"""Describes a Python object for the window, and copies its values into shared memory.

No library is imported for that: if an object is of one, the user has imported it.

The description has "arrays", "tables" and, by group, "attributes". A table has "name", "rows", and "columns"
or an Arrow "file". An array has "name", "dtype", "shape", and one of these:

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
import decimal
import io
import numbers
import os
import sys
import uuid
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._shared_memory import SharedMemory

Entry = dict[str, Any]

# A cell of one of these is shown as its text.
_PRINTED = (datetime.date, datetime.time, datetime.timedelta, decimal.Decimal, os.PathLike, uuid.UUID)
_SCALARS = (str, bytes, numbers.Number, np.generic, type(None), *_PRINTED)


def _is(value: object, module: str, *names: str) -> bool:
    # A library that is still being imported may lack its classes.
    return any(isinstance(value, getattr(sys.modules.get(module), name, ())) for name in names)


def _is_picture(value: object) -> bool:
    return _is(value, "PIL.Image", "Image")


def _is_missing(cell: object) -> bool:
    pandas = sys.modules.get("pandas")
    return cell is None or (pandas is not None and (cell is pandas.NA or cell is pandas.NaT))


def _refuse(what: str, name: str) -> TypeError:
    return TypeError(f"tensorglass cannot show {what}" + (f", as {name!r} is" if name else ""))


def _type_of(value: object) -> str:
    return "an object of type " + f"{type(value).__module__}.{type(value).__qualname__}".removeprefix(
        "builtins."
    )


def as_text(value: object) -> str:
    """Without lone surrogates, which JSON cannot carry."""
    whole = "/".join(str(part) for part in value if part != "") if isinstance(value, tuple) else str(value)
    return whole.encode(errors="backslashreplace").decode()


def _attributes(attributes: Mapping[Any, Any]) -> Entry:
    def plain(value: Any) -> object:
        value = value.item() if isinstance(value, np.number | np.bool_) else value
        return value if type(value) in (bool, int, float, type(None)) else as_text(str(value))

    return {as_text(key): plain(value) for key, value in attributes.items()}


def _as_seen(picture: Any) -> Any:
    """Only grey, RGB and RGBA are drawn as they look."""
    if picture.mode in ("1", "L", "I", "F", "RGB", "RGBA") or picture.mode.startswith("I;16"):
        return picture
    has_alpha = picture.mode[-1] in "Aa" or "transparency" in picture.info
    return picture.convert("RGBA" if has_alpha else "RGB")


class Description:
    """What has been copied so far."""

    def __init__(self, memory: SharedMemory) -> None:
        self._memory = memory
        self._arrays: list[Entry] = []
        self._tables: list[Entry] = []
        self._attributes: dict[str, Entry] = {}
        self._around: set[int] = set()

    def finish(self) -> None:
        self._memory.seal({"arrays": self._arrays, "tables": self._tables, "attributes": self._attributes})

    def add(self, value: Any, path: str, own_name: str = "") -> None:
        """`path` leads to it from the object that is shown. If that is one array, it gets `own_name`."""
        if _is(value, "xarray", "Dataset"):
            self._add_dataset(value, path)
        elif _is(value, "pandas", "DataFrame"):
            self._add_frame(value, path)
        elif _is(value, "pyarrow", "Table", "RecordBatch"):
            self._add_arrow(value, path)
        elif _is(value, "pyarrow", "Array", "ChunkedArray"):
            self._add_arrow(sys.modules["pyarrow"].table({own_name or "values": value}), path)
        elif _is(value, "torch.nn", "Module"):
            self._add_module(value, path)
        elif isinstance(value, Mapping):
            self._add_members(value, value.items(), path)
        elif isinstance(value, tuple) and hasattr(value, "_fields"):
            self._add_members(value, zip(value._fields, value, strict=True), path)
        elif isinstance(value, list | tuple) and not self._forms_array(value, 0):
            self._add_members(value, enumerate(value), path)
        elif isinstance(value, np.ndarray) and value.dtype.names:
            self._add_records(value, path)
        else:
            is_album = isinstance(value, list | tuple) and any(map(_is_picture, value))
            name = path or ("images" if is_album else own_name)
            self._arrays.append({"name": name, **self._array(value, path)})

    def _forms_array(self, items: Sequence[Any], depth: int) -> bool:
        """Lists of numbers, text or pictures do. Arrays in a list stay apart."""
        return depth < 32 and all(
            self._forms_array(item, depth + 1)
            if type(item) in (list, tuple)
            else isinstance(item, _SCALARS) or _is_picture(item) or getattr(item, "shape", None) == ()
            for item in items
        )

    def _add_members(self, whole: object, members: Iterable[tuple[Any, Any]], path: str) -> None:
        if id(whole) in self._around:
            raise _refuse("an object that contains itself", path)
        self._around.add(id(whole))
        for key, value in members:
            if isinstance(value, _SCALARS) and not isinstance(value, numbers.Number | np.number | np.bool_):
                self._attributes.setdefault(path, {}).update(_attributes({key: value}))
            else:
                self.add(value, f"{path}/{as_text(key)}" if path else as_text(key) or "''")
        self._around.remove(id(whole))

    def _add_module(self, module: Any, path: str) -> None:
        state = module.state_dict(keep_vars=True)
        tensors = {name: value for name, value in state.items() if _is(value, "torch", "Tensor")}
        others = {name: value for name, value in state.items() if name not in tensors}
        gradients = {
            f"grad/{name}": tensor.grad
            for name, tensor in tensors.items()
            if tensor.is_leaf and tensor.grad is not None
        }
        # A quantised layer packs its weights in a tuple, beside their dtype.
        packed = {name: value for name, value in others.items() if isinstance(value, tuple | Mapping)}
        self._add_members(module, {**tensors, **packed, **gradients}.items(), path)
        notes = {"module": type(module).__name__} | {
            name: others[name] for name in others if name not in packed
        }
        self._attributes.setdefault(path, {}).update(_attributes(notes))

    def _add_dataset(self, dataset: Any, path: str) -> None:
        for name in (*dataset.data_vars, *dataset.coords):
            whole = f"{path}/{as_text(name)}" if path else as_text(name)
            entry = self._labelled(dataset[name], whole)
            self._arrays.append({"name": whole, "auxiliary": name in dataset.coords, **entry})
        self._attributes.setdefault(path, {}).update(_attributes(dataset.attrs))

    def _add_frame(self, frame: Any, path: str) -> None:
        index = frame.index
        columns = [(as_text(name), frame.iloc[:, place]) for place, name in enumerate(frame.columns)]
        # "index" is a row's position in every filter and selection.
        if index.name is not None or not index.equals(sys.modules["pandas"].RangeIndex(len(index))):
            columns[:0] = [
                ("row label" if name is None else as_text(name), index.get_level_values(level))
                for level, name in enumerate(index.names)
            ]
        described = [{"name": name, **self._column(values, name)} for name, values in columns]
        self._tables.append({"name": path, "rows": len(frame), "columns": described})

    def _add_arrow(self, table: Any, path: str) -> None:
        begin = self._memory.align()
        with sys.modules["pyarrow"].ipc.new_stream(self._memory, table.schema) as writer:
            writer.write(table)
        extent = [begin, self._memory.tell() - begin]
        self._tables.append({"name": path, "rows": table.num_rows, "file": extent, "columns": []})

    def _add_records(self, records: NDArray[Any], path: str) -> None:
        fields = {name: records[name] for name in records.dtype.names or ()}
        if records.ndim != 1 or any(field.dtype.names for field in fields.values()):
            self._add_members(records, fields.items(), path)
            return
        columns = [{"name": as_text(name), **self._values(field, name)} for name, field in fields.items()]
        self._tables.append({"name": path, "rows": len(records), "columns": columns})

    def _array(self, value: Any, name: str) -> Entry:
        if _is(value, "torch", "Tensor"):
            return self._tensor(value, name)
        if _is(value, "xarray", "DataArray", "Variable"):
            return self._labelled(value, name)
        if _is(value, "pandas", "Series"):
            labels = value.index.to_flat_index() if value.index.nlevels == 1 else value.index.map(as_text)
            axis: Entry = {"name": as_text(labels.name or "")}
            if not labels.equals(sys.modules["pandas"].RangeIndex(len(labels))):
                axis["coordinates"] = self._column(
                    labels.astype(object) if labels.dtype == "category" else labels, name
                )
            return {**self._column(value, name), "axes": [axis] if axis != {"name": ""} else []}
        if _is(value, "pandas", "Index", "Categorical"):
            return self._column(value, name)
        if _is(value, "scipy.sparse", "sparray", "spmatrix"):
            entries = value.tocoo()
            places = getattr(entries, "coords", None) or (entries.row, entries.col)
            return self._sparse(entries.shape, np.stack(places, 1), self._values(entries.data, name))
        if _is_picture(value):
            pixels = np.asarray(_as_seen(value))
            axes = [{"name": axis} for axis in ("y", "x", "channel")] if pixels.ndim == 3 else []
            return {**self._values(pixels, name), "axes": axes}
        if isinstance(value, list | tuple):
            return self._list(value, name)
        if (
            isinstance(value, numbers.Number)
            or hasattr(value, "__array__")
            or hasattr(value, "__array_interface__")
        ):
            return self._values(value if isinstance(value, np.ma.MaskedArray) else np.asarray(value), name)
        raise _refuse(_type_of(value), name)

    def _list(self, items: Sequence[Any], name: str) -> Entry:
        cells = np.empty(len(items), object)
        for place, item in enumerate(items):
            cells[place] = (
                item.item() if getattr(item, "shape", None) == () and hasattr(item, "device") else item
            )
        return self._cells(cells, name)

    def _tensor(self, tensor: Any, name: str) -> Entry:
        torch = sys.modules["torch"]
        if torch.nn.parameter.is_lazy(tensor):
            return {"dtype": "float32", "shape": [], "error": "it has no values until its module has run"}
        if tensor.is_nested:
            return self._list([part.detach().cpu().numpy() for part in tensor.unbind()], name)
        tensor = tensor.dequantize() if tensor.is_quantized else tensor.detach()
        dtype = str(tensor.dtype).removeprefix("torch.")
        if tensor.is_meta:
            return {
                "dtype": dtype,
                "shape": tensor.shape,
                "error": "it is on the meta device, which has no values",
            }
        tensor = tensor.cpu().resolve_conj().resolve_neg()
        if tensor.layout != torch.strided:
            entries = tensor.to_sparse_coo().coalesce()
            if entries.dense_dim() > 0:
                return self._tensor(entries.to_dense(), name)
            return self._sparse(
                tensor.shape, entries.indices().numpy().T, self._tensor(entries.values(), name)
            )
        # NumPy lacks these, so it carries their bits.
        if dtype == "bfloat16" or dtype.startswith("float8"):
            bits = tensor.view(torch.int16 if dtype == "bfloat16" else torch.uint8)
            return {**self._values(bits.numpy(), name), "dtype": dtype}
        try:
            values = tensor.numpy()
        except (TypeError, RuntimeError) as error:
            raise _refuse(f"{_type_of(tensor)} with the dtype {tensor.dtype}", name) from error
        return self._values(values, name)

    def _sparse(self, shape: Sequence[int], indices: NDArray[Any], entries: Entry) -> Entry:
        places = self._values(indices.astype("i8", copy=False), "")
        return {"dtype": entries["dtype"], "shape": shape, "indices": places, "entries": entries}

    def _labelled(self, variable: Any, name: str) -> Entry:
        def entry_of(each: Any) -> Entry:
            unit = as_text(each.attrs.get("units", ""))
            return {**self._values(each.values, name), "attributes": _attributes(each.attrs), "unit": unit}

        axes: list[Entry] = [{"name": as_text(dim)} for dim in variable.dims]
        for axis, dim in zip(axes, variable.dims, strict=True):
            if dim in getattr(variable, "coords", ()):
                coordinates = variable.coords[dim]
                is_plain = coordinates.dtype != object
                axis["coordinates"] = (
                    entry_of(coordinates)
                    if is_plain
                    else self._strings(list(map(as_text, coordinates.values)))
                )
        return {**entry_of(variable), "axes": axes}

    def _column(self, column: Any, name: str) -> Entry:
        """Of pandas."""
        values, dtype = getattr(column, "array", column), column.dtype
        if isinstance(dtype, np.dtype) and dtype.kind != "O":
            return self._values(np.asarray(values), name)
        present = ~np.asarray(values.isna())
        if dtype == "category" and dtype.categories.dtype.kind not in "biuf":
            entry = {**self._values(values.codes, name), "classes": list(map(as_text, dtype.categories))}
        elif getattr(dtype, "tz", None):
            clock = str(dtype.tz).replace("UTC+", "+").replace("UTC-", "-")
            return {**self._values(values.tz_convert(None).to_numpy(), name), "zone": clock}
        elif getattr(dtype, "numpy_dtype", np.dtype(object)).kind in "biuf":
            entry = self._values(values.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0)), name)
        else:
            return self._cells(np.where(present, np.asarray(values.astype(object)), None), name)
        return self._with_validity(entry, present)

    def _with_validity(self, entry: Entry, present: NDArray[np.bool_]) -> Entry:
        return entry if present.all() else {**entry, "validity": self._values(present, "")}

    def _values(self, array: NDArray[Any], name: str) -> Entry:
        if isinstance(array, np.ma.MaskedArray):
            present = ~np.ma.getmaskarray(array)
            if array.dtype.kind == "O":
                return self._cells(np.where(present, array.data, None), name)
            return self._with_validity(self._values(array.data, name), present)
        dtype = array.dtype
        if dtype.kind in "OSTU":
            return self._cells(array.astype(object, copy=False), name)
        if dtype.name in ("int2", "int4", "uint2", "uint4"):
            return self._values(array.astype("i1"), name)
        if dtype.kind in "mM" and (unit := np.datetime_data(dtype))[1] != 1:
            return self._values(array.astype(f"{dtype.kind}8[{unit[0]}]"), name)
        if dtype.name.startswith("void") or dtype.names or dtype.char in "gG":
            raise _refuse(f"an array of {dtype}", name)
        offset, strides = self._memory.add(array)
        return {"dtype": dtype.name, "shape": array.shape, "offset": offset, "strides": strides}

    def _strings(self, texts: Sequence[str | bytes]) -> Entry:
        parts = [
            text if isinstance(text, bytes) else text.encode(errors="backslashreplace") for text in texts
        ]
        extent = [self._memory.align(), self._memory.write(b"".join(parts))]
        return {"dtype": "string", "shape": [len(parts)], "text": extent, "offsets": self._offsets(parts)}

    def _offsets(self, parts: Sequence[Any]) -> Entry:
        return self._values(np.cumsum([0, *map(len, parts)], dtype="i8"), "")

    def _cells(self, cells: NDArray[np.object_], name: str) -> Entry:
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

        if known and cells.ndim == 1 and all(map(_is_picture, examples)):
            entry = {**self._strings(filled(map(_file_of, known), b"")), "pictures": True}
        elif known and cells.ndim == 1 and all_are(list, tuple, np.ndarray):
            return self._lists(filled(known, None), present, name)
        elif all_are(int, float, complex, np.number, np.bool_) and (exact := _exactly(known)) is not None:
            values = np.zeros(len(flat), exact.dtype)
            values[present] = exact
            entry = self._values(values.reshape(cells.shape), name)
        elif all_are(bytes):
            entry = {**self._strings(filled(known, b"")), "binary": True}
        elif strangers := [cell for cell in examples if not _prints_as_itself(cell)]:
            raise _refuse(f"an array that holds {_type_of(strangers[0])}", name)
        else:
            entry = self._strings(filled(map(str, known), ""))
        return self._with_validity({**entry, "shape": cells.shape}, present.reshape(cells.shape))

    def _lists(self, rows: list[Any], present: NDArray[np.bool_], name: str) -> Entry:
        rows = [() if row is None else row for row in rows]
        if all(isinstance(row, np.ndarray) and row.ndim > 0 for row in rows if len(row)):
            arrays = [row for row in rows if len(row)]
            is_joinable = arrays and len({(row.shape[1:], row.dtype) for row in arrays}) == 1
        else:
            is_joinable = False
        if is_joinable:
            items = self._values(np.concatenate(arrays), name)
        else:
            items = self._list([cell for row in rows for cell in row], name)
        if "items" in items or "pictures" in items:
            raise _refuse("lists of lists of several lengths", name)
        lengths = set(map(len, rows))
        if len(lengths) == 1 and present.all():
            return _split_rows(items, len(rows), lengths.pop())
        entry = {
            "dtype": items["dtype"],
            "shape": [len(rows)],
            "items": items,
            "offsets": self._offsets(rows),
        }
        return self._with_validity(entry, present)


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
    return isinstance(cell, (*_SCALARS, list, tuple, dict, set)) or _is(cell, "pandas", "Period", "Interval")


def _file_of(picture: Any) -> bytes:
    file = io.BytesIO()
    _as_seen(picture).save(file, "TIFF", compression="raw")
    return file.getvalue()
