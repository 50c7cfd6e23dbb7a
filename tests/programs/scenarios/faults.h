/* Catching a fault, to look at it afterwards. */
#ifndef PROGRAMS_FAULTS_H
#define PROGRAMS_FAULTS_H

#include "scenario.h"

struct fault {
	int signal, code;
	const void *address, *pc;
};

void catch_faults(void);
/* Call @function. Return: its fault, with signal 0 if it had none. */
struct fault fault_of(const void *function, const void *argument);

#define FAULT_SCENARIO(name) SCENARIO(name, .prepare = catch_faults, .own = 1, .leaves = true)

#endif
