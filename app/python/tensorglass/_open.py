"""`open`, and its lazy arrays."""

from __future__ import annotations

import functools
import math
import os
import warnings
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._error import Error
from ._indexing import Resolved, resolve
from ._server import server

if TYPE_CHECKING:
    from typing import Self

# Up to so many values, what a read decodes is kept for the next.
_SMALL_READ = 1 << 20


def _release(token: str, opener: int) -> None:
    # A forked process has copies of its parent's sources.
    if os.getpid() == opener:
        server.release(token)


class _Handle:
    """Keeps a source open in the reader. It is pickled as the way to open that again."""

    def __init__(self, opening: dict[str, Any]) -> None:
        self._opening = opening
        self._request = {**opening, "token": server.new_token()}
        self.close = weakref.finalize(self, _release, self._request["token"], os.getpid())
        self.close.atexit = False

    def __reduce__(self) -> tuple[Any, ...]:
        return _Handle, (self._opening,)

    def request(self, verb: str, **members: object) -> dict[str, Any]:
        if not self.close.alive:
            raise Error("the source has been closed")
        return {"do": verb, "source": self._request, **members}


class Array:
    """A read-only array whose values are read when it is indexed.

    `a[3, ::-1]` and `np.asarray(a)` give NumPy arrays. The first axis also takes a list of indices, or a mask.
    Of pictures or of lists of several lengths, `a[3]` gives one, and further indices go into it.

    Attributes:
        name: As the source has it.
        shape: The length of each axis.
        dtype: Of the NumPy arrays that it gives. Floats that NumPy lacks are float32, and strings are objects.
            Missing values are NaN, NaT or None, so integers that have any are float64.
        stored_dtype: As `ls` gives it, such as "bfloat16" or "image".
        dims: The name of each axis, or None.
        units: Of the values, or None.
        attrs: What the file's author attached to it.
        classes: The names of its integer codes, if it has such.
    """

    __module__ = "tensorglass"

    def __init__(
        self, handle: _Handle, name: str, address: dict[str, Any], described: dict[str, Any]
    ) -> None:
        self.name = name
        self.shape: tuple[int, ...] = tuple(described["shape"])
        self._kind: str = described["kind"]
        is_plain = self._kind == "values" and described["dtype"] != "string"
        self.dtype: np.dtype[Any] = np.dtype(described["dtype"] if is_plain else object)
        self.stored_dtype: str = described["stored"]
        self.dims: tuple[str | None, ...] = tuple(described["dims"])
        self.units: str | None = described["units"]
        self.attrs: dict[str, Any] = described["attrs"]
        self.classes: dict[int, str] = {int(code): text for code, text in described["classes"].items()}
        self._handle = handle
        self._address = {**address, "shape": self.shape, "stored": self.stored_dtype}
        if described["omission"]:
            warnings.warn(f"array {name!r}: {described['omission']}", RuntimeWarning, stacklevel=4)

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of values, or of pictures or lists."""
        return math.prod(self.shape)

    def __repr__(self) -> str:
        return f"<tensorglass.Array {self.name!r} {self.stored_dtype} {self.shape}>"

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array without axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        for row in range(len(self)):
            yield self[row]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("the values must be read, which is a copy")
        return np.asarray(self[...], dtype)

    def __getitem__(self, key: object) -> Any:
        if self._kind != "values":
            return self._items(key)
        wanted = resolve(key, self.shape)
        values = np.empty([count for _, _, count in wanted.box], self.dtype)

        def place(at: list[int], shape: list[int], _: object) -> NDArray[Any]:
            spans: list[Any] = [slice(first, first + count) for first, count in zip(at, shape, strict=True)]
            return values[(*spans, ...)]

        server.ask(self._reading(wanted, values.size), place)
        values = values.reshape(wanted.shape)
        return values[()] if wanted.is_scalar else values

    def stats(self) -> dict[str, Any]:
        """As `stats --json` gives them: count, nan, inf, zeros, min, max, mean, std and missing."""
        return server.ask(self._handle.request("stats", **self._address))

    def _reading(self, wanted: Resolved, count: int) -> dict[str, Any]:
        request = self._handle.request("read", **self._address, box=wanted.box, small=count <= _SMALL_READ)
        return request if wanted.rows is None else {**request, "rows": wanted.rows.reshape(-1).tolist()}

    def _items(self, key: object) -> Any:
        first, *rest = key if isinstance(key, tuple) and key else (key,)
        if rest and (first is None or first is Ellipsis):
            raise IndexError("the first index must choose among the pictures or lists")
        wanted = resolve(first, self.shape)
        items = np.full(wanted.box[0][2], None, object)

        def place(at: list[int], shape: list[int], dtype: np.dtype[Any]) -> NDArray[Any]:
            item = np.empty(shape, dtype)
            items[at[0]] = item
            return item

        server.ask(self._reading(wanted, len(items) << 10), place)
        for position, item in enumerate(items if rest else ()):
            items[position] = None if item is None else item[tuple(rest)]
        if wanted.is_scalar:
            return items[0]
        forms = {None if item is None else (item.shape, item.dtype) for item in items}
        if self._kind == "pictures" and len(forms) == 1 and None not in forms:
            return np.stack(list(items)).reshape(*wanted.shape, *items[0].shape)
        return items.reshape(wanted.shape)


class Table:
    """Named columns of one length.

    `table["loss"]` is a column's Array. `table[10:20]`, `table[[7, 3]]` and `table[:, :2]` read rows, as a
    structured NumPy array.

    Attributes:
        name: As the source has it.
        shape: That of the rows, and then the number of columns.
        columns: Their names.
    """

    __module__ = "tensorglass"

    def __init__(
        self, handle: _Handle, name: str, address: dict[str, Any], described: dict[str, Any]
    ) -> None:
        self.name = name
        self.shape: tuple[int, ...] = tuple(described["shape"])
        self.columns: tuple[str, ...] = tuple(described["columns"])
        self._handle = handle
        self._address = address
        self._arrays: dict[int, Any] = {}

    def __repr__(self) -> str:
        return f"<tensorglass.Table {self.name!r} {self.shape}>"

    def __len__(self) -> int:
        return self.shape[0]

    def __contains__(self, name: object) -> bool:
        return name in self.columns

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def keys(self) -> tuple[str, ...]:
        """The columns' names, so that `dict(table)` has their arrays."""
        return self.columns

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[...], dtype)

    def __getitem__(self, key: object) -> Any:
        if isinstance(key, str):
            if key not in self.columns:
                raise KeyError(key)
            return self._column(self.columns.index(key))
        if any(part is None for part in (key if isinstance(key, tuple) else (key,))):
            raise IndexError("a table takes no new axes")
        wanted = resolve(key, self.shape)
        *spans, (first, step, count) = wanted.box
        index: list[Any] = [
            np.s_[start : start + by * rows if start + by * rows >= 0 else None : by]
            for start, by, rows in spans
        ]
        if wanted.rows is not None:
            index[0] = wanted.rows.reshape(-1)
        read = {
            self.columns[place]: self._column(place)[(*index, ...)]
            for place in range(first, first + step * count, step)
        }
        records = np.empty(
            [rows for _, _, rows in spans],
            [(name, values.dtype, values.shape[len(spans) :]) for name, values in read.items()],
        )
        for name, values in read.items():
            records[name] = values
        if wanted.keeps_last_axis:
            return records.reshape(wanted.shape[:-1])[()]
        column = records[self.columns[first]]
        return column.reshape((*wanted.shape, *column.shape[len(spans) :]))[()]

    def _column(self, place: int) -> Any:
        if place not in self._arrays:
            self._arrays[place] = _described(
                self._handle, self.columns[place], {**self._address, "column": place}
            )
        return self._arrays[place]


