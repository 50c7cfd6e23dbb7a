"""The command under stat keeps its streams, environment, descriptors, signals and exit status."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from command import EXACT, Terminal, result, run, stat, wait_until

WAYS = {
    "native": ("-e", "task-clock"),
    "translated": EXACT,
    "profiled": ("--by", "function", *EXACT),
    "uncounted": ("-e", "wall-time", "-p", str(os.getpid())),
}
pytestmark = pytest.mark.parametrize("way", WAYS.values(), ids=WAYS.keys())


def test_streams(way):
    done = run("stat", "-o", "result", *way, "sh", "-c", "cat; echo err >&2", input="in\n")
    assert (done.stdout, done.stderr) == ("in\n", "err\n")


def test_options_after_the_command_are_its_own(way):
    assert run("stat", *way, "echo", "--json", "-o", "--").stdout == "--json -o --\n"


@pytest.mark.parametrize("probe", [
    ("env",),
    ("ls", "/proc/self/fd"),
    # The first 28 signals: glibc keeps 32 and 33 for its threads.
    ("sed", "-nE", r"s/^(Sig[BI]..).*(.{7})$/\1 \2/p", "/proc/self/status"),
    ("cat", "/proc/self/limits"),
], ids=["environment", "descriptors", "signals", "limits"])
def test_inheritance(way, probe):
    prefix = ["sh", "-c", 'exec 7</dev/null; ulimit -Sn 500; exec "$@"', "sh",
              "env", "--ignore-signal=HUP,CHLD", "--block-signal=USR1"]
    native = subprocess.check_output([*prefix, *probe], text=True)
    assert run("stat", "-o", "result", *way, *probe, prefix=prefix).stdout == native


def test_closed_streams_stay_closed(way):
    prefix = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"]
    check = "for fd in 0 1 2; do [ ! -e /proc/$$/fd/$fd ] || exit 9; done"
    assert stat(*way, "sh", "-c", check, prefix=prefix)["exit_status"] == 0


@pytest.mark.parametrize("script, status", [("exit 42", 42), ("kill -KILL $$", 128 + 9)])
def test_exit_status(way, script, status):
    document = stat(*way, "sh", "-c", script, status=status)
    assert document["exit_status"] == status
    assert document["readings"][0]["status"] == "counted"


def test_commands_that_cannot_run(way):
    Path("plain").write_text("text\n")
    assert "no-such-program" in run("stat", *way, "no-such-program", status=127).stderr
    assert "plain" in run("stat", *way, "./plain", status=126).stderr
    Path("result.json").write_text("an older result")
    assert stat(*way, "./absent", status=127)["exit_status"] is None


def test_a_script_with_no_first_line_runs_in_the_shell(way):
    Path("script").write_text("echo ran\n")
    Path("script").chmod(0o755)
    assert run("stat", *way, "./script").stdout == "ran\n"


def test_ctrl_c_reaches_the_command_once_and_still_gives_a_result(way):
    source = """import signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
print("ready", flush=True)
signal.sigwait([signal.SIGINT])
sys.exit(4 if signal.sigtimedwait([signal.SIGINT], 0.2) else 3)"""
    terminal = Terminal("stat", "--json", "-o", "result.json", *way, sys.executable, "-ISc", source)
    terminal.read_until("ready")
    os.write(terminal.fd, b"\x03")
    assert terminal.finish() == 3
    assert result()["readings"][0]["status"] == "counted"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_is_passed_on_and_ends_the_repeats(way, number):
    terminal = Terminal("stat", "--json", "-o", "result.json", "-r", "5", *way,
                        "sh", "-c", "echo >>runs; exec sleep 60")
    wait_until(lambda: Path("runs").exists() and Path("runs").read_text())
    terminal.process.send_signal(number)
    assert terminal.finish() == 128 + number
    assert result()["signal"] == number
    assert Path("runs").read_text() == "\n"
