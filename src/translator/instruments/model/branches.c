#include "translator/instruments/model/branches.h"

#define HEAVIEST 31

void predictor_learn(int8_t *const weights[3], int direction)
{
	for (int i = 0; i < 3; i++)
		*weights[i] =
			(int8_t)(*weights[i] + (*weights[i] != HEAVIEST * direction) * direction);
}
