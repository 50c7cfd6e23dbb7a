/* Every event name that can be offered on this machine. */
#ifndef EVENTS_CATALOGUE_H
#define EVENTS_CATALOGUE_H

enum catalogue_section {
	CATALOGUE_FLOW = 1 << 0,     /* what the translator counts; a PMU may count it too */
	CATALOGUE_SOFTWARE = 1 << 1, /* and wall time */
	CATALOGUE_HARDWARE = 1 << 2, /* the other generic events */
	CATALOGUE_CACHE = 1 << 3,
	CATALOGUE_PRESET = 1 << 4, /* PAPI's */
	CATALOGUE_SYSFS = 1 << 5,  /* pmu/name/ */
	CATALOGUE_VENDOR = 1 << 6, /* loads libpfm4 */
	CATALOGUE_HEAP = 1 << 7,
	CATALOGUE_MODEL = 1 << 8,
	CATALOGUE_TRANSLATED = CATALOGUE_FLOW | CATALOGUE_HEAP | CATALOGUE_MODEL,
	CATALOGUE_ALL = (1 << 9) - 1,
};

/* Its strings last for one visit, and none is NULL. */
struct catalogue_entry {
	enum catalogue_section section;
	const char *name;  /* event_list_parse() accepts it; open it to learn whether it counts */
	const char *alias; /* may be empty */
	const char *description;
};

typedef void catalogue_visitor(const struct catalogue_entry *entry, void *context);

/* Visit the entries of @sections, a section at a time. The visitor may parse and open events. */
void catalogue_visit(unsigned sections, catalogue_visitor *visit, void *context);
/* Return: a stable word, such as "software". */
const char *catalogue_section_name(enum catalogue_section section);

#endif
