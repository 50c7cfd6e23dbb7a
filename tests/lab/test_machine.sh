#!/bin/sh
# The lab is the machine that the other tests take it for.
# shellcheck source=tests/lab/guest/checks
. /lab/checks

expect_equal "the kernel" "$(uname -r | cut -d. -f1,2)" "$LAB_KERNEL"
set -- /sys/bus/event_source/devices/armv8*
expect_equal "the number of PMUs" $# $((1 + LAB_HYBRID))
expect_equal "the ordinary user" "$(as-user id -u)" 1000
expect_equal "an argument" "$(as-user printf %s '-a "b')" '-a "b'
expect_equal "the user's PATH" "$(as-user env | sed -n 's/^PATH=//p')" "$PATH"
expect_exit 2 spin
