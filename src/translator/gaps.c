#include "translator/gaps.h"

#include "translator/engine/chunks.h"
#include "translator/engine/isa.h"

#include <pthread.h>
#include <unistd.h>

#define USE_PMU "count it with --source pmu, on a machine with hardware counters"

static const struct translator_gap gaps[] = {
	[ESCAPE_INSTRUCTION] = { "unknown-instruction",
				 "met an instruction that the translator cannot follow, and went "
				 "on natively",
				 USE_PMU },
	[ESCAPE_THREAD_REGISTER] = { "uses-gs",
				     "has its own use for the gs register, and went on natively",
				     USE_PMU },
	[ESCAPE_NO_MEMORY] = { "no-memory",
			       "left too little memory for the translator, and went on natively",
			       "raise the limit on address space (ulimit -v)" },
	[ESCAPE_NO_DESCRIPTOR] = { "fd-limit",
				   "was started with no descriptor to spare, so it ran natively",
				   "raise the limit on open files (ulimit -n)" },
	[ESCAPE_TOO_MANY_THREADS] = { "too-many-threads",
				      "started more threads than the translator can keep apart",
				      "count without rows for threads, or use fewer threads" },
	[ESCAPE_PRIVILEGED] = { "setuid",
				"runs as another user or with capabilities, so it ran natively",
				"run the command as the user that owns that program" },
	[ESCAPE_FOREIGN_PROGRAM] = { "foreign-program",
				     "is not a readable 64-bit program for this machine, so it ran "
				     "natively",
				     "use a readable 64-bit build of it" },
	[ESCAPE_TRACED] = { "traced", "was started under a debugger or tracer, so it ran natively",
			    "run it without the debugger" },
	[ESCAPE_ISOLATED] = { "isolated",
			      "was started as another user, or in another root or namespace, so it "
			      "ran natively",
			      "run steadycount inside that environment" },
	[ESCAPE_OWN_RUN] = { "nested-run",
			     "ran a command for an inner steadycount, which counted it instead",
			     "count that command on its own" },
	[ESCAPE_NOT_STARTED] = { "not-followed", "was started, but the translator never took it up",
				 "check that steadycount's launcher can run: steadycount doctor" },
	[ESCAPE_OUTLIVED] = { "outlived", "is still running, so only its work so far is counted",
			      "have the command wait for its children" },
	[ESCAPE_LEFT_REGION] = { "left-region",
				 "was left by a jump out of a signal handler, or by its thread's "
				 "end",
				 "stop the set before leaving it" },
	[ESCAPE_CODE_CHANGED] = { "code-changed",
				  "had code changed from outside, so the old code may have run",
				  "patch code from the thread or process that runs it, or "
				  "beforehand" },
	[ESCAPE_SEQUENCE] = { "restartable-sequence",
			      "ran a restartable sequence that the translator could not keep "
			      "atomic",
			      "count with --stable, which has no restartable sequences" },
	[ESCAPE_FAULT_HANDLER] = { "fault-handler",
				   "may have run a signal handler that was installed after the set "
				   "was opened",
				   "measure it again, or install handlers before opening the set" },
	[ESCAPE_FILTER] = { "seccomp",
			    "has a seccomp filter that refuses a system call which the translator "
			    "needs, and went on natively",
			    "turn the program's sandbox off, or " USE_PMU },
};

const struct translator_gap gap_no_memory = { "no-memory",
					      "there is not enough memory for the translator",
					      "raise the limit on address space (ulimit -v)" };

struct translator_gap gap_for(enum escape escape)
{
	return gaps[escape];
}

static const struct translator_gap no_execution = {
	"no-executable-memory",
	"this process may not make memory executable, which the translator needs",
	"lift the policy that forbids it (seccomp, SELinux or MemoryDenyWriteExecute), or "
	"count with hardware counters"
};

static const struct translator_gap no_register = {
	"no-gs",
	"this system does not let a program set the gs register, which the translator needs",
	"run it outside the sandbox (such as gVisor), or in a later release of that"
};

const struct translator_gap gap_filtered = {
	"seccomp", "a seccomp filter refuses a system call that the translator needs",
	"run it outside the sandbox, or " USE_PMU
};

static const struct translator_gap *obstacle;

/* Under an outer translator, a look at the thread register would end its count. */
static void find_obstacle(void)
{
	page_size = sysconf(_SC_PAGESIZE);
	if (sys(SYS_getpid) <= 0 || sys(SYS_gettid) <= 0 ||
	    sys(SYS_rt_sigprocmask, SIG_BLOCK, NULL, NULL, sizeof(uint64_t)))
		obstacle = &gap_filtered;
	else if (!translator_is_outer() && !isa_can_bind())
		obstacle = &no_register;
	else if (!chunks_possible())
		obstacle = &no_execution;
}

const struct translator_gap *translator_unavailable(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_obstacle);
	return obstacle;
}
