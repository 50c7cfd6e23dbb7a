"""Processes that share their translations run, and count, as those that do not."""

import os
import shutil
import time

import harness
from harness import ISA, PROGRAMS, TESTS, declared, plus, run, stat

TIMES = 6
SCENARIOS = PROGRAMS / "scenarios"


def repeated(command):
    return ["/bin/sh", "-c", f"for i in $(seq {TIMES}); do {command} || exit; done"]


def settle():
    """The code of a file that has only just changed is not shared."""
    time.sleep(0.1)


class Sharing(harness.TestCase):
    def rows(self, result, program):
        self.assert_ran(result)
        self.assertEqual(result.statuses, {"counted"}, result)
        return [{reading["event"]: reading["value"] for reading in row["readings"]}
                for row in result.document["processes"] if row["name"] == program]

    def test_later_processes_map_the_cache(self):
        result = stat(*repeated("grep -c memfd:steadycount /proc/self/maps; true"))
        first, *_, last = map(int, result.output.split())
        self.assertEqual(first, 0, result)
        self.assertGreater(last, 0, result)

    def test_each_has_the_count_that_arithmetic_gives(self):
        expected = plus(declared(TESTS / "programs" / ISA / "bodies" / "calls.S"), "start.S")
        for events in harness.EVENT_LISTS:
            result = stat(*repeated("./calls"), events=events, options=["--per-process"])
            wanted = {event: expected[event] for event in events if event in expected}
            found = [{event: row[event] for event in wanted} for row in self.rows(result, "calls")]
            self.assertEqual(found, [wanted] * TIMES, result)

    def test_a_dynamic_program_counts_the_same_each_time(self):
        result = stat(*repeated("./facts ids"), options=["--per-process", "--stable"])
        rows = self.rows(result, "facts")
        self.assertEqual(rows, rows[:1] * TIMES, result)

    def test_functions_have_their_counts_in_each(self):
        result = stat(*repeated(f"{SCENARIOS} one_unit"), options=["--by", "function"])
        counts = {row["name"]: row["instructions"] for row in result.document["functions"]}
        self.assertEqual(counts["spin"], TIMES * (10_000_000 + 1), result)

    def test_instruments_report_the_same_with_and_without_it(self):
        events = ["instructions", "allocations", "model-cycles", "model-l1d-misses",
                  "model-l1i-misses", "model-branch-misses"]
        counts = []
        # Under any limit on the size of files, nothing is saved.
        for limit in ("unlimited", "999999999"):
            result = stat(*repeated("./facts ids"), events=events, options=["--stable"],
                          under=["/bin/sh", "-c", f'ulimit -f {limit}; exec "$@"', "sh"])
            self.assertEqual(result.statuses, {"counted"}, result)
            counts.append(result.counts)
        self.assertEqual(*counts)

    def test_no_process_runs_the_code_that_another_made_or_changed(self):
        for name in ("by_patching_own_text", "by_mprotect", "by_mapping_a_file_over_it",
                     "by_dlclose", "by_pwrite_to_proc_self_mem"):
            with self.subTest(name):
                command = repeated(f"{SCENARIOS} code_changes_{name}")
                self.assert_ran(stat(*command, cwd=self.directory()))

    def test_a_library_that_is_rewritten_in_place_runs_as_it_now_is(self):
        directory = self.directory()
        shutil.copy(PROGRAMS / "plugin_1.so", directory / "plugin.so")
        os.utime(directory / "plugin.so", (0, 0))
        settle()
        loop = repeated(f"{SCENARIOS} prints_plugin_value ./plugin.so")[2]
        rewrite = f"cat {PROGRAMS}/plugin_2.so >plugin.so; touch -d @0 plugin.so; sleep 0.1"
        result = stat("/bin/sh", "-c", f"{loop}; {rewrite}; {loop}", cwd=directory)
        self.assertEqual(result.output, "1" * TIMES + "2" * TIMES, result)

    def test_libraries_of_one_size_are_told_apart(self):
        both = " && ".join(f"{SCENARIOS} prints_plugin_value ./plugin_{n}.so" for n in (1, 2))
        self.assertEqual(stat(*repeated(both)).output, "12" * TIMES)

    def test_a_small_limit_on_file_size_harms_nothing(self):
        command = repeated("(ulimit -f 8; ./facts ids)")
        result = stat(*command)
        self.assert_ran(result)
        self.assertEqual(result.output, run(*command).output)
