/* The one CPU that a stable run sees, so that libraries pick the same routines on every machine. */
#include "cpu.h"
#include "translator/engine/engine.h"
#include "translator/engine/isa.h"

#include <cpuid.h>

#define LEAF1_EDX 0x078bfbff /* all that x86-64 itself promises, and clflush */
#define V2_LEAF1_ECX (bit_SSE3 | bit_SSSE3 | bit_CMPXCHG16B | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT)
#define V3_LEAF1_ECX (bit_FMA | bit_MOVBE | bit_XSAVE | bit_OSXSAVE | bit_AVX | bit_F16C)
#define V3_LEAF7_EBX (bit_BMI | bit_AVX2 | bit_BMI2)
#define EXTENDED_EDX 0x20100800 /* long mode, no-execute and syscall */
#define EXTENDED 0x80000000
#define COMPONENTS 7 /* x87, SSE and AVX */
#define LEGACY_AREA 576
#define AVX_AREA 256
/* A program that goes on natively saves the real CPU's registers, up to those of AVX-512. */
#define SAVE_AREA 2816
#define HASWELL 0x306c3
/* The kernel's real frames must fit, and they hold all that the CPU has, up to AMX. */
#define SIGNAL_STACK_SIZE 12288

struct answer {
	uint32_t eax, ebx, ecx, edx;
};

static struct answer host(uint32_t leaf)
{
	struct answer answer;

	__cpuid_count(leaf, 0, answer.eax, answer.ebx, answer.ecx, answer.edx);
	return answer;
}

static bool has(uint32_t bits, uint32_t wanted)
{
	return (bits & wanted) == wanted;
}

static int host_level(void)
{
	uint32_t features = host(1).ecx, extended = host(EXTENDED + 1).ecx, enabled, high;

	if (!has(features, V2_LEAF1_ECX) || !has(extended, bit_LAHF_LM))
		return 1;
	if (!has(features, V3_LEAF1_ECX) || !has(extended, bit_LZCNT) ||
	    !has(host(7).ebx, V3_LEAF7_EBX))
		return 2;
	__asm__("xgetbv" : "=a"(enabled), "=d"(high) : "c"(0));
	return has(enabled, COMPONENTS) ? 3 : 2;
}

static int level(void)
{
	static int known;

	if (!LOAD(known))
		STORE(known, host_level());
	return LOAD(known);
}

static uint32_t from_level(int needed, uint32_t bits)
{
	return level() >= needed ? bits : 0;
}

const char *isa_stable_name(void)
{
	static const char *const names[] = { "x86-64", "x86-64-v2", "x86-64-v3" };

	return names[level() - 1];
}

#define V1_DESCRIPTION                                                                         \
	"vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 60\n"                          \
	"model name\t: steadycount stable CPU\ncpu MHz\t\t: 1000.000\ncache size\t: 8192 KB\n" \
	"flags\t\t: fpu tsc cx8 cmov clflush mmx fxsr sse sse2 syscall nx lm"
#define V2_DESCRIPTION V1_DESCRIPTION " pni ssse3 cx16 sse4_1 sse4_2 popcnt lahf_lm"
#define V3_DESCRIPTION V2_DESCRIPTION " fma movbe xsave avx f16c abm bmi1 avx2 bmi2"

const char *isa_stable_description(void)
{
	return level() == 3 ? V3_DESCRIPTION : level() == 2 ? V2_DESCRIPTION : V1_DESCRIPTION;
}

/* Without the flag for hyper-threading, glibc ignores this and so starts as it does with one. */
static uint32_t cores(void)
{
	return engine.own_clock ? STABLE_CPUS : 1;
}

/* 32 KiB each for data and instructions, 256 KiB, and 8 MiB, with 64-byte lines. */
static struct answer cache(uint32_t index)
{
	static const struct {
		uint32_t type, level, ways, sets;
	} caches[] = { { 1, 1, 8, 64 }, { 2, 1, 8, 64 }, { 3, 2, 8, 512 }, { 3, 3, 16, 8192 } };

	if (index >= ARRAY_SIZE(caches))
		return (struct answer){ 0 };
	return (struct answer){ .eax = caches[index].type | caches[index].level << 5 | 1 << 8 |
				       (cores() - 1) << 26,
				.ebx = (caches[index].ways - 1) << 22 | 63,
				.ecx = caches[index].sets - 1 };
}

static struct answer saved_state(uint32_t index)
{
	if (level() >= 3 && index == 0)
		return (struct answer){ COMPONENTS, SAVE_AREA, SAVE_AREA, 0 };
	if (level() >= 3 && index == 2)
		return (struct answer){ AVX_AREA, LEGACY_AREA, 0, 0 };
	return (struct answer){ 0 };
}

static struct answer brand(uint32_t part)
{
	static const union {
		char text[48];
		struct answer parts[3];
	} name = { "steadycount stable CPU" };

	return name.parts[part];
}

static struct answer cpuid(uint32_t leaf, uint32_t index)
{
	switch (leaf) {
	case 0:
		return (struct answer){ 0xd, signature_INTEL_ebx, signature_INTEL_ecx,
					signature_INTEL_edx };
	case 1:
		return (struct answer){ HASWELL, cores() << 16 | 0x800,
					from_level(2, V2_LEAF1_ECX) | from_level(3, V3_LEAF1_ECX),
					LEAF1_EDX };
	case 2:
		return (struct answer){ 0xff01, 0, 0, 0 }; /* "see leaf 4" */
	case 4:
		return cache(index);
	case 7:
		return (struct answer){ .ebx = index == 0 ? from_level(3, V3_LEAF7_EBX) : 0 };
	case 0xd:
		return saved_state(index);
	case EXTENDED:
		return (struct answer){ .eax = EXTENDED + 8 };
	case EXTENDED + 1:
		return (struct answer){ .ecx = from_level(2, bit_LAHF_LM) |
					       from_level(3, bit_LZCNT),
					.edx = EXTENDED_EDX };
	case EXTENDED + 2 ... EXTENDED + 4:
		return brand(leaf - (EXTENDED + 2));
	case EXTENDED + 6:
		return (struct answer){ .ecx = 256 << 16 | 6 << 12 | 64 }; /* the second cache */
	case EXTENDED + 8:
		return (struct answer){ .eax = 48 << 8 | 39 }; /* address bits */
	default:
		return (struct answer){ 0 };
	}
}

void stable_identify(uint64_t *registers, bool is_cpuid)
{
	struct answer answer = { .eax = COMPONENTS };

	if (is_cpuid) {
		answer = cpuid(registers[RAX], registers[RCX]);
		registers[RBX] = answer.ebx;
		registers[RCX] = answer.ecx;
	}
	registers[RAX] = answer.eax;
	registers[RDX] = answer.edx;
}

uint64_t isa_stable_auxv(uint64_t type)
{
	if (type == AT_HWCAP)
		return LEAF1_EDX;
	return type == AT_MINSIGSTKSZ ? SIGNAL_STACK_SIZE : 0;
}
