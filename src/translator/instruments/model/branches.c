#include "translator/instruments/model/branches.h"

#define HEAVIEST 31

void predictor_learn(int8_t *const weights[3], int direction)
{
	for (int i = 0; i < 3; i++)
		*weights[i] =
			(int8_t)(*weights[i] + (*weights[i] != HEAVIEST * direction) * direction);
}

/* Only a branch that a shorter history gets wrong takes up room in the table of a longer one. */
bool predict_indirect(struct predictor *predictor, uint64_t *history, uint32_t branch,
		      uint32_t target)
{
	const uint32_t tags[] = { branch, with_history(branch, *history, SHORT_HISTORY),
				  with_history(branch, *history, LONG_HISTORY) };
	struct target *entries[3];
	int longest = 0;

	for (int i = 0; i < 3; i++) {
		entries[i] = &predictor->targets[i][tags[i] >> (32 - TARGET_BITS)];
		longest = entries[i]->tag == tags[i] ? i : longest;
	}
	*history = *history << 3 ^ target * 0x9e3779b1 >> 26;
	if (entries[longest]->pc == target)
		return false;
	if (longest < 2 && entries[longest]->tag == tags[longest])
		*entries[longest + 1] = (struct target){ tags[longest + 1], target };
	*entries[longest] = (struct target){ tags[longest], target };
	return true;
}
