/* The one CPU that a stable run sees, so that libraries pick the same routines on every machine. */
#include "cpu.h"
#include "translator/engine/engine.h"
#include "translator/engine/isa.h"

#include <sys/auxv.h>
#include <time.h>

#define BASIC (HWCAP_FP | HWCAP_ASIMD)
/* Exclusive stores fail when they are interrupted, so counts repeat only with atomics. */
#define MODERN                                                                            \
	(BASIC | HWCAP_ATOMICS | HWCAP_ASIMDRDM | HWCAP_CRC32 | HWCAP_AES | HWCAP_PMULL | \
	 HWCAP_SHA1 | HWCAP_SHA2)
#define MODERN_ISAR0 0x10211120
/* The kernel's real frames must fit, and they hold all that the CPU has. */
#define SIGNAL_STACK_SIZE 16384

#define NANOSECONDS 1000000000
#define YIELD 0xd503203f
#define WFE 0xd503205f
#define ISB 0xd5033fdf
#define MRS(op1, crn, crm, op2) (0xd5380000 | (op1) << 16 | (crn) << 12 | (crm) << 8 | (op2) << 5)

/* The first call comes before the program starts, while the engine may still use libc. */
static bool is_modern(void)
{
	static uint64_t host;

	if (!LOAD(host))
		STORE(host, getauxval(AT_HWCAP));
	return (LOAD(host) & MODERN) == MODERN;
}

/* A program cannot be shown another size of page, and its counts depend on that too. */
const char *isa_stable_name(void)
{
	static const char *const names[][3] = {
		{ "armv8-a", "armv8-a-16k", "armv8-a-64k" },
		{ "armv8.1-a+crypto", "armv8.1-a+crypto-16k", "armv8.1-a+crypto-64k" },
	};

	return names[is_modern()][__builtin_ctzl(getauxval(AT_PAGESZ) / (4 * KiB)) / 2];
}

/* With no BogoMIPS, Google Benchmark would spin for a second to time the CPU. */
#define DESCRIPTION                                                          \
	"BogoMIPS\t: 2000.00\n"                                              \
	"CPU implementer\t: 0x00\nCPU architecture: 8\nCPU variant\t: 0x0\n" \
	"CPU part\t: 0x000\nCPU revision\t: 0\nFeatures\t: fp asimd"

const char *isa_stable_description(void)
{
	return is_modern() ? DESCRIPTION " aes pmull sha1 sha2 crc32 atomics asimdrdm"
			   : DESCRIPTION;
}

uint64_t isa_stable_auxv(uint64_t type)
{
	if (type == AT_HWCAP)
		return is_modern() ? MODERN : BASIC;
	return type == AT_MINSIGSTKSZ ? SIGNAL_STACK_SIZE : 0;
}

bool stable_register(uint32_t mrs, uint64_t *value)
{
	switch (mrs & ~31U) {
	case MRS(0, 0, 0, 0): /* MIDR_EL1: the maker that is reserved for software */
		*value = 0x000f0000;
		return true;
	case MRS(0, 0, 4, 0): /* ID_AA64PFR0_EL1 */
		*value = 0x11;
		return true;
	case MRS(0, 0, 6, 0): /* ID_AA64ISAR0_EL1 */
		*value = is_modern() ? MODERN_ISAR0 : 0;
		return true;
	case MRS(3, 0, 0, 1): /* CTR_EL0: 64-byte lines, which need maintenance */
		*value = 0x8444c004;
		return true;
	case MRS(3, 0, 0, 7): /* DCZID_EL0: no dc zva, whose size is the real CPU's */
		*value = 0x14;
		return true;
	case MRS(3, 14, 0, 0): /* CNTFRQ_EL0 */
		*value = NANOSECONDS;
		return engine.own_clock;
	default:
		*value = 0;
		return mrs >= MRS(0, 0, 0, 0) && mrs < MRS(0, 0, 8, 0); /* the other ID registers */
	}
}

/* CNTVCT_EL0, or its form that needs no barrier. */
static bool reads_counter(uint32_t word)
{
	return (word & ~31U) == MRS(3, 14, 0, 2) || (word & ~31U) == MRS(3, 14, 0, 6);
}

/* Rust, and some C libraries, spin with isb. */
bool stable_emulates(uint32_t word)
{
	return (engine.stable && reads_counter(word)) ||
	       (engine.counts_down && (word == YIELD || word == WFE || word == ISB));
}

/* A program that has been told our frequency keeps it. */
static uint64_t real_counter(void)
{
	struct timespec now = { 0 };
	uint64_t ticks;

	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
	if (!engine.own_clock || sys(SYS_clock_gettime, CLOCK_MONOTONIC, &now))
		return ticks;
	return now.tv_sec * NANOSECONDS + now.tv_nsec;
}

void isa_emulate(struct thread *thread)
{
	uint32_t word = *(const uint32_t *)(thread->context.pc - ISA_INSTRUCTION_SIZE);
	uint64_t ticks;

	if (!reads_counter(word)) {
		engine.client->paused(thread);
		__asm__ volatile("isb");
		return;
	}
	if (!engine.client->read_counter(thread, &ticks))
		ticks = real_counter();
	if (word % 32 != ZERO)
		thread->context.registers[word % 32] = ticks;
}
