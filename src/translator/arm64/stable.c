/* The one CPU that a stable run sees, so that libraries pick the same routines on every machine. */
#include "cpu.h"
#include "translator/engine/isa.h"

#include <sys/auxv.h>

#define BASIC (HWCAP_FP | HWCAP_ASIMD)
/* Exclusive stores fail when they are interrupted, so counts repeat only with atomics. */
#define MODERN                                                                            \
	(BASIC | HWCAP_ATOMICS | HWCAP_ASIMDRDM | HWCAP_CRC32 | HWCAP_AES | HWCAP_PMULL | \
	 HWCAP_SHA1 | HWCAP_SHA2)
#define MODERN_ISAR0 0x10211120
/* The kernel's real frames must fit, and they hold all that the CPU has. */
#define SIGNAL_STACK_SIZE 16384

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
	default:
		*value = 0;
		return mrs >= MRS(0, 0, 0, 0) && mrs < MRS(0, 0, 8, 0); /* the other ID registers */
	}
}

/* Those registers are constants in translated code, so nothing is left to the dispatcher. */
void isa_emulate(struct thread *thread)
{
}
