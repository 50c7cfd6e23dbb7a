#include "perf/trial.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "perf/access.h"
#include "perf/causes.h"
#include "perf/userpage.h"

#define FIT_TURNS 100
#define KNOWN_TURNS 10000
#define TIMED_READS 5
#define MEMORY_SIZE 1024

/* One word for each result, so that threads and forks need no lock. */
union memory {
	struct {
		uint64_t hash : 40, error : 8, second : 16;
	};
	uint64_t word;
};

static _Atomic uint64_t memories[MEMORY_SIZE];
static atomic_bool answer_is_right;
static atomic_int user_reads_win; /* 0 until tried, then 1 or -1 */
static const struct place self = { .cpu = -1 };

void trial_forget(void)
{
	for (int i = 0; i < MEMORY_SIZE; i++)
		atomic_store_explicit(&memories[i], 0, memory_order_relaxed);
	answer_is_right = false;
	user_reads_win = 0;
}

/* Move to the CPUs of @pmu. Return: 1 if @before must be restored, 0 if not, -1 if out of reach. */
static int visit(int pmu, struct cpus *before)
{
	const struct core_pmus *core = pmus_core();
	struct cpus there, elsewhere;

	if (core->count < 2)
		return 0;
	if (host_affinity_get(before))
		return -1;
	elsewhere = there = *before;
	cpus_subtract(&elsewhere, &core->pmus[pmu].cpus);
	if (!cpus_count(&elsewhere))
		return 0;
	cpus_intersect(&there, &core->pmus[pmu].cpus);
	if (!cpus_count(&there))
		there = core->pmus[pmu].cpus;
	return host_affinity_set(&there) ? -1 : 1;
}

/* Return: 0, an error from the open, or -EBUSY. @sample stays empty if @pmu is out of reach. */
static int run(const struct group *group, int pmu, uint64_t turns, struct sample *sample)
{
	struct cpus before;
	struct copy copy;
	int moved, result = copy_open(&copy, group, pmu, &self);

	sample->count = 0;
	if (result || !copy.count)
		return result;
	moved = group->kind == EVENT_HARDWARE ? visit(pmu, &before) : 0;
	if (moved >= 0) {
		copy_enable(&copy, true);
		host_spin(turns);
		copy_enable(&copy, false);
		if (copy_read(&copy, sample) || !sample->running ||
		    sample->running != sample->enabled)
			result = -EBUSY;
	}
	copy_close(&copy);
	if (moved > 0)
		host_affinity_set(&before);
	return result;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 29;
}

static uint64_t hash_group(const struct group *group, int pmu)
{
	uint64_t hash = mix(1, pmu + 2);

	for (int i = 0; i < group->count; i++) {
		const struct member *counter = &group->counters[i];
		const struct event_code *code = &counter->codes[pmu];

		if (!code->valid)
			continue;
		hash = mix(mix(mix(hash, code->config), code->config1), code->config2);
		hash = mix(hash,
			   (uint64_t)code->type << 32 | counter->modes << 16 | counter->flags);
	}
	return hash;
}

static int try_on(const struct group *group, int pmu)
{
	uint64_t hash = hash_group(group, pmu);
	uint16_t second = host_clock_ns(CLOCK_MONOTONIC) / NS_PER_SECOND;
	union memory memory = { .word = memories[hash % MEMORY_SIZE] };
	struct sample sample;
	int result;

	if (memory.hash == hash >> 24 && (!memory.error || (uint16_t)(second - memory.second) < 2))
		return -(int)memory.error;
	result = run(group, pmu, FIT_TURNS, &sample);
	memory = (union memory){ .hash = hash >> 24, .error = -result, .second = second };
	if (result != -EMFILE)
		memories[hash % MEMORY_SIZE] = memory.word;
	return result;
}

bool trial_fits(const struct group *group)
{
	for (int pmu = 0; pmu < pmus_core()->count; pmu++)
		if (try_on(group, pmu))
			return false;
	return true;
}

