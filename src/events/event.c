#include "events/event.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "events/encode.h"
#include "events/modifiers.h"
#include "events/suggest.h"
#include "events/terms.h"
#include "events/vendor.h"

#define NAME_SIZE (EVENT_NAME_MAX + 1)
#define PUNCTUATION ":/=,"
#define MODIFIER_HELP "the modifiers are u (user), k (kernel), h, D, e, G, H, I and W"

/* Drop spaces at the ends and beside punctuation. Those inside a word are a mistake to report. */
static void tidy(const char *spelling, char name[NAME_SIZE])
{
	size_t length = 0;

	while (*spelling && length < EVENT_NAME_MAX) {
		size_t spaces = strspn(spelling, EVENT_SPACES);

		if (!spaces)
			name[length++] = *spelling++;
		else if (length && !strchr(PUNCTUATION, name[length - 1]) &&
			 !strchr(PUNCTUATION, spelling[spaces]))
			name[length++] = ' ';
		spelling += spaces;
	}
	name[length] = '\0';
}

static void cut_all_modifiers(char *name, struct modifiers *modifiers)
{
	while (modifiers_cut(name, modifiers))
		;
}

static unsigned modes_or_default(unsigned modes, enum event_kind kind)
{
	if (modes)
		return modes;
	return kind == EVENT_HARDWARE ? EVENT_USER : EVENT_USER | EVENT_KERNEL | EVENT_HYPERVISOR;
}

static int bad_modifier(const struct event *event, const char *letters, struct steady_error *error)
{
	error_set(error, EINVAL, "bad-event-list", "in '%s', '%s' is not a modifier", event->name,
		  letters);
	error_set_remedy(error, MODIFIER_HELP);
	return -EINVAL;
}

static int unknown(const struct event *event, char *name, struct steady_error *error)
{
	char near[3 * NAME_SIZE], *colon = strchr(name, ':');

	if (colon) {
		*colon = '\0';
		if (names_find(name))
			return bad_modifier(event, colon + 1, error);
		*colon = ':';
	}
	error_set(error, EINVAL, "unknown-event", "unknown event '%s'", event->name);
	if (vendor_respell(name, near, sizeof(near)) || *suggest_events(name, near, sizeof(near)))
		error_set_remedy(error, "did you mean %s?", near);
	else if (strpbrk(name, " ;"))
		error_set_remedy(error, "separate events with commas");
	else if (!vendor_available())
		error_set_remedy(error, "for a vendor's event name, install libpfm4");
	else
		error_set_remedy(error, "`steadycount list` shows the names");
	return -EINVAL;
}

/* As in perf, a name term replaces the spelling. */
static int take_label(struct event *event, const char *terms)
{
	for (const char *term = terms; *term; term += *term == ',') {
		size_t length = strcspn(term, ",");

		if (strncasecmp(term, "name=", 5) == 0 && length > 5) {
			size_t quotes = length > 7 && term[5] == '\'' && term[length - 1] == '\'';
			char *label = strndup(term + 5 + quotes, length - 5 - 2 * quotes);

			if (!label)
				return -ENOMEM;
			free(event->name);
			event->name = label;
		}
		term += length;
	}
	return 0;
}

static int resolve_terms(struct event *event, char *name, struct modifiers *modifiers,
			 struct steady_error *error)
{
	const char *pmu = strsep(&name, "/"), *terms = strsep(&name, "/");
	int result;

	if (!name || !*pmu || !terms[strspn(terms, ",")]) {
		error_set(error, EINVAL, "bad-event-list", "'%s' is not of the form pmu/terms/",
			  event->name);
		error_set_remedy(error, "write it as in cpu/event=0xc0,umask=0/");
		return -EINVAL;
	}
	cut_all_modifiers(name, modifiers);
	if (!modifiers_add(name, modifiers))
		return bad_modifier(event, name, error);
	result = terms_encode(event, pmu, terms, error);
	return result ? result : take_label(event, terms);
}

