"""What stat counts, and how it says so."""

import csv
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from command import (
    COUNTDOWN, COUNTDOWN_INSTRUCTIONS, EXACT, FORBID_PERF, Terminal, readings, result, run, stat,
    wait_until,
)

CPUS = sorted(os.sched_getaffinity(0))


def needs(*arguments):
    """Skip the test unless this user can count task-clock in that scope."""
    done = subprocess.run(
        ["steadycount", "stat", "-e", "task-clock", *arguments, "--", "true"], capture_output=True)
    if done.returncode == 125:
        pytest.skip(f"this user cannot count with {' '.join(arguments)}")


def test_json_has_the_exact_count():
    document = stat(*EXACT, "-e", " Branches ", COUNTDOWN)
    assert document["format"] == 1
    assert "command" in document["scope"]
    assert document["readings"][0].items() >= {
        "event": "instructions", "value": COUNTDOWN_INSTRUCTIONS, "status": "counted",
        "source": "translator", "coverage": 1, "cause": None, "remedy": None,
    }.items()
    assert readings(document)["Branches"]["value"] == 50_000


def test_table_has_grouped_digits_and_the_scope():
    table = run("stat", "--source= Translator ", "-e", "instructions,task-clock", COUNTDOWN).stderr
    assert re.search(r"100,004 +instructions +translator +counted", table)
    assert re.search(r"\d\.\d{3} +ms +task-clock +kernel +inflated", table)
    assert "Scope:" in table and "--rerun" in table
    assert "\033" not in table


def test_csv():
    rows = list(csv.DictReader(run("stat", "--csv", *EXACT, COUNTDOWN).stderr.splitlines()))
    assert [(row["event"], row["value"], row["status"], row["part"]) for row in rows] == [
        ("instructions", str(COUNTDOWN_INSTRUCTIONS), "counted", "total")]


def test_the_default_events_are_all_usable():
    document = stat(COUNTDOWN, prefix=[FORBID_PERF])
    assert readings(document)["instructions"]["value"] == COUNTDOWN_INSTRUCTIONS
    assert {reading["status"] for reading in document["readings"]} == {"counted"}


def test_nothing_runs_when_nothing_can_be_counted():
    document = stat("-e", "cycles", "touch", "ran", prefix=[FORBID_PERF], status=125)
    cycles = readings(document)["cycles"]
    assert (cycles["status"], cycles["value"]) == ("missing", None)
    assert cycles["cause"] in ("seccomp", "no-pmu") and cycles["remedy"]
    assert document["exit_status"] is None
    assert not Path("ran").exists()


def test_one_missing_event_does_not_stop_the_others():
    document = stat("-e", "cycles,page-faults", "touch", "ran", prefix=[FORBID_PERF], status=125)
    assert readings(document)["page-faults"]["value"] > 0
    assert Path("ran").exists()


def test_the_command_s_failure_outranks_125():
    stat("-e", "cycles,page-faults", "sh", "-c", "exit 7", prefix=[FORBID_PERF], status=7)


