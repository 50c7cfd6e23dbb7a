#include "translator/engine/rseq.h"

#include "base/rseq.h"
#include "translator/engine/areas.h"
#include "translator/engine/cache.h"
#include "translator/engine/isa.h"

#define MOST_SECTIONS 4096
#define LONGEST_SECTION (64 * KiB)
#define MOST_DESCRIPTORS 32768
#define MOST_CANDIDATES 4
#define MOST_CUTS 16
#define HANDLER_REACH KiB /* from a store to an abort handler, in code that can change */
#define ANNOUNCEMENT 16	  /* instructions from finding an address to storing it, or storing to it */

/* A constant might be placed among the code, where it would pass for an abort handler. */
static uint32_t signature[2] = { GLIBC_RSEQ_SIGNATURE };
const struct rseq_cs rseq_empty = { .start_ip = (uintptr_t)signature,
				    .abort_ip = (uintptr_t)&signature[1] };

static uint32_t rseq_signature = GLIBC_RSEQ_SIGNATURE; /* as last registered */
static struct section sections[MOST_SECTIONS];
static size_t section_count;

/* They are never reused, since the kernel may read one at any time. */
static struct rseq_cs *descriptors;
static size_t descriptor_count;

/* Where the latest traces that were cut short after a store go on. */
static uintptr_t cuts[MOST_CUTS];
static size_t cut_count;

/* What is known in the trace that is being translated. */
static struct {
	struct thread *thread;
	size_t index;
	uintptr_t candidates[MOST_CANDIDATES]; /* addresses taken since the last store */
	size_t candidate_count;
	size_t wary_until;     /* up to this index, a store may be to the thread's rseq area */
	uintptr_t searched_at; /* the latest store that was found to have no handler near it */
	struct rseq_cs *armed; /* that the start of a section has set, for the next guard */
} trace;

const struct section *rseq_section_at(uintptr_t pc)
{
	for (size_t i = 0; i < LOAD(section_count); i++)
		if (pc >= sections[i].start && pc < sections[i].end)
			return &sections[i];
	return NULL;
}

bool rseq_is_used(void)
{
	return section_count || descriptors;
}

void rseq_forget(uintptr_t start, uintptr_t end)
{
	for (size_t i = section_count; i--;)
		if (sections[i].start >= start && sections[i].start < end)
			sections[i] = sections[--section_count];
}

/*
 * Running on after an interruption is harmless up to a store, or a load through an address that the
 * section has found. A branch can mislead once it compares two loads, and a loop may never end.
 */
static void plan(struct section *section)
{
	struct instruction at;
	uint64_t used = 0;
	unsigned loads = 0;

	section->guarded_from = section->tested_from = section->end;
	for (uintptr_t pc = section->start; pc < section->end; pc += at.length) {
		if (!isa_decode(&at, pc, areas_readable(pc, ISA_INSTRUCTION_SIZE)) ||
		    (at.flow != FLOW_NEXT && at.target <= pc && at.target >= section->start)) {
			section->guarded_from = section->tested_from = section->start;
			return;
		}
		if (at.stores || (at.loads && at.shape.mentions & used))
			section->guarded_from = smaller(section->guarded_from, pc);
		loads += at.loads;
		if (loads > 1 || at.stores)
			section->tested_from = smaller(section->tested_from, pc);
		used |= isa_registers_changed(&at);
	}
}

static bool is_descriptor(const struct rseq_cs *descriptor)
{
	return user_readable(descriptor, sizeof(*descriptor)) && descriptor->version == 0 &&
	       descriptor->start_ip && descriptor->post_commit_offset - 1 < LONGEST_SECTION &&
	       descriptor->abort_ip - descriptor->start_ip >= descriptor->post_commit_offset;
}

/* Return: the section, if it is a new one. */
static const struct section *add(struct thread *thread, const struct rseq_cs *descriptor)
{
	struct section section = { .start = descriptor->start_ip,
				   .end = descriptor->start_ip + descriptor->post_commit_offset,
				   .abort = descriptor->abort_ip };

	if (rseq_section_at(section.end - 1) ||
	    !user_readable((void *)(section.abort - sizeof(uint32_t)), sizeof(uint32_t)) ||
	    section_signature(&section) != rseq_signature)
		return NULL;
	if (section_count == MOST_SECTIONS) {
		engine_doubt(thread, ESCAPE_SEQUENCE);
		return NULL;
	}
	plan(&section);
	sections[section_count] = section;
	STORE(section_count, section_count + 1);
	return &sections[section_count - 1];
}

