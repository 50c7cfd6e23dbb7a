/* From Zydis's account of an instruction to the few facts that translation needs. */
#include "decode.h"
#include "translator/engine/builder.h"

#define REP_PREFIXES (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)
#define UNTRANSLATABLE (-1)
#define OP_PREFETCH 0x0d

static ZydisDecoder decoder;

void shape_init(void)
{
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	/* No current CPU has MPX, so its instructions are the no-ops that they replaced. */
	ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MPX, ZYAN_FALSE);
}

int register_number(ZydisRegister name)
{
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

	if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15)
		return NO_REGISTER;
	return (int)whole - ZYDIS_REGISTER_RAX;
}

static int flow_of(const ZydisDecodedInstruction *is)
{
	bool direct = is->raw.imm[0].is_relative;
	bool far = is->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;

	if (is->length == 2 && is->operand_width == 64 &&
	    (is->mnemonic == ZYDIS_MNEMONIC_IRETQ || (far && is->mnemonic == ZYDIS_MNEMONIC_RET)))
		return FLOW_EMULATED;
	if (far)
		return UNTRANSLATABLE;
	switch (is->mnemonic) {
	case ZYDIS_MNEMONIC_CALL:
		return direct ? FLOW_CALL : FLOW_INDIRECT_CALL;
	case ZYDIS_MNEMONIC_JMP:
		return direct ? FLOW_JUMP : FLOW_INDIRECT_JUMP;
	case ZYDIS_MNEMONIC_RET:
		return FLOW_RETURN;
	case ZYDIS_MNEMONIC_SYSCALL:
		return is->length == ISA_SYSCALL_SIZE ? FLOW_SYSCALL : UNTRANSLATABLE;
	case ZYDIS_MNEMONIC_INT1:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
		return FLOW_TRAP;
	case ZYDIS_MNEMONIC_INT: /* 32-bit system calls could start threads unseen */
	case ZYDIS_MNEMONIC_IRET:
	case ZYDIS_MNEMONIC_IRETD:
	case ZYDIS_MNEMONIC_IRETQ:
	case ZYDIS_MNEMONIC_SYSENTER:
	case ZYDIS_MNEMONIC_UIRET:
		return UNTRANSLATABLE;
	default:
		if (!direct)
			return FLOW_NEXT;
		return is->raw.imm[0].size == 16 ? UNTRANSLATABLE : FLOW_CONDITIONAL;
	}
}

static enum form form_of(const ZydisDecodedInstruction *is)
{
	switch (is->mnemonic) {
	case ZYDIS_MNEMONIC_NOP:
		/* A prefetch of a register is a no-op on Intel's CPUs, but invalid on AMD's. */
		return is->opcode == OP_PREFETCH ? FORM_PLAIN : FORM_NOP;
	case ZYDIS_MNEMONIC_ENDBR64:
		return FORM_NOP;
	case ZYDIS_MNEMONIC_POPF:
	case ZYDIS_MNEMONIC_POPFQ:
		return FORM_POP_FLAGS;
	case ZYDIS_MNEMONIC_LOOP:
	case ZYDIS_MNEMONIC_LOOPE:
	case ZYDIS_MNEMONIC_LOOPNE:
	case ZYDIS_MNEMONIC_JECXZ:
	case ZYDIS_MNEMONIC_JRCXZ:
		return FORM_SHORT_BRANCH;
	case ZYDIS_MNEMONIC_XBEGIN:
		return FORM_TRANSACTION;
	case ZYDIS_MNEMONIC_CPUID:
	case ZYDIS_MNEMONIC_XGETBV:
		return FORM_IDENTIFY;
	case ZYDIS_MNEMONIC_PAUSE:
		return FORM_PAUSE;
	case ZYDIS_MNEMONIC_RDTSC:
	case ZYDIS_MNEMONIC_RDTSCP:
		return FORM_COUNTER;
	case ZYDIS_MNEMONIC_RET:
		return is->raw.imm[0].size ? FORM_RETURN_AND_POP : FORM_PLAIN;
	default:
		if (is->meta.category == ZYDIS_CATEGORY_STRINGOP && is->attributes & REP_PREFIXES)
			return FORM_REP;
		if (is->meta.category == ZYDIS_CATEGORY_XSAVE ||
		    is->meta.category == ZYDIS_CATEGORY_XSAVEOPT)
			return FORM_XSAVE;
		return FORM_PLAIN;
	}
}

