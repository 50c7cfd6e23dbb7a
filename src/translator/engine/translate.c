/*
 * A trace follows the program's code straight through conditional branches, so that the cache keeps
 * the layout that the compiler chose. It also follows direct jumps and calls into new code.
 */
#include "translator/engine/translate.h"

#include "translator/engine/areas.h"
#include "translator/engine/builder.h"
#include "translator/engine/cache.h"
#include "translator/engine/hooks.h"
#include "translator/engine/isa.h"
#include "translator/engine/originals.h"
#include "translator/engine/own_stores.h"
#include "translator/engine/patches.h"
#include "translator/engine/roles.h"
#include "translator/engine/rseq.h"
#include "translator/engine/write_traps.h"

#define LONGEST_STUB 2 /* instructions */
#define SHORT_LOOP 32  /* bytes */

struct source {
	struct area area;
	uintptr_t start, limit;
	struct debt debt;
	bool changes, writable, shared; /* of any area that it reaches */
	size_t count;
	struct instruction instructions[TRACE_LIMIT];
	struct facts facts[TRACE_LIMIT];
	struct access_plan plan; /* of the block that is being emitted */
};

static struct source source;

static bool is_uncounted(uintptr_t pc)
{
	return pc >= engine.uncounted_start && pc < engine.uncounted_end;
}

static bool is_call(const struct instruction *instruction)
{
	return instruction->flow == FLOW_CALL || instruction->flow == FLOW_INDIRECT_CALL;
}

static uintptr_t end_of(const struct instruction *instruction)
{
	return instruction->pc + instruction->length;
}

static bool is_translated(uintptr_t pc)
{
	return cache_find(pc, (struct debt){ 0 }, false);
}

static bool find_source(uintptr_t pc)
{
	struct area next;

	if (!areas_find(pc, &source.area))
		return false;
	if (source.area.shared && !user_readable((void *)pc, 1))
		return false; /* its file may have shrunk */
	source.start = pc;
	source.limit = source.area.end;
	source.changes = area_is_volatile(&source.area);
	source.writable = source.area.writable;
	source.shared = source.area.shared;
	/* The next page of a generator's memory may have nothing behind it. */
	if (source.changes)
		source.limit = align_up(pc + 1, page_size);
	if (source.limit - pc < ISA_INSTRUCTION_SIZE && areas_find(source.limit, &next)) {
		source.limit = pc + ISA_INSTRUCTION_SIZE;
		source.changes |= area_is_volatile(&next);
		source.writable |= next.writable;
		source.shared |= next.shared;
	}
	return true;
}

/* Decoding runs ahead of the program, and so may come to pages that it never touches. */
static size_t available_at(uintptr_t pc)
{
	return areas_readable(pc, smaller(source.limit - pc, ISA_INSTRUCTION_SIZE));
}

/* A trace that may run on into the next area must stay in one piece, to be removed with that. */
static bool lasts_with_source(uintptr_t pc)
{
	const struct area *area = &source.area;

	return area->module_end && !source.changes && source.limit == area->end &&
	       pc >= area->start && pc < area->end;
}

/* A region must be able to see a patch to any code that a translation depends on. */
static bool keep_original(const struct instruction *instruction)
{
	return !engine.regions || source.changes ||
	       originals_keep(instruction->pc, end_of(instruction));
}

bool builder_peek(struct instruction *instruction, uintptr_t pc)
{
	return lasts_with_source(pc) && isa_decode(instruction, pc, available_at(pc)) &&
	       keep_original(instruction);
}

static struct instruction *instruction_at(uintptr_t pc)
{
	for (size_t i = 0; i < source.count; i++)
		if (source.instructions[i].pc == pc)
			return &source.instructions[i];
	return NULL;
}

/* Such as a PLT entry: a copy costs little, and gives the caller an indirect branch of its own. */
static bool is_stub(uintptr_t pc)
{
	struct instruction next;

	for (int i = 0; i < LONGEST_STUB && builder_peek(&next, pc); i++, pc = end_of(&next))
		if (next.flow != FLOW_NEXT)
			return next.flow == FLOW_INDIRECT_JUMP || next.flow == FLOW_RETURN;
	return false;
}

