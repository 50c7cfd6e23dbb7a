/* Work whose misses and cycles follow from arithmetic. test_arithmetic.py has the answers. */
#include "measure.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define LINE 64
#define PAGE 4096
#define TURNS 20000
#define REPEAT(count) for (long turn = 0; turn < (count); turn++)
#define HIDE(value) __asm__ volatile("" : "+r"(value))

#ifdef __x86_64__
#define NOP 0x00401f0f /* of four bytes */
#else
#define NOP 0xd503201f
#endif
/* A compiler takes this for one instruction, and would unroll its loop if it could count the turns.
 */
#define NOPS(count) __asm__ volatile(".fill " #count ", 4, %c1" : "+r"(turn) : "i"((int)NOP))

typedef uint64_t unaligned __attribute__((aligned(1)));

/* Each case has memory of its own, which no cache holds. */
static char memory[32][10 << 20] __attribute__((aligned(PAGE)));
#define FRESH memory[__COUNTER__]

static void sweep(const char *start, long count, long stride, long passes)
{
	for (long turn = 0; turn < passes; turn++)
		for (long i = 0; i < count; i++)
			(void)*(const volatile unaligned *)(start + i * stride);
}

/* clang-format off */
CASE within_l1(void) { sweep(FRESH, 256, LINE, 50); }
CASE every_word(void) { sweep(FRESH, 8000, 8, 1); }
CASE beyond_l1(void) { sweep(FRESH, 16384, LINE, 4); }
CASE beyond_llc(void) { sweep(FRESH, 150000, LINE, 2); }
CASE within_one_set(void) { sweep(FRESH, 8, PAGE, 1000); }
CASE beyond_one_set(void) { sweep(FRESH, 32, PAGE, 1000); }
CASE ends_of_lines(void) { sweep(FRESH + 56, 1000, 2 * LINE, 1); }
CASE across_lines(void) { sweep(FRESH + 57, 1000, 2 * LINE, 1); }
CASE small_code(void) { REPEAT(10) NOPS(2048); }
CASE large_code(void) { REPEAT(10) NOPS(32768); }
/* clang-format on */

CASE neighbours(void)
{
	volatile char *at = FRESH;

	for (long turn = 0; turn < 1000; turn++) {
		at[60] = (char)(at[0] + at[70] + at[200]);
		at += 4 * LINE;
	}
}

#ifdef __x86_64__
#define ON_STACK(top, code)                                                          \
	__asm__ volatile("xchg %0, %%rsp; mov $8000, %%ecx; " code "; mov %0, %%rsp" \
			 : "+r"(top)                                                 \
			 :                                                           \
			 : "rax", "rcx", "memory")

CASE pushes(void)
{
	char *top = FRESH + 2 * 64000;

	ON_STACK(top, "1: push %%rax; push %%rax; dec %%ecx; jnz 1b");
}

CASE pops(void)
{
	char *top = FRESH;

	ON_STACK(top, "1: pop %%rax; dec %%ecx; jnz 1b");
}

CASE calls(void)
{
	char *top = FRESH + 64000;

	ON_STACK(top, "call 1f; jmp 3f; 1: dec %%ecx; jz 2f; call 1b; 2: ret; 3:");
}

#define STRING(code, to, from, count)                                                            \
	do {                                                                                     \
		char *rdi = (to), *rsi = (from);                                                 \
		long rcx = (count);                                                              \
		__asm__ volatile("" code : "+D"(rdi), "+S"(rsi), "+c"(rcx) : "a"(1) : "memory"); \
	} while (0)

/* clang-format off */
CASE rep_fill(void) { STRING("rep stosb", FRESH, NULL, 64000); }
CASE rep_copy(void) { STRING("rep movsq", FRESH, FRESH, 8000); }
CASE rep_nothing(void) { char *at = FRESH; REPEAT(1000) STRING("rep stosb", at + turn * LINE, NULL, 0); }
/* clang-format on */

CASE rep_search(void)
{
	char *text = FRESH;

	text[64000] = 1;
	STRING("repne scasb", text, NULL, -1);
}

/* The sweep finds all that the fill touched still in the cache. */
CASE rep_backward(void)
{
	char *start = FRESH + 16000;

	STRING("std; rep stosb; cld", start + 15999, NULL, 16000);
	sweep(start, 250, LINE, 1);
}

static void gather(const char *base, int lanes)
{
	int indices[8], mask[8];

	for (int i = 0; i < 8; i++) {
		indices[i] = (i - 4) * LINE / 4;
		mask[i] = i < lanes ? -1 : 0;
	}
	for (long turn = 0; turn < 1000; turn++)
		__asm__ volatile("vmovdqu %1, %%ymm1; vmovdqu %2, %%ymm2;"
				 "vpgatherdd %%ymm2, 256(%0, %%ymm1, 4), %%ymm0; vzeroupper"
				 :
				 : "r"(base + turn * 8 * LINE), "m"(indices), "m"(mask)
				 : "xmm0", "xmm1", "xmm2");
}

/* clang-format off */
CASE gathers(void) { gather(FRESH, 8); }
CASE masked_gathers(void) { gather(FRESH, 3); }
/* clang-format on */

