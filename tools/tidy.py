"""Runs clang-tidy on the sources that have changed since they last passed."""

import bisect
import functools
import hashlib
import itertools
import json
import os
import re
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tensorglass-dev" / "clang-tidy"
TIDY = "clang-tidy-16"
CONFIG = ROOT / ".clang-tidy"

Flags = tuple[str, ...]


@functools.cache
def direct_includes(source: Path) -> list[Path]:
    names = re.findall(r'^#include "([^"]+)"', source.read_text(encoding="utf-8"), re.MULTILINE)
    return [ROOT / name for name in names if (ROOT / name).is_file()]


def with_includes(source: Path) -> list[Path]:
    found = [source]
    for file in found:
        found.extend(header for header in direct_includes(file) if header not in found)
    return found


def clang_flags(command: str) -> Flags:
    """Keeps what decides the code's meaning, and reads g++'s precompiled header from its source."""
    words = shlex.split(command)
    flags = [word for word in words if word.startswith(("-D", "-I", "-std=", "-fPIC"))]
    flags += [f"-isystem{words[i + 1]}" for i, word in enumerate(words) if word == "-isystem"]
    for header in (words[i + 1] for i, word in enumerate(words) if word == "-include"):
        flags += ["-Xclang", "-include", "-Xclang", header]
    return tuple(flags)


@functools.cache
def setup() -> bytes:
    return subprocess.check_output([TIDY, "--version"]).split(b"Host CPU")[0] + CONFIG.read_bytes()


@functools.cache
def stamp(source: Path) -> Path:
    """A pass is remembered by content, so it holds for every clone."""
    content = b"\0".join(file.read_bytes() for file in with_includes(source))
    return PASSED / hashlib.sha256(setup() + content).hexdigest()


def complaints(file: Path, flags: Flags) -> str | None:
    command = [TIDY, "--quiet", f"--config-file={CONFIG}", str(file), "--", *flags]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    return None if result.returncode == 0 else result.stdout or result.stderr


def check(sources: list[Path], flags: Flags) -> bool:
    """Their text is joined, since some checks pass over a file that is only included."""
    with tempfile.TemporaryDirectory() as folder:
        joined = Path(folder) / "joined.cpp"
        texts = [source.read_text(encoding="utf-8") for source in sources]
        joined.write_text("".join(texts), encoding="utf-8")
        report = complaints(joined if len(sources) > 1 else sources[0], flags)
    if report is None:
        for source in sources:
            stamp(source).touch()
        return True
    starts = [0, *itertools.accumulate(text.count("\n") for text in texts)]

    def place(match: re.Match[str]) -> str:
        number = bisect.bisect_left(starts, int(match[1])) - 1
        return f"{sources[number]}:{int(match[1]) - starts[number]}"

    print(re.sub(r"\S*joined\.cpp:(\d+)", place, report), flush=True)
    return False


def sources_in(unit: Path) -> list[Path]:
    """The files that the build joins into this one, or else itself."""
    if unit.parent.name != "Unity":
        return [unit]
    return [Path(name) for name in re.findall(r'#include "(.+)"', unit.read_text(encoding="utf-8"))]


def tidy_all(build: Path, sources: list[Path]) -> bool:
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    # Most of a run goes on the libraries' headers, so sources are joined as the build joins them.
    units = [
        ([source.resolve() for source in sources_in(Path(entry["file"]))], clang_flags(entry["command"]))
        for entry in entries
    ]
    built = {source for members, _ in units for source in members}
    unbuilt = [source for source in sources if source not in built]
    for source in unbuilt:
        print(f"{source}: no target compiles this file")
    waiting = {source for source in sources if not stamp(source).exists()}
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(int(os.environ.get("JOBS", os.cpu_count() or 1))) as pool:
        batches = [
            pool.submit(check, members, flags) for members, flags in units if waiting.intersection(members)
        ]
    return all(batch.result() for batch in batches) and not unbuilt
