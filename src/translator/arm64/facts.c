/* The facts that the models need, by masks. What is not known is taken to use all that it names. */
#include "encode.h"
#include "translator/engine/isa.h"

#define FLAGS (1ULL << FLAGS_REGISTER)
#define ZEROED_BLOCK 64 /* by dc zva, on all common CPUs */

static uint64_t general(uint32_t word, int low)
{
	return field(word, low, 5) == ZERO ? 0 : 1ULL << field(word, low, 5);
}

static uint64_t vector(uint32_t word, int low)
{
	return 1ULL << (FIRST_VECTOR_REGISTER + field(word, low, 5)) & ~FLAGS;
}

static void describe_immediate(struct facts *facts, uint32_t word)
{
	uint32_t kind = field(word, 23, 3), operation = field(word, 29, 2);
	bool keeps_bits = (kind == 5 && operation == 3) || (kind == 6 && operation == 1);

	/* Here register 31 can be the stack pointer. */
	facts->writes = 1ULL << field(word, 0, 5);
	facts->reads = (kind < 2 || kind == 5 ? 0 : general(word, 5)) |
		       (kind == 7 ? general(word, 16) : 0) | (keeps_bits ? general(word, 0) : 0);
	if ((kind == 2 && operation & 1) || (kind == 4 && operation == 3))
		facts->writes = general(word, 0) | FLAGS;
}

static void describe_registers(struct facts *facts, uint32_t word)
{
	facts->reads = general(word, 5) | general(word, 16);
	facts->writes = matches(word, 0x3f200000, 0x0b200000) ? 1ULL << field(word, 0, 5)
							      : general(word, 0);
	if (field(word, 24, 5) == 0x1b) {
		facts->work = WORK_MULTIPLY;
		facts->reads |= general(word, 10);
	} else if (matches(word, 0x7fe0f800, 0x1ac00800)) {
		facts->work = word >> 31 ? WORK_WIDE_DIVIDE : WORK_DIVIDE;
	} else if (matches(word, 0x5fe00000, 0x5ac00000)) { /* one source */
		facts->reads = general(word, 5);
	} else if (matches(word, 0x7fe0ffe0, 0x2a0003e0)) {
		facts->work = WORK_MOVE;
	} else if (field(word, 24, 5) == 0x1a) { /* with carry, or conditional */
		facts->reads |= field(word, 21, 3) != 6 ? FLAGS : 0;
		facts->writes = field(word, 21, 3) == 2 ? 0 : facts->writes;
	}
	if (field(word, 24, 5) == 0x0a ? field(word, 29, 2) == 3 : field(word, 29, 1))
		facts->writes |= FLAGS;
}

