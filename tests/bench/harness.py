"""What benchmarks share: running programs, racing a peer, comparing answers, and the table of results."""

import json
import math
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

MIB = 1 << 20
GIB = 1 << 30


@dataclass(frozen=True)
class Run:
    """One piece of work: its answer, and what it took."""

    answer: object
    seconds: float
    cpu_seconds: float
    peak_bytes: int = 0  # Resident memory; known only for a program.
    longest_pause: float = 0  # Of the GUI thread, in seconds; known only for the window.


def timed(work: Callable[[], object]) -> Run:
    """Runs a peer in this process, so that Python's start and imports do not count against it."""
    began, cpu_began = time.perf_counter(), time.process_time()
    answer = work()
    return Run(answer, time.perf_counter() - began, time.process_time() - cpu_began)


def require_same(ours: object, theirs: object, what: str, tolerance: float = 0.0) -> None:
    """Ends the benchmark unless the answers agree. The tolerance is relative, and only for floats."""
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        for key in ours:
            require_same(ours[key], theirs[key], f"{what}, {key}", tolerance)
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for position, pair in enumerate(zip(ours, theirs, strict=True)):
            require_same(*pair, f"{what}, item {position}", tolerance)
    elif ours != theirs and not (
        isinstance(ours, float)
        and isinstance(theirs, float)
        and math.isclose(ours, theirs, rel_tol=tolerance)
    ):
        raise SystemExit(f"WRONG ANSWER in {what}: ours is {ours!r:.300}, the peer's is {theirs!r:.300}")


def typical(runs: list[Run]) -> Run:
    return Run(
        runs[0].answer,
        statistics.median(run.seconds for run in runs),
        statistics.median(run.cpu_seconds for run in runs),
        max(run.peak_bytes for run in runs),
    )


@dataclass
class Bench:
    """Handed to the `run` function of each bench_NAME.py."""

    build: Path
    scratch: Path = Path()  # An empty folder, deleted after each benchmark.
    rows: list[tuple[str, str, str, str]] = field(default_factory=list)

    def program(self, name: str) -> Path:
        return self.build / "bin" / name

    def command(self, *words: object, status: int = 0) -> Run:
        """Runs any program. The answer is its output."""
        # A direct child would inherit this process's peak memory; a child of `time` does not.
        figures = self.scratch / ".time"
        command = ["/usr/bin/time", "--quiet", "-f", "%M %U %S", "-o", *map(str, (figures, *words))]
        began = time.perf_counter()
        result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        seconds = time.perf_counter() - began
        if result.returncode != status:
            raise SystemExit(f"{words} exited with {result.returncode}: {result.stderr}")
        kib, user, system = figures.read_text().split()
        return Run(result.stdout, seconds, float(user) + float(system), int(kib) * 1024)

    def cli(self, *arguments: object, status: int = 0) -> Run:
        """Times tensorglass-cli from start to exit. With --json, the answer is parsed."""
        run = self.command(self.program("tensorglass-cli"), *arguments, status=status)
        return replace(run, answer=json.loads(run.answer)) if "--json" in arguments else run

    def probe(self, name: str, *arguments: object) -> Run:
        """Runs a subcommand of bench-probe, which times itself: see probe.h."""
        run = self.command(self.program("bench-probe"), name, *arguments)
        return replace(run, **json.loads(run.answer))

    def lines(self, *words: object) -> list[Run]:
        """Runs a program that times its own steps, and prints a line of JSON for each."""
        steps = [json.loads(line) for line in str(self.command(*words).answer).splitlines()]
        return [Run(**{key: value for key, value in step.items() if key != "what"}) for step in steps]

    def debian_peer(self, *arguments: object) -> list[Run]:
        return self.lines("/usr/bin/python3", Path(__file__).with_name("debian_peers.py"), *arguments)

    def window(self, name: str, path: Path) -> list[Run]:
        return self.lines(self.program("bench-window"), name, path)

    def race(
        self,
        what: str,
        ours: Callable[[], Run],
        peer: Callable[[], Run],
        *,
        goal: float | None = None,
        tolerance: float = 0.0,
        rounds: int = 5,
    ) -> Run:
        """Runs both in turn, compares every answer, and reports how many times as fast we are."""
        os.sync()  # Writing back the input would take a core from both.
        pairs = [(ours(), peer()) for _ in range(rounds)]
        for our_run, peer_run in pairs:
            require_same(our_run.answer, peer_run.answer, what, tolerance)
        return self.ratio(what, *map(list, zip(*pairs, strict=True)), goal=goal)

    def ratio(self, what: str, ours: list[Run], peers: list[Run], *, goal: float | None = None) -> Run:
        """Reports how many times as fast we are, for runs whose answers have been compared."""
        mine, theirs = typical(ours), typical(peers)
        ratio = theirs.seconds / mine.seconds
        result = (
            f"{ratio:.{2 if ratio < 3 else 1}f}x ({mine.seconds:.3f} s to {theirs.seconds:.3f} s; "
            f"CPU {mine.cpu_seconds:.2f} s to {theirs.cpu_seconds:.2f} s)"
        )
        self.report(what, result, *(() if goal is None else (f"at least {goal:g}x", ratio >= goal)))
        return mine

    def memory(self, what: str, run: Run, *, under: int) -> None:
        result = f"{run.peak_bytes / MIB:.0f} MiB ({run.seconds:.2f} s)"
        self.report(what, result, f"under {under / MIB:.0f} MiB", run.peak_bytes < under)

    def pause(self, during: str, runs: list[Run], *, under: int = 50) -> None:
        longest = 1000 * max(run.longest_pause for run in runs)
        what = f"Longest pause of the GUI thread, {during}"
        self.report(what, f"{longest:.1f} ms", f"under {under} ms", longest < under)

    def report(self, what: str, result: str, goal: str = "", met: bool | None = None) -> None:
        self.rows.append((what, goal, result, {None: "", True: "met", False: "MISSED"}[met]))

    def table(self) -> str:
        rows = [("Measure", "Goal", "Result", ""), *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
