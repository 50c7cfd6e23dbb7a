#include "perf/trial.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "perf/access.h"
#include "perf/causes.h"
#include "perf/proof.h"
#include "perf/userpage.h"

#define FIT_TURNS 100
#define READ_ATTEMPTS 5
#define MEMORY_SIZE 1024
#define SECOND_MASK 0x7fff
#define INTEL_ANY_THREAD (1 << 21)

/*
 * A trial's result: its errno value, whether every counter moved, and the second in which it ran.
 * That fits in one word, so threads and forks need no lock.
 */
union memory {
	struct {
		uint64_t hash : 40, error : 8, moved : 1, second : 15;
	};
	uint64_t word;
};

static _Atomic uint64_t memories[MEMORY_SIZE];
static atomic_int user_reads_work; /* 0 until tried, then 1 or -1 */
static const struct place self = { .cpu = -1 };

void trial_forget(void)
{
	for (int i = 0; i < MEMORY_SIZE; i++)
		atomic_store_explicit(&memories[i], 0, memory_order_relaxed);
	proof_forget();
	user_reads_work = 0;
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

int trial_run(const struct group *group, int pmu, uint64_t iterations, struct sample *sample)
{
	static atomic_uint locked_word; /* for proof_finds_spec_lock_map() */
	struct cpus before;
	struct copy copy;
	int moved, result = copy_open(&copy, group, pmu, &self);

	sample->count = 0;
	if (result || !copy.count)
		return result;
	moved = group->kind == EVENT_HARDWARE ? visit(pmu, &before) : 0;
	if (moved >= 0) {
		copy_enable(&copy, true);
		host_spin(iterations);
		locked_word++;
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

static union memory recall_or_run(const struct group *group, int pmu)
{
	uint64_t hash = hash_group(group, pmu);
	unsigned second = host_clock_ns(CLOCK_MONOTONIC) / NS_PER_SECOND & SECOND_MASK;
	union memory memory = { .word = memories[hash % MEMORY_SIZE] };
	struct sample sample;
	int result;

	if (memory.hash == hash >> 24 &&
	    (!memory.error || ((second - memory.second) & SECOND_MASK) < 2))
		return memory;
	result = trial_run(group, pmu, FIT_TURNS, &sample);
	memory = (union memory){
		.hash = hash >> 24, .error = -result, .moved = !result, .second = second
	};
	for (uint64_t i = 0; !result && i < sample.count; i++)
		memory.moved &= sample.values[i] != 0;
	if (result != -EMFILE)
		memories[hash % MEMORY_SIZE] = memory.word;
	return memory;
}

static int try_on(const struct group *group, int pmu)
{
	return -(int)recall_or_run(group, pmu).error;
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

bool trial_was_refused(int result)
{
	return result == -ENOENT || result == -EINVAL || result == -EOPNOTSUPP ||
	       result == -ENXIO || result == -ENODEV || result == -ENOSPC;
}

int trial_explain_busy(struct steady_error *why)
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

static int explain_failure(const struct event *event, int pmu, int result, struct steady_error *why)
{
	bool kernel = event->modes & EVENT_KERNEL;
	bool any_thread = event->kind == EVENT_HARDWARE &&
			  pmus_core()->pmus[pmu].vendor == PMU_INTEL &&
			  (event->terms[0].codes[pmu].config & INTEL_ANY_THREAD);

	if (result == -EACCES && any_thread && access_try(&self, kernel) == 0)
		return access_explain_any_thread(why);
	return access_explain(result, &self, kernel, why);
}

/* A package's PMU counts no task, so each is only opened, on the first CPU that it names. */
static int try_devices(const struct event *event, const struct group *group,
		       struct steady_error *why)
{
	for (int i = 0; i < event->device_count; i++) {
		const struct place place = { .pid = -1,
					     .cpu = cpus_next(&event->devices[i].cpus, -1) };
		struct copy copy;
		int result = copy_open_device(&copy, group, i, &place);

		copy_close(&copy);
		if (trial_was_refused(result))
			return explain_refusal(event, result, why);
		if (result)
			return access_explain(result, &place, event->modes & EVENT_KERNEL, why);
	}
	return 0;
}

int trial_event(struct event *event, struct steady_error *why)
{
	int pmus = event->kind == EVENT_HARDWARE ? pmus_core()->count : 1;
	int members[EVENT_MAX_TERMS], usable = 0, refusal = -ENOENT;
	struct group group = { .kind = event->kind };
	bool busy = false;

	group_add(&group, event, event->modes, members);
	if (event->device_count)
		return try_devices(event, &group, why);
	for (int pmu = 0; pmu < pmus; pmu++) {
		int result = event->terms[0].codes[pmu].valid ? try_on(&group, pmu) : -ENOENT;

		if (trial_was_refused(result)) {
			refusal = result;
			for (int term = 0; term < event->term_count; term++)
				event->terms[term].codes[pmu].valid = false;
			continue;
		}
		if (result && result != -EBUSY)
			return explain_failure(event, pmu, result, why);
		busy |= result == -EBUSY;
		usable++;
	}
	if (!usable)
		return explain_refusal(event, refusal, why);
	return busy ? trial_explain_busy(why) : 0;
}

bool trial_saw_movement(const struct event *event)
{
	struct group group = { .kind = EVENT_HARDWARE };
	int members[EVENT_MAX_TERMS];

	group_add(&group, event, event->modes, members);
	for (int pmu = 0; pmu < pmus_core()->count; pmu++)
		if (!recall_or_run(&group, pmu).moved)
			return false;
	return true;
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

static void explain_no_user_reads(const struct pmu *core, struct steady_error *why)
{
	error_set(why, EPERM, "no-user-reads", "the kernel does not let user space read counters");
	if (core->vendor == PMU_ARM)
		error_set_remedy(why, "run `sudo sysctl kernel.perf_user_access=1`");
	else if (core->vendor == PMU_OTHER)
		error_set_remedy(why, "none: the driver of %s has no such reads", core->name);
	else
		error_set_remedy(why, "run `echo 1 | sudo tee " PMUS_DIRECTORY "/%s/rdpmc`",
				 core->name);
}

/*
 * Where they work they are the faster way, even in a guest: read() runs the same trapped
 * instruction. Return: 1 if user-space reads work on @pmu, -1 if not, and 0 if its counters did not
 * run.
 */
static int try_user_reads(const struct group *group, int pmu, struct steady_error *why)
{
	const struct place place = { .cpu = -1, .user_reads = true };
	bool mapped, ran, read = false;
	struct userpages pages;
	struct sample sample;
	struct copy copy;

	if (copy_open(&copy, group, pmu, &place) || !copy.count)
		return 0;
	mapped = userpages_map(&pages, &copy);
	copy_enable(&copy, true);
	ran = copy_read(&copy, &copy.last) == 0;
	for (int i = 0; mapped && ran && !read && i < READ_ATTEMPTS; i++)
		read = userpages_read(&pages, sample.values);
	ran = ran && copy_read(&copy, &sample) == 0 && sample.running == sample.enabled;
	userpages_unmap(&pages);
	copy_close(&copy);
	if (!ran || read)
		return ran;
	if (mapped)
		explain_no_user_reads(&pmus_core()->pmus[pmu], why);
	else
		access_explain_locked_memory(why);
	return -1;
}

bool trial_user_reads(struct steady_error *why)
{
	struct group group = { .kind = EVENT_HARDWARE, .count = 1 };
	int verdict = user_reads_work;

	if (verdict > 0 || (verdict && !why))
		return verdict > 0;
	verdict = 0;
	if (!trial_counter("instructions", &group.counters[0]))
		trial_counter("cycles", &group.counters[0]);
	/* Only the PMU of the CPU that this thread is on gives a verdict. */
	for (int pmu = 0; !verdict && pmu < pmus_core()->count; pmu++)
		verdict = try_user_reads(&group, pmu, why);
	if (!verdict)
		trial_explain_busy(why);
	user_reads_work = verdict;
	return verdict > 0;
}
