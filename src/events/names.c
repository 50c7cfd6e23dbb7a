#include "events/names.h"

#include <linux/perf_event.h>
#include <string.h>

#define COUNTER(...) (&(const struct pmu_counter){ __VA_ARGS__ })
#define GENERIC(kind, code) .generic = true, .type = PERF_TYPE_##kind, .config = (code)
#define HW(code) GENERIC(HARDWARE, PERF_COUNT_HW_##code)
#define SW(code) COUNTER(GENERIC(SOFTWARE, PERF_COUNT_SW_##code))
#define CACHE(cache, op, result)                                                           \
	GENERIC(HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##op << 8 | \
				  PERF_COUNT_HW_CACHE_RESULT_##result << 16)

/* Raw codes: umask << 8 | event, in the order of enum x86_family. */
#define LOADS                                                                     \
	COUNTER(.id = "loads", .x86 = { 0x81d0, 0x81d0, 0x81d0, 0x81d0, 0x81d0 }, \
		.arm = "ld_retired")
#define STORES                                                                     \
	COUNTER(.id = "stores", .x86 = { 0x82d0, 0x82d0, 0x82d0, 0x82d0, 0x82d0 }, \
		.arm = "st_retired")
#define BRANCHES COUNTER(.id = "branches", HW(BRANCH_INSTRUCTIONS), .arm = "br_retired")
#define CALLS COUNTER(.id = "calls", .x86 = { 0x02c4, 0x02c4, 0x02c4, 0, 0xf9c4 })
#define CONDITIONAL \
	COUNTER(.id = "conditional-branches", .x86 = { 0x01c4, 0x01c4, 0x11c4, 0, 0x7ec4, 0x00d1 })
#define NOT_TAKEN COUNTER(.x86 = { 0x10c4, 0x10c4, 0x10c4 })
#define MISPREDICTED \
	COUNTER(.x86 = { 0, 0x01c5, 0x11c5, 0, 0x7ec5 }, .arm = "br_mis_pred", HW(BRANCH_MISSES))
#define L1D_MISSES                                                            \
	COUNTER(.x86 = { 0x0151, 0x0151, 0x0151 }, .arm = "l1d_cache_refill", \
		CACHE(L1D, READ, MISS))
#define L1I_MISSES \
	COUNTER(.x86 = { 0, 0xe424, 0xe424 }, .arm = "l1i_cache_refill", CACHE(L1I, READ, MISS))
#define L2_MISSES \
	COUNTER(.x86 = { 0x4f2e, 0x4f2e, 0x4f2e, 0, 0, 0x0964 }, .arm = "l2d_cache_refill")
#define L2_CODE_MISSES COUNTER(.x86 = { 0x2024, 0x2424, 0x2424, 0, 0, 0x0164 })
#define L3_ACCESSES COUNTER(.x86 = { 0x4f2e, 0x4f2e, 0x4f2e, 0x4f2e }, .arm = "l3d_cache")
#define L3_MISSES COUNTER(.x86 = { 0x412e, 0x412e, 0x412e, 0x412e }, .arm = "l3d_cache_refill")
#define L1D_ACCESSES COUNTER(.x86[X86_ZEN] = 0x0729, .arm = "l1d_cache")
#define L1I_ACCESSES COUNTER(.arm = "l1i_cache")
#define L2_READS COUNTER(.x86 = { 0x0324, 0xe124, 0xe124 })
#define L2_WRITES COUNTER(.x86 = { 0x0c24, 0xe224, 0xe224 })
#define L2_CODE_READS COUNTER(.x86 = { 0x3024, 0xe424, 0xe424, 0, 0, 0x0764 })
#define L2_WRITE_MISSES COUNTER(.x86 = { 0x0824, 0x2224, 0x2224 })
/* One width of Intel's FP_ARITH_INST_RETIRED, on which each instruction does @operations. */
#define FP_ARITH(umask, operations)                                                                \
	COUNTER(.x86[X86_SKYLAKE] = (umask) << 8 | 0xc7, .x86[X86_ICE_LAKE] = (umask) << 8 | 0xc7, \
		.scale = (operations))

/* clang-format off */
#define CACHE_PAIR(prefix, cache, op, one, many, place, arm_access, arm_miss) \
	{ prefix "-" many, "", CATALOGUE_CACHE, place ": " many, \
	  .first = COUNTER(CACHE(cache, op, ACCESS), .arm = (arm_access)) }, \
	{ prefix "-" one "-misses", "", CATALOGUE_CACHE, place ": " many " that missed", \
	  .first = COUNTER(CACHE(cache, op, MISS), .arm = (arm_miss)) }
#define CACHE_LOADS(prefix, cache, place, arm_access, arm_miss) \
	CACHE_PAIR(prefix, cache, READ, "load", "loads", place, arm_access, arm_miss)
#define CACHE_STORES(prefix, cache, place) \
	CACHE_PAIR(prefix, cache, WRITE, "store", "stores", place, NULL, NULL)
#define CACHE_PREFETCHES(prefix, cache, place) \
	CACHE_PAIR(prefix, cache, PREFETCH, "prefetch", "prefetches", place, NULL, NULL)

const struct named_event named_events[] = {
	[TRANSLATOR_INSTRUCTIONS] =
	{ "instructions", "", CATALOGUE_FLOW, "instructions completed",
	  .first = COUNTER(.id = "instructions", HW(INSTRUCTIONS), .arm = "inst_retired") },
	[TRANSLATOR_BRANCHES] =
	{ "branches", "branch-instructions", CATALOGUE_FLOW, "jumps, calls and returns",
	  .first = BRANCHES },
	[TRANSLATOR_CONDITIONAL_BRANCHES] =
	{ "conditional-branches", "", CATALOGUE_FLOW, "conditional jumps, taken or not",
	  .first = CONDITIONAL },
	[TRANSLATOR_CALLS] =
	{ "calls", "", CATALOGUE_FLOW, "call instructions", .first = CALLS },
	[TRANSLATOR_SYSCALLS] =
	{ "syscalls", "system-calls", CATALOGUE_FLOW, "system calls", .first = NULL },
	[TRANSLATOR_REP_ITERATIONS] =
	{ "rep-iterations", "", CATALOGUE_FLOW, "repetitions of string instructions",
	  .first = NULL },
	[TRANSLATOR_LOADS] =
	{ "loads", "", CATALOGUE_FLOW, "instructions that read memory", .first = LOADS },
	[TRANSLATOR_STORES] =
	{ "stores", "", CATALOGUE_FLOW, "instructions that write memory", .first = STORES },
	[TRANSLATOR_ALLOCATIONS] =
	{ "allocations", "", CATALOGUE_HEAP, "calls of malloc and its kin that ask for memory", .first = NULL },
	[TRANSLATOR_ALLOCATED_BYTES] =
	{ "allocated-bytes", "", CATALOGUE_HEAP, "the bytes that those calls asked for", .first = NULL },
	[TRANSLATOR_PEAK_HEAP_BYTES] =
	{ "peak-heap-bytes", "", CATALOGUE_HEAP, "the most of those bytes that one process held at once", .first = NULL },
	[TRANSLATOR_L1D_MISSES] =
	{ "model-l1d-misses", "", CATALOGUE_MODEL, "misses in the reference CPU's level 1 data cache", .first = NULL },
	[TRANSLATOR_L1I_MISSES] =
	{ "model-l1i-misses", "", CATALOGUE_MODEL, "misses in its level 1 instruction cache", .first = NULL },
	[TRANSLATOR_LLC_MISSES] =
	{ "model-llc-misses", "", CATALOGUE_MODEL, "misses in its last-level cache", .first = NULL },
	[TRANSLATOR_BRANCH_MISSES] =
	{ "model-branch-misses", "", CATALOGUE_MODEL, "branches that it mispredicts", .first = NULL },
	[TRANSLATOR_CYCLES] =
	{ "model-cycles", "", CATALOGUE_MODEL, "the time that the reference CPU would take", .first = NULL },
	[TRANSLATOR_CYCLES_ISSUE] =
	{ "model-cycles-issue", "", CATALOGUE_MODEL, "cycles to issue instructions", .first = NULL },
	[TRANSLATOR_CYCLES_SLOW] =
	{ "model-cycles-slow", "", CATALOGUE_MODEL, "cycles in division, atomics and other slow instructions", .first = NULL },
	[TRANSLATOR_CYCLES_CHAINS] =
	{ "model-cycles-chains", "", CATALOGUE_MODEL, "cycles spent waiting for a loop's previous iteration", .first = NULL },
	[TRANSLATOR_CYCLES_BRANCHES] =
	{ "model-cycles-branches", "", CATALOGUE_MODEL, "cycles lost to mispredicted branches", .first = NULL },
	[TRANSLATOR_CYCLES_CACHES] =
	{ "model-cycles-caches", "", CATALOGUE_MODEL, "cycles waiting for cache misses", .first = NULL },
	[TRANSLATOR_CYCLES_PAGES] =
	{ "model-cycles-pages", "", CATALOGUE_MODEL, "cycles for first touches of pages", .first = NULL },
	[TRANSLATOR_CYCLES_SYSCALLS] =
	{ "model-cycles-syscalls", "", CATALOGUE_MODEL, "cycles in system calls", .first = NULL },

	[TRANSLATOR_ALL_EVENTS] =
	{ "wall-time", "duration_time", CATALOGUE_SOFTWARE, "time that passed", .first = NULL },
	{ "user_time", "user-time", CATALOGUE_SOFTWARE, "time on a CPU in user mode",
	  .first = NULL },
	{ "system_time", "system-time", CATALOGUE_SOFTWARE, "time on a CPU in kernel mode",
	  .first = NULL },
	{ "task-clock", "", CATALOGUE_SOFTWARE, "time on a CPU, in user and kernel mode",
	  .first = SW(TASK_CLOCK) },
	{ "cpu-clock", "", CATALOGUE_SOFTWARE, "time on a CPU, by that CPU's own clock",
	  .first = SW(CPU_CLOCK) },
	{ "page-faults", "faults", CATALOGUE_SOFTWARE, "page faults", .first = SW(PAGE_FAULTS) },
	{ "minor-faults", "", CATALOGUE_SOFTWARE, "page faults served from memory",
	  .first = SW(PAGE_FAULTS_MIN) },
	{ "major-faults", "", CATALOGUE_SOFTWARE, "page faults that waited for storage",
	  .first = SW(PAGE_FAULTS_MAJ) },
	{ "context-switches", "cs", CATALOGUE_SOFTWARE, "times that a thread left its CPU",
	  .first = SW(CONTEXT_SWITCHES) },
	{ "cpu-migrations", "migrations", CATALOGUE_SOFTWARE, "moves from one CPU to another",
	  .first = SW(CPU_MIGRATIONS) },
	{ "alignment-faults", "", CATALOGUE_SOFTWARE, "unaligned accesses that the kernel finished",
	  .first = SW(ALIGNMENT_FAULTS) },
	{ "emulation-faults", "", CATALOGUE_SOFTWARE, "instructions that the kernel emulated",
	  .first = SW(EMULATION_FAULTS) },
	/* By number, as headers before Linux 5.13 do not name it. */
	{ "cgroup-switches", "", CATALOGUE_SOFTWARE, "switches to a thread of another cgroup",
	  .first = COUNTER(GENERIC(SOFTWARE, 11)) },

	{ "cycles", "cpu-cycles", CATALOGUE_HARDWARE, "core clock cycles while not halted",
	  .first = COUNTER(.id = "cycles", HW(CPU_CYCLES), .arm = "cpu_cycles") },
	{ "ref-cycles", "", CATALOGUE_HARDWARE, "cycles at a fixed rate while not halted",
	  .first = COUNTER(.id = "ref-cycles", HW(REF_CPU_CYCLES)) },
	{ "bus-cycles", "", CATALOGUE_HARDWARE, "cycles of the bus or crystal clock",
	  .first = COUNTER(HW(BUS_CYCLES), .arm = "bus_cycles") },
	{ "branch-misses", "", CATALOGUE_HARDWARE, "mispredicted branches",
	  .first = COUNTER(HW(BRANCH_MISSES), .arm = "br_mis_pred") },
	{ "cache-references", "", CATALOGUE_HARDWARE, "accesses to a cache that the vendor chose",
	  .first = COUNTER(HW(CACHE_REFERENCES), .arm = "l1d_cache") },
	{ "cache-misses", "", CATALOGUE_HARDWARE, "misses in a cache that the vendor chose",
	  .first = COUNTER(HW(CACHE_MISSES), .arm = "l1d_cache_refill") },
	/* Linux 6.1 gives every Zen the first one's codes for these two. */
	{ "stalled-cycles-frontend", "idle-cycles-frontend", CATALOGUE_HARDWARE,
	  "cycles with no instruction ready to issue",
	  .first = COUNTER(HW(STALLED_CYCLES_FRONTEND), .arm = "stall_frontend",
			   .x86[X86_ZEN_2] = 0x00a9) },
	{ "stalled-cycles-backend", "idle-cycles-backend", CATALOGUE_HARDWARE,
	  "cycles in which the core could accept no instruction",
	  .first = COUNTER(HW(STALLED_CYCLES_BACKEND), .arm = "stall_backend",
			   .x86[X86_ZEN_2] = X86_ABSENT) },

	CACHE_LOADS("L1-dcache", L1D, "level 1 data cache", "l1d_cache", "l1d_cache_refill"),
	CACHE_STORES("L1-dcache", L1D, "level 1 data cache"),
	CACHE_PREFETCHES("L1-dcache", L1D, "level 1 data cache"),
	CACHE_LOADS("L1-icache", L1I, "level 1 instruction cache", "l1i_cache", "l1i_cache_refill"),
	CACHE_PREFETCHES("L1-icache", L1I, "level 1 instruction cache"),
	CACHE_LOADS("LLC", LL, "last-level cache", "ll_cache_rd", "ll_cache_miss_rd"),
	CACHE_STORES("LLC", LL, "last-level cache"),
	CACHE_PREFETCHES("LLC", LL, "last-level cache"),
	CACHE_LOADS("dTLB", DTLB, "data TLB", "l1d_tlb", "l1d_tlb_refill"),
	CACHE_STORES("dTLB", DTLB, "data TLB"),
	CACHE_PREFETCHES("dTLB", DTLB, "data TLB"),
	CACHE_LOADS("iTLB", ITLB, "instruction TLB", "l1i_tlb", "l1i_tlb_refill"),
	CACHE_LOADS("branch", BPU, "branch predictor", "br_pred", "br_mis_pred"),
	CACHE_LOADS("node", NODE, "local memory", NULL, NULL),
	CACHE_STORES("node", NODE, "local memory"),
	CACHE_PREFETCHES("node", NODE, "local memory"),

#define PRESET(name, description, ...) { "PAPI_" name, "", CATALOGUE_PRESET, description, __VA_ARGS__ }
	PRESET("TOT_INS", "the same as instructions", .same_as = "instructions"),
	PRESET("TOT_CYC", "the same as cycles", .same_as = "cycles"),
	PRESET("REF_CYC", "the same as ref-cycles", .same_as = "ref-cycles"),
	PRESET("LD_INS", "the same as loads", .same_as = "loads"),
	PRESET("SR_INS", "the same as stores", .same_as = "stores"),
	PRESET("LST_INS", "loads plus stores", .first = LOADS, .plus = { STORES }),
	PRESET("BR_INS", "the same as branches", .same_as = "branches"),
	PRESET("BR_CN", "the same as conditional-branches", .same_as = "conditional-branches"),
	PRESET("BR_UCN", "unconditional branches", .first = BRANCHES, .minus = CONDITIONAL),
	PRESET("BR_TKN", "conditional branches taken", .first = CONDITIONAL, .minus = NOT_TAKEN),
	PRESET("BR_NTK", "conditional branches not taken", .first = NOT_TAKEN),
	PRESET("BR_MSP", "mispredicted branches, the conditional ones where a PMU can tell",
	       .first = MISPREDICTED),
	PRESET("BR_PRC", "conditional branches less PAPI_BR_MSP",
	       .first = CONDITIONAL, .minus = MISPREDICTED),
	PRESET("L1_DCM", "level 1 data cache misses", .first = L1D_MISSES),
	PRESET("L1_ICM", "level 1 instruction cache misses", .first = L1I_MISSES),
	PRESET("L1_TCM", "level 1 cache misses", .first = L1D_MISSES, .plus = { L1I_MISSES }),
	PRESET("L2_DCM", "level 2 data misses", .first = L2_MISSES, .minus = L2_CODE_MISSES),
	PRESET("L2_ICM", "level 2 instruction misses", .first = L2_CODE_MISSES),
	PRESET("L2_TCM", "level 2 cache misses", .first = L2_MISSES),
	PRESET("L3_TCA", "level 3 cache accesses", .first = L3_ACCESSES),
	PRESET("L3_TCM", "level 3 cache misses", .first = L3_MISSES),
	PRESET("L1_DCA", "level 1 data cache accesses", .first = L1D_ACCESSES),
	PRESET("L1_ICA", "level 1 instruction cache accesses", .first = L1I_ACCESSES),
	PRESET("L1_LDM", "the same as PAPI_L2_DCR", .same_as = "PAPI_L2_DCR"),
	PRESET("L1_STM", "the same as PAPI_L2_DCW", .same_as = "PAPI_L2_DCW"),
	PRESET("L2_DCR", "level 2 data reads", .first = L2_READS),
	PRESET("L2_DCW", "level 2 reads for ownership", .first = L2_WRITES),
	PRESET("L2_DCA", "level 2 data accesses", .first = L2_READS, .plus = { L2_WRITES }),
	PRESET("L2_ICA", "level 2 instruction accesses", .first = L2_CODE_READS),
	PRESET("L2_ICR", "the same as PAPI_L2_ICA", .same_as = "PAPI_L2_ICA"),
	PRESET("L2_ICH", "level 2 instruction hits",
	       .first = COUNTER(.x86 = { 0x1024, 0xc424, 0xc424, 0, 0, 0x0664 })),
	PRESET("L2_LDM", "level 2 misses of data reads",
	       .first = COUNTER(.x86 = { 0, 0x2124, 0x2124 })),
	PRESET("L2_STM", "level 2 misses of reads for ownership", .first = L2_WRITE_MISSES),
	PRESET("L2_TCA", "level 2 accesses",
	       .first = COUNTER(.x86 = { 0x3f24, 0xe724, 0xe724 }, .arm = "l2d_cache")),
	PRESET("L2_TCR", "level 2 reads", .first = L2_READS, .plus = { L2_CODE_READS }),
	PRESET("L2_TCW", "the same as PAPI_L2_DCW", .same_as = "PAPI_L2_DCW"),
	PRESET("L3_DCA", "level 3 data accesses", .first = L3_ACCESSES, .minus = L2_CODE_MISSES),
	PRESET("L3_DCW", "the same as PAPI_L2_STM", .same_as = "PAPI_L2_STM"),
	PRESET("L3_ICA", "the same as PAPI_L2_ICM", .same_as = "PAPI_L2_ICM"),
	PRESET("L3_ICR", "the same as PAPI_L2_ICM", .same_as = "PAPI_L2_ICM"),
	PRESET("L3_LDM", "loads that missed level 3",
	       .first = COUNTER(.x86 = { 0, 0x20d1, 0x20d1 })),
	PRESET("L3_TCR", "level 3 reads", .first = L3_ACCESSES, .minus = L2_WRITE_MISSES),
	PRESET("L3_TCW", "the same as PAPI_L2_STM", .same_as = "PAPI_L2_STM"),
	PRESET("RES_STL", "cycles stalled for any resource",
	       .first = COUNTER(.x86 = { 0x01a2, 0x01a2 }, .arm = "stall_backend")),
	PRESET("MEM_WCY", "cycles stalled for a store buffer",
	       .first = COUNTER(.x86 = { 0x08a2, 0x08a2 })),
	PRESET("DP_OPS", "double-precision operations", .first = FP_ARITH(0x01, 1),
	       .plus = { FP_ARITH(0x04, 2), FP_ARITH(0x10, 4), FP_ARITH(0x40, 8) }),
	PRESET("SP_OPS", "single-precision operations", .first = FP_ARITH(0x02, 1),
	       .plus = { FP_ARITH(0x08, 4), FP_ARITH(0x20, 8), FP_ARITH(0x80, 16) }),
	PRESET("VEC_DP", "double-precision SSE and AVX instructions", .first = FP_ARITH(0x55, 1)),
	PRESET("VEC_SP", "single-precision SSE and AVX instructions", .first = FP_ARITH(0xaa, 1)),
	PRESET("FP_OPS", "SSE and AVX operations in single and double precision",
	       .first = COUNTER(.x86[X86_ZEN] = 0xff03, .x86[X86_ZEN_2] = 0x0f03)),
	PRESET("TLB_DM", "data TLB misses",
	       .first = COUNTER(CACHE(DTLB, READ, MISS), .arm = "l1d_tlb_refill"),
	       .plus_on_intel = COUNTER(CACHE(DTLB, WRITE, MISS))),
	PRESET("TLB_IM", "the same as iTLB-load-misses", .same_as = "iTLB-load-misses"),
	{ .name = NULL },
};

/* perf's other spellings of the parts of a cache event, in the order of the kernel's enums. */
static const char *const cache_words[] = {
	"L1-dcache L1-data l1-d l1d", "L1-icache L1-instruction l1-i l1i", "LLC",
	"dTLB d-tlb Data-TLB", "iTLB i-tlb Instruction-TLB", "branch bpu btb bpc", "node", NULL
};
static const char *const operation_words[] = {
	"load loads read", "store stores write",
	"prefetch prefetches speculative-read speculative-load", NULL
};
static const char *const result_words[] = { "refs Reference ops access", "misses miss", NULL };
/* clang-format on */

/* Step over a word and any hyphen after it. Return: the index of its row, or -1. */
static int take_word(const char **cursor, const char *const rows[])
{
	for (int row = 0; rows[row]; row++) {
		for (const char *word = rows[row]; *word; word += *word == ' ') {
			size_t length = strcspn(word, " ");

			if (strncasecmp(*cursor, word, length) == 0 &&
			    (!(*cursor)[length] ||
			     ((*cursor)[length] == '-' && (*cursor)[length + 1]))) {
				*cursor += length + ((*cursor)[length] == '-');
				return row;
			}
			word += length;
		}
	}
	return -1;
}

static const struct named_event *find_cache(const char *name)
{
	int cache = take_word(&name, cache_words);
	int operation, result;

	/* Alone, "branch" is far more likely a slip for "branches" than a look at the predictor. */
	if (cache < 0 || (cache == PERF_COUNT_HW_CACHE_BPU && !*name))
		return NULL;
	operation = take_word(&name, operation_words);
	result = take_word(&name, result_words);
	if (operation < 0)
		operation = take_word(&name, operation_words);
	if (*name)
		return NULL;
	return names_find_generic(PERF_TYPE_HW_CACHE, cache | (operation < 0 ? 0 : operation) << 8 |
							      (result < 0 ? 0 : result) << 16);
}

static const struct named_event *find_spelling(const char *name)
{
	for (const struct named_event *named = named_events; named->name; named++)
		if (strcasecmp(name, named->name) == 0 ||
		    (*named->alias && strcasecmp(name, named->alias) == 0))
			return named;
	return find_cache(name);
}

const struct named_event *names_find(const char *name)
{
	const struct named_event *named = find_spelling(name);

	return named && named->same_as ? find_spelling(named->same_as) : named;
}

const struct named_event *names_find_generic(uint32_t type, uint64_t config)
{
	for (const struct named_event *named = named_events; named->section != CATALOGUE_PRESET;
	     named++)
		if (named->first && named->first->generic && named->first->type == type &&
		    named->first->config == config)
			return named;
	return NULL;
}

enum event_flow names_flow(const struct named_event *named)
{
	return named->section & CATALOGUE_TRANSLATED ? (enum event_flow)(named - named_events)
						     : EVENT_FLOW_NONE;
}

enum event_kind names_kind(const struct named_event *named)
{
	if (named->section != CATALOGUE_SOFTWARE)
		return EVENT_HARDWARE;
	if (named->first)
		return EVENT_SOFTWARE;
	return strcmp(named->name, "wall-time") == 0 ? EVENT_WALL_TIME : EVENT_MODE_TIME;
}
