/* Print what this machine takes for the things that reference_cpu.h prices, in its own cycles. */
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "require.h"

#define HIDE(value) __asm__ volatile("" : "+r"(value))
#ifdef __x86_64__
#define HIDE_FLOAT(value) __asm__ volatile("" : "+x"(value))
#else
#define HIDE_FLOAT(value) __asm__ volatile("" : "+w"(value))
#endif
#define FOUR(code) \
	code;      \
	code;      \
	code;      \
	code

/* The least CPU time, in nanoseconds, of one of @turns turns of @code. */
#define TIME(turns, code)                                    \
	({                                                   \
		double least = INFINITY;                     \
		for (int run = 0; run < 9; run++) {          \
			double began = now();                \
			for (long i = 0; i < (turns); i++) { \
				code;                        \
			}                                    \
			least = fmin(least, now() - began);  \
		}                                            \
		least / (turns);                             \
	})
#define SHOW(name, nanoseconds) printf("%s\t%.1f\n", name, (nanoseconds) / cycle)

static double cycle;
static char buffer[1 << 16];

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void instructions(void)
{
	uint64_t n = 12345, odd = 1021, big = 0x123456789abcdef;
	double x = 1.5, y = 1.0000001, z;

	HIDE(odd);
	HIDE_FLOAT(y);
	cycle = TIME(100000, FOUR(FOUR(n += odd; HIDE(n)))) / 16;
	SHOW("multiply, latency", TIME(50000, FOUR(n *= odd; HIDE(n))) / 4);
	SHOW("float add, latency", TIME(50000, FOUR(x += y)) / 4);
	SHOW("float multiply, latency", TIME(50000, FOUR(x *= y)) / 4);
	SHOW("divide, latency", TIME(50000, n = (uint32_t)~n / (uint32_t)odd; HIDE(n)));
	SHOW("divide, each", TIME(50000, n = (uint32_t)~i / (uint32_t)odd; HIDE(n)));
	SHOW("wide divide, latency", TIME(50000, n = (n | big) / odd; HIDE(n)));
	SHOW("wide divide, each", TIME(50000, n = (i | big) / odd; HIDE(n)));
	SHOW("float divide, latency", TIME(50000, x /= y));
	SHOW("float divide, each", TIME(50000, HIDE_FLOAT(x); z = x / y; HIDE_FLOAT(z)));
	SHOW("square root, latency", TIME(50000, x = sqrt(x); HIDE_FLOAT(x)));
	SHOW("square root, each", TIME(50000, HIDE_FLOAT(y); z = sqrt(y); HIDE_FLOAT(z)));
	SHOW("atomic", TIME(50000, __atomic_fetch_add(buffer, 1, __ATOMIC_SEQ_CST)));
	SHOW("float store, load and add", TIME(50000, *(volatile double *)buffer += y));
	SHOW("store, load and add", TIME(50000, *(volatile uint64_t *)buffer += odd));
	SHOW("misprediction",
	     2 * (TIME(50000, n = n * 6364136223846793005 + 1; if (n >> 63) HIDE(odd)) -
		  TIME(50000, n = n * 6364136223846793005 + 1; HIDE(n))));
}

static void *map(size_t size)
{
	void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(start != MAP_FAILED);
	return start;
}

/* The multiplier and the increment give one cycle through all the lines. */
static void memory(const char *name, size_t size)
{
	size_t lines = size / 64;
	void *(*start)[8] = map(size);
	void *at = start;
	long turns = 100000, line = 0;

	for (size_t i = 0; i < lines; i++)
		start[i][0] = start[(i * 1664525 + 1013904223) % lines];
	printf("%s, ", name);
	SHOW("latency", TIME(turns, at = *(void *volatile *)at));
	printf("%s, ", name);
	SHOW("streamed", TIME(turns, (void)*(void *volatile *)start[line++ & (lines - 1)]));
	munmap(start, size);
}

static void touch_pages(void)
{
	char *start = map(256 * 4096);

	for (int i = 0; i < 256; i++)
		start[i * 4096] = 1;
	munmap(start, 256 * 4096);
}

static void *nothing(void *unused)
{
	return unused;
}

static void kernel(void)
{
	int file = fileno(tmpfile());
	struct timespec time;
	pthread_t thread;

	SHOW("first touch of a page", TIME(2, touch_pages()) / 256);
	SHOW("clock read", TIME(5000, clock_gettime(CLOCK_MONOTONIC, &time)));
	SHOW("getppid", TIME(2000, syscall(SYS_getppid)));
	SHOW("write of 16 bytes to a file", TIME(500, REQUIRE(write(file, buffer, 16) > 0)));
	SHOW("write of 64 KiB", TIME(10, REQUIRE(write(file, buffer, sizeof(buffer)) > 0)));
	SHOW("read of 16 bytes", TIME(500, REQUIRE(pread(file, buffer, 16, 0) > 0)));
	SHOW("read of 64 KiB", TIME(10, REQUIRE(pread(file, buffer, sizeof(buffer), i << 16) > 0)));
	SHOW("open and close", TIME(500, close(open("/etc/passwd", O_RDONLY))));
	SHOW("mmap and munmap", TIME(500, munmap(map(4096), 4096)));
	SHOW("thread",
	     TIME(20, pthread_create(&thread, NULL, nothing, NULL); pthread_join(thread, NULL)));
	SHOW("fork, in the parent", TIME(5, if (!fork()) _exit(0); wait(NULL)));
}

int main(void)
{
	instructions();
	kernel();
	memory("16 KiB", 16 << 10);
	memory("256 KiB", 256 << 10);
	memory("4 MiB", 4 << 20);
	memory("128 MiB", 128 << 20);
	printf("cycles in a microsecond\t%.0f\n", 1000 / cycle);
}
