"""Stable runs, profiles, diff and baseline files, at a usual size and ten times that."""

import dataclasses
import json
import random
from collections.abc import Iterator

import slowdown
from harness import Bench, Command, Table, mebibytes, ratio, seconds
from inputs import c_source, generate


def cc1(bench: Bench, functions: int) -> Command:
    source = generate(bench, c_source, functions, ".c")
    return [slowdown.compiler_proper(bench, "cc1"), "-quiet", "-O2", "-nostdinc", source, "-o", "-"]


def modes(bench: Bench) -> Table:
    options = {
        "--stable": ["--stable"],
        "--by function": ["--by", "function"],
        "--by line": ["--by", "line"],
        "--callgrind": ["--callgrind", "callgrind.out"],
    }
    table = Table(
        "CPU time of stable runs and profiles, over counting alone",
        ["Program", "Counting", *options, "check", *(["Cachegrind"] if bench.peers else [])],
        note="Cachegrind, without its cache model, writes a profile by line. It runs once.",
    )
    programs: list[tuple[str, Command, int]] = [
        ("true", ["true"], 2 * bench.runs),
        ("cc1", cc1(bench, 5), bench.runs),
        ("cc1, tenfold input", cc1(bench, 50), 1),
    ]
    for name, command, runs in programs:
        commands = {"count": bench.counted(command)}
        commands.update({label: bench.counted(command, *words) for label, words in options.items()})
        commands["check"] = check(bench, "modes.json", name, "--limit", "50", "--", *command)
        bench.output(check(bench, "modes.json", name, "--update", "--runs=1", "--", *command))
        timer = dataclasses.replace(bench, runs=runs)
        base, *rest = (usage.cpu for usage in timer.compare(commands).values())
        if bench.peers:
            rest.append(bench.time(bench.counters(command)["Cachegrind"]).cpu)
        table.add(name, seconds(base), *(ratio(cpu / base) for cpu in rest))
    return table


def check(bench: Bench, baseline: str, name: str, *rest: object) -> Command:
    return [bench.steadycount, "check", "--baseline", baseline, "--name", name, *map(str, rest)]


def save_profile(bench: Bench, name: str, count: int) -> None:
    """The same costs as a result of stat, and in Cachegrind's format."""
    rng = random.Random(name)
    costs = {
        f"module{number % 97}::Widget{number}::update(int)": 1000 + number % 991 + rng.randrange(3)
        for number in range(count)
    }
    total = sum(costs.values())
    (bench.work / f"{name}.json").write_text(json.dumps({
        "format": 1,
        "readings": [{"event": "instructions", "value": total, "status": "counted"}],
        "functions": [
            {"name": function, "object": "/usr/bin/app", "instructions": cost}
            for function, cost in sorted(costs.items(), key=lambda item: -item[1])
        ],
    }, indent=2))
    rows = "".join(f"fl=app\nfn={function}\n0 {cost}\n" for function, cost in costs.items())
    (bench.work / f"{name}.out").write_text(f"cmd: app\nevents: Ir\n{rows}summary: {total}\n")


def diff(bench: Bench) -> Table:
    peers = ["cg_diff", "Ratio"] if bench.peers else []
    table = Table("CPU time of diff", ["Functions", "steadycount", *peers])
    for count in 10_000, 100_000:
        save_profile(bench, "old", count)
        save_profile(bench, "new", count)
        commands: dict[str, Command] = {"ours": [bench.steadycount, "diff", "old.json", "new.json"]}
        if bench.peers:
            commands["peer"] = ["cg_diff", "old.out", "new.out"]
        ours, *peer = (usage.cpu for usage in bench.compare(commands).values())
        cells = [text for cpu in peer for text in (seconds(cpu), ratio(cpu / ours))]
        table.add(f"{count:,}", seconds(ours), *cells)
    return table


def baselines(bench: Bench) -> Table:
    table = Table(
        "CPU time of check on `true`, by the size of its baseline file",
        ["Entries", "File", "Check", "Update"],
    )
    path = bench.work / "entries.json"
    path.unlink(missing_ok=True)
    bench.output(check(bench, path.name, "0", "--update", "true"))
    entry = json.loads(path.read_text())["entries"][0]
    for count in 1, 1000, 10_000:
        entries = [{**entry, "name": name} for name in sorted(map(str, range(count)))]
        path.write_text(json.dumps({"format": 1, "entries": entries}, indent=2) + "\n")
        # The shell's process ID is a new argument each time, so that each update writes.
        update = check(bench, path.name, "new", "--update", "true")
        usage = bench.compare({
            "check": check(bench, path.name, "0", "true"),
            "update": ["sh", "-c", 'exec "$@" $$', "sh", *update],
        }, 3)
        cells = (seconds(used.cpu) for used in usage.values())
        table.add(f"{count:,}", mebibytes(path.stat().st_size), *cells)
    return table


def run(bench: Bench) -> Iterator[Table]:
    for measure in modes, diff, baselines:
        if bench.wanted(measure.__name__):
            yield measure(bench)