int trial_capacity(const struct member *counter, int pmu)
{
	struct group group = { .kind = EVENT_HARDWARE };
	int fits = 0, fails = GROUP_MAX + 1;

	for (int i = 0; i < GROUP_MAX; i++)
		group.counters[i] = *counter;
	/* Most cores have 4 to 8 counters, so the search starts low. */
	for (group.count = 5; fails - fits > 1;) {
		*(try_on(&group, pmu) ? &fails : &fits) = group.count;
		group.count = fails > GROUP_MAX ? fits + 1 + fits / 8 : (fits + fails) / 2;
		if (group.count > GROUP_MAX)
			group.count = GROUP_MAX;
	}
	return fits;
}

static bool is_refusal_of_event(int result)
{
	return result == -ENOENT || result == -EINVAL || result == -EOPNOTSUPP ||
	       result == -ENXIO || result == -ENODEV || result == -ENOSPC;
}

static int explain_busy(struct steady_error *why)
{
	return error_set_words(why, EBUSY, cause_busy.cause, cause_busy.detail, cause_busy.remedy);
}

static int explain_refusal(const struct event *event, int result, struct steady_error *why)
{
	error_set(why, ENOENT, "unsupported-event", "this machine's PMU cannot count %s (%s)",
		  event->name,
		  result == -ENOENT  ? "the kernel has no code for it"
		  : result == -ENXIO ? "its offcore registers are out of reach, as in a guest"
				     : strerror(-result));
	error_set_remedy(why, "choose another event from `steadycount list`");
	return -ENOENT;
}

int trial_event(struct event *event, struct steady_error *why)
{
	int pmus = event->kind == EVENT_HARDWARE ? pmus_core()->count : 1;
	int members[EVENT_MAX_TERMS], usable = 0, refusal = -ENOENT;
	struct group group = { .kind = event->kind };
	bool busy = false;

	group_add(&group, event, event->modes, members);
	for (int pmu = 0; pmu < pmus; pmu++) {
		int result =
			group_size_on(&group, pmu) == group.count ? try_on(&group, pmu) : -ENOENT;

		if (is_refusal_of_event(result)) {
			refusal = result;
			for (int term = 0; term < event->term_count; term++)
				event->terms[term].codes[pmu].valid = false;
			continue;
		}
		if (result && result != -EBUSY)
			return access_explain(result, &self, event->modes & EVENT_KERNEL, why);
		busy |= result == -EBUSY;
		usable++;
	}
	if (!usable)
		return explain_refusal(event, refusal, why);
	return busy ? explain_busy(why) : 0;
}

bool trial_counter(const char *name, struct member *counter)
{
	struct event_list list;
	bool found;

	*counter = (struct member){ .modes = EVENT_USER };
	if (event_list_parse(name, &list, NULL))
		return false;
	found = list.events[0].term_count == 1;
	if (found)
		memcpy(counter->codes, list.events[0].terms[0].codes, sizeof(counter->codes));
	event_list_free(&list);
	return found;
}

static int check_answer(const char *name, uint64_t least, int pmu, struct steady_error *why)
{
	struct group group = { .kind = EVENT_HARDWARE, .count = 1 };
	struct sample sample;
	int result;

	if (!trial_counter(name, &group.counters[0]) || !group_size_on(&group, pmu))
		return -ENOENT;
	result = run(&group, pmu, KNOWN_TURNS, &sample);
	if (result || !sample.count || sample.values[0] >= least)
		return result;
	error_set(why, EIO, "broken-pmu",
		  "the PMU %s ran throughout a loop of %d instructions, yet counted %" PRIu64 " %s",
		  pmus_core()->pmus[pmu].name, 2 * KNOWN_TURNS, sample.values[0], name);
	error_set_remedy(why, "have the host's owner fix its virtual PMU, or count without it: "
			      "`steadycount stat --source translator -- ls`");
	return -EIO;
}