/*
 * Whether every status flag is overwritten unread. An "undefined" flag keeps its value on some
 * CPUs, as do all of them after a shift by zero, so only these are trusted.
 */
static bool kills_flags(ZydisMnemonic mnemonic)
{
	switch (mnemonic) {
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
	case ZYDIS_MNEMONIC_CMP:
	case ZYDIS_MNEMONIC_NEG:
	case ZYDIS_MNEMONIC_AND:
	case ZYDIS_MNEMONIC_OR:
	case ZYDIS_MNEMONIC_XOR:
	case ZYDIS_MNEMONIC_TEST:
	case ZYDIS_MNEMONIC_XADD:
	case ZYDIS_MNEMONIC_CMPXCHG:
	case ZYDIS_MNEMONIC_POPCNT:
	case ZYDIS_MNEMONIC_COMISD:
	case ZYDIS_MNEMONIC_COMISS:
	case ZYDIS_MNEMONIC_UCOMISD:
	case ZYDIS_MNEMONIC_UCOMISS:
	case ZYDIS_MNEMONIC_VCOMISD:
	case ZYDIS_MNEMONIC_VCOMISS:
	case ZYDIS_MNEMONIC_VUCOMISD:
	case ZYDIS_MNEMONIC_VUCOMISS:
		return true;
	default:
		return false;
	}
}

static bool ignores_flags(ZydisMnemonic mnemonic)
{
	switch (mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVZX:
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_LEA:
	case ZYDIS_MNEMONIC_PUSH:
	case ZYDIS_MNEMONIC_POP:
	case ZYDIS_MNEMONIC_NOP:
	case ZYDIS_MNEMONIC_ENDBR64:
		return true;
	default:
		return false;
	}
}

/* Return: a bit for each general register that the operands from @first on name. */
static unsigned registers_used(const struct decoded *decoded, int first)
{
	unsigned used = 0;

	for (int i = first; i < decoded->is.operand_count; i++) {
		const ZydisDecodedOperand *operand = &decoded->operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
			used |= 1U << register_number(operand->reg.value);
		else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
			used |= 1U << register_number(operand->mem.base) |
				1U << register_number(operand->mem.index);
	}
	return used;
}

static unsigned registers_written(const struct decoded *decoded)
{
	unsigned written = 0;

	/* A call to a hypervisor or an enclave may change any register. */
	switch (decoded->is.meta.isa_ext) {
	case ZYDIS_ISA_EXT_VTX:
	case ZYDIS_ISA_EXT_SVM:
	case ZYDIS_ISA_EXT_SGX:
		return UINT16_MAX;
	default:
		break;
	}
	for (int i = 0; i < decoded->is.operand_count; i++) {
		const ZydisDecodedOperand *operand = &decoded->operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
		    operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			written |= 1U << register_number(operand->reg.value);
	}
	return written;
}

/* An instruction that may fault has none, since the handler may need the old value. */
static int dead_register(const struct decoded *decoded, const struct isa_shape *shape)
{
	const ZydisDecodedOperand *target = &decoded->operands[0];

	switch (decoded->is.mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVZX:
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVSXD:
		if (shape->may_fault)
			return NO_REGISTER;
		break;
	case ZYDIS_MNEMONIC_LEA:
	case ZYDIS_MNEMONIC_POP:
		break;
	default:
		return NO_REGISTER;
	}
	if (target->type != ZYDIS_OPERAND_TYPE_REGISTER || target->size < 32)
		return NO_REGISTER;
	int number = register_number(target->reg.value);

	return number == RSP || registers_used(decoded, 1) >> number & 1 ? NO_REGISTER : number;
}

/* The B bit is ignored beside rip, but selects the upper eight registers beside any other base. */
static bool base_is_extended(const ZydisDecodedInstruction *is)
{
	switch (is->encoding) {
	case ZYDIS_INSTRUCTION_ENCODING_VEX:
		return !is->raw.vex.B;
	case ZYDIS_INSTRUCTION_ENCODING_EVEX:
		return !is->raw.evex.B;
	case ZYDIS_INSTRUCTION_ENCODING_XOP:
		return !is->raw.xop.B;
	default:
		return is->attributes & ZYDIS_ATTRIB_HAS_REX && is->raw.rex.B;
	}
}

