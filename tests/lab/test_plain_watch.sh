#!/bin/sh
# A watch on a real kernel, while counters are taken, PIDs reused and cgroups removed.
# shellcheck source=tests/lab/guest/checks
. /lab/checks

# The statuses of an event's intervals in plain lines, with repeats left out.
statuses() {
	awk -v event="$2" '$2 == event { print $6 }' "$1" | uniq | tr '\n' ' '
}

last_total() {
	awk -v event="$2" '$2 == event { total = $5 } END { print total }' "$1"
}

# Nothing is lost between intervals.
steadycount watch -e instructions -I 2 -o lines -- spin 10000000
expect_between "the total" "$(last_total lines instructions)" 20000000 20500000
expect_equal "the statuses" "$(statuses lines instructions)" "counted "

# Another user takes every counter for a while.
for event in instructions instructions:D; do
	steadycount watch -e $event -I 4 -o lines -- \
		sh -c 'spin 10000000; hold counters 6 spin 20000000; spin 10000000' || :
	statuses lines $event >seen
	expect_text seen '^counted .*missing .*counted $'
	expect_text lines ' - +- +- missing counters-busy'
done

# Four events on two counters leave four for another user, and all four have a value each time.
spin 1000000000 &
steadycount watch -p $! -e instructions:u,instructions:k,instructions:uk,instructions:uh \
	--max-counters 2 -I 40 -n 2 -o lines -- \
	sh -c "steadycount doctor --json -o doctor.json; sleep 0.05"
expect_between "the free counters" "$(json doctor.json core_types 0 free_counters)" 4 6
steadycount watch -p $! -e instructions:u,instructions:k,instructions:uk,instructions:uh \
	--max-counters 2 -I 20 -n 3 >lines
expect_equal "the statuses" "$(statuses lines instructions:uh)" "estimated "
kill $!

# The target ends and a busy process takes its PID, all while the watch is stopped.
sleep 100 &
target=$!
steadycount watch -p $target -e instructions -I 10 >lines &
watch=$!
sleep 0.1
kill -STOP $watch
kill $target
wait $target || :
echo $((target - 1)) >/proc/sys/kernel/ns_last_pid
spin 1000000000 &
expect_equal "the reused PID" $! $target
sleep 0.02
kill -CONT $watch
wait $watch
kill $target
expect_between "the total" "$(last_total lines instructions)" 0 1000000

# A cgroup: only its own work counts, and its removal ends the watch.
group=/sys/fs/cgroup/watched
mkdir $group
if [ -z "$(cat /sys/fs/cgroup/cgroup.subtree_control)" ]; then
	expect_exit 125 steadycount watch --cgroup watched -e instructions -n 1 >lines
	expect_text lines "missing cgroup-controller"
	echo +pids >/sys/fs/cgroup/cgroup.subtree_control
fi
steadycount watch --cgroup watched -e instructions -I 10 >lines &
sleep 0.1
spin 10000000
sh -c "echo 0 >$group/cgroup.procs; exec spin 5000000"
rmdir $group
wait $!
expect_between "the cgroup's total" "$(last_total lines instructions)" 10000000 10500000

# For an ordinary user the watch adopts orphans, and must not keep them as zombies.
as-user steadycount watch -e context-switches -I 5 -- \
	sh -c '(true &); (true &); sleep 0.1; ps -o stat >states' 2>/dev/null
expect_equal "the zombies" "$(grep -c Z states)" 0

# That user sees a child's faults late, and they must not pass for the last interval's own.
as-user steadycount watch -e page-faults -I 10 -o late -- sh -c 'sleep 0.05; :'
expect_text late 'inflated unseen-tasks .*# total counted$'

# A full disk.
mkdir small
mount -t tmpfs -o size=4k tmpfs small
expect_exit 125 steadycount watch -a -e instructions -I 1 -q --openmetrics small/m.prom 2>errors
expect_text errors "No space left"
expect_equal "the file's end" "$(tail -n 1 small/m.prom)" "# EOF"
umount small
