"""The process that reads for `open`. app/cli/python/server.cpp is the other side."""

from __future__ import annotations

import contextlib
import json
import os
import socket
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._error import Error
from ._launch import launch

# Given a part's position, shape and dtype, it gives the array that is to take its values.
Placer = Callable[[list[int], list[int], "np.dtype[Any]"], NDArray[Any]]


class _Connection:
    """For one request at a time."""

    def __init__(self, end: socket.socket) -> None:
        self._socket = end
        self._socket.settimeout(None)
        self._stream = end.makefile("rb", 1 << 16)

    def close(self) -> None:
        self._stream.close()
        self._socket.close()

    def forget(self) -> None:
        """After a fork, the stream's lock may belong to a thread that is gone."""
        os.close(self._socket.detach())

    def abandon(self) -> None:
        """The reader stops work once it sees this, though a forked process may hold the socket too."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self.close()

    def exchange(self, request: bytes, place: Placer | None) -> dict[str, Any]:
        self._socket.sendall(len(request).to_bytes(8, "little") + request, socket.MSG_NOSIGNAL)
        while "at" in (head := json.loads(self._frame())):
            assert place
            if head["dtype"] in ("string", "bytes"):
                texts = self._strings(is_text=head["dtype"] == "string")
                place(head["at"], head["shape"], texts.dtype)[...] = texts.reshape(head["shape"])
                continue
            target = place(head["at"], head["shape"], np.dtype(head["dtype"]))
            values = target if target.flags.c_contiguous else np.empty(target.shape, target.dtype)
            if (
                self._length() != values.nbytes
                or self._stream.readinto(values.reshape(-1).view("u1").data) != values.nbytes
            ):
                raise ConnectionError
            if values is not target:
                target[...] = values
        return dict(head)

    def _length(self) -> int:
        if len(head := self._stream.read(8)) < 8:
            raise ConnectionError
        return int.from_bytes(head, "little")

    def _frame(self) -> bytes:
        length = self._length()
        if len(frame := self._stream.read(length)) < length:
            raise ConnectionError
        return frame

    def _strings(self, *, is_text: bool) -> NDArray[np.object_]:
        data, ends, present = self._frame(), np.frombuffer(self._frame(), "i8").tolist(), self._frame()
        parts = [data[ends[place] : ends[place + 1]] for place in range(len(ends) - 1)]
        texts = np.empty(len(parts), object)
        texts[:] = [part.decode(errors="surrogateescape") for part in parts] if is_text else parts
        if present:
            texts[np.frombuffer(present, "u1") == 0] = None
        return texts


class Server:
    """Any thread may use it. Processes that are forked share it, and so its cache."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._control: socket.socket | None = None
        self._idle: list[_Connection] = []
        self._all: set[_Connection] = set()
        # When it closes, the reader lets go of all that this process has opened. A worker ends without a word.
        self._lifeline: socket.socket | None = None
        self._owner = os.urandom(8).hex()

    def leave_connections_to_parent(self) -> None:
        self._lock = threading.Lock()
        for connection in self._all:
            connection.forget()
        self._idle, self._all = [], set()
        self._drop_lifeline()
        self._owner = os.urandom(8).hex()

    def new_token(self) -> str:
        """For a source."""
        return self._owner + os.urandom(8).hex()

    def ask(self, request: dict[str, Any], place: Placer | None = None) -> dict[str, Any]:
        text = json.dumps(request).encode()
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self._connect()
        try:
            answer = connection.exchange(text, place)
        except BaseException as error:
            self._all.discard(connection)
            connection.abandon()
            if not isinstance(error, ConnectionError):
                raise
            # The others lead to the same process. The next call starts another.
            idle, self._idle = self._idle, []
            self._all.difference_update(idle)
            for other in idle:
                other.close()
            raise Error(
                "the process that reads for tensorglass.open has ended; it may have been killed"
            ) from None
        self._idle.append(connection)
        if "error" in answer:
            raise Error(answer["error"])
        return answer

    def release(self, token: str) -> None:
        """The garbage collector calls it, so it takes no lock."""
        with contextlib.suppress(OSError):
            if self._control:
                self._control.send(token.encode(), socket.MSG_NOSIGNAL)

    def _connect(self) -> _Connection:
        ours, theirs = socket.socketpair()
        theirs.setblocking(True)
        with self._lock, theirs:
            if not self._offer(theirs, b"!"):
                self._start()
                self._offer(theirs, b"!")
            if not self._lifeline:
                self._lifeline, other = socket.socketpair()
                with other:
                    self._offer(other, self._owner.encode())
        connection = _Connection(ours)
        self._all.add(connection)
        return connection

    def _drop_lifeline(self) -> None:
        if self._lifeline:
            self._lifeline.close()
        self._lifeline = None

    def _offer(self, end: socket.socket, message: bytes) -> bool:
        rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, end.fileno().to_bytes(4, "little"))]
        try:
            return (
                self._control is not None
                and self._control.sendmsg([message], rights, socket.MSG_NOSIGNAL) > 0
            )
        except ConnectionError:
            return False

    def _start(self) -> None:
        self._drop_lifeline()
        if self._control:
            self._control.close()
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            theirs.setblocking(True)
            launch("tensorglass-cli", ["--serve-python", str(theirs.fileno())], [theirs.fileno()])


server = Server()
os.register_at_fork(after_in_child=server.leave_connections_to_parent)
