/* Filling in a struct steady_error. Every function accepts a NULL @error. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <steadycount.h>

/* Set the code, cause and message, and clear the remedy. Return: -@code. */
int error_set(struct steady_error *error, int code, const char *cause, const char *format, ...)
	__attribute__((format(printf, 4, 5)));
void error_set_remedy(struct steady_error *error, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Set all of it, from words that need no formatting. Return: -@code. */
int error_set_words(struct steady_error *error, int code, const char *cause, const char *message,
		    const char *remedy);
/* Return: -ENOMEM. */
int error_no_memory(struct steady_error *error);

#endif
