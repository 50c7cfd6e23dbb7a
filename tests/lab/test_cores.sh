#!/bin/sh
# steadycount cores where settings may be changed: latency, cpusets and perf_event_paranoid.
# shellcheck source=tests/lab/guest/checks
. /lab/checks

quickly="cores --rounds 1 --calls 5 libc.so.6:getppid"

# shellcheck disable=SC2086
{
	steadycount $quickly --hold-latency 20 --json >held.json
	expect_equal "the latency" "$(json held.json held_latency_us)" 20
	expect_equal "the source" "$(json held.json cores 0 warm instructions_source)" pmu
	expect_exit 125 as-user steadycount $quickly --hold-latency 20 2>refusal
	expect_text refusal "cpu_dma_latency: Permission denied"

	echo 3 >/proc/sys/kernel/perf_event_paranoid
	as-user steadycount $quickly --json >forbidden.json
	expect_equal "the cause" "$(json forbidden.json events 1 cause)" paranoid
	expect_equal "the faults" "$(json forbidden.json cores 0 warm page_faults)" 0
}

[ "$LAB_HYBRID" = 1 ] || exit 0
mkdir groups
mount -t cgroup2 none groups
echo +cpuset >groups/cgroup.subtree_control
mkdir groups/first-cpu
trap 'rmdir groups/first-cpu; umount groups' EXIT
echo 0 >groups/first-cpu/cpuset.cpus
expect_exit 2 sh -c "echo 0 >groups/first-cpu/cgroup.procs; exec steadycount $quickly --cpus 0-1" \
	2>refusal
expect_text refusal "CPU 1 is outside this process's cpuset"
