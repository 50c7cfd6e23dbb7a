/* The linker's --wrap sends each call of NAME to WRAP(NAME), which may call REAL(NAME). */
#ifndef SIM_WRAP_H
#define SIM_WRAP_H

#include "host/host.h"

#define WRAP(name) __wrap_##name
#define REAL(name) __real_##name
/* Declaring both with the type of the original catches any change to it. */
#define WRAPS(name) typeof(name) WRAP(name), REAL(name)

#endif
