"""Call stacks, the models and a default check on the eight programs, against Valgrind."""

import statistics
from collections.abc import Callable, Iterator

from harness import NATIVE, STEADYCOUNT, Bench, Command, Table, ratio, seconds
from suites.programs import eight

SIMULATIONS = ["--cache-sim=yes", "--branch-sim=yes"]
MODELS = "model-cycles,model-l1d-misses,model-l1i-misses,model-llc-misses,model-branch-misses"


def valgrind(tool: str, *options: str) -> Command:
    return ["valgrind", f"--tool={tool}", "--trace-children=yes", f"--{tool}-out-file=/dev/null",
            *options]


def measure(
    bench: Bench, title: str, ours: Callable[[Command], Command], peer: str, theirs: Command
) -> Table:
    tools = [STEADYCOUNT, *([peer] if bench.peers else [])]
    table = Table(f"CPU time {title}, as a multiple of native", ["Program", NATIVE, *tools])
    programs, rows = eight(bench), []
    for name in filter(bench.wanted, programs):
        command = programs[name]()
        commands = {NATIVE: command, STEADYCOUNT: ours(command), peer: [*theirs, *command]}
        usage = bench.compare({tool: commands[tool] for tool in [NATIVE, *tools]})
        rows.append([usage[tool].cpu / usage[NATIVE].cpu for tool in tools])
        table.add(name, seconds(usage[NATIVE].cpu), *map(ratio, rows[-1]))
    means = [statistics.geometric_mean(column) for column in zip(*rows)]
    if len(rows) > 1:
        table.add("geometric mean", "", *map(ratio, means))
    if len(means) > 1:
        table.note = f"{peer} takes {ratio(means[1] / means[0])} the time of {STEADYCOUNT}."
    return table


def run(bench: Bench) -> Iterator[Table]:
    record: Command = [bench.steadycount, "check", "--baseline", "instruments.json", "--name",
                       "program", "--update", "--runs", "1", "--"]
    yield measure(bench, "with call stacks", lambda words: bench.counted(words, "--by", "stack"),
                  "Callgrind", valgrind("callgrind"))
    yield measure(bench, "with all models", lambda words: bench.counted(words, "-e", MODELS),
                  "Cachegrind", valgrind("cachegrind", *SIMULATIONS))
    yield measure(bench, "of a default check", lambda words: [*record, *words],
                  "Callgrind", valgrind("callgrind", *SIMULATIONS))
