#include "tools/doctor/findings.h"

#include <stdio.h>
#include <string.h>

static const char *extract_command(struct finding_text *text)
{
	const char *opening = strchr(text->why.remedy, '`');
	const char *closing = opening ? strchr(opening + 1, '`') : NULL;

	if (!closing)
		return NULL;
	snprintf(text->command, sizeof(text->command), "%.*s", (int)(closing - opening - 1),
		 opening + 1);
	return text->command;
}

const char *findings_cause(const struct findings *findings, const char *cause)
{
	for (size_t i = 0; i < findings->count; i++)
		if (!strcmp(findings->list[i].cause, cause))
			return findings->list[i].cause;
	return NULL;
}

const char *findings_add(struct findings *findings, enum steady_topic topic,
			 const struct steady_error *why)
{
	for (size_t i = 0; i < findings->count; i++)
		if (!strcmp(findings->list[i].detail, why->message))
			return findings->list[i].cause;

	struct finding_text *text = &findings->texts[findings->count];

	text->why = *why;
	findings->list[findings->count++] = (struct steady_diagnosis){
		.topic = topic,
		.cause = text->why.cause,
		.detail = text->why.message,
		.remedy = text->why.remedy,
		.command = extract_command(text),
	};
	return text->why.cause;
}