static enum work float_work(uint32_t word)
{
	static const struct {
		uint32_t mask, value;
		enum work work;
	} rules[] = {
		{ 0xff20fc00, 0x1e201800, WORK_FLOAT_DIVIDE },
		{ 0xbfa0fc00, 0x2e20fc00, WORK_FLOAT_DIVIDE },
		{ 0xff3ffc00, 0x1e21c000, WORK_SQUARE_ROOT },
		{ 0xbfbffc00, 0x2ea1f800, WORK_SQUARE_ROOT },
		{ 0xff20ec00, 0x1e202800, WORK_FLOAT_ADD },
		{ 0xbf20fc00, 0x0e20d400, WORK_FLOAT_ADD },
		{ 0xff207c00, 0x1e200800, WORK_FLOAT_MULTIPLY },
		{ 0xbfa0fc00, 0x2e20dc00, WORK_FLOAT_MULTIPLY },
		{ 0xbf20fc00, 0x0e20cc00, WORK_FLOAT_MULTIPLY }, /* fmla */
		{ 0xff000000, 0x1f000000, WORK_FLOAT_MULTIPLY }, /* fmadd */
		{ 0x5f20fc00, 0x1e200000, WORK_FLOAT_MULTIPLY }, /* conversions */
		{ 0x9f20fc00, 0x0e209c00, WORK_MULTIPLY },
		{ 0xff3ffc00, 0x1e204000, WORK_MOVE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (matches(word, rules[i].mask, rules[i].value))
			return rules[i].work;
	return WORK_SIMPLE;
}

static void describe_float(struct facts *facts, uint32_t word, uint32_t mentions)
{
	bool has_two_sources = field(word, 21, 1) && (field(word, 10, 1) || field(word, 28, 1)) &&
			       field(word, 10, 2);

	facts->work = float_work(word);
	facts->reads = vector(word, 5) | (has_two_sources ? vector(word, 16) : 0);
	facts->writes = vector(word, 0) | (mentions ? general(word, 0) : 0);
	if (matches(word, 0xff000000, 0x1f000000))
		facts->reads |= vector(word, 16) | vector(word, 10);
	if (matches(word, 0xbf20fc00, 0x0e20cc00))
		facts->reads |= vector(word, 0);
	if (matches(word, 0xff20fc00, 0x1e202000)) /* fcmp */
		facts->writes = FLAGS;
}

/* Return: whether the instruction writes back to its base. */
static bool describe_single(struct facts *facts, uint32_t word, struct access *access)
{
	unsigned shift = field(word, 26, 1) && field(word, 23, 1) ? 4 : word >> 30;
	uint32_t mode = field(word, 10, 2);

	access->size = 1 << shift;
	if (field(word, 24, 1)) {
		access->displacement = field(word, 10, 12) << shift;
	} else if (!field(word, 21, 1)) {
		access->displacement = mode == 1 ? 0 : signed_field(word, 12, 9);
		return mode & 1;
	} else if (mode == 2 && field(word, 16, 5) != ZERO) {
		access->index = field(word, 16, 5);
		access->scaling = field(word, 13, 3) << 3 | (field(word, 12, 1) ? shift : 0);
	} else if (mode == 0 && field(word, 12, 4) <= 8) {
		facts->work = WORK_ATOMIC;
	}
	return false;
}

static bool describe_pair(uint32_t word, struct access *access)
{
	unsigned shift = 2 + (field(word, 26, 1) ? word >> 30 : word >> 31);

	access->size = 2 << shift;
	if (field(word, 23, 2) != 1)
		access->displacement = signed_field(word, 15, 7) * (1 << shift);
	return field(word, 23, 1);
}

/* ld1 to ld4, and their stores: of whole registers, or of one element of each. */
static bool describe_structures(uint32_t word, struct access *access)
{
	static const uint8_t registers[16] = { 4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2 };
	unsigned elements = 1 + (field(word, 13, 1) << 1 | field(word, 21, 1));
	unsigned shift = field(word, 14, 2) == 3 ? field(word, 10, 2)
						 : field(word, 14, 2) + (field(word, 14, 2) == 2 &&
									 field(word, 10, 1));

	access->size = field(word, 24, 1) ? elements << shift
					  : larger(1, registers[field(word, 12, 4)])
						    << (3 + field(word, 30, 1));
	return field(word, 23, 1);
}

/* A store-exclusive is left out: nothing can be recorded after its load, which has the address. */
static void describe_access(struct facts *facts, const struct instruction *instruction)
{
	uint32_t word = instruction->shape.word, kind = field(word, 28, 2);
	bool is_vector = field(word, 26, 1), writes_back = false;
	struct access *access = &facts->accesses[0];
	uint64_t data = is_vector ? vector(word, 0) : general(word, 0);

	*access = (struct access){ 0, field(word, 5, 5), ABSENT_REGISTER, 0, 1 << (word >> 30) };
	facts->work = WORK_MOVE;
	if (instruction->shape.form == FORM_LITERAL) {
		*access = (struct access){ (int64_t)instruction->target, ABSENT_REGISTER,
					   ABSENT_REGISTER, 0,
					   4 << (word >> 30) % (is_vector ? 3 : 2) };
	} else if (kind == 3) {
		writes_back = describe_single(facts, word, access);
	} else if (kind == 2) {
		writes_back = describe_pair(word, access);
		data |= is_vector ? vector(word, 10) : general(word, 10);
	} else if (kind == 0 && is_vector) {
		writes_back = describe_structures(word, access);
	} else if (kind == 1 && !field(word, 21, 1) && !field(word, 10, 2)) {
		access->displacement = signed_field(word, 12, 9);
	} else if (kind == 1) {
		facts->hidden_access = true;
	} else if (instruction->shape.form == FORM_STORE_EXCLUSIVE ||
		   (instruction->loads && instruction->stores)) {
		facts->work = WORK_ATOMIC;
		facts->writes = general(word, 16);
	}
	facts->access_count = instruction->shape.form != FORM_STORE_EXCLUSIVE;
	facts->addresses = (access->base == ABSENT_REGISTER ? 0 : 1ULL << access->base) |
			   (access->index == ABSENT_REGISTER ? 0 : 1ULL << access->index);
	facts->reads = instruction->stores ? data : 0;
	facts->writes |= instruction->loads ? data : 0;
	facts->steps = writes_back ? 1ULL << access->base : 0;
}

void isa_describe(const struct instruction *instruction, struct facts *facts)
{
	uint32_t word = instruction->shape.word, group = field(word, 25, 4);
	uint32_t mentions = instruction->shape.mentions;

	*facts = (struct facts){ 0 };
	if (instruction->flow != FLOW_NEXT || instruction->shape.form == FORM_NOP)
		return;
	if ((group & 14) == 8) {
		describe_immediate(facts, word);
	} else if ((group & 5) == 4) {
		if (instruction->loads || instruction->stores)
			describe_access(facts, instruction);
	} else if ((group & 7) == 5) {
		describe_registers(facts, word);
	} else if ((group & 7) == 7) {
		describe_float(facts, word, mentions);
	} else if (matches(word, ~31U, 0xd50b7420)) {
		facts->accesses[facts->access_count++] =
			(struct access){ 0, field(word, 0, 5), ABSENT_REGISTER, 0, ZEROED_BLOCK };
	} else {
		facts->reads = facts->writes = mentions;
		facts->hidden_access = instruction->loads || instruction->stores;
		if (matches(word, 0xfffff3df, 0xd503339f)) /* dmb and dsb, of all accesses */
			facts->work = WORK_ATOMIC;
	}
}
