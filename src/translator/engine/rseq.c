#include "translator/engine/rseq.h"

#include "translator/engine/isa.h"

#define MOST_SECTIONS 4096
#define NEARBY 256 /* bytes from where a section is announced to where it starts */
#define LONGEST_SECTION 4096
#define DESCRIPTORS_AT_ONCE 512

static struct section sections[MOST_SECTIONS];
static size_t section_count;

const struct section *rseq_section_at(uintptr_t pc)
{
	for (size_t i = 0; i < section_count; i++)
		if (pc >= sections[i].start && pc < sections[i].end)
			return &sections[i];
	return NULL;
}

static bool is_descriptor(const struct rseq_cs *descriptor, uintptr_t pc)
{
	return user_readable(descriptor, sizeof(*descriptor)) && descriptor->version == 0 &&
	       descriptor->start_ip - (pc - NEARBY) < 2 * (uintptr_t)NEARBY &&
	       descriptor->post_commit_offset - 1 < LONGEST_SECTION &&
	       descriptor->abort_ip - descriptor->start_ip >= descriptor->post_commit_offset &&
	       user_readable((void *)(descriptor->abort_ip - sizeof(uint32_t)), sizeof(uint32_t));
}

/* A program announces a section by taking its descriptor's address, and at once storing that. */
bool rseq_notice(const struct instruction *instruction, uintptr_t limit)
{
	const struct rseq_cs *descriptor = (const struct rseq_cs *)instruction->target;
	uintptr_t pc = instruction->pc + instruction->length;
	struct instruction store;

	if (!descriptor || instruction->target % sizeof(*descriptor) ||
	    instruction->flow != FLOW_NEXT || instruction->loads || instruction->stores ||
	    !isa_decode(&store, pc, limit - pc) || store.flow != FLOW_NEXT || !store.stores ||
	    !is_descriptor(descriptor, pc))
		return true;
	struct section section = { larger(descriptor->start_ip, pc + store.length),
				   descriptor->start_ip + descriptor->post_commit_offset,
				   descriptor->abort_ip };

	if (section.start >= section.end || rseq_section_at(section.start))
		return true;
	if (section_count == MOST_SECTIONS)
		return false;
	sections[section_count++] = section;
	return true;
}

void rseq_forget(uintptr_t start, uintptr_t end)
{
	for (size_t i = section_count; i--;)
		if (sections[i].start >= start && sections[i].start < end)
			sections[i] = sections[--section_count];
}

struct rseq_cs *rseq_descriptor(void)
{
	static struct rseq_cs *spare;
	static size_t spare_count;

	if (!spare_count && (spare = memory_allocate(DESCRIPTORS_AT_ONCE * sizeof(*spare))))
		spare_count = DESCRIPTORS_AT_ONCE;
	return spare_count ? &spare[--spare_count] : NULL;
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

	if (result == 0)
		thread->section = context_argument(context, 2) & RSEQ_FLAG_UNREGISTER
					  ? &thread->no_section
					  : (uint64_t *)&area->rseq_cs;
	return syscall_done(thread, result);
}
