/* Reading back the CSV of stat or watch. */
#ifndef TOOLS_RESULTS_TOTALS_CSV_H
#define TOOLS_RESULTS_TOTALS_CSV_H

#include "json/document.h"

/*
 * Set the root of @document to what --json would have given for the totals.
 * Return: 1; 0 if it has no such heading; or a negative errno value.
 */
int totals_csv_parse(struct document *document, struct steady_error *error);

#endif
