#!/bin/sh
# The doctor's findings on a real kernel, and that its commands cure them.
# shellcheck source=tests/lab/guest/checks
. /lab/checks

# examine [PREFIX...]
examine() {
	"$@" steadycount doctor --json >doctor.json
	json doctor.json findings >found
}

expect_finding() {
	expect_text found "\"cause\":\"$1\",\"detail\":\"[^\"]*$2"
}

expect_no_finding() {
	for cause; do
		! grep -q "\"cause\":\"$cause\"" found || fail "found $cause in: $(cat found)"
	done
}

# Run the command of the first finding with this cause, as root.
cure() {
	index=0
	until [ "$(json doctor.json findings $index cause || echo "$1")" = "$1" ]; do
		index=$((index + 1))
	done
	sh -c "$(json doctor.json findings $index command | sed 's/^sudo sysctl/sysctl -qw/')"
}

examine
expect_no_finding no-pmu broken-pmu paranoid seccomp counters-busy watchdog perf-users locked-memory
expect_equal "the source of instructions" "$(json doctor.json capabilities 0 source)" pmu
expect_equal "the counters" "$(json doctor.json core_types 0 counters)" 6
expect_equal "the free counters" "$(json doctor.json core_types 0 free_counters)" 6
expect_finding no-user-reads ""
cure no-user-reads
examine
expect_no_finding no-user-reads

if [ "$LAB_HYBRID" = 1 ]; then
	expect_finding hybrid "armv8_cortex_a57 on CPUs 1"
	exit 0
fi
expect_no_finding hybrid no-isolation

for level in 3 4; do
	sysctl -qw kernel.perf_event_paranoid=$level
	examine
	expect_no_finding paranoid
	examine as-user
	expect_finding paranoid "is $level, .*CAP_SYS_ADMIN"
	expect_no_finding seccomp no-pmu
	expect_exit 125 as-user steadycount doctor -e cycles >/dev/null
done
# Each cure opens up one more thing: this user's own events, kernel mode, whole CPUs.
for level in 2 1 0; do
	cure paranoid
	expect_equal "the level" "$(sysctl -n kernel.perf_event_paranoid)" $level
	examine as-user
done
expect_no_finding paranoid

examine hold counters 4
expect_finding counters-busy "4 of the 6"
expect_finding perf-users "hold \(PID [0-9]+\) has 4"
four=instructions:u,instructions:k,instructions:uk,instructions:uh
expect_exit 0 steadycount doctor -e $four >/dev/null
expect_exit 125 hold counters 4 steadycount doctor -e $four >/dev/null

# shellcheck disable=SC2016 # the inner shell expands it
examine as-user sh -c 'ulimit -l 0; exec hold pages 500 "$@"' sh
expect_finding locked-memory "perf_event_mlock_kb=516"
