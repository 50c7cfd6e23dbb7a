#include "tools/assert/verdict.h"

#include <stdarg.h>
#include <string.h>

#define LONGEST_NAME 200 /* a template's name could fill the message */

bool verdict_begin(struct steady_verdict *verdict, enum steady_outcome outcome)
{
	verdict->outcome = outcome;
	verdict->message[0] = '\0';
	return outcome == STEADY_PASSED;
}

/* Bindings decode the message, so a cut must not leave half a character. */
static size_t whole_characters(const char *text, size_t limit)
{
	size_t length = strnlen(text, limit);

	while (length && (text[length] & 0xc0) == 0x80)
		length--;
	return length;
}

void verdict_add(struct steady_verdict *verdict, const char *format, ...)
{
	size_t used = strlen(verdict->message), room = sizeof(verdict->message) - used;
	va_list arguments;

	va_start(arguments, format);
	if ((size_t)vsnprintf(verdict->message + used, room, format, arguments) >= room)
		verdict->message[whole_characters(verdict->message, used + room - 2)] = '\0';
	va_end(arguments);
}

void verdict_add_name(struct steady_verdict *verdict, const char *name)
{
	int length = (int)whole_characters(name, LONGEST_NAME);

	verdict_add(verdict, "%.*s%s", length, name, name[length] ? "..." : "");
}

void verdict_add_function(struct steady_verdict *verdict, const char *name, const char *object)
{
	verdict_add(verdict, "  ");
	verdict_add_name(verdict, name);
	verdict_add(verdict, *object ? "  (%s)\n" : "%s\n", basename(object));
}

void verdict_add_source(struct steady_verdict *verdict, struct steady_cost *cost)
{
	verdict_add(verdict, "source:   %s, CPU profile %s\n",
		    steady_cost_get(cost, STEADY_COUNTED_BY) ?: "unknown",
		    steady_cost_get(cost, STEADY_CPU_PROFILE) ?: "unknown");
}

void verdict_add_profile(struct steady_verdict *verdict, struct steady_cost *cost,
			 const char *heading)
{
	const struct steady_profile_row *rows;
	uint64_t sum = 0;
	size_t count;

	if (steady_cost_functions(cost, &rows, &count) < 0 || !count)
		return;
	/* A binding's own rows need not add up to the cost. */
	for (size_t i = 0; i < count; i++)
		sum += rows[i].instructions;
	verdict_add(verdict, "%s:\n", heading);
	for (size_t i = 0; i < count && i < VERDICT_FUNCTIONS; i++) {
		verdict_add(verdict, "  %*s  %5.1f%%",
			    (int)strlen(digits(rows[0].instructions).text),
			    digits(rows[i].instructions).text,
			    100 * (double)rows[i].instructions / (double)sum);
		verdict_add_function(verdict, rows[i].name, rows[i].object);
	}
}

bool verdict_undecided(struct steady_verdict *verdict, const char *heading,
		       const struct steady_error *why)
{
	verdict_begin(verdict, STEADY_UNDECIDED);
	verdict_add(verdict, "%s: %s (%s)\n", heading, why->message, why->cause);
	if (why->remedy[0])
		verdict_add(verdict, "remedy: %s\n", why->remedy);
	return false;
}

bool verdict_needs(struct steady_verdict *verdict, const struct steady_cost *cost)
{
	const struct steady_error *why = steady_cost_error(cost);

	return !why || verdict_undecided(verdict, "could not measure", why);
}
