"""NumPy's indexing, resolved against a shape."""

from __future__ import annotations

import operator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Resolved(NamedTuple):
    box: list[tuple[int, int, int]]  # The start, step and count along each axis.
    shape: list[int]  # Of the result.
    rows: NDArray[np.int64] | None  # If given, the box refers to these rows, in this order.
    is_scalar: bool
    keeps_last_axis: bool


def _is_list(part: object) -> bool:
    return isinstance(part, list | range) or getattr(part, "ndim", 0) > 0


def _rows_of(part: Any, length: int) -> NDArray[np.int64]:
    rows = np.asarray(part)
    if rows.dtype == bool:
        if rows.shape != (length,):
            raise IndexError(f"a mask of shape {rows.shape} does not fit axis 0 with size {length}")
        return np.flatnonzero(rows)
    if rows.size and rows.dtype.kind not in "iu":
        raise IndexError("an array that is used as an index must hold integers or bools")
    if (outside := rows[(rows < -length) | (rows >= length)]).size:
        raise IndexError(f"index {outside[0]} is out of bounds for axis 0 with size {length}")
    return rows.astype(np.int64) % max(length, 1)


def _position_of(part: Any, axis: int, length: int) -> int:
    if isinstance(part, bool | np.bool_) or _is_list(part) or not hasattr(part, "__index__"):
        raise IndexError(
            "an index must be an integer, a slice, ... or None, or else a list or mask for the first axis, "
            f"not {type(part).__name__}"
        )
    position = operator.index(part)
    if not -length <= position < length:
        raise IndexError(f"index {position} is out of bounds for axis {axis} with size {length}")
    return position % length


def resolve(key: object, shape: tuple[int, ...]) -> Resolved:
    parts = list(key) if isinstance(key, tuple) else [key]
    ellipses = [place for place, part in enumerate(parts) if part is Ellipsis]
    if len(ellipses) > 1:
        raise IndexError("an index can have only one ...")
    indexed = sum(part is not None for part in parts) - len(ellipses)
    if indexed > len(shape):
        raise IndexError(f"too many indices: the array has {len(shape)} axes, but {indexed} were indexed")
    gap = ellipses[0] if ellipses else len(parts)
    parts[gap : gap + 1] = [slice(None)] * (len(shape) - indexed)

    box: list[tuple[int, int, int]] = []
    lengths: list[int] = []
    rows = None
    for place, part in enumerate(parts):
        if part is None:
            lengths.append(1)
        elif isinstance(part, slice):
            span = range(*part.indices(shape[len(box)]))
            box.append((span.start if span else 0, span.step if len(span) > 1 else 1, len(span)))
            lengths.append(len(span))
        elif place == 0 and _is_list(part):
            rows = _rows_of(part, shape[0])
            box.append((0, 1, rows.size))
            lengths.extend(rows.shape)
        else:
            box.append((_position_of(part, len(box), shape[len(box)]), 1, 1))
    return Resolved(
        box, lengths, rows, not lengths and not ellipses, bool(parts) and isinstance(parts[-1], slice)
    )
