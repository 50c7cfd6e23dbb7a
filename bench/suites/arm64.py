"""Instructions executed on arm64 while counting, by the lab's emulated PMU."""

import json
import shlex
import shutil
import statistics
from collections.abc import Iterator
from dataclasses import replace

from harness import NATIVE, ROOT, STEADYCOUNT, WORKLOADS, Bench, BenchError, Command, Table, ratio
from inputs import generate, prose

PACKAGES = ["gzip", "sqlite3", "lua5.4", "python3", "xz-utils"]
TITLE = "Instructions executed on emulated arm64, as a multiple of native"


def programs(bench: Bench) -> dict[str, Command]:
    return {
        "gzip": ["gzip", "-c", generate(bench, prose, 15000)],
        "sqlite3": ["sqlite3", ":memory:", ".read orders.sql"],
        "lua": ["lua5.4", "mixed.lua", "1"],
        "python3": ["python3", "mixed.py", "1"],
        "xz, 2 threads": ["xz", "-1c", "-T2", "--block-size=128KiB", generate(bench, prose, 8000)],
    }


def counters(bench: Bench) -> dict[str, list[str]]:
    stat = ["steadycount", "stat", "--source", "translator", "-o", "/dev/null", "-e"]
    tools: dict[str, list[str]] = {
        NATIVE: [],
        STEADYCOUNT: [*stat, "instructions", "--"],
        "with branches": [*stat, "instructions,branches", "--"],
    }
    if bench.peers:
        tools["Cachegrind"] = [
            "valgrind", "-q", "--tool=cachegrind", "--cache-sim=no",
            "--cachegrind-out-file=/dev/null",
        ]
    return tools


def executed(bench: Bench, commands: list[Command]) -> Iterator[tuple[int, str]]:
    """Each command's instructions in user mode, and a digest of its output. All share one boot."""
    measure = "steadycount stat --json --source pmu -e instructions -o result --"
    script = "\n".join(
        f"{measure} {shlex.join(map(str, command))} >output\n"
        r"echo $(md5sum <output | cut -c1-32) $(tr -d '\n' <result)"
        for command in commands
    )
    packages = [*PACKAGES, *["valgrind"] * bench.peers]
    for line in bench.output([
        ROOT / "tests" / "lab" / "run", "--timeout=3000", f"--with={bench.work}",
        *(f"--package={name}" for name in packages), "--", "sh", "-ec", script,
    ]).splitlines():
        digest, document = line.split(maxsplit=1)
        yield json.loads(document)["readings"][0]["value"], digest


def run(bench: Bench) -> Iterator[Table]:
    # The guest gets a copy of the folder, so it must not hold the other suites' large inputs.
    bench = replace(bench, work=bench.work / "arm64")
    bench.work.mkdir(exist_ok=True)
    for name in "mixed.lua", "mixed.py":
        shutil.copy(WORKLOADS / name, bench.work)
    orders = (WORKLOADS / "orders.sql").read_text()
    (bench.work / "orders.sql").write_text(orders.replace("200000", "10000"))
    chosen = {name: command for name, command in programs(bench).items() if bench.wanted(name)}
    if not chosen:
        return
    tools = counters(bench)
    runs = [tools[NATIVE], *tools.values()]  # the first only fills Python's caches
    results = executed(bench, [[*tool, *command] for command in chosen.values() for tool in runs])
    table, rows = Table(TITLE, ["Program", *tools]), []
    for name in chosen:
        next(results)
        counts, digests = zip(*(next(results) for _ in tools))
        if len(set(digests)) > 1:
            raise BenchError(f"the output of {name} differs from native")
        rows.append([count / counts[0] for count in counts[1:]])
        table.add(name, f"{counts[0] / 1e6:,.0f} million", *map(ratio, rows[-1]))
    table.add("geometric mean", "", *(ratio(statistics.geometric_mean(c)) for c in zip(*rows)))
    yield table
