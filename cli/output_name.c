#include "output_name.h"

#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* MPI's come first: when mpirun starts ranks inside a Slurm job, those of one node share an ID. */
static const char *const rank_variables[] = { "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
					      "SLURM_PROCID" };

/* A made-up rank would let the processes of a job overwrite each other's results. */
static int put_rank(FILE *name, struct steady_error *error)
{
	for (size_t i = 0; i < sizeof(rank_variables) / sizeof(*rank_variables); i++) {
		const char *rank = getenv(rank_variables[i]);

		if (!rank || !*rank)
			continue;
		if (rank[strspn(rank, "0123456789")])
			return error_set(error, EINVAL, "no-rank",
					 "the output name has %%r, but %s is \"%s\", not a number",
					 rank_variables[i], rank);
		fputs(rank, name);
		return 0;
	}
	error_set(error, EINVAL, "no-rank",
		  "the output name has %%r, but no MPI or Slurm launcher has set a rank");
	error_set_remedy(error, "start steadycount with mpirun or srun, or use %%h and %%p");
	return -EINVAL;
}

static int put_field(FILE *name, char field, struct steady_error *error)
{
	struct utsname system;

	switch (field) {
	case '%':
		fputc('%', name);
		return 0;
	case 'h':
		uname(&system);
		fputs(system.nodename, name);
		return 0;
	case 'p':
		fprintf(name, "%d", getpid());
		return 0;
	case 'r':
		return put_rank(name, error);
	default:
		error_set(error, EINVAL, "usage", "the output name has an unknown field, %%%.1s",
			  &field);
		error_set_remedy(error, "use %%h (host), %%p (PID), %%r (rank), or %%%% for a %%");
		return -EINVAL;
	}
}

char *output_name_expand(const char *pattern, struct steady_error *error)
{
	char *text = NULL;
	size_t length;
	FILE *name = open_memstream(&text, &length);
	int ret = 0;

	if (!name) {
		error_no_memory(error);
		return NULL;
	}
	for (const char *next = pattern; !ret && *next; next++) {
		if (*next == '%')
			ret = put_field(name, *++next, error);
		else
			fputc(*next, name);
	}
	if (fclose(name) && !ret)
		ret = error_no_memory(error);
	if (ret) {
		free(text);
		return NULL;
	}
	return text;
}
