"""`show` and `snapshot`."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import re
import threading
import time
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._describe import Description
from ._encode import as_text, is_picture
from ._error import Error
from ._shared_memory import SharedMemory
from ._window import Request, Window, WindowGoneError

Selection = NDArray[np.int64] | tuple[int | slice, ...] | dict[str, NDArray[np.int64]]


class _Link:
    """This process's link to the window."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.window: Window | None = None
        self.numbers = itertools.count(1)
        # For each name that has DataFrames: see Description.
        self.index_columns: dict[str, dict[str, int]] = {}

    def drop(self) -> None:
        if self.window:
            self.window.close()
        self.window = None

    def leave_to_parent(self) -> None:
        self.lock = threading.RLock()
        self.drop()

    def send(self, request: Request, memory: int | None) -> None:
        with self.lock:
            if self.window and self.window.is_open():
                self.window.send(request, memory)
                return
            try:
                self._open(request, memory)
            except WindowGoneError:
                # We may have joined a window that was just closing.
                self._open(request, memory)

    def _open(self, request: Request, memory: int | None) -> None:
        self.drop()
        self.window = Window()
        self.window.send(request, memory)
        self.window.await_start()

    def ask(self, request: Request) -> tuple[dict[str, Any], bytes]:
        with self.lock:
            if not self.window or not self.window.is_open():
                raise WindowGoneError("the window has been closed")
            return self.window.ask(request)


_link = _Link()
os.register_at_fork(after_in_child=_link.leave_to_parent)


class View:
    """What `show` has put in the window. It stays valid when its name is shown again.

    Attributes:
        name: What it is called in the window.
    """

    __module__ = "tensorglass"

    def __init__(self, request: Request) -> None:
        self.name: str = request["name"]
        self._source: Request = {key: request[key] for key in ("name", "source", "path") if key in request}

    def __repr__(self) -> str:
        return f"<tensorglass.View {self.name!r}>"

    def selection(self) -> Selection:
        """What the user has selected, as an index: `x[view.selection()]`, or `frame.iloc[…]`.

        Samples come as an array of their indices, in rising order, and a dragged rectangle as a tuple of
        slices and the sliders' positions. With nothing selected, it is an empty array. If any sample lies
        in another split than that on show, it is a dict of such arrays, by split.
        """
        answer, payload = _link.ask({"do": "selection", **self._source})
        _check(answer)
        pick = json.loads(payload)
        if "rectangle" in pick:
            spans = pick["rectangle"]
            if leading := _link.index_columns.get(self._source["source"], {}).get(pick.get("table")):
                spans[-1] = _without_first(leading, spans[-1])
            return tuple(each if isinstance(each, int) else _slice_of(*each) for each in spans)
        splits = {split: _indices_of(runs) for split, runs in pick.get("runs", {}).items()}
        if splits.keys() - {pick.get("split")}:
            return splits
        return splits.get(pick.get("split"), np.empty(0, np.int64))

    def screenshot(self, path: str | os.PathLike[str]) -> None:
        """Brings it on show, and saves the window as a PNG once that is fully drawn.

        If the window shows an error, that is saved too, and then raised.
        """
        answer, png = _link.ask({"do": "screenshot", **self._source})
        if png:
            _save(png, path)
        _check(answer)

    def close(self) -> None:
        """Takes it out of the window, which frees its memory. A window that is then empty closes."""
        with _link.lock, contextlib.suppress(WindowGoneError):
            if _link.ask({"do": "close", **self._source})[0]["quits"]:
                _link.drop()


