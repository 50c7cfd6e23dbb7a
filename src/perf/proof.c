#include "perf/proof.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "events/counters.h"
#include "perf/access.h"
#include "perf/causes.h"
#include "perf/trial.h"

#define ITERATIONS 10000
/* A signal handler that runs in the loop adds to its counts, so one wrong answer proves nothing. */
#define ATTEMPTS 5
#define MOST_CYCLES_PER_NS 12
#define ZEN_SPECULATIVE_LOCKS 0x0825

/* What one iteration of host_spin() counts. Cycles have no such number, and are given 0. */
static const struct known_answer {
	const char *id;
	unsigned per_iteration;
} answers[] = {
	{ "cycles", 0 },
	{ "ref-cycles", 0 },
#ifdef HOST_SPIN_INSTRUCTIONS
	{ "instructions", HOST_SPIN_INSTRUCTIONS },
	{ "branches", HOST_SPIN_BRANCHES },
	{ "conditional-branches", 1 },
	{ "calls", 1 },
	{ "loads", HOST_SPIN_LOADS },
	{ "stores", HOST_SPIN_STORES },
#endif
	{ NULL, 0 },
};

/* For each PMU, a bit for each of the answers that it got right. */
static atomic_uint right_answers[PMUS_MAX_CORE];

void proof_forget(void)
{
	for (int pmu = 0; pmu < PMUS_MAX_CORE; pmu++)
		right_answers[pmu] = 0;
}

static const struct known_answer *find_answer(const char *id)
{
	for (const struct known_answer *answer = answers; id && answer->id; answer++)
		if (strcmp(answer->id, id) == 0)
			return answer;
	return NULL;
}

/* A tenth either way allows for the calls around the loop, and for interrupts. */
static bool is_right(const struct known_answer *answer, const struct sample *sample, bool natively)
{
	uint64_t exact = (uint64_t)answer->per_iteration * ITERATIONS;
	uint64_t least = exact ? exact - exact / 10 : ITERATIONS / 8;
	uint64_t most = exact ? exact + exact / 10 : sample->running * MOST_CYCLES_PER_NS;

	return sample->values[0] >= least && (sample->values[0] <= most || !natively);
}

static int explain_wrong(const struct known_answer *answer, uint64_t count, int pmu,
			 struct steady_error *why)
{
	char name[HOST_HYPERVISOR_SIZE];

	if (!count && *host_hypervisor(name))
		error_set(why, EIO, cause_filtered.cause,
			  "this virtual machine (%s) accepts the event %s, but its host does not "
			  "count it: a loop that causes it read 0",
			  name, answer->id);
	else if (answer->per_iteration)
		error_set(why, EIO, "broken-pmu",
			  "the PMU %s counted %" PRIu64 " %s in a loop of %u",
			  pmus_core()->pmus[pmu].name, count, answer->id,
			  answer->per_iteration * ITERATIONS);
	else
		error_set(why, EIO, "broken-pmu",
			  "the PMU %s counted %" PRIu64 " %s in a loop of %u turns",
			  pmus_core()->pmus[pmu].name, count, answer->id, ITERATIONS);
	error_set_remedy(why, "have the host's owner fix its virtual PMU, or count without it: "
			      "`steadycount stat --source translator -- ls`");
	return -EIO;
}

/* Return: 0, -EIO if @code gives the wrong @answer on @pmu, or why it could not run. */
static int check(const struct known_answer *answer, const struct event_code *code, int pmu,
		 bool natively, struct steady_error *why)
{
	struct group group = { .kind = EVENT_HARDWARE, .count = 1 };
	unsigned bit = 1U << (answer - answers);
	struct sample sample;

	if (right_answers[pmu] & bit)
		return 0;
	group.counters[0].modes = EVENT_USER;
	group.counters[0].codes[pmu] = *code;
	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		int result = trial_run(&group, pmu, ITERATIONS, &sample);

		if (result)
			return result;
		if (!sample.count || is_right(answer, &sample, natively)) {
			right_answers[pmu] |= natively ? bit : 0;
			return 0;
		}
	}
	return explain_wrong(answer, sample.values[0], pmu, why);
}

static int check_by_name(const char *id, int pmu, bool natively, struct steady_error *why)
{
	const struct known_answer *answer = find_answer(id);
	struct member counter;

	if (answer && (right_answers[pmu] >> (answer - answers) & 1))
		return 0;
	if (!answer || !trial_counter(id, &counter) || !counter.codes[pmu].valid)
		return -ENOENT;
	return check(answer, &counter.codes[pmu], pmu, natively, why);
}

int proof_of_pmu(bool natively, struct steady_error *why)
{
	for (int pmu = 0; pmu < pmus_core()->count; pmu++) {
		int result = check_by_name("instructions", pmu, natively, why);

		if (trial_was_refused(result))
			result = check_by_name("cycles", pmu, natively, why);
		if (result == -EBUSY)
			return trial_explain_busy(why);
		if (result == -EIO)
			return result;
		if (result && !trial_was_refused(result))
			return access_explain(result, &(struct place){ .cpu = -1 }, false, why);
	}
	return 0;
}

int proof_of_event(const struct event *event, struct steady_error *why)
{
	for (int i = 0; i < event->term_count; i++) {
		const struct event_term *term = &event->terms[i];
		const struct known_answer *answer = find_answer(term->id);

		for (int pmu = 0; answer && pmu < pmus_core()->count; pmu++)
			if (term->codes[pmu].valid &&
			    check(answer, &term->codes[pmu], pmu, true, why) == -EIO)
				return -EIO;
	}
	return 0;
}

/* Every trial has a locked instruction. This event counts those that the core ran ahead of. */
bool proof_finds_spec_lock_map(int pmu)
{
	struct group group = { .kind = EVENT_HARDWARE, .count = 1 };
	struct sample sample;

	group.counters[0].modes = EVENT_USER;
	group.counters[0].codes[pmu] = counter_raw(ZEN_SPECULATIVE_LOCKS, pmu);
	return pmus_core()->pmus[pmu].zen && trial_run(&group, pmu, 1, &sample) == 0 &&
	       sample.count && sample.values[0];
}
