/* steadycount watch: read a target at an interval, for as long as it lasts. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

#include "base/units.h"
#include "child.h"
#include "output.h"
#include "output_name.h"
#include "program.h"
#include "render/frame.h"
#include "render/progress.h"
#include "render/readings.h"
#include "render/text.h"
#include "scope.h"

#define LIVE_MIN_ROWS 6
#define CHILD_CHECK_PERIOD 256 /* intervals */

static const char *events, *metrics_pattern, *target_name;
static uint64_t interval_ms = 1000, interval_limit;
static bool quiet, per_thread;
static struct scope_options scope;

static const struct cli_option options[] = {
	{ "events", 'e', "LIST", "count these events, separated by commas", .events = &events },
	{ "interval", 'I', "MILLISECONDS", "read this often; the default is 1000",
	  .number = &interval_ms, .minimum = 1, .maximum = STEADY_WATCH_MAX_NS / NS_PER_MS },
	{ "intervals", 'n', "N", "stop after N intervals", .number = &interval_limit, .minimum = 1,
	  .maximum = INT64_MAX },
	SCOPE_OPTIONS(scope),
	{ "per-thread", 0, NULL, "with -p, add rows for each thread", .flag = &per_thread },
	{ "openmetrics", 0, "FILE",
	  "at each interval, also replace FILE with metrics for Prometheus; named as for -o",
	  .text = &metrics_pattern },
	{ "name", 0, "NAME", "label those metrics with target=NAME", .text = &target_name },
	{ "quiet", 'q', NULL, "write only those metrics, and warnings", .flag = &quiet },
	{ 0 },
};

struct session {
	struct cli_call *call;
	struct frame frame;
	char *metrics_path, *target;
	bool counts_command; /* and not another target, for as long as a command runs */
};

/* Signal handlers need these. */
static struct steady_watch *watch;
static int timing_pid; /* a command that only says how long to watch */

static void finish(void)
{
	steady_watch_finish(watch);
}

static void finish_if_command_ended(int signal_number)
{
	int saved_errno = errno;
	siginfo_t ended = { 0 };

	if (!waitid(P_PID, timing_pid, &ended, WEXITED | WNOHANG | WNOWAIT) && ended.si_pid)
		finish();
	errno = saved_errno;
}

static char *describe_target(const struct cli_call *call)
{
	const char *cpus = scope.on_cpu ? scope.on_cpu : "", *at = scope.on_cpu ? "@" : "";

	if (target_name)
		return draft_format("%s", target_name);
	if (scope.tasks.count)
		return draft_format("%s:%d%s%s%s", scope.pids.count ? "pid" : "tid",
				    scope.tasks.ids[0],
				    scope.tasks.count > 1 || scope.children ? "+" : "", at, cpus);
	if (scope.cgroup)
		return draft_format("cgroup:%s%s%s", scope.cgroup, at, cpus);
	if (scope.whole_cpu || scope.all_cpus)
		return draft_format("cpus:%s", scope.all_cpus ? "all" : scope.whole_cpu);
	return draft_format("command:%s%s%s", basename(call->argv[0]), at, cpus);
}

static int prepare_metrics(struct session *session)
{
	struct steady_error error;

	if (!metrics_pattern && (quiet || target_name))
		return cli_usage_error(session->call, "%s needs --openmetrics",
				       quiet ? "--quiet" : "--name");
	if (!metrics_pattern)
		return 0;
	session->target = describe_target(session->call);
	session->metrics_path = output_name_expand(metrics_pattern, &error);
	if (!session->metrics_path)
		return cli_report(CLI_USAGE, &error);
	return cli_file_check(session->metrics_path);
}

static int write_metrics(const struct session *session)
{
	struct draft draft;

	frame_write_openmetrics(draft_open(&draft), &session->frame, session->target);
	return cli_file_write(session->metrics_path, &draft, FILE_FLEETING);
}

