#include "translator/instruments/model/loops.h"

#include "translator/engine/areas.h"
#include "translator/engine/builder.h"
#include "translator/engine/isa.h"
#include "translator/engine/snapshot.h"

/* In instructions on the way round. Where there are many ways, one says little of a long loop. */
#define LONGEST_LOOP 4096
#define LONGEST_WITH_CHOICES 64
#define LARGEST_LOOP (8 * LONGEST_LOOP) /* bytes */
#define LARGEST_WITH_CHOICES 512
#define VARIABLES 16
#define ITERATIONS 3 /* the first two let the chains settle */

struct loop {
	unsigned count;
	struct loop_step {
		struct facts facts;
		uint32_t pc;
		bool loads, stores;
		int variable; /* the place that it accesses, if all iterations have the same */
	} steps[LONGEST_LOOP];
	unsigned variable_count;
	struct access variables[VARIABLES];
	bool makes_calls;
};

/* What is in a register or a variable: when it is ready, and the loads that it came from. */
struct value {
	unsigned ready;
	uint64_t loads; /* a bit for each, by its place in the loop */
};

static struct loop loop;
static struct value values[REGISTER_COUNT + VARIABLES];
uint32_t loops_chasers[CHASERS];

void loops_snapshot(struct snapshot *snapshot)
{
	snapshot_copy(snapshot, loops_chasers, sizeof(loops_chasers));
}

static void add_step(const struct instruction *instruction)
{
	struct loop_step *step = &loop.steps[loop.count++];

	isa_describe(instruction, &step->facts);
	step->pc = instruction->pc;
	step->loads = instruction->loads;
	step->stores = instruction->stores;
	loop.makes_calls |=
		instruction->flow == FLOW_CALL || instruction->flow == FLOW_INDIRECT_CALL;
}

/* Go straight on past conditional branches. If that leaves the loop, take the last of them. */
static bool find_way_round(const struct instruction *branch)
{
	uintptr_t pc = branch->target, other_way = 0;
	unsigned count_there = 0;
	bool has_choices = false;
	struct instruction next;

	loop.count = loop.variable_count = loop.makes_calls = 0;
	while (pc != branch->pc) {
		if (pc > branch->pc || loop.count == LONGEST_LOOP - 1 ||
		    !isa_decode(&next, pc, areas_readable(pc, ISA_INSTRUCTION_SIZE)))
			return false;
		bool stays = next.target > pc && next.target <= branch->pc;

		add_step(&next);
		pc += next.length;
		has_choices |= next.flow > FLOW_CONDITIONAL || (next.flow != FLOW_NEXT && stays);
		if (has_choices && (loop.count >= LONGEST_WITH_CHOICES ||
				    branch->pc - branch->target > LARGEST_WITH_CHOICES))
			return false;
		if (next.flow == FLOW_CONDITIONAL && stays) {
			other_way = next.target;
			count_there = loop.count;
		} else if (next.flow == FLOW_JUMP && stays) {
			pc = next.target;
		} else if (next.flow >= FLOW_JUMP && next.flow != FLOW_INDIRECT_CALL) {
			if (!other_way)
				return false;
			pc = other_way;
			loop.count = count_there;
			other_way = 0;
		}
	}
	add_step(branch);
	return true;
}

static int variable_of(const struct access *access)
{
	for (unsigned i = 0; i < loop.variable_count; i++) {
		const struct access *known = &loop.variables[i];

		if (known->displacement == access->displacement && known->base == access->base &&
		    known->index == access->index)
			return (int)i;
	}
	if (loop.variable_count == VARIABLES)
		return -1;
	loop.variables[loop.variable_count] = *access;
	return (int)loop.variable_count++;
}

/* A chain can also pass through memory, as all do in code that was built without optimisation. */
static void find_variables(void)
{
	uint64_t changing = 0;

	for (unsigned i = 0; i < loop.count; i++)
		changing |= loop.steps[i].facts.writes | loop.steps[i].facts.steps;
	for (struct loop_step *step = loop.steps; step < &loop.steps[loop.count]; step++)
		step->variable = step->facts.access_count == 1 && !step->facts.stack_change &&
						 !(step->facts.addresses & changing)
					 ? variable_of(&step->facts.accesses[0])
					 : -1;
}

static struct value latest(struct value a, struct value b)
{
	return (struct value){ larger(a.ready, b.ready), a.loads | b.loads };
}

static struct value latest_of(uint64_t registers)
{
	struct value value = { 0 };

	for (; registers; registers &= registers - 1)
		value = latest(value, values[__builtin_ctzll(registers)]);
	return value;
}

static unsigned forwarding_latency(const struct facts *load)
{
	bool is_vector = (load->writes & ~(1ULL << FLAGS_REGISTER)) >> FIRST_VECTOR_REGISTER;

	return is_vector ? FLOAT_FORWARDING_LATENCY : FORWARDING_LATENCY;
}

static void run_step(unsigned index)
{
	const struct loop_step *step = &loop.steps[index];
	struct value *variable =
		step->variable < 0 ? NULL : &values[REGISTER_COUNT + step->variable];
	struct value result = latest_of(step->facts.reads);

	if (step->loads) {
		struct value address = latest_of(step->facts.addresses);

		if (address.loads >> index % 64 & 1)
			loops_chasers[step->pc % CHASERS] = step->pc;
		result = latest(result, (struct value){ address.ready + LOAD_LATENCY,
							address.loads | 1ULL << index % 64 });
		if (variable)
			result = latest(
				result,
				(struct value){ variable->ready + forwarding_latency(&step->facts),
						variable->loads });
	}
	result.ready += work_times[step->facts.work].latency;
	for (uint64_t written = step->facts.writes; written; written &= written - 1)
		values[__builtin_ctzll(written)] = result;
	for (uint64_t stepped = step->facts.steps; stepped; stepped &= stepped - 1)
		values[__builtin_ctzll(stepped)].ready++;
	if (step->stores && variable)
		*variable = result;
}

/* Return: how much later each iteration ends than the one before, if only chains held it up. */
static unsigned longest_chain(void)
{
	unsigned before[ARRAY_SIZE(values)], longest = 0;

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		values[i] = (struct value){ 0 };
	for (int iteration = 0; iteration < ITERATIONS; iteration++) {
		for (size_t i = 0; i < ARRAY_SIZE(values); i++)
			before[i] = values[i].ready;
		for (unsigned i = 0; i < loop.count; i++)
			run_step(i);
	}
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		longest = larger(longest, values[i].ready - before[i]);
	return longest;
}

unsigned loops_analyse(const struct instruction *branch, const struct area *area)
{
	unsigned otherwise;

	if ((branch->flow != FLOW_CONDITIONAL && branch->flow != FLOW_JUMP) ||
	    branch->pc - branch->target > LARGEST_LOOP || branch->target < area->start ||
	    !find_way_round(branch))
		return 0;
	find_variables();
	unsigned chain = longest_chain();

	otherwise = (loop.count + ISSUE_WIDTH / 2) / ISSUE_WIDTH;
	for (unsigned i = 0; i < loop.count; i++)
		otherwise += work_times[loop.steps[i].facts.work].extra;
	/* What a callee does is not known, and mostly hides the chain. */
	return loop.makes_calls || chain < otherwise ? 0 : smaller(chain - otherwise, INT16_MAX);
}
