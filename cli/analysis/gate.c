#include "analysis/gate.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "analysis/gate_output.h"
#include "output.h"
#include "render/progress.h"

#define SPACES " \t\r\n"

static void add_limit(struct gate *gate, const char *event, size_t length, double percent)
{
	size_t indent = strspn(event, SPACES);

	while (length > indent && strchr(SPACES, event[length - 1]))
		length--;
	if (length > indent)
		cli_append(&gate->limits, cli_need(strndup(event + indent, length - indent)),
			   percent);
}

/* A comma between the slashes of "cpu/event=1,umask=2/" does not end an event. */
static void add_events(struct gate *gate, const char *list)
{
	bool in_terms = false;

	for (const char *next = list; list; next++) {
		in_terms ^= *next == '/';
		if (*next && (*next != ',' || in_terms))
			continue;
		add_limit(gate, list, next - list, -1);
		list = *next ? next + 1 : NULL;
	}
}

static int read_limit(struct gate *gate, struct cli_call *call, const char *text)
{
	const char *equals = strrchr(text, '='), *number = equals ? equals + 1 : text;
	char *end;
	double percent = strtod(number, &end);
	const char *rest = end + strspn(end, SPACES);

	rest += *rest == '%';
	if (end == number || rest[strspn(rest, SPACES)] || !isfinite(percent) || percent < 0 ||
	    equals == text + strspn(text, SPACES))
		return cli_usage_error(call,
				       "--limit takes a percentage of 0 or more, such as 1.5 or "
				       "allocations=0, not '%s'",
				       text);
	if (equals) {
		add_limit(gate, text, equals - text, percent);
	} else {
		gate->rules.limit = percent;
		gate->rules.has_limit = true;
	}
	return 0;
}

static int check_file(const char *path, const char *const *inputs)
{
	for (; path && *inputs; inputs++) {
		if (file_is_same(path, *inputs))
			return cli_fail(CLI_USAGE, "%s is an input, and would be replaced", path);
	}
	return path ? cli_spare_file(path) ?: cli_file_check(path) : 0;
}

int gate_begin(struct gate *gate, struct cli_call *call, const char *const *inputs)
{
	int status = 0;

	gate->rules.size = sizeof(gate->rules);
	gate->rules.limit = STEADY_DEFAULT_LIMIT;
	gate->rules.explain_passes = true;
	gate->top = gate->top ?: GATE_DEFAULT_TOP;
	add_events(gate, gate->events);
	for (size_t i = 0; !status && i < gate->limit_texts.count; i++)
		status = read_limit(gate, call, gate->limit_texts.items[i]);
	gate->rules.limits = gate->limits.items;
	gate->rules.limit_count = gate->limits.count;
	for (size_t i = 0; !status && inputs[i]; i++)
		status = cli_spare_file(inputs[i]);
	if (!status && gate->html && gate->bencher && file_is_same(gate->html, gate->bencher))
		return cli_usage_error(call, "--html and --bencher name the same file");
	return status ?: check_file(gate->html, inputs) ?: check_file(gate->bencher, inputs);
}

void gate_add_note(struct gate *gate, char *note)
{
	if (note)
		cli_append(&gate->notes, note);
}

void gate_release(struct gate *gate)
{
	for (size_t i = 0; i < gate->limits.count; i++)
		free((char *)gate->limits.items[i].event);
	free(gate->limits.items);
	for (size_t i = 0; i < gate->notes.count; i++)
		free(gate->notes.items[i]);
	free(gate->notes.items);
	steady_report_free(gate->report);
}

static int write_file(const struct gate *gate, const char *path,
		      void (*write)(const struct gate *gate, FILE *out))
{
	struct draft draft;

	if (!path)
		return 0;
	write(gate, draft_open(&draft));
	return cli_file_write(path, &draft, FILE_TRANSIENT);
}

/* Without a verdict, a file must still not keep an older one. */
static void write_result(const struct gate *gate, struct cli_call *call, json_t *json)
{
	if (json) {
		gate_add_json(gate, json);
		json_write(call->view.out, json);
	} else if (call->view.format == CLI_MARKDOWN) {
		gate_write_markdown(gate, call->view.out);
	} else if (call->has_output || !gate_is_only_an_error(gate)) {
		gate_write_text(gate, &call->view);
	}
}

int gate_finish(const struct gate *gate, struct cli_call *call, json_t *json)
{
	const struct steady_error *error = gate_error(gate);
	int unsaved = write_file(gate, gate->html, gate_write_html);

	unsaved |= write_file(gate, gate->bencher, gate_write_bencher);
	write_result(gate, call, json);
	progress_erase();
	/* A log that shows only standard error must still say why the job failed. */
	if (error &&
	    (call->has_output || (call->view.format == CLI_TABLE && gate_is_only_an_error(gate))))
		cli_report(CLI_UNMEASURED, error);
	else if (call->has_output && gate_outcome(gate) == STEADY_GATE_FAILED)
		gate_write_line(gate, stderr);
	if (error)
		return error->code == EINVAL ? CLI_USAGE : CLI_UNMEASURED;
	return gate_outcome(gate) == STEADY_GATE_FAILED ? CLI_OVER_LIMIT : unsaved;
}