static void warn_of_new_causes(const struct frame *frame)
{
	for (size_t i = 0; i < frame->event_count; i++) {
		const struct steady_reading *delta = &frame->parts->deltas[i];

		if (frame_cause_is_new(delta))
			cli_warn("%s is %s: %s\n%s", delta->event,
				 steady_status_name(delta->status), delta->detail, delta->remedy);
	}
}

/* Return: the terminal's height if a table can be redrawn on it, else 0. */
static int live_rows(struct cli_call *call)
{
	int rows = call->view.terminal && getenv("TERM") && !text_terminal_is_dumb()
			   ? cli_terminal_rows()
			   : 0;

	return rows >= LIVE_MIN_ROWS ? rows : 0;
}

static int write_lines(struct cli_call *call, const struct frame *frame)
{
	int rows = live_rows(call);

	if (call->view.format == CLI_JSON)
		frame_write_json(call->view.out, frame);
	else if (call->view.format == CLI_CSV)
		frame_write_csv(call->view.out, frame);
	else if (rows)
		frame_write_live(&call->view, frame, rows);
	else
		frame_write_plain(call->view.out, frame);
	return cli_flush(call);
}

static int show(struct session *session, const struct steady_interval *interval, bool last)
{
	int status;

	frame_fill(&session->frame, watch, interval, last);
	status = session->metrics_path ? write_metrics(session) : 0;
	/* A live table must give the terminal back. */
	session->frame.last |= status != 0;
	if (quiet)
		warn_of_new_causes(&session->frame);
	else if (write_lines(session->call, &session->frame))
		return CLI_UNMEASURED;
	return status;
}

/* Return: 0 if there is anything to wait for, or else 125 after an interval 0 that says why not. */
static int check_events(struct session *session)
{
	size_t count = steady_size(steady_watch_set(watch)), hopeless = 0;
	struct steady_reading *forecasts = cli_need(calloc(count, sizeof(*forecasts)));
	const struct steady_interval nothing = {
		.event_count = count,
		.totals = forecasts,
		.deltas = forecasts,
		.unix_ns = (uint64_t)time(NULL) * NS_PER_SECOND,
	};

	for (size_t i = 0; i < count; i++) {
		steady_targets_forecast(steady_watch_targets(watch), i, &forecasts[i]);
		hopeless += forecasts[i].status == STEADY_MISSING &&
			    strcmp(forecasts[i].cause, "counters-busy") != 0;
	}
	if (hopeless == count)
		show(session, &nothing, true);
	free(forecasts);
	return hopeless == count ? CLI_UNMEASURED : 0;
}

static int begin(const struct session *session)
{
	const struct sigaction on_child = { .sa_handler = finish_if_command_ended,
					    .sa_flags = SA_RESTART | SA_NOCLDSTOP };
	struct cli_call *call = session->call;
	struct steady_error error;
	int status;

	if (session->counts_command)
		return child_spawn_watched(watch, call->argv);
	scope_mark_children(&scope);
	if (steady_watch_start(watch, &error))
		return cli_report(cli_status_of(&error), &error);
	if (!call->argc) {
		child_on_interruption = finish;
		child_catch_signals();
		return 0;
	}
	status = child_spawn_uncounted(call->argv, &timing_pid);
	if (!status) {
		sigaction(SIGCHLD, &on_child, NULL);
		finish_if_command_ended(SIGCHLD);
	}
	return status;
}

static bool fell_short(const struct steady_interval *interval)
{
	for (size_t i = 0; events && i < interval->event_count; i++)
		if (interval->totals[i].status >= STEADY_PARTIAL)
			return true;
	return false;
}

/* A check reads the state of every process, so they become rarer as the watch goes on. */
static bool is_time_to_check_children(uint64_t interval)
{
	return __builtin_popcountll(interval) == 1 || interval % CHILD_CHECK_PERIOD == 0;
}

