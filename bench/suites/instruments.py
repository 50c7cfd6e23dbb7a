"""Call stacks, the models and a default check on the eight programs, against Valgrind."""

from collections.abc import Callable, Iterator

import slowdown
from harness import NATIVE, STEADYCOUNT, Bench, Command, Table
from suites.programs import eight

SIMULATIONS = ["--cache-sim=yes", "--branch-sim=yes"]
MODELS = "model-cycles,model-l1d-misses,model-l1i-misses,model-llc-misses,model-branch-misses"


def valgrind(tool: str, *options: str) -> Command:
    return ["valgrind", f"--tool={tool}", "--trace-children=yes", f"--{tool}-out-file=/dev/null",
            *options]


def measure(
    bench: Bench, title: str, ours: Callable[[Command], Command], peer: str, theirs: Command
) -> Table:
    def counters(command: Command) -> dict[str, Command]:
        peers = {peer: [*theirs, *command]} if bench.peers else {}
        return {NATIVE: command, STEADYCOUNT: ours(command), **peers}

    return slowdown.measure(bench, f"CPU time {title}, as a multiple of native", eight(bench),
                            counters)[0]


def run(bench: Bench) -> Iterator[Table]:
    record: Command = [bench.steadycount, "check", "--baseline", "instruments.json", "--name",
                       "program", "--update", "--runs", "1", "--"]
    yield measure(bench, "with call stacks", lambda words: bench.counted(words, "--by", "stack"),
                  "Callgrind", valgrind("callgrind"))
    yield measure(bench, "with all models", lambda words: bench.counted(words, "-e", MODELS),
                  "Cachegrind", valgrind("cachegrind", *SIMULATIONS))
    yield measure(bench, "of a default check", lambda words: [*record, *words],
                  "Callgrind", valgrind("callgrind", *SIMULATIONS))
