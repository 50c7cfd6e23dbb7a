#include "events/terms.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "events/devices.h"
#include "events/encode.h"
#include "events/sysfs.h"

#define TERMS_SIZE (EVENT_NAME_MAX + 1)

/* One event on one PMU, as its terms are applied. */
struct encoding {
	struct event *event;
	const struct pmu *pmu;
	struct event_code code;
	struct steady_error *error;
};

static bool parse_number(const char *text, int base, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : base);
	return isxdigit((unsigned char)*text) && !*end && !errno;
}

bool terms_parse_raw(const char *text, uint64_t *config)
{
	return (*text == 'r' || *text == 'R') && parse_number(text + 1, 16, config);
}

static int refuse(const struct encoding *encoding, const char *term, const char *fault)
{
	error_set(encoding->error, EINVAL, "unknown-event", "in '%s', '%s' %s",
		  encoding->event->name, term, fault);
	error_set_remedy(encoding->error,
			 "the terms are the files in format and events under " PMUS_DIRECTORY "/%s",
			 encoding->pmu->name);
	return -EINVAL;
}

static uint64_t *find_field(struct event_code *code, const char *name)
{
	if (strcasecmp(name, "config") == 0)
		return &code->config;
	if (strcasecmp(name, "config1") == 0)
		return &code->config1;
	return strcasecmp(name, "config2") == 0 ? &code->config2 : NULL;
}

/* Spread @value, lowest bits first, over a @format such as "config:0-7,32-35". */
static int deposit(struct encoding *encoding, const char *term, char *format, uint64_t value)
{
	uint64_t *field = find_field(&encoding->code, strsep(&format, ":"));
	struct cpus bits; /* written in the same way as a list of CPUs */

	if (!field || !format || cpus_parse(format, &bits, NULL) || cpus_next(&bits, 63) >= 0)
		return value ? refuse(encoding, term, "sets a field that steadycount lacks") : 0;
	cpus_for_each(bit, &bits)
	{
		*field = (*field & ~(1ULL << bit)) | (value & 1) << bit;
		value >>= 1;
	}
	return value ? refuse(encoding, term, "has a value too large for its field") : 0;
}

/* These matter only to sampling, or to how perf prints. */
static bool is_ignored(const char *key)
{
	return strcasecmp(key, "period") == 0 || strcasecmp(key, "freq") == 0 ||
	       strcasecmp(key, "name") == 0 || strcasecmp(key, "metric-id") == 0;
}

static int apply_term(struct encoding *encoding, char *term)
{
	const char *key = strsep(&term, "=");
	uint64_t value = 1, *field = find_field(&encoding->code, key);
	char format[TERMS_SIZE];

	if (!*key && !term)
		return 0;
	if (term && is_ignored(key))
		return 0;
	if (term && !parse_number(term, 10, &value))
		return refuse(encoding, key, "needs a decimal number, or 0x and a hexadecimal one");
	if (field) {
		*field = value;
		return 0;
	}
	if (pmu_read(encoding->pmu, "format", key, format, sizeof(format)))
		return deposit(encoding, key, format, value);
	if (!term && terms_parse_raw(key, &value)) {
		encoding->code.config = value;
		return 0;
	}
	return refuse(encoding, key, "is neither a term nor an event of this PMU");
}

/* A whole number is part of the event's definition. A fraction only gives it a unit, as joules. */
static unsigned whole_scale(const struct pmu *pmu, const char *name)
{
	char lower[TERMS_SIZE], text[64];
	uint64_t scale;
	size_t i = 0;

	do
		lower[i] = (char)tolower((unsigned char)name[i]);
	while (name[i++]);
	sysfs_text(text, sizeof(text), PMUS_DIRECTORY "/%s/events/%s.scale", pmu->name, lower);
	return parse_number(text, 10, &scale) && scale <= UINT16_MAX ? scale : 0;
}

/* Apply the events that @terms names, and then its other terms, which override theirs. */
static int apply_terms(struct encoding *encoding, const char *terms)
{
	char copy[TERMS_SIZE], listed[TERMS_SIZE], *rest = copy, *others[TERMS_SIZE];
	int count = 0, result = 0;

	snprintf(copy, sizeof(copy), "%s", terms);
	encoding->code = (struct event_code){ .valid = true, .type = encoding->pmu->type };
	while (rest && !result) {
		char *term = strsep(&rest, ","), *parts = listed;

		if (strchr(term, '=') ||
		    !pmu_read(encoding->pmu, "events", term, listed, sizeof(listed))) {
			others[count++] = term;
			continue;
		}
		encoding->code.scale = whole_scale(encoding->pmu, term);
		while (parts && !result) {
			char *part = strsep(&parts, ",");

			/* A question mark leaves the value to the user. */
			if (!strchr(part, '?'))
				result = apply_term(encoding, part);
		}
	}
	for (int i = 0; i < count && !result; i++)
		result = apply_term(encoding, others[i]);
	return result;
}

/* Whether the first of @terms is in the events folder of a core PMU. */
static bool is_listed(const char *terms)
{
	char name[TERMS_SIZE], text[TERMS_SIZE];

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(terms, ","), terms);
	for (int i = 0; i < pmus_core()->count; i++)
		if (pmu_read(&pmus_core()->pmus[i], "events", name, text, sizeof(text)))
			return true;
	return false;
}

/* On a hybrid machine, a term that only some kinds of core have is no error. */
static int encode_core(struct event *event, const char *terms, int only, struct steady_error *error)
{
	const struct named_event *named = names_find(terms);
	const struct core_pmus *core = pmus_core();
	bool any = !core->count;

	if (named && names_kind(named) == EVENT_HARDWARE)
		return encode_named(event, named, only);
	for (int i = 0; i < core->count; i++) {
		struct encoding encoding = { event, &core->pmus[i], .error = error };

		if ((only == EVERY_CORE_PMU || i == only) && apply_terms(&encoding, terms) == 0) {
			event->terms[0].codes[i] = encoding.code;
			any = true;
		}
	}
	event->term_count = 1;
	if (!any)
		return -EINVAL;
	/* Each PMU has its own code for a name that it lists. */
	return only == EVERY_CORE_PMU && !is_listed(terms) ? encode_finish_raw(event)
							   : encode_finish(event, only);
}

int terms_encode(struct event *event, const char *pmu_name, const char *terms,
		 struct steady_error *error)
{
	struct pmu pmu;
	struct encoding encoding = { event, &pmu, .error = error };

	if (strcasecmp(pmu_name, "cpu") == 0)
		return encode_core(event, terms, EVERY_CORE_PMU, error);
	if (!devices_find(pmu_name, &pmu)) {
		if (!pmus_core()->count && (strncasecmp(pmu_name, "cpu_", 4) == 0 ||
					    strncasecmp(pmu_name, "armv", 4) == 0))
			return encode_no_pmu(event);
		return encode_refuse(event, "unsupported-event",
				     "name one of the PMUs in " PMUS_DIRECTORY,
				     "this machine has no PMU called %s", pmu_name);
	}
	if (pmu_has_no_cpus(pmu.name))
		return encode_no_cpus(event, &pmu);
	if (pmus_core_index(pmu.type) >= 0)
		return encode_core(event, terms, pmus_core_index(pmu.type), error);
	return apply_terms(&encoding, terms) ? -EINVAL
					     : devices_encode(event, pmu_name, &pmu, encoding.code);
}

int terms_encode_listed(struct event *event, const char *name, struct steady_error *error)
{
	return is_listed(name) ? encode_core(event, name, EVERY_CORE_PMU, error) : -ENOENT;
}
