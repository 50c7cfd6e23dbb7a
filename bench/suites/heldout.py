"""Other programs and sizes, on which the translator is never tuned."""

from collections.abc import Iterator

import slowdown
from harness import WORKLOADS, Bench, Table
from inputs import c_source, generate, prose, records

AWK = "{ for (i = 1; i <= NF; i++) size[$i] += length($i) } END { for (w in size) print size[w] }"
JQ = "group_by(.group) | map({group: .[0].group, words: (map(.words[]) | unique | length)})"
BASH = 'for ((i = 0; i < 150000; i++)); do text="n$i"; sum=$((sum + ${#text})); done'


def run(bench: Bench) -> Iterator[Table]:
    yield slowdown.measure(bench, "Programs and sizes that were not tuned on", {
        "bzip2": lambda: ["bzip2", "-c", generate(bench, prose, 150000)],
        "zstd": lambda: ["zstd", "-12", "--single-thread", "-c", generate(bench, prose, 150000)],
        "gawk": lambda: ["gawk", AWK, generate(bench, prose, 300000)],
        "sed": lambda: ["sed", "-E", r"s/(\w+) (t\w+)/\2 \1/g", generate(bench, prose, 300000)],
        "jq": lambda: ["jq", "-s", JQ, generate(bench, records, 20000)],
        "bash": lambda: ["bash", "-c", BASH],
        "cc1plus": lambda: [
            slowdown.compiler_proper(bench, "cc1plus"), "-quiet", "-O1", "-nostdinc",
            generate(bench, c_source, 120, ".c"), "-o", "/dev/null",
        ],
        "gzip-small": lambda: ["gzip", "-9", "-c", generate(bench, prose, 15000)],
        "python3-large": lambda: [slowdown.PYTHON, WORKLOADS / "mixed.py", "80"],
    })[0]
