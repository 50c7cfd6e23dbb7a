"""The command's own cost: start-up, list, plan, and attaching to many threads."""

import json
import os
import resource
from collections.abc import Iterator

from harness import STEADYCOUNT, WORKLOADS, Bench, Command, Table, mebibytes, ratio, seconds
from targets import target

PERF = "perf"
REPEAT = 20  # these take milliseconds


def against_perf(bench: Bench, table: Table, row: str, ours: Command, perf: Command) -> None:
    if not bench.wanted(row.split()[0].rstrip(",")):
        return
    commands: dict[str, Command] = {STEADYCOUNT: [bench.steadycount, *ours]}
    if bench.peers:
        commands[PERF] = [PERF, *perf]
    cpu = [usage.cpu for usage in bench.compare(commands, REPEAT).values()]
    memory = [float(bench.peak_memory(command)) for command in commands.values()]
    cells = [row]
    for values, show in (cpu, seconds), (memory, mebibytes):
        peer = [show(values[1]), ratio(values[0] / values[1])] if bench.peers else ["-", "-"]
        cells += [show(values[0]), *peer]
    table.add(*cells)


def attach(bench: Bench, threads: int, target_cpu: int) -> list[str]:
    with target(threads, "idle", target_cpu) as pid:
        job = ["stat", "-e", "task-clock", "-p", pid, "--", "true"]
        commands: dict[str, Command] = {STEADYCOUNT: [bench.steadycount, *job], PERF: [PERF, *job]}
        memory = [bench.peak_memory(command) for command in commands.values()]
        commands["floor"] = [bench.compile(WORKLOADS / "floor.c"), "attach", pid, "true"]
        usages = bench.compare(commands, min(REPEAT, 20_000 // threads))
    ours, perf, floor = (usage.cpu for usage in usages.values())
    return [seconds(ours), seconds(perf), ratio(ours / perf), seconds(floor), ratio(ours / floor),
            *map(mebibytes, memory)]


def attaching(bench: Bench) -> Table:
    table = Table(
        "Attaching to idle threads: stat -e task-clock -p PID -- true",
        ["Threads", "CPU time", "perf's", "Ratio", "Floor's", "Ratio", "Peak memory", "perf's"],
        note="The floor lists the threads, opens a counter on each, lists them again to see that "
        "none is new, runs the command, and reads each counter once. To open a counter, the "
        "kernel interrupts the CPU on which its thread last ran, unless that is the caller's.",
    )
    cpus = sorted(os.sched_getaffinity(0))
    # Unlike steadycount, perf may not raise its own limit on descriptors.
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    os.sched_setaffinity(0, cpus[:1])
    try:
        for place, cpu in zip(("the same CPU", "another CPU"), cpus):
            # Each thread takes one descriptor for its counter, and one to watch for an exec.
            for threads in (count for count in (100, 1000, 8000) if 2 * count < most - 100):
                table.add(f"{threads:,}, on {place}", *attach(bench, threads, cpu))
    finally:
        os.sched_setaffinity(0, cpus)
    return table


def plans(bench: Bench) -> Table:
    table = Table("Planning", ["Command", "CPU time", "Wall time"],
                  note="The events are those that can be counted here, repeated as needed.")
    listing = json.loads(bench.output([bench.steadycount, "list", "--available", "--json"]))
    names = [event["event"] for event in listing["events"]]
    for count, what_else in (10, False), (100, False), (1000, False), (10, True):
        options = ["--what-else"] if what_else else []
        events = ",".join(names[i % len(names)] for i in range(count))
        command: Command = [bench.steadycount, "plan", "-e", events, *options]
        usage = bench.compare({"plan": command})["plan"]
        table.add(" ".join([f"plan, {count:,} events", *options]), seconds(usage.cpu),
                  seconds(usage.wall))
    return table


def run(bench: Bench) -> Iterator[Table]:
    table = Table("The command against perf",
                  ["Job", "CPU time", "perf's", "Ratio", "Peak memory", "perf's", "Ratio"])
    clock: Command = ["stat", "-e", "task-clock", "--", "true"]
    against_perf(bench, table, "stat -e task-clock true", clock, clock)
    exact = bench.counted(["true"])[1:]
    against_perf(bench, table, "stat, exact instructions of true", exact, clock)
    against_perf(bench, table, "stat, default events of true", ["stat", "true"], ["stat", "true"])
    against_perf(bench, table, "list", ["list"], ["list"])
    yield table
    if bench.peers and bench.wanted("attach"):
        yield attaching(bench)
    if bench.wanted("plan"):
        yield plans(bench)
