"""Runs the `run(bench)` of each bench_NAME.py beside this file, and prints one table.

The exit status is 1 if a goal is missed or an answer differs from the peer's.
"""

import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path

from harness import Bench


def main() -> int:
    known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(known)} (default: all)")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    # These would hold NumPy to slower kernels. It reads them when it is first imported.
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(variable, None)

    bench = Bench(arguments.build.resolve())
    try:
        for name in arguments.names or known:
            print(f"Running {name}...", file=sys.stderr)
            with tempfile.TemporaryDirectory(prefix="tensorglass-bench-") as scratch:
                bench.scratch = Path(scratch)
                importlib.import_module(f"bench_{name}").run(bench)
    finally:
        print(bench.table())
    return int(any(row[-1] == "MISSED" for row in bench.rows))


if __name__ == "__main__":
    sys.exit(main())
