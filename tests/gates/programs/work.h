/* Work for the assertions to judge, in C and C++ alike. */
#ifndef TESTS_GATES_WORK_H
#define TESTS_GATES_WORK_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It takes 2 * @n + 1 instructions; @n is at least 1. */
void spin(size_t n);
/* The same again, under another name. */
void planted(size_t n);
/* Return: WORK from the environment, or else 1000. */
size_t work_size(void);

#ifdef __cplusplus
}
#endif
#endif
