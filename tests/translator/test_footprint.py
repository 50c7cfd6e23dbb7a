"""What a command must not notice of the translator's memory, and of a stable run's layout."""

import shutil
import subprocess
import unittest
from pathlib import Path

import harness
from harness import ISA, PREFIX, PROGRAMS, STEADYCOUNT, TESTS, run, stat

PROGRAM, SCENARIOS = PROGRAMS / "footprint", PROGRAMS / "scenarios"
CHECK = [STEADYCOUNT, "check", "--baseline", "baseline.json", "--name", "x", "--update", "--"]
MODES = {"stat": [STEADYCOUNT, "stat", "--source", "translator", "-e", "instructions", "--"],
         "check": CHECK}


def limited(limit):
    return ["/bin/sh", "-c", f'ulimit {limit} || exit 77; exec "$@"', "sh"]


@unittest.skipIf(PREFIX, "an emulator has memory of its own")
class Footprint(harness.TestCase):
    def core_of(self, *command):
        if Path("/proc/sys/kernel/core_pattern").read_text().strip() != "core":
            self.skipTest("cores are not written to the working directory")
        directory = self.directory()
        run(*limited("-c 100000"), *command, cwd=directory)
        return next(directory.glob("core*"))

    def check_core(self, mode, name):
        native, core = self.core_of(PROGRAM, name), self.core_of(*MODES[mode], PROGRAM, name)
        self.assertLess(core.stat().st_size, native.stat().st_size + 512 * 1024)
        if not shutil.which("gdb"):
            self.skipTest("needs gdb")
        result = run(shutil.which("gdb"), "-nx", "-batch", "-ex", "backtrace", PROGRAM, core)
        self.assertRegex(result.output, rf"(?s)#\d+ [^\n]*\b{name}\b.*#\d+ [^\n]*\bmain\b")

    def check_locking(self, under, name):
        self.assert_ran(run(*under, PROGRAM, name, cwd=self.directory()))

    def test_check_starts_in_2_gb_of_address_space(self):
        self.assert_ran(run(*limited("-v 2000000"), *CHECK, SCENARIOS, "threads_are_all_counted",
                            cwd=self.directory()))

    def test_stable_run_goes_on_natively(self):
        """Each binds a function lazily after that, which saves all of the real CPU's registers."""
        names = ["heap_works_after_going_native", "filter_for_all_threads_sends_all_native"]
        if ISA == "x86_64":
            names += ["gs_base_belongs_to_the_program", "program_steps_itself_after_popf"]
        for name in names:
            with self.subTest(name):
                result = stat(SCENARIOS, name, options=["--stable"])
                self.assertEqual((result.status, result.statuses), (125, {"partial"}), result)

    @unittest.skipUnless(ISA == "x86_64", "a stable layout on arm64 is outside the sanitizer's")
    def test_stable_run_suits_thread_sanitizer(self):
        program = self.directory() / "program"
        source = TESTS / "compat" / "sources" / "allocations.c"
        if (subprocess.run(["cc", "-fsanitize=thread", source, "-o", program]).returncode
                or run(program).status):
            self.skipTest("ThreadSanitizer does not work here")
        result = stat(program, options=["--stable"])
        self.assertEqual((result.status, result.output), (0, "copied\n"), result)


for mode in MODES:
    for name in "crash_by_abort", "crash_by_fault", "crash_by_overflow":
        Footprint.add(f"core_of_{mode}_{name}", Footprint.check_core, mode, name)
for mode, under in {**MODES, "native": []}.items():
    for name in "lock_all", "lock_too_much", "lock_before_region", "lock_between_regions":
        Footprint.add(f"{name}_{mode}", Footprint.check_locking, under, name)
