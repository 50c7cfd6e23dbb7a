"""The command's own cost: start-up, list, plan, and attaching to many threads."""

import json
import subprocess
import sys
from collections.abc import Iterator

from harness import STEADYCOUNT, Bench, Command, Table, mebibytes, ratio, seconds

PERF = "perf"
REPEAT = 20  # these take milliseconds
IDLE_THREADS = """import sys, threading
threading.stack_size(1 << 16)
for _ in range(int(sys.argv[1])):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
print(flush=True)
sys.stdin.read()"""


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


def attach(bench: Bench, table: Table, threads: int) -> None:
    with subprocess.Popen([sys.executable, "-c", IDLE_THREADS, str(threads)],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as target:
        assert target.stdout
        target.stdout.readline()
        command = ["stat", "-e", "task-clock", "-p", str(target.pid), "--", "true"]
        against_perf(bench, table, f"attach to {threads:,} threads", command, command)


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
    for threads in 100, 1000:
        attach(bench, table, threads)
    yield table
    if bench.wanted("plan"):
        yield plans(bench)
