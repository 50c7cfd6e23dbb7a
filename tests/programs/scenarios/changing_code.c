/* Code that changes: the new bytes run, and are what is counted. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdatomic.h>

#include "scenario.h"

#define ALL_ACCESS (PROT_READ | PROT_WRITE | PROT_EXEC)

/* Each way to change code is a function that returns code which gives @value. */
typedef void *changer(int value);

static size_t padding_of(int value)
{
	return value % 3;
}

static void *rewrite(char *writable, char *executable, int value)
{
	size_t size = write_function(writable, value, padding_of(value));

	__builtin___clear_cache(executable, executable + size);
	return executable;
}

static void *by_writing(int value)
{
	static char *page;

	page = page ?: map(1, ALL_ACCESS);
	return rewrite(page, page, value);
}

static void *flip(char *page, int value)
{
	CHECK(mprotect(page, 1, PROT_READ | PROT_WRITE) == 0);
	rewrite(page, page, value);
	CHECK(mprotect(page, 1, PROT_READ | PROT_EXEC) == 0);
	return page;
}

static void *by_mprotect(int value)
{
	static char *page;

	page = page ?: map(1, PROT_NONE);
	return flip(page, value);
}

static void *by_patching_own_text(int value)
{
	return flip((char *)patchable, value);
}

static void *by_second_mapping(int value)
{
	static char *writable, *executable;

	if (!writable) {
		int fd = memfd_create("code", 0);

		CHECK(ftruncate(fd, getpagesize()) == 0);
		writable = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		executable = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_SHARED, fd, 0);
	}
	return rewrite(writable, executable, value);
}

static void *by_mapping_a_file_over_it(int value)
{
	static char *page;
	char code[64];

	page = page ?: map(1, PROT_NONE);
	write_file("code", code, write_function(code, value, padding_of(value)), 0700);
	int fd = open("code", O_RDONLY);
	CHECK(mmap(page, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, fd, 0) == page);
	close(fd);
	return page;
}

static void *by_mremap(int value)
{
	static char *page;

	page = page ?: map(1, PROT_NONE);
	return mremap(flip(map(1, PROT_NONE), value), 1, 1, MREMAP_MAYMOVE | MREMAP_FIXED, page);
}

static void run_each_version(changer *change)
{
	for (int value = 0; value < 30; value++) {
		generated_function *function = change(value);

		for (int i = 0; i < (value % 10 ? 2 : 2000); i++)
			CHECK_EQUAL(function(), value);
	}
	work();
}

__attribute__((noinline)) static uint64_t count_call(struct steady_set *set,
						     generated_function *function, int value)
{
	steady_start(set);
	int result = function();
	steady_stop(set);
	CHECK_EQUAL(result, value);
	return instructions(set);
}

static void change_between_regions(changer *change)
{
	struct steady_set *set = open_instructions(false);
	uint64_t shortest = count_call(set, change(0), 0);

	for (int value = 1; value < 30; value++)
		CHECK_EQUAL(count_call(set, change(value), value), shortest + padding_of(value));
}

#define CHANGE(way)                                                       \
	SCENARIO(code_changes_##way, .own = 1)                            \
	{                                                                 \
		run_each_version(way);                                    \
	}                                                                 \
	SCENARIO(code_changes_between_regions_##way, .kind = OWN_REGIONS) \
	{                                                                 \
		change_between_regions(way);                              \
	}

CHANGE(by_writing)
CHANGE(by_mprotect)
CHANGE(by_second_mapping)
CHANGE(by_mapping_a_file_over_it)
CHANGE(by_mremap)
CHANGE(by_patching_own_text)

/* Unload the last plugin and load the other, which nearly always takes its addresses. */
static generated_function *next_plugin(int turn)
{
	static void *plugin;

	if (plugin)
		dlclose(plugin);
	plugin = dlopen(sibling(turn % 2 ? "plugin_2.so" : "plugin_1.so"), RTLD_LAZY);
	CHECK(plugin);
	return dlsym(plugin, "plugin_value");
}

SCENARIO(code_changes_by_dlclose, .own = 1)
{
	for (int turn = 0; turn < 20; turn++)
		CHECK_EQUAL(next_plugin(turn)(), 1 + turn % 2);
	work();
}

SCENARIO(code_changes_between_regions_by_dlclose, .kind = OWN_REGIONS)
{
	struct steady_set *set = open_instructions(false);

	for (int turn = 0; turn < 20; turn++)
		CHECK(count_call(set, next_plugin(turn), 1 + turn % 2) > 0);
}

SCENARIO(prints_plugin_value, .kind = HELPER)
{
	void *plugin = dlopen(arguments[0], RTLD_NOW);

	CHECK(plugin);
	printf("%d", ((generated_function *)dlsym(plugin, "plugin_value"))());
}

static pthread_barrier_t barrier;
static generated_function *current;

static void *run_what_is_published(void *unused)
{
	for (int value = 0; value < 50; value++) {
		pthread_barrier_wait(&barrier);
		for (int i = 0; i < 100; i++)
			CHECK_EQUAL(current(), value);
		pthread_barrier_wait(&barrier);
	}
	return work_in_thread(NULL);
}

SCENARIO(code_changes_under_another_thread, .threads = 1)
{
	pthread_barrier_init(&barrier, NULL, 2);
	pthread_t thread = start_thread(run_what_is_published, NULL);

	for (int value = 0; value < 50; value++) {
		current = value < 25 ? by_mprotect(value) : by_writing(value);
		pthread_barrier_wait(&barrier);
		pthread_barrier_wait(&barrier);
	}
	join_thread(thread);
}

static void change_in_child(void)
{
	CHECK_EQUAL(((generated_function *)by_mprotect(2))(), 2);
}

SCENARIO(code_changes_in_a_child_alone)
{
	generated_function *function = by_mprotect(1);

	CHECK_EQUAL(function(), 1);
	CHECK_EQUAL(wait_for(start_child(change_in_child)), 0);
	CHECK_EQUAL(function(), 1);
}

static atomic_bool finished;

static void *stay_busy(void *unused)
{
	while (!finished)
		spin(1000);
	return NULL;
}

static void *stay_blocked(void *unused)
{
	pthread_barrier_wait(&barrier);
	return work_in_thread(NULL);
}

/* Run ARGUMENT MiB of new code, in one small buffer, while other threads are inside the cache. */
SCENARIO(code_fills_the_cache, .kind = HELPER, .own = 1, .slack = ANY)
{
	enum {
		PADDING = 4096
	};
	char *code = map(MIB, PROT_NONE);
	long resident = memory_use("VmRSS"), total = strtol(arguments[0], NULL, 10) * MIB;

	pthread_barrier_init(&barrier, NULL, 2);
	pthread_t busy = start_thread(stay_busy, NULL), blocked = start_thread(stay_blocked, NULL);
	for (long written = 0, value = 0; written < total; value++) {
		CHECK(mprotect(code, MIB, PROT_READ | PROT_WRITE) == 0);
		written += (long)write_function(code, value, PADDING);
		CHECK(mprotect(code, MIB, PROT_READ | PROT_EXEC) == 0);
		CHECK_EQUAL(((generated_function *)code)(), value % 65536);
	}
	finished = true;
	pthread_barrier_wait(&barrier);
	join_thread(busy);
	join_thread(blocked);
	work();
	CHECK_RANGE(memory_use("VmHWM"), 0, resident + 64 * MIB + 4 * total);
}