/* The thread has announced a section that no trace was seen to. If it has run, it was unguarded. */
static void add_announced(struct thread *thread, const struct rseq_cs *descriptor)
{
	uintptr_t pc = thread->context.pc;
	const struct section *section = add(thread, descriptor);

	isa_decode_end();
	if (!section)
		return;
	if (cache_holds(rseq_section_at(pc) == section ? pc : section->start, section->end))
		engine_doubt(thread, ESCAPE_SEQUENCE);
	if (cache_holds(section->start, section->end))
		areas_discard_code(section->start, section->end);
}

void rseq_dispatch(struct thread *thread)
{
	const struct rseq_cs *descriptor = (const struct rseq_cs *)LOAD(*thread->section);

	/* Ours names code in the cache, which may be freed while the thread sleeps. */
	if ((uintptr_t)descriptor - (uintptr_t)descriptors <
	    descriptor_count * sizeof(*descriptor)) {
		*thread->section = 0;
	} else if (descriptor && descriptor != &rseq_empty && is_descriptor(descriptor)) {
		lock_take(&engine.lock);
		add_announced(thread, descriptor);
		lock_release(&engine.lock);
	}
}

/* The kernel may have cleared the pointer since that store, but its value is still in a register.
 */
static void look_after_cut(struct thread *thread)
{
	const struct context *context = &thread->context;
	size_t cut = 0;

	while (cut < MOST_CUTS && cuts[cut] != context->pc)
		cut++;
	for (size_t i = 0; cut < MOST_CUTS && i < ARRAY_SIZE(context->registers); i++) {
		const struct rseq_cs *descriptor = (const struct rseq_cs *)context->registers[i];

		if ((uintptr_t)descriptor % sizeof(*descriptor) == 0 && is_descriptor(descriptor))
			add_announced(thread, descriptor);
	}
}

void rseq_begin_trace(struct thread *thread)
{
	uintptr_t area = (uintptr_t)thread->section - offsetof(struct rseq, rseq_cs);

	look_after_cut(thread);
	trace.thread = thread->section == &thread->no_section ? NULL : thread;
	trace.index = trace.candidate_count = trace.wary_until = trace.searched_at = 0;
	trace.armed = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(thread->context.registers); i++)
		if (thread->context.registers[i] - area < 2 * sizeof(uint64_t))
			trace.wary_until = TRACE_LIMIT;
}

static bool announces_section(void)
{
	bool found = false;

	while (trace.candidate_count) {
		const struct rseq_cs *descriptor =
			(void *)trace.candidates[--trace.candidate_count];

		if (is_descriptor(descriptor) && areas_known(descriptor->start_ip)) {
			add(trace.thread, descriptor);
			found |= rseq_section_at(descriptor->start_ip) != NULL;
		}
	}
	return found;
}

static bool holds_half(uint64_t halves, uint16_t wanted)
{
	const uint64_t ones = 0x0001000100010001, differences = halves ^ wanted * ones;

	return (differences - ones) & ~differences & ones << 15;
}

/* Wherever a signature lies, its last two bytes or its middle two are an aligned half of a word. */
static bool holds_signature(uintptr_t start, uintptr_t end)
{
	for (uintptr_t word = align_up(start, 8); word + 8 <= end; word += 8) {
		uint64_t halves = *(const uint64_t *)word;

		if (!holds_half(halves, rseq_signature >> 16) &&
		    !holds_half(halves, rseq_signature >> 8))
			continue;
		for (uintptr_t abort = word + 2; abort <= smaller(word + 9, end); abort++)
			if (abort - start > sizeof(uint32_t) &&
			    section_signature(&(struct section){ .abort = abort }) ==
				    rseq_signature &&
			    !isa_is_constant((const uint8_t *)abort - sizeof(uint32_t)))
				return true;
	}
	return false;
}

static bool has_handler_between(uintptr_t start, uintptr_t end)
{
	while (start < end) {
		uintptr_t unreadable = start + areas_readable(start, end - start);

		if (holds_signature(start, unreadable))
			return true;
		start = align_down(unreadable, SMALLEST_PAGE) + SMALLEST_PAGE;
	}
	return false;
}

/*
 * However a section is announced, the kernel's signature must stand before its abort handler. A
 * file's code is searched whole, once. Code that can change is searched near @pc, each time.
 */
