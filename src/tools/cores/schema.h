/* The names under which a result's figures are saved, whatever the format. */
#ifndef TOOLS_CORES_SCHEMA_H
#define TOOLS_CORES_SCHEMA_H

#include "tools/cores/result.h"

#include <stdio.h>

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
/* Return: the phase called @name, in any letter case, or STEADY_UNKNOWN. */
uint64_t phase_find(const char *name);
/* Return: what is wrong with a sample from a file, or NULL. */
const char *sample_fault(const struct steady_sample *sample);

/* Write a heading and each sample, with the counts of the events that have no cause. */
void samples_write_csv(FILE *out, const struct result *result);
/* As steady_cores_load(), from an open @file. */
struct steady_cores *samples_read(FILE *file, const char *path, struct steady_error *error);

#endif
