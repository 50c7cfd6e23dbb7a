/* Readings and metrics, in each format. */
#ifndef CLI_RENDER_READINGS_H
#define CLI_RENDER_READINGS_H

#include <steadycount.h>

#include "render/csv.h"
#include "render/json.h"
#include "render/text.h"

/* Add event, value, status, source, coverage, cause, remedy, detail and unit to @json. */
void reading_json(json_t *json, const struct steady_reading *reading);
/* The same for a forecast, which has no value or coverage. */
void forecast_json(json_t *json, const struct steady_reading *reading);
/* Add "readings", a list of those objects. */
void readings_json(json_t *json, const struct steady_reading *readings, size_t count);
/* Add "metrics", a list of {name, value, unit, status}. */
void metrics_json(json_t *json, const struct steady_metric *metrics, size_t count);
/* Add to @json those of cpu, pid, tid and name that the part has. */
void part_json(json_t *json, const struct steady_part *part, const char *name);
/* Add {cause, detail, remedy}. */
void finding_json(json_t *json, const char *key, const struct steady_error *finding);

#define READING_CSV_HEADING "event,value,unit,status,source,coverage,cause,detail,remedy"
/* Add those fields to the current row. */
void reading_csv(struct csv *csv, const struct steady_reading *reading);

/* Add event, kind, source, meaning, cause, detail and remedy to @json or to the current row. */
void event_info_json(json_t *json, const struct steady_event_info *event);
#define EVENT_INFO_CSV_HEADING "event,kind,source,meaning,cause,detail,remedy"
void event_info_csv(struct csv *csv, const struct steady_event_info *event);

/* For a table: grouped digits, milliseconds for a time, and "-" if missing. */
struct short_text reading_value(const struct steady_reading *reading);
const char *reading_unit(const struct steady_reading *reading);
/* Return: NULL if no source could count it. */
const char *reading_source(enum steady_source source);
enum text_style reading_style(enum steady_status status);
/* For each different reason that a reading is not counted: the events, the detail, the remedy. */
void readings_explain(FILE *out, const struct steady_reading *readings, size_t count, int width);

#endif
