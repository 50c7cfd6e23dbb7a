"""Running steadycount as a user would."""

import fcntl
import json
import os
import pty
import subprocess
import termios
import time
from pathlib import Path

BUILD = Path(os.environ["STEADYCOUNT_BUILD"])
FORBID_PERF = BUILD / "test-bin" / "cli_forbid_perf"
COUNTDOWN = BUILD / "test-bin" / "cli_countdown"
COUNTDOWN_INSTRUCTIONS = 1 + 2 * 50_000 + 3
EXACT = ("--source", "translator", "-e", "instructions")


def run(*arguments, status=0, prefix=(), **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    done = subprocess.run(
        [*prefix, "steadycount", *arguments], text=True, errors="replace", timeout=60, **options)
    assert done.returncode == status, done.stderr
    return done


def stat(*arguments, **options):
    run("stat", "--json", "-o", "result.json", *arguments, **options)
    return result()


def result():
    return json.loads(Path("result.json").read_text())


def readings(document):
    return {reading["event"]: reading for reading in document["readings"]}


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Terminal:
    """steadycount in the foreground of a terminal of its own."""

    def __init__(self, *arguments, **environment):
        self.fd, other_end = pty.openpty()
        inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        self.process = subprocess.Popen(
            ["env", "--default-signal", "steadycount", *arguments],
            stdin=other_end, stdout=other_end, stderr=other_end,
            env={**inherited, "TERM": "xterm", **environment}, start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.close(other_end)
        self.screen = ""

    def read_until(self, text):
        while text not in self.screen:
            self.screen += os.read(self.fd, 4096).decode()

    def finish(self):
        try:
            self.read_until("\0")
        except OSError:  # how a terminal reports that its other end is closed
            os.close(self.fd)
        return self.process.wait(timeout=30)
