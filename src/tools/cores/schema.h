/* The names under which a result's figures are saved. */
#ifndef TOOLS_CORES_SCHEMA_H
#define TOOLS_CORES_SCHEMA_H

#include "tools/cores/result.h"

#define SAMPLES_FORMAT 1
#define SAMPLES_TITLE "steadycount samples"
#define LABEL_COLUMN "label"

/* A uint64_t within a structure. A NULL name ends a table. */
struct field {
	const char *name;
	size_t offset;
};

extern const struct field result_fields[], facts_fields[], idle_state_fields[];
extern const struct field sample_fields[]; /* in the order of the structure */

static inline uint64_t *field_in(const struct field *field, const void *structure)
{
	return (uint64_t *)((char *)structure + field->offset);
}

/* Return: the field called @name, in any letter case, or NULL. */
const struct field *field_find(const struct field *fields, const char *name);
/* Return: the @fields of @structure as a list that @result owns, or NULL without memory. */
const struct steady_fact *fields_show(struct result *result, const struct field *fields,
				      const void *structure);

#endif