static int follow(struct session *session)
{
	const struct steady_interval *interval;
	struct steady_error error;
	bool last;

	do {
		if (steady_watch_next(watch, &interval, &error) < 0)
			return cli_report(CLI_UNMEASURED, &error);
		/* At once, so that no signal is passed on to a PID that is free again. */
		if (interval->target_ended && session->counts_command)
			child_wait_watched(watch);
		last = interval->last || interval->number == interval_limit;
		if (last || is_time_to_check_children(interval->number))
			scope_check_children(session->call, &scope);
		if (show(session, interval, last))
			return CLI_UNMEASURED;
	} while (!last);
	return fell_short(interval) ? CLI_UNMEASURED : CLI_OK;
}

static void write_start_failure(FILE *out)
{
	json_t *json = json_document("watch");

	json_add_flag(json, "last", true);
	json_add_list(json, "readings");
	finding_json(json, "error", child_start_failure());
	json_write_line(out, json);
}

static int watch_to_the_end(struct session *session)
{
	int status = check_events(session), command_status = 0;

	if (!status)
		status = begin(session);
	if (child_start_failure() && session->call->view.format == CLI_JSON)
		write_start_failure(session->call->view.out);
	if (status)
		return status;
	status = follow(session);
	if (session->counts_command)
		command_status = child_wait_watched(watch);
	else if (timing_pid)
		command_status = child_wait_uncounted();
	child_on_interruption = NULL;
	signal(SIGCHLD, SIG_DFL);
	return command_status ? command_status : status;
}

static int open_and_watch(struct session *session)
{
	struct steady_options request = { .per_thread = per_thread };
	struct steady_error error;

	if (scope_apply(session->call, &scope, &request) || prepare_metrics(session))
		return CLI_USAGE;
	if (per_thread && !scope.tasks.count)
		return cli_usage_error(session->call, "--per-thread needs -p; for the threads of a "
						      "command, use stat --per-thread");
	progress_during("opening counters");
	watch = steady_watch_open_tasks(events, &request, &scope.tasks, interval_ms * NS_PER_MS,
					&error);
	progress_erase();
	if (!watch)
		return cli_report(cli_status_of(&error), &error);
	session->counts_command = request.scope == STEADY_SCOPE_COMMAND;
	session->frame.scope = steady_targets_scope_text(steady_watch_targets(watch));
	return watch_to_the_end(session);
}

static int run(struct cli_call *call)
{
	struct session session = {
		.call = call,
		.frame = { .per_cpu = scope.per_cpu,
			   .left_out = &scope.left_out,
			   .beside_command = call->argc },
	};
	int status = open_and_watch(&session);

	steady_watch_close(watch);
	frame_free(&session.frame);
	free(session.metrics_path);
	free(session.target);
	return status;
}

const struct cli_command watch_command = {
	.name = "watch",
	.summary = "read a command, process, cgroup or CPUs at an interval",
	.usage = "[OPTION...] [--] COMMAND [ARGUMENT...]\n"
		 "[OPTION...] (-p PID | -t TID | --whole-cpu CPUS | -a | --cgroup DIR) "
		 "[-- COMMAND...]",
	.description =
		"Read events at a steady interval until the target ends, or until Ctrl-C. A "
		"terminal shows a live table, and a pipe or a file gets a line for each event. "
		"Totals never fall, and an interval that was not counted has no value. The target "
		"always runs at native speed: hardware events need a PMU.\n"
		"With another target, COMMAND only says how long to watch. A command that outlasts "
		"-n is left to finish, and its exit status is passed on.",
	.examples = "steadycount watch -I 100 -- sleep 0.3\n"
		    "steadycount watch -e instructions,cycles -p 4242 --json -o run.jsonl\n"
		    "# For node_exporter's textfile collector\n"
		    "steadycount watch -a -I 10000 --quiet --openmetrics steadycount.prom",
	.options = options,
	.formats = CLI_CSV,
	.runs_command = true,
	.run = run,
};
