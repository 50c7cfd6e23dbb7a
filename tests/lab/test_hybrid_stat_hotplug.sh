#!/bin/sh
# A CPU that goes offline takes its counters with it, and says nothing.
# shellcheck source=tests/lab/guest/checks
. /lab/checks

switch=/sys/devices/system/cpu/cpu1/online

measure 125 -e instructions --whole-cpu 1 -- \
	sh -c "spin 1000000 1; echo 0 >$switch; echo 1 >$switch; spin 5000000 1"
expect_cause cpu-offline readings 0

echo 0 >$switch
measure 0 -e instructions -- spin 5000000
expect_count 10000000 readings 0
measure 125 -e instructions -a -- sh -c "echo 1 >$switch; spin 5000000 1"
expect_cause cpu-offline readings 0
