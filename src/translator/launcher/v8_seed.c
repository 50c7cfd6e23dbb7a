/*
 * V8, as in node, searches for primes from its hash seed as it starts. By chance that may take 15
 * million instructions more, and no variable sets the seed. So this one number is drawn from a
 * generator of ours. Math.random() and the program's secrets stay random.
 */
#include "translator/launcher/v8_seed.h"

#include "calls.h"
#include "translator/engine/text.h"
#include "translator/launcher/process.h"

#define LONGEST_SEEDING_FUNCTION 4096 /* bytes */

static uintptr_t seeding_function, random_function;

bool v8_seed_hooks(const char *symbol, uintptr_t pc)
{
	if (!text_after(symbol, "_ZN2v8") || !takes_turns())
		return false;
	if (text_equal(symbol, "_ZN2v88internal8HashSeed15InitializeRootsEPNS0_7IsolateE"))
		seeding_function = pc;
	if (text_equal(symbol, "_ZN2v84base21RandomNumberGenerator9NextInt64Ev"))
		random_function = pc;
	return pc == random_function;
}

bool v8_seed_dispatch(struct thread *thread)
{
	static uint64_t generator[3]; /* its first seed, and two words of state */

	if (!random_function || thread->context.pc != random_function)
		return false;
	if (*call_return_address(&thread->context) - seeding_function < LONGEST_SEEDING_FUNCTION) {
		generator[0] = generator[1] = generator[2] = 0x9e3779b97f4a7c15;
		*call_parameter(&thread->context, 0) = (uintptr_t)generator;
	}
	return true;
}
