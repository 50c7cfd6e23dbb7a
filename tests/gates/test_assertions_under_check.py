"""Assertions in a program that steadycount check runs, as CMake's helper has it do."""

import json
import os
from pathlib import Path

import pytest
from conftest import STEADYCOUNT, program, run

BASELINE = Path("steadycount-baseline.json")


def check(*command, options=("--test",), status=0, **variables):
    return run(STEADYCOUNT, "check", "--baseline", BASELINE, *options, "--", *command,
               status=status, env={**os.environ, **variables}).stderr


@pytest.mark.parametrize("case", ["budget", "child"])
def test_work_done_elsewhere_is_counted_or_else_partial(case):
    assert check(program("pool"), case) == ""
    assert "actual:   2,2" in check(program("pool"), case, WORK="1100", status=1)
    assert "is partial" in run(program("pool"), case, status=1).stderr


def test_a_busy_thread_does_not_matter_to_a_block_that_never_waits():
    run(program("pool"), "unrelated")


def test_baselines_are_entries_of_one_table_with_their_own_limits():
    output = check(program("pool"), "baselines", options=["--update"])
    assert "2 benchmarks added" in output and "was run" not in output
    assert all(2_000_000 < entry["instructions"] < 2_010_000
               for entry in json.loads(BASELINE.read_text())["entries"])
    output = check(program("pool"), "baselines", options=["--test", "--json"], WORK="1050",
                   status=1)
    strict, lenient = json.loads(output)["benchmarks"]
    assert (strict["name"], strict["outcome"]) == ("strict", "failed")
    assert strict["culprits"][0]["name"] == "planted"
    assert (lenient["outcome"], lenient["events"][0]["limit"]) == ("passed", 7.5)


def test_one_name_cannot_be_used_twice():
    assert "already used" in check(program("in_c"), "same_name", STEADYCOUNT_UPDATE="1", status=1)
    assert json.loads(BASELINE.read_text())["entries"][0]["instructions"] < 1000


def test_an_entry_from_a_direct_run_stays_and_asks_to_be_recorded_again():
    run(program("in_c"), "baseline", env={"STEADYCOUNT_UPDATE": "1"})
    assert "record it again" in check(program("in_c"), "baseline", status=125)
    check(program("in_c"), "baseline", STEADYCOUNT_UPDATE="1")
    check(program("in_c"), "baseline")
    run(program("in_c"), "baseline", env={})


def test_a_test_keeps_its_status_and_its_variables_are_not_written_down():
    check("sh", "-c", 'exit "$STATUS"', STATUS="77", status=77)
    output = check(program("in_c"), "baseline", options=["--test", "--json", "--update"],
                   TOKEN="hush-hush")
    assert "hush-hush" not in output + BASELINE.read_text()
