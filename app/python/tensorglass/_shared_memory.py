"""Copies values, once, into memory that the window maps."""

from __future__ import annotations

import fcntl
import io
import json
import os
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._error import Error

_MIB = 1 << 20
_SEALS = fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_GROW | fcntl.F_SEAL_WRITE | fcntl.F_SEAL_SEAL


def _number_after(word: str, path: Path) -> int:
    found = re.search(rf"^{word}\s*(\d+)", path.read_text(), re.MULTILINE) if path.exists() else None
    return int(found[1]) if found else 0


def _available() -> int:
    """Shared memory has no limit of its own: the kernel kills a process once a machine or container is full."""
    free = 1024 * _number_after("MemAvailable:", Path("/proc/meminfo"))
    free += 1024 * _number_after("SwapFree:", Path("/proc/meminfo"))
    own = re.search(r"^0::/(.*)", Path("/proc/self/cgroup").read_text(), re.MULTILINE)
    group = Path(own[1] if own else "")
    for folder in (Path("/sys/fs/cgroup", each) for each in (group, *group.parents)):
        if limit := _number_after("", folder / "memory.max"):
            cached = sum(
                _number_after(f"{kind}_file", folder / "memory.stat") for kind in ("active", "inactive")
            )
            free = min(free, limit - _number_after("", folder / "memory.current") + cached)
    return free


class SharedMemory(io.RawIOBase):
    """A file in memory that is only appended to, and then sealed."""

    def __init__(self) -> None:
        self._descriptor = -1
        self._size = 0
        self._checked = 32 * _MIB
        try:
            self._descriptor = os.memfd_create("tensorglass", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
        except OSError as error:
            raise Error(f"cannot make shared memory: {error.strerror}") from error

    def fileno(self) -> int:
        return self._descriptor

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._size

    def close(self) -> None:
        if not self.closed and self._descriptor >= 0:
            os.close(self._descriptor)
        super().close()

    def write(self, data: Any) -> int:
        rest = whole = memoryview(data).cast("B")
        self._require(len(whole))
        try:
            while rest:
                # In parts, so that Ctrl+C is heard.
                count = os.pwrite(self._descriptor, rest[: 256 * _MIB], self._size)
                self._size += count
                rest = rest[count:]
        except OSError as error:
            raise self._lack(len(rest), error.strerror) from error
        return len(whole)

    def align(self) -> int:
        """Gives where the next values will begin."""
        self.write(bytes(-self._size % 64))
        return self._size

    def add(self, array: NDArray[Any]) -> tuple[int, list[int]]:
        """Gives the offset and the strides of the copy, which keeps the array's order in memory."""
        stored = array[(*(slice(None) if stride else slice(1) for stride in array.strides), ...)]
        order = sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis]))
        strides, step = [0] * array.ndim, array.itemsize
        for axis in reversed(order):
            strides[axis] = step if array.strides[axis] else 0
            step *= stored.shape[axis]
        offset = self.align()
        self._require(stored.nbytes)
        self._write_rows(stored.transpose(order), array.dtype.newbyteorder("="))
        return offset, strides

    def seal(self, description: object) -> None:
        text = json.dumps(description).encode()
        self.write(text + len(text).to_bytes(8, "little"))
        fcntl.fcntl(self._descriptor, fcntl.F_ADD_SEALS, _SEALS)

    def _write_rows(self, array: NDArray[Any], dtype: np.dtype[Any]) -> None:
        if array.size == 0:
            return
        if array.nbytes <= _MIB or (array.flags.c_contiguous and array.dtype.isnative):
            self.write(np.ascontiguousarray(array, dtype).reshape(-1).view("u1"))
        elif len(array) == 1:
            self._write_rows(array[0], dtype)
        else:
            rows = max(1, _MIB * len(array) // array.nbytes)
            for first in range(0, len(array), rows):
                self._write_rows(array[first : first + rows], dtype)

    def _require(self, more: int) -> None:
        if self._size + more <= self._checked:
            return
        if more > (free := _available()) - 64 * _MIB:
            raise self._lack(more, f"only {max(free, 0) // _MIB:,} MiB are free")
        self._checked = self._size + more + 32 * _MIB

    def _lack(self, more: int, reason: str | None) -> Error:
        return Error(
            f"there is too little shared memory for a copy of {(self._size + more) / _MIB:,.0f} MiB: {reason}. "
            "Show a slice, or save it and show its path"
        )
