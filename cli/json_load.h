/* Jansson's parser, made cheaper for thousands of small documents in turn. */
#ifndef CLI_JSON_LOAD_H
#define CLI_JSON_LOAD_H

#include <jansson.h>

/* Make all of Jansson allocate through this file, and end the program if memory runs out. */
void json_load_init(void);
/*
 * Remove the spaces that begin each line of @text, which no JSON string can span.
 * Return: the new end, which holds a NUL.
 */
char *json_load_unindent(char *text, char *end);
/* As json_loadb(), but the calling thread must be the one to release the result. */
json_t *json_load_brief(const char *text, size_t size, size_t flags, json_error_t *error);
/* Give back this thread's memory, once all that it loaded is released. */
void json_load_finish(void);

#endif
