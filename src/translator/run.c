/* The supervisor's side of a run: it makes the ledger, and reads it when the command has ended. */
#include "base/installed.h"
#include "translator/engine/exec.h"
#include "translator/engine/isa.h"
#include "translator/engine/sandbox.h"
#include "translator/gaps.h"
#include "translator/instruments/profiler.h"
#include "translator/results.h"
#include "translator/turns/watchdog.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#define PART_ALIGNMENT (64 * KiB)
/* How long a stable command's children may go on after it: asleep, and in all. */
#define GRACE_ASLEEP (300 * MILLISECOND)
#define GRACE_LIMIT (3 * SECOND)
#define GRACE_NAP (2 * MILLISECOND)

struct translator_run {
	struct ledger *ledger;
	int shared_file;	   /* or negative */
	struct watchdog *watchdog; /* while the command takes turns */
	char detail[256];
	struct translator_profile profile;
	struct translator_span *spans; /* as of the last read */
	size_t span_count;
};

static const struct translator_gap no_launcher = {
	"no-launcher", "steadycount's launcher, libexec/steadycount/launcher, is not installed",
	"install the whole of steadycount, and put its command on the PATH"
};

static const struct translator_gap no_segment = {
	"no-shared-memory",
	"the translator could not make the System V segment that holds its counts",
	"allow shmget(), and raise kernel.shmmax or the limit on address space (ulimit -v)"
};

static const struct translator_gap no_watchdog = {
	"no-thread", "steadycount could not start the thread that a stable run needs",
	"raise the limit on processes (ulimit -u), or use --real-timing"
};

static size_t add_part(size_t *size, size_t part)
{
	size_t start = align_up(*size, PART_ALIGNMENT);

	*size = start + part;
	return start;
}

/* Only the pages that are touched take memory. */
static struct ledger *make_ledger(const struct translator_request *request)
{
	bool records = profiler_is_needed(request);
	size_t size = sizeof(struct ledger);
	size_t site_counts_size =
		profiler_only_counts_sites(request) ? MOST_SITES * sizeof(uint64_t) : 0;
	size_t threads_at = add_part(&size, LEDGER_SLOTS * sizeof(struct thread) +
						    SLOTS_WITH_SITES * site_counts_size);
	size_t rows_at = add_part(&size, request->rows ? LEDGER_ROWS * sizeof(struct row) : 0);
	size_t spans_at = add_part(&size, sizeof(struct spans));
	size_t sites_at = records ? add_part(&size, sizeof(struct sites)) : 0;
	size_t tree_at = records ? add_part(&size, tree_size(request->events)) : 0;
	size_t schedule_at = request->stable && !request->real_timing
				     ? add_part(&size, sizeof(struct schedule))
				     : 0;
	int id = shmget(IPC_PRIVATE, size, SHM_NORESERVE | 0600);

	if (id < 0)
		return NULL;
	struct ledger *ledger = shmat(id, NULL, 0);

	/* It lasts while anything is attached, and Linux lets more attach until then. */
	shmctl(id, IPC_RMID, NULL);
	if ((intptr_t)ledger == -1)
		return NULL;
	madvise(ledger, size, MADV_DONTDUMP);
	ledger->layout = LEDGER_LAYOUT;
	ledger->size = size;
	ledger->id = id;
	ledger->request = *request;
	ledger->site_counts_size = site_counts_size;
	ledger->threads_at = threads_at;
	ledger->rows_at = rows_at;
	ledger->schedule_at = schedule_at;
	ledger->spans_at = spans_at;
	ledger->sites_at = sites_at;
	ledger->tree_at = tree_at;
	if (records)
		tree_init(ledger_part(ledger, tree_at), request->events);
	return ledger;
}

