"""Whether pytest gates pass fresh runs, and fail on 3% more work. --runs 100 takes minutes."""

import collections
import random
import re
import shutil
import subprocess
from collections.abc import Iterator

from harness import WORKLOADS, Bench, BenchError, Table, progress

Outcomes = dict[str, tuple[int, bool]]


def pytest(bench: Bench, *arguments: str, **variables: str) -> Outcomes:
    """Each gate's instructions, and whether it passed."""
    done = subprocess.run(
        ["/usr/bin/python3", "-m", "pytest", "-rA", "--tb=short", *arguments],
        cwd=bench.work / "gates", env={"PYTHONPATH": str(bench.build / "python"), **variables},
        capture_output=True, text=True,
    )
    costs = re.findall(r"^cost (\w+) (\d+)$", done.stdout, re.MULTILINE)
    passed = re.findall(r"^PASSED .*\[(\w+)\]$", done.stdout, re.MULTILINE)
    if not costs:
        raise BenchError(f"pytest measured nothing:\n{done.stdout[-2000:]}{done.stderr}")
    return {kind: (int(cost), kind in passed) for kind, cost in costs}


def run(bench: Bench) -> Iterator[Table]:
    shutil.rmtree(bench.work / "gates", ignore_errors=True)
    (bench.work / "gates").mkdir()
    shutil.copy(WORKLOADS / "test_gates.py", bench.work / "gates")
    (bench.work / "gates" / "pytest.ini").write_text("[pytest]\n")
    baseline = pytest(bench, "--steadycount-update")

    generator, runs = random.Random(1), collections.defaultdict(list)
    for number in range(bench.runs):
        progress(f"fresh run {number + 1} of {bench.runs}")
        order = generator.sample(list(baseline), len(baseline))
        tests = [f"test_gates.py::test_gate[{kind}]" for kind in order]
        for kind, outcome in pytest(bench, *tests, PADDING="x" * generator.randrange(4096)).items():
            runs[kind].append(outcome)
    progress("")
    regressed = pytest(bench, UNITS="103")

    table = Table(
        "Python: gates in fresh runs of pytest",
        ["Work", "Instructions", "Passed", "Lowest", "Highest", "With 3% more work"],
        note="Each run has the tests in another order, and another size of environment.",
    )
    for kind, (recorded, _) in baseline.items():
        costs, passes = zip(*runs[kind])
        table.add(
            kind, f"{recorded:,}", f"{sum(passes)} of {bench.runs}",
            *(f"{extreme(costs) / recorded - 1:+.3%}" for extreme in (min, max)),
            f"{regressed[kind][0] / recorded - 1:+.2%}, "
            + ("passed" if regressed[kind][1] else "failed"),
        )
    yield table
