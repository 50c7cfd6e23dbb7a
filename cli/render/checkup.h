/* The doctor's result, for people and as JSON. */
#ifndef CLI_RENDER_CHECKUP_H
#define CLI_RENDER_CHECKUP_H

#include <steadycount/doctor.h>

#include "render/json.h"
#include "render/view.h"

void checkup_write(const struct view *view, const struct steady_checkup *checkup);
json_t *checkup_json(const struct steady_checkup *checkup);

#endif
