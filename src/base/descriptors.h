/* The process's limit on open descriptors. */
#ifndef BASE_DESCRIPTORS_H
#define BASE_DESCRIPTORS_H

#include <stdbool.h>

/* Raise the soft limit to the hard one. Return: whether it rose. */
bool descriptors_raise_limit(void);
/* Undo that, in a child that is about to run another program. */
void descriptors_restore_limit(void);

#endif
