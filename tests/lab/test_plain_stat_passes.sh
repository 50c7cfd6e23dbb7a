#!/bin/sh
# Passes, repeats and estimates for a command, and the faults that leave no trace in its times.
# shellcheck source=tests/lab/guest/checks
. /lab/checks

many=instructions,cycles
for modes in k uk uh kh ukh; do
	many=$many,instructions:$modes,cycles:$modes
done

steadycount plan --json -o result -e $many
expect_equal "the number of passes" "$(json result passes '#')" 2

measure 0 -e $many -- spin 25000000
expect_equal "the status" "$(json result readings 0 status)" estimated
expect_between "the estimate" "$(json result readings 0 value)" 45000000 55000000
expect_equal "the metric's status" "$(json result metrics 0 status)" estimated

measure 0 --rerun -e $many -- sh -c 'echo run >>runs; exec spin 5000000'
expect_count 10000000 readings 0
expect_equal "the number of runs" "$(wc -l <runs)" "$(json result runs passes)"
expect_equal "the shared event" "$(json result runs shared_event)" instructions
for event in $(seq 0 11); do
	expect_equal "the status" "$(json result readings "$event" status)" counted
done

# The runs take 2, 4 and 6 times 5,000,000 instructions.
echo 0 >turns
# shellcheck disable=SC2016 # the inner shell expands it
measure 0 -r 3 -e instructions -- sh -c 'read -r n <turns; echo $((n += 5000000)) >turns; exec spin $n'
expect_count 20000000 readings 0
expect_between "the minimum" "$(json result readings 0 spread minimum)" 10000000 12000000
expect_between "the maximum" "$(json result readings 0 spread maximum)" 30000000 32000000

measure 0 -e PAPI_TOT_INS,INST_RETIRED,CPU_CYCLES:u,cpu/event=0x8/ -- spin 5000000
for event in 0 1 2 3; do
	expect_count 10000000 readings $event
done

# The kernel would open each of these, and the emulator would count nothing.
measure 125 -e r1234,L1-dcache-loads -- spin 1
for event in 0 1; do
	expect_cause unsupported-event readings $event
done

# The kernel detaches counters from a program that its user may not read, or that changes user.
for mode in 711 4755; do
	cp "$(command -v spin)" guarded
	chmod $mode guarded
	measure 125 as-user --source pmu -e instructions -- ./guarded 25000000
	expect_cause detached readings 0
	measure 125 as-user --source pmu -e instructions -- sh -c 'spin 5000000; ./guarded 5000000; :'
	expect_cause detached readings 0
done
# However briefly, and by a later exec too.
measure 125 as-user --source pmu -e instructions -- sh -c 'spin 5000000; exec ./guarded 1'
expect_cause detached readings 0
measure 125 as-user --source pmu -e instructions --delay 1 -- sh -c './guarded 25000000; :'
expect_cause detached readings 0
# An attached process, which runs the program $2 for as long as cat reads from it.
attach_before() {
	as-user sh -c "echo \$\$ >pid; exec env $2 1 >output" &
	measure "$1" as-user -e instructions -p "$(cat pid)" -- cat output
	wait
}
mkfifo -m 666 pid output
attach_before 0 spin
attach_before 125 ./guarded
expect_cause detached readings 0

echo 3 >/proc/sys/kernel/perf_event_paranoid
measure 125 as-user --source pmu -e instructions,page-faults -- spin 1
expect_cause paranoid readings 0
expect_equal "the status of page-faults" "$(json result readings 1 status)" counted
