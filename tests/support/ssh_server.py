"""A real sshd on a free port of loopback, with all its keys and settings in one folder.

Usage: ssh_server.py FOLDER [--home FOLDER] [--delay SECONDS]

It prints its port, and serves until its standard input closes. With FOLDER/bin first on the PATH, ssh and scp
use FOLDER/config in place of ~/.ssh, and every host is this server. It only reads, through SFTP.
"""

import argparse
import contextlib
import os
import pwd
import queue
import shlex
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
# As root, sshd needs a user and a folder that only installing it makes. So it runs as nobody, who then may
# read what root may.
ACCOUNT = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
AS_ACCOUNT = (
    f"setpriv --reuid={ACCOUNT.pw_uid} --regid={ACCOUNT.pw_gid} --clear-groups "
    "--inh-caps=+dac_override --ambient-caps=+dac_override".split()
    if os.geteuid() == 0
    else []
)


def find_sshd() -> str:
    for path in (HERE.parents[1] / "build/sshd/usr/sbin/sshd", Path("/usr/sbin/sshd")):
        if path.exists():
            return str(path)
    sys.exit("There is no sshd. ./dev test unpacks one into build/sshd.")


def configure(folder: Path, home: Path, port: int) -> None:
    for key in ("host_key", "key"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    shutil.copy(folder / "key.pub", folder / "authorized_keys")
    (folder / "known_hosts").write_text("test-server " + (folder / "host_key.pub").read_text())
    (folder / "sshd_config").write_text(f"""
        HostKey "{folder}/host_key"
        AuthorizedKeysFile "{folder}/authorized_keys"
        AuthenticationMethods publickey
        StrictModes no
        DisableForwarding yes
        PermitTTY no
        PermitUserRC no
        Subsystem sftp internal-sftp -R -d {home}
    """)
    (folder / "config").write_text(f"""
        Host *
        HostName 127.0.0.1
        Port {port}
        User {ACCOUNT.pw_name}
        HostKeyAlias test-server
        KexAlgorithms curve25519-sha256
        IdentityFile "{folder}/key"
        IdentitiesOnly yes
        IdentityAgent none
        UserKnownHostsFile "{folder}/known_hosts"
        GlobalKnownHostsFile /dev/null
    """)
    ssh = shlex.join([shutil.which("ssh", path=os.defpath) or "ssh", "-F", f"{folder}/config"])
    relay = shlex.join([sys.executable, "-IS", f"{HERE}/sftp_relay.py", str(folder)])
    (folder / "bin").mkdir()
    (folder / "bin/ssh").write_text(f"""#!/bin/sh
        echo $$ >>{shlex.quote(f"{folder}/logins")}
        [ -e {shlex.quote(f"{folder}/faults")} ] && exec {relay} {ssh} "$@"
        exec {ssh} "$@"
    """)
    (folder / "bin/ssh").chmod(0o755)


def copy_late(source: socket.socket, target: socket.socket, delay: float) -> None:
    """As a long link does: everything comes late, and nothing is slower."""
    under_way: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

    def deliver() -> None:
        with contextlib.suppress(OSError):
            while (item := under_way.get())[1]:
                time.sleep(max(0, item[0] - time.monotonic()))
                target.sendall(item[1])
            target.shutdown(socket.SHUT_WR)

    threading.Thread(target=deliver, daemon=True).start()
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 20):
            under_way.put((time.monotonic() + delay, data))
    under_way.put((0, b""))


def serve(listener: socket.socket, command: list[str], delay: float) -> None:
    while True:
        connection = listener.accept()[0]
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if delay:
            client = connection
            near, connection = socket.socketpair()
            for ends in ((client, near), (near, client)):
                threading.Thread(target=copy_late, args=(*ends, delay / 2), daemon=True).start()
        with connection:
            sshd = subprocess.Popen(command, stdin=connection.fileno(), stdout=connection.fileno())
        threading.Thread(target=sshd.wait, daemon=True).start()


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--delay", type=float, default=0, help="of a round trip")
    options = parser.parse_args()
    folder = options.folder.resolve()
    command = [*AS_ACCOUNT, find_sshd(), "-i", "-f", f"{folder}/sshd_config", "-E", f"{folder}/sshd.log"]
    listener = socket.create_server(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    configure(folder, options.home or folder, port)
    threading.Thread(target=serve, args=(listener, command, options.delay), daemon=True).start()
    print(port, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
