/* The conclusions of an account, in words. */
#ifndef TOOLS_CORES_FINDINGS_H
#define TOOLS_CORES_FINDINGS_H

#include "tools/cores/account.h"

/* Name @cause on the account's core. Return: the time put down to it. */
uint64_t finding_add(struct result *result, const struct account *account, enum cause cause);
/* Say what is ruled out, and what would settle the rest if it is still @open. */
void findings_qualify(struct result *result, const struct account *account, bool open);

#endif
