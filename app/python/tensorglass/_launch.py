"""Starts our programs so that they are no concern of the user's process."""

import subprocess
from collections.abc import Sequence

from ._error import Error
from ._programs_path import environment, program


def launch(
    name: str,
    arguments: Sequence[str],
    descriptors: Sequence[int],
    stderr: int = subprocess.DEVNULL,
) -> None:
    """It is not our child, so it leaves no zombie, and neither Ctrl+C nor a kernel's restart reaches it."""
    command = ["/bin/sh", "-c", '"$0" "$@" &', program(name), *arguments]
    try:
        subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            pass_fds=descriptors,
            env=environment(),
            start_new_session=True,
            check=True,
        )
    except (OSError, subprocess.CalledProcessError) as error:
        raise Error(f"cannot start {name}: {error}") from error
