"""Where the programs lie, and the commands that the wheel puts on the PATH."""

import os
import sys

# Packages such as OpenCV and PyQt point these at their own Qt, whose plugins would crash ours.
_FOREIGN = ("QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR")


def program(name: str) -> str:
    return os.path.join(os.path.dirname(os.path.abspath(__file__)), "_programs", "bin", name)


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _FOREIGN}


def _become(name: str) -> None:
    import signal

    # Python ignores it, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(program(name), [name, *sys.argv[1:]], environment())


def window_main() -> None:
    _become("tensorglass")


def cli_main() -> None:
    _become("tensorglass-cli")
