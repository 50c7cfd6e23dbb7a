"""Other programs and sizes, on which the translator is never tuned."""

from collections.abc import Iterator

import slowdown
from harness import WORKLOADS, Bench, Table
from inputs import c_source, generate, prose

AWK = "{ for (i = 1; i <= NF; i++) size[$i] += length($i) } END { for (w in size) print size[w] }"
TCL = """
proc step {n} { expr {$n % 2 ? 3 * $n + 1 : $n / 2} }
for {set i 1} {$i < 12000} {incr i} { for {set n $i} {$n > 1} {set n [step $n]} { incr seen($n) } }
"""


def script(bench: Bench, name: str, text: str) -> str:
    (bench.work / name).write_text(text)
    return name


def run(bench: Bench) -> Iterator[Table]:
    yield slowdown.measure(bench, "Programs and sizes that were not tuned on", {
        "bzip2": lambda: ["bzip2", "-c", generate(bench, prose, 150000)],
        "zstd": lambda: ["zstd", "-12", "--single-thread", "-c", generate(bench, prose, 150000)],
        "gawk": lambda: ["gawk", AWK, generate(bench, prose, 300000)],
        "sed": lambda: ["sed", "-E", r"s/(\w+) (t\w+)/\2 \1/g", generate(bench, prose, 300000)],
        "tclsh": lambda: ["tclsh", script(bench, "collatz.tcl", TCL)],
        "bc": lambda: ["bc", "-l", script(bench, "pi.bc", "scale = 1200; 4 * a(1)\nquit\n")],
        "cc1plus": lambda: [
            slowdown.compiler_proper(bench, "cc1plus"), "-quiet", "-O1", "-nostdinc",
            generate(bench, c_source, 120, ".c"), "-o", "/dev/null",
        ],
        "gzip-small": lambda: ["gzip", "-9", "-c", generate(bench, prose, 15000)],
        "python3-large": lambda: [slowdown.PYTHON, WORKLOADS / "mixed.py", "80"],
    })[0]