/* Without it, each process translates for itself. */
static int make_shared_file(struct sharing *sharing)
{
	int fd = (int)sys(SYS_memfd_create, "steadycount", MFD_CLOEXEC);
	struct stat status;

	if (fd >= 0 && sys(SYS_fstat, fd, &status) == 0) {
		snprintf(sharing->path, sizeof(sharing->path), "/proc/%d/fd/%d", getpid(), fd);
		sharing->device = status.st_dev;
		sharing->inode = status.st_ino;
	}
	return fd;
}

static const struct translator_gap *find_obstacle(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const struct translator_gap *gap = translator_unavailable();

	if (gap)
		return gap;
	pthread_once(&once, sandbox_learn_inherited);
	return sandbox_allows(NEED_EXEC) ? NULL : &gap_filtered;
}

struct translator_run *translator_run_open(const struct translator_request *request,
					   struct translator_gap *why)
{
	const struct translator_gap *gap = find_obstacle();
	struct translator_run *run = gap ? NULL : calloc(1, sizeof(*run));
	struct stat root;

	if (!run) {
		*why = gap ? *gap : gap_no_memory;
		return NULL;
	}
	run->ledger = make_ledger(request);
	run->shared_file = run->ledger ? make_shared_file(&run->ledger->sharing) : -1;
	if (!run->ledger || installed_program("steadycount/launcher", run->ledger->launcher)) {
		*why = run->ledger ? no_launcher : no_segment;
		translator_run_close(run);
		return NULL;
	}
	if (run->ledger->schedule_at && !(run->watchdog = watchdog_start(run->ledger))) {
		*why = no_watchdog;
		translator_run_close(run);
		return NULL;
	}
	if (stat("/", &root) == 0) {
		run->ledger->root_device = root.st_dev;
		run->ledger->root_inode = root.st_ino;
	}
	ledger_take(run->ledger, 0)->escape = ESCAPE_NOT_STARTED;
	return run;
}

void translator_run_close(struct translator_run *run)
{
	watchdog_stop(run->watchdog);
	if (run->ledger)
		shmdt(run->ledger);
	if (run->shared_file >= 0)
		close(run->shared_file);
	free(run->spans);
	free(run);
}