static void measure_x86(void)
{
	MEASURE(pushes);
	MEASURE(pops);
	MEASURE(calls);
	MEASURE(rep_fill);
	MEASURE(rep_copy);
	MEASURE(rep_nothing);
	MEASURE(rep_search);
	MEASURE(rep_backward);
	if (__builtin_cpu_supports("avx2")) {
		MEASURE(gathers);
		MEASURE(masked_gathers);
	}
}
#else
static void measure_x86(void)
{
}
#endif

static uint8_t noise[TURNS];

static inline void branch_on(int bit)
{
	if (bit)
		__asm__ volatile("nop");
}

/* clang-format off */
CASE coin(void) { REPEAT(TURNS) branch_on(noise[turn] & 1); }
CASE one_in_eight(void) { REPEAT(TURNS) branch_on(noise[turn] & 7); }
CASE alternating(void) { REPEAT(TURNS) branch_on((int)turn & 1); }
CASE long_pattern(void) { REPEAT(TURNS) branch_on(noise[turn & 63] & 1); }
/* clang-format on */

CASE same_coin_twice(void)
{
	for (long turn = 0; turn < TURNS; turn++) {
		int bit = noise[turn] & 1;

		branch_on(bit);
		HIDE(bit);
		branch_on(bit);
	}
}

#define OPERATION(name)                          \
name:                                            \
	__asm__ volatile("nop /* " #name " */"); \
	continue

static void interpret(long mask)
{
	static const void *const operations[] = { &&a, &&b, &&c, &&d, &&e, &&f, &&g, &&h };

	for (long turn = 0; turn < TURNS; turn++) {
		goto *operations[noise[turn & mask] & 7];
		OPERATION(a);
		OPERATION(b);
		OPERATION(c);
		OPERATION(d);
		OPERATION(e);
		OPERATION(f);
		OPERATION(g);
		OPERATION(h);
	}
}

/* clang-format off */
CASE interpreted_loop(void) { interpret(31); }
CASE interpreted_noise(void) { interpret(-1); }
/* clang-format on */

CASE chain(void)
{
	uint64_t value = 3;

	for (long turn = 0; turn < TURNS; turn++) {
		value *= value;
		HIDE(value);
		value *= value;
		HIDE(value);
	}
}

CASE unrolled_chain(void)
{
	uint64_t value = 3;

	for (long turn = 0; turn < TURNS; turn += 250) {
#pragma GCC unroll 500
		for (int i = 0; i < 500; i++) {
			value *= value;
			HIDE(value);
		}
	}
}

CASE no_chain(void)
{
	for (long turn = 0; turn < TURNS; turn++)
		KEEP(turn * turn * turn);
}

CASE divisions(void)
{
	for (long turn = 0; turn < TURNS; turn++)
		KEEP(1000000U / (unsigned)(turn + 1));
}

CASE atomics(void)
{
	static int counter;

	for (long turn = 0; turn < TURNS; turn++)
		__atomic_fetch_add(&counter, 1, __ATOMIC_SEQ_CST);
}

static void touch_new_pages(int mappings, int pages, int passes)
{
	for (long turn = 0; turn < mappings; turn++) {
		size_t size = (size_t)pages * PAGE;
		volatile char *start = mmap(NULL, size, PROT_READ | PROT_WRITE,
					    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		for (int i = 0; i < pages * passes; i++)
			start[i % pages * PAGE] = 1;
		munmap((void *)start, size);
	}
}

static void read_zeros(size_t size)
{
	int fd = open("/dev/zero", O_RDONLY);
	char *buffer = FRESH;

	for (long turn = 0; turn < 100; turn++)
		KEEP(read(fd, buffer, size));
	close(fd);
}

/* clang-format off */
CASE new_pages(void) { touch_new_pages(1, 1000, 3); }
CASE remapped_pages(void) { touch_new_pages(10, 100, 1); }
CASE system_calls(void) { REPEAT(1000) syscall(SYS_getppid); }
CASE clock_reads(void) { REPEAT(1000) clock_gettime(CLOCK_MONOTONIC, &(struct timespec){ 0 }); }
CASE short_reads(void) { read_zeros(1); }
CASE long_reads(void) { read_zeros(65537); }
/* clang-format on */

int main(void)
{
	for (int i = 0; i < TURNS; i++)
		noise[i] = random() >> 8;
	MEASURE(within_l1);
	MEASURE(every_word);
	MEASURE(beyond_l1);
	MEASURE(beyond_llc);
	MEASURE(within_one_set);
	MEASURE(beyond_one_set);
	MEASURE(ends_of_lines);
	MEASURE(across_lines);
	MEASURE(neighbours);
	MEASURE(small_code);
	MEASURE(large_code);
	measure_x86();
	MEASURE(coin);
	MEASURE(one_in_eight);
	MEASURE(alternating);
	MEASURE(long_pattern);
	MEASURE(same_coin_twice);
	MEASURE(interpreted_loop);
	MEASURE(interpreted_noise);
	MEASURE(chain);
	MEASURE(unrolled_chain);
	MEASURE(no_chain);
	MEASURE(divisions);
	MEASURE(atomics);
	MEASURE(new_pages);
	MEASURE(remapped_pages);
	MEASURE(system_calls);
	MEASURE(clock_reads);
	MEASURE(short_reads);
	MEASURE(long_reads);
}
