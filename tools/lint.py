"""Checks the tree, or the given paths: lint.py BUILD_FOLDER [--fix] [PATH...]"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tensorglass-dev" / "clang-tidy"
TIDY = "clang-tidy-16"


def run(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def project_files(paths: list[str]) -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *paths]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return sorted({ROOT / name for name in names if (ROOT / name).is_file()})


@functools.cache
def direct_includes(source: Path) -> list[Path]:
    names = re.findall(r'^#include "([^"]+)"', source.read_text(encoding="utf-8"), re.MULTILINE)
    return [ROOT / name for name in names if (ROOT / name).is_file()]


def with_includes(source: Path) -> list[Path]:
    found = [source]
    for file in found:
        found.extend(header for header in direct_includes(file) if header not in found)
    return found


def clang_flags(command: str) -> list[str]:
    """Keeps what decides the code's meaning, which leaves out g++'s precompiled header."""
    words = shlex.split(command)
    flags = [word for word in words if word.startswith(("-D", "-I", "-std=", "-fPIC"))]
    flags += [f"-isystem{words[i + 1]}" for i, word in enumerate(words) if word == "-isystem"]
    return flags


def tidy(source: Path, flags: list[str], setup: bytes) -> bool:
    """A pass is remembered by content, so it holds for every clone."""
    content = b"\0".join(file.read_bytes() for file in with_includes(source))
    stamp = PASSED / hashlib.sha256(setup + content).hexdigest()
    if stamp.exists():
        return True
    command = [TIDY, "--quiet", str(source), "--", *flags]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def tidy_all(build: Path, sources: list[Path]) -> bool:
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    flags = {Path(entry["file"]).resolve(): clang_flags(entry["command"]) for entry in entries}
    unbuilt = [source for source in sources if source not in flags]
    for source in unbuilt:
        print(f"{source}: no target compiles this file")
    version = subprocess.check_output([TIDY, "--version"]).split(b"Host CPU")[0]
    setup = version + (ROOT / ".clang-tidy").read_bytes()
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(int(os.environ.get("JOBS", os.cpu_count() or 1))) as pool:
        built = [source for source in sources if source in flags]
        results = list(pool.map(lambda source: tidy(source, flags[source], setup), built))
    return all(results) and not unbuilt


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--fix", action="store_true", help="reformat the files, and check nothing")
    parser.add_argument("paths", nargs="*")
    arguments = parser.parse_intermixed_args()

    files = project_files(arguments.paths)
    cpp = [file for file in files if file.suffix in (".cpp", ".h")]
    python = [file for file in files if file.suffix == ".py"]
    typed = [file for file in python if ROOT / "tests" not in file.parents]
    shell = [file for file in files if file.suffix == ".sh" or file in (ROOT / "dev", ROOT / ".ci/run")]
    ruff = [sys.executable, "-m", "ruff"]

    checks: list[tuple[list[str], list[Path]]]
    if arguments.fix:
        checks = [(["clang-format-16", "-i"], cpp), ([*ruff, "format", "--quiet"], python)]
    else:
        checks = [
            (["clang-format-16", "--dry-run", "--Werror"], cpp),
            ([*ruff, "format", "--check", "--quiet"], python),
            ([*ruff, "check", "--quiet"], python),
            ([sys.executable, "-m", "mypy", "--strict", "--cache-dir=build/mypy"], typed),
            (["shellcheck"], shell),
        ]
    results = [run(*command, *targets) for command, targets in checks if targets]
    if not arguments.fix:
        results.append(tidy_all(arguments.build, [file for file in cpp if file.suffix == ".cpp"]))
    print("lint: clean" if all(results) else "lint: failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
