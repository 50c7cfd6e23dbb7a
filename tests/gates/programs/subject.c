/* Usage: subject MODE [SIZE]. A command for stat and check. */
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "work.h"

static char from[1 << 23], to[sizeof(from)];

static void work(size_t size)
{
	spin(1000000);
	planted(size);
}

/* glibc has several versions of each of these, and thresholds that follow the caches. */
static void strings(size_t size)
{
	volatile double angle = 0.7;

	for (size_t length = 1; length < sizeof(from); length = length * 5 / 2) {
		memset(from, 'a', length);
		memmove(to, from, length);
		spin(strlen(to) % 7 + !strchr(to, 'b') + !strcmp(from, to) + (sin(angle) > 0));
	}
}

static void copy(size_t size)
{
#ifdef __x86_64__
	char *source = from, *target = to;

	__asm__ volatile("rep movsb" : "+S"(source), "+D"(target), "+c"(size) : : "memory");
#endif
}

static void addresses(size_t size)
{
	void *small = malloc(1), *large = malloc(1 << 20);

	printf("%p %p %p %p %p\n", (void *)&size, small, large, (void *)from, (void *)stdout);
	free(small);
	free(large);
}

static void cpu(size_t size)
{
#ifdef __x86_64__
	static const unsigned leaves[][2] = {
		{ 0, 0 },  { 1, 0 },	      { 2, 0 },		 { 4, 0 },
		{ 4, 3 },  { 7, 0 },	      { 7, 1 },		 { 13, 0 },
		{ 13, 1 }, { 0x80000001, 0 }, { 0x80000002, 0 }, { 0x80000006, 0 }
	};
	unsigned a, b, c, d;

	for (size_t i = 0; i < sizeof(leaves) / sizeof(*leaves); i++) {
		__cpuid_count(leaves[i][0], leaves[i][1], a, b, c, d);
		printf("%x %x %x %x\n", a, b, c, d);
	}
	if (__builtin_cpu_supports("avx")) {
		__asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
		printf("xcr0=%x\n", a);
	}
	printf("avx2=%d avx512=%d\n", !!__builtin_cpu_supports("avx2"),
	       !!__builtin_cpu_supports("avx512f"));
#endif
	printf("%lx %lx %lx %ld\n", getauxval(AT_HWCAP), getauxval(AT_HWCAP2),
	       getauxval(AT_MINSIGSTKSZ), sysconf(_SC_LEVEL3_CACHE_SIZE));
}

static void randomness(size_t size)
{
	uint64_t bytes = 0;

	if (getrandom(&bytes, sizeof(bytes), GRND_NONBLOCK) > 0)
		printf("%lx %lx\n", bytes, *(unsigned long *)getauxval(AT_RANDOM));
}

static void clocks(size_t size)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
}

static void *in_thread(void *size)
{
	planted(*(size_t *)size);
	return NULL;
}

static void threads(size_t size)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, in_thread, &size) == 0)
		pthread_join(thread, NULL);
}

/* Run a copy of spin() from anonymous memory, and the original from a library that then goes. */
static void fleeting(size_t size)
{
	void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	void *library = dlopen(WORK_LIBRARY, RTLD_NOW);

	memcpy(page, (void *)spin, 12);
	__builtin___clear_cache(page, (char *)page + 12);
	mprotect(page, 4096, PROT_READ | PROT_EXEC);
	((void (*)(size_t))page)(size);
	((void (*)(size_t))dlsym(library, "planted"))(2 * size);
	dlclose(library);
}

int main(int argc, char **argv)
{
#define MODE(name)          \
	{                   \
#name, name \
	}
	static const struct {
		const char *name;
		void (*run)(size_t size);
	} modes[] = { MODE(work),	MODE(strings), MODE(copy),    MODE(addresses), MODE(cpu),
		      MODE(randomness), MODE(clocks),  MODE(threads), MODE(fleeting) };

	for (size_t i = 0; argc > 1 && i < sizeof(modes) / sizeof(*modes); i++) {
		if (strcmp(argv[1], modes[i].name) == 0) {
			modes[i].run(argc > 2 ? strtoul(argv[2], NULL, 10) : 1000);
			return 0;
		}
	}
	return 3;
}
