#include "translator/engine/own_stores.h"

#include "translator/engine/cache.h"
#include "translator/engine/isa.h"

/* A page that shares its bit with another only runs slower. */
static uint64_t distrusted_pages[64];

static size_t bit_of_page(uintptr_t pc)
{
	return (pc / SMALLEST_PAGE * 0x9e3779b97f4a7c15 >> 32) % (8 * sizeof(distrusted_pages));
}

static bool is_fixed(const struct access *access)
{
	return access->base == ABSENT_REGISTER && access->index == ABSENT_REGISTER;
}

/* The other half of NEAR_CODE allows for the trace's length, its pushes and the store's size. */
static bool stays_by_base(const struct access *access)
{
	return access->index == ABSENT_REGISTER && !access->scaling &&
	       (uint64_t)access->displacement + NEAR_CODE / 2 < NEAR_CODE;
}

bool own_stores_must_end_trace(const struct instruction *store)
{
	size_t bit = bit_of_page(store->pc);
	struct facts facts;

	if (distrusted_pages[bit / 64] >> bit % 64 & 1 || isa_stores_beyond_operand(store))
		return true;
	isa_describe(store, &facts);
	return facts.access_count != 1 || facts.hidden_access ||
	       (is_fixed(facts.accesses) &&
		facts.accesses[0].displacement - store->pc + NEAR_CODE < 2 * NEAR_CODE);
}

void own_stores_plan(struct instruction *first, size_t count)
{
	uint64_t far = 0; /* registers that are known not to point near the trace */

	while (count && !first[count - 1].stores)
		count--;
	/* Nothing follows a call, or a store that has ended the trace. */
	if (count &&
	    (first[count - 1].flow != FLOW_NEXT || own_stores_must_end_trace(&first[count - 1])))
		count--;
	for (struct instruction *at = first; at < first + count; at++) {
		struct facts facts;
		const struct access *access = facts.accesses;

		if (at->starts_block)
			far = 0;
		if (!at->stores && !(at->shape.mentions & far))
			continue;
		isa_describe(at, &facts);
		if (at->stores && !is_fixed(access)) {
			uint64_t base = stays_by_base(access) ? 1ULL << access->base : 0;

			at->tests_address = !(far & base);
			at->starts_block |= at->tests_address;
			far |= base;
		}
		far &= ~facts.writes;
	}
}

void own_stores_emit_test(struct builder *builder, const struct instruction *first)
{
	struct facts facts;

	if (!first->tests_address)
		return;
	isa_describe(first, &facts);
	if (stays_by_base(facts.accesses))
		facts.accesses[0].displacement = 0;
	isa_emit_store_test(builder, first, facts.accesses);
}

void own_stores_note_near(uintptr_t pc)
{
	size_t bit = bit_of_page(pc);

	distrusted_pages[bit / 64] |= 1ULL << bit % 64;
	cache_invalidate(pc, pc + 1);
}
