"""Several processes or threads at once, and the children of a process."""

import csv
import io
import json
import os
import signal
import subprocess
import sys

import pytest

# Each line of input is a job: "touch PAGES", "spin", "fork" (a child spins) or "child" (the child
# that was there from the start spins). The answer to each is a line, once the job is done.
SERVER = """
import mmap, os, sys, threading, time
def spin():
    end = time.process_time() + 0.08
    while time.process_time() < end:
        pass
jobs, done = os.pipe(), os.pipe()
child = os.fork()
if not child:
    os.close(jobs[1])
    while os.read(jobs[0], 1):
        spin()
        os.write(done[1], b".")
    os._exit(0)
thread = threading.Thread(target=threading.Event().wait, daemon=True)
thread.start()
print(child, thread.native_id, flush=True)
for line in sys.stdin:
    job, *pages = line.split()
    if job == "touch":
        memory = mmap.mmap(-1, int(pages[0]) * mmap.PAGESIZE, mmap.MAP_PRIVATE)
        memory.madvise(mmap.MADV_NOHUGEPAGE)
        memory[::mmap.PAGESIZE] = bytes(int(pages[0]))
    elif job == "child":
        os.write(jobs[1], b".")
        os.read(done[0], 1)
    elif os.fork():
        os.wait()
    else:
        spin()
        os._exit(0)
    print(flush=True)
"""
SPIN_NS = 70_000_000


@pytest.fixture
def servers():
    started = [subprocess.Popen([sys.executable, "-c", SERVER], stdin=subprocess.PIPE,
                                stdout=subprocess.PIPE) for _ in range(2)]
    for server in started:
        server.child, server.thread = map(int, server.stdout.readline().split())
    yield started
    for server in started:
        server.communicate()


def during(arguments, *jobs, status=0):
    """Run steadycount for as long as it takes each (server, job) to be done."""
    script = "; ".join(f"echo {job} >/dev/fd/{server.stdin.fileno()}; "
                       f"read _ </dev/fd/{server.stdout.fileno()}" for server, job in jobs)
    done = subprocess.run(
        ["steadycount", *map(str, arguments), "--", "sh", "-c", script], text=True, timeout=60,
        pass_fds=[pipe.fileno() for server, _ in jobs for pipe in (server.stdin, server.stdout)],
        capture_output=True)
    assert done.returncode == status, done.stderr
    return done


def last(done):
    return json.loads(done.stdout if done.args[1] == "stat" else done.stdout.splitlines()[-1])


def value(part, index=0):
    assert part["readings"][index]["status"] == "counted"
    return part["readings"][index]["value"]


@pytest.mark.parametrize("command", ["stat", "watch"])
@pytest.mark.parametrize("form", ["-p {0},{1}", "-p {0} -p {1},{0}", "-t {0} -t {1}"])
def test_each_target_has_a_row_and_the_readings_are_their_total(servers, command, form):
    a, b = servers
    document = last(during([command, "--json", "-o-", "-e", "page-faults,wall-time",
                            *form.format(a.pid, b.pid).split()], (a, "touch 1000"),
                           (b, "touch 3000")))
    rows = document["processes" if "-p" in form else "threads"]
    assert [row.get("tid", row.get("pid")) for row in rows] == [a.pid, b.pid]
    assert 1000 <= value(rows[0]) < 1500 and 3000 <= value(rows[1]) < 3500
    assert value(document) == sum(map(value, rows))
    assert value(document, 1) == max(value(row, 1) for row in rows)
    assert "left_out" not in document


@pytest.mark.parametrize("command", ["stat", "watch"])
@pytest.mark.parametrize("job", ["child", "fork"])
def test_busy_children_are_counted_or_said_to_be_left_out(servers, command, job):
    server = servers[0]
    arguments = [command, "--json", "-o-", "-e", "task-clock", "-p", server.pid]
    done = during(arguments, (server, job))
    assert value(last(done)) < SPIN_NS and "add --children" in done.stderr
    assert last(done)["left_out"]["cause"] == "children-left-out"
    document = last(during([*arguments, "--children"], (server, job)))
    assert [row["pid"] for row in document["processes"]] == [server.pid, server.child]
    # Only a user who may count kernel mode can follow new children.
    assert (value(document) >= SPIN_NS) != ("left_out" in document)
    assert job == "fork" or value(document["processes"][1]) >= SPIN_NS


@pytest.mark.parametrize("command", ["stat", "watch"])
def test_counting_goes_on_until_the_last_target_ends(command):
    first, second = (subprocess.Popen(["sleep", "60"]) for _ in range(2))
    watching = ["-I", "5"] * (command == "watch")
    with subprocess.Popen(["steadycount", command, "--json", "-o-", "-e", "task-clock", *watching,
                           "-p", f"{first.pid} {second.pid}\n"], stdout=subprocess.PIPE) as counter:
        try:
            for target in first, second:
                with pytest.raises(subprocess.TimeoutExpired):
                    counter.wait(0.3)
                os.kill(target.pid, signal.SIGKILL)
            assert b'"processes"' in counter.communicate(timeout=30)[0]
        finally:
            for process in first, second, counter:
                process.kill()
                process.wait()


def test_watch_splits_by_thread_in_every_format(servers, tmp_path):
    a, b = servers
    watch = ["watch", "-o-", "-e", "page-faults:u", "--per-thread", "-p", f"{a.pid},{b.pid}"]
    metrics = tmp_path / "metrics"
    document = last(during([*watch, "--json", "--openmetrics", metrics], (b, "touch 2000")))
    threads = {row["tid"]: value(row) for row in document["threads"]}
    assert set(threads) == {a.pid, a.thread, b.pid, b.thread}
    assert threads[b.pid] >= 2000 and threads[b.thread] == 0
    totals = [line for line in metrics.read_text().splitlines()
              if line.startswith("steadycount_events_total")]
    assert len(totals) == 4 and sum(int(line.split()[-1]) for line in totals) == value(document)
    rows = list(csv.DictReader(io.StringIO(during([*watch, "--csv"], (b, "touch 1")).stdout)))
    assert (str(b.pid), str(b.thread)) in {(row["pid"], row["tid"]) for row in rows}
    assert f" {b.pid}/{b.thread} page-faults:u" in during(watch, (b, "touch 1")).stdout


@pytest.mark.parametrize("arguments, words", [
    ("stat -p 1,x", "not '1,x'"), ("stat -p ,", "whole number"), ("stat -t 1,-2", "whole number"),
    ("stat -p 1,2147483647", "no process 2147483647"), ("stat --children", "needs -p"),
    ("stat -r 2 -p 1,2", "one target"), ("watch --per-thread", "needs -p"),
])
def test_bad_targets_are_refused(arguments, words):
    assert words in during(arguments.split(), status=2).stderr
