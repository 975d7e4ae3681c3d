"""The link to a window. app/window/link.cpp is the other side."""

from __future__ import annotations

import itertools
import json
import os
import select
import socket
import time
from typing import Any

from ._error import Error
from ._launch import launch

Request = dict[str, Any]

# In seconds. A window that is starting or busy says nothing for a while, but a stopped one never does.
_PATIENCE_AT_START = 2
_PATIENCE = 120
# The window keeps no more objects that have no names.
_UNNAMED_KEPT = 16


class WindowGoneError(Error):
    """It has been closed or killed."""


def _packet_pair() -> tuple[socket.socket, socket.socket]:
    ends = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    for end in ends:
        end.setblocking(False)
    return ends


class Window:
    """For one thread at a time. No call waits for the window unless it needs an answer."""

    def __init__(self, *, is_offscreen: bool = False) -> None:
        # We hold the window's end too, so that we can take back a frame that it has not come to.
        self._requests, self._unread = _packet_pair()
        self._replies, theirs = _packet_pair()
        self._asked = 0
        # What has been taken back, or is about to go, each with the descriptors that we must close.
        self._held: list[tuple[Request, list[int]]] = []
        self._complaints = os.memfd_create("tensorglass-errors")
        with theirs:
            ends = (self._unread.fileno(), theirs.fileno())
            flag = "--link-offscreen" if is_offscreen else "--link"
            launch("tensorglass", [f"{flag}={ends[0]},{ends[1]}"], ends, stderr=self._complaints)

    def close(self) -> None:
        """A window on screen stays. It still gets what has been sent."""
        while self._held:
            self._let_go(0)
        for end in (self._requests, self._unread, self._replies):
            end.close()
        if self._complaints >= 0:
            os.close(self._complaints)
            self._complaints = -1

    def await_start(self) -> None:
        """Raises if it cannot open, as when the display refuses it."""
        try:
            self._receive(_PATIENCE_AT_START)
        except WindowGoneError:
            said = os.pread(self._complaints, 2000, 0).decode(errors="replace").splitlines()
            raise WindowGoneError(
                f"the window did not open ({said[0] if said else 'it gave no reason'}); "
                "tensorglass.snapshot needs no display"
            ) from None

    def is_open(self) -> bool:
        try:
            while self._receive(0):
                pass
        except WindowGoneError:
            return False
        return True

    def send(self, request: Request, memory: int | None = None) -> None:
        """A frame takes the place of any that still waits under its name."""
        try:
            if memory is None:
                self._held.append((request, []))
            else:
                self._take_back()
                self._hold_frame(request, os.dup(memory))
            self._flush()
        except KeyboardInterrupt:
            # The last frames of other names must not be lost with this one.
            self._flush()
            raise

    def ask(self, request: Request) -> tuple[dict[str, Any], bytes]:
        """Gives the answer, and its payload."""
        self._asked += 1
        self.send({**request, "id": str(self._asked)})
        # The answer to a call that was interrupted may come first.
        while answer := self._receive(_PATIENCE):
            if answer[0].get("id") == str(self._asked):
                return answer
        raise Error(f"the window has not answered for {_PATIENCE} seconds")

    def _take_back(self) -> None:
        for place in itertools.count():
            try:
                text, descriptors, _, _ = socket.recv_fds(self._unread, 1 << 18, 1)
            except BlockingIOError:
                return
            self._held.insert(place, (json.loads(text), descriptors))

    def _hold_frame(self, request: Request, memory: int) -> None:
        self._held.append((request, [memory]))
        same = [
            place for place, (other, _) in enumerate(self._held) if other.get("source") == request["source"]
        ]
        if len(same) > 1 and self._held[same[-2]][0]["do"] == "show":
            # It keeps the older one's turn, so that no name waits for ever.
            request["flags"] = request["flags"] or self._held[same[-2]][0]["flags"]
            self._held[same[-2]], self._held[-1] = self._held[-1], self._held[same[-2]]
            self._let_go(-1)
        unnamed = [place for place, (other, _) in enumerate(self._held) if other.get("unnamed")]
        if len(unnamed) > _UNNAMED_KEPT:
            self._let_go(unnamed[0])

    def _flush(self) -> None:
        while self._held:
            self._put(json.dumps(self._held[0][0]).encode(), self._held[0][1])
            self._let_go(0)

    def _let_go(self, place: int) -> None:
        for descriptor in self._held.pop(place)[1]:
            os.close(descriptor)

    def _put(self, text: bytes, descriptors: list[int]) -> None:
        deadline = time.monotonic() + 10
        while True:
            try:
                socket.send_fds(self._requests, [text], descriptors)
                return
            except BlockingIOError:
                if not self.is_open():
                    raise WindowGoneError("the window has been closed") from None
                if time.monotonic() > deadline:
                    raise Error(
                        "the window does not answer, and too many arrays are waiting for it"
                    ) from None
                time.sleep(0.005)
            except OSError as error:
                raise Error(f"cannot send to the window: {error.strerror}") from error

    def _receive(self, seconds: float) -> tuple[dict[str, Any], bytes] | None:
        waiting = select.poll()
        waiting.register(self._replies, select.POLLIN)
        if not waiting.poll(1000 * seconds):
            return None
        mark, descriptors, _, _ = socket.recv_fds(self._replies, 1, 1)
        if not mark:
            raise WindowGoneError("the window has been closed")
        if not descriptors:
            raise Error("the window's answer was lost, for lack of memory or of file descriptors")
        with open(descriptors[0], "rb") as memory:
            return json.loads(memory.readline()), memory.read()
