"""How well programs with threads, clocks and JITs repeat under --stable, and what that costs."""

import json
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import WORKLOADS, Bench, Command, Table, progress, ratio
from inputs import c_source, generate, prose

SOURCES = WORKLOADS / "repeat"
SIZE = 100
PADDING = 3000  # rounds of an empty loop
EXTREMES = {"loop": "An empty loop", "calls": "Calls of a tiny function",
            "wakes": "Semaphores, to and fro", "bytes": "Pipes, to and fro",
            "starts": "Starting threads"}
LONG_FOLDER = "a-folder-with-a-much-longer-name/and-another-in-it"
ONE_CPU = ["taskset", "-c", "0"]


@dataclass
class Program:
    """`build` makes it in a folder, with or without relinking, and returns its command."""

    name: str
    build: Callable[[Bench, Path, bool], Command]
    sized: bool = True  # it takes a size and a padding
    checked_size: int = 50  # for the many runs of check, whose models are slower


def compiled(*words: str, relink: Sequence[str]) -> Callable[[Bench, Path, bool], Command]:
    def build(bench: Bench, folder: Path, relinked: bool) -> Command:
        compiler: Command = [SOURCES / w if (SOURCES / w).is_file() else w for w in words]
        place = 2 if words[0] == "go" else 1
        extra: Command = [*(relink if relinked else []), "-o", folder / "program"]
        bench.output([*compiler[:place], *extra, *compiler[place:]])
        return [folder / "program"]

    return build


def script(interpreter: str, name: str, *words: str) -> Callable[[Bench, Path, bool], Command]:
    def build(bench: Bench, folder: Path, relinked: bool) -> Command:
        (folder / name).write_text((SOURCES / name).read_text() + "\n" * 99 * relinked)
        return [interpreter, folder / name, *words]

    return build


def java(bench: Bench, folder: Path, relinked: bool) -> Command:
    bench.output(["javac", "-g" if relinked else "-g:none", "-d", folder, SOURCES / "Ledger.java"])
    return ["java", "-cp", folder, "Ledger"]


def tool(make_command: Callable[[Bench], Command]) -> Callable[[Bench, Path, bool], Command]:
    """An installed program, whose last argument is a file that is copied to the folder."""

    def build(bench: Bench, folder: Path, relinked: bool) -> Command:
        *words, file = make_command(bench)
        return [*words, shutil.copy(bench.work / file, folder)]

    return build


def go_source(bench: Bench, name: str) -> Path:
    return Path(bench.output(["go", "env", "GOROOT"]).strip(), "src", name)


C_RELINK = ["-falign-functions=128", "-Wl,-z,max-page-size=65536"]
PROGRAMS = [
    Program("C", compiled("cc", "-O2", "-pthread", "queue.c", relink=C_RELINK)),
    Program("OpenMP", compiled("gcc", "-O2", "-fopenmp", "heat.c", relink=C_RELINK)),
    Program("jemalloc", compiled("cc", "-O2", "-pthread", "queue.c", "-l:libjemalloc.so.2",
                                 relink=C_RELINK)),
    Program("Rust", compiled("rustc", "-O", "tally.rs",
                             relink=["-Clink-arg=-Wl,--no-gc-sections"])),
    Program("Go", compiled("go", "build", "trees.go", relink=["-ldflags=-s -w -T 0x801000"])),
    Program("node", script("node", "orders.js"), checked_size=20),
    Program("Java", java, checked_size=5),
    Program("Python-threads", script("/usr/bin/python3", "pools.py", "threads"), checked_size=10),
    Program("Python-processes", script("/usr/bin/python3", "pools.py", "processes"),
            checked_size=10),
    # The scheduler was not adjusted for those below, except javac.
    Program("xz", tool(lambda bench: [
        "xz", "-1c", "-T0", "--block-size=128KiB", generate(bench, prose, 20000)]), False),
    Program("sort", tool(lambda bench: ["sort", "-S64M", generate(bench, prose, 150000)]), False),
    Program("gcc", tool(lambda bench: [
        "gcc", "-pipe", "-c", "-o", "/dev/null", generate(bench, c_source, 10, ".c")]), False),
    Program("gofmt", tool(lambda bench: ["gofmt", go_source(bench, "net/http/h2_bundle.go")]),
            False),
    Program("rustc", tool(lambda bench: [
        "rustc", "--emit=metadata", "--out-dir=repeat", SOURCES / "tally.rs"]), False),
    Program("javac", tool(lambda bench: ["javac", "-d", "repeat", SOURCES / "Ledger.java"]), False),
]


