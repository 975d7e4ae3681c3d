"""Describes a Python object for the window, and copies its values into shared memory.

No library is imported for that: if an object is of one, the user has imported it.

The description has "arrays", "tables" and, by group, "attributes". A table has "name", "rows", and "columns" or
an Arrow "file". An array or a column is an entry of the Encoder's, with a "name".
"""

from __future__ import annotations

import datetime
import enum
import numbers
import sys
import types
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._encode import Encoder, Entry, as_seen, as_text, is_of, is_picture, is_scalar, refusal, type_of
from ._shared_memory import SharedMemory


def _attributes(attributes: Mapping[Any, Any]) -> Entry:
    def plain(value: Any) -> object:
        value = value.item() if isinstance(value, np.number | np.bool_) else value
        return value if type(value) in (bool, int, float, type(None)) else as_text(str(value))

    return {as_text(key): plain(value) for key, value in attributes.items()}


def _is_setting(value: object) -> bool:
    """What a checkpoint holds beside its numbers. Its text says it all."""
    if is_scalar(value):
        return not isinstance(value, numbers.Number | np.number | np.bool_)
    return (
        isinstance(
            value, set | frozenset | type | np.dtype | enum.Enum | types.FunctionType | types.SimpleNamespace
        )
        or is_of(value, "argparse", "Namespace")
        or is_of(value, "torch", "device", "dtype")
    )


def _is_row(value: object) -> bool:
    return isinstance(value, Mapping) and all(
        is_scalar(cell) or getattr(cell, "shape", None) == () for cell in value.values()
    )


def _times_of(column: Any) -> tuple[NDArray[Any], str] | None:
    """Those of pandas with a zone or from Arrow: as NumPy's in UTC, and the zone's name. None for dates."""
    pandas = sys.modules["pandas"]
    if column.dtype.kind == "m":
        return pandas.TimedeltaIndex(column).to_numpy(), ""
    if str(column.dtype).startswith("date") and "[pyarrow]" in str(column.dtype):
        return None
    times = pandas.DatetimeIndex(column)
    if times.tz is None:
        return times.to_numpy(), ""
    # A zone of dateutil's has only its file, or a fixed offset.
    zone = getattr(times.tz, "_filename", str(times.tz)).rpartition("zoneinfo/")[2]
    if (offset := times.tz.utcoffset(None)) and "/" not in zone:
        zone = str(datetime.timezone(offset)).removeprefix("UTC")
    return times.tz_convert(None).to_numpy(), "UTC" if "(" in zone else zone