class Snapshot:
    """A picture of the window, which a notebook shows inline.

    Attributes:
        png: The picture.
        statistics: As `stats --json` gives them, for the array in the picture or each column of its table.
    """

    __module__ = "tensorglass"

    def __init__(self, png: bytes, statistics: list[dict[str, Any]]) -> None:
        self.png = png
        self.statistics = statistics

    def __repr__(self) -> str:
        lines = [", ".join(f"{key}: {value!r}" for key, value in each.items()) for each in self.statistics]
        return "\n".join(["<tensorglass.Snapshot>", *lines])

    def _repr_png_(self) -> bytes:
        return self.png

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the PNG."""
        _save(self.png, path)


def show(x: object, name: str | None = None, **flags: object) -> View:
    """Shows `x` in the window, which it opens if need be, and returns without waiting for the picture.

    The values are copied, so the window outlives `x` and this process.

    Args:
        x: An array or tensor of NumPy, PyTorch, JAX, SciPy or xarray; a module; a table of pandas or Arrow; a
            Pillow image; dicts and lists of these; or a path or URL.
        name: Showing a name again replaces its values, and keeps the slice, zoom and colours. A path keeps its own.
        **flags: The window's flags, as in `view="image"`, `slice="3, ::-1"` or `log=True`.

    Raises:
        TypeError: `x`, or something in it, is of another kind.
        Error: There is no display, or too little memory.
    """
    if not _link.window and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise Error(
            "there is no display to open a window on; use tensorglass.snapshot(x), "
            "which shows in a notebook or saves a PNG"
        )
    with _packed(x, name, flags) as (request, memory):
        _link.send(request, memory)
    return View(request)


def snapshot(x: object, name: str | None = None, **flags: object) -> Snapshot:
    """The picture that `show` would give, with its statistics. It needs no display, and opens no window.

    It neither reads nor changes the user's settings and edits.
    """
    with (
        _packed(x, name, flags) as (request, memory),
        contextlib.closing(Window(is_offscreen=True)) as window,
    ):
        window.send(request, memory)
        window.await_start()
        answer, png = window.ask({**request, "do": "screenshot", "statistics": True})
    _check(answer)
    return Snapshot(png, answer.get("statistics", []))


@contextlib.contextmanager
def _packed(x: object, name: str | None, flags: Mapping[str, object]) -> Iterator[tuple[Request, int | None]]:
    """The request to show `x`, and the descriptor of its values unless it is a path."""
    if name is not None and not (isinstance(name, str) and name):
        raise TypeError(f"a name must be a string that is not empty, not {name!r}")
    if is_picture(x):
        flags = {"view": "image", **flags}
    request: Request = {"do": "show", "flags": _words_of(flags)}
    if isinstance(x, str | os.PathLike):
        path = os.fsdecode(x)
        if "://" not in path:
            path = os.path.join(os.getcwd(), os.path.expanduser(path))
            if not os.path.exists(path):
                raise Error(f"{as_text(x)}: cannot open it: No such file or directory")
        # A URL may hold a secret.
        title = as_text(re.split("[?#]", path)[0] if "://" in path else path).rstrip("/").rpartition("/")[2]
        yield (
            {**request, "name": title.rpartition("@")[2], "source": os.fsencode(path).hex(), "path": True},
            None,
        )
        return
    with SharedMemory() as memory:
        description = Description(memory)
        description.add(x, "", as_text(name or "data"))
        description.finish()
        title = as_text(name or f"{type(x).__name__} {next(_link.numbers)}")
        # Any process may replace what has a name, but none what another has shown without one.
        # The window closes the oldest of those, which is the first in the order of their keys.
        unique = f"{time.monotonic_ns():016x}{os.urandom(4).hex()}"
        source = f"{'' if name else unique}/{title}"
        _link.index_columns.pop(source, None)
        if any(description.index_columns.values()):
            _link.index_columns[source] = description.index_columns
        yield {**request, "name": title, "source": source, "unnamed": not name}, memory.fileno()


def _words_of(flags: Mapping[str, object]) -> list[str]:
    words = []
    for key, value in flags.items():
        flag = "--" + key.replace("_", "-")
        if value is True:
            words.append(flag)
        elif isinstance(value, list | tuple | np.ndarray):
            words.append(f"{flag}={','.join(map(as_text, value))}")
        elif value is not None and value is not False:
            words.append(f"{flag}={as_text(value)}")
    return words


def _check(answer: Mapping[str, Any]) -> None:
    if "error" in answer:
        raise Error(answer["error"])


def _without_first(leading: int, span: int | list[int]) -> int | list[int]:
    """A DataFrame's index is no column of it."""
    if isinstance(span, int):
        return span - leading if span >= leading else [0, 1, 0]
    start, step, count = span
    kept = [place - leading for place in range(start, start + step * count, step) if place >= leading]
    return [kept[0], step, len(kept)] if kept else [0, 1, 0]


def _slice_of(start: int, step: int, count: int) -> slice:
    stop = start + (count - 1) * step + (1 if step > 0 else -1)
    return slice(start, stop if stop >= 0 else None, step if step != 1 else None)


def _indices_of(runs: list[int]) -> NDArray[np.int64]:
    firsts, counts = np.array(runs, np.int64).reshape(-1, 2).T
    return np.sort(np.repeat(firsts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum()))


def _save(png: bytes, path: str | os.PathLike[str]) -> None:
    with open(path, "wb") as file:
        file.write(png)
