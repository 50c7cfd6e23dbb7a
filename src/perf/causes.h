/* What can spoil a count while it is being taken. */
#ifndef PERF_CAUSES_H
#define PERF_CAUSES_H

struct cause {
	const char *cause; /* a stable word; NULL for none */
	const char *detail, *remedy;
};

extern const struct cause cause_busy, cause_multiplexed, cause_never_ran, cause_taken,
	cause_disabled, cause_detached, cause_logs_lacking, cause_logs_overran, cause_exec_unlogged,
	cause_logging, cause_offline, cause_core_type, cause_attach_race, cause_unreadable,
	cause_filtered;

#endif
