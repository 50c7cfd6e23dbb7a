"""watch on software events: its targets, its endings and its formats."""

import csv
import fcntl
import json
import os
import signal
import struct
import subprocess
import sys
import termios
from contextlib import contextmanager
from pathlib import Path

import pyte
import pytest
from command import FORBID_PERF, Terminal, run, stat, wait_until
from prometheus_client.openmetrics.parser import text_string_to_metric_families

EVENTS = ("-e", "task-clock,page-faults")
NEVER = ("-I", "3600000")
PAGES = 5000
TOUCH = f"""import mmap, sys
memory = mmap.mmap(-1, {PAGES} * mmap.PAGESIZE)
print(flush=True)
sys.stdin.read()
memory[::mmap.PAGESIZE] = bytes({PAGES})
"""


@pytest.fixture(autouse=True)
def perf_events():
    found = json.loads(run("doctor", "--json").stdout)["findings"]
    for finding in found:
        if finding["cause"] in ("seccomp", "no-perf") or "every perf" in finding["detail"]:
            pytest.skip(finding["detail"])


@contextmanager
def started(*command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def documents(text):
    return [json.loads(line) for line in text.splitlines()]


def samples(path="m.prom"):
    """Parsed by the strict reference parser for OpenMetrics."""
    families = text_string_to_metric_families(Path(path).read_text())
    return [sample for family in families for sample in family.samples]


def test_deltas_add_up_to_the_totals_and_the_streams_stay_the_commands():
    done = run("watch", *EVENTS, "-I", "20", "--json", "--", "sh", "-c", "echo hi; sleep .2; ls")
    lines = documents(done.stderr)
    assert done.stdout == "hi\n" and len(lines) > 1
    assert [line["interval"] for line in lines] == list(range(1, len(lines) + 1))
    assert [line["last"] for line in lines] == [False] * (len(lines) - 1) + [True]
    for event in 0, 1:
        total = 0
        for line in lines:
            reading = line["readings"][event]
            total += reading["delta"] or 0
            assert reading["value"] in (total, None) and line["format"] == 1
        assert reading["value"] > 0 and reading["status"] == "counted"


def test_readings_have_the_keys_of_stat_and_true_rates():
    (line,) = documents(run("watch", "-e", "task-clock,syscalls,duration_time", "--json", *NEVER,
                            "true", status=125).stderr)
    counted = stat("-e", "task-clock,duration_time", "true")
    for reading in line["readings"]:
        assert set(reading) > set(counted["readings"][0])
    assert set(line["metrics"][0]) == set(counted["metrics"][0])
    clock, _, wall = line["readings"]
    assert clock["rate"] == pytest.approx(clock["delta"] / line["duration_ns"] * 1e9, rel=1e-9)
    assert line["metrics"][0]["value"] == pytest.approx(clock["delta"] / wall["delta"], abs=1e-9)


def test_process_is_followed_to_its_end_with_nothing_lost():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with started(sys.executable, "-c", TOUCH, **pipes) as target:
        target.stdout.readline()
        command = "steadycount", "watch", "-e", "page-faults:u", "-I", "50", "--json"
        with started(*command, "-p", str(target.pid), stdout=subprocess.PIPE) as watch:
            watch.stdout.readline()
            target.stdin.close()
            last = documents(watch.stdout.read())[-1]
            assert watch.wait() == 0
    assert last["target_ended"] and PAGES <= last["readings"][0]["value"] < 1.5 * PAGES


def test_idle_process_has_true_zeros():
    with started("sleep", "60") as target:
        wait_until(lambda: "(sleep) S" in Path(f"/proc/{target.pid}/stat").read_text())
        done = run("watch", "-e", "task-clock", "-I10", "-n5", "--json", "-p", str(target.pid))
    lines = documents(done.stdout)
    assert len(lines) == 5 and lines[-1]["last"] and not lines[-1]["target_ended"]
    assert (lines[-1]["readings"][0]["delta"], lines[-1]["readings"][0]["status"]) == (0, "counted")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signal_gives_a_last_interval_at_once(number):
    command = "env", "--default-signal", "steadycount", "watch", "-e", "task-clock", *NEVER
    with started(*command, "--json", "-p", str(os.getpid()), stdout=subprocess.PIPE) as watch:
        def caught():
            status = Path(f"/proc/{watch.pid}/status").read_text()
            return int(status.split("SigCgt:")[1].split()[0], 16) >> (number - 1) & 1

        wait_until(caught)
        watch.send_signal(number)
        assert [line["last"] for line in documents(watch.stdout.read())] == [True]
        assert watch.wait() == 0


@pytest.mark.parametrize("arguments, status", [
    ((*NEVER, "--", "sh", "-c", "exit 3"), 3),
    ((*NEVER, "--", "sh", "-c", "kill -TERM $$"), 143),
    (("-I1", "-n1", "--", "sh", "-c", "sleep .1; exit 4"), 4),
    ((*NEVER, "-p", str(os.getpid()), "--", "sh", "-c", "exit 5"), 5),
    (("--", "no-such-command"), 127),
    (("-e", "syscalls", "--", "true"), 125),
    (("-e", "no-such-event", "--", "true"), 2),
    (("-I", "0", "--", "true"), 2),
    (("--quiet", "--", "true"), 2),
    (("--openmetrics", "absent/m.prom", "--", "true"), 2),
    ((), 2),
])
def test_exit_status(arguments, status):
    assert run("watch", "-e", "task-clock", *arguments, status=status).stderr


def test_command_is_not_run_if_nothing_can_be_counted():
    done = run("watch", "-e", "instructions", "--json", "touch", "ran", prefix=[FORBID_PERF],
               status=125)
    (reading,) = documents(done.stderr)[0]["readings"]
    assert (reading["value"], reading["delta"], reading["status"]) == (None, None, "missing")
    assert not Path("ran").exists()


def test_plain_lines_split_into_fields():
    done = run("watch", "-e", "task-clock,syscalls", "-I10", "-n3", "-p", str(os.getpid()),
               status=125)
    rows = [line.split() for line in done.stdout.splitlines() if not line.startswith("#")]
    assert [row[1] for row in rows] == ["task-clock", "syscalls"] * 3
    assert sum(int(row[2]) for row in rows[::2]) == int(rows[4][4])
    assert rows[1][2:6] == ["-", "-", "-", "missing"]
    assert done.stdout.count("# remedy:") == 1 and "\033" not in done.stdout


def test_csv_has_one_heading_and_empty_cells_for_what_was_not_counted():
    run("watch", "-e", "task-clock,syscalls", "-I10", "-n3", "--csv", "-o", "w.csv", "--per-cpu",
        "-p", str(os.getpid()), status=125)
    rows = list(csv.DictReader(open("w.csv")))
    times = [row for row in rows if row["event"] == "task-clock" and row["interval"] == "3"]
    assert int(times[0]["value"]) == sum(int(row["value"]) for row in times if row["cpu"])
    assert {(row["value"], row["delta"], row["rate"]) for row in rows[1::2]} == {("", "", "")}


def test_metrics_are_valid_whatever_the_names():
    name = b'a"b\\c\nd\xff\xc3\xa9'
    run("watch", "-e", "page-faults,page-faults,task-clock,syscalls", "--openmetrics", "m.prom",
        "--name", name, "--json", "-o", "w.json", *NEVER, "--", "true", status=125)
    faults, _, clock, _ = json.loads(Path("w.json").read_text())["readings"]
    found = samples()
    assert {sample.labels["target"] for sample in found} == {'a"b\\c\nd?é'}
    assert len({(sample.name, str(sample.labels)) for sample in found}) == len(found)

    def values(series):
        return [sample.value for sample in found if sample.name == f"steadycount_{series}"]

    assert values("events_total") == [faults["value"]] * 2
    assert values("time_seconds_total") == [pytest.approx(clock["value"] / 1e9)]
    assert values("coverage_ratio") == [1, 1, 1, 0]
    statuses = [one.labels["status"] for one in found if "status" in one.labels and one.value]
    assert statuses == ["counted"] * 3 + ["missing"]


def test_reader_never_sees_half_a_metrics_file():
    command = "steadycount", "watch", "-e", "task-clock", "-I1", "-q", "--openmetrics", "m.prom"
    with started(*command, "-p", str(os.getpid())) as watch:
        wait_until(Path("m.prom").exists)
        seen = set()
        while len(seen) < 50:
            seen.add(Path("m.prom").read_text())
            assert watch.poll() is None
        watch.terminate()
        assert watch.wait() == 0
    assert all(text.endswith("# EOF\n") for text in seen) and os.listdir() == ["m.prom"]


@pytest.mark.parametrize("option", ["-o", "--openmetrics"])
def test_full_disk_is_an_error(option):
    done = run("watch", "-e", "task-clock", "-I1", option, "/dev/full", "-p", str(os.getpid()),
               status=125)
    assert "/dev/full: No space left" in done.stderr


def test_failed_write_keeps_the_old_metrics_and_lets_the_command_finish():
    Path("m.prom").write_text("old")
    done = run("watch", *EVENTS, "-I1", "-q", "--openmetrics", "m.prom", "--",
               "sh", "-c", "sleep .1; echo done", prefix=["prlimit", "--fsize=100"], status=125)
    assert "File too large" in done.stderr and done.stdout == "done\n"
    assert Path("m.prom").read_text() == "old" and os.listdir() == ["m.prom"]


def test_closed_pipe_is_an_error():
    command = "steadycount", "watch", "-e", "task-clock", "-I1", "-p", str(os.getpid())
    with started(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as watch:
        watch.stdout.close()
        assert "Broken pipe" in watch.stderr.read() and watch.wait() == 125


def on_screen(*arguments):
    """The lines left on a terminal, and all that was sent to it."""
    terminal = Terminal("watch", "-e", "task-clock", "-I", "20", *arguments)
    fcntl.ioctl(terminal.fd, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    assert terminal.finish() == 0
    screen = pyte.Screen(80, 24)
    pyte.Stream(screen).feed(terminal.screen)
    assert screen.margins in (None, (0, 23))
    return [line.strip() for line in screen.display if line.strip()], terminal.screen


def test_live_table_is_redrawn_in_place():
    lines, sent = on_screen("-n", "5", "-p", str(os.getpid()))
    assert sent.count("task-clock") == 5
    assert len(lines) == 3 and lines[2].startswith("task-clock")


def test_live_table_leaves_the_commands_output_whole():
    lines, sent = on_screen("--", "sh", "-c", "for i in $(seq 30); do echo $i; sleep .01; done")
    assert sent.count("task-clock") > 1
    assert lines[:-3] == [str(number) for number in range(11, 31)]
    assert lines[-1].startswith("task-clock")