static bool should_follow(const struct instruction *branch)
{
	uintptr_t target = branch->target;

	if ((branch->flow != FLOW_JUMP && branch->flow != FLOW_CALL) ||
	    !lasts_with_source(target) || branch_counts_down(branch))
		return false;
	if (hooks_at(target))
		return false;
	if (!is_translated(target))
		return !instruction_at(target);
	return branch->flow == FLOW_CALL && is_stub(target);
}

/* An address says nothing about a store through a second mapping of the same memory. */
static bool may_change_trace(const struct instruction *instruction)
{
	return ISA_FETCHES_OWN_STORES && instruction->stores &&
	       (source.shared || (source.writable && own_stores_must_end_trace(instruction)));
}

/*
 * A breakpoint that was put in from outside works only at its own address, and so runs natively.
 * Asking is slow, so a trap first gets a trace of its own, which is made only if it is reached.
 */
static bool may_be_breakpoint(const struct instruction *instruction)
{
	return instruction->flow == FLOW_TRAP && source.area.module_end &&
	       (source.count || patches_between(instruction->pc, end_of(instruction)));
}

static void decode(struct thread *thread)
{
	uintptr_t pc = source.start;

	rseq_begin_trace(thread);
	for (source.count = 0; source.count < TRACE_LIMIT && !is_uncounted(pc);) {
		struct instruction *instruction = &source.instructions[source.count];

		/* A region's handlers run natively, with the engine's registers. */
		if (!isa_decode(instruction, pc, available_at(pc)) ||
		    (engine.regions && instruction->uses_shadow_stack) ||
		    may_be_breakpoint(instruction))
			return;
		instruction->starts_block = instruction->tests_address = false;
		pc = end_of(instruction);
		source.count++;
		if (rseq_notice(instruction))
			return;
		if (instruction->flow > FLOW_CONDITIONAL) {
			if (!should_follow(instruction))
				return;
			pc = instruction->target;
		} else if (source.changes) {
			if (pc - source.start >= VOLATILE_LIMIT || may_change_trace(instruction))
				return;
		} else if (instruction->flow != FLOW_NEXT && is_translated(pc)) {
			return;
		}
	}
}

static bool keep_originals(void)
{
	for (size_t i = 0; i < source.count; i++)
		if (!keep_original(&source.instructions[i]))
			return false;
	return true;
}

/* A block starts wherever the trace branches to itself, so that no loop is translated twice. */
static void find_blocks(void)
{
	for (size_t i = 0; i < source.count; i++) {
		struct instruction *instruction = &source.instructions[i], *target;

		if (instruction->flow >= FLOW_SYSCALL)
			instruction->starts_block = true;
		if (instruction->flow != FLOW_CONDITIONAL && instruction->flow != FLOW_JUMP)
			continue;
		target = instruction_at(instruction->target);
		if (!target || target == source.instructions ||
		    (instruction->flow == FLOW_JUMP && target == instruction + 1))
			continue;
		if (!source.changes || target > instruction)
			target->starts_block = true;
		else
			source.count = target - source.instructions; /* verify each iteration */
	}
}

static enum block_ending ending_of(const struct instruction *last)
{
	if (is_call(last))
		return ENDS_IN_CALL;
	if (last->flow == FLOW_CONDITIONAL)
		return ENDS_IN_CONDITIONAL;
	if (last->flow == FLOW_EMULATED && last->loads)
		return ENDS_IN_JUMP; /* a far return */
	return last->flow >= FLOW_JUMP && last->flow <= FLOW_RETURN ? ENDS_IN_JUMP : ENDS_PLAINLY;
}

/* Whether the tests of a restartable sequence need a block to end between @last and the next. */
static bool section_divides(const struct instruction *last)
{
	const struct section *section = rseq_section_at(last[1].pc);

	return rseq_protects(last) ||
	       (section && (last[1].pc == section->start || rseq_protects(&last[1])));
}

/*
 * A block is translated once for each debt that it is entered with. So defer only where the ways on
 * are likely to be reached from here alone: the next block, and new code outside the trace. A short
 * loop is worth its copies, since it would wait for its own last addition.
 */
