"""Running steadycount on a suite of benchmarks."""

import json
import subprocess

import pytest


def run(*command, status=0, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, errors="replace", timeout=300,
        stdin=subprocess.DEVNULL, **options,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def check(*arguments, status=0, **options):
    """The JSON result of a check against perf.json."""
    run("steadycount", "check", "--baseline", "perf.json", "--runs", "1", "--json", "-o",
        "result.json", *arguments, status=status, **options)
    with open("result.json") as result:
        return json.load(result)


def costs(result, name="instructions"):
    """An event's count in one iteration of each benchmark."""
    return {
        benchmark["name"]: event["after"]
        for benchmark in result["benchmarks"] for event in benchmark["events"]
        if event["event"] == name and event["after"] is not None
    }


def failures(result):
    return [each["name"] for each in result["benchmarks"] if each["outcome"] == "failed"]


def is_loop_of(cost, nops):
    """Whether `cost` is that of so many no-ops, and of the few instructions of a loop."""
    return nops <= cost <= nops + 15


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