class Description:
    """What has been copied so far.

    Attributes:
        index_columns: For each DataFrame by its path, how many columns its index takes in front.
    """

    def __init__(self, memory: SharedMemory) -> None:
        self._memory = memory
        self._encoder = Encoder(memory)
        self._arrays: list[Entry] = []
        self._tables: list[Entry] = []
        self._attributes: dict[str, Entry] = {}
        self._around: set[int] = set()
        self.index_columns: dict[str, int] = {}

    def finish(self) -> None:
        self._memory.seal({"arrays": self._arrays, "tables": self._tables, "attributes": self._attributes})

    def add(self, value: Any, path: str, own_name: str = "") -> None:
        """`path` leads to it from the object that is shown. If that is one array, it gets `own_name`."""
        if is_of(value, "xarray", "Dataset"):
            self._add_dataset(value, path)
        elif is_of(value, "pandas", "DataFrame"):
            self._add_frame(value, path)
        elif is_of(value, "pyarrow", "Table", "RecordBatch"):
            self._add_arrow(value, path)
        elif is_of(value, "pyarrow", "Array", "ChunkedArray"):
            self._add_arrow(sys.modules["pyarrow"].table({own_name or "values": value}), path)
        elif is_of(value, "datasets", "Dataset"):
            self._add_arrow(value.with_format("arrow")[:], path)
        elif is_of(value, "polars", "DataFrame", "Series"):
            frame = value.to_frame() if is_of(value, "polars", "Series") else value
            self._add_stream(frame.write_ipc_stream, len(frame), path)
        elif is_of(value, "torch.nn", "Module"):
            self._add_module(value, path)
        elif isinstance(value, Mapping):
            self._add_members(value, value.items(), path)
        elif isinstance(value, tuple) and hasattr(value, "_fields"):
            self._add_members(value, zip(value._fields, value, strict=True), path)
        elif isinstance(value, list | tuple) and value and all(map(_is_row, value)):
            self._add_rows(value, path)
        elif isinstance(value, list | tuple) and not self._forms_array(value, 0):
            self._add_members(value, enumerate(value), path)
        elif isinstance(value, np.ndarray) and value.dtype.names:
            self._add_records(value, path)
        else:
            is_album = isinstance(value, list | tuple) and any(map(is_picture, value))
            name = path or ("images" if is_album else own_name)
            self._arrays.append({"name": name, **self._array(value, path)})

    def _forms_array(self, items: Sequence[Any], depth: int) -> bool:
        """Lists of numbers, text or pictures do. Arrays in a list stay apart."""
        return depth < 32 and all(
            self._forms_array(item, depth + 1)
            if type(item) in (list, tuple)
            else is_scalar(item) or is_picture(item) or getattr(item, "shape", None) == ()
            for item in items
        )

    def _add_members(self, whole: object, members: Iterable[tuple[Any, Any]], path: str) -> None:
        if id(whole) in self._around:
            raise refusal("an object that contains itself", path)
        self._around.add(id(whole))
        for key, value in members:
            if _is_setting(value):
                self._attributes.setdefault(path, {}).update(_attributes({key: value}))
            else:
                self.add(value, f"{path}/{as_text(key)}" if path else as_text(key) or "''")
        self._around.remove(id(whole))

    def _add_module(self, module: Any, path: str) -> None:
        state = module.state_dict(keep_vars=True)
        tensors = {name: value for name, value in state.items() if is_of(value, "torch", "Tensor")}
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
                ("row name" if name is None else as_text(name), index.get_level_values(level))
                for level, name in enumerate(index.names)
            ]
        self.index_columns[path] = len(columns) - frame.shape[1]
        described = [{"name": name, **self._column(values, name)} for name, values in columns]
        self._tables.append({"name": path, "rows": len(frame), "columns": described})

    def _add_rows(self, rows: Sequence[Mapping[Any, Any]], path: str) -> None:
        columns = [
            {"name": as_text(key), **self._encoder.sequence([row.get(key) for row in rows], as_text(key))}
            for key in dict.fromkeys(key for row in rows for key in row)
        ]
        self._tables.append({"name": path, "rows": len(rows), "columns": columns})

    def _add_arrow(self, table: Any, path: str) -> None:
        def write(file: SharedMemory) -> None:
            with sys.modules["pyarrow"].ipc.new_stream(file, table.schema) as writer:
                writer.write(table)

        self._add_stream(write, table.num_rows, path)

    def _add_stream(self, write: Callable[[SharedMemory], object], rows: int, path: str) -> None:
        begin = self._memory.align()
        write(self._memory)
        extent = [begin, self._memory.tell() - begin]
        self._tables.append({"name": path, "rows": rows, "file": extent, "columns": []})

    def _add_records(self, records: NDArray[Any], path: str) -> None:
        fields = {name: records[name] for name in records.dtype.names or ()}
        if records.ndim != 1 or any(field.dtype.names for field in fields.values()):
            self._add_members(records, fields.items(), path)
            return
        columns = [
            {"name": as_text(name), **self._encoder.values(field, name)} for name, field in fields.items()
        ]
        self._tables.append({"name": path, "rows": len(records), "columns": columns})

    def _array(self, value: Any, name: str) -> Entry:
        if is_of(value, "torch", "Tensor"):
            return self._tensor(value, name)
        if is_of(value, "xarray", "DataArray", "Variable"):
            return self._labelled(value, name)
        if is_of(value, "pandas", "Series"):
            labels = value.index
            axis: Entry = {"name": as_text(labels.name or "")}
            if labels.dtype.kind == "O":
                axis["coordinates"] = self._encoder.labels(labels)
            elif not labels.equals(sys.modules["pandas"].RangeIndex(len(labels))):
                axis["coordinates"] = self._column(labels, name)
            return {**self._column(value, name), "axes": [axis] if axis != {"name": ""} else []}
        if is_of(value, "pandas", "Index", "Categorical"):
            return self._column(value, name)
        if is_of(value, "scipy.sparse", "sparray", "spmatrix"):
            entries = value.tocoo()
            places = getattr(entries, "coords", None) or (entries.row, entries.col)
            return self._encoder.sparse(
                entries.shape, np.stack(places, 1), self._encoder.values(entries.data, name)
            )
        if is_picture(value):
            pixels = np.asarray(as_seen(value))
            axes = [{"name": axis} for axis in ("y", "x", "channel")] if pixels.ndim == 3 else []
            return {**self._encoder.values(pixels, name), "axes": axes}
        if isinstance(value, list | tuple):
            return self._encoder.sequence(value, name)
        # As one array, another library's table would lose its columns' names and types.
        if hasattr(type(value), "columns"):
            raise refusal(f"{type_of(value)}; convert it to a table of pandas or Arrow", "")
        if (
            isinstance(value, numbers.Number)
            or hasattr(value, "__array__")
            or hasattr(value, "__array_interface__")
        ):
            return self._encoder.values(
                value if isinstance(value, np.ma.MaskedArray) else np.asarray(value), name
            )
        raise refusal(type_of(value), name)

    def _tensor(self, tensor: Any, name: str) -> Entry:
        torch = sys.modules["torch"]
        if torch.nn.parameter.is_lazy(tensor):
            return {"dtype": "float32", "shape": [], "error": "it has no values until its module has run"}
        if tensor.is_nested:
            return self._encoder.sequence([part.detach().cpu().numpy() for part in tensor.unbind()], name)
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
            return self._encoder.sparse(
                tensor.shape, entries.indices().numpy().T, self._tensor(entries.values(), name)
            )
        # NumPy lacks these, so it carries their bits.
        if dtype == "bfloat16" or dtype.startswith("float8"):
            bits = tensor.view(torch.int16 if dtype == "bfloat16" else torch.uint8)
            return {**self._encoder.values(bits.numpy(), name), "dtype": dtype}
        try:
            values = tensor.numpy()
        except (TypeError, RuntimeError) as error:
            raise refusal(f"{type_of(tensor)} with the dtype {tensor.dtype}", name) from error
        return self._encoder.values(values, name)

    def _labelled(self, variable: Any, name: str) -> Entry:
        def entry_of(each: Any, are_labels: bool) -> Entry:
            are_labels = are_labels and each.dtype == object and each.ndim == 1
            entry = (
                self._encoder.labels(each.values) if are_labels else self._encoder.values(each.values, name)
            )
            return {
                **entry,
                "attributes": _attributes(each.attrs),
                "unit": as_text(each.attrs.get("units", "")),
            }

        axes: list[Entry] = [{"name": as_text(dim)} for dim in variable.dims]
        for axis, dim in zip(axes, variable.dims, strict=True):
            if dim in getattr(variable, "coords", ()):
                axis["coordinates"] = entry_of(variable.coords[dim], are_labels=True)
        is_coordinate = getattr(variable, "name", None) in getattr(variable, "coords", ())
        return {**entry_of(variable, is_coordinate), "axes": axes}

    def _column(self, column: Any, name: str) -> Entry:
        """Of pandas."""
        values, dtype = getattr(column, "array", column), column.dtype
        if isinstance(dtype, np.dtype) and dtype.kind != "O":
            return self._encoder.values(np.asarray(values), name)
        present = ~np.asarray(values.isna())
        if dtype == "category" and dtype.categories.dtype.kind not in "biuf":
            entry = {
                **self._encoder.values(values.codes, name),
                "classes": list(map(as_text, dtype.categories)),
            }
        elif dtype.kind in "mM" and (times := _times_of(values)) is not None:
            return {**self._encoder.values(times[0], name), "zone": times[1]}
        elif getattr(dtype, "numpy_dtype", np.dtype(object)).kind in "biuf":
            entry = self._encoder.values(
                values.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0)), name
            )
        else:
            return self._encoder.cells(
                np.where(present, np.asarray(values.astype(object)), np.array(None)), name
            )
        return self._encoder.with_validity(entry, present)
