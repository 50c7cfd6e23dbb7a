"""Each of the translator's own system calls is refused or fails in turn.

The program must behave as it does natively, and its count must be right or say that it is not.

STEADYCOUNT_SEEDS  the range of seeds, as FIRST-LAST (default: 1-1). They choose how each call ends.
"""

import errno
import itertools
import os
import random
import re
import resource
import shutil
import subprocess
import unittest

import harness
from harness import ENVIRONMENT, ISA, PREFIX, STEADYCOUNT, TESTS, run, stat

FIRST, LAST = map(int, os.environ.get("STEADYCOUNT_SEEDS", "1-1").split("-"))
UNIT = 4_000_000
GROWS_DOWN = 0x100
KILL, TRAP, ERRNO = 0x80000000, 0x30000, 0x50000
# Without these the workload cannot report or wait, or run its handlers' ticks.
THE_WORKLOAD_NEEDS = {"write", "wait4", "exit", "exit_group", "setitimer", "clock_nanosleep"}
# Steadycount is a program too, and dies of some filters before it starts anything.
STEADYCOUNT_NEEDS = {"clone", "getpid", "gettid", "prctl", "readlink", "shmdt"}
LOADER_CALLS = ("access", "uname", "set_tid_address", "set_robust_list", "rseq")


def translator_calls():
    """The name and number of every system call that the translator's source mentions."""
    source = "".join(path.read_text() for path in (TESTS.parent / "src/translator").rglob("*.[cS]"))
    names = {*re.findall(r"\b(?:SYS|__NR)_([a-z]\w+)", source), *LOADER_CALLS} - THE_WORKLOAD_NEEDS
    table = subprocess.run(["cc", "-E", "-P", "-include", "sys/syscall.h", "-"], text=True,
                           input="".join(f'"{name}" SYS_{name}\n' for name in sorted(names)),
                           capture_output=True, check=True).stdout
    return {name: int(number) for name, number in re.findall(r'^"(\w+)" (\d+)$', table, re.M)}


@unittest.skipIf(PREFIX, "an emulator has no seccomp")
@unittest.skipUnless(shutil.which("cc"), "the lab has no compiler to give the calls' numbers")
class Refusals(harness.TestCase):
    def setUp(self):
        limits = resource.getrlimit(resource.RLIMIT_CORE)
        resource.setrlimit(resource.RLIMIT_CORE, (0, limits[1]))
        self.addCleanup(resource.setrlimit, resource.RLIMIT_CORE, limits)

    def assert_native_and_true(self, result, native):
        counted, units = result.statuses == {"counted"}, native.output.count("unit")
        self.assertEqual(result.output, native.output, result)
        self.assert_ran(result, native.status or (0 if counted else 125))
        if counted:
            self.assertEqual(result.counts["instructions"] // UNIT, units, result)
        elif result.statuses != {"missing"}:
            self.assertEqual(result.statuses, {"partial"}, result)
            self.assertLessEqual(result.counts["instructions"] // UNIT, units, result)

    def each_call(self, seed, kinds=3):
        """Any three seeds in a row give each call each kind of action."""
        errors = random.Random(seed)
        for name, number in translator_calls().items():
            error = errors.choice([errno.EPERM, errno.ENOSYS, errno.EACCES])
            yield name, number, [ERRNO | error, KILL, TRAP][(seed + number) % kinds]

    def by_own_filter(self, seed, options=()):
        counted = set()
        for name, number, action in self.each_call(seed):
            if options and name == "rseq":
                continue  # a stable run has none, so its threads do not ask for it
            with self.subTest(name, action=hex(action)):
                result = stat("./workload", number, action, options=options, timeout=20)
                self.assert_native_and_true(result, run("./workload", number, action, timeout=20))
                counted |= {name} if result.statuses == {"counted"} else set()
        self.assertLessEqual({"futex", "tgkill", "getppid", "memfd_create", "mlock2"}, counted)

    def by_own_filter_in_a_stable_run(self, seed):
        self.by_own_filter(seed, ["--stable"])

    def by_own_filter_in_a_region(self, seed):
        for name, number, action in self.each_call(seed):
            with self.subTest(name, action=hex(action)):
                command = ["./workload_in_region", number, action]
                native = run(*command, env=ENVIRONMENT | {"NATIVE": "1"}, timeout=20)
                result = run(*command, timeout=20)
                self.assertEqual(result.output, native.output, result)
                self.assert_ran(result, native.status)
                if result.errors.strip().isdigit():
                    units = native.output.removesuffix("unit\ncrashed\n").count("unit")
                    self.assertIn(units - int(result.errors) // UNIT,
                                  [0] if "crashed" in native.output else [0, 1], result)

    def by_inherited_filter(self, seed):
        for name, number, action in self.each_call(seed, kinds=2):
            under = ["./refuse", "always", number, action]
            with self.subTest(name, action=hex(action)):
                if name in STEADYCOUNT_NEEDS or run(
                        *under, STEADYCOUNT, "stat", "--json", "-e", "page-faults", "--",
                        "./workload", "last", timeout=20).status:
                    continue
                result = stat("./workload", under=under, timeout=20)
                if result.statuses == {"missing"}:
                    self.assertIn(f'"{result.document["readings"][0]["cause"]}"',
                                  run(*under, STEADYCOUNT, "doctor", "--json").output, result)
                if result.output or result.statuses != {"missing"}:
                    self.assert_native_and_true(result, run(*under, "./workload", timeout=20))

    def by_a_passing_failure(self, seed):
        chance, native = random.Random(seed), run("./workload")
        options = ["--stable"] if seed % 2 == 0 else []
        for index in itertools.count(1):
            error = chance.choice([errno.ENOMEM, errno.EMFILE, errno.EIO, errno.EAGAIN])
            result = stat("./workload", options=options, timeout=20,
                          under=["./refuse", "once", index, error])
            with self.subTest(index=index):
                self.assert_native_and_true(result, native)
            if "failed " not in result.errors:
                break
        self.assertGreater(index, 50)
        self.assertEqual(result.statuses, {"counted"}, result)

    @unittest.skipUnless(ISA == "x86_64", "only x86-64 has gs")
    def test_where_no_system_call_sets_gs(self):
        under = ["./refuse", "gs", translator_calls()["arch_prctl"], 0]
        result = stat("./workload", under=under)
        self.assertEqual(result.statuses, {"counted"}, result)
        self.assert_native_and_true(result, run("./workload"))

    def test_where_no_stack_grows(self):
        under = ["./refuse", "flag", translator_calls()["mmap"], GROWS_DOWN]
        result = stat("./scenarios", "stack_takes_2_mib", options=["--stable"], under=under)
        self.assert_ran(result)

    def as_the_kernel_would(self, seed):
        self.assert_ran(run("./random_filters", seed))


for seed in range(FIRST, LAST + 1):
    for check in (Refusals.by_own_filter, Refusals.by_own_filter_in_a_stable_run,
                  Refusals.by_own_filter_in_a_region,
                  Refusals.by_inherited_filter, Refusals.by_a_passing_failure,
                  Refusals.as_the_kernel_would):
        Refusals.add(f"{check.__name__}_{seed}", check, seed)
