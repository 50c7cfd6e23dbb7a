/* Count the instructions of one region: a sort of 1,000 numbers. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <steadycount.h>

#define COUNT 1000

static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

int main(void)
{
	struct steady_error error;
	struct steady_reading reading;
	struct steady_set *set = steady_open("instructions", NULL, &error);
	int numbers[COUNT];

	if (!set) {
		fprintf(stderr, "%s\n", error.message);
		return 1;
	}
	for (int i = 0; i < COUNT; i++)
		numbers[i] = i * 7919 % COUNT;

	steady_start(set);
	qsort(numbers, COUNT, sizeof(*numbers), compare);
	steady_stop(set);

	steady_read(set, "instructions", &reading);
	if (reading.status == STEADY_COUNTED)
		printf("qsort of %d numbers: %" PRIu64 " instructions, counted by the %s\n", COUNT,
		       reading.value, steady_source_name(reading.source));
	else
		fprintf(stderr, "%s: %s\n%s\n", steady_status_name(reading.status), reading.detail,
			reading.remedy);
	steady_close(set);
	return reading.status == STEADY_COUNTED ? 0 : 1;
}
