"""In the lab, whose emulated PMU is exact, the translator counts what the PMU does."""

import os
import re
import unittest

import harness
from harness import ISA, TESTS, declared, run, stat

TEXT = TESTS / "translator" / "harness.py"
# String routines take paths that depend on addresses. And after each system call the first SVE
# instruction traps, which the PMU counts twice.
LIBC_TOLERANCE = 0.003
# Each is a command, and whether it runs the same instructions every time.
DEBIAN = {
    "gzip": (["gzip", "-cn", TEXT], True),
    "sqlite3": (["sqlite3", ":memory:", "select sum(value * value), hex(group_concat(value)) "
                 "from generate_series(1, 300)"], False),
    "lua": (["lua5.4", "-e", "t = {} for i = 1, 3000 do t[i] = ('%x'):format(i * i) end "
             "table.sort(t) print(table.concat(t), pcall(error, 'caught'))"], False),
    "python3": (["python3", "-IS", "-c", "print(sorted(str(3 ** i) for i in range(99)))"], False),
    "threaded_xz": (["/usr/bin/xz", "-0c", "-T3", "--block-size=300", TEXT], False),
}


@unittest.skipUnless("LAB_KERNEL" in os.environ, "only the lab has a PMU that is exact")
class Pmu(harness.TestCase):
    def compare(self, command, tolerance=0):
        run(*command)  # so that Python has its caches
        native = stat(*command, options=["--source", "pmu"])
        translated = stat(*command)
        self.assert_ran(native)
        self.assertEqual(native.document["readings"][0]["source"], "pmu")
        self.assertEqual(translated.output, native.output)
        self.assert_counts(translated, native.counts, tolerance)

    def test_the_stable_cpu_is_not_the_real_one(self):
        def capabilities(result):
            return int(re.search(r"AT_HWCAP: +(\w+)", result.output)[1], 16)

        command = ["/bin/env", "LD_SHOW_AUXV=1", "./facts"]
        self.assertIn(capabilities(stat(*command, options=["--stable"])), [0x3, 0x11fb])
        self.assertEqual(capabilities(stat(*command)), capabilities(run(*command)))


def add_tests():
    # The PMU also counts some instructions that fault, and those that the kernel emulates.
    for source in (TESTS / "programs").glob(f"{ISA}/bodies/*"):
        if declared(source).get("stepped", 1):
            Pmu.add(source.stem, Pmu.compare, [f"./{source.stem}"])
    Pmu.add("static_program", Pmu.compare, ["./library_calls"], LIBC_TOLERANCE)
    for name, (command, exact) in DEBIAN.items():
        Pmu.add(name, Pmu.compare, command, LIBC_TOLERANCE if exact else 0.02)


add_tests()
