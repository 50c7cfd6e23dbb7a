"""Gating a Google Benchmark suite: its time against Callgrind, and the effect of a filter."""

import json
from collections.abc import Iterator
from pathlib import Path

from harness import WORKLOADS, Bench, Command, Table, progress, ratio, seconds

Costs = dict[str, dict[str, float]]
GATED = ("instructions", "model-cycles")
OPTIONS: dict[str, tuple[list[str], list[str]]] = {
    "instructions": (["-e", "instructions"], []),
    "models": ([], ["--cache-sim=yes", "--branch-sim=yes"]),
}


def build(bench: Bench, name: str, *flags: str) -> Path:
    source, program = WORKLOADS / "containers.cc", bench.work / name
    bench.output(["c++", "-O2", *flags, source, "-o", program, "-lbenchmark", "-pthread"])
    return program


def record(bench: Bench, *options: str) -> Command:
    """One run, as a check makes, that needs no earlier baseline and never fails on a rise."""
    baseline = ["--baseline", "containers.json", "--update", "--runs", "1"]
    return [bench.steadycount, "check", *baseline, *options, "--"]


def speed(bench: Bench) -> Table:
    program = build(bench, "containers-fixed", "-DITERATIONS=2")
    # From 1.9.3 on, the library runs its program again, without random addresses.
    callgrind = [
        "valgrind", "--tool=callgrind", "--trace-children=yes", "--callgrind-out-file=/dev/null",
    ]
    same_work: Command = [program, "--benchmark_min_warmup_time=1e-9"]
    table = Table(
        "A Google Benchmark suite", ["Counting", "steadycount", "Callgrind", "Ratio"],
        note="CPU time. Both run each benchmark's fixed iterations twice, once to warm up.",
    )
    for row, (ours, theirs) in OPTIONS.items():
        if bench.wanted(row):
            used = bench.compare({
                "steadycount": [*record(bench, *ours), program],
                "Callgrind": [*callgrind, *theirs, *same_work],
            })
            own, peer = used["steadycount"].cpu, used["Callgrind"].cpu
            table.add(row, seconds(own), seconds(peer), ratio(peer / own))
    return table


def costs(bench: Bench, *command: str) -> Costs:
    bench.output([*record(bench, "--json", "-o", "result.json"), *command])
    return {
        benchmark["name"]: {event["event"]: event["after"] for event in benchmark["events"]}
        for benchmark in json.loads((bench.work / "result.json").read_text())["benchmarks"]
    }


def independence(bench: Bench) -> Table:
    program = str(build(bench, "containers"))
    together, alone = costs(bench, program), {}
    for name in together:
        progress(name)
        alone[name] = costs(bench, program, f"--benchmark_filter=^{name}$")[name]
    progress("")
    table = Table(
        f"Each of {len(together)} benchmarks alone, against the whole suite",
        ["Event", "Largest change", "In"],
    )
    for event in GATED:
        change, name = max(
            (abs(alone[name][event] / together[name][event] - 1), name) for name in together)
        table.add(event, f"{change:.2%}", name)
    return table


def run(bench: Bench) -> Iterator[Table]:
    yield speed(bench)
    if bench.wanted("alone"):
        yield independence(bench)
