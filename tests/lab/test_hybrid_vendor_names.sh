#!/bin/sh
# A name that only libpfm4 knows. Its newer versions need the kernel to name the PMU after the core,
# which only the hybrid machine's does.
# shellcheck source=tests/lab/guest/checks
. /lab/checks

measure 0 -e arm_ac57::CPU_CYCLES:u -- spin 5000000
expect_count 10000000 readings 0