static bool should_defer(const struct block *block, const struct instruction *last)
{
	if (last + 1 == source.instructions + source.count || paths_end_at(last, &source.area) ||
	    !debt_is_payable(block_streak(block)) || last[1].starts_block ||
	    is_uncounted(last->target))
		return false;
	if (last->flow == FLOW_NEXT)
		return section_divides(last);
	if (last->flow != FLOW_CONDITIONAL ||
	    (!source.changes && last->pc - last->target < SHORT_LOOP))
		return true;
	return !instruction_at(last->target) && !is_translated(last->target);
}

static unsigned addresses_before(const struct block *block)
{
	return block->debt.path ? paths[block->debt.path].addresses : 0;
}

/* Return: how many instructions from @first make up @block, having planned their accesses. */
static unsigned block_size(const struct block *block, const struct instruction *first)
{
	const struct instruction *end = source.instructions + source.count;
	unsigned limit = smaller(BLOCK_LIMIT, LONGEST_STREAK - block->debt.instructions), count = 0;

	while (first[count++].flow == FLOW_NEXT && count < limit && first + count < end &&
	       !first[count].starts_block && !section_divides(&first[count - 1]) &&
	       !paths_end_at(&first[count - 1], &source.area))
		continue;
	source.plan.count = 0;
	if (!(engine.log & LOG_ADDRESSES))
		return count;
	return accesses_plan(&source.plan, first, count, MOST_ACCESSES - addresses_before(block));
}

static void describe(struct block *block, const struct instruction *first)
{
	unsigned count = block_size(block, first), loads = 0, stores = 0;
	uint64_t lengths = 0;

	for (unsigned i = 0; i < count; i++) {
		lengths |= (uint64_t)first[i].length << 4 * i;
		loads |= first[i].loads << i;
		stores |= first[i].stores << i;
	}
	block->count = count;
	block->lengths = lengths;
	block->loads = engine_counts(TRANSLATOR_LOADS) ? loads : 0;
	block->stores = engine_counts(TRANSLATOR_STORES) ? stores : 0;
	block->ending = ending_of(&first[count - 1]);
	block->defers = addresses_before(block) + source.plan.count <= MOST_ACCESSES * 2 / 3 &&
			should_defer(block, &first[count - 1]);
	if (engine.log)
		block->path = paths_add(block, first, &source.plan, &source.area);
	if (!block->path)
		source.plan.count = 0;
}

static struct block *open_block(struct builder *builder, struct trace *trace, uintptr_t pc)
{
	struct chunk *chunk = builder->chunk;
	struct block *block = &trace->blocks[trace->block_count++];

	builder_mark(builder);
	builder->now = (struct mark){ 0 };
	builder->lasting_state = chunk->block_state;
	builder->block = block;
	*block = (struct block){ .pc = pc,
				 .debt = builder->debt,
				 .code = builder->cursor - chunk->code,
				 .first_mark = builder->next_mark - chunk->marks,
				 .findable = !source.changes || block == trace->blocks };
	return block;
}

/* As the log is switched on, a thread may come with a debt from code that kept none. */
static bool starts_logged_path(const struct block *block)
{
	return block->path && engine.log & LOG_KEPT &&
	       (!block->debt.path || paths[block->debt.path].in_place);
}

static void start_path(struct builder *builder, const struct instruction *first)
{
	const struct block *block = builder->block;
	enum role role = paths[block->path].role;

	isa_emit_log_test(builder, first);
	if (role && block->count == 1 &&
	    (engine.log & LOG_WATCH_ALLOCATORS || role_copies_text(role)))
		isa_emit_call_out(builder, first->pc);
}

