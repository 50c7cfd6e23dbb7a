/* From Zydis's account of an instruction to the facts that the models need. */
#include "decode.h"
#include "encode.h"
#include "translator/engine/isa.h"

#define MEMO_BITS 13
#define LARGEST_ACCESS 128 /* larger ones, such as xsave's, depend on the host */
#define CASE(name) case ZYDIS_MNEMONIC_##name
#define WITH_AVX(name) CASE(name) : CASE(V##name)
#define FLOATS(name) \
	WITH_AVX(name##SS) : WITH_AVX(name##SD) : WITH_AVX(name##PS) : WITH_AVX(name##PD)

/* Facts that follow from the bytes before the displacement, and where that is still to be added. */
struct general_facts {
	uint64_t key;
	struct facts facts;
	uint8_t displaced; /* the access, plus one */
	uint8_t displacement_at, displacement_size;
};

static struct general_facts *memo;

static enum work arithmetic_of(const ZydisDecodedInstruction *is)
{
	/* clang-format off */
	switch (is->mnemonic) {
	CASE(DIV): CASE(IDIV):
		return is->operand_width == 64 ? WORK_WIDE_DIVIDE : WORK_DIVIDE;
	FLOATS(DIV): CASE(FDIV): CASE(FDIVP): CASE(FDIVR): CASE(FDIVRP):
		return WORK_FLOAT_DIVIDE;
	FLOATS(SQRT): CASE(FSQRT):
		return WORK_SQUARE_ROOT;
	FLOATS(ADD): FLOATS(SUB): CASE(FADD): CASE(FADDP): CASE(FSUB): CASE(FSUBP):
		return WORK_FLOAT_ADD;
	FLOATS(MUL): CASE(FMUL): CASE(FMULP):
		return WORK_FLOAT_MULTIPLY;
	CASE(MUL): CASE(IMUL): CASE(MULX): CASE(CRC32): CASE(PDEP): CASE(PEXT):
	WITH_AVX(PMULLD): WITH_AVX(PMULLW): WITH_AVX(PMULUDQ): WITH_AVX(PMADDWD):
		return WORK_MULTIPLY;
	CASE(MFENCE):
		return WORK_ATOMIC;
	CASE(RDTSC): CASE(RDTSCP): CASE(CPUID): CASE(PAUSE): CASE(RDRAND): CASE(RDSEED):
	CASE(FSIN): CASE(FCOS): CASE(FSINCOS): CASE(FPTAN): CASE(FPATAN): CASE(FYL2X):
	CASE(F2XM1): CASE(FPREM): CASE(FPREM1):
		return WORK_MICROCODE;
	default:
		return WORK_SIMPLE;
	}
	/* clang-format on */
}

static enum work work_of(const struct decoded *decoded, const struct instruction *instruction)
{
	const ZydisDecodedInstruction *is = &decoded->is;

	if (instruction->repeats)
		return WORK_STRING;
	if (is->attributes & ZYDIS_ATTRIB_HAS_LOCK ||
	    (is->mnemonic == ZYDIS_MNEMONIC_XCHG && instruction->stores))
		return WORK_ATOMIC;
	switch (is->meta.category) {
	case ZYDIS_CATEGORY_DATAXFER:
	case ZYDIS_CATEGORY_PUSH:
	case ZYDIS_CATEGORY_POP:
		return WORK_MOVE;
	case ZYDIS_CATEGORY_VFMA:
	case ZYDIS_CATEGORY_AES:
		return WORK_FLOAT_MULTIPLY;
	case ZYDIS_CATEGORY_CONVERT:
		return is->attributes & ZYDIS_ATTRIB_HAS_MODRM ? WORK_FLOAT_MULTIPLY : WORK_SIMPLE;
	case ZYDIS_CATEGORY_AVX2GATHER:
		return WORK_GATHER;
	case ZYDIS_CATEGORY_XSAVE:
		return WORK_MICROCODE;
	default:
		return arithmetic_of(is);
	}
}

static uint8_t general_number(ZydisRegister name)
{
	return register_number(name) == NO_REGISTER ? ABSENT_REGISTER : register_number(name);
}

static uint64_t bit_of(ZydisRegister name)
{
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

	if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM30)
		return 1ULL << (FIRST_VECTOR_REGISTER + whole - ZYDIS_REGISTER_ZMM0);
	if (ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_FLAGS)
		return 1ULL << FLAGS_REGISTER;
	return register_number(name) == NO_REGISTER ? 0 : 1ULL << register_number(name);
}

/* Such as xor of a register with itself, which CPUs know not to depend on it. */
static bool only_zeroes(const struct decoded *decoded)
{
	const ZydisDecodedOperand *last = &decoded->operands[decoded->is.operand_count_visible - 1];

	/* clang-format off */
	switch (decoded->is.mnemonic) {
	CASE(XOR): CASE(SUB): WITH_AVX(PXOR): WITH_AVX(XORPS): WITH_AVX(XORPD):
		return last->type == ZYDIS_OPERAND_TYPE_REGISTER && last[-1].type == last->type &&
		       last[-1].reg.value == last->reg.value;
	default:
		return false;
	}
	/* clang-format on */
}

