/* The little of <string.h> that the engine needs, since it cannot call libc. */
#ifndef TRANSLATOR_ENGINE_TEXT_H
#define TRANSLATOR_ENGINE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TEXT_NUMBER_SIZE 21

/* The two ranges may overlap. */
void *bytes_copy(void *to, const void *from, size_t size);
void *bytes_fill(void *to, int value, size_t size);

size_t text_length(const char *text);
bool text_equal(const char *a, const char *b);
/* Return: what follows @prefix, or NULL if @text does not start with it. */
const char *text_after(const char *text, const char *prefix);
const char *text_basename(const char *path);
/* Copy as much as fits in @size, terminated. */
void text_copy(char *to, const char *from, size_t size);
/* These return the terminator that they wrote. */
char *text_append(char *to, const char *from);
char *text_append_number(char *to, uint64_t number);
/* Read a number in lower-case digits, and move *@text past it and one separator. */
uint64_t text_take_number(const char **text, unsigned base);

#endif
