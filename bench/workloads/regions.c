/*
 * regions EVENTS SOURCE [BLOCKS | library PASSES]: what the library's calls cost, once BLOCKS of
 * generated code, or much of libc, have been translated.
 */
#include <regex.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include <steadycount.h>

#include "timing.h"

#ifdef __x86_64__
static const uint8_t return_instruction[] = { 0xc3 };
#else
static const uint32_t return_instruction[] = { 0xd65f03c0 };
#endif

static void translate(struct steady_set *set, size_t blocks)
{
	size_t size = blocks * sizeof(return_instruction);
	char *code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(code != MAP_FAILED);
	for (size_t at = 0; at < size; at += sizeof(return_instruction))
		memcpy(code + at, return_instruction, sizeof(return_instruction));
	REQUIRE(mprotect(code, size, PROT_READ | PROT_EXEC) == 0);
	__builtin___clear_cache(code, code + size);
	steady_start(set);
	for (size_t at = 0; at < size; at += sizeof(return_instruction))
		((void (*)(void))(code + at))();
	steady_stop(set);
}

/* Each start compares a library's translated code with its copy, until small regions shed it. */
static void translate_library(struct steady_set *set)
{
	char text[64];
	regex_t pattern;

	steady_start(set);
	snprintf(text, sizeof(text), "%g %s", strtod("1.5e300", NULL), "units");
	REQUIRE(regcomp(&pattern, "([0-9.e+]+) (unit|item)s?", REG_EXTENDED) == 0);
	REQUIRE(regexec(&pattern, text, 0, NULL, 0) == 0);
	regfree(&pattern);
	steady_stop(set);
}

int main(int argc, char **argv)
{
	struct steady_options options = { .size = sizeof(options) };
	struct steady_reading readings[16];

	REQUIRE(argc >= 3);
	if (strcmp(argv[2], "translator") == 0)
		options.source = STEADY_SOURCE_TRANSLATOR;
	struct steady_set *set = steady_open(argv[1], &options, NULL);
	REQUIRE(set && steady_size(set) <= 16);
	int passes = argc > 4 ? (int)strtol(argv[4], NULL, 10) : 5000;

	if (argc > 4)
		translate_library(set);
	else if (argc > 3)
		translate(set, strtoul(argv[3], NULL, 10));
	TIME("start and stop", passes, (steady_start(set), steady_stop(set)));
	TIME("with a read", passes,
	     (steady_start(set), steady_stop(set), steady_read_all(set, readings)));
	REQUIRE(readings[0].status == STEADY_COUNTED);
	TIME("open and close", 20, steady_close(steady_open(argv[1], &options, NULL)));
	return 0;
}
