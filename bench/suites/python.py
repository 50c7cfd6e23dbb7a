"""The Python binding and the pytest plugin."""

import json
import shutil
from collections.abc import Iterator

from harness import ROOT, WORKLOADS, Bench, Command, Table, ratio, seconds


def python(bench: Bench, *arguments: str) -> Command:
    return ["env", f"PYTHONPATH={bench.build / 'python'}", "/usr/bin/python3", *arguments]


def binding(bench: Bench) -> Iterator[Table]:
    timings = json.loads(bench.output(python(bench, str(WORKLOADS / "blocks.py"))))
    table = Table("Python: the cost of a block", ["Block", "Time"])
    for name, time in timings["blocks"].items():
        table.add(name, seconds(time))
    yield table
    table = Table("Python: a JSON round trip", ["Size", "One call", "measure()", "warm()"])
    for name, (native, *measured) in timings["calls"].items():
        table.add(name, seconds(native), *(ratio(time / native) for time in measured))
    yield table


def plugin(bench: Bench) -> Table:
    shutil.copytree(ROOT / "examples" / "pytest", bench.work / "example", dirs_exist_ok=True)
    pytest = python(bench, "-m", "pytest", "example")
    bench.output([*pytest, "--steadycount-update"])
    without: Command = [*pytest, "--collect-only", "-p", "no:steadycount"]
    commands: dict[str, Command] = {
        "Collecting, without the plugin": without,
        "Collecting, not re-executed": [*pytest, "--collect-only", "--steadycount-no-reexec"],
        "Collecting, re-executed": [*pytest, "--collect-only"],
        "Running the three gates": pytest,
    }
    if bench.peers:
        cachegrind = bench.counters(without[2:])["Cachegrind"]
        commands["Collecting, under Cachegrind"] = cachegrind
    table = Table("Python: CPU time of pytest on the example", ["Run", "Time", "Ratio"])
    times = [usage.cpu for usage in bench.compare(commands).values()]
    for name, time in zip(commands, times):
        table.add(name, seconds(time), ratio(time / times[0]))
    return table


def run(bench: Bench) -> Iterator[Table]:
    if bench.wanted("binding"):
        yield from binding(bench)
    if bench.wanted("plugin"):
        yield plugin(bench)
