"""The translator's hard cases: JITs, short calls, parallel threads, many processes and memory."""

import dataclasses
import platform
from collections.abc import Iterator

import slowdown
from harness import NATIVE, STEADYCOUNT, WORKLOADS, Bench, Command, Table, mebibytes, ratio, seconds
from inputs import c_source, generate, records

SCRIPT = "i=0; while [ $i -lt 1000 ]; do /bin/true; i=$((i + 1)); done"
JQ = "group_by(.group) | map({group: .[0].group, words: (map(.words[]) | unique | length)})"
BASH = 'for ((i = 0; i < 150000; i++)); do text="n$i"; sum=$((sum + ${#text})); done'
IDLE_THREADS = 1000
# GNU libltdl, whose source Debian's libltdl-dev installs.
BUILD = """
rm -rf ltdl && mkdir ltdl && cd ltdl
cp -RLp /usr/share/libtool source && cp -RLp source/build-aux . && cd source
./configure && make ACLOCAL=: AUTOCONF=: AUTOHEADER=: AUTOMAKE=:
"""


def java(bench: Bench, rounds: int) -> Command:
    bench.output(["javac", "-d", ".", WORKLOADS / "Mixed.java"])
    return ["java", "-cp", ".", "Mixed", str(rounds)]


def threads(bench: Bench, count: int, rounds: int) -> Command:
    return [bench.compile(WORKLOADS / "threads.c", "-pthread"), str(count), str(rounds)]


def parallelism(bench: Bench) -> Table:
    table = Table("Wall time of busy threads", ["Run", "One thread", "Two threads", "Ratio"])
    one, two = (bench.counters(threads(bench, count, 300_000_000)) for count in (1, 2))
    for tool in one:
        usage = bench.compare({"one": one[tool], "two": two[tool]})
        first, second = usage["one"].wall, usage["two"].wall
        table.add(tool, seconds(first), seconds(second), ratio(second / first))
    return table


def extra_memory(bench: Bench, command: Command) -> tuple[int, int]:
    native = bench.peak_memory(command)
    return native, bench.peak_memory(bench.counted(command)) - native


def memory(bench: Bench) -> Table:
    table = Table("Peak resident memory", ["Program", NATIVE, f"Added by {STEADYCOUNT}"])
    cc1 = slowdown.compiler_proper(bench, "cc1")
    commands: dict[str, Command] = {
        "true": ["true"],
        "cc1": [cc1, "-quiet", "-O2", "-nostdinc", generate(bench, c_source, 60, ".c"), "-o", "-"],
        "node": ["node", WORKLOADS / "mixed.js", "20"],
        "java": java(bench, 20),
    }
    for name, command in commands.items():
        table.add(name, *map(mebibytes, extra_memory(bench, command)))
    few, many = (extra_memory(bench, threads(bench, n, 1)) for n in (1, 1 + IDLE_THREADS))
    each = [(after - before) / IDLE_THREADS for before, after in zip(few, many)]
    table.add("each thread", *(f"{size / 1024:.0f} KiB" for size in each))
    return table


def memory_of_check(bench: Bench) -> Table:
    table = Table("Peak resident memory of a default check", ["Program", NATIVE, "check"])
    bench.output(["javac", "-d", ".", WORKLOADS / "Crowd.java"])
    command: Command = ["java", "-cp", ".", "Crowd", str(IDLE_THREADS)]
    check: Command = [bench.steadycount, "check", "--baseline", "crowd.json", "--name", "crowd",
                      "--update", "--runs", "1", "--", *command]
    table.add(f"{IDLE_THREADS:,} Java threads",
              *(mebibytes(bench.peak_memory(each)) for each in (command, check)))
    return table


def run(bench: Bench) -> Iterator[Table]:
    # Cachegrind takes minutes on these.
    alone = dataclasses.replace(bench, peers=False)
    yield slowdown.measure(alone, "CPU time of JIT compilers", {
        "node": lambda: ["node", WORKLOADS / "mixed.js", "100"],
        "java": lambda: java(bench, 250),
    })[0]
    yield slowdown.measure(bench, "CPU time of programs that make many short calls", {
        "jq": lambda: ["jq", "-s", JQ, generate(bench, records, 20000)],
        "bash": lambda: ["bash", "-c", BASH],
    })[0]
    yield slowdown.measure(bench, "CPU time of a shell script that starts 1,000 processes", {
        "script": lambda: ["sh", "-c", SCRIPT],
    })[0]
    yield slowdown.measure(alone, "CPU time of ./configure && make", {
        "build": lambda: ["sh", "-c", BUILD],
    })[0]
    if platform.machine() == "x86_64":
        yield slowdown.measure(alone, "CPU time of a loop of one restartable sequence", {
            "rseq": lambda: [bench.compile(WORKLOADS / "rseq_add.c"), "500000000"],
        })[0]
    if bench.wanted("threads"):
        yield parallelism(bench)
    if bench.wanted("memory"):
        yield memory(bench)
        yield memory_of_check(bench)
