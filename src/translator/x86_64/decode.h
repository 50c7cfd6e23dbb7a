#ifndef TRANSLATOR_X86_64_DECODE_H
#define TRANSLATOR_X86_64_DECODE_H

#include "machine.h"

#include <Zydis/Zydis.h>

struct instruction;

struct decoded {
	ZydisDecodedInstruction is;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* Called natively. Return: false if there is no memory. */
bool decode_init(void);

/* Return: a number that instructions of one shape share, or 0 if there is none. */
uint64_t decode_key(const struct instruction *instruction);

/* The rest call Zydis, and so libc. Between the program's instructions, this must come first. */
void decode_enter_library(void);
void shape_init(void);
bool decode_fully(struct decoded *decoded, const uint8_t *bytes, size_t available);
/* Return: the general register that @name is, or is a part of; else NO_REGISTER. */
int register_number(ZydisRegister name);
/*
 * Return: how many leading bytes decide the shape, or 0 if there is no instruction that can be
 * translated. It is then SHAPE_USES_GS if the instruction would disturb the engine's register.
 */
int shape_of(struct isa_shape *shape, const uint8_t *bytes, size_t available);
#define SHAPE_USES_GS (-1)

/* The same, for an extension that is newer than Zydis. */
int shape_of_unknown(struct isa_shape *shape, const uint8_t *bytes, size_t available);

#endif
