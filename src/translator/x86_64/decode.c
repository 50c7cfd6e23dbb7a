/* Decoding. Programs repeat few shapes of instruction, so Zydis sees each only once. */
#include "decode.h"

#include "translator/engine/builder.h"
#include "translator/engine/isa.h"
#include "translator/engine/snapshot.h"
#include "translator/markers.h"

#define MEMO_BITS 14
#define LONGEST_KEY 7
#define MARKER_NOP 0x00841f0f

static struct memo {
	struct {
		uint64_t key;
		struct isa_shape shape;
	} entries[1 << MEMO_BITS];
	uint8_t likely_size[1 << 12]; /* of the key, by an instruction's first bytes */
} * memo;

bool decode_init(void)
{
	shape_init();
	memo = memory_allocate(sizeof(*memo));
	return memo;
}

void isa_snapshot(struct snapshot *snapshot)
{
	snapshot_mapping(snapshot, memo, sizeof(*memo), PROT_READ | PROT_WRITE);
	snapshot_part(snapshot, memo, sizeof(*memo));
}

static uint64_t key_of(uint64_t bytes, unsigned size)
{
	return (bytes << (64 - 8 * size)) | size;
}

uint64_t decode_key(const struct instruction *instruction)
{
	unsigned size = instruction->shape.key_size;

	return size ? key_of(*(const unaligned64 *)instruction->bytes, size) : 0;
}

static size_t hash(uint64_t key, int bits)
{
	return (key ^ key >> 32) * 0x9e3779b97f4a7c15 >> (64 - bits);
}

static const struct isa_shape *remembered(uint64_t bytes, unsigned size)
{
	uint64_t key = key_of(bytes, size);
	size_t index = hash(key, MEMO_BITS);

	if (memo->entries[index].key == key)
		return &memo->entries[index].shape;
	return memo->entries[index ^ 1].key == key ? &memo->entries[index ^ 1].shape : NULL;
}

static void remember(uint64_t bytes, unsigned size, struct isa_shape shape)
{
	uint64_t key = key_of(bytes, size);
	size_t index = hash(key, MEMO_BITS);

	memo->entries[index ^ 1] = memo->entries[index];
	memo->entries[index].key = key;
	memo->entries[index].shape = shape;
}

/* No key is the start of another, so the first that matches is right. */
static bool find_shape(struct instruction *instruction, size_t available)
{
	uint64_t bytes = *(unaligned64 *)instruction->bytes;
	uint8_t *likely = &memo->likely_size[hash(bytes & 0x07ffff, 12)];
	const struct isa_shape *shape = *likely ? remembered(bytes, *likely) : NULL;

	for (unsigned size = 1; !shape && size <= LONGEST_KEY; size++) {
		shape = remembered(bytes, size);
		*likely = size;
	}
	if (shape) {
		instruction->shape = *shape;
		return shape->length <= available;
	}
	decode_enter_library();
	int size = shape_of(&instruction->shape, instruction->bytes, available);

	if (size > 0 && size <= LONGEST_KEY) {
		instruction->shape.key_size = size;
		remember(bytes, size, instruction->shape);
		*likely = size;
	}
	return size > 0;
}

static void fetch(uint8_t bytes[ISA_INSTRUCTION_SIZE], uintptr_t pc, size_t available)
{
	if (available >= ISA_INSTRUCTION_SIZE) {
		((unaligned64 *)bytes)[0] = ((const unaligned64 *)pc)[0];
		((unaligned64 *)bytes)[1] = ((const unaligned64 *)pc)[1];
		return;
	}
	for (size_t i = 0; i < ISA_INSTRUCTION_SIZE; i++)
		bytes[i] = i < available ? ((const uint8_t *)pc)[i] : 0;
}

static void find_marker(struct instruction *instruction)
{
	const unaligned32 *words = (const unaligned32 *)instruction->bytes;
	uint32_t marker = words[1] - TRANSLATOR_MARKER_BASE;

	if (words[0] == MARKER_NOP && marker < TRANSLATOR_MARKERS) {
		instruction->flow = FLOW_MARKER;
		instruction->target = marker;
	}
}

static bool is_emulated(enum form form)
{
	return ((form == FORM_IDENTIFY || form == FORM_COUNTER) && engine.stable) ||
	       (form == FORM_PAUSE && engine.counts_down);
}

bool isa_decode(struct instruction *instruction, uintptr_t pc, size_t available)
{
	const struct isa_shape *shape = &instruction->shape;

	fetch(instruction->bytes, pc, available);
	if (!find_shape(instruction, smaller(available, ISA_INSTRUCTION_SIZE)))
		return false;
	const uint8_t *end = instruction->bytes + shape->length;
	uintptr_t next = pc + shape->length;

	instruction->pc = pc;
	instruction->length = shape->length;
	instruction->flow = shape->flow;
	instruction->loads = shape->loads;
	instruction->stores = shape->stores;
	instruction->repeats = shape->form == FORM_REP;
	instruction->uses_shadow_stack = false;
	instruction->target = 0;
	if (shape->relative_size == 1)
		instruction->target = next + (int8_t)end[-1];
	else if (shape->relative_size)
		instruction->target = next + displacement_at(end - 4);
	else if (shape->rip_relative)
		instruction->target = next + displacement_at(instruction->bytes + shape->modrm + 1);
	else if (shape->form == FORM_NOP)
		find_marker(instruction);
	else if (is_emulated(shape->form))
		instruction->flow = FLOW_EMULATED;
	return true;
}

bool isa_uses_thread_register(uintptr_t pc, size_t available)
{
	uint8_t bytes[ISA_INSTRUCTION_SIZE];
	struct isa_shape shape;

	fetch(bytes, pc, available);
	decode_enter_library();
	return shape_of(&shape, bytes, smaller(available, sizeof(bytes))) == SHAPE_USES_GS;
}
