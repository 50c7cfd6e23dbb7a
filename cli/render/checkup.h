/* The doctor's result, for people and as JSON. */
#ifndef CLI_RENDER_CHECKUP_H
#define CLI_RENDER_CHECKUP_H

#include <steadycount/doctor.h>

#include "render/view.h"

void checkup_write(const struct view *view, const struct steady_checkup *checkup);
void checkup_write_json(FILE *out, const struct steady_checkup *checkup);

#endif
