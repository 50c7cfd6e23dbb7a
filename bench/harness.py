"""What a suite works with: timed commands, compiled helpers and tables of results."""

import math
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional, Union

ROOT = Path(__file__).resolve().parent.parent
WORKLOADS = ROOT / "bench" / "workloads"
NATIVE, STEADYCOUNT = "native", "steadycount"

Command = Sequence[Union[str, Path]]


class BenchError(Exception):
    """A command failed or is absent, so its suite has no figure to give."""


@dataclass(frozen=True)
class Usage:
    """Seconds taken by a command and the children that it waited for."""

    cpu: float
    wall: float


@dataclass
class Table:
    """A suite's result. Cells are text; the first column names the row."""

    title: str
    columns: Sequence[str]
    rows: list[Sequence[str]] = field(default_factory=list)
    note: str = ""

    def add(self, *cells: str) -> None:
        self.rows.append(cells)

    def markdown(self) -> str:
        grid = [[cell.replace("|", r"\|") for cell in row] for row in [self.columns, *self.rows]]
        widths = [max(4, *map(len, column)) for column in zip(*grid)]
        grid.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
        lines = [
            f"| {' | '.join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])} |"
            for row in grid
        ]
        return "\n\n".join(filter(None, [f"### {self.title}", "\n".join(lines), self.note]))


def seconds(value: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("us", 1e-6)):
        if value >= size:
            return f"{value / size:.{max(0, 2 - int(math.log10(value / size)))}f} {unit}"
    return f"{value * 1e9:.0f} ns"


def ratio(value: float) -> str:
    return f"{value:.2f}x" if value < 10 else f"{value:.1f}x"


def mebibytes(size: float) -> str:
    return f"{size / 2**20:.1f} MiB"


def progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)


@dataclass
class Bench:
    """The settings of one run. Commands run in `work`, where inputs are kept between runs."""

    build: Path
    work: Path
    runs: int = 3
    median: bool = False
    only: Sequence[str] = ()
    peers: bool = True
    print_commands: bool = False
    dynamorio: Optional[Path] = None
    papi: Optional[Path] = None
    chart: Optional[Path] = None

    @property
    def steadycount(self) -> Path:
        return self.build / "bin" / "steadycount"

    def wanted(self, row: str) -> bool:
        return not self.only or row in self.only

    def counted(self, command: Command, *options: str) -> Command:
        """`command` under the translator. It fails if the count is not complete."""
        stat: Command = [self.steadycount, "stat", "--source", "translator", "-e", "instructions"]
        return [*stat, *options, "--", *command]

    def counters(self, command: Command) -> dict[str, Command]:
        """`command` natively, and under each tool that can count its instructions."""
        commands = {NATIVE: command, STEADYCOUNT: self.counted(command)}
        if self.peers:
            commands["Cachegrind"] = [
                "valgrind", "--tool=cachegrind", "--cache-sim=no", "--trace-children=yes",
                "--cachegrind-out-file=/dev/null", *command,
            ]
        if self.peers and self.dynamorio:
            client = self.dynamorio / "samples" / "bin64" / "libinscount.so"
            drrun = self.dynamorio / "bin64" / "drrun"
            commands["DynamoRIO"] = [drrun, "-c", client, "--", *command]
        return commands

    def output(self, command: Command) -> str:
        """Run `command` untimed, and return what it printed."""
        done = subprocess.run(_found(command), cwd=self.work, capture_output=True, text=True)
        _check(command, done.returncode, done.stderr)
        return done.stdout

    def compile(self, source: Path, *flags: str) -> Path:
        """Build a C program with the built library; name other libraries in `flags`."""
        program, lib = self.work / source.stem, self.build / "lib"
        self.output([
            os.environ.get("CC", "cc"), "-O2", "-D_GNU_SOURCE", f"-I{ROOT / 'include'}", source,
            "-o", program, f"-L{lib}", f"-Wl,-rpath,{lib},--as-needed", "-lsteadycount", *flags,
        ])
        return program

    def time(self, command: Command) -> Usage:
        """Run `command` once, discarding its output."""
        arguments = _found(command)
        with open(self.work / "stderr", "w+", errors="replace") as errors:
            start = time.perf_counter()
            child = subprocess.Popen(
                arguments, cwd=self.work, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                stderr=errors,
            )
            _, status, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
            errors.seek(0)
            _check(command, child.returncode, errors.read())
        return Usage(usage.ru_utime + usage.ru_stime, wall)

    def compare(self, commands: Mapping[str, Command], repeat: int = 1) -> dict[str, Usage]:
        """
        Time each command `runs * repeat` times, in turn so that noise falls on all alike.
        One that takes over 20 s runs once: noise is a small part of it.
        """
        samples: dict[str, list[Usage]] = {name: [] for name in commands}
        for command in commands.values() if self.print_commands else ():
            print(f"(cd {shlex.quote(str(self.work))} && {_text(command)})", file=sys.stderr)
        for _ in range(self.runs * repeat):
            for name, command in commands.items():
                if not samples[name] or samples[name][0].wall < 20:
                    progress(f"{name}: ...{_text(command)[-50:]}")
                    samples[name].append(self.time(command))
        progress("")
        return {
            name: Usage(self.typical(s.cpu for s in taken), self.typical(s.wall for s in taken))
            for name, taken in samples.items()
        }

    def typical(self, samples: Iterable[float]) -> float:
        return statistics.median(samples) if self.median else min(samples)

    def peak_memory(self, command: Command) -> int:
        """The largest resident size, in bytes, of any one process of `command`."""
        # A child starts with its parent's peak, so the parent must be smaller than Python.
        self.time(["time", "-f", "%M", "-o", "peak", *command])
        return int((self.work / "peak").read_text()) * 1024


def _text(command: Command) -> str:
    return shlex.join(map(str, command))


def _found(command: Command) -> Command:
    program = shutil.which(command[0])
    if not program:
        raise BenchError(f"{command[0]} is not installed")
    return [program, *command[1:]]


def _check(command: Command, status: int, errors: str) -> None:
    if status:
        raise BenchError(f"{_text(command)} ended with status {status}:\n{errors[-2000:]}")
