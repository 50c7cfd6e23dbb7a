/* Which of glibc's routines this process runs, and how to fix that choice. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <steadycount/stable.h>
#include <string.h>

#define MODEL_SIZE 64

#ifdef __x86_64__
#include <cpuid.h>

/*
 * What <sys/platform/x86.h> declares from glibc 2.33 on. It is weak, so that one build runs on
 * every glibc, and names the same profiles as a build on that glibc would.
 */
struct cpuid_leaf {
	struct {
		unsigned eax, ebx, ecx, edx;
	} present, active;
};

enum {
	LEAF_1,
	LEAF_7,
	LEAF_80000001
};

extern const struct cpuid_leaf *__x86_get_cpuid_feature_leaf(unsigned leaf) __attribute__((weak));

#define ACTIVE(leaf, word, bits) \
	((__x86_get_cpuid_feature_leaf(leaf)->active.word & (bits)) == (bits))
#define ERMS (1 << 9)

/* Return: NULL if the tunables came too late for the loader, or are too new for it. */
static const char *fixed_profile(void)
{
	if (!__x86_get_cpuid_feature_leaf || ACTIVE(LEAF_7, ebx, bit_AVX512F) ||
	    ACTIVE(LEAF_7, ebx, ERMS) || ACTIVE(LEAF_7, ebx, bit_RTM))
		return NULL;
	if (ACTIVE(LEAF_7, ebx, bit_AVX2 | bit_BMI | bit_BMI2) &&
	    ACTIVE(LEAF_1, ecx, bit_FMA | bit_MOVBE) && ACTIVE(LEAF_80000001, ecx, bit_LZCNT))
		return "glibc-x86-64-v3";
	if (ACTIVE(LEAF_1, ecx, bit_AVX))
		return "glibc-x86-64-v2-avx";
	return ACTIVE(LEAF_1, ecx, bit_SSE4_2) ? "glibc-x86-64-v2" : "glibc-x86-64";
}

static void read_model(char model[MODEL_SIZE])
{
	unsigned words[3][4] = { 0 };

	for (unsigned i = 0; i < 3; i++)
		__get_cpuid(0x80000002 + i, &words[i][0], &words[i][1], &words[i][2], &words[i][3]);
	memcpy(model, words, sizeof(words));
}
#else
#include <sys/auxv.h>

static const char *fixed_profile(void)
{
#ifdef __aarch64__
	/* No tunable hides SVE from the choice of memcpy(). */
	return getauxval(AT_HWCAP) & HWCAP_SVE ? "glibc-arm64-sve" : "glibc-arm64";
#else
	return NULL;
#endif
}

static void read_model(char model[MODEL_SIZE])
{
	FILE *file = fopen("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", "re");

	if (file) {
		(void)!fgets(model, MODEL_SIZE, file);
		fclose(file);
	}
}
#endif

static char profile[sizeof("host-") + MODEL_SIZE];

/* From cmake/steadycount-test.cmake, which also passes them to tests. */
const char *steady_stable_tunables(void)
{
	return STEADY_TUNABLES;
}

static void find_profile(void)
{
	const char *tunables = getenv("GLIBC_TUNABLES"), *fixed = fixed_profile();
	char model[MODEL_SIZE] = "", *rest = model, *end;

	if (fixed && tunables && strstr(tunables, STEADY_TUNABLES)) {
		snprintf(profile, sizeof(profile), "%s", fixed);
		return;
	}
	read_model(model);
	end = stpcpy(profile, "host");
	for (const char *word; (word = strtok_r(rest, " \n", &rest));)
		end += sprintf(end, "-%s", word);
}

const char *steady_cpu_profile(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_profile);
	return profile;
}
