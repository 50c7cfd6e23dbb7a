/* The findings of one examination, and the checks that add to them. */
#ifndef TOOLS_DOCTOR_FINDINGS_H
#define TOOLS_DOCTOR_FINDINGS_H

#include <steadycount/doctor.h>

#define FINDINGS_MAX 32 /* doctor.c asserts that this is enough */

/* The strings that a finding points to. */
struct finding_text {
	struct steady_error why;
	char command[sizeof(((struct steady_error *)NULL)->remedy)];
};

struct findings {
	size_t count;
	struct steady_diagnosis list[FINDINGS_MAX];
	struct finding_text texts[FINDINGS_MAX];
};

/* Return: @cause as it is kept, or NULL if no finding has it. */
const char *findings_cause(const struct findings *findings, const char *cause);
/* Add @why, unless it has been said already. Return: the cause, as it is kept. */
const char *findings_add(struct findings *findings, enum steady_topic topic,
			 const struct steady_error *why);

/* Each check returns 0, or else non-zero with @why filled in. */
int check_translated_commands(struct steady_error *why);
int check_perf_users(struct steady_error *why);
int check_descriptor_limit(struct steady_error *why);
int check_locked_memory(struct steady_error *why);
int check_governor(struct steady_error *why);
int check_idle_states(struct steady_error *why);
int check_smt(struct steady_error *why);
int check_isolation(struct steady_error *why);

#endif
