/*
 * A function such as strlen has a variant for each kind of CPU, and a resolver that returns the
 * address of one. Stripping leaves the name with the resolver alone, though the variants do the
 * work.
 */
#ifndef TOOLS_PROFILE_RESOLVERS_H
#define TOOLS_PROFILE_RESOLVERS_H

#include "tools/profile/functions.h"

/* Give each resolver's name to the unnamed functions whose addresses it takes. */
void resolvers_name_variants(struct functions *functions, Elf *elf);

#endif
