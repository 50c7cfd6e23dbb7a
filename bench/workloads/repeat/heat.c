/* heat SIZE PADDING: OpenMP steps of diffusion, with a serial sum during which workers are idle. */
#include <stdio.h>
#include <stdlib.h>

#define SIDE 160

static double plates[2][SIDE][SIDE];

int main(int argc, char **argv)
{
	long size = argc > 2 ? atol(argv[1]) : 0;
	double sum = 0;

	for (long padding = argc > 2 ? atol(argv[2]) : 0; padding; padding--)
		__asm__ volatile("");
	for (long step = 0; step < size * 8; step++) {
		double(*old)[SIDE] = plates[step % 2], (*new)[SIDE] = plates[!(step % 2)];

		old[SIDE / 2][SIDE / 2] = 100;
#pragma omp parallel for schedule(dynamic, 8)
		for (int y = 1; y < SIDE - 1; y++)
			for (int x = 1; x < SIDE - 1; x++)
				new[y][x] = (old[y - 1][x] + old[y + 1][x] + old[y][x - 1] +
					     old[y][x + 1] + 1) /
					    4;
		for (int y = 0; y < SIDE; y++)
			for (int x = 0; x < SIDE; x++)
				sum += new[y][x];
	}
	printf("%.0f\n", sum);
}
