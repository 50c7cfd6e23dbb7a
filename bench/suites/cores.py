"""The probe against bare timestamp reads, and `cores` against the calls that it makes."""

from collections.abc import Iterator

from harness import ROOT, WORKLOADS, Bench, Command, Table, ratio, seconds


def pairs(bench: Bench) -> Table:
    table = Table(
        "A probe's begin and end", ["Probe", "Pair", "Two bare reads", "Ratio", "System calls"],
        note="A bare read is one fence and one read of the CPU's clock.",
    )
    for line in bench.output([bench.compile(WORKLOADS / "probe_pairs.c")]).splitlines():
        name, bare, pair, calls = line.split("\t")
        times = [seconds(float(ns) / 1e9) for ns in (pair, bare)]
        table.add(name, *times, ratio(float(pair) / float(bare)), calls)
    return table


def runs(bench: Bench, calls: int) -> Table:
    library = bench.compile(ROOT / "tests" / "cores" / "plants.c", "-shared", "-fPIC")
    program = bench.compile(WORKLOADS / "core_calls.c", str(library))
    cores: Command = [bench.steadycount, "cores", "--calls", str(calls), f"{library}:plain"]
    bench.output([*cores, "--save", "samples.csv"])
    usage = bench.compare({
        "the calls alone": [program, "bare", str(calls)],
        "steady_cores_run()": [program, "measured", str(calls)],
        "cores": cores,
        "cores --json --html": [*cores, "--json", "--html", "cores.html"],
        "report of its samples": [bench.steadycount, "report", "samples.csv"],
    })
    table = Table(f"Five rounds of {calls:,} calls on each core", ["Run", "Wall time", "Ratio"])
    for name, used in usage.items():
        table.add(name, seconds(used.wall), ratio(used.wall / usage["the calls alone"].wall))
    return table


def run(bench: Bench) -> Iterator[Table]:
    if bench.wanted("probe"):
        yield pairs(bench)
    for calls in (500, 5000) if bench.wanted("cores") else ():
        yield runs(bench, calls)
