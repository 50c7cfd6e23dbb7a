"""Whether pytest gates pass unchanged code and fail on 3% more work. Try --runs 200."""

import collections
import json
import random
import re
import resource
import shutil
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

from harness import WORKLOADS, Bench, BenchError, Table, progress, seconds

ROW = re.compile(
    r"^\S+\[(\w+)\] +instructions +\S+ +([\d,]+) +\S+ +(\w.*)(?:\n +model-cycles +\S+ +(\S+))?",
    re.MULTILINE,
)
SMALL_GATES = """
import json, pytest

@pytest.mark.parametrize("size", range(20))
def test_small(steady, size):
    steady.assert_baseline(steady.warm(json.dumps, list(range(100 + size))))
"""


class Outcome(NamedTuple):
    instructions: int
    cycles: int
    passed: bool


def number(cell: str) -> int:
    return int(re.sub(r"\D", "", cell) or 0)


def pytest(bench: Bench, *arguments: str, **variables: str) -> dict[str, Outcome]:
    """Read the plugin's table."""
    done = subprocess.run(
        ["/usr/bin/python3", "-m", "pytest", "--tb=short", *arguments],
        cwd=bench.work / "gates", env={"PYTHONPATH": str(bench.build / "python"), **variables},
        capture_output=True, text=True,
    )
    if not (rows := ROW.findall(done.stdout)):
        raise BenchError(f"pytest measured nothing:\n{done.stdout[-2000:]}{done.stderr}")
    return {
        kind: Outcome(number(instructions), number(cycles), result == "passed")
        for kind, instructions, result, cycles in rows
    }


def edit_unrelated_code(bench: Bench, generator: random.Random) -> None:
    """New names and classes move the addresses and tags that index the method cache."""
    (bench.work / "gates" / "unrelated.py").write_text("".join(
        f"class C{n}:\n    {'a' * generator.randrange(1, 30)}{n} = b = 1\nC{n}().b\n"
        for n in range(generator.randrange(400))
    ))


def unchanged_run(
    bench: Bench, turn: int, kinds: list[str], generator: random.Random
) -> dict[str, Outcome]:
    edit_unrelated_code(bench, generator)
    order = generator.sample(kinds, len(kinds))
    arguments = [f"test_gates.py::test_gate[{kind}]" for kind in order]
    variables = {"PADDING": "x" * generator.randrange(4096)}
    if turn % 4 == 1:
        arguments += ["-k", " or ".join(order[::2])]
    elif turn % 4 == 2:
        arguments.append("-n2")
    elif turn % 4 == 3:
        variables["NPY_DISABLE_CPU_FEATURES"] = "AVX512F AVX512CD AVX512_SKX AVX512_ICL"
    return pytest(bench, *arguments, **variables)


def verdicts(bench: Bench) -> Table:
    generator, runs = random.Random(1), collections.defaultdict(list)
    edit_unrelated_code(bench, generator)
    baseline = pytest(bench, "test_gates.py", "--steadycount-update")
    extra = {kind: recorded.instructions * 3 // 100 for kind, recorded in baseline.items()}
    regressed = pytest(bench, "test_gates.py", EXTRA=json.dumps(extra))
    for turn in range(bench.runs):
        progress(f"unchanged run {turn + 1} of {bench.runs}")
        for kind, outcome in unchanged_run(bench, turn, list(baseline), generator).items():
            runs[kind].append(outcome)
    progress("")

    table = Table(
        "Python: gates in fresh runs of pytest",
        ["Work", "Instructions", "Passed", "Lowest", "Highest", "Highest model-cycles",
         "With 3% more work"],
        note="Each run has another unrelated edit, order and environment. A quarter each use -k, "
             "xdist, and numpy without AVX-512.",
    )
    for kind, recorded in baseline.items():
        costs, cycles, passes = zip(*runs[kind])
        table.add(
            kind, f"{recorded.instructions:,}", f"{sum(passes)} of {len(passes)}",
            *(f"{extreme(costs) / recorded.instructions - 1:+.2%}" for extreme in (min, max)),
            f"{max(cycles) / recorded.cycles - 1:+.1%}" if recorded.cycles else "-",
            f"{regressed[kind].instructions / recorded.instructions - 1:+.2%}, "
            + ("passed" if regressed[kind].passed else "failed"),
        )
    return table


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def speed(bench: Bench) -> Table:
    (bench.work / "gates" / "test_small.py").write_text(SMALL_GATES)
    table = Table("Python: CPU time of pytest with twenty small gates", ["Run", "Time"])
    for name, update in ("Record", "1"), ("Check", "0"):
        start = children_cpu()
        pytest(bench, "test_small.py", STEADYCOUNT_UPDATE=update)
        table.add(name, seconds(children_cpu() - start))
    return table


def run(bench: Bench) -> Iterator[Table]:
    shutil.rmtree(bench.work / "gates", ignore_errors=True)
    (bench.work / "gates").mkdir()
    shutil.copy(WORKLOADS / "test_gates.py", bench.work / "gates")
    (bench.work / "gates" / "pytest.ini").write_text("[pytest]\n")
    yield speed(bench)
    yield verdicts(bench)
