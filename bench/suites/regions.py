"""What a region costs in C, on the translator and on software events, beside PAPI."""

from collections.abc import Iterator

from harness import WORKLOADS, Bench, Command, Table, ratio, seconds

SOFTWARE = "task-clock,page-faults"
COLUMNS = ["start and stop", "with a read", "open and close"]


def run(bench: Bench) -> Iterator[Table]:
    ours = bench.compile(WORKLOADS / "regions.c")
    commands: dict[str, Command] = {
        SOFTWARE: [ours, SOFTWARE, "auto"],
        "instructions": [ours, "instructions", "translator"],
        "instructions, after 200,000 blocks": [ours, "instructions", "translator", "200000"],
        "instructions, after much of libc": [ours, "instructions", "translator", "library", "20"],
        "instructions,loads,stores": [ours, "instructions,loads,stores", "translator"],
    }
    if bench.peers and bench.papi:
        commands[f"PAPI: {SOFTWARE}"] = [bench.compile(
            WORKLOADS / "papi_regions.c", f"-I{bench.papi}/include", f"{bench.papi}/lib/libpapi.so",
            f"-Wl,-rpath,{bench.papi}/lib",
        )]
    table = Table("Wall time of an empty region in C",
                  ["Events", *map(str.capitalize, COLUMNS), "Start and stop, as a ratio"])
    first = 0.0
    for name, command in commands.items():
        runs = [dict(line.split("\t") for line in bench.output(command).splitlines())
                for _ in range(bench.runs)]
        times = [bench.typical(float(timed[column]) for timed in runs) for column in COLUMNS]
        first = first or times[0]
        table.add(name, *map(seconds, times), ratio(times[0] / first))
    yield table