static bool touches_data(const ZydisDecodedInstruction *is)
{
	switch (is->meta.category) {
	case ZYDIS_CATEGORY_NOP:
	case ZYDIS_CATEGORY_WIDENOP:
	case ZYDIS_CATEGORY_PREFETCH:
	case ZYDIS_CATEGORY_PREFETCHWT1:
	case ZYDIS_CATEGORY_INTERRUPT:
		return false;
	default:
		return true;
	}
}

static void note_accesses(const struct decoded *decoded, struct isa_shape *shape)
{
	for (int i = 0; touches_data(&decoded->is) && i < decoded->is.operand_count; i++) {
		const ZydisDecodedOperand *operand = &decoded->operands[i];

		if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY ||
		    operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
			continue;
		shape->may_fault |=
			operand->mem.index || (operand->mem.base != ZYDIS_REGISTER_RSP &&
					       operand->mem.base != ZYDIS_REGISTER_RIP);
		shape->loads |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
		shape->stores |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
	}
}

static bool uses_gs(const struct decoded *decoded, const struct isa_shape *shape)
{
	const ZydisDecodedOperand *target = &decoded->operands[0];

	switch (decoded->is.mnemonic) {
	case ZYDIS_MNEMONIC_RDGSBASE:
	case ZYDIS_MNEMONIC_WRGSBASE:
	case ZYDIS_MNEMONIC_LGS:
		return true;
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_POP:
		if (target->type == ZYDIS_OPERAND_TYPE_REGISTER &&
		    target->reg.value == ZYDIS_REGISTER_GS)
			return true;
		break;
	default:
		break;
	}
	return decoded->is.attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS &&
	       (shape->loads || shape->stores);
}

static int size_of_key(const ZydisDecodedInstruction *is)
{
	/* 3DNow! puts its opcode last. */
	if (is->encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW)
		return is->length;
	if (is->raw.disp.size)
		return is->raw.disp.offset;
	/* An immediate that names a register belongs to a vector instruction, and matters not. */
	return is->raw.imm[0].size ? is->raw.imm[0].offset : is->length;
}

bool decode_fully(struct decoded *decoded, const uint8_t *bytes, size_t available)
{
	return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, available, &decoded->is,
						   decoded->operands));
}

int shape_of(struct isa_shape *shape, const uint8_t *bytes, size_t available)
{
	struct decoded decoded;
	const ZydisDecodedInstruction *is = &decoded.is;

	if (!decode_fully(&decoded, bytes, available))
		return shape_of_unknown(shape, bytes, available);
	int flow = flow_of(is);
	unsigned written = flow == FLOW_NEXT ? registers_written(&decoded) : 0;

	if (flow == UNTRANSLATABLE)
		return 0;
	*shape = (struct isa_shape){
		.length = is->length,
		.flow = flow,
		.form = form_of(is),
		.modrm = is->raw.modrm.offset,
		.relative_size = is->raw.imm[0].is_relative ? is->raw.imm[0].size / 8 : 0,
		.changes_pair = written >> R10 & 3,
		.changes_cursors = written >> R8 & 3,
		.only_compares =
			is->mnemonic == ZYDIS_MNEMONIC_CMP || is->mnemonic == ZYDIS_MNEMONIC_TEST,
		.kills_flags = kills_flags(is->mnemonic),
		.reads_flags = is->cpu_flags && is->cpu_flags->tested,
		.fs = is->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS,
		.address32 = is->address_width == 32,
	};
	if (is->attributes & ZYDIS_ATTRIB_HAS_REX &&
	    is->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY)
		shape->rex_xb = is->raw.rex.X << 1 | is->raw.rex.B;
	note_accesses(&decoded, shape);
	shape->dead = dead_register(&decoded, shape);
	shape->mentions = registers_used(&decoded, 0) | written;
	shape->ignores_flags = flow == FLOW_NEXT && ignores_flags(is->mnemonic);
	if (is->attributes & ZYDIS_ATTRIB_HAS_MODRM && is->raw.modrm.mod == 0 &&
	    is->raw.modrm.rm == RBP && is->raw.disp.size && shape->form != FORM_NOP) {
		unsigned taken = registers_used(&decoded, 0) | 1U << RSP | 1U << R12;
		int first = base_is_extended(is) ? R8 : RAX;

		if (shape->address32)
			return 0;
		shape->rip_relative = true;
		shape->spare = first + __builtin_ctz(~(taken >> first));
	}
	return uses_gs(&decoded, shape) ? SHAPE_USES_GS : size_of_key(is);
}
