"""Building the programs, and counting their cases in each of the ways that a user can."""

import json
import os
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import pytest

LIB = Path(os.environ["STEADYCOUNT_BUILD"]) / "lib"
PROGRAMS = Path(__file__).resolve().parent / "programs"
INCLUDE = Path(__file__).resolve().parents[2] / "include"
WAYS = ["spans", "stacks", "regions", "regions under stat"]


def run(*command, status=0, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, errors="replace", timeout=240,
        stdin=subprocess.DEVNULL, **options,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def need(tool):
    if not shutil.which(tool):
        pytest.skip(f"needs {tool}")


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    built = {}

    def program(source, *flags, compiler="gcc", way="spans"):
        need(compiler)
        if "regions" in way:
            flags += "-DREGIONS", f"-L{LIB}", f"-Wl,-rpath,{LIB}", "-lsteadycount"
        key = compiler, source, flags
        if key not in built:
            path = tmp_path_factory.mktemp("built") / "program"
            common = [] if compiler == "rustc" else ["-O2", "-D_GNU_SOURCE", f"-I{INCLUDE}"]
            run(compiler, *common, PROGRAMS / source, "-o", path, *flags)
            built[key] = path
        return built[key]

    return program


def stat(events, *arguments, **options):
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result.json")
        run("steadycount", "stat", "--json", "-o", result, "-e", ",".join(events), *arguments,
            **options)
        return json.loads(result.read_text())


def counted(readings):
    assert {reading["status"] for reading in readings} == {"counted"}, readings
    return {reading["event"]: reading["value"] for reading in readings}


def count_cases(way, events, *command):
    """The counts of each case that a program with measure.h runs."""
    if way == "spans":
        return {span["name"]: counted(span["readings"])
                for span in stat(events, "--", *command)["spans"]}
    if way == "stacks":
        result = stat(events, "--by", "stack", "--", *command)
        for event, total in counted(result["readings"]).items():
            assert sum(row[event] for row in result["stacks"]) == total
        return {row["name"]: row["inclusive"] for row in result["functions"]}
    outer = ["steadycount", "stat", "-e", ",".join(events), "--"] if "stat" in way else []
    cases = defaultdict(dict)
    for line in run(*outer, *command, env={**os.environ, "EVENTS": ",".join(events)}).splitlines():
        name, event, value = line.split()
        cases[name][event] = int(value)
    return dict(cases)
