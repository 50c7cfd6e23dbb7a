"""Call stacks on the eight programs, against native and Callgrind."""

import statistics
from collections.abc import Iterator

from harness import NATIVE, STEADYCOUNT, Bench, Command, Table, ratio, seconds
from suites.programs import eight


def commands(bench: Bench, command: Command) -> dict[str, Command]:
    found = {NATIVE: command, STEADYCOUNT: bench.counted(command, "--by", "stack")}
    if bench.peers:
        found["Callgrind"] = [
            "valgrind", "--tool=callgrind", "--trace-children=yes",
            "--callgrind-out-file=/dev/null", *command,
        ]
    return found


def run(bench: Bench) -> Iterator[Table]:
    tools = list(commands(bench, []))[1:]
    table = Table("CPU time with call stacks, as a multiple of native", ["Program", NATIVE, *tools])
    programs, rows = eight(bench), []
    for name in filter(bench.wanted, programs):
        usage = bench.compare(commands(bench, programs[name]()))
        rows.append([usage[tool].cpu / usage[NATIVE].cpu for tool in tools])
        table.add(name, seconds(usage[NATIVE].cpu), *map(ratio, rows[-1]))
    means = [statistics.geometric_mean(column) for column in zip(*rows)]
    if len(rows) > 1:
        table.add("geometric mean", "", *map(ratio, means))
    table.note = "The time includes looking up names and printing the table."
    if len(means) > 1:
        table.note += f" Callgrind takes {ratio(means[1] / means[0])} the time of {STEADYCOUNT}."
    yield table
