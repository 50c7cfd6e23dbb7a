/* Output names that differ for each process of a parallel job. */
#ifndef CLI_OUTPUT_NAME_H
#define CLI_OUTPUT_NAME_H

#include <steadycount.h>

/*
 * Replace %h with the host's name, %p with this process's ID, %r with its MPI or Slurm rank, and
 * %% with a percent sign.
 * Return: a string to free(), or NULL with @error filled in.
 */
char *output_name_expand(const char *pattern, struct steady_error *error);

#endif
