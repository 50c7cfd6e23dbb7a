"""Run the test programs natively, under the oracle, under stat and in regions.

STEADYCOUNT_BUILD   the build tree (default: build)
STEADYCOUNT_ISA     the programs' architecture (default: this machine's)
STEADYCOUNT_PREFIX  words to put before each command, such as an emulator
STEADYCOUNT_TIMEOUT the seconds that one command may take (default: 120)
"""

import contextlib
import json
import os
import platform
import re
import shlex
import signal
import subprocess
import tempfile
import unittest
from dataclasses import dataclass, field
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("STEADYCOUNT_BUILD", TESTS.parent / "build")).resolve()
ISA = os.environ.get("STEADYCOUNT_ISA", platform.machine()).replace("aarch64", "arm64")
PREFIX = shlex.split(os.environ.get("STEADYCOUNT_PREFIX", ""))
PROGRAMS = BUILD / "test-programs"
STEADYCOUNT = BUILD / "bin" / "steadycount"
TIMEOUT = float(os.environ.get("STEADYCOUNT_TIMEOUT", 120))
# Each variable is more instructions for the oracle to step through.
ENVIRONMENT = None if PREFIX else {"PATH": os.defpath}

EVENTS = ["instructions", "branches", "conditional-branches", "calls", "syscalls",
          "rep-iterations", "loads", "stores"]
# The translator emits different code for each of these.
EVENT_LISTS = [EVENTS[:1], EVENTS[:5], EVENTS]


@dataclass
class Result:
    command: str
    status: int
    output: str
    errors: str
    counts: dict = field(default_factory=dict)
    statuses: set = field(default_factory=set)
    document: dict = field(default_factory=dict)

    def __str__(self):
        return f"\n{self.command}\nstatus {self.status}\n{self.output[-3000:]}{self.errors[-3000:]}"


def run(*command, cwd=PROGRAMS, env=ENVIRONMENT, timeout=TIMEOUT):
    """The status is as a shell gives it; 77 skips the test."""
    words = [*PREFIX, *map(str, command)]
    # Files, unlike pipes, do not make us wait for a child that outlives the command.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(words, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=output,
                                 stderr=errors, start_new_session=True)
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(timeout)
        finally:
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)
                errors.write(b"killed at its time limit\n")
        status = child.wait()
        output.seek(0)
        errors.seek(0)
        result = Result(f"cd {cwd} && {shlex.join(words)}", status if status >= 0 else 128 - status,
                        *(file.read().decode("latin-1") for file in (output, errors)))
    if result.status == 77:
        raise unittest.SkipTest(result.output.strip())
    return result


def stat(*command, events=EVENTS[:1], options=(), under=(), **settings):
    """`under` is a command that runs steadycount."""
    source = [] if "--source" in options else ["--source", "translator"]
    result = run(*under, STEADYCOUNT, "stat", "--json", *source,
                 "-e", ",".join(events), *options, "--", *command, **settings)
    # The result is the last thing on standard error, and only its first brace starts a line.
    start = ("\n" + result.errors).rfind("\n{")
    assert start >= 0, f"no result{result}"
    result.document = json.JSONDecoder().raw_decode(result.errors, start)[0]
    for reading in result.document["readings"]:
        result.counts[reading["event"]] = reading["value"]
        result.statuses.add(reading["status"])
    return result


def stacked(*command, modelled=True, **settings):
    """As stat() with all events and the models, having checked that each count is in some stack."""
    events = [*EVENTS, "model-cycles"] if modelled else EVENTS
    result = stat(*command, events=events, options=["--by", "stack"], **settings)
    stacks = [row for row in result.document["stacks"] if "[unattributed]" not in row["frames"]]
    totals = {event: sum(row[event] for row in stacks) for event in events}
    assert totals == result.counts, f"{totals} in stacks, of {result.counts}{result.command}"
    return result


def with_printed_counts(result):
    """Move the lines "EVENT VALUE STATUS" out of the output."""
    line = re.compile(rf"({'|'.join(EVENTS)}) (\d+) (\w+)\n")
    for event, value, status in line.findall(result.output):
        result.counts[event] = int(value)
        result.statuses.add(status)
    result.output = line.sub("", result.output)
    return result


def stepped(*command):
    return with_printed_counts(run("./oracle", *command))


def region(library, events, under=()):
    return with_printed_counts(run(*under, "./call_body", library, ",".join(events)))


def declared(source):
    """The lines " * name = arithmetic" in the comment that opens a source file."""
    pairs = (line[3:].split(" = ") for line in source.read_text().split("*/")[0].splitlines()
             if line.startswith(" * ") and " = " in line)
    return {name: eval(arithmetic, {"__builtins__": {}}) for name, arithmetic in pairs}


def plus(counts, wrapper):
    """`counts`, and what start.S or bracket.S adds to them."""
    added = declared(TESTS / "programs" / ISA / wrapper)
    return {event: counts[event] + added.get(event, 0) for event in EVENTS if event in counts}


class TestCase(unittest.TestCase):
    maxDiff = None

    @classmethod
    def add(cls, name, check, *arguments):
        """Make a test of `check(self, *arguments)`."""
        setattr(cls, f"test_{name}", lambda self: check(self, *arguments))

    def directory(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        return Path(directory.name)

    def assert_ran(self, result, status=0):
        self.assertEqual(result.status, status, result)

    def assert_counts(self, result, expected, tolerance=0):
        """The run succeeded, and the events that both know are counted and equal."""
        self.assert_ran(result)
        self.assertEqual(result.statuses, {"counted"}, result)
        self.assertIn("instructions", result.counts.keys() & expected.keys())
        wrong = {event: f"{value}, not {expected[event]}" for event, value in result.counts.items()
                 if event in expected and abs(value - expected[event]) > tolerance * value}
        self.assertFalse(wrong, result)
