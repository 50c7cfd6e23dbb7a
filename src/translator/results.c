#include "translator/results.h"

#include "translator/engine/counters.h"
#include "translator/engine/ledger.h"
#include "translator/instruments/model/reference_cpu.h"

#include <stdlib.h>
#include <steadycount.h>
#include <string.h>

/* One walk over a tree. */
struct walk {
	const struct translator_profile *profile;
	translator_node_visitor *visit;
	void *context;
	size_t visited;
	size_t *indices;			 /* as visited, by a node's number */
	uint64_t unseen[TRANSLATOR_EVENT_COUNT]; /* what no node has accounted for so far */
};

static const struct translator_gap unrecorded = {
	"unrecorded", "a running thread was killed before the instruments had seen all its work",
	"let every thread and child end or block before the end, or use --stable"
};

static const struct translator_gap hidden_accesses = {
	"hidden-accesses",
	"some instructions touch memory in ways that the models cannot follow, as do AVX-512's "
	"gathers and SVE",
	"use --stable, whose CPU has no such instructions"
};

static const struct translator_gap no_allocator = {
	"no-allocator",
	"a program's allocator cannot be seen: it was stripped or inlined, or is unlike malloc, as "
	"Go's is",
	"link the allocator as a shared library, or build without stripping and link-time "
	"optimisation"
};

static const struct translator_gap lost_blocks = {
	"lost-blocks", "the translator could not keep track of every block on the heap",
	"use allocated-bytes; or raise the limit on address space (ulimit -v), and free blocks one "
	"by one"
};

static const struct translator_gap no_instruments = {
	"no-instruments",
	"there was no memory for the instruments, or the outer steadycount is another release",
	"raise the limit on address space (ulimit -v), or run it under the same release"
};

static void find_gaps(const struct tree *tree, bool saw_all, struct translator_result *result)
{
	for (int event = TRANSLATOR_EVENT_COUNT; event < TRANSLATOR_ALL_EVENTS; event++) {
		bool is_heap = TRANSLATOR_HEAP_EVENTS >> event & 1;
		const struct translator_gap *absence = NULL,
					    *shortfall = saw_all ? NULL : &unrecorded;

		if (!tree)
			absence = &no_instruments;
		else if (is_heap && tree->unseen_allocators)
			absence = &no_allocator;
		else if (event == TRANSLATOR_PEAK_HEAP_BYTES && tree->lost_blocks)
			absence = &lost_blocks;
		else if (!is_heap && event != TRANSLATOR_BRANCH_MISSES && tree->hidden_accesses)
			shortfall = &hidden_accesses;
		result->absences[event] = absence;
		result->shortfalls[event] = shortfall;
	}
}

void results_add_issue(uint64_t *counts, uint64_t earlier)
{
	counts[TRANSLATOR_CYCLES_ISSUE] =
		(earlier + counts[TRANSLATOR_INSTRUCTIONS]) / ISSUE_WIDTH - earlier / ISSUE_WIDTH;
	counts[TRANSLATOR_CYCLES] += counts[TRANSLATOR_CYCLES_ISSUE];
}

void results_add_totals(struct translator_profile *profile, struct translator_result *result)
{
	const struct tree *tree = profile->tree;
	uint32_t nodes = tree && tree->events >> TRANSLATOR_EVENT_COUNT ? tree_node_count(tree) : 0;
	uint64_t seen = 0;

	memcpy(profile->counts, result->counts, sizeof(profile->counts));
	memset(&result->counts[TRANSLATOR_EVENT_COUNT], 0,
	       sizeof(result->counts) - sizeof(profile->counts));
	result->profile = tree ? profile : NULL;
	for (uint32_t number = 1; number <= nodes; number++) {
		const struct node *node = tree_node_numbered(tree, number);

		seen += node->kind == NODE_ROOT ? node->runs : 0;
		for (int event = TRANSLATOR_EVENT_COUNT; event < TRANSLATOR_ALL_EVENTS; event++)
			result->counts[event] += tree_column(tree, node, event);
	}
	results_add_issue(result->counts, 0);
	find_gaps(tree, seen == result->counts[TRANSLATOR_INSTRUCTIONS], result);
}

static struct steady_address address_of(const struct walk *walk, uint64_t location)
{
	return (struct steady_address){ sites_object_name(walk->profile->sites,
							  location_object(location)),
					location_offset(location) };
}

/* A thread that was taken in by a region may have recorded a little after the region stopped. */
static size_t emit(struct walk *walk, struct steady_stack_node node, uint64_t *counts)
{
	uint64_t earlier = walk->profile->counts[TRANSLATOR_INSTRUCTIONS] -
			   walk->unseen[TRANSLATOR_INSTRUCTIONS];

	for (int event = 0; event < TRANSLATOR_EVENT_COUNT; event++) {
		counts[event] = smaller(counts[event], walk->unseen[event]);
		walk->unseen[event] -= counts[event];
	}
	results_add_issue(counts, earlier);
	node.counts = counts;
	walk->visit(&node, walk->context);
	return walk->visited++;
}

