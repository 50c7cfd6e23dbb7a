#!/bin/sh
# Threads and children that end. From Linux 5.13 to 6.14, each takes with it the enabled time of the
# events that are not running just then, such as those for the other kind of core.
# shellcheck source=tests/lab/guest/checks
. /lab/checks

four=instructions,instructions,instructions,instructions
two_groups=$four,$four,$four,task-clock

for kind in children threads; do
	measure 0 -e instructions,cycles --pin 0 -- spawn $kind 4 5000000
	expect_count 40000000 readings 0

	measure 0 -e $two_groups --pin 0 -- spawn $kind 4 10000000
	for event in 0 11; do
		expect_equal "the status in $(cat result)" "$(json result readings $event status)" estimated
		expect_between "the estimate" "$(json result readings $event value)" 72000000 88000000
	done
done

# Before Linux 6.2, the clock of software events gains a little on the counters' at each exit.
for event in instructions instructions:D; do
	measure 0 -e $event -- spawn children 100 100000
	expect_count 20000000 readings 0
done

# Work that is all done elsewhere is a true zero, and no sign that the counters were detached.
if [ "$LAB_HYBRID" = 1 ]; then
	for event in instructions task-clock; do
		measure 0 -e $event --pin 1 --on-cpu 0 -- spawn children 4 5000000
		expect_count 0 readings 0
	done
fi
