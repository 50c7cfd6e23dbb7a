"""The assertions as each test framework's users meet them."""

import json
import os
import platform
import re
from pathlib import Path

import pytest
from conftest import program, run, tunables

FRAMEWORKS = ["c", "cmocka", "gtest", "catch2"]


def case(framework, name, status, **variables):
    chosen = f"--gtest_filter=Case.{name}" if framework == "gtest" else name
    done = run(program(f"in_{framework}"), chosen, status=None, env={**os.environ, **variables})
    assert done.returncode in (status, status * 42), done.stdout + done.stderr  # 42 from Catch2 3
    return " ".join((done.stdout + done.stderr).split())


@pytest.mark.parametrize("framework", FRAMEWORKS)
@pytest.mark.parametrize("kind, expected, count", [
    ("budget", "at most 2,000", "2,001"),
    ("cheaper", "fewer instructions", "221"),
    ("growth", "growth no faster than O(n log n)", "2,000,001"),
])
def test_a_failure_says_what_and_where(framework, kind, expected, count):
    case(framework, f"{kind}_passes", 0)
    output = case(framework, f"{kind}_fails", 1)
    assert f"expected: {expected}" in output and "actual:" in output
    assert "source: translator" in output and "cases.h:" in output
    assert re.search(rf"costliest functions[\w ]*: {count} [\d.]+% planted", output)


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_baseline_is_recorded_and_then_guards(framework):
    assert "STEADYCOUNT_UPDATE=1" in case(framework, "baseline", 1)
    assert "recorded" in case(framework, "baseline", 0, STEADYCOUNT_UPDATE="1")
    case(framework, "baseline", 0, WORK="1099")
    output = case(framework, "baseline", 1, WORK="1101")
    assert "culprit: planted now takes 202 more instructions" in output
    assert "functions that grew: +202 planted" in output


def test_one_name_cannot_be_recorded_twice():
    assert "already recorded" in case("c", "same_name", 1, STEADYCOUNT_UPDATE="1")
    (entry,) = json.loads(Path("steadycount-baseline.json").read_text())["entries"]
    assert entry["instructions"] < 300


def test_settings_are_read_as_typed_or_refused():
    case("c", "baseline", 0, STEADYCOUNT_UPDATE=" True ", STEADYCOUNT_BASELINE="other.json")
    assert json.loads(Path("other.json").read_text())["entries"][0]["name"] == "work"
    assert "does not exist" in case("c", "baseline", 1, STEADYCOUNT_UPDATE="0")
    assert "must be 0 or 1" in case("c", "baseline", 1, STEADYCOUNT_UPDATE="maybe")
    assert "could not measure" in case("c", "budget_passes", 1, STEADYCOUNT_SOURCE="guess")


def test_a_baseline_is_not_used_with_other_routines():
    case("c", "baseline", 0, STEADYCOUNT_UPDATE="1", GLIBC_TUNABLES=tunables())
    case("c", "baseline", 0, GLIBC_TUNABLES=tunables())
    assert "steadycount_add_test" in case("c", "baseline", 1, GLIBC_TUNABLES="")


def test_the_scope_guard():
    assert "4 tests" in run(program("in_gtest"), "--gtest_filter=Guard.*").stdout


def test_work_in_a_new_thread_does_not_escape():
    assert "1 test" in run(program("in_gtest"), "--gtest_filter=Threads.*").stdout


def first_calls(*prefix, **variables):
    lines = run(*prefix, program("first_calls"), env=variables).stdout.splitlines()
    assert len(lines) == 3 and int(lines[0].split()[0]) > 10000
    return set(lines)


def test_a_block_costs_the_same_first_as_after_other_work():
    assert len(first_calls() | first_calls(LD_BIND_NOW="1") | first_calls(PAD="x" * 777)) == 1


@pytest.mark.skipif(platform.machine() != "x86_64", reason="emulates x86-64 CPUs")
def test_the_tunables_give_one_count_on_every_cpu_of_a_level():
    def on(model, **variables):
        return first_calls("qemu-x86_64", "-cpu", model, PATH=os.environ["PATH"], **variables)

    fixed = {"GLIBC_TUNABLES": tunables()}
    (intel,), (amd,), (old,) = (on(model, **fixed) for model in ("Haswell", "EPYC", "Nehalem"))
    assert intel == amd and intel.endswith(" glibc-x86-64-v3") and old.endswith(" glibc-x86-64-v2")
    assert on("Skylake-Server", **fixed) == {intel}
    (here,) = first_calls(**fixed)
    assert here == intel or not here.endswith("v3")
    assert on("Haswell").pop().split()[0] != on("EPYC").pop().split()[0]


def test_a_block_that_allocates_is_caught():
    case("c", "allocates_nothing", 0)
    assert "actual: 1 allocated by: 1 malloc < allocates" in case("c", "allocates", 1)
