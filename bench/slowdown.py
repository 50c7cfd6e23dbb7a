"""The CPU time of whole programs under each counter, as a multiple of native."""

import statistics
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Optional

from harness import NATIVE, STEADYCOUNT, Bench, Command, Table, ratio, seconds

# Each is called only if its row is wanted, since it may have inputs to generate.
Programs = Mapping[str, Callable[[], Command]]

# A python3 found on PATH may be a version manager's shell script.
PYTHON = "/usr/bin/python3"


def compiler_proper(bench: Bench, name: str) -> Path:
    return Path(bench.output(["gcc", f"-print-prog-name={name}"]).strip())


def measure(
    bench: Bench, title: str, programs: Programs,
    counters: Optional[Callable[[Command], Mapping[str, Command]]] = None,
) -> tuple[Table, dict[str, dict[str, float]]]:
    """Return the table, and its ratios by row and tool. `counters` replaces `bench.counters`."""
    counters = counters or bench.counters
    tools = [tool for tool in counters([]) if tool != NATIVE]
    table = Table(title, ["Program", NATIVE, *tools])
    ratios = {}
    for name in filter(bench.wanted, programs):
        usage = bench.compare(counters(programs[name]()))
        ratios[name] = {tool: usage[tool].cpu / usage[NATIVE].cpu for tool in tools}
        table.add(name, seconds(usage[NATIVE].cpu), *map(ratio, ratios[name].values()))
    if not ratios:
        return table, ratios
    means = {t: statistics.geometric_mean(row[t] for row in ratios.values()) for t in tools}
    if len(ratios) > 1:
        ratios["geometric mean"] = means
        table.add("geometric mean", "", *map(ratio, means.values()))
    table.note = " ".join(
        f"{peer} takes {ratio(means[peer] / means[STEADYCOUNT])} the time of {STEADYCOUNT}."
        for peer in tools[1:]
    )
    return table, ratios
