#!/bin/sh
# Each scope of stat, on two kinds of core. spin N runs 2 * N instructions on each CPU named.
# shellcheck source=tests/lab/guest/checks
. /lab/checks

for cpu in 0 1; do
	measure 0 as-user -e instructions --pin $cpu -- spin 5000000
	expect_count 10000000 readings 0
	expect_count 10000000 core_types $cpu readings 0
	expect_count 0 core_types $((1 - cpu)) readings 0
done

measure 0 as-user -e instructions --per-cpu -- sh -c 'spin 5000000 0; spin 10000000 1'
expect_count 30000000 readings 0
expect_count 10000000 cpus 0 readings 0
expect_count 20000000 cpus 1 readings 0

measure 0 as-user -e instructions --on-cpu 1 -- spin 5000000 0 1 0
expect_count 10000000 readings 0
expect_text result 'while on CPU 1'
measure 0 as-user -e instructions,task-clock --pin 0 --on-cpu 1 -- spin 5000000
expect_count 0 readings 0
expect_count 0 readings 1

measure 0 -e instructions --whole-cpu 1 -- spin 5000000 0 1 0
expect_count 10000000 readings 0
expect_text result 'everything on CPU 1'
measure 0 -e instructions -a -- spin 5000000 0 1 0
expect_count 30000000 readings 0
measure 125 as-user -e instructions --whole-cpu 1 -- true
expect_cause paranoid readings 0

for option in --cpu -C; do
	expect_exit 2 steadycount stat $option 0 -- true 2>errors
	expect_text errors --on-cpu
	expect_text errors --whole-cpu
done

mkfifo go finished
for option in -p -t; do
	# shellcheck disable=SC2016 # the inner shell expands it
	sh -c 'read -r line <go; exec spin 5000000 0 1 >finished' &
	measure 0 -e instructions $option $! -- sh -c 'echo >go; cat finished'
	expect_count 20000000 readings 0
done

measure 0 -e instructions --delay 200 -- sh -c 'spin 5000000; sleep 1; spin 10000000'
expect_count 20000000 readings 0