static void note_gather(struct facts *facts, const struct decoded *decoded)
{
	const ZydisDecodedOperand *memory = &decoded->operands[1];
	unsigned index_size = decoded->is.opcode & 1 ? 8 : 4, size = decoded->is.raw.vex.W ? 8 : 4;

	facts->elements = (struct elements){ .size = size,
					     .count = (decoded->is.raw.vex.L ? 32 : 16) /
						      larger(size, index_size),
					     .index_size = index_size,
					     .scale = memory->mem.scale };
}

static void note_memory(struct general_facts *general, const struct decoded *decoded,
			const ZydisDecodedOperand *operand)
{
	struct facts *facts = &general->facts;
	bool hidden = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
	struct access access = {
		.base = general_number(operand->mem.base),
		.index = general_number(operand->mem.index),
		.scaling = (operand->mem.scale ? __builtin_ctz(operand->mem.scale) : 0) |
			   (decoded->is.address_width == 32 && !hidden ? SCALING_ADDRESS32 : 0),
		.size = larger(1, smaller(operand->size / 8, LARGEST_ACCESS)),
	};

	facts->addresses |= bit_of(operand->mem.base) | bit_of(operand->mem.index);
	if (facts->work == WORK_STRING) {
		facts->elements.size = access.size;
		facts->elements.reads_source |= access.base == RSI;
		facts->elements.uses_destination |= access.base == RDI;
		return;
	}
	if (hidden && access.base == RSP && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
		access.displacement = -access.size;
	if (hidden && access.base == RSP && facts->work == WORK_MOVE)
		facts->stack_change = (int8_t)(access.displacement ? -access.size : access.size);
	if (facts->access_count == ARRAY_SIZE(facts->accesses))
		return;
	facts->accesses[facts->access_count++] = access;
	if (!hidden)
		general->displaced = facts->access_count;
}

static void note_operand(struct general_facts *general, const struct decoded *decoded,
			 const ZydisDecodedOperand *operand, bool touches_memory)
{
	struct facts *facts = &general->facts;

	if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
		uint64_t bit = bit_of(operand->reg.value);

		/* Calls and returns write the stack pointer too, but nothing follows them. */
		if (operand->reg.value == ZYDIS_REGISTER_RSP && facts->work == WORK_MOVE &&
		    operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
			return;
		if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			facts->writes |= bit;
		if (bit == 1ULL << FLAGS_REGISTER ? decoded->is.cpu_flags->tested
						  : operand->actions & ~ZYDIS_OPERAND_ACTION_WRITE)
			facts->reads |= bit;
	} else if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY) {
		return;
	} else if (!touches_memory) {
		facts->reads |= bit_of(operand->mem.base) | bit_of(operand->mem.index);
	} else if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB && facts->work != WORK_GATHER) {
		facts->hidden_access = true;
	} else {
		note_memory(general, decoded, operand);
	}
}

static void describe(struct general_facts *general, const struct instruction *instruction)
{
	struct decoded decoded;
	struct facts *facts = &general->facts;

	decode_enter_library();
	*general = (struct general_facts){ 0 };
	if (!decode_fully(&decoded, instruction->bytes, instruction->length)) {
		*facts = (struct facts){ .writes = ~0ULL, .hidden_access = instruction->loads };
		return;
	}
	facts->work = work_of(&decoded, instruction);
	for (int i = 0; i < decoded.is.operand_count; i++)
		note_operand(general, &decoded, &decoded.operands[i],
			     instruction->loads || instruction->stores);
	if (only_zeroes(&decoded))
		facts->reads = 0;
	if (facts->work == WORK_GATHER)
		note_gather(facts, &decoded);
	/* AVX-512 scales a short displacement, so Zydis is asked for each one. */
	if (decoded.is.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX) {
		for (int i = 0; general->displaced && i < decoded.is.operand_count_visible; i++)
			if (decoded.operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
				facts->accesses[0].displacement =
					decoded.operands[i].mem.disp.value;
		return;
	}
	general->displacement_at = decoded.is.raw.disp.offset;
	general->displacement_size = decoded.is.raw.disp.size / 8;
	general->key = decode_key(instruction);
}

static int64_t displacement_of(const struct general_facts *general, const uint8_t *bytes)
{
	const uint8_t *at = bytes + general->displacement_at;

	switch (general->displacement_size) {
	case 1:
		return (int8_t)*at;
	case 4:
		return displacement_at(at);
	case 8:
		return (int64_t) * (const unaligned64 *)at;
	default:
		return 0;
	}
}

void isa_describe(const struct instruction *instruction, struct facts *facts)
{
	uint64_t key = decode_key(instruction);
	struct general_facts spare = { 0 }, *general = &spare;

	if (memo || (memo = memory_allocate(sizeof(*memo) << MEMO_BITS)))
		general = &memo[(key ^ key >> 32) * 0x9e3779b97f4a7c15 >> (64 - MEMO_BITS)];
	if (!key || general->key != key)
		describe(general, instruction);
	*facts = general->facts;
	if (general->displaced) {
		struct access *access = &facts->accesses[general->displaced - 1];

		access->displacement += displacement_of(general, instruction->bytes);
		if (instruction->shape.rip_relative)
			access->displacement = (int64_t)instruction->target;
	}
	/* A gather's base is captured with its other registers, and is not an access by itself. */
	if (facts->work == WORK_GATHER)
		facts->access_count = 0;
}
