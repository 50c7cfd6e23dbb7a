/* The check that code which can change is still what was translated. */
#ifndef TRANSLATOR_X86_64_VERIFY_H
#define TRANSLATOR_X86_64_VERIFY_H

#include "encode.h"

struct check {
	const struct instruction *first;
	size_t count;
	uint8_t expected[VOLATILE_LIMIT + 2 * ISA_INSTRUCTION_SIZE];
	size_t size;
	size_t step;	 /* how many bytes one comparison takes */
	uintptr_t copy;	 /* of @expected, for vectors */
	uintptr_t stale; /* the way out */
};

/* Plan the check of @count instructions, and emit its way out, which nothing falls into. */
void put_check_failure(struct builder *builder, struct check *check,
		       const struct instruction *first, size_t count);
void put_check(struct builder *builder, struct check *check);

#endif