def paddings(count: int) -> list[int]:
    return [PADDING * (step + 1) // count for step in range(count)]


class Subject:
    """A program, built in its usual folder."""

    def __init__(self, bench: Bench, program: Program) -> None:
        self.bench, self.program = bench, program
        self.base = self.build("usual")

    def build(self, name: str, relinked: bool = False) -> Command:
        folder = self.bench.work / "repeat" / self.program.name / name
        folder.mkdir(parents=True, exist_ok=True)
        return self.program.build(self.bench, folder, relinked)

    def command(self, base: Command = (), size: int = SIZE, padding: int = 0) -> Command:
        return [*(base or self.base), *([str(size), str(padding)] if self.program.sized else [])]

    def run(self, command: Command) -> "subprocess.CompletedProcess[str]":
        progress(self.program.name)
        return subprocess.run(command, cwd=self.bench.work, stdin=subprocess.DEVNULL, text=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)

    def count(self, command: Command, *options: str, under: Command = ()) -> int:
        self.bench.time([*under, *self.bench.counted(
            command, "--stable", "--json", "-o", "repeat.json", *options)])
        result = json.loads((self.bench.work / "repeat.json").read_text())
        return int(result["readings"][0]["value"])

    def repeated(self, *options: str) -> list[int]:
        """On all CPUs and on one, in turn."""
        return [self.count(self.command(), *options, under=ONE_CPU * (run % 2))
                for run in range(2 * self.bench.runs)]

    def changed(self) -> list[int]:
        counts = [self.count(self.command()), self.count(self.command(), "--env", "UNRELATED=1"),
                  self.count(self.command(self.build(LONG_FOLDER)))]
        if self.program.sized:
            counts += [self.count(self.command(padding=padding))
                       for padding in paddings(self.bench.runs)]
            counts.append(self.count(self.command(self.build("other", relinked=True))))
        return counts

    def by_cachegrind(self) -> list[int]:
        command = self.bench.counters(self.command())["Cachegrind"]
        reports = (self.run([*ONE_CPU * (run % 2), *command]).stderr
                   for run in range(self.bench.runs + 1))
        return [sum(map(int, re.findall(r"I +refs: +(\d+)", text.replace(",", ""))))
                for text in reports]

    def check(self, command: Command, *options: str, under: Command = ()) -> int:
        return self.run([*under, self.bench.steadycount, "check", "--baseline", "repeat-gate.json",
                         "--name", self.program.name, *options, "--", *command]).returncode

    def a_tenth_more(self, size: int) -> tuple[int, float]:
        """Part of the count does not grow with the size, so the step is found by measuring."""
        usual = self.count(self.command(size=size))
        while (rise := self.count(self.command(size=size + 1)) / usual - 1) < 0.1:
            size += 1
        return size + 1, rise


def spread(counts: Sequence[int]) -> str:
    percent = 100 * (max(counts) - min(counts)) / max(min(counts), 1)
    return "0" if not percent else f"{percent:.2f}%" if percent >= 0.01 else "< 0.01%"


def spreads(bench: Bench, subjects: Sequence[Subject]) -> Table:
    table = Table(
        "Spread of the count, from the least to the most",
        ["Program", "Millions", "--seed", "Default", "Unrelated changes", "--real-timing",
         *["Cachegrind"] * bench.peers],
        note="Runs alternate between one CPU and all. The changes are another variable and a "
             f"longer path; and above xz, a relink and up to {PADDING:,} rounds of a loop at the "
             "start.",
    )
    for subject in subjects:
        seeded = subject.repeated("--seed", "1")
        rest = [subject.repeated(), subject.changed(), subject.repeated("--real-timing"),
                *([subject.by_cachegrind()] if bench.peers else [])]
        table.add(subject.program.name, f"{seeded[0] / 1e6:,.0f}", *map(spread, [seeded, *rest]))
    return table


def costs(bench: Bench, subjects: Sequence[Subject]) -> Table:
    table = Table("CPU time of turns", ["Program", "Over --real-timing", "Over native"])
    commands = {subject.program.name: subject.command() for subject in subjects}
    if len(subjects) == len(PROGRAMS):
        extremes = bench.compile(SOURCES / "extremes.c", "-pthread")
        commands |= {title: [extremes, name] for name, title in EXTREMES.items()}
    for name, command in commands.items():
        turns, real, native = (usage.cpu for usage in bench.compare({
            "turns": bench.counted(command, "--stable"),
            "real": bench.counted(command, "--stable", "--real-timing"),
            "native": command,
        }).values())
        table.add(name, ratio(turns / real), ratio(turns / native))
    return table


def verdicts(bench: Bench, subjects: Sequence[Subject]) -> Table:
    checks = 10 * bench.runs
    table = Table(
        "Verdicts of check, with its default settings",
        ["Program", f"Same work: passes of {checks}", "More work", f"Failures of {bench.runs}"],
        note="Checks alternate between one CPU and all. Above xz, each has another padding.",
    )
    for subject in subjects:
        name, size = subject.program.name, subject.program.checked_size

        def statuses(size: int, count: int) -> list[int]:
            return [subject.check(subject.command(size=size, padding=padding),
                                  under=ONE_CPU * (run % 2))
                    for run, padding in enumerate(paddings(count))]

        (bench.work / "repeat-gate.json").unlink(missing_ok=True)
        if subject.check(subject.command(size=size), "--update"):
            table.add(name, "no baseline", "", "")
        elif subject.program.sized:
            larger, rise = subject.a_tenth_more(size)
            table.add(name, str(statuses(size, checks).count(0)), f"{rise:.1%}",
                      str(statuses(larger, bench.runs).count(1)))
        else:
            table.add(name, str(statuses(size, checks).count(0)), "", "")
    return table


def run(bench: Bench) -> Iterator[Table]:
    """--only may name programs, tables or both. `--only verdicts --runs 10` makes 100 checks."""
    measures = spreads, costs, verdicts
    programs = [program for program in PROGRAMS if program.name in bench.only]
    tables = [measure for measure in measures if measure.__name__ in bench.only]
    if programs or tables or not bench.only:
        subjects = [Subject(bench, program) for program in programs or PROGRAMS]
        for measure in tables or measures:
            yield measure(bench, subjects)
