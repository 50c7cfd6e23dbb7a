"""What watching a process costs, against perf stat -I; a long run; and the doctor's time."""

import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from harness import (
    STEADYCOUNT, WORKLOADS, Bench, BenchError, Command, Table, mebibytes, ratio, seconds,
)
from targets import target

EVENTS = "task-clock,page-faults,context-switches,cpu-migrations"
PERF, FLOOR = "perf stat -I", "floor"
SOAK_INTERVALS = 100_000


def watch(bench: Bench, pid: str, count: int, period: int) -> Command:
    return [bench.steadycount, "watch", "-e", EVENTS, "-p", pid, f"-I{period}", f"-n{count}"]


def cost(bench: Bench) -> Table:
    table = Table(
        "Watching four software events of a process",
        ["Output, threads, intervals", "CPU", "perf's", "Ratio", "Floor's", "Ratio", "Memory",
         "perf's", "Ratio"],
        note="Each writes to a file. The floor only sleeps, reads a group for each thread and "
        "writes 40 bytes; for OpenMetrics, it replaces a file atomically, which perf does not.",
    )
    floor = bench.compile(WORKLOADS / "floor.c")
    cases: list[tuple[str, Command, Command, int, int, int]] = [
        ("plain", [], [], 1, 10, 100),
        ("plain", [], [], 1, 300, 10),
        ("CSV", ["--csv"], ["-x,"], 1, 300, 10),
        ("JSON", ["--json"], ["-j"], 1, 300, 10),
        ("OpenMetrics", ["-q", "--openmetrics", "watch.prom"], [], 1, 300, 10),
        ("plain", [], [], 100, 100, 10),
        ("plain", [], [], 1000, 20, 50),
    ]
    for name, ours, theirs, threads, count, period in cases:
        if not bench.wanted(name):
            continue
        with target(threads, "waking") as pid:
            commands: dict[str, Command] = {
                STEADYCOUNT: [*watch(bench, pid, count, period), "-o", "watch.out", *ours],
                PERF: ["perf", "stat", "-e", EVENTS, "-p", pid, f"-I{period}",
                       f"--interval-count={count}", "-o", "watch.out", *theirs],
            }
            memory = [bench.peak_memory(command) for command in commands.values()]
            manner = "replace" if name == "OpenMetrics" else "append"
            commands[FLOOR] = [floor, manner, pid, str(count), str(period), "watch.out"]
            cpu = {tool: usage.cpu for tool, usage in bench.compare(commands).items()}
        table.add(
            f"{name}, {threads}, {count} of {period} ms", seconds(cpu[STEADYCOUNT]),
            seconds(cpu[PERF]), ratio(cpu[STEADYCOUNT] / cpu[PERF]),
            seconds(cpu[FLOOR]), ratio(cpu[STEADYCOUNT] / cpu[FLOOR]), *map(mebibytes, memory),
            ratio(memory[0] / memory[1]),
        )
    return table


def soak(bench: Bench) -> Table:
    table = Table(
        f"{SOAK_INTERVALS:,} intervals of 1 ms, with thread churn, as JSON and OpenMetrics",
        ["After interval", "Anonymous memory", "Descriptors"],
    )
    with target(4, "churning") as pid:
        command = [*watch(bench, pid, SOAK_INTERVALS * 2, 1), "--json", "--openmetrics", "s.prom"]
        with subprocess.Popen(command, cwd=bench.work, stdout=subprocess.PIPE) as process:
            assert process.stdout
            for number in range(1, SOAK_INTERVALS + 1):
                if not process.stdout.readline():
                    raise BenchError(f"the watch ended after {number - 1} intervals")
                if number in (1000, SOAK_INTERVALS // 2, SOAK_INTERVALS):
                    table.add(f"{number:,}", *footprint(Path("/proc", str(process.pid))))
            process.terminate()
            process.stdout.read()
    return table


def footprint(process: Path) -> tuple[str, str]:
    descriptors = []
    for _ in range(5):  # the metrics file is open for a moment in each interval
        descriptors.append(len(os.listdir(process / "fd")))
        time.sleep(0.0003)
    kibibytes = (process / "status").read_text().split("RssAnon:")[1].split()[0]
    return f"{kibibytes} KiB", str(min(descriptors))


def doctor(bench: Bench) -> Table:
    table = Table("The doctor", ["Command", "Wall time"])
    usage = bench.compare({"doctor": [bench.steadycount, "doctor"]})
    table.add("doctor", seconds(usage["doctor"].wall))
    return table


def run(bench: Bench) -> Iterator[Table]:
    if bench.peers:
        yield cost(bench)
    if bench.wanted("doctor"):
        yield doctor(bench)
    if bench.wanted("soak"):
        yield soak(bench)