def _described(handle: _Handle, name: str, address: dict[str, Any]) -> Array | Table:
    described = server.ask(handle.request("describe", **address))
    if not described:
        raise KeyError(name)
    return (Table if described["kind"] == "table" else Array)(handle, name, address, described)


class Source(Mapping[str, Any]):
    """A read-only mapping of names to lazy arrays. It closes when nothing of it is in use, or with `close`.

    It lists the arrays that `ls` does. Those that are derived from them, such as `source["table"]`, can be had
    by name too.

    Attributes:
        format: Such as "gguf".
        attrs: What the source says of itself as a whole.
        unread: A sentence for each part of it that no array stands for, as it is damaged or unsupported.
    """

    __module__ = "tensorglass"
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(self, handle: _Handle) -> None:
        opened = server.ask(handle.request("open"))
        self.format: str = opened["format"]
        self.attrs: dict[str, Any] = opened["attrs"]
        self.unread: list[str] = [each["error"] for each in opened["unread"]]
        self._handle = handle
        self._arrays: dict[str, Array | Table] = {}

    def __repr__(self) -> str:
        return f"<tensorglass.Source {self.format}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Lets go of its files. Its arrays can then no longer be read."""
        self._handle.close()

    def __getitem__(self, name: str) -> Any:
        """An Array, or a Table."""
        if not isinstance(name, str):
            raise KeyError(name)
        if name not in self._arrays:
            self._arrays[name] = _described(
                self._handle, name, {"name": name.encode(errors="surrogateescape").hex()}
            )
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    @functools.cached_property
    def _names(self) -> list[str]:
        parts: list[NDArray[Any]] = []

        def place(_: list[int], shape: list[int], dtype: np.dtype[Any]) -> NDArray[Any]:
            parts.append(np.empty(shape, dtype))
            return parts[-1]

        server.ask(self._handle.request("list"), place)
        return list(parts[0])


def open(
    location: str | os.PathLike[str],
    *,
    raw: bool = False,
    dtype: str | None = None,
    stack: bool = False,
    names: Sequence[str | os.PathLike[str]] | str | os.PathLike[str] = (),
) -> Source:
    """Opens a file, folder, URL or Vineyard address that Tensorglass reads, without reading its values.

    Threads and worker processes may share the result, and it can be pickled. Ctrl+C stops a read.

    Args:
        location: Its content decides the format.
        raw: Give the stored values, without scale, offset, fill or units of time.
        dtype: Read untyped bytes, such as NumPy's V2, as this dtype.
        stack: Open a folder of like files as one source, with a new first axis that runs over them.
        names: Files that hold the names of the features of records.

    Raises:
        Error: It cannot be opened. If only a part cannot, there is a RuntimeWarning.
    """

    def whole(path: str | os.PathLike[str]) -> str:
        text = os.fsdecode(path)
        return os.fsencode(
            text if "://" in text else os.path.join(os.getcwd(), os.path.expanduser(text))
        ).hex()

    files = [names] if isinstance(names, str | os.PathLike) else names
    opening = {
        "location": whole(location),
        "raw": bool(raw),
        "dtype": dtype or "",
        "stack": bool(stack),
        "names": list(map(whole, files)),
    }
    source = Source(_Handle(opening))
    if source.unread:
        warnings.warn(f"not everything is read: {source.unread[0]}", RuntimeWarning, stacklevel=2)
    return source
