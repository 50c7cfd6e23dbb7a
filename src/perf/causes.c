#include "perf/causes.h"

const struct cause cause_busy = {
	"counters-busy",
	"other users hold the hardware counters that this event needs",
	"stop them (`steadycount doctor` names them); or, for a whole command or a region, count "
	"with --source translator",
};

const struct cause cause_multiplexed = {
	"multiplexed",
	"the event shared a counter with others, so its count is scaled up from part of the time",
	"count fewer events; or, for work that can be run again, use stat --rerun",
};

const struct cause cause_never_ran = {
	"never-scheduled",
	"there are more events than counters, and this one's turn did not come",
	"count fewer events, or for longer; or, for work that can be run again, use stat --rerun",
};

const struct cause cause_taken = {
	"counters-busy",
	"a pinned event lost its counter to another user",
	"drop the :D modifier, or stop the other user; `steadycount doctor` names it",
};

const struct cause cause_disabled = {
	"disabled",
	"the counters were switched off while the program ran, as by "
	"prctl(PR_TASK_PERF_EVENTS_DISABLE)",
	"remove that call, or count the program as a command",
};

const struct cause cause_detached = {
	"detached",
	"the target ran on without its counters; the kernel detaches them from a setuid, setgid or "
	"unreadable program",
	"count a plain, readable copy of that program, or count everything on its CPUs",
};

const struct cause cause_logs_lacking = {
	"unwatched",
	"there were no descriptors or locked memory for the kernel's log of execs, which alone "
	"shows whether a setuid program has lost its counters",
	"raise ulimit -n, and ulimit -l or kernel.perf_event_mlock_kb",
};

const struct cause cause_logs_overran = {
	"unwatched",
	"the kernel's log of execs was overwritten before it could be read, so a setuid program "
	"may have lost its counters unseen",
	"count again when the machine is less busy, or count everything on its CPUs",
};

const struct cause cause_exec_unlogged = {
	"unwatched",
	"the target ran another program, and nothing shows whether that one kept its counters, "
	"which a setuid program does not",
	"attach once that program has started, or run it as a command",
};

const struct cause cause_logging = {
	"exec-logs",
	"each new thread or process inherits a log of execs for every CPU, and that took over a "
	"tenth of this time",
	"compare events of user mode, which do not include it, or count on a machine with fewer "
	"CPUs",
};

const struct cause cause_offline = {
	"cpu-offline",
	"a CPU went offline or came online, and its counters stood still for a time",
	"count again while the CPUs stay online",
};

const struct cause cause_core_type = {
	"unsupported-event",
	"the work ran in part on a kind of core that cannot count this event",
	"keep it on one kind of core with --pin",
};

const struct cause cause_attach_race = {
	"attach-race",
	"the process kept starting threads while its counters were opened, and some may have none",
	"attach while it is quieter, or run it as a command",
};

const struct cause cause_unreadable = {
	"read-failed",
	"the kernel did not give the counter's value",
	"do not close descriptors that belong to a set",
};

const struct cause cause_filtered = {
	"filtered",
	"a counter for this event has never moved here, and a virtual machine's host can block an "
	"event so that it reads 0",
	"count work that is sure to cause the event, or use a machine that allows it",
};
