"""How closely model-cycles follows native time, and whether the default check sees each change."""

import json
import math
import os
import re
import statistics
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass

import pairs
from harness import Bench, Command, Table, progress, ratio, seconds

CACHEGRIND = [
    "valgrind", "--tool=cachegrind", "--cache-sim=yes", "--branch-sim=yes", "--I1=32768,8,64",
    "--D1=32768,8,64", "--LL=8388608,16,64", "--trace-children=yes",
    "--cachegrind-out-file=cachegrind.%p",
]
SLOWER = 1.3
FAILED = 1
LOCALE = "--env", "LC_ALL"  # as in the native runs
BY_NAME = "-Wl,--sort-section=name"
# Moves all code and data that is linked after it, by amounts that are not whole cache lines.
PADDING = '.text\n.skip 1240\n.data\n.skip 1000\n.bss\n.skip 2072\n.section .note.GNU-stack,""\n'


@dataclass(frozen=True)
class Result:
    pair: pairs.Pair
    before: float
    native: float
    ratios: dict[str, float]
    fails: bool

    def error(self, measure: str) -> float:
        return math.exp(abs(math.log(self.ratios[measure] / self.native)))


def check(bench: Bench, command: Command, filler: str = "") -> tuple[int, dict[str, float]]:
    """Return the status of the default check, and how much each event grew."""
    status = subprocess.run(
        [bench.steadycount, "check", "--baseline", "pair.json", "--name", "pair", "--json", "-o",
         "verdict.json", *LOCALE, "--", *command],
        cwd=bench.work, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL, env={**os.environ, "FILLER": filler} if filler else None,
    ).returncode
    events = json.loads((bench.work / "verdict.json").read_text()).get("events", [])
    return status, {event["event"]: event["after"] / event["before"]
                    for event in events if event["before"] and event["after"]}


def record(bench: Bench, command: Command) -> None:
    """With a seed, as Python's hash seed alone spreads a short run too far for a baseline."""
    (bench.work / "pair.json").unlink(missing_ok=True)
    bench.time([bench.steadycount, "check", "--baseline", "pair.json", "--name", "pair", "--update",
                "--seed", "1", *LOCALE, "--", *command])


def formulas(bench: Bench, command: Command) -> dict[str, int]:
    """The two estimates that are in common use, from Valgrind's models."""
    bench.time([*CACHEGRIND, *command])
    counts: dict[str, int] = {}
    for path in bench.work.glob("cachegrind.*"):
        names, totals = re.findall(r"(?m)^(?:events|summary): (.*)", path.read_text("latin-1"))
        for name, total in zip(names.split(), totals.split()):
            counts[name] = counts.get(name, 0) + int(total)
        path.unlink()
    accesses, l1, llc, branches = (
        sum(counts[name] for name in names.split())
        for names in ("Ir Dr Dw", "I1mr D1mr D1mw", "ILmr DLmr DLmw", "Bcm Bim")
    )
    return {"gungraun": accesses - l1 + 5 * (l1 - llc) + 35 * llc,
            "KCachegrind": counts["Ir"] + 10 * (l1 + branches) + 100 * llc}


def measure(bench: Bench, pair: pairs.Pair) -> Result:
    usage = bench.compare({"before": pair.before, "after": pair.after}, repeat=3)
    progress(pair.name)
    record(bench, pair.before)
    status, growth = check(bench, pair.after)
    ratios = {event: growth[event] for event in ("model-cycles", "instructions")}
    if bench.peers:
        before, after = formulas(bench, pair.before), formulas(bench, pair.after)
        ratios.update({name: after[name] / before[name] for name in before})
    native = usage["after"].cpu / usage["before"].cpu
    return Result(pair, usage["before"].cpu, native, ratios, status == FAILED)


def each_pair(results: list[Result]) -> Table:
    table = Table("After as a multiple of before",
                  ["Pair", "Kind", "Before", "Native", *results[0].ratios, "check"],
                  note="A star marks a pair that is held out of tuning.")
    for result in results:
        table.add(result.pair.name + "*" * result.pair.held_out, result.pair.kind,
                  seconds(result.before), *map(ratio, [result.native, *result.ratios.values()]),
                  "fails" if result.fails else "passes")
    return table


def errors(results: list[Result]) -> Table:
    measures = list(results[0].ratios)
    table = Table("Error in the ratio, as a geometric mean", ["Pairs", "Number", *measures])
    for name, group in {
        "held out": [result for result in results if result.pair.held_out],
        "tuned on": [result for result in results if not result.pair.held_out],
        "real programs": [result for result in results if result.pair.kind == "program"],
    }.items():
        if group:
            table.add(name, str(len(group)), *(
                ratio(statistics.geometric_mean(result.error(measure) for result in group))
                for measure in measures))
    slower = [result for result in results if result.native >= SLOWER]
    table.note = (f"The default check fails {sum(result.fails for result in slower)} of the "
                  f"{len(slower)} pairs that are at least {SLOWER} times slower.")
    return table


def unrelated_changes(bench: Bench, chosen: list[pairs.Pair]) -> Table:
    """Both sides of each pair in pairs.c are compared with themselves, laid out differently."""
    (bench.work / "padding.s").write_text(PADDING)
    plain = pairs.compile_pairs(bench, "pairs.c", "pairs-0")
    changes = {
        "link order": (pairs.compile_pairs(bench, "pairs.c", "pairs-1", BY_NAME), ""),
        "padding": (pairs.compile_pairs(bench, "pairs.c", "pairs-2", "padding.s"), ""),
        "environment": (plain, "x" * 2345),
    }
    results: dict[str, list[tuple[int, float]]] = {change: [] for change in changes}
    for pair in (pair for pair in chosen if str(pair.before[0]).endswith("pairs-c")):
        for arguments in pair.before[1:], pair.after[1:]:
            progress(pair.name)
            record(bench, [plain, *arguments])
            for change, (program, filler) in changes.items():
                status, growth = check(bench, [program, *arguments], filler)
                results[change].append((status, growth["model-cycles"]))
    table = Table("Changes that should not matter",
                  ["Change", "Checks", "Not passed", "Largest move of model-cycles"])
    for change, found in results.items():
        if found:
            table.add(change, str(len(found)), str(sum(status != 0 for status, _ in found)),
                      f"{max(abs(growth - 1) for _, growth in found):.1%}")
    return table


def run(bench: Bench) -> Iterator[Table]:
    chosen = pairs.chosen(bench)
    results = [measure(bench, pair) for pair in chosen]
    if results:
        yield each_pair(results)
        yield errors(results)
        yield unrelated_changes(bench, chosen)
