#!/bin/sh
# Names that only libpfm4 knows. Its newer versions need the kernel to name the PMU after the core,
# which only the hybrid machine's does.
# shellcheck source=tests/lab/guest/checks
. /lab/checks

measure 0 -e arm_ac57::CPU_CYCLES:u -- spin 5000000
expect_count 10000000 readings 0

# The kernel would open this one, and the emulator would count nothing.
measure 125 -e L1D_READ_ACCESS --pin 1 -- spin 1
expect_cause unsupported-event readings 0