static void count_instruction(const struct site *site, unsigned index, bool is_last, uint64_t runs,
			      uint64_t *counts)
{
	counts[TRANSLATOR_INSTRUCTIONS] += runs;
	counts[TRANSLATOR_LOADS] += (site->loads >> index & 1) * runs;
	counts[TRANSLATOR_STORES] += (site->stores >> index & 1) * runs;
	if (!is_last)
		return;
	counts_add_branches(counts, ONE_BRANCH(site->ending), runs);
	counts[TRANSLATOR_SYSCALLS] += site->makes_syscall * runs;
}

/* Give each instruction of a path a leaf. What the path's columns hold goes to its very last. */
static void emit_instructions(struct walk *walk, size_t parent, uint32_t site_number, uint64_t runs,
			      uint64_t *extra)
{
	const struct site *site = &walk->profile->sites->all[site_number];
	uint64_t location = site->location;
	unsigned index = 0;

	if (site->previous)
		emit_instructions(walk, parent, site->previous, runs, NULL);
	for (uint64_t lengths = site->lengths; lengths; lengths >>= 4, index++) {
		uint64_t own[TRANSLATOR_ALL_EVENTS] = { 0 };
		uint64_t *counts = extra && lengths < 16 ? extra : own;

		count_instruction(site, index, lengths < 16, runs, counts);
		emit(walk,
		     (struct steady_stack_node){ .parent = parent,
						 .kind = STEADY_NODE_CODE,
						 .to = address_of(walk, location) },
		     counts);
		location += lengths & 15;
	}
}

static size_t emit_root(struct walk *walk, uint32_t set, uint64_t *counts)
{
	const struct spans *spans = walk->profile->spans;
	size_t open[MOST_OPEN_SPANS], first = MOST_OPEN_SPANS;

	for (; set && first; set = spans->sets[set].outer)
		open[--first] = spans->sets[set].span - 1;
	return emit(walk,
		    (struct steady_stack_node){ .kind = STEADY_NODE_ROOT,
						.spans = &open[first],
						.span_count = MOST_OPEN_SPANS - first },
		    counts);
}

static void emit_node(struct walk *walk, uint32_t number)
{
	static const enum steady_node_kind kinds[] = { [NODE_CALL] = STEADY_NODE_CALL,
						       [NODE_ENTRY] = STEADY_NODE_ENTRY,
						       [NODE_UNKNOWN] = STEADY_NODE_UNKNOWN };
	const struct tree *tree = walk->profile->tree;
	const struct node *node = tree_node_numbered(tree, number);
	size_t parent = walk->indices[node->parent / tree->node_words];
	uint64_t counts[TRANSLATOR_ALL_EVENTS];

	for (int event = 0; event < TRANSLATOR_ALL_EVENTS; event++)
		counts[event] = tree_column(tree, node, event);
	if (node->kind == NODE_CODE)
		emit_instructions(walk, parent, node->to, node->runs, counts);
	else if (node->kind == NODE_ROOT)
		walk->indices[number] = emit_root(walk, node->to, counts);
	else
		walk->indices[number] =
			emit(walk,
			     (struct steady_stack_node){
				     .parent = parent,
				     .kind = kinds[node->kind],
				     .from = node->from ? address_of(walk, node->from)
							: (struct steady_address){ 0 },
				     .to = address_of(walk, node->to),
				     .calls = node->runs },
			     counts);
}

static void emit_site_counts(struct walk *walk, const struct ledger *ledger)
{
	size_t slots = smaller(LOAD(ledger->slot_count), SLOTS_WITH_SITES);
	size_t sites = smaller(LOAD(walk->profile->sites->count), MOST_SITES - 1);
	size_t root = emit_root(walk, 0, (uint64_t[TRANSLATOR_ALL_EVENTS]){ 0 });

	for (size_t site = 1; site <= sites; site++) {
		uint64_t runs = 0;

		for (size_t slot = 0; slot < slots; slot++)
			runs += ledger_thread(ledger, slot)->site_counts[site];
		if (runs)
			emit_instructions(walk, root, site, runs, NULL);
	}
}

/* The last records of a thread that was killed have never been read. */
static void emit_unseen(struct walk *walk)
{
	uint64_t counts[TRANSLATOR_ALL_EVENTS] = { 0 }, any = 0;

	for (int event = 0; event < TRANSLATOR_EVENT_COUNT; event++)
		any |= walk->profile->tree->events >> event & 1 ? walk->unseen[event] : 0;
	if (!any)
		return;
	size_t root = emit_root(walk, 0, counts);

	memcpy(counts, walk->unseen, sizeof(walk->unseen));
	emit(walk,
	     (struct steady_stack_node){
		     .parent = root, .kind = STEADY_NODE_ENTRY, .to = address_of(walk, 0) },
	     counts);
}

bool translator_profile_visit(const struct translator_profile *profile,
			      translator_node_visitor *visit, void *context)
{
	uint32_t count = tree_node_count(profile->tree);
	struct walk walk = { profile, visit, context,
			     .indices = calloc(count + 1, sizeof(*walk.indices)) };

	if (!walk.indices)
		return false;
	memcpy(walk.unseen, profile->counts, sizeof(walk.unseen));
	for (uint32_t number = 1; number <= count; number++)
		emit_node(&walk, number);
	if (profile->ledger && profile->ledger->site_counts_size)
		emit_site_counts(&walk, profile->ledger);
	emit_unseen(&walk);
	free(walk.indices);
	return true;
}
