"""The scenarios of tests/programs/scenarios, each in every way that it can run."""

import functools
import json
import os
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor

import harness
from harness import ISA, PREFIX, PROGRAMS, run, stat

PROGRAM = PROGRAMS / "scenarios"
SCENARIOS = {entry["name"]: entry for entry in map(json.loads, run(PROGRAM).output.splitlines())}
UNIT = SCENARIOS["one_unit"]["unit"]


def in_new_directory(runner, *arguments, **settings):
    with tempfile.TemporaryDirectory() as directory:
        return runner(PROGRAM, *arguments, cwd=directory, **settings)


@functools.cache
def native(name):
    result = in_new_directory(run, name)
    if PREFIX and result.status != SCENARIOS[name]["status"]:
        raise unittest.SkipTest(f"it fails under {PREFIX[0]} without the translator")
    return result


class Case(harness.TestCase):
    def assert_as_native(self, result, name):
        expected = "" if SCENARIOS[name]["kind"] == "own-regions" else native(name).output
        self.assert_ran(result, SCENARIOS[name]["status"])
        if expected:
            self.assertEqual(result.output, expected, result)

    def assert_units(self, result, units, slack=0, status="counted"):
        self.assertEqual(result.statuses, {status}, result)
        self.assertIn(result.counts["instructions"] // UNIT - units, range(slack + 1), result)


class Native(Case):
    """The scenarios are right about Linux. No translator is involved."""

    def check(self, name):
        self.assert_ran(native(name), SCENARIOS[name]["status"])


class Command(Case):
    def check(self, name, *mode):
        scenario = SCENARIOS[name]
        if scenario["kind"] != "own-regions":
            native(name)
        result = in_new_directory(stat, *mode, name)
        if scenario["escapes"]:
            self.assert_ran(result, scenario["status"] or 125)
            self.assertEqual(result.output, native(name).output, result)
            self.assertIn(scenario["escapes"] + " (process", json.dumps(result.document))
        else:
            self.assert_as_native(result, name)
        self.assert_units(result, scenario["units"], scenario["slack"],
                          "partial" if scenario["escapes"] else "counted")


class Region(Case):
    def check(self, name, *mode):
        self.assert_as_native(in_new_directory(run, *mode, name), name)


class Nested(Case):
    """The program's regions and stat's count are both right."""

    check = Command.check


class OtherProcessors(Case):
    """Generated code is checked with AVX2 on a Zen, and without vectors on a Haswell."""

    def check(self, model):
        # With a descriptor the region would read QEMU's own mappings, where no code is executable.
        self.assert_ran(run("qemu-x86_64", "-cpu", model, PROGRAM, "--region",
                            "generated_code_is_checked_with_no_descriptor_to_spare"))


class Rows(Case):
    def units_by(self, part, name):
        result = in_new_directory(stat, name, options=[f"--per-{part}"])
        self.assert_ran(result)
        rows = result.document[{"thread": "threads", "process": "processes"}[part]]
        counts = [row["readings"][0]["value"] for row in rows]
        self.assertEqual(sum(counts), result.counts["instructions"], result)
        return [count // UNIT for count in counts]

    def test_each_thread_has_a_row(self):
        self.assertEqual(self.units_by("thread", "threads_are_all_counted"), [1] * 5)

    def test_threads_that_never_ended_have_rows(self):
        self.assertEqual(self.units_by("thread", "threads_are_blocked_at_exit"), [0, 1, 1, 1])

    def test_1000_threads_have_rows(self):
        rows = self.units_by("thread", "threads_1000_at_once_take_256_kib_each")
        self.assertEqual(len(rows), 1001)

    def test_each_process_has_a_row(self):
        self.assertEqual(self.units_by("process", "fork_counts_children_and_theirs"), [2, 1, 1])

    def test_a_process_row_holds_its_threads(self):
        self.assertEqual(self.units_by("process", "threads_are_all_counted"), [5])

    def test_each_program_has_a_row(self):
        self.assertEqual(self.units_by("process", "exec_by_path"), [1, 1])


class Limits(Case):
    def test_100000_threads_in_turn(self):
        result = in_new_directory(stat, "threads_in_turn", 100000)
        self.assert_ran(result)
        self.assert_units(result, 100, slack=30)

    def test_10000_threads_in_turn_in_a_region(self):
        self.assert_ran(in_new_directory(run, "--region-threads", "threads_in_turn", 10000))

    def test_warm_region_makes_no_system_call(self):
        # A region that the kernel happens to preempt does look for new fault handlers.
        tries = (run(PROGRAM, "region_makes_no_system_call_once_warm") for _ in range(3))
        self.assertTrue(any(result.status == 0 for result in tries))

    def test_compiled_code_that_is_left_alone_is_not_compared(self):
        self.assertEqual(stat(PROGRAM, "shows_access_of_compiled_code").output, "r-x")

    def test_full_cache_is_flushed(self):
        result = in_new_directory(stat, "code_fills_the_cache", 100)
        self.assert_ran(result)
        self.assertEqual(result.statuses, {"counted"})

    def test_full_cache_is_flushed_in_a_region(self):
        self.assert_ran(in_new_directory(run, "--region-threads", "code_fills_the_cache", 100))

    def test_child_that_outlives_the_command_is_named_and_left_running(self):
        directory = self.directory()
        os.mkfifo(directory / "in")
        os.mkfifo(directory / "out")
        result = stat(PROGRAM, "child_waits_for_fifo", cwd=directory)
        answer = run("/bin/sh", "-c", "echo >in; cat out", cwd=directory, timeout=20)
        self.assertEqual(answer.output, "alive")
        self.assert_ran(result, 125)
        self.assert_units(result, 1, status="partial")
        self.assertIn("scenarios", json.dumps(result.document["readings"]))

    def test_code_that_was_written_from_outside_the_command_is_partial(self):
        directory = self.directory()
        os.mkfifo(directory / "in")
        os.mkfifo(directory / "out")
        with ThreadPoolExecutor() as pool:
            running = pool.submit(stat, PROGRAM, "waits_for_a_patch_from_outside", cwd=directory)
            pid, address = map(int, (directory / "out").read_text().split())
            try:
                with open(f"/proc/{pid}/mem", "r+b") as memory:
                    os.pwrite(memory.fileno(), b"\0", address)
            finally:
                (directory / "in").write_text("")
        self.assertEqual(running.result().document["readings"][0]["cause"], "code-changed")

    def test_command_runs_where_writable_code_is_forbidden(self):
        under = [PROGRAM, "restricted", "no-writable-code"]
        result = in_new_directory(stat, "exec_by_path", under=under)
        self.assert_ran(result)
        self.assert_units(result, 2)

    def test_region_runs_where_writable_code_is_forbidden(self):
        self.assert_ran(in_new_directory(run, "restricted", "no-writable-code", PROGRAM, "--region",
                                         "fork_counts_children_and_theirs"))

    def test_command_does_not_start_where_generated_code_is_forbidden(self):
        result = stat("./facts", "ids", under=[PROGRAM, "restricted", "no-generated-code"])
        self.assertEqual((result.status, result.output, result.statuses), (125, "", {"missing"}))
        self.assertIn("executable", json.dumps(result.document["readings"]))

    def test_region_says_where_generated_code_is_forbidden(self):
        result = run(PROGRAM, "region_without_executable_memory_is_missing")
        self.assert_ran(result)
        self.assertIn("executable", result.output)


def add_tests():
    for name, scenario in SCENARIOS.items():
        if scenario["kind"] in ("anywhere", "no-region"):
            Native.add(name, Native.check, name)
            Command.add(name, Command.check, name)
        if scenario["kind"] == "own-regions":
            Region.add(name, Region.check, name)
            Nested.add(name, Nested.check, name)
        if scenario["kind"] == "anywhere":
            Region.add(name, Region.check, name, "--region")
            Nested.add(name, Nested.check, name, "--region")
        if scenario["kind"] == "anywhere" and scenario["threads"]:
            Region.add(f"{name}_with_threads", Region.check, name, "--region-threads")
            Nested.add(f"{name}_with_threads", Nested.check, name, "--region-threads")
    for model in ("Haswell", "EPYC") if ISA == "x86_64" else ():
        OtherProcessors.add(model, OtherProcessors.check, model)


add_tests()