static int resolve_raw(struct event *event, uint64_t config)
{
	for (int i = 0; i < pmus_core()->count; i++)
		event->terms[0].codes[i] = counter_raw(config, i);
	event->term_count = 1;
	return encode_finish_raw(event);
}

/* Return: -ENOENT if @name is none of these forms. */
static int resolve_plain(struct event *event, const char *name, struct steady_error *error)
{
	const struct named_event *named = names_find(name);
	uint64_t config;

	if (named)
		return encode_named(event, named, EVERY_CORE_PMU);
	if (terms_parse_raw(name, &config))
		return resolve_raw(event, config);
	return terms_encode_listed(event, name, error);
}

/* Letters such as S and E are unit masks as well as modifiers, so libpfm4 sees them first. */
static int resolve_vendor(struct event *event, char *name, struct modifiers *modifiers,
			  struct steady_error *error)
{
	int result;

	do
		result = vendor_encode(event, name, modifiers);
	while (result == -ENOENT && modifiers_cut(name, modifiers));
	if (result != -ENOENT)
		return result;
	if (!vendor_knows_elsewhere(name))
		return unknown(event, name, error);
	if (!pmus_core()->count)
		return encode_no_pmu(event);
	return encode_refuse(event, "unsupported-event",
			     "use a generic name, pmu/term=value/ or a newer libpfm4",
			     "libpfm4 knows %s only on other CPUs", name);
}

static int resolve(struct event *event, struct modifiers *modifiers, struct steady_error *error)
{
	char name[NAME_SIZE];
	int result;

	tidy(event->name, name);
	if (strchr(name, '/'))
		return resolve_terms(event, name, modifiers, error);
	cut_all_modifiers(name, modifiers);
	result = resolve_plain(event, name, error);
	if (result != -ENOENT)
		return result;
	*modifiers = (struct modifiers){ 0 };
	tidy(event->name, name);
	return resolve_vendor(event, name, modifiers, error);
}

int event_resolve(struct event *event, struct steady_error *error)
{
	struct modifiers modifiers = { 0 };
	int result;

	event->unit = "";
	event->flow = event->flow_plus = event->flow_minus = EVENT_FLOW_NONE;
	result = resolve(event, &modifiers, error);
	event->modes = modes_or_default(modifiers.modes, event->kind);
	event->flags = modifiers.flags;
	if (event->modes != EVENT_USER || (event->flags & EVENT_GUEST_ONLY))
		event->flow = EVENT_FLOW_NONE;
	return result;
}

bool event_has_alias(const struct event *event, const char *spelling)
{
	struct modifiers modifiers = { 0 };
	const struct named_event *named;
	char name[NAME_SIZE];

	if (!event->id || event->one_core_type)
		return false;
	tidy(spelling, name);
	cut_all_modifiers(name, &modifiers);
	named = names_find(name);
	return named && named->name == event->id &&
	       modes_or_default(modifiers.modes, event->kind) == event->modes;
}

static unsigned flow_bit(enum event_flow flow)
{
	return flow == EVENT_FLOW_NONE ? 0 : 1U << flow;
}

unsigned event_flows(const struct event *event)
{
	return flow_bit(event->flow) | flow_bit(event->flow_plus) | flow_bit(event->flow_minus);
}

uint64_t event_from_flows(const struct event *event, const uint64_t *counts)
{
	uint64_t plus = event->flow_plus == EVENT_FLOW_NONE ? 0 : counts[event->flow_plus];
	uint64_t minus = event->flow_minus == EVENT_FLOW_NONE ? 0 : counts[event->flow_minus];

	return counts[event->flow] + plus - minus;
}

bool event_is_on_every_core(const struct event *event)
{
	for (int pmu = 0; pmu < pmus_core()->count; pmu++)
		if (!event->terms[0].codes[pmu].valid)
			return false;
	return event->term_count;
}
