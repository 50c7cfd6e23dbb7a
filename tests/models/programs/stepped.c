/* stepped SEED: a short run of ordinary code, whose addresses are the same however it is started.
 */
#include "measure.h"

static struct record {
	long key;
	char text[45];
	struct record *next;
} records[1500], *buckets[4096];
static char stack[65536] __attribute__((aligned(64)));
static unsigned seed;

static struct record *any_record(void)
{
	return &records[rand_r(&seed) % 1500];
}

static int by_key(const void *a, const void *b)
{
	return (int)(((const struct record *)a)->key - ((const struct record *)b)->key);
}

static void work(void)
{
	STEADY_RESET_MODELS();
	STEADY_BEGIN("work");
	for (int i = 0; i < 400; i++) {
		struct record *record = any_record(), *other = any_record();
		struct record **bucket = &buckets[rand_r(&seed) % 4096];

		*record = *other;
		record->key = rand_r(&seed) % 1000;
		record->next = *bucket;
		*bucket = record;
		if (i % 40 == 0)
			snprintf(record->text, sizeof(record->text), "%d %s", i, "words");
		if (i % 200 == 0)
			memcpy(&records[i], &records[i + 700], 2000 + seed % 1000);
		KEEP(strlen(other->text));
	}
	qsort(records, 10, sizeof(*records), by_key);
	STEADY_END();
	_Exit(0);
}

int main(int argc, char **argv)
{
	seed = atoi(argv[argc - 1]);
	__asm__ volatile("mov %0, %%rsp; call *%1" : : "r"(stack + sizeof(stack)), "r"(work));
}
