#!/bin/sh
# A watch goes on when a CPU goes offline and comes back, and marks the gap.
# shellcheck source=tests/lab/guest/checks
. /lab/checks

switch=/sys/devices/system/cpu/cpu1/online

expect_exit 125 steadycount watch -a --per-cpu -e instructions -I 20 -o lines -- \
	sh -c "sleep 0.1; echo 0 >$switch; sleep 0.1; echo 1 >$switch; sleep 0.1; spin 10000000 1"

statuses() {
	awk -v cpu="$1" '$2 == cpu { print $7 $8 }' lines | sed 's/#$//' | uniq | tr '\n' ' ' >seen
}

statuses 0
expect_text seen '^counted $'
statuses 1
expect_text seen '^counted .*missingcpu-offline .*counted $'
statuses all
expect_text seen '^counted partialcpu-offline .*counted $'
expect_between "the work after the gap" \
	"$(awk '$2 == 1 { total = $6 } END { print total }' lines)" 20000000 21000000