static void emit(struct builder *builder, struct trace *trace, bool pad)
{
	const struct instruction *next = source.instructions, *last = &next[source.count - 1];

	builder->last = last;
	builder->plan = &source.plan;
	for (size_t i = 0; engine.log & LOG_ADDRESSES && i < source.count; i++) {
		isa_describe(&source.instructions[i], &source.facts[i]);
		source.instructions[i].facts = &source.facts[i];
	}
	while (next <= last) {
		struct block *block = open_block(builder, trace, next->pc);

		describe(block, next);
		builder->block_end = next + block->count;
		isa_emit_entry(builder, next, pad,
			       source.changes && block == trace->blocks ? source.count : 0);
		own_stores_emit_test(builder, next);
		if (starts_logged_path(block))
			start_path(builder, next);
		builder->debt = block_debt_after(block);
		rseq_emit_block(builder, next);
		next += block->count;
		pad = false;
	}
	if (last->flow <= FLOW_CONDITIONAL || last->flow == FLOW_TRAP)
		isa_emit_jump(builder, end_of(last));
	for (next = source.instructions; next < last && next->flow <= FLOW_CONDITIONAL;)
		next++;
	trace->size = end_of(next) - source.start;
}

/* A branch ahead within a trace that verifies itself stays within what has been verified. */
static const struct block *later_block(const struct trace *trace, const struct exit *exit)
{
	for (size_t i = 1; exit->kind == EXIT_BRANCH && i < trace->block_count; i++) {
		const struct block *block = &trace->blocks[i];

		if (block->pc == exit->target && block->code > exit->branch &&
		    !block->debt.instructions && !exit->debt.instructions)
			return block;
	}
	return NULL;
}

static struct block *build(struct chunk *chunk, bool pad)
{
	uint8_t *code = chunk->code + align_up(chunk->code_size, ISA_TRACE_ALIGNMENT);
	struct builder builder = { .chunk = chunk,
				   .debt = source.debt,
				   .cursor = code,
				   .marked = code,
				   .next_mark = chunk->marks + chunk->mark_count };
	struct trace *trace = &chunk->traces[chunk->trace_count++];
	size_t first_exit = chunk->exit_count;

	*trace = (struct trace){ .blocks = chunk->blocks + chunk->block_count, .size = 1 };
	if (source.count) {
		emit(&builder, trace, pad);
	} else {
		open_block(&builder, trace, source.start);
		isa_emit_entry(&builder, NULL, pad, 0);
		isa_emit_uncounted_call(&builder, source.start);
	}
	builder_mark(&builder);
	chunk->code_size = builder.cursor - chunk->code;
	chunk->mark_count = builder.next_mark - chunk->marks;
	STORE(chunk->block_count, chunk->block_count + trace->block_count);
	cache_add(trace);
	for (size_t i = first_exit; i < chunk->exit_count; i++) {
		struct exit *exit = &chunk->exits[i];
		struct block *known = exit->kind == EXIT_BRANCH && !hooks_at(exit->target)
					      ? cache_find(exit->target, exit->debt, false)
					      : NULL;

		const struct block *inner = source.changes ? later_block(trace, exit) : NULL;

		if (inner)
			isa_link(exit, block_entry(inner));
		else if (known)
			cache_link(exit, known);
		else
			isa_link(exit, 0);
	}
	isa_publish(chunk_address(code), builder.cursor - code);
	return trace->blocks;
}

struct block *translate(struct thread *thread, bool pad, enum escape *why)
{
	const struct context *context = &thread->context;

	source.debt = thread->debt;
	*why = ESCAPE_INSTRUCTION;
	if (!find_source(context->pc))
		return NULL;
	struct chunk *chunk = cache_reserve(context->pc);

	if (!chunk) {
		*why = ESCAPE_NO_MEMORY;
		return NULL;
	}
	if (source.writable && !source.shared)
		traps_consider(source.start);
	decode(thread);
	/* Code that cannot be compared as a region starts must verify itself. */
	if (!keep_originals()) {
		source.changes = source.writable = true;
		decode(thread);
	}
	find_blocks();
	if (ISA_FETCHES_OWN_STORES && source.writable && !source.shared)
		own_stores_plan(source.instructions, source.count);
	struct block *block = source.count || is_uncounted(context->pc) ? build(chunk, pad) : NULL;

	if (!block && isa_uses_thread_register(context->pc, available_at(context->pc)))
		*why = ESCAPE_THREAD_REGISTER;
	isa_decode_end();
	return block;
}