int trial_known_answer(struct steady_error *why)
{
	if (answer_is_right)
		return 0;
	for (int pmu = 0; pmu < pmus_core()->count; pmu++) {
		int result = check_answer("instructions", 2 * KNOWN_TURNS * 9 / 10, pmu, why);

		if (is_refusal_of_event(result))
			result = check_answer("cycles", KNOWN_TURNS / 8, pmu, why);
		if (result == -EBUSY)
			return explain_busy(why);
		if (result == -EIO)
			return result;
		if (result && !is_refusal_of_event(result))
			return access_explain(result, &self, false, why);
	}
	answer_is_right = true;
	return 0;
}

/* Return: the least time that a read takes, or UINT64_MAX if none works. */
static uint64_t time_reads(const struct copy *copy, const struct userpages *pages)
{
	uint64_t best = UINT64_MAX;
	struct sample sample;

	for (int i = 0; i < TIMED_READS; i++) {
		uint64_t start = host_clock_ns(CLOCK_MONOTONIC);
		bool done = pages ? userpages_read(pages, sample.values)
				  : copy_read(copy, &sample) == 0;
		uint64_t took = host_clock_ns(CLOCK_MONOTONIC) - start;

		if (done && took < best)
			best = took;
	}
	return best;
}

/* Return: 1 if user-space reads win on @pmu, -1 if not, and 0 if its counters did not run. */
static int race_reads(const struct group *group, int pmu, struct steady_error *why)
{
	const struct place place = { .cpu = -1, .user_reads = true };
	uint64_t by_page = UINT64_MAX, by_call;
	struct userpages pages;
	struct sample sample;
	struct copy copy;
	bool mapped, ran;

	if (copy_open(&copy, group, pmu, &place) || !copy.count)
		return 0;
	mapped = userpages_map(&pages, &copy);
	copy_enable(&copy, true);
	by_call = time_reads(&copy, NULL);
	ran = copy_read(&copy, &copy.last) == 0;
	if (mapped && ran)
		by_page = time_reads(&copy, &pages);
	ran = ran && copy_read(&copy, &sample) == 0 && sample.running == sample.enabled;
	userpages_unmap(&pages);
	copy_close(&copy);
	if (!ran)
		return 0;
	if (by_page <= by_call)
		return 1;
	if (!mapped) {
		access_explain_locked_memory(why);
	} else if (by_page != UINT64_MAX) {
		error_set(why, ETIME, "slow-user-reads",
			  "a read from user space takes %" PRIu64 " ns and a system call %" PRIu64
			  " ns: the hypervisor traps it",
			  by_page, by_call);
		error_set_remedy(why, "none is needed, as steadycount uses the faster way");
	} else {
		const struct pmu *core = &pmus_core()->pmus[pmu];

		error_set(why, EPERM, "no-user-reads",
			  "the kernel does not let user space read counters");
		if (core->vendor == PMU_ARM)
			error_set_remedy(why, "run `sudo sysctl kernel.perf_user_access=1`");
		else
			error_set_remedy(why, "run `echo 1 | sudo tee " PMUS_DIRECTORY "/%s/rdpmc`",
					 core->name);
	}
	return -1;
}

bool trial_user_reads(struct steady_error *why)
{
	struct group group = { .kind = EVENT_HARDWARE, .count = 1 };
	int verdict = user_reads_win;

	if (verdict > 0 || (verdict && !why))
		return verdict > 0;
	verdict = 0;
	if (!trial_counter("instructions", &group.counters[0]))
		trial_counter("cycles", &group.counters[0]);
	/* Only the PMU of the CPU that this thread is on gives a verdict. */
	for (int pmu = 0; !verdict && pmu < pmus_core()->count; pmu++)
		verdict = race_reads(&group, pmu, why);
	if (!verdict)
		explain_busy(why);
	user_reads_win = verdict;
	return verdict > 0;
}
