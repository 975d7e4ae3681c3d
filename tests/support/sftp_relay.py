"""Runs ssh, and passes its SFTP packets on with the faults that FOLDER/faults names.

Usage: sftp_relay.py FOLDER SSH [ARGUMENT...]

The faults are words, some with "=VALUE":
    greeting      text comes before SFTP, as from a login script
    shift=N       the server's clock is N seconds ahead
    no-proc       the server has no /proc
    no-limits     it has no extensions
    most=N        it answers a read with at most N bytes
    slash         it lists the name "x_y" as "x/y"
    delay=N       it takes N ms over each read

FOLDER/requests gets a line for each request: its type, how many are in flight, and how many handles are open.
"""

import os
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

VERSION, CLOSE, READ, HANDLE, DATA, NAMES, ATTRIBUTES = 2, 4, 5, 102, 103, 104, 105

folder = Path(sys.argv[1])
faults = dict(word.partition("=")[::2] for word in (folder / "faults").read_text().split())
replies = 0
handles = 0


def packets_in(stream: IO[bytes]) -> Iterator[bytearray]:
    while len(head := stream.read(4)) == 4:
        yield bytearray(stream.read(int.from_bytes(head, "big")))


def send(stream: IO[bytes], packet: bytearray) -> None:
    stream.write(len(packet).to_bytes(4, "big") + packet)
    stream.flush()


def shift_date(packet: bytearray, attributes: int) -> None:
    """OpenSSH's attributes always have 32 bytes, and end with the date."""
    date = struct.unpack_from(">I", packet, attributes + 28)[0]
    struct.pack_into(">I", packet, attributes + 28, date + int(faults.get("shift", 0)))


def altered(packet: bytearray) -> bytearray:
    if packet[0] == VERSION and "no-limits" in faults:
        return packet[:5]
    if packet[0] == DATA:
        time.sleep(int(faults.get("delay", 0)) / 1000)
    if packet[0] == ATTRIBUTES:
        shift_date(packet, 5)
    if packet[0] == NAMES:
        at = 9
        while at < len(packet):
            for _ in range(2):
                at += 4 + struct.unpack_from(">I", packet, at)[0]
            if packet[at + 3] == 0:
                break
            shift_date(packet, at)
            at += 32
        if "slash" in faults:
            return packet.replace(b"x_y", b"x/y")
    return packet


def pass_requests(to_ssh: IO[bytes]) -> None:
    closed = 0
    with (folder / "requests").open("a", buffering=1) as log:
        for sent, packet in enumerate(packets_in(sys.stdin.buffer), 1):
            closed += packet[0] == CLOSE
            print(packet[0], sent - replies, handles - closed, file=log)
            if packet[0] == READ and "most" in faults:
                packet[-4:] = min(int.from_bytes(packet[-4:], "big"), int(faults["most"])).to_bytes(4, "big")
            send(to_ssh, packet.replace(b"/proc/", b"/none/") if "no-proc" in faults else packet)
    to_ssh.close()


ssh = subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
assert ssh.stdin is not None
assert ssh.stdout is not None
if "greeting" in faults:
    os.write(1, b"Welcome to \x1b[1mthe cluster\n")
threading.Thread(target=pass_requests, args=(ssh.stdin,), daemon=True).start()
for reply in packets_in(ssh.stdout):
    passed = altered(reply)
    replies += 1
    handles += reply[0] == HANDLE
    send(sys.stdout.buffer, passed)
os._exit(0)
