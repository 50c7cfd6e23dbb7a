/* Loops that the compiler turns into this CPU's widest vector code: masks, gathers, fused adds. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum {
	SIZE = 4099
};

static float floats[SIZE];
static double doubles[SIZE];
static int indices[SIZE];
static uint8_t bytes[SIZE];

int main(void)
{
	uint64_t bits = 0;
	double total = 0;
	int dot = 0;

	for (int round = 1; round < 300; round++) {
		for (int i = 0; i < SIZE; i++) {
			indices[i] = i * round % SIZE;
			bytes[i] += i ^ round;
			floats[i] = sinf((float)(i + round));
		}
		for (int i = 0; i < SIZE; i++)
			if (bytes[i] & 4)
				doubles[i] = doubles[i] / 2 + floats[indices[i]];
		for (int i = 0; i < SIZE; i++) {
			total += sqrt(fabs(doubles[i]));
			dot ^= bytes[i] * (int8_t)bytes[SIZE - 1 - i];
			bits += __builtin_popcountll((uint64_t)indices[i] * 0x9e3779b97f4a7c15);
		}
	}
	printf("%a %d %llu\n", total, dot, (unsigned long long)bits);
	return 0;
}
