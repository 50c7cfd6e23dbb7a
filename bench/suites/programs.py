"""Eight common programs, natively and under each instruction counter."""

from collections.abc import Iterator

import chart
import slowdown
from harness import WORKLOADS, Bench, Table
from inputs import c_source, generate, prose

TITLE = "CPU time while counting instructions, as a multiple of native"


def eight(bench: Bench) -> slowdown.Programs:
    return {
        "gzip": lambda: ["gzip", "-c", generate(bench, prose, 150000)],
        "xz": lambda: ["xz", "-T1", "-c", generate(bench, prose, 20000)],
        "sqlite3": lambda: ["sqlite3", ":memory:", f".read '{WORKLOADS / 'orders.sql'}'"],
        "lua": lambda: ["lua5.4", WORKLOADS / "mixed.lua", "40"],
        "python3": lambda: [slowdown.PYTHON, WORKLOADS / "mixed.py", "20"],
        "perl": lambda: ["perl", WORKLOADS / "words.pl", generate(bench, prose, 150000)],
        "sort": lambda: ["sort", "--parallel=1", generate(bench, prose, 1000000)],
        "cc1": lambda: [
            slowdown.compiler_proper(bench, "cc1"), "-quiet", "-O2", "-nostdinc",
            generate(bench, c_source, 60, ".c"), "-o", "/dev/null",
        ],
    }


def run(bench: Bench) -> Iterator[Table]:
    table, ratios = slowdown.measure(bench, TITLE, eight(bench))
    yield table
    if ratios:
        (bench.chart or bench.work / "chart.svg").write_text(chart.draw(TITLE, ratios))
