/*
 * Writing without printf. A watch wakes with cold caches, where the size of printf's code costs
 * more than reading the counters does.
 */
#ifndef CLI_RENDER_PUT_H
#define CLI_RENDER_PUT_H

#include <stdint.h>
#include <stdio.h>

void put_raw(FILE *out, const char *text);
void put_spaces(FILE *out, int count);
/* Right-aligned in at least @width columns. */
void put_count(FILE *out, uint64_t value, int width);
/* A @value from 0 to UINT64_MAX, rounded to @places (1 to 9) decimals. */
void put_decimal(FILE *out, double value, int width, int places);

#endif
