"""What this machine takes for the things that the reference CPU puts a price on."""

from collections.abc import Iterator

from harness import WORKLOADS, Bench, Table


def run(bench: Bench) -> Iterator[Table]:
    program = bench.compile(WORKLOADS / "constants.c", "-fno-math-errno", "-pthread", "-lm")
    table = Table("Costs on this machine", ["Work", "Cycles"],
                  note="A cycle is the time of one addition that waits for the one before.")
    for line in bench.output([program]).splitlines():
        table.add(*line.split("\t"))
    yield table
