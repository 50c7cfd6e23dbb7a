"""Shells, make and terminals under --stable, where processes take turns."""

import os
import pty
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import STEADYCOUNT, instructions, run, stat

STABLE = [STEADYCOUNT, "stat", "--stable", "-e", "instructions", "-o", "/dev/null", "--"]
BUSY_PYTHON = """
import threading
def spin():
    while True: pass
threading.Thread(target=spin, daemon=True).start()
print(input("ready").upper())
"""


def shell(script):
    return run(*STABLE, "sh", "-c", script)


def test_a_pipeline_repeats():
    command = "--stable", "--", "sh", "-c", "seq 30000 | gzip | gzip -d | tail -1 > last"
    first, second = (instructions(stat(*command)) for _ in range(2))
    # The shell writes out its parent's process ID, which may have another number of digits.
    assert abs(first - second) < 200 and Path("last").read_text() == "30000\n"


def test_make_sees_no_clock_skew():
    Path("Makefile").write_text("all: a b c\n\tcat $^\na b c:\n\tseq 20000 | tail -1 > $@\n")
    done = run(*STABLE, "make", "-s", "-j3")
    assert (done.stdout, done.stderr) == ("20000\n" * 3, "")


def test_timeouts_fire_only_when_they_should():
    began = time.monotonic()
    done = shell("timeout 0.1 sleep 99; echo $?; timeout 99 sleep 0.1; echo $?;"
                 "timeout 0.01 sh -c 'while :; do :; done'; echo $?")
    assert done.stdout.split() == ["124", "0", "124"] and time.monotonic() - began >= 0.21


def test_a_named_pipe_opens():
    assert shell("mkfifo pipe; cat pipe & echo through > pipe; wait").stdout == "through\n"


def test_a_helper_that_ends_just_after_the_command_is_counted():
    result = stat("--stable", "--", "sh", "-c", "(sleep 0.02; seq 9 > late) &")
    assert result["readings"][0]["status"] == "counted" and Path("late").exists()


def test_the_machines_files_agree():
    lines = shell("grep -c ^processor /proc/cpuinfo; grep MemTotal /proc/meminfo; nproc;"
                  "grep allowed_list /proc/self/status | head -1").stdout.split()
    assert lines == ["4", "MemTotal:", str(8 << 20), "kB", "4", "Cpus_allowed_list:", "0-3"]


def test_a_program_sees_only_its_own_mappings():
    first, second = (run(*STABLE, "cat", "/proc/self/maps").stdout for _ in range(2))
    assert first == second and "/cat\n" in first and "libc" in first
    assert "launcher" not in first and "SYSV" not in first and " rwx" not in first


def test_input_from_outside_is_reported():
    command = STEADYCOUNT, "stat", "--stable", "--", "cat"
    piped = subprocess.run(command, input="x", capture_output=True, text=True)
    assert "outside" in piped.stderr and "outside" not in run(*command).stderr


def test_the_command_goes_on_if_steadycount_is_killed():
    script = "echo started; sleep 0.2 | cat; echo ended"
    with subprocess.Popen([*STABLE, "sh", "-c", script], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"started\n"
        process.kill()
        assert process.communicate(timeout=60)[0] == b"ended\n"


def read_until(terminal, wanted):
    text = b""
    while wanted not in text:
        assert select.select([terminal], [], [], 60)[0], text
        text += os.read(terminal, 999)


@pytest.mark.parametrize("keys, answer, status", [
    (b"typed\n", b"TYPED", 0), (b"\x03", b"KeyboardInterrupt", 128 + signal.SIGINT),
])
def test_a_terminal_reaches_a_program_with_a_busy_thread(keys, answer, status):
    pid, terminal = pty.fork()
    if not pid:
        os.execv(STEADYCOUNT, [*STABLE, sys.executable, "-IS", "-c", BUSY_PYTHON])
    read_until(terminal, b"ready")
    time.sleep(0.3)  # Python misses a signal that comes just before it reads.
    os.write(terminal, keys)
    read_until(terminal, answer)
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == status
    os.close(terminal)
