"""Merging the results of many ranks, against the scripts that people would write instead."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from harness import STEADYCOUNT, Bench, Command, Table, ratio, seconds

JQ = """
reduce (inputs | .readings[]) as $r (null; .[$r.event] += [$r.value])
| map_values(sort | {total: add, minimum: .[0], median: .[length / 2 | floor], maximum: .[-1]})
"""
PYTHON = """
import collections, glob, json, statistics, sys
values = collections.defaultdict(list)
for name in glob.glob(sys.argv[1] + "/*.json"):
    with open(name, "rb") as file:
        for reading in json.load(file)["readings"]:
            values[reading["event"]].append(reading["value"])
for event, v in values.items():
    print(event, sum(v), min(v), statistics.median(v), max(v), max(v) * len(v) / sum(v))
"""
EVENTS = "task-clock,page-faults,context-switches,cpu-migrations"


def results(bench: Bench, count: int) -> str:
    """A folder of copies of one real result, with other values."""
    folder = Path(f"ranks-{count}")
    if not (bench.work / folder / f"{count - 1}.json").exists():
        (bench.work / folder).mkdir(exist_ok=True)
        stat: Command = [bench.steadycount, "stat", "--json", "-o", "-", "-e", EVENTS, "true"]
        document, generator = json.loads(bench.output(stat)), random.Random(count)
        for rank in range(count):
            for reading in document["readings"]:
                reading["value"] = generator.randrange(1, 10**9)
            (bench.work / folder / f"{rank}.json").write_text(json.dumps(document, indent=2))
    return str(folder)


def run(bench: Bench) -> Iterator[Table]:
    peers = ["Python script", "jq", "Reading the files (cat)"] if bench.peers else []
    columns, subject = ["Files", STEADYCOUNT, *peers], "report, on results with four events"
    tables = {"wall": Table(f"Time of {subject}", columns),
              "cpu": Table(f"CPU time of {subject}", columns)}
    for count in filter(lambda count: bench.wanted(str(count)), (10, 1000, 10_000)):
        folder = results(bench, count)
        each: Command = ["find", folder, "-name", "*.json", "-exec"]
        commands: list[Command] = [
            ["/usr/bin/python3", "-c", PYTHON, folder],
            [*each, "jq", "-n", JQ, "{}", "+"],
            [*each, "cat", "{}", "+"],
        ]
        usage = bench.compare(
            {STEADYCOUNT: [bench.steadycount, "report", folder], **dict(zip(peers, commands))}
        )
        for clock, table in tables.items():
            ours, *others = (getattr(used, clock) for used in usage.values())
            table.add(f"{count:,}", seconds(ours), *(ratio(other / ours) for other in others))
    yield from tables.values()