static bool may_have_handler(uintptr_t pc)
{
	struct area *area = areas_known(pc);

	if (!area)
		return false;
	if (area->module_start && area->handlers == HANDLERS_UNKNOWN)
		area->handlers =
			has_handler_between(area->start, area->end) ? HANDLERS_SOME : HANDLERS_NONE;
	if (area->handlers == HANDLERS_SOME)
		return true;
	if (area->module_end || pc - trace.searched_at < HANDLER_REACH / 2)
		return false;
	if (has_handler_between(larger(pc - HANDLER_REACH, area->start),
				smaller(pc + 2 * HANDLER_REACH, area->end)))
		return true;
	trace.searched_at = pc;
	return false;
}

/*
 * Most programs take a descriptor's address, and soon store it. For the others, a trace ends with
 * any store that may well be to the rseq area, so that the dispatcher sees what was stored.
 */
bool rseq_notice(const struct instruction *instruction)
{
	if (!trace.thread || instruction->flow != FLOW_NEXT)
		return false;
	trace.index++;
	if (isa_finds_thread_area(instruction))
		trace.wary_until = larger(trace.wary_until, trace.index + ANNOUNCEMENT);
	if (instruction->stores) {
		if (announces_section() || !isa_may_store_pointer(instruction) ||
		    rseq_section_at(instruction->pc) ||
		    (trace.index > trace.wary_until && !may_have_handler(instruction->pc)))
			return false;
		cuts[cut_count++ % MOST_CUTS] = instruction->pc + instruction->length;
		return true;
	}
	if (instruction->target && instruction->target % sizeof(struct rseq_cs) == 0 &&
	    !instruction->loads && trace.candidate_count < MOST_CANDIDATES)
		trace.candidates[trace.candidate_count++] = instruction->target;
	return false;
}

static bool needs_guard(const struct section *section, const struct instruction *instruction)
{
	return (instruction->loads || instruction->stores) && instruction->flow == FLOW_NEXT &&
	       instruction->pc >= section->guarded_from;
}

bool rseq_protects(const struct instruction *instruction)
{
	const struct section *section = rseq_section_at(instruction->pc);

	return section &&
	       (needs_guard(section, instruction) ||
		instruction->pc + instruction->length >= section->end ||
		(instruction->flow != FLOW_NEXT && instruction->pc >= section->tested_from));
}

/* Return: a descriptor that is valid but empty, or NULL. */
static struct rseq_cs *new_descriptor(const struct section *section)
{
	if (!descriptors)
		descriptors = memory_allocate(MOST_DESCRIPTORS * sizeof(*descriptors));
	if (!descriptors || descriptor_count == MOST_DESCRIPTORS) {
		engine_doubt(isa_bound_thread(), ESCAPE_SEQUENCE);
		return NULL;
	}
	descriptors[descriptor_count].abort_ip = section->abort;
	return &descriptors[descriptor_count++];
}

void rseq_emit_block(struct builder *builder, const struct instruction *first)
{
	const struct section *section = rseq_section_at(first->pc);
	struct rseq_cs *guard = NULL;

	if (section && first->pc == section->start && (trace.armed = new_descriptor(section)))
		isa_emit_section_start(builder, trace.armed);
	if (!section || !rseq_protects(first)) {
		isa_emit_block(builder, first);
		return;
	}
	/* The last instruction may load what the section is to return. */
	if (needs_guard(section, first) || (first->loads && first->flow == FLOW_NEXT)) {
		guard = trace.armed ? trace.armed : new_descriptor(section);
		trace.armed = NULL;
	}
	if (!isa_emit_guarded(builder, first, section, guard))
		engine_doubt(isa_bound_thread(), ESCAPE_SEQUENCE);
}

void rseq_interrupt(struct thread *thread)
{
	if (section_count)
		*thread->section = 0;
}

enum syscall_outcome syscall_rseq(struct thread *thread)
{
	const struct context *context = &thread->context;
	struct rseq *area = (struct rseq *)context_argument(context, 0);
	long result = syscall_make(context);

	if (result == 0) {
		thread->section = context_argument(context, 2) & RSEQ_FLAG_UNREGISTER
					  ? &thread->no_section
					  : (uint64_t *)&area->rseq_cs;
		rseq_signature = (uint32_t)context_argument(context, 3);
	}
	return syscall_done(thread, result);
}
