"""What the tests of gates share."""

import json
import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["STEADYCOUNT_BUILD"])
ROOT = Path(__file__).resolve().parents[2]
STEADYCOUNT = BUILD / "bin" / "steadycount"


def program(name):
    return BUILD / "test-bin" / f"gates_{name}"


def run(*command, status=0, timeout=200, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, errors="replace", timeout=timeout,
        stdin=subprocess.DEVNULL, **options,
    )
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def stat(*arguments, prefix=(STEADYCOUNT,), **options):
    return json.loads(run(*prefix, "stat", "--json", *arguments, **options).stderr)


def instructions(result):
    reading = next(r for r in result["readings"] if r["event"] == "instructions")
    assert reading["status"] == "counted"
    return reading["value"]


def tunables():
    cache = (BUILD / "CMakeCache.txt").read_text()
    return cache.split("STEADYCOUNT_TUNABLES:INTERNAL=")[1].splitlines()[0]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith("STEADYCOUNT_") and name != "STEADYCOUNT_BUILD":
            monkeypatch.delenv(name)
