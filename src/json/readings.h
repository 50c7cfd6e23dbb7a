/* The readings of a saved result, for every command that opens one. */
#ifndef JSON_READINGS_H
#define JSON_READINGS_H

#include "json/document.h"

/*
 * Store the "readings" of a parsed @document, to free() in any case. Their strings belong to it.
 * Return: how many there are, or a negative errno value.
 */
ssize_t saved_readings(const struct document *document, struct steady_reading **readings,
		       struct steady_error *error);

#endif