def test_colour_only_on_a_terminal_that_wants_it():
    for environment, coloured in ({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False):
        terminal = Terminal("stat", "-e", "task-clock", "true", **environment)
        assert terminal.finish() == 0
        assert ("\033[" in terminal.screen) == coloured


def test_odd_arguments_stay_text():
    odd = b"\033[2J\xff"
    assert "\033" not in run("stat", "-e", "task-clock", "true", odd).stderr
    assert stat("-e", "task-clock", "true", odd)["argv"] == ["true", "\033[2J\ufffd"]


def test_repeats_give_median_and_spread():
    document = stat("-r", "3", "-e", "task-clock", "sh", "-c", "echo >>runs")
    reading = readings(document)["task-clock"]
    spread = reading["spread"]
    assert Path("runs").read_text() == "\n" * 3
    assert spread["runs"] == 3
    assert spread["minimum"] <= spread["median"] == reading["value"] <= spread["maximum"]
    assert "always the same" in run("stat", "-r", "2", *EXACT, COUNTDOWN).stderr


def test_rerun_takes_times_from_a_native_pass():
    document = stat("--rerun", *EXACT, "-e", "task-clock", COUNTDOWN)
    assert [reading["status"] for reading in document["readings"]] == ["counted", "counted"]
    assert readings(document)["instructions"]["value"] == COUNTDOWN_INSTRUCTIONS
    assert document["runs"]["passes"] == 2


def test_without_rerun_the_command_runs_once():
    stat(*EXACT, "-e", "task-clock", "sh", "-c", "echo >>runs")
    assert Path("runs").read_text() == "\n"


def test_each_run_reads_the_whole_input_file():
    Path("input").write_text("line\n")
    with open("input") as source:
        assert run("stat", "-r2", "-e", "task-clock", "cat", stdin=source).stdout == "line\n" * 2


@pytest.mark.parametrize("option, key",
                         [("--per-process", "processes"), ("--per-thread", "threads")])
def test_rows_add_up_to_the_total(option, key):
    script = ("sh", "-c", '"$0"; "$0"; :', COUNTDOWN)
    document = stat(option, "-e", "instructions", *script)
    rows = [(Path(row["name"]).name, row["readings"][0]["value"]) for row in document[key]]
    assert rows.count((COUNTDOWN.name, COUNTDOWN_INSTRUCTIONS)) == 2
    assert sum(count for _, count in rows) == document["readings"][0]["value"]
    table = run("stat", option, *EXACT, *script).stderr
    assert len(re.findall(rf"{COUNTDOWN.name} +100,004", table)) == 2
    lines = run("stat", option, "--csv", *EXACT, *script).stderr.splitlines()
    assert len(list(csv.DictReader(lines))) == 1 + len(rows)


def test_pin():
    done = run("stat", "--pin", str(CPUS[-1]), "-e", "task-clock", "cat", "/proc/self/status")
    assert f"Cpus_allowed_list:\t{CPUS[-1]}\n" in done.stdout


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
def test_never_having_run_on_a_cpu_is_a_true_zero():
    here, there = map(str, CPUS[:2])
    needs("--on-cpu", here)
    document = stat("--pin", here, "--on-cpu", there, "-e", "task-clock", COUNTDOWN)
    assert (document["readings"][0]["status"], document["readings"][0]["value"]) == ("counted", 0)
    assert f"CPU {there}" in document["scope"]


def test_per_cpu_rows_add_up():
    needs("--on-cpu", str(CPUS[0]))
    document = stat("--per-cpu", "--pin", str(CPUS[0]), "-e", "task-clock", "true")
    rows = {row["cpu"]: row["readings"][0]["value"] for row in document["cpus"]}
    assert rows[CPUS[0]] == sum(rows.values()) == document["readings"][0]["value"] > 0


def test_per_cpu_defaults_to_events_that_can_be_split():
    needs("--on-cpu", str(CPUS[0]))
    assert {row["cpu"] for row in stat("--per-cpu", "true")["cpus"]} >= set(CPUS)


def test_rows_that_cannot_be_had_are_mentioned():
    assert "can be split by cpu" in run("stat", "--per-cpu", *EXACT, "true").stderr
    assert stat("--per-cpu", *EXACT, "true")["cpus"] == []


def test_whole_cpu_counts_for_as_long_as_the_command_runs():
    needs("--whole-cpu", str(CPUS[0]))
    document = stat("--whole-cpu", str(CPUS[0]), "-e", "cpu-clock", "sh", "-c", "sleep .1; exit 3",
                    status=3)
    assert document["readings"][0]["value"] >= 0.09e9
    assert "everything" in document["scope"]


def test_delay_leaves_out_the_start():
    needs("--on-cpu", str(CPUS[0]))  # like a delay, it needs perf events
    touch = "b'x' * (64 << 20); import time; time.sleep(1.5)"
    whole, late = (
        stat(*delay, "-e", "page-faults", sys.executable, "-Sc", touch)["readings"][0]["value"]
        for delay in ((), ("--delay", "300")))
    assert late < whole


@pytest.fixture
def target():
    """A process that touches 1,000 fresh pages for each line that it reads."""
    source = """import mmap, sys
for line in sys.stdin:
    pages = mmap.mmap(-1, 1000 * mmap.PAGESIZE)
    pages[::mmap.PAGESIZE] = bytes(1000)
    open("touched", "w")"""
    with subprocess.Popen([sys.executable, "-Sc", source], stdin=subprocess.PIPE) as process:
        needs("-p", str(process.pid))
        yield process


@pytest.mark.parametrize("option", ["-p", "-t"])
def test_a_process_is_counted_while_the_command_runs(target, option):
    document = stat(
        option, str(target.pid), "-e", "page-faults", "--", "sh", "-c",
        "echo; until [ -e touched ]; do sleep .01; done", stdout=target.stdin)
    assert document["readings"][0]["value"] >= 1000
    assert str(target.pid) in document["scope"]


@pytest.mark.parametrize("option", ["-p", "-t"])
@pytest.mark.parametrize("ending", ["target ends", "interrupt"])
def test_attached_counting_ends_with_a_result(target, option, ending):
    terminal = Terminal(
        "stat", option, str(target.pid), "-e", "page-faults", "--json", "-oresult.json")
    terminal.read_until("Ctrl-C")
    os.write(target.stdin.fileno(), b"\n")
    wait_until(Path("touched").exists)
    if ending == "interrupt":
        terminal.process.send_signal(signal.SIGINT)
    else:
        target.stdin.close()
    assert terminal.finish() == 0
    assert result()["readings"][0]["value"] >= 1000


def test_plain_counting_loads_no_symbol_readers():
    maps = run("stat", "-e", "task-clock", "sh", "-c", "cat /proc/$PPID/maps").stdout
    assert "bin/steadycount" in maps
    assert not re.search(r"libdw|libelf|libstdc\+\+|libpfm", maps)


def test_a_raised_descriptor_limit_is_not_passed_on(target):
    needs("--on-cpu", str(CPUS[0]))  # only perf events take descriptors
    low_limit = ["sh", "-c", 'ulimit -Sn 8; exec "$@"', "sh"]
    events = "task-clock,cpu-clock,faults:u,minor-faults:u,major-faults:u,alignment-faults:u"
    done = run("stat", "-p", str(target.pid), "-e", events, "sh", "-c", "ulimit -Sn",
               prefix=low_limit)
    assert done.stdout == "8\n"
