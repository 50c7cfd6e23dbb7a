#!/bin/sh
# A cgroup's work is counted on both kinds of core, with its descendants' and with nobody else's.
# shellcheck source=tests/lab/guest/checks
. /lab/checks

group=/sys/fs/cgroup/counted
echo +pids >/sys/fs/cgroup/cgroup.subtree_control
mkdir -p $group/inner

measure 0 -e instructions --cgroup counted --per-cpu -- sh -c "spin 5000000 0 1
	sh -c 'echo 0 >$group/cgroup.procs; exec spin 5000000 0'
	sh -c 'echo 0 >$group/inner/cgroup.procs; exec spin 10000000 1'"
expect_count 30000000 readings 0
expect_count 10000000 cpus 0 readings 0
expect_count 20000000 cpus 1 readings 0
expect_text result 'everything in cgroup counted'

# However it is spelt, an idle one has a true zero.
for name in counted /counted $group/; do
	measure 0 -e instructions,page-faults --cgroup "$name" -- spin 1000000 0 1
	expect_count 0 readings 0
	expect_count 0 readings 1
done

measure 125 as-user -e instructions --cgroup counted -- true
expect_cause paranoid readings 0
expect_exit 2 steadycount stat --cgroup absent -- true 2>errors
expect_text errors 'cannot open the cgroup absent'
rmdir $group/inner $group

# Another user's process.
measure 125 as-user -e instructions -p 1 -- true
expect_cause denied readings 0