int translator_run_exec(struct translator_run *run, const char *path, char *const argv[],
			char *const envp[])
{
	struct thread *thread = ledger_thread(run->ledger, 0);
	uint64_t all = UINT64_MAX, mask = 0;
	void *scratch;
	size_t scratch_size;

	ledger_claim(run->ledger, thread, 0);
	sys(SYS_rt_sigprocmask, SIG_BLOCK, &all, &mask, sizeof(mask));
	exec_follow(run->ledger, thread,
		    &(struct exec_call){ path, path, argv, envp, -1, ~mask, &scratch, &scratch_size,
					 all_filters });
	sys(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
	return (int)sys(SYS_execve, path, argv, envp);
}

/* A zombie can still be signalled, so only its state tells. */
static bool is_running(const struct ledger_slot *slot)
{
	return !strchr("ZX", thread_state(slot->pid, slot->tid));
}

/* Return: 'R' if any of the run's threads is at work, 'S' if all are asleep, and 0 with none. */
static char state_of_threads(const struct ledger *ledger)
{
	char found = 0;

	for (size_t i = 0; i < LOAD(ledger->slot_count); i++) {
		const struct ledger_slot *slot = &ledger->slots[i];

		if (!LOAD(slot->taken) || slot->space)
			continue;
		char state = LOAD(slot->tid) ? thread_state(slot->pid, slot->tid) : 'S';

		if (strchr("RD", state))
			return 'R';
		if (!strchr("ZX", state))
			found = 'S';
	}
	return found;
}

/* A child, such as Python's resource tracker, ends only when it sees that the command has. */
void translator_run_finish(struct translator_run *run)
{
	uint64_t end = real_time(CLOCK_MONOTONIC) + GRACE_LIMIT, asleep = 0;
	char state;

	while (run->ledger->request.stable && (state = state_of_threads(run->ledger)) &&
	       asleep < GRACE_ASLEEP && real_time(CLOCK_MONOTONIC) < end) {
		nanosleep(&(struct timespec){ 0, GRACE_NAP }, NULL);
		asleep += state == 'S' ? GRACE_NAP : 0;
	}
	watchdog_stop(run->watchdog);
	run->watchdog = NULL;
}

static enum escape escape_of(const struct ledger *ledger, size_t index)
{
	const struct ledger_slot *slot = &ledger->slots[index];
	enum escape escape = ledger_escape(ledger, ledger_thread(ledger, index));
	struct shmid_ds segment;

	if (!slot->taken)
		return ESCAPE_NONE;
	if (slot->tid && slot->space == 0) {
		/* The command may have ended while its child was between two programs. */
		bool pending = !escape || escape == ESCAPE_NOT_STARTED;

		return pending && is_running(slot) ? ESCAPE_OUTLIVED : escape;
	}
	/* It has no number that means anything here, but it is attached if it is alive. */
	if (!escape && shmctl(ledger->id, IPC_STAT, &segment) == 0 && segment.shm_nattch > 1)
		return ESCAPE_OUTLIVED;
	return escape;
}

static void read_instruments(struct translator_run *run, struct translator_result *result)
{
	const struct ledger *ledger = run->ledger;

	run->profile = (struct translator_profile){ .tree = ledger_part(ledger, ledger->tree_at),
						    .sites = ledger_part(ledger, ledger->sites_at),
						    .spans = ledger_part(ledger, ledger->spans_at),
						    .ledger = ledger };
	results_add_totals(&run->profile, result);
	free(run->spans);
	run->span_count = LOAD(run->profile.spans->count);
	run->spans = run->span_count ? span_results(&run->profile, run->span_count) : NULL;
}

void translator_run_read(struct translator_run *run, struct translator_result *result)
{
	struct ledger *ledger = run->ledger;

	*result = (struct translator_result){ 0 };
	/* Gaps first: a thread that has gone by then has added all that it will. */
	for (size_t i = 0; i < LOAD(ledger->slot_count) && !LOAD(ledger->escape); i++) {
		enum escape escape = escape_of(ledger, i);

		if (escape)
			ledger_note_escape(ledger, ledger_thread(ledger, i), escape);
	}
	ledger_total(ledger, result->counts);
	read_instruments(run, result);
	if (!ledger->escape)
		return;
	result->gap = gap_for(ledger->escape);
	snprintf(run->detail, sizeof(run->detail), "%s (process %d) %s", ledger->escaped_program,
		 ledger->escaped_pid, result->gap.detail);
	result->gap.detail = run->detail;
}

unsigned translator_run_variations(const struct translator_run *run)
{
	return run->ledger->variations;
}

unsigned translator_run_unfixed(const struct translator_run *run)
{
	if (run->ledger->schedule_at)
		return run->ledger->unfixed;
	return run->ledger->variations & ~STEADY_SAW_BENCHMARKS;
}

void translator_run_rows(struct translator_run *run,
			 void (*visit)(const struct translator_row *row, void *context),
			 void *context)
{
	const struct ledger *ledger = run->ledger;
	const struct row *rows = ledger_rows(ledger);

	for (size_t i = 0; i < smaller(ledger->row_count, LEDGER_ROWS); i++) {
		struct translator_row row = { rows[i].pid, rows[i].tid, rows[i].program, { 0 } };
		uint64_t now[TRANSLATOR_EVENT_COUNT];

		if (rows[i].finished) {
			memcpy(row.counts, rows[i].counts, sizeof(row.counts));
		} else {
			counters_total(&ledger_thread(ledger, rows[i].slot)->counters, now);
			counts_add_change(row.counts, now, rows[i].counts);
		}
		if (row.tid)
			visit(&row, context);
	}
}

size_t translator_run_spans(const struct translator_run *run, const struct translator_span **spans)
{
	*spans = run->spans;
	return run->spans ? run->span_count : 0;
}

const char *translator_stable_cpu(void)
{
	return isa_stable_name();
}
