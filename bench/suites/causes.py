"""How often `cores` names a planted cause on the right core. It needs two quiet CPUs."""

import collections
import contextlib
import json
import os
import subprocess
from collections.abc import Iterator
from typing import Optional

from harness import ROOT, Bench, BenchError, Table, progress

RUNS, NEEDED = 20, 19
PLANTS = {  # row: (function, cause)
    "first-touches": ("first_touches", "page-faults"),
    "sleep": ("sleeps", "off-cpu"),
    "rival": ("plain", "preemption"),
    "flush": ("flushes", "cold-caches"),
    "extra-work": ("extra_work", "different-work"),
    "nothing": ("plain", None),
}
CAUSES = {cause for _, cause in PLANTS.values()}


@contextlib.contextmanager
def rival_on(cpu: int) -> Iterator[None]:
    with subprocess.Popen(["taskset", "-c", str(cpu), "sh", "-c", "while :; do :; done"]) as rival:
        try:
            yield
        finally:
            rival.kill()


def is_right(named: set[tuple[int, str]], planted: int, cause: Optional[str]) -> bool:
    """The planted cause is named on its core and on no other; with no plant, none of them is."""
    if cause:
        return {cpu for cpu, found in named if found == cause} == {planted}
    return not any(found in CAUSES for _, found in named)


def trial(bench: Bench, row: str, cpus: list[int]) -> tuple[int, str]:
    function, cause = PLANTS[row]
    library = bench.compile(ROOT / "tests" / "cores" / "plants.c", "-shared", "-fPIC")
    setup = ["--setup", "link_lines"] if row == "flush" else []
    others: collections.Counter[str] = collections.Counter()
    right = 0
    for attempt in range(RUNS):
        progress(f"{row}: {attempt}")
        planted = cpus[attempt % 2]
        with rival_on(planted) if row == "rival" else contextlib.nullcontext():
            document = json.loads(bench.output([
                "env", f"PLANT_CPU={planted}", bench.steadycount, "cores", "--json",
                "--cpus", ",".join(map(str, cpus)), *setup, f"{library}:{function}",
            ]))
        findings = [(core["cpu"], f) for core in document["cores"] for f in core["findings"]]
        # Every core's first call may well find the caches cold, flushed or not.
        named = {(cpu, f["cause"]) for cpu, f in findings if row != "flush" or f["phase"] == "warm"}
        right += is_right(named, planted, cause)
        others.update({found for cpu, found in named if (cpu, found) != (planted, cause)})
    progress("")
    return right, ", ".join(f"{found} {count}" for found, count in others.most_common())


def run(bench: Bench) -> Iterator[Table]:
    allowed = sorted(os.sched_getaffinity(0))
    if len(allowed) < 2:
        raise BenchError("it needs two CPUs")
    table = Table("Planted causes", ["Planted", "Right", "Also named, in so many runs"])
    missed = []
    for row in filter(bench.wanted, PLANTS):
        right, others = trial(bench, row, allowed[:2])
        table.add(row, f"{right} of {RUNS}", others)
        missed += [row] if right < NEEDED else []
    yield table
    if missed:
        raise BenchError(f"right in fewer than {NEEDED} of {RUNS} runs: {', '.join(missed)}")
