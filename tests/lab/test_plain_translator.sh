#!/bin/sh
# On one CPU the emulated PMU is exact, so the translator's count of a command matches it. The two
# runs' stacks lie at different addresses, which moves a native count too, by some tens.
# shellcheck source=tests/lab/guest/checks
. /lab/checks

echo 0 >/proc/sys/kernel/randomize_va_space
trap 'echo 2 >/proc/sys/kernel/randomize_va_space' EXIT
seq 3000 >numbers

compare() {
	measure 0 --source pmu -e instructions -- "$@" >native
	on_pmu=$(json result readings 0 value)
	for events in instructions instructions,branches,loads; do
		measure 0 --source translator -e $events -- "$@" >translated
		cmp native translated
		expect_between "the count of $*" "$(json result readings 0 value)" \
			$((on_pmu - 100)) $((on_pmu + 100))
	done
}

compare busybox gzip -c numbers
compare busybox sha256sum numbers
compare busybox sort -r numbers
compare steadycount --version
