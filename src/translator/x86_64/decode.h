#ifndef TRANSLATOR_X86_64_DECODE_H
#define TRANSLATOR_X86_64_DECODE_H

#include "machine.h"

/* Called natively. Return: false if there is no memory. */
bool decode_init(void);

/* These two call Zydis, and so libc. */
void shape_init(void);
/*
 * Return: how many leading bytes decide the shape, or 0 if there is no instruction that can be
 * translated. It is then SHAPE_USES_GS if the instruction would disturb the engine's register.
 */
int shape_of(struct isa_shape *shape, const uint8_t *bytes, size_t available);
#define SHAPE_USES_GS (-1)

/* The same, for an extension that is newer than Zydis. */
int shape_of_unknown(struct isa_shape *shape, const uint8_t *bytes, size_t available);

#endif
